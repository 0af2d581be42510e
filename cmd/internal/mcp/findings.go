package mcp

import (
	"context"
	"errors"
	"time"

	"canvass/internal/app"
	"canvass/scan/history"
	"canvass/scan/report"
)

type findingsInput struct {
	Cwd      string     `json:"cwd,omitempty"`
	State    stringList `json:"state,omitempty" jsonschema:"new, reopened, persisting, dismissed, fixed, or open"`
	Severity string     `json:"severity,omitempty" jsonschema:"the lowest"`
	Rule     stringList `json:"rule,omitempty"`
	Path     stringList `json:"path,omitempty"`
	Since    string     `json:"since,omitempty" jsonschema:"YYYY-MM-DD"`
	All      bool       `json:"all,omitempty" jsonschema:"every repository"`
	Cursor   string     `json:"cursor,omitempty"`
}

type findingsOutput struct {
	Total    int             `json:"total"`
	Findings []listedFinding `json:"findings"`
	Notices  []string        `json:"notices,omitempty"`
	Cursor   string          `json:"cursor,omitempty"`
}

type listedFinding struct {
	ID         string       `json:"id"`
	Repository string       `json:"repository,omitempty"`
	State      report.State `json:"state"`
	FirstSeen  string       `json:"firstSeen"`
	Severity   string       `json:"severity"`
	Rule       string       `json:"rule"`
	Path       string       `json:"path"`
	Line       int          `json:"line"`
	Title      string       `json:"title"`
}

func (t repoTools) findings(ctx context.Context, in findingsInput) (out findingsOutput, err error) {
	query := app.FindingsQuery{All: in.All, Cache: t.settings.Cache}
	if !in.All {
		if query.Dir, err = t.dir(in.Cwd); err != nil {
			return out, err
		}
	}
	if query.Filter, err = report.ParseFilter(in.State, in.Severity, in.Since); err != nil {
		return out, err
	}
	query.Filter.Rules, query.Filter.Paths = in.Rule, in.Path
	found, err := app.ListFindings(ctx, query)
	if err != nil {
		return out, err
	} else if len(found.Origins) == 0 {
		return out, errors.New("no scan is known yet, so there is no history of findings; run scan first")
	}
	out.Total, out.Notices = len(found.Rows), briefly(found.Warnings)
	out.Findings, out.Cursor, err = pageOf(found.Rows, in.Cursor, func(r history.Row) listedFinding {
		f := listedFinding{r.ID, "", r.State, r.FirstSeen().UTC().Format(time.RFC3339), string(r.Severity), r.Rule, r.Path, r.Line, clip(r.Title, 300)}
		if in.All {
			f.Repository = r.Origin.Repository
		}
		return f
	})
	return out, err
}
