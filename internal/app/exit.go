package app

import (
	"canvass/journal"
	"canvass/scan/report"
)

// Exit is the status with which a run ends its process.
type Exit int

// The exit statuses.
const (
	Passed     Exit = 0
	Failed     Exit = 1
	Incomplete Exit = 3
)

// ScanExit judges a report. Asking for no agent asks for the exact rules alone,
// except where a gate is meant.
func ScanExit(r *report.Report) Exit {
	exactOnly := r.Run.ExactOnly && r.Scope.Base == ""
	switch {
	case !r.Complete && !exactOnly:
		return Incomplete
	case len(r.Gate.Failing) > 0:
		return Failed
	}
	return Passed
}

// WorkflowExit judges how a workflow ended.
func WorkflowExit(status journal.Status) Exit {
	switch status {
	case journal.Completed:
		return Passed
	case journal.Failed:
		return Failed
	}
	return Incomplete
}
