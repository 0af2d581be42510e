package skim

import (
	"cmp"
	"path"
	"slices"

	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/selectq"
	"canvass/shard"
	"canvass/shard/outline"
)

const regionBytes = 512 << 10

// regions cut a tree's source into runs of files, before anything is rated. No shard
// of the skim's sites crosses one. So the parts of a scan can each skim and review
// some regions, and the whole finds their shards in the cache.
//
// The list holds the first path of each region but the first.
type regions []string

func cutRegions(scan *rules.Scan, tree *source.Tree) (starts regions) {
	var files []*selectq.File
	for i, all := 0, tree.Files(); i < len(all); i++ {
		if scan.Includes(all[i].Path) && outline.Detect(all[i].Path, "").Source {
			files = append(files, &all[i])
		}
	}
	for i, group := range shard.Group(files, regionBytes, func(f *selectq.File) shard.Extent { return shard.Extent{Path: f.Path, Bytes: int(tree.Size(*f))} }) {
		if i > 0 {
			starts = append(starts, group[0].Path)
		}
	}
	return starts
}

// of numbers the region that a path falls in, from 1.
func (r regions) of(name string) int {
	at, isStart := slices.BinarySearchFunc(r, name, func(a, b string) int {
		aFolder, _ := path.Split(a)
		bFolder, _ := path.Split(b)
		return cmp.Or(cmp.Compare(aFolder, bFolder), cmp.Compare(a, b))
	})
	if isStart {
		at++
	}
	return at + 1
}

// Region numbers the region that a path falls in. It is valid after a selection.
func (s *Source) Region(path string) int { return s.regions.of(path) }
