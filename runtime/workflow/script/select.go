package script

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"canvass/runtime/source"
	"canvass/selectq"
)

const (
	maxResults     = 4096
	maxResultBytes = 64 << 20
)

// query is the argument of select().
type query struct {
	Grep, Files, Glob       stringList
	Changed                 string
	IgnoreCase, FixedString bool
	MaxMatches              *int
}

// match is a line that select() found.
type match struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// withTree looks at the work tree, and once more if a file changes meanwhile.
func withTree[T any](ctx context.Context, a *attempt, look func(*source.Tree) (T, error)) (found T, err error) {
	for range 2 {
		toolset, pinErr := a.Workdir.Set(ctx)
		if pinErr != nil {
			return found, pinErr
		}
		if found, err = look(toolset.Tree()); !source.Unstable(err) {
			break
		}
		a.Workdir.Touch()
	}
	return found, err
}

func (a *attempt) selectFrom(ctx context.Context, input json.RawMessage) (any, error) {
	var q query
	if err := decodeKnown("select", input, &q, "grep", "files", "changed", "glob", "ignoreCase", "fixedString", "maxMatches"); err != nil {
		return nil, err
	}
	if forms := min(len(q.Grep), 1) + min(len(q.Files), 1) + min(len(q.Changed), 1); forms != 1 {
		return nil, typeErrorf("select() takes one of { grep: pattern }, { files: glob } and { changed: revision }")
	}
	limit := maxResults
	if q.MaxMatches != nil {
		if limit = *q.MaxMatches; limit < 1 {
			return nil, typeErrorf("select(): maxMatches must be 1 or more")
		}
	}
	globs, err := selectq.CompileGlobs(q.Glob...)
	if err != nil {
		return nil, typeErrorf("select(): %v", err)
	}
	if len(q.Grep) > 0 {
		matches, err := withTree(ctx, a, func(tree *source.Tree) ([]match, error) { return a.grep(ctx, tree, q, globs, limit) })
		return bounded(a, q, matches, limit, err)
	}
	paths, err := withTree(ctx, a, func(tree *source.Tree) ([]string, error) { return a.paths(ctx, tree, q, globs) })
	return bounded(a, q, paths, limit, err)
}

// bounded cuts results short only if the script asked for that, and says so.
func bounded[T any](a *attempt, q query, results []T, limit int, err error) ([]T, error) {
	switch {
	case err != nil || len(results) <= limit:
		return results, err
	case q.MaxMatches == nil:
		return nil, fmt.Errorf("select() found more than %d results; narrow the query, or pass maxMatches", maxResults)
	}
	a.Logf("select() found more than its maxMatches of %d; the rest are left out", limit)
	return results[:limit], nil
}

// grep stops once it has more than limit matches.
func (a *attempt) grep(ctx context.Context, tree *source.Tree, q query, globs *selectq.Globs, limit int) ([]match, error) {
	var search selectq.Query
	for _, expr := range q.Grep {
		pattern := selectq.Pattern{Expr: expr, IgnoreCase: q.IgnoreCase, Fixed: q.FixedString, Globs: globs}
		if err := pattern.Check(); err != nil {
			return nil, typeErrorf("select(): %v", err)
		}
		search.Patterns = append(search.Patterns, pattern)
	}
	matches, bytes := []match{}, 0
	for file, err := range tree.Search(ctx, search) {
		switch {
		case err != nil:
			return nil, err
		case file.Skip == selectq.Changed:
			return nil, &selectq.SkipError{Path: file.Path, Reason: file.Skip}
		case slices.Contains([]selectq.Reason{selectq.TooLarge, selectq.Unreadable, selectq.Missing}, file.Skip):
			a.Logf("select() could not search %s: %s", file.Path, file.Skip)
		}
		for _, hit := range file.Hits {
			matches, bytes = append(matches, match{file.Path, hit.Line, hit.Text}), bytes+len(hit.Text)
			if len(matches) > limit {
				return matches, nil
			} else if bytes > maxResultBytes {
				return nil, fmt.Errorf("the lines that select() found hold over %d MB; leave out generated files with a glob", maxResultBytes>>20)
			}
		}
	}
	return matches, nil
}

func (a *attempt) paths(ctx context.Context, tree *source.Tree, q query, globs *selectq.Globs) ([]string, error) {
	wanted, err := selectq.CompileGlobs(q.Files...)
	if err != nil {
		return nil, typeErrorf("select(): %v", err)
	}
	files := tree.Files()
	if q.Changed != "" {
		if files, err = a.Repo.ChangedSince(ctx, q.Changed); err != nil {
			return nil, fmt.Errorf("select(): %w", err)
		}
	}
	paths := []string{}
	for _, file := range files {
		if _, present := tree.Lookup(file.Path); present && wanted.Match(file.Path) && globs.Match(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths, nil
}
