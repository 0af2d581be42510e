package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/internal/inert"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard"
)

// signal is a member of shard()'s argument: a match, or a path for a whole file.
type signal struct {
	File, Rule string
	Line       int
}

func (s *signal) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.File) == nil {
		return nil
	}
	type fields signal
	return json.Unmarshal(data, (*fields)(s))
}

// shardOfCode is a member of shard()'s result.
type shardOfCode struct {
	ID    string   `json:"id"`
	Files []string `json:"files"`
	Sites []site   `json:"sites"`
	Code  string   `json:"code"` // all the sites, ready for a prompt
}

type site struct {
	ID      string   `json:"id"`
	File    string   `json:"file"`
	Name    string   `json:"name"`
	Line    int      `json:"line"`
	EndLine int      `json:"endLine"`
	Rules   []string `json:"rules"`
	Text    string   `json:"text"`
}

func (a *attempt) shard(ctx context.Context, input json.RawMessage) ([]shardOfCode, error) {
	var signals []signal
	if json.Unmarshal(input, &signals) != nil || signals == nil || slices.ContainsFunc(signals, func(s signal) bool { return s.File == "" }) {
		return nil, typeErrorf("shard() takes an array of what select() gives: matches with a file and a line, or paths")
	}
	byFile := map[string][]signal{}
	for _, s := range signals {
		byFile[s.File] = append(byFile[s.File], s)
	}
	sites, err := withTree(ctx, a, func(tree *source.Tree) (sites []shard.Site, err error) {
		for _, path := range slices.Sorted(maps.Keys(byFile)) {
			found, err := sitesOf(tree, path, byFile[path])
			if skip, ok := errors.AsType[*selectq.SkipError](err); ok && !source.Unstable(err) {
				a.Logf("shard() leaves out %s: %s", path, skip.Reason)
			} else if err != nil {
				return nil, fmt.Errorf("shard(): %s: %w", path, err)
			}
			sites = append(sites, found...)
		}
		return sites, ctx.Err()
	})
	shards := []shardOfCode{}
	for _, group := range shard.Split(sites, shard.Site.Extent) {
		shards = append(shards, present(group))
	}
	return shards, err
}

func sitesOf(tree *source.Tree, path string, given []signal) ([]shard.Site, error) {
	doc, err := tree.Load(path)
	if err != nil {
		return nil, err
	}
	var signals []shard.Signal
	for _, s := range given {
		if s.Line == 0 {
			signals = append(signals, shard.Cover(doc.Outline, s.Rule)...)
			continue
		} else if s.Line < 0 || s.Line > doc.Lines() {
			return nil, fmt.Errorf("it has no line %d", s.Line)
		}
		next := shard.Signal{Line: s.Line, Rule: s.Rule}
		// Where in a long line it matched is not known, so all of the line is shown.
		for at, length := 0, len(doc.Text(s.Line, s.Line)); length > shard.LongLine && at < length; at += shard.LongLine / 4 {
			next.Columns = append(next.Columns, at)
		}
		signals = append(signals, next)
	}
	return shard.Sites(path, doc.Outline, signals), nil
}

func present(group []shard.Site) (out shardOfCode) {
	var ids, blocks []string
	for _, s := range group {
		rules := slices.DeleteFunc(append([]string{}, s.Rules...), func(rule string) bool { return rule == "" })
		out.Sites = append(out.Sites, site{s.ID, s.Path, s.Name, s.Line, s.EndLine, rules, s.Text})
		blocks = append(blocks, fmt.Sprintf("%q from line %d:\n%s", s.Path, s.Line, inert.Fenced(strings.TrimSuffix(s.Text, "\n"))))
		ids, out.Files = append(ids, s.ID), append(out.Files, s.Path)
	}
	out.ID, out.Files, out.Code = digest(ids...)[:12], slices.Compact(out.Files), strings.Join(blocks, "\n\n")
	return out
}
