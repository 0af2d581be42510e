// Package selector is the source of the sites that a scan's rules pick, with no model.
package selector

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
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/secret"
	"canvass/selectq"
	"canvass/shard/outline"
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

// Config says whose selectors to run.
type Config struct {
	Scan *rules.Scan
	All  bool // every block of source is a site

	// Head and Change, which may be nil, give the names whose uses are selected.
	Head   *source.Tree
	Change *change.Change

	// MemoDir is a local folder for the sites of the repository at Root; "" keeps none.
	MemoDir, Root string
}

// Set runs one scan's selectors. A file's sites depend on nothing but its path, its
// content and the names that are called in it, so they are kept by those, and a rescan reads only the files that changed.
type Set struct {
	Config
	greps, files []selector
	importHints  []selectq.Pattern
	known        *memo.Table[File]
	included     map[string]bool // the paths whose exclusion is taken back
}

// New makes a scan's selectors ready to run.
func New(ctx context.Context, config Config) (_ *Set, err error) {
	s, scan := &Set{Config: config}, config.Scan
	if scan.NeedsBase() && s.Change == nil && !s.All {
		return nil, fmt.Errorf("the scan %s reviews a change; say since when with --base, such as --base auto", scan.Name)
	}
	settings := []string{strconv.FormatBool(s.All), strings.Join(scan.Exclude, "\n"), strings.Join(scan.Modules, "\n")}
	if s.importHints, err = importHints(scan.Modules); err != nil {
		return nil, err
	}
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
				names, err := s.usedNames(ctx, from, compiled[key])
				if err != nil {
					return nil, err
				}
				patterns, from.IgnoreCase, from.FixedString = change.NamePatterns(names, ""), false, false
			}
			for _, pattern := range patterns {
				from.Grep = pattern
				s.add(rule, from, compiled[key], uses)
				settings = append(settings, from.Grep, from.Secret, from.Unless, key, fmt.Sprint(rule.ID, rule.Exact != "", rule.Everywhere, rule.Callees, from.IgnoreCase, from.FixedString, from.Language, uses))
			}
		}
	}
	name := fmt.Sprint("sites of ", s.Root, " for ", scan.Name, s.All)
	s.known = memo.Open[File](s.MemoDir, name, cache.Sum(settings...).String())
	return s, nil
}

func (s *Set) add(rule *rules.Rule, from rules.Selector, globs *selectq.Globs, uses bool) {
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

// CouldAsk reports whether a rule applies to a file at all. A bug that moves in
// from where it does not is new to the scan.
func (s *Set) CouldAsk(rule, path string) bool {
	_, excluded := s.Scan.Excluded(path)
	if rules.IsGeneral(rule) {
		return !excluded
	}
	return slices.ContainsFunc(slices.Concat(s.greps, s.files), func(by selector) bool {
		return by.rule.ID == rule && (!excluded || by.rule.Everywhere) && by.pattern.Globs.Match(path)
	})
}

// Including returns the selectors with no exclusion of some paths.
func (s *Set) Including(paths map[string]bool) *Set {
	wider := *s
	wider.Scan, wider.included = s.Scan.Including(paths), paths
	return &wider
}

// HasRuleFor reports whether some selector was meant for files like this one. In a
// scan that goes by language, one that applies to all, as for secrets, was not.
func (s *Set) HasRuleFor(path string) bool {
	if outline.Detect(path, "").IsNotebook() {
		path += ".py"
	}
	all := slices.Concat(s.greps, s.files)
	byLanguage := slices.ContainsFunc(all, func(by selector) bool { return len(by.languages) > 0 })
	return s.All || len(all) == 0 || slices.ContainsFunc(all, func(by selector) bool {
		return by.pattern.Globs.Match(path) && (!byLanguage || !by.anywhere)
	})
}

// MightMatch reports whether a selector would pick a file that cannot be read as text.
func (s *Set) MightMatch(ctx context.Context, tree *source.Tree, path string) bool {
	query := selectq.Query{Binary: true, Only: func(other string) bool { return other == path }}
	for _, by := range s.greps {
		if !secret.IsVague(by.secret) {
			query.Patterns = append(query.Patterns, by.pattern)
		}
	}
	for found, err := range tree.Grep(ctx, query) {
		// A file too large to search may match, so it counts as a match.
		if err != nil || len(found.Hits) > 0 || found.Skip == selectq.TooLarge {
			return true
		}
	}
	return slices.ContainsFunc(s.files, func(by selector) bool { return by.pattern.Globs.Match(path) })
}
