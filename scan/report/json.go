package report

import (
	"io"

	"canvass/internal/inert"
)

// writeJSON writes the report as it is stored, but no array is ever null.
func writeJSON(w io.Writer, r Report) error {
	withFrame := func(f *Finding) { notNull(&f.Frame.Lines) }
	for _, findings := range r.Lists() {
		mendEach(findings, withFrame)
	}
	mendEach(&r.Chains, func(c *Chain) { notNull(&c.Findings) })
	mendCoverage(&r.Coverage)
	notNull(&r.Gate.Failing)
	notNull(&r.Scans)
	notNull(&r.Rules)
	return inert.WriteJSON(w, r)
}

func writeDryRunJSON(w io.Writer, d DryRun) error {
	mendEach(&d.Sites, func(s *Site) { notNull(&s.Rules) })
	mendCoverage(&d.Coverage)
	notNull(&d.Rules)
	return inert.WriteJSON(w, d)
}

func mendCoverage(c *Coverage) {
	c.Source.Note = c.Source.Warning()
	notNull(&c.Unreviewed)
	notNull(&c.Skipped)
	notNull(&c.Languages)
	notNull(&c.Folders)
}

func notNull[T any](items *[]T) {
	if *items == nil {
		*items = []T{}
	}
}

// mendEach replaces items with a mended copy, so the caller's are not changed.
func mendEach[T any](items *[]T, mend func(*T)) {
	*items = append([]T{}, *items...)
	for i := range *items {
		mend(&(*items)[i])
	}
}
