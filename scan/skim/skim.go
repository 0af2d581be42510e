// Package skim is the source of the sites that a small model picks. It has every
// block of source rated from 0 to 3, and makes a site of each that gets 2 or more.
// A rating adds sites and orders them, and never takes one away.
package skim

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"canvass/internal/memo"
	"canvass/internal/parallel"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/site"
	"canvass/selectq"
)

// Config says what one scan's skim covers.
type Config struct {
	Head *source.Tree

	// Change, if not nil, limits the asking to the blocks that it touches.
	Change *change.Change

	// Owns reports whether a region is this machine's share of the scan.
	Owns func(region int) bool

	// Portion is what the skim may spend while sites wait for a review.
	Portion *runtime.Portion

	// HasFinding, if not nil, reports whether a file has findings that the skim once
	// led to, by returning a test for those of all its sites that hold one.
	HasFinding func(path string) func(s *site.Site, text string, all []site.Site) bool

	// MemoDir is a local folder for the blocks of the repository at Root; "" keeps none.
	MemoDir, Root string
}

// Source is one scan's skim. It is a [site.Source], and rates the sites of the
// sources before it. It serves for one selection, on both sides of a change.
type Source struct {
	Config

	// Files are the source files of Head that were in play, sorted.
	Files []*File

	// Cost is that of rating the rest, and Likely the bytes of sites that this should add.
	Cost   runtime.Cost
	Likely int

	ratings *ratings
	regions regions
	blocks  *memo.Table[[]block]
	picks   *memo.Table[[]site.Site]
}

// File is what the skim made of one file.
type File struct {
	Path string
	Size int64

	// Rated is how many of its bytes have been skimmed, context included.
	Rated int64

	// Gap says why some blocks that should have a rating have none, or is "".
	Gap string

	key    memo.Key
	wanted bool // its blocks should have ratings
	read   bool // its blocks are known
	blocks []block
}

// pickedShare is how much of the code outside the selectors' sites was rated 2 or
// more, in a sample of real projects.
const pickedShare = 0.068

// A first skim of more source than this is priced by the files' sizes, with none read.
const guessedFrom = 2 << 20

func sizeOf(files []*File) (size int64) {
	for _, f := range files {
		size += f.Size
	}
	return size
}

// Select is [site.Source.Select].
func (s *Source) Select(ctx context.Context, in site.Input) (selection site.Selection, err error) {
	if s.ratings == nil {
		s.ratings, s.regions = loadRatings(ctx, in.Run, in.Scan, s.Head), cutRegions(in.Scan, s.Head)
		s.blocks = memo.Open[[]block](s.MemoDir, "blocks of "+s.Root, "")
		s.picks = memo.Open[[]site.Site](s.MemoDir, "skimmed sites of "+s.Root+" for "+in.Scan.Name, "")
	}
	files := s.sourceFiles(in)
	if in.Tree == s.Head {
		s.Files = files
	}
	if s.ratings.isEmpty() && !in.MayAsk && s.Change == nil && sizeOf(files) > guessedFrom {
		s.guessCost(in)
		return site.Selection{Cost: s.Cost}, nil
	}
	if err := s.readBlocks(ctx, in.Tree, files); err != nil {
		return selection, err
	}
	if in.Tree == s.Head {
		s.rate(ctx, in)
		selection.Cost = s.Cost
	}
	selection.Sites, err = s.pick(ctx, in, files)
	limit := 2 * len(s.Head.Files())
	_ = errors.Join(s.blocks.Save(limit), s.picks.Save(limit)) // they only save time
	return selection, err
}

// sourceFiles lists the files to skim. Those that an earlier source could not read are its to report.
func (s *Source) sourceFiles(in site.Input) (files []*File) {
	skipped := make(map[string]bool, len(in.Skipped))
	for _, place := range in.Skipped {
		skipped[place.Path] = true
	}
	for i := range in.Files {
		file := &in.Files[i]
		if !in.Scan.Includes(file.Path) || skipped[file.Path] || !IsSource(in.Tree, *file) {
			continue
		}
		if content, err := in.Tree.ContentKey(file); err == nil {
			files = append(files, &File{
				Path: file.Path, Size: in.Tree.Size(*file), key: memo.KeyOf(file.Path, content, strconv.FormatInt(file.Size, 10)),
				wanted: in.Tree == s.Head && s.Owns(s.regions.of(file.Path)) && (s.Change == nil || s.Change.File(file.Path) != nil),
			})
		}
	}
	return files
}

// readBlocks finds the blocks of each file that has ratings to get or to look up.
func (s *Source) readBlocks(ctx context.Context, tree *source.Tree, files []*File) error {
	return parallel.Each(ctx, parallel.Cores(), len(files), func(i int) error {
		f := files[i]
		if f.blocks, f.read = s.blocks.Get(f.key); f.read || !f.wanted && s.ratings.isEmpty() {
			return nil
		}
		doc, err := tree.Load(f.Path)
		if skip, ok := errors.AsType[*selectq.SkipError](err); ok {
			if f.wanted && (skip.Reason == selectq.Changed || cmp.Or(skip.Reason, selectq.Unreadable) == selectq.Unreadable) {
				f.Gap = "the file cannot be read: " + string(cmp.Or(skip.Reason, selectq.Unreadable))
			}
			return nil
		} else if err != nil {
			return err
		}
		f.blocks, f.read = blocksOf(doc), true
		s.blocks.Put(f.key, f.blocks)
		return nil
	})
}

// rate asks for the ratings that are missing, if it may, and accounts for the rest.
func (s *Source) rate(ctx context.Context, in site.Input) {
	pieces := s.pieces(in.Scan)
	if in.MayAsk {
		in.Run.Each(ctx, phase, "pieces", len(pieces), func(i int) bool { return s.ask(ctx, in, pieces[i]) })
	}
	var calls, promptBytes, text int
	for _, p := range pieces {
		if missing := s.noteGaps(p, in.Run.Queue.SkimStopped()); missing > 0 {
			calls, promptBytes, text = calls+1, promptBytes+len(s.ratings.system)+p.bytes, text+missing
		}
	}
	s.setCost(in, calls, promptBytes, text)
	for _, f := range s.Files {
		f.Rated = s.ratedBytes(f)
	}
}

// ratedBytes counts what lies between blocks in proportion to the blocks that have ratings.
func (s *Source) ratedBytes(f *File) int64 {
	var rated, all int64
	for _, b := range f.blocks {
		all += int64(b.Bytes)
		if _, ok := s.ratings.get(b.Key); ok {
			rated += int64(b.Bytes)
		}
	}
	switch {
	case all > 0:
		return f.Size * rated / all
	case !f.read:
		return 0
	}
	return f.Size
}

// guessCost prices a first skim by the sizes of the files.
func (s *Source) guessCost(in site.Input) {
	// On real projects, prompts hold about as many bytes as the files: headings make up for
	// the comments that are left out. Whole blocks fill about this much of a piece.
	const filled = maxPieceBytes * 7 / 8
	text := 0
	for _, f := range s.Files {
		if f.wanted {
			text, f.Gap = text+int(f.Size), notAsked
		}
	}
	calls := (text + filled - 1) / filled
	s.setCost(in, calls, text+calls*len(s.ratings.system), text)
}

func (s *Source) setCost(in site.Input, calls, promptBytes, text int) {
	s.Cost = in.Run.Costs.Estimate(agent.Skim, promptBytes, calls)
	if s.Change != nil && in.Scan.Changes { // whatever it picks would be a hunk's site otherwise
		return
	}
	selected := 0
	for _, earlier := range in.Earlier {
		if earlier.NeedsAgent() {
			selected += earlier.Bytes
		}
	}
	s.Likely = int(pickedShare * float64(text) * max(0, 1-float64(selected)/float64(max(sizeOf(s.Files), 1))))
}

// Ratings lists the first line, the last line and the rating of each of a file's rated blocks.
func (s *Source) Ratings(f *File) (list [][3]int) {
	for _, b := range f.blocks {
		if r, ok := s.ratings.get(b.Key); ok {
			list = append(list, [3]int{int(b.Line), int(b.EndLine), int(r.Rating)})
		}
	}
	return list
}
