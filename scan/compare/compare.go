// Package compare makes a scan the review of a change. It adds sites for what the
// change touches, leaves out of scope what the change cannot affect, and tells the
// findings that are new from those that stood at the base.
package compare

import (
	"context"
	"slices"
	"sync"

	"canvass/runtime/tools"
	"canvass/scan/change"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/selectq"
)

// Change is the change under review.
type Change struct {
	*change.Change
	Base, Head *tools.Set

	// Undone says what could not be done, and makes the report incomplete. Remarks do not.
	Undone, Remarks []string

	inPlay func(path string) bool
	scans  []*Scan
	moves  func() map[spot]spot
}

// New compares two snapshots. InPlay says which paths may hold sites.
func New(ctx context.Context, base, head *tools.Set, inPlay func(path string) bool) (*Change, error) {
	diff, err := change.Between(ctx, base.Tree(), head.Tree())
	c := &Change{Change: diff, Base: base, Head: head, inPlay: inPlay}
	c.moves = sync.OnceValue(c.findMoves)
	return c, err
}

// Scan is one scan's view of the change. It is a [site.Source], which must come
// after all others, since it covers what they have left.
type Scan struct {
	*Change
	Selectors *selector.Set // as widened for this change

	// The caller sets these before [Change.Narrow].
	AtHead, AtBase *review.Review

	passedOver map[string]string // why a changed file's text is shown to nobody
}

// Add begins one scan's review of the change.
func (c *Change) Add(ctx context.Context, selectors *selector.Set) (*Scan, error) {
	lifted, err := lift(ctx, c.Head.Tree(), selectors, c.filesInPlay())
	s := &Scan{Change: c, Selectors: selectors.Including(lifted), passedOver: map[string]string{}}
	c.scans = append(c.scans, s)
	return s, err
}

func (c *Change) filesInPlay() []*change.File {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f *change.File) bool { return !c.inPlay(f.Name()) })
}

// OldFiles lists the changed files as the base has them. Only these need selecting
// there; [Change.Unchanged] gives the rest of the base's sites.
func (c *Change) OldFiles() (files []selectq.File) {
	for _, changed := range c.Files {
		if file, ok := c.Base.Tree().Lookup(changed.OldPath); ok && (c.inPlay(changed.OldPath) || c.inPlay(changed.Name())) {
			files = append(files, file)
		}
	}
	return files
}

// Unchanged returns the sites that lie in files which the change leaves alone.
func (c *Change) Unchanged(sites []*site.Site) []*site.Site {
	return site.Filter(sites, func(s *site.Site) bool { return c.File(s.Path) == nil })
}

// NotReviewed names the changed files that no scan looks at, and those with gaps.
// Gaps has the reason for each path of which something was not reviewed.
func (c *Change) NotReviewed(gaps func(path string) string) []report.Place {
	places := []report.Place{}
	for _, file := range c.Files {
		name := file.Name()
		reason := gaps(name)
		if reason == "" && file.Renamed() && c.inPlay(file.OldPath) {
			reason = gaps(file.OldPath)
		}
		if reason == "" && !slices.ContainsFunc(c.scans, func(s *Scan) bool { return s.passedOver[name] == "" }) {
			reason = c.scans[0].passedOver[name]
		}
		if reason != "" {
			places = append(places, report.Place{Path: name, Reason: reason})
		}
	}
	return places
}
