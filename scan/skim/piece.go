package skim

import (
	"cmp"
	"iter"
	"slices"

	"canvass/runtime/agent"
	"canvass/scan/change"
	"canvass/scan/rules"
)

// Small models miss what comes late in a long prompt, and skip items in a long list.
const (
	maxPieceBytes  = 16 << 10
	maxPieceBlocks = 40
	headingBytes   = 24 // around each block in a prompt
)

const notAsked = "not asked yet"

// piece is the blocks that one agent rates, in the order of their files.
type piece struct {
	items []item
	bytes int

	// failures say why an agent left an item unrated, by its id.
	failures map[string]string
}

type item struct {
	file *File
	*block
}

// pieces packs the blocks that lack a rating, each text once, the most exposed code
// first. Ratings are kept by block, so the cuts need not be stable, and pieces are filled.
func (s *Source) pieces(scan *rules.Scan) (pieces []*piece) {
	files := slices.DeleteFunc(slices.Clone(s.Files), func(f *File) bool { return !f.wanted })
	ranks := make(map[*File][2]int, len(files))
	for _, f := range files {
		ranks[f] = [2]int{-scan.Exposure(f.Path), s.regions.of(f.Path)}
	}
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Or(ranks[a][0]-ranks[b][0], ranks[a][1]-ranks[b][1]) })
	packed := map[key]bool{}
	var last *piece
	for _, f := range files {
		for b := range s.unrated(f) {
			if packed[b.Key] {
				continue
			}
			packed[b.Key] = true
			size := int(b.Bytes+b.Context) + headingBytes
			if last == nil || last.bytes+size+len(f.Path) > maxPieceBytes || len(last.items) == maxPieceBlocks {
				last = &piece{}
				pieces = append(pieces, last)
			}
			if len(last.items) == 0 || last.items[len(last.items)-1].file != f {
				size += len(f.Path)
			}
			last.items, last.bytes = append(last.items, item{f, b}), last.bytes+size
		}
	}
	return pieces
}

// unrated yields the blocks of a file that should have a rating and have none.
func (s *Source) unrated(f *File) iter.Seq[*block] {
	return func(yield func(*block) bool) {
		touches := s.touched(f)
		for i := range f.blocks {
			b := &f.blocks[i]
			if _, rated := s.ratings.get(b.Key); !rated && touches(b) && !yield(b) {
				return
			}
		}
	}
}

// touched returns a test for the blocks of a file that the change adds to or takes from.
func (s *Source) touched(f *File) func(*block) bool {
	if s.Change == nil {
		return func(*block) bool { return true }
	}
	file := s.Change.File(f.Path)
	if file.After == nil || file.SameContent {
		return func(*block) bool { return false }
	}
	removals := file.Removals()
	return func(b *block) bool {
		first, last := int(b.Line), int(b.EndLine)
		return file.Adds(first, last) || slices.ContainsFunc(removals, func(r change.Removal) bool { return first <= r.Owner && r.Owner <= last })
	}
}

// noteGaps tells each file why a piece left blocks of it unrated, and returns their bytes.
func (s *Source) noteGaps(p *piece, stop *agent.Error) (missing int) {
	stopped := ""
	if stop != nil {
		stopped = stop.Error()
	}
	for i, it := range p.items {
		if _, rated := s.ratings.get(it.Key); !rated {
			missing += int(it.Bytes)
			it.file.Gap = cmp.Or(it.file.Gap, stopped, p.failures[p.id(i)], notAsked)
		}
	}
	return missing
}
