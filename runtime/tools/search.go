package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

const (
	maxGrepLines     = 100
	maxGrepLineBytes = 240
	maxContext       = 10
	maxContextBytes  = 8 << 10
	maxListed        = 500
)

const moreLines = "[more lines match; narrow the pattern or the glob]\n"

var grepSpec = agent.Tool{
	Name:        "grep",
	Description: "Show the lines that match a regular expression. Give the narrowest glob that covers what you need.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"pattern":{"type":"string","description":"RE2 syntax, matched against each line"},` +
		`"context":{"type":"integer","description":"Lines to show on each side of a match, up to 10; this often saves a read"},` +
		`"glob":{"type":"string","description":"Such as src/**/*.py"}},"required":["pattern"]}`),
}

type grepQuery struct {
	Pattern string `json:"pattern"`
	Glob    string `json:"glob,omitempty"`
	Context int    `json:"context,omitempty"`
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
	for file, err := range tree.Search(ctx, selectq.Query{Patterns: []selectq.Pattern{pattern}, Only: out.mayShow}) {
		if err := cmp.Or(err, sayUnsearched(file, out)); err != nil {
			return err
		}
		if q.Context > 0 && len(file.Hits) > 0 {
			shown++
			doc, err := tree.Doc(file.Path)
			if err == nil && !sayAround(doc, file.Hits, min(q.Context, maxContext), matcher, out) {
				out.say(moreLines)
				return nil
			} else if source.Unstable(err) {
				return err
			}
			continue
		}
		for _, hit := range file.Hits {
			if shown++; shown > maxGrepLines {
				out.say(moreLines)
				return nil
			}
			out.placed(file.Path, hit.Line, hit.Line)
			out.say(file.Path, ":")
			out.number(hit.Line)
			out.say(":", excerpt(hit.Text, matcher), "\n")
		}
	}
	if shown == 0 {
		out.say("No line matches.\n")
	}
	return nil
}

// sayUnsearched names source that a search passed over. It fails if the file changed under the run.
func sayUnsearched(file selectq.FileHits, out *answer) error {
	if file.Skip == selectq.TooLarge && outline.Detect(file.Path, "").Source {
		out.say("[", file.Path, " is too large to search]\n")
	}
	if file.Skip == selectq.Changed {
		return &selectq.SkipError{Path: file.Path, Reason: file.Skip}
	}
	return nil
}

func excerpt(masked string, matcher *regexp.Regexp) string {
	at := append(matcher.FindStringIndex(masked), 0) // a match on a secret shows the line's start
	return source.Excerpt(masked, at[0], maxGrepLineBytes)
}

// sayAround shows a file's hits among their neighbours, and reports whether all fitted.
// Blank lines are neither shown nor counted, since they only move code.
func sayAround(doc *source.Doc, hits []selectq.Hit, context int, matcher *regexp.Regexp, out *answer) bool {
	filled, next := filledLines(doc, 1, doc.Lines()), 0
	for i, hit := range hits {
		at, _ := slices.BinarySearch(filled, hit.Line)
		start, end := max(at-context, next), min(at+context+1, len(filled))
		switch {
		case start >= end:
			continue
		case out.stable.Len() > maxContextBytes:
			return false
		case i == 0:
			out.say(doc.Path, "\n")
		case start > next:
			out.say("…\n")
		}
		for _, line := range filled[start:end] {
			out.number(line)
			out.say("\t", excerpt(doc.Text(line, line), matcher), "\n")
		}
		if i > 0 && start == next { // one passage, as it is one run of lines
			out.passages[len(out.passages)-1].End = filled[end-1]
		} else {
			out.placed(doc.Path, filled[start], filled[end-1])
		}
		next = end
	}
	return true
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
		if !globs.Match(file.Path) || !out.mayShow(file.Path) {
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
