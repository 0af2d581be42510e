package app

import (
	"canvass/journal"
	"canvass/scan/report"
)

// Verdict is how a run ends the process.
type Verdict int

// The verdicts, which are the exit codes.
const (
	Passed     Verdict = 0
	Failed     Verdict = 1
	Incomplete Verdict = 3
)

// ScanVerdict judges a report. Asking for no agent asks for the exact rules alone,
// except where a gate is meant.
func ScanVerdict(r *report.Report) Verdict {
	exactOnly := r.Run.ExactOnly && r.Scope.Base == ""
	switch {
	case !r.Complete && !exactOnly:
		return Incomplete
	case len(r.Gate.Failing) > 0:
		return Failed
	}
	return Passed
}

// WorkflowVerdict judges how a workflow ended.
func WorkflowVerdict(status journal.Status) Verdict {
	switch status {
	case journal.Completed:
		return Passed
	case journal.Failed:
		return Failed
	}
	return Incomplete
}
