package source

import (
	"context"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"canvass/secret"
	"canvass/selectq"
)

// Search is [selectq.Snapshot.Grep] for a model, or for a program that a model
// may have written. The lines are clean and masked, and which of them match tells
// nothing of a secret. A hit names no patterns.
func (t *Tree) Search(ctx context.Context, q selectq.Query) iter.Seq2[selectq.FileHits, error] {
	return func(yield func(selectq.FileHits, error) bool) {
		s, err := newSearch(q)
		if err != nil {
			yield(selectq.FileHits{}, err)
			return
		}
		for file, err := range t.Grep(ctx, s.query) {
			if err == nil && file.Skip == "" {
				file.Hits, err = s.visible(t, file)
			}
			if skip, ok := errors.AsType[*selectq.SkipError](err); ok {
				file.Skip, err = skip.Reason, nil
			}
			if (err != nil || file.Skip != "" || len(file.Hits) > 0) && !yield(file, err) || err != nil {
				return
			}
		}
	}
}

// A search's query has the patterns that were asked for, and after them their looser forms.
type search struct {
	query selectq.Query
	asked []blindPattern
}

func newSearch(q selectq.Query) (search, error) {
	s := search{query: q}
	s.query.CleanLines, s.query.Patterns = true, slices.Clone(q.Patterns)
	for _, pattern := range q.Patterns {
		if err := pattern.Check(); err != nil {
			return s, err
		}
		expr := pattern.Expr
		if pattern.Fixed {
			expr = regexp.QuoteMeta(expr)
		}
		if pattern.IgnoreCase {
			expr = "(?i)" + expr
		}
		blind, err := compileBlind(expr)
		if err != nil {
			return s, err
		}
		s.asked = append(s.asked, blind)
		if blind.loose != "" {
			s.query.Patterns = append(s.query.Patterns, selectq.Pattern{Expr: blind.loose, Globs: pattern.Globs})
		}
	}
	return s, nil
}

// visible keeps the hits that hold with the file's secrets blotted out, and masks them.
func (s search) visible(t *Tree, file selectq.FileHits) (hits []selectq.Hit, err error) {
	var masked, raw []string
	if !t.holdsNoSecret(file.Path) {
		text, err := t.Unmasked(file.Path)
		if err != nil {
			return nil, err
		}
		masked, raw = strings.Split(secret.Mask(text), "\n"), strings.Split(text, "\n") // a key's lines are known only by those around them
	}
	for _, hit := range file.Hits {
		line, matches := strings.ToValidUTF8(hit.Text, "\uFFFD"), hit.Patterns[0] < len(s.asked)
		if i := hit.Line - 1; i < len(masked) && masked[i] != raw[i] {
			line, matches = masked[i], false
			for p, pattern := range s.asked {
				matches = matches || s.query.Patterns[p].Globs.Match(file.Path) && pattern.matches(line, raw[i])
			}
		}
		if matches {
			hits = append(hits, selectq.Hit{Line: hit.Line, Text: line})
		}
	}
	return hits, nil
}
