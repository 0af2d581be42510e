package scan

import (
	"context"
	"fmt"

	"canvass/runtime"
	"canvass/runtime/tools"
	"canvass/scan/compare"
	"canvass/scan/dismissal"
	"canvass/scan/prompt"
	"canvass/selectq"
)

// subject is what is scanned: the files, the change and the dismissals, which all the scans share.
type subject struct {
	Options
	run *runtime.Run

	tools     *tools.Set
	bounds    bounds
	files     []selectq.File  // those in play
	change    *compare.Change // nil with no base
	decisions *dismissal.Decisions

	remarks []string // for the report
}

func open(ctx context.Context, run *runtime.Run, options Options) (s *subject, err error) {
	s = &subject{Options: options, run: run, tools: prompt.Tools(options.Head)}
	if err := s.findFiles(); err != nil {
		return nil, err
	}
	if s.decisions, err = dismissal.Read(s.Head, s.Barred.Barred); err != nil || s.Base == nil {
		return s, err
	}
	if s.change, err = compare.New(ctx, prompt.Tools(s.Base), s.tools, s.bounds.inPlay); err != nil {
		return nil, err
	}
	if err := s.decisions.Since(s.Base, s.change.Change, s.AcceptDismissals); err != nil { // or the change that mends the file could never pass
		s.remarks = append(s.remarks, fmt.Sprintf("The base's dismissals were passed over: %v", err))
	}
	return s, nil
}
