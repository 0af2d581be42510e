package site

import (
	"context"

	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/selectq"
)

// Source picks sites in some files. With a base, it is also asked about the files
// that the change touches, as they were there.
type Source interface {
	Select(ctx context.Context, in Input) (Selection, error)
}

// Input is what a [Source] selects from.
type Input struct {
	Scan  *rules.Scan
	Tree  *source.Tree
	Files []selectq.File // sorted; those that the scan excludes are among them

	// Earlier are the sites of the sources that came before, and Skipped the files that they passed over.
	Earlier []*Site
	Skipped []report.Place

	// A source may look into Run's cache at any time, and ask its agents only if MayAsk.
	Run    *runtime.Run
	MayAsk bool
}

// Selection is what a [Source] picked.
type Selection struct {
	// Sites are sharded apart from other sources', so that they never move those shards.
	Sites []*Site

	// Skipped are the files that it passed over.
	Skipped []report.Place

	// Cost is what agents would need to finish the selection, had it been allowed to ask.
	Cost runtime.Cost
}
