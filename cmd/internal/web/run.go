package web

import (
	"cmp"
	"os"
	"time"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/scan"
)

const runPause = 200 * time.Millisecond

// update is what has changed in a run since the update before it.
type update struct {
	Summary   journal.Summary `json:"summary"`
	HasScan   bool            `json:"hasScan"`
	HasResult bool            `json:"hasResult"`

	// Early marks the first update, which is sent before the journal has been read.
	Early bool `json:"early,omitempty"`

	Agents []agentRow `json:"agents,omitempty"` // those that are new or have changed
	Logs   []string   `json:"logs,omitempty"`   // the new lines
}

// agentRow is as much of a call as a graph or a table shows.
type agentRow struct {
	Number  int    `json:"number"`
	Label   string `json:"label"`
	Phase   string `json:"phase,omitempty"`
	Needs   []int  `json:"needs,omitempty"`
	NeedsAs int    `json:"needsAs,omitempty"`
	progress
}

// progress is the part of a row that changes.
type progress struct {
	Status journal.CallStatus `json:"status"`
	Tokens int64              `json:"tokens,omitempty"`
	Tools  int                `json:"tools,omitempty"`
	Doing  string             `json:"doing,omitempty"` // the last tool call of an agent at work
	Since  int64              `json:"since,omitempty"` // when it started, in Unix milliseconds
	Millis int64              `json:"millis,omitempty"`
}

func rowOf(call *journal.Call) agentRow {
	p := progress{Status: call.Status, Tools: len(call.Tools)}
	if call.Usage != nil {
		p.Tokens = call.Usage.Tokens()
	}
	if call.Status == journal.Working {
		p.Since = call.Started.UnixMilli()
		if p.Tools > 0 {
			p.Doing = call.Tools[p.Tools-1]
		}
	} else if !call.Started.IsZero() && !call.Ended.IsZero() {
		p.Millis = max(call.Ended.Sub(call.Started).Milliseconds(), 1)
	}
	return agentRow{call.Number, cmp.Or(call.Label, call.Role), call.Phase, call.Needs, call.NeedsAs, p}
}

// viewer remembers what one page has been told.
type viewer struct {
	events int
	status journal.Status
	agents []progress
	logs   int
}

func (v *viewer) news(view *journal.View) *update {
	if view.Events == v.events && view.Status == v.status {
		return nil
	}
	u := &update{Summary: view.Summary, Logs: view.Logs[min(v.logs, len(view.Logs)):]}
	v.events, v.status, v.logs = view.Events, view.Status, len(view.Logs)
	v.agents = append(v.agents, make([]progress, max(len(view.List)-len(v.agents), 0))...)
	for i, call := range view.List {
		if row := rowOf(call); row.progress != v.agents[i] {
			u.Agents, v.agents[i] = append(u.Agents, row), row.progress
		}
	}
	return u
}

func (s *Server) streamRun(r request) (any, error) {
	summary, err := r.run.Summary()
	if err != nil {
		return nil, err
	}
	var told viewer
	r.send(withFiles(r.run, update{Summary: summary, Early: true}))
	for range r.every(runPause) {
		var news *update
		if s.look(r.run, func(view *journal.View) { news = told.news(view) }) != nil {
			break // the page comes again, and is then told what is wrong
		}
		if news != nil {
			r.send(withFiles(r.run, *news))
		}
	}
	return nil, nil
}

func withFiles(run journal.Folder, u update) update {
	if !u.Summary.Status.Live() {
		_, noScan := os.Stat(run.Path(scan.ReportFile))
		_, noResult := os.Stat(run.Path(app.ResultFile))
		u.HasScan, u.HasResult = noScan == nil, noResult == nil
	}
	return u
}
