package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"canvass/internal/app"
	"canvass/scan/report"
)

type scanInput struct {
	Cwd     string     `json:"cwd,omitempty" jsonschema:"the project's absolute path"`
	Path    stringList `json:"path,omitempty" jsonschema:"only these folders or files"`
	Rule    stringList `json:"rule,omitempty" jsonschema:"only these rule ids"`
	Exclude stringList `json:"exclude,omitempty" jsonschema:"globs"`
	Rev     string     `json:"rev,omitempty" jsonschema:"a commit to scan"`
	Scan    stringList `json:"scan,omitempty" jsonschema:"a scan's name or YAML file. Default: security"`
	Goal    string     `json:"goal,omitempty" jsonschema:"a question to plan a scan for"`
	Like    string     `json:"like,omitempty" jsonschema:"a commit that fixed a bug; finds more of its kind"`
	Base    string     `json:"base,omitempty" jsonschema:"a git revision"`
	Import  stringList `json:"import,omitempty" jsonschema:"SARIF files to verify"`
	DryRun  bool       `json:"dryRun,omitempty"`
	choices
}

type scanOutput struct {
	runState
	Estimate *estimate   `json:"estimate,omitempty"` // absent while a goal has no plan
	Rules    []ruleSites `json:"rules,omitempty"`    // in a dry run, those that select most
}

type estimate struct {
	Sites        int  `json:"sites"`
	Shards       int  `json:"shards"`
	CachedShards int  `json:"cachedShards"`
	Agents       int  `json:"agents"`
	OverCap      bool `json:"overCap"`
	usage
}

type ruleSites struct {
	Rule  string `json:"rule"`
	Sites int    `json:"sites"`
}

func (t repoTools) scan(ctx context.Context, in scanInput) (out scanOutput, err error) {
	request, err := t.scanRequest(in)
	if err != nil {
		return out, err
	}
	if out, err = forecast(ctx, request, in.DryRun); err != nil || in.DryRun {
		return out, err
	}
	if err := ctx.Err(); err != nil { // a client that has given up would never learn the id
		return out, err
	}
	notices := out.Notices
	out.runState, err = start(request, "")
	out.Notices = notices
	return out, err
}

func (t repoTools) scanRequest(in scanInput) (app.Request, error) {
	g, err := t.grant()
	if err != nil {
		return app.Request{}, err
	}
	dir, err := t.dir(in.Cwd)
	if err != nil {
		return app.Request{}, err
	}
	asked := &app.ScanRequest{Goal: in.Goal, Like: in.Like, Base: in.Base, Rev: in.Rev, Rules: in.Rule, Exclude: in.Exclude}
	for _, path := range in.Path {
		asked.Paths = append(asked.Paths, app.Absolute(dir, path))
	}
	for _, file := range in.Import {
		asked.Imports = append(asked.Imports, app.Absolute(dir, file))
	}
	first := dir
	if len(asked.Paths) > 0 {
		first = asked.Paths[0]
	}
	request, err := g.adopt(app.Request{Path: first, Scan: asked}.AroundPaths(dir), in.choices)
	for _, name := range in.Scan {
		request.Settings.Scans = append(request.Settings.Scans, app.ScanFrom(dir, name)) // the run stands where the server does
	}
	return request, err
}

// forecast does the part of a scan that is free. What it selects is kept, so the run need not do it all again.
func forecast(ctx context.Context, request app.Request, dryRun bool) (out scanOutput, err error) {
	var terms app.Terms
	dry, err := app.DryRun(ctx, request, func(event app.Event) error {
		if event.Kind == app.Opened {
			terms = event.Terms
		}
		return nil
	})
	out.Agent, out.Model, out.Cap = terms.Backend.Kind, terms.Model, terms.Cap
	switch unplanned := errors.Is(err, app.ErrNoPlan); {
	case unplanned && !dryRun:
		out.Notices = briefly(append(terms.Warnings, "An agent must plan this scan first, so there is no estimate. The cap holds."))
		return out, nil
	case unplanned:
		return out, fmt.Errorf("%w; leave out dryRun, or write the scan as YAML and give its file as scan", err)
	case err != nil:
		return out, err
	}
	e := dry.Estimate
	out.Estimate = &estimate{len(dry.Sites), dry.Shards, dry.CachedShards, e.Agents, e.OverCap, usage{e.InputTokens, e.OutputTokens, e.USD}}
	out.Notices = briefly(slices.Concat(terms.Warnings, dry.Notices))
	if e.OverCap {
		out.Notices = append(out.Notices, "It is likely to reach the cap and stop there, incomplete. Narrow it with path or base, or tell the user.")
	}
	if dryRun {
		slices.SortStableFunc(dry.Rules, func(a, b report.Rule) int { return b.Sites - a.Sites })
		out.Rules, _, _ = pageOf(dry.Rules, "", func(rule report.Rule) ruleSites { return ruleSites{rule.ID, rule.Sites} })
		out.Next = "Nothing was spent. Leave out dryRun to run it."
	}
	return out, nil
}
