package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

const (
	maxGrepLines     = 100
	maxGrepLineBytes = 240
	maxListed        = 500
)

var grepSpec = agent.Tool{
	Name:        "grep",
	Description: "Show the lines that match a regular expression, such as a function's callers. Give the narrowest glob that covers what you need.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"pattern":{"type":"string","description":"RE2 syntax, matched against each line"},` +
		`"glob":{"type":"string","description":"Such as src/**/*.py"}},"required":["pattern"]}`),
}

type grepQuery struct {
	Pattern string `json:"pattern"`
	Glob    string `json:"glob,omitempty"`
}

func (q *grepQuery) String() string { return fmt.Sprintf("grep `%s`%s", q.Pattern, within(q.Glob)) }

func (q *grepQuery) answer(ctx context.Context, tree *source.Tree, out *answer) error {
	globs, err := compileGlob(q.Glob)
	if err != nil {
		return err
	}
	pattern := selectq.Pattern{Expr: q.Pattern, Globs: globs}
	if q.Pattern == "" {
		return mistake(`grep needs a pattern, such as {"pattern": "escape\\("}`)
	} else if err := pattern.Check(); err != nil {
		return mistake(err.Error())
	}
	matcher, err := regexp.Compile(q.Pattern)
	if err != nil {
		return mistake(err.Error())
	}
	shown := 0
	for file, err := range tree.Search(ctx, selectq.Query{Patterns: []selectq.Pattern{pattern}}) {
		if err != nil {
			return err
		}
		if file.Skip == selectq.TooLarge && outline.Detect(file.Path, "").Source {
			out.say("[", file.Path, " is too large to search]\n")
		}
		if file.Skip == selectq.Changed {
			return &selectq.SkipError{Path: file.Path, Reason: file.Skip}
		}
		for _, hit := range file.Hits {
			if shown++; shown > maxGrepLines {
				out.say("[more lines match; narrow the pattern or the glob]\n")
				return nil
			}
			out.placed(file.Path, hit.Line, hit.Line)
			out.say(file.Path, ":")
			out.number(hit.Line)
			at := append(matcher.FindStringIndex(hit.Text), 0) // a match on a secret shows the line's start
			out.say(":", source.Excerpt(hit.Text, at[0], maxGrepLineBytes), "\n")
		}
	}
	if shown == 0 {
		out.say("No line matches.\n")
	}
	return nil
}

var listSpec = agent.Tool{
	Name:        "list",
	Description: "List the files that match a glob.",
	Schema:      json.RawMessage(`{"type":"object","properties":{"glob":{"type":"string","description":"Such as src/** or *.yaml"}},"required":["glob"]}`),
}

type listQuery struct {
	Glob string `json:"glob"`
}

func (q *listQuery) String() string { return "list " + q.Glob }

func (q *listQuery) answer(_ context.Context, tree *source.Tree, out *answer) error {
	globs, err := compileGlob(q.Glob)
	if err != nil {
		return err
	}
	listed := 0
	for _, file := range tree.Files() {
		if !globs.Match(file.Path) {
			continue
		}
		if listed++; listed > maxListed {
			out.say("[more files match; narrow the glob]\n")
			break
		}
		out.sawFile(file.Path)
		out.say(file.Path, "\n")
	}
	if listed == 0 {
		out.say("No file matches.\n")
	}
	return nil
}

func compileGlob(glob string) (*selectq.Globs, error) {
	if glob == "" || glob == "." {
		return nil, nil
	}
	if strings.HasPrefix(glob, "/") || strings.Contains("/"+glob+"/", "/../") {
		return nil, mistakef("%q leads outside the repository; globs start at its root", glob)
	}
	globs, err := selectq.CompileGlobs(glob)
	if err != nil {
		return nil, mistake(err.Error())
	}
	return globs, nil
}

func within(glob string) string {
	if glob == "" {
		return ""
	}
	return " in " + glob
}
