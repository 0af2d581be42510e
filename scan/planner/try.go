package planner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/selectq"
)

const (
	maxSamples     = 40
	maxSampleBytes = 160
)

var errNoMatch = errors.New("matches nothing outside the excludes; mend it or take it out")

// trial is what one selector picks.
type trial struct {
	lines, files int
	samples      []sample

	// picked is the bytes that it picks, of those in its files and those in all files.
	picked, within, all int64
}

// sample is a picked line, or with line 0 a picked file.
type sample struct {
	path string
	line int
}

// tooBroad reports whether the selector says hardly more than "all of the code".
// A handful of lines, or one corner of a repository, is never too much.
func (t trial) tooBroad() bool {
	most := t.lines >= 20 && 2*t.picked > t.within || t.lines >= 3 && 10*t.picked > 9*t.within
	return most && 5*t.within > t.all
}

func try(ctx context.Context, tree *source.Tree, scan *rules.Scan, selector rules.Selector) (trial, error) {
	var t trial
	globs, err := selectq.CompileGlobs(slices.Concat(selector.Glob, selector.Files)...)
	if err != nil {
		return t, err
	}
	for _, file := range tree.Files() {
		if !scan.Includes(file.Path) || file.Skip != "" {
			continue
		}
		t.all += file.Size
		if !globs.Match(file.Path) {
			continue
		}
		t.within += file.Size
		if selector.Grep == "" {
			t.files, t.samples = t.files+1, append(t.samples, sample{path: file.Path})
		}
	}
	if selector.Grep == "" {
		t.lines, t.picked, t.within = t.files, t.within, t.all
		return t, nil
	}
	var unless *regexp.Regexp
	if selector.Unless != "" {
		unless = selector.Regexp(selector.Unless)
	}
	pattern := selectq.Pattern{Expr: selector.Grep, IgnoreCase: selector.IgnoreCase, Fixed: selector.FixedString, Globs: globs}
	for found, err := range tree.Search(ctx, selectq.Query{Patterns: []selectq.Pattern{pattern}, Only: scan.Includes}) {
		if err != nil {
			return t, err
		}
		before := t.lines
		for _, hit := range found.Hits {
			if unless != nil && unless.MatchString(hit.Text) {
				continue
			}
			if t.lines == before {
				t.files++
			}
			if t.lines-before < maxSamples {
				t.samples = append(t.samples, sample{found.Path, hit.Line})
			}
			t.lines, t.picked = t.lines+1, t.picked+int64(len(hit.Text))+1
		}
	}
	return t, nil
}

// checkSelectors lists the selectors that would not do their job. One may match
// only in the tree before a fix, if that is not nil: it guards against the bug's return.
func checkSelectors(ctx context.Context, scan *rules.Scan, tree, before *source.Tree) (problems []string) {
	for _, rule := range scan.Rules {
		for _, selector := range rule.Select {
			err := CheckSelector(ctx, tree, scan, selector)
			if errors.Is(err, errNoMatch) && before != nil {
				err = CheckSelector(ctx, before, scan, selector)
			}
			if err != nil {
				problems = append(problems, fmt.Sprintf("rule %s: %v", rule.ID, err))
			}
		}
	}
	return problems
}

// CheckSelector refuses a selector that picks nothing of the scan's files, or nearly everything.
func CheckSelector(ctx context.Context, tree *source.Tree, scan *rules.Scan, selector rules.Selector) error {
	name := fmt.Sprintf("the selector %q", selector.Grep+strings.Join(selector.Files, " "))
	switch t, err := try(ctx, tree, scan, selector); {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case t.files == 0:
		return fmt.Errorf("%s %w", name, errNoMatch)
	case t.tooBroad():
		return fmt.Errorf("%s matches nearly everything (%d%% of the code in %d files); narrow it", name, 100*t.picked/t.within, t.files)
	}
	return nil
}

// ParseSelector reads one selector of [SelectorSchema].
func ParseSelector(written json.RawMessage) (rules.Selector, error) {
	scan, err := parse(fmt.Appendf(nil, `{"rules":[{"id":"trial","ask":"?","select":[%s]}]}`, written), "a trial")
	if err != nil {
		return rules.Selector{}, err
	}
	return scan.Rules[0].Select[0], nil
}

// TryTool lets an agent see what a selector picks.
func TryTool(tree *source.Tree) runtime.Tool {
	return runtime.Tool{
		Tool: agent.Tool{
			Name:        "try_selector",
			Description: "Run one selector over the repository, and show how many lines and files it picks, with samples.",
			Schema:      json.RawMessage(strings.ReplaceAll(SelectorSchema, "\n", "")),
		},
		Run: func(ctx context.Context, args json.RawMessage) (string, error) {
			selector, err := ParseSelector(args)
			if err != nil {
				return "", err
			}
			t, err := try(ctx, tree, &rules.Scan{}, selector)
			if err != nil {
				return "", err
			}
			return t.describe(tree, selector), nil
		},
	}
}

func (t trial) describe(tree *source.Tree, selector rules.Selector) string {
	var text strings.Builder
	if selector.Grep != "" {
		fmt.Fprintf(&text, "%d lines in ", t.lines)
	}
	fmt.Fprintf(&text, "%d files.\n", t.files)
	if t.tooBroad() {
		text.WriteString("That is nearly everything; narrow it.\n")
	}
	shown := min(len(t.samples), maxSamples)
	for i := range shown {
		sample := t.samples[i*len(t.samples)/shown] // spread over the repository
		text.WriteString(sample.path)
		if doc, err := tree.Doc(sample.path); err == nil && sample.line > 0 {
			block, _ := doc.BlockAt(sample.line)
			code := source.Excerpt(strings.TrimSpace(doc.Text(sample.line, sample.line)), 0, maxSampleBytes)
			fmt.Fprintf(&text, ":%d, in %s: %s", sample.line, cmp.Or(block.Name, "the top level"), code)
		}
		text.WriteString("\n")
	}
	return text.String()
}
