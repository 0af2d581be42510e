package site

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"canvass/cache"
	"canvass/scan/rules"
	"canvass/shard"
)

// Filter returns the sites that suit, in a new list.
func Filter(sites []*Site, suits func(*Site) bool) []*Site {
	return slices.DeleteFunc(slices.Clone(sites), func(s *Site) bool { return !suits(s) })
}

// NeedsAgent reports whether some rule has a question about the site.
func (s *Site) NeedsAgent() bool { return len(s.Asks) > 0 }

// IDs lists the sites' ids.
func IDs(sites []*Site) []string {
	ids := make([]string, len(sites))
	for i, s := range sites {
		ids[i] = s.ID
	}
	return ids
}

// Asks lists the rules that have a question about any of the sites, sorted.
func Asks(sites []*Site) []string {
	var ids []string
	for _, s := range sites {
		for _, id := range s.Asks {
			if at, found := slices.BinarySearch(ids, id); !found {
				ids = slices.Insert(ids, at, id)
			}
		}
	}
	return ids
}

// Subject digests the code of some sites, whatever is asked about it.
func Subject(sites []*Site) cache.Digest {
	parts := make([]string, 0, 3*len(sites))
	for _, s := range sites {
		parts = append(parts, s.Path, s.Sum+s.ContextSum, s.Diff())
	}
	return cache.Sum(parts...)
}

// Split cuts the sites that need an agent into shards.
func Split(sites []*Site) (shards [][]*Site) {
	byRegion := map[int][]*Site{}
	for _, s := range Filter(sites, func(s *Site) bool { return s.NeedsAgent() && !s.Apart }) {
		byRegion[s.Region] = append(byRegion[s.Region], s)
	}
	for _, region := range slices.Sorted(maps.Keys(byRegion)) {
		shards = append(shards, shard.Split(byRegion[region], (*Site).Extent)...)
	}
	apart := Filter(sites, func(s *Site) bool { return s.NeedsAgent() && s.Apart })
	return append(shards, shard.Split(apart, (*Site).Extent)...)
}

// Extent is as much of the site as decides its shard.
func (s *Site) Extent() shard.Extent {
	size := s.Bytes + s.ContextBytes
	if len(s.Asks) == 1 && s.Asks[0] == rules.ChangeRule && s.Edit != nil && !s.Edit.AllNew {
		size += len(s.Edit.Diff) // a signal's site must be sharded as in a full scan; a hunk's need not
	}
	return shard.Extent{ID: s.ID, Path: s.Path, Name: s.Name, Line: s.Line, Column: s.Column, Bytes: size}
}

// ByPlace orders sites as a shard has them: by folder, file and position.
func ByPlace(a, b *Site) int {
	aFolder, _ := path.Split(a.Path)
	bFolder, _ := path.Split(b.Path)
	return cmp.Or(cmp.Compare(aFolder, bFolder), cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.ID, b.ID))
}

// Risk orders sites by their rating, then by how exposed their folder is, then by their
// gravest rule. It is below [MaxRisk]. A site with no rating comes after those rated 2.
func (s *Site) Risk(scan *rules.Scan) int {
	rating, severity := 3, 0
	if s.Rated {
		rating = 2 * s.Rating
	}
	for _, id := range s.Asks {
		severity = max(severity, scan.Rule(id).Severity.Rank())
	}
	return 100*rating + 10*scan.Exposure(s.Path) + severity
}

// MaxRisk is more than any site's risk.
const MaxRisk = 1000
