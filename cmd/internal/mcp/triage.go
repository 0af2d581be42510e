package mcp

import (
	"context"
	"strings"

	"canvass/cmd/internal/explain"
	"canvass/internal/app"
)

// lookupInput says where findings are looked up.
type lookupInput struct {
	Cwd    string `json:"cwd,omitempty"`
	RunID  string `json:"runId,omitempty"`
	Report string `json:"report,omitempty" jsonschema:"a JSON report file"`
}

func (t repoTools) lookup(in lookupInput) (app.Lookup, error) {
	dir, err := t.dir(in.Cwd)
	return app.Lookup{Dir: dir, Run: in.RunID, Report: in.Report, Cache: t.settings.Cache}, err
}

type explainInput struct {
	Subject string `json:"subject" jsonschema:"a finding's id, or PATH[:LINE]"`
	lookupInput
	Cursor string `json:"cursor,omitempty"`
}

type explainOutput struct {
	Text   string `json:"text"`
	Cursor string `json:"cursor,omitempty"`
}

func (t repoTools) explain(ctx context.Context, in explainInput) (out explainOutput, err error) {
	from, err := t.lookup(in.lookupInput)
	if err != nil {
		return out, err
	}
	explanation, err := app.Explain(ctx, from, in.Subject)
	if err != nil {
		return out, err
	}
	out.Text, out.Cursor, err = pageOfText(strings.Join(explain.Lines(explanation), "\n"), in.Cursor)
	return out, err
}

type dismissInput struct {
	ID     stringList `json:"id"`
	Reason string     `json:"reason"`
	Kind   string     `json:"kind,omitempty" jsonschema:"false-positive, accepted-risk or test-code"`
	Until  string     `json:"until,omitempty" jsonschema:"YYYY-MM-DD"`
	Lesson string     `json:"lesson,omitempty" jsonschema:"what makes such findings harmless"`
	Glob   string     `json:"glob,omitempty" jsonschema:"the lesson's files"`
	lookupInput
}

type dismissOutput struct {
	Dismissed int    `json:"dismissed"`
	Next      string `json:"next"`
}

func (t repoTools) dismiss(ctx context.Context, in dismissInput) (out dismissOutput, err error) {
	from, err := t.lookup(in.lookupInput)
	if err != nil {
		return out, err
	}
	g, err := t.grant()
	if err != nil {
		return out, err
	}
	if err := g.mayDismiss(); err != nil {
		return out, err
	}
	decision := app.Decision{Reason: in.Reason, Kind: in.Kind, Until: in.Until, Lesson: in.Lesson, Glob: in.Glob, ByAgent: true}
	done, err := app.DismissFindings(ctx, from, decision, in.ID)
	return dismissOutput{len(done.Entries) + len(done.Folded), "Ask the user to review and commit " + strings.Join(done.Files, " and ") + "."}, err
}
