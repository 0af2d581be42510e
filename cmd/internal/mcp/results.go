package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"canvass/internal/app"
	"canvass/internal/atomicfile"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/report"
)

// part is one of the things that a run leaves.
type part string

const (
	resultPart     part = "result"
	unreviewedPart part = "unreviewed"
	intendedPart   part = "intended"
	refutedPart    part = "refuted"
	agentsPart     part = "agents"
	logsPart       part = "logs"
)

type resultsInput struct {
	runInput
	Part   part   `json:"part,omitempty"`
	Call   int    `json:"call,omitempty" jsonschema:"an agent's number, for its answer"`
	Cursor string `json:"cursor,omitempty"`
}

type resultsOutput struct {
	RunID  string         `json:"runId"`
	Status journal.Status `json:"status"`
	Demo   bool           `json:"demo,omitempty"`

	Result json.RawMessage `json:"result,omitempty"`
	Text   string          `json:"text,omitempty" jsonschema:"a page of a long result's JSON"`

	Scan       *scanned       `json:"scan,omitempty"`
	Findings   []finding      `json:"findings,omitzero"`
	Unreviewed []report.Place `json:"unreviewed,omitzero"`
	Agents     []listedAgent  `json:"agents,omitzero"`
	Logs       []string       `json:"logs,omitzero"`

	Files  []string `json:"files,omitempty"` // that hold the whole of it
	Cursor string   `json:"cursor,omitempty"`
}

func (t runTools) results(_ context.Context, in resultsInput) (resultsOutput, error) {
	run, summary, err := t.find(in.RunID)
	if err != nil {
		return resultsOutput{}, err
	}
	out := resultsOutput{RunID: run.ID(), Status: summary.Status, Demo: summary.Demo}
	in.Part = cmp.Or(in.Part, resultPart)
	switch {
	case in.Call != 0 || in.Part == agentsPart || in.Part == logsPart:
		err = out.readJournal(run, in)
	case in.Part != resultPart && in.Part != unreviewedPart && in.Part != intendedPart && in.Part != refutedPart:
		err = fmt.Errorf("part is %s, %s, %s, %s, %s or %s", resultPart, unreviewedPart, intendedPart, refutedPart, agentsPart, logsPart)
	case summary.Status.Live() || summary.Status == journal.Draft:
		err = fmt.Errorf("run %s has no result yet: its status is %s. %s", run.ID(), summary.Status, nextStep(summary))
	case summary.Kind == app.ScanKind:
		err = out.readReport(run, in)
	case in.Part != resultPart:
		err = errors.New(`only a scan has unreviewed sites and intended findings; part "agents" shows which of a workflow's agents failed`)
	default:
		err = out.readResult(run, in.Cursor)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf(`run %s left no result: it is %s (%s). Part "agents" lists what it finished, and workflow_resume goes on with it`,
			run.ID(), summary.Status, cmp.Or(summary.Message, "its process died"))
	}
	return out, err
}

func (out *resultsOutput) readResult(run journal.Folder, cursor string) error {
	value, err := app.LoadResult(run)
	if err != nil {
		return err
	}
	out.Files = []string{run.Path(app.ResultFile)}
	return out.show(value, cursor)
}

// show gives a value whole if it fits, and otherwise a page of its JSON.
func (out *resultsOutput) show(value json.RawMessage, cursor string) (err error) {
	if len(value) <= pageBytes && cursor == "" && json.Valid(value) {
		out.Result = value
		return nil
	}
	out.Text, out.Cursor, err = pageOfText(string(value), cursor)
	return err
}

type listedAgent struct {
	Call       int                `json:"call"`
	Label      string             `json:"label"`
	Phase      string             `json:"phase,omitempty"`
	Status     journal.CallStatus `json:"status"`
	Tokens     int64              `json:"tokens,omitempty"`
	Error      string             `json:"error,omitempty"`
	ReusedFrom string             `json:"reusedFrom,omitempty"`
}

func listAgent(call *journal.Call) listedAgent {
	tokens := cmp.Or(call.Usage, &journal.Usage{}).Tokens()
	return listedAgent{call.Number, clip(call.Label, 200), clip(call.Phase, 100), call.Status, tokens, clip(call.Error, 500), call.FromRun}
}

func (out *resultsOutput) readJournal(run journal.Folder, in resultsInput) error {
	view, err := run.View()
	switch {
	case err != nil:
	case in.Call < 0 || in.Call > len(view.List):
		err = fmt.Errorf(`run %s has %s; part "agents" lists them`, run.ID(), words.Count(len(view.List), "agent"))
	case in.Call != 0:
		call := view.List[in.Call-1]
		answer, err := run.Read(call.Answer)
		if err != nil {
			return err
		}
		out.Agents = []listedAgent{listAgent(call)}
		return out.show(json.RawMessage(answer), in.Cursor)
	case in.Part == agentsPart:
		out.Agents, out.Cursor, err = pageOf(view.Current(), in.Cursor, listAgent)
	default:
		out.Logs, out.Cursor, err = pageOf(view.Logs, in.Cursor, func(line string) string { return clip(line, 2000) })
	}
	return err
}

// scanned is what must be known of a report before its findings mean anything.
type scanned struct {
	Complete   bool     `json:"complete"`
	Summary    string   `json:"summary,omitempty"`
	Findings   int      `json:"findings"`
	Failing    int      `json:"failing"` // of those, how many fail the gate
	Intended   int      `json:"intended,omitempty"`
	Refuted    int      `json:"refuted,omitempty"`
	Sites      int      `json:"sites"`
	Reviewed   int      `json:"reviewed"`
	Cached     int      `json:"cached"`
	OutOfScope int      `json:"outOfScope"`
	Unreviewed int      `json:"unreviewed"`
	Unrated    int      `json:"filesNotFullySkimmed,omitempty"`
	Source     string   `json:"source,omitempty"`
	Skipped    int      `json:"skippedFiles"`
	Notices    []string `json:"notices,omitempty"`
}

func (out *resultsOutput) readReport(run journal.Folder, in resultsInput) error {
	r, err := scan.LoadReport(run)
	if err != nil {
		return err
	}
	c := r.Coverage
	out.Scan = &scanned{
		Complete: r.Complete, Findings: len(r.Findings), Failing: len(r.Gate.Failing), Intended: len(r.Intended), Refuted: len(r.Refuted),
		Sites: c.Sites, Reviewed: c.Reviewed, Cached: c.Cached, OutOfScope: c.OutOfScope, Unreviewed: len(c.Unreviewed), Unrated: len(c.Unrated), Skipped: len(c.Skipped),
	}
	if in.Cursor == "" {
		out.Scan.Summary, out.Scan.Notices = clip(r.Summary, 600), briefly(r.Notices)
		out.Scan.Source = strings.TrimSuffix(c.Source.Text()+". "+c.Source.Warning(), ". ")
		out.Files = []string{run.Path(scan.ReportFile), run.Path("report.md")}
		var text bytes.Buffer
		if err := cmp.Or(report.Write(&text, report.Markdown, r, report.Style{Full: true}), atomicfile.Write(out.Files[1], text.Bytes(), 0o600)); err != nil {
			return err
		}
	}
	if in.Part == unreviewedPart {
		out.Unreviewed, out.Cursor, err = pageOf(c.Unreviewed, in.Cursor, func(place report.Place) report.Place {
			place.Reason = clip(place.Reason, 300)
			return place
		})
		return err
	}
	findings := map[part][]report.Finding{resultPart: r.Findings, intendedPart: r.Intended, refutedPart: r.Refuted}[in.Part]
	out.Findings, out.Cursor, err = pageOf(findings, in.Cursor, showFinding)
	return err
}
