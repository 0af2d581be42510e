package compare

import (
	"slices"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/site"
	"canvass/shard/outline"
)

// spot is a line of a file.
type spot struct {
	path string
	line int
}

// findMoves maps the start of each block that the change takes to another file, with its name
// and its code as they were, to where it stood. Of two copies only one has moved.
func (c *Change) findMoves() map[spot]spot {
	type code struct {
		name string
		body cache.Digest
	}
	// only lists the blocks of one side of a file that the other side lacks.
	only := func(doc, other *source.Doc, add func(code, spot)) {
		names, bodies := map[string]bool{}, map[cache.Digest]bool{}
		for _, block := range blocksOf(other) {
			names[block.Name], bodies[bodyOf(other, block)] = block.Function, true
		}
		for _, block := range blocksOf(doc) {
			if body := bodyOf(doc, block); !bodies[body] && (block.Name == "" || !names[block.Name]) {
				add(code{block.Name, body}, spot{doc.Path, block.Start})
			}
		}
	}
	left, moves := map[code][]spot{}, map[spot]spot{}
	files := slices.DeleteFunc(slices.Clone(c.Files), func(f *change.File) bool { return f.SameContent })
	for _, file := range files {
		only(file.Before, file.After, func(key code, at spot) { left[key] = append(left[key], at) })
	}
	for _, file := range files {
		only(file.After, file.Before, func(key code, at spot) {
			if len(left[key]) > 0 {
				moves[at], left[key] = left[key][0], left[key][1:]
			}
		})
	}
	return moves
}

func blocksOf(doc *source.Doc) []outline.Block {
	if doc == nil {
		return nil
	}
	return doc.Blocks()
}

// movedFrom returns where a site stood at the base, if all of it has only moved from another file.
func (c *Change) movedFrom(s *site.Site) (from spot, moved bool) {
	file := c.File(s.Path)
	if file == nil || s.Bytes == 0 {
		return from, false
	}
	for _, block := range slices.Backward(blocksOf(file.After)) {
		if block.Start <= s.EndLine && s.Line <= block.End {
			if from, moved = c.moves()[spot{s.Path, block.Start}]; !moved {
				break
			}
		}
	}
	return from, moved
}
