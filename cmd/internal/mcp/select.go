package mcp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"canvass/internal/app"
	"canvass/runtime/source"
	"canvass/selectq"
)

type selectInput struct {
	Cwd         string     `json:"cwd,omitempty"`
	Grep        stringList `json:"grep,omitempty" jsonschema:"RE2 patterns, for lines"`
	Files       stringList `json:"files,omitempty" jsonschema:"globs, for paths"`
	Changed     string     `json:"changed,omitempty" jsonschema:"a revision, for the paths changed since"`
	Glob        stringList `json:"glob,omitempty" jsonschema:"only in these files"`
	IgnoreCase  bool       `json:"ignoreCase,omitempty"`
	FixedString bool       `json:"fixedString,omitempty"`
	Cursor      string     `json:"cursor,omitempty"`
}

type selectOutput struct {
	Total   int      `json:"total"`
	Matches []match  `json:"matches,omitzero"`
	Files   []string `json:"files,omitzero"`
	Skipped []string `json:"skipped,omitempty"` // text that could not be searched
	Cursor  string   `json:"cursor,omitempty"`
}

type match struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (t repoTools) selectLines(ctx context.Context, in selectInput) (out selectOutput, err error) {
	if min(len(in.Grep), 1)+min(len(in.Files), 1)+min(len(in.Changed), 1) != 1 {
		return out, errors.New("give exactly one of grep, files and changed; glob narrows any of them")
	}
	globs, err := selectq.CompileGlobs(in.Glob...)
	if err != nil {
		return out, err
	}
	dir, err := t.dir(in.Cwd)
	if err != nil {
		return out, err
	}
	repo, err := app.OpenRepo(dir)
	if err != nil {
		return out, err
	}
	defer repo.Close()
	if len(in.Grep) > 0 {
		return grep(ctx, repo, in, globs)
	}
	return paths(ctx, repo, in, globs)
}

func paths(ctx context.Context, repo *selectq.Repo, in selectInput, globs *selectq.Globs) (out selectOutput, err error) {
	wanted, err := selectq.CompileGlobs(in.Files...)
	if err != nil {
		return out, err
	}
	var files []selectq.File
	if in.Changed != "" {
		files, err = repo.ChangedSince(ctx, in.Changed)
	} else {
		files, err = repo.Files(ctx)
	}
	if err != nil {
		return out, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file selectq.File) bool { return !wanted.Match(file.Path) || !globs.Match(file.Path) })
	out.Total = len(files)
	out.Files, out.Cursor, err = pageOf(files, in.Cursor, func(file selectq.File) string { return file.Path })
	return out, err
}

// grep counts every match, and shows those that are on the page.
func grep(ctx context.Context, repo *selectq.Repo, in selectInput, globs *selectq.Globs) (out selectOutput, err error) {
	start, err := offset(in.Cursor, math.MaxInt)
	if err != nil {
		return out, err
	}
	query := selectq.Query{NoStore: true}
	for _, expr := range in.Grep {
		query.Patterns = append(query.Patterns, selectq.Pattern{Expr: expr, IgnoreCase: in.IgnoreCase, Fixed: in.FixedString, Globs: globs})
	}
	snapshot, err := repo.WorkTree(ctx)
	if err != nil {
		return out, err
	}
	shown := page[match]{items: []match{}}
	for file, err := range source.New(snapshot, "", "").Search(ctx, query) {
		if err != nil {
			return out, err
		}
		if slices.Contains([]selectq.Reason{selectq.TooLarge, selectq.Unreadable, selectq.Missing, selectq.Changed}, file.Skip) {
			out.Skipped = append(out.Skipped, fmt.Sprintf("%s: %s", file.Path, file.Skip))
		}
		hits := file.Hits[min(len(file.Hits), max(0, start-out.Total)):]
		out.Total += len(file.Hits)
		if len(hits) == 0 || shown.full {
			continue
		}
		for _, hit := range hits {
			if !shown.add(match{file.Path, hit.Line, clip(hit.Text, 300)}) {
				out.Cursor = strconv.Itoa(start + len(shown.items))
				break
			}
		}
	}
	out.Matches, out.Skipped = shown.items, briefly(out.Skipped)
	return out, nil
}
