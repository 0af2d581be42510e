package scan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"canvass/cache"
	"canvass/internal/memo"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/selectq"
)

// selector is a [rules.Selector] made ready to run.
type selector struct {
	rule      *rules.Rule
	pattern   selectq.Pattern // with no Expr, it selects whole files
	languages []string
	anywhere  bool   // it names no files
	uses      bool   // the pattern is of names, and only a use of one counts
	secret    string // a kind of secret, for which the pattern only finds the files
	grep      func() *regexp.Regexp
	unless    func() *regexp.Regexp // nil if it has none
}

// selectors runs one scan's selectors. Its results depend on nothing but a
// file's path and content, so they are kept by those, and a rescan reads only
// the files that changed.
type selectors struct {
	scan  *rules.Scan
	all   bool // every block of source is a site
	greps []selector
	files []selector
	known *memo.Table[selection]
}

func (p *Plan) newSelectors(ctx context.Context, scan *rules.Scan) (_ *selectors, err error) {
	s := &selectors{scan: scan, all: p.options.All}
	settings := []string{strconv.FormatBool(s.all), strings.Join(scan.Exclude, "\n")}
	compiled := map[string]*selectq.Globs{} // many selectors share a language
	for i := range scan.Rules {
		rule := &scan.Rules[i]
		for _, from := range rule.Select {
			globs := slices.Concat(from.Glob, from.Files)
			key := strings.Join(globs, "\n")
			if compiled[key] == nil {
				if compiled[key], err = selectq.CompileGlobs(globs...); err != nil {
					return nil, fmt.Errorf("scan %s, rule %s: %w", scan.Name, rule.ID, err)
				}
			}
			patterns, uses := []string{from.Grep}, from.UsesOf != "" || from.UsesOfChanged
			if uses {
				names, err := p.usedNames(ctx, scan, from, compiled[key])
				if err != nil {
					return nil, err
				}
				patterns, from.IgnoreCase, from.FixedString = change.NamePatterns(names, ""), false, false
			}
			for _, pattern := range patterns {
				from.Grep = pattern
				s.add(rule, from, compiled[key], uses)
				settings = append(settings, from.Grep, from.Secret, from.Unless, key, fmt.Sprint(rule.ID, rule.Exact != "", rule.Everywhere, from.IgnoreCase, from.FixedString, from.Language, uses))
			}
		}
	}
	name := fmt.Sprint("sites of ", p.options.Repo.Root(), " for ", scan.Name, s.all)
	s.known = memo.Open[selection](p.options.MemoDir, name, cache.Sum(settings...).String())
	return s, nil
}

func (s *selectors) add(rule *rules.Rule, from rules.Selector, globs *selectq.Globs, uses bool) {
	lazily := func(expr string) func() *regexp.Regexp {
		return sync.OnceValue(func() *regexp.Regexp { return from.Regexp(expr) })
	}
	next := selector{
		rule: rule, languages: from.Language, uses: uses, anywhere: len(from.Glob)+len(from.Files) == 0,
		pattern: selectq.Pattern{Expr: from.Grep, IgnoreCase: from.IgnoreCase, Fixed: from.FixedString, Globs: globs},
	}
	if from.Grep == "" {
		s.files = append(s.files, next)
		return
	}
	next.grep, next.secret = lazily(from.Grep), from.Secret
	if from.Unless != "" {
		next.unless = lazily(from.Unless)
	}
	s.greps = append(s.greps, next)
}

// couldAsk reports whether a rule applies to a file at all. A bug that moves in
// from where it does not is new to the scan.
func (s *selectors) couldAsk(rule, path string) bool {
	_, excluded := s.scan.Excluded(path)
	if rule == rules.ChangeRule || rule == rules.AllRule {
		return !excluded
	}
	return slices.ContainsFunc(slices.Concat(s.greps, s.files), func(by selector) bool {
		return by.rule.ID == rule && (!excluded || by.rule.Everywhere) && by.pattern.Globs.Match(path)
	})
}
