package mcp

import (
	"canvass/scan/report"
)

// A finding must fit in an answer by itself, so its trace has this room, shared by the
// steps. A longer suggestion is left out, since a part of one would break the code.
const (
	traceBytes      = 1800
	suggestionBytes = 1200
)

type finding struct {
	ID       string        `json:"id"`
	Rule     string        `json:"rule"`
	Tool     string        `json:"tool,omitempty"`
	CWE      int           `json:"cwe,omitempty"`
	Severity string        `json:"severity"`
	Status   report.Status `json:"status"`
	New      bool          `json:"new"`
	State    report.State  `json:"state,omitempty"`
	Path     string        `json:"path"`
	Line     int           `json:"line"`
	EndLine  int           `json:"endLine"`
	Title    string        `json:"title"`
	Detail   string        `json:"detail"`
	Quote    string        `json:"quote"`

	Trace      []report.Step `json:"trace,omitempty"`
	WaysIn     []string      `json:"waysIn,omitempty"`
	SameCause  []string      `json:"sameCause,omitempty"`
	Suggestion string        `json:"suggestion,omitempty" jsonschema:"replaces line to endLine"`
	Reason     string        `json:"reason,omitempty"`
	Source     string        `json:"source,omitempty"`
	Lapsed     string        `json:"lapsedDismissal,omitempty"`
}

func showFinding(f report.Finding) finding {
	shown := finding{
		ID: f.ID, Rule: f.Rule, Tool: clip(f.Tool, 200), CWE: f.CWE, Severity: string(f.Severity), Status: f.Status, New: f.New, State: f.State,
		Path: f.Path, Line: f.Line, EndLine: f.EndLine,
		Title: clip(f.Title, 300), Detail: clip(f.Detail, 2000), Quote: clip(f.Quote, 500), Reason: clip(f.Reason, 500),
	}
	for _, step := range f.Trace {
		room := traceBytes / len(f.Trace) / 2
		step.Quote, step.Note = clip(step.Quote, room), clip(step.Note, room)
		shown.Trace = append(shown.Trace, step)
	}
	for _, way := range f.NotableWaysIn() {
		shown.WaysIn = append(shown.WaysIn, way.String())
	}
	for _, folded := range f.SameCause {
		shown.SameCause = append(shown.SameCause, folded.Mention())
	}
	shown.WaysIn, shown.SameCause = briefly(shown.WaysIn), briefly(shown.SameCause)
	if fix := f.Replacement(); len(encode(fix)) <= suggestionBytes && !f.Removed {
		shown.Suggestion = fix
	}
	if f.Source != nil {
		shown.Source = clip(f.Source.String(), 400)
	}
	if f.Lapsed != nil {
		shown.Lapsed = clip(f.Lapsed.Reason, 300)
	}
	return shown
}
