package shard

import (
	"cmp"
	"path"
	"sort"
	"strconv"
)

const (
	siteOverhead  = 96 // a site's id, path and rules in a prompt
	maxShardSites = 40 // an agent asked for more verdicts than this starts to skip some
)

// An Extent is as much of a site as decides its shard.
type Extent struct {
	ID, Path, Name string
	Line, Column   int
	Bytes          int
}

// Extent returns the site's extent.
func (s Site) Extent() Extent {
	return Extent{ID: s.ID, Path: s.Path, Name: s.Name, Line: s.Line, Column: s.Column, Bytes: len(s.Text)}
}

// Split cuts sites into shards: bounded groups, each for one agent.
func Split[S any](sites []S, extent func(S) Extent) [][]S {
	return Group(sites, MaxShardBytes, func(site S) Extent {
		e := extent(site)
		e.Bytes = max(e.Bytes+siteOverhead, MaxShardBytes/maxShardSites)
		return e
	})
}

// Group sorts things by directory, file and position, and joins neighbours for as
// long as they fit in limit: first within a file, then within a directory, then across.
// Hashes of names order the joins, so an edit seldom moves a boundary beyond its own group.
func Group[T any](things []T, limit int, extent func(T) Extent) [][]T {
	type placed struct {
		Extent
		directory string
		index     int
	}
	order := make([]placed, len(things))
	for i, thing := range things {
		order[i] = placed{Extent: extent(thing), index: i}
		order[i].directory, _ = path.Split(order[i].Path)
	}
	sort.Slice(order, func(i, j int) bool {
		switch a, b := &order[i], &order[j]; {
		case a.directory != b.directory:
			return a.directory < b.directory
		case a.Path != b.Path:
			return a.Path < b.Path
		default:
			return cmp.Or(a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.ID, b.ID)) < 0
		}
	})
	items, sorted := make([]item, len(order)), make([]T, len(order))
	var previous placed
	occurrences := map[string]int{}
	for i, p := range order {
		items[i].size, sorted[i] = p.Bytes, things[p.index]
		if p.Path != previous.Path {
			clear(occurrences)
		}
		switch n := occurrences[p.Name]; {
		case p.directory != previous.directory:
			items[i].rank = rankOf(0, p.directory)
		case p.Path != previous.Path:
			items[i].rank = rankOf(1, p.Path)
		case n == 0:
			items[i].rank = rankOf(2, p.Name)
		default:
			items[i].rank = rankOf(3, p.Name+"\x00"+strconv.Itoa(n))
		}
		occurrences[p.Name]++
		previous = p
	}
	var groups [][]T
	for start, end := range pack(items, limit) {
		groups = append(groups, sorted[start:end:end])
	}
	return groups
}
