package report

import (
	"fmt"
	"slices"
	"strings"
)

// Folders too many or too small to label share one tile.
const (
	maxTiles     = 24
	smallestTile = 0.01 // of the map
)

// Rect is measured in percent of the map's width and height.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Tile is a folder on the coverage map. Its area is its share of the source.
type Tile struct {
	Share
	Rect
}

// Map lays out the top folders.
func (c Coverage) Map() []Tile {
	shares := slices.DeleteFunc(folders(c), func(s Share) bool { return s.Bytes <= 0 })
	if len(shares) == 0 {
		return nil
	}
	smallest, legible := smallestTile*float64(totalBytes(shares)), 0
	for legible < len(shares) && float64(shares[legible].Bytes) >= smallest {
		legible++
	}
	return divide(largest(shares, min(legible+1, maxTiles)), Rect{0, 0, 100, 100})
}

func totalBytes(shares []Share) (total int64) {
	for _, s := range shares {
		total += s.Bytes
	}
	return total
}

// divide halves the shares by size, and cuts the rectangle across its longer side.
func divide(shares []Share, b Rect) []Tile {
	if len(shares) == 1 {
		return []Tile{{shares[0], b}}
	}
	total := totalBytes(shares)
	n, head := 1, shares[0].Bytes
	for ; n < len(shares)-1 && 2*head+shares[n].Bytes < total; n++ {
		head += shares[n].Bytes
	}
	const aspect = 1.5 // between the map's shapes on a desk and on a phone
	part, one, other := float64(head)/float64(total), b, b
	if b.Width*aspect > b.Height {
		one.Width *= part
		other.X, other.Width = b.X+one.Width, b.Width-one.Width
	} else {
		one.Height *= part
		other.Y, other.Height = b.Y+one.Height, b.Height-one.Height
	}
	return append(divide(shares[:n], one), divide(shares[n:], other)...)
}

// tileStyle places the tiles. It holds only numbers.
func tileStyle(tiles []Tile) string {
	var css strings.Builder
	for i, t := range tiles {
		fmt.Fprintf(&css, ".tile:nth-child(%d) { left: %.2f%%; top: %.2f%%; width: %.2f%%; height: %.2f%%; --inside: %.1f%% }\n",
			i+1, t.X, t.Y, t.Width, t.Height, 100*t.fraction())
	}
	return css.String()
}
