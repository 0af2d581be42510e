package loop

import (
	"encoding/json"
	"slices"
	"strings"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/workflow/tasks"
	"canvass/scan"
	"canvass/scan/report"
)

// acted reports whether a run that has ended found or did something new.
func (l *Loop) acted(s *State, run journal.Folder) bool {
	if r, err := scan.LoadReport(run); err == nil {
		return s.noteFindings(r)
	}
	view, _ := run.View() // what cannot be read shows nothing
	if slices.ContainsFunc(view.List, func(call *journal.Call) bool { return call.Wrote }) {
		return true
	}
	value, err := app.LoadResult(run)
	if err != nil {
		return false
	} else if view.Kind != tasks.Kind {
		return saysSomething(value)
	}
	var result tasks.Result
	_ = json.Unmarshal(value, &result) // what cannot be read shows nothing
	return slices.ContainsFunc(result.Tasks, func(task tasks.TaskResult) bool {
		reported := l.Objective != "" && task.Status == tasks.Done && !strings.EqualFold(strings.Trim(task.Result, " \n.*`"), idleAnswer)
		return reported || task.Status == tasks.Failed
	})
}

// noteFindings reports whether a scan has a finding that the last one had not.
func (s *State) noteFindings(r *report.Report) (anyNew bool) {
	var found []string
	for _, finding := range r.Findings {
		_, known := slices.BinarySearch(s.Findings, finding.ID)
		found, anyNew = append(found, finding.ID), anyNew || !known
	}
	if !r.Complete { // what it did not look at may still be there
		found = append(found, s.Findings...)
	}
	slices.Sort(found)
	s.Findings = slices.Compact(found)
	return anyNew
}

// saysSomething judges a script's value: by its member "acted" if it has one, and
// else by whether it is empty.
func saysSomething(value json.RawMessage) bool {
	var told struct{ Acted *bool }
	if json.Unmarshal(value, &told) == nil && told.Acted != nil {
		return *told.Acted
	}
	return !slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(value)) // it is stored compact
}
