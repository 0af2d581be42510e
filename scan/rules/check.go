package rules

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"canvass/internal/yamlfile"
	"canvass/selectq"
	"canvass/shard/outline"
)

// The rules of sites that no selector picked. No scan may define them.
const (
	ChangeRule = "change" // a changed hunk
	AllRule    = "all"    // any block, when all source is reviewed
	SkimRule   = "skim"   // a block that the skim picked
)

// IsGeneral reports whether a rule is one of those three.
func IsGeneral(id string) bool { return id == ChangeRule || id == AllRule || id == SkimRule }

const (
	idCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	maxIDLength  = 100

	// maxFaults keeps the error of a file that is wrong throughout readable.
	maxFaults = 20
	maxShown  = 200 // characters of a pattern or a glob in a fault

	// maxPatternSize bounds a file's patterns, which take time by their size once
	// their repeats are written out.
	maxPatternSize = 1 << 20
)

// IsID reports whether a rule's id, or the name by which a scan is asked for, is safe in a path, a flag and a log.
func IsID(text string) bool {
	return text != "" && len(text) <= maxIDLength && strings.Trim(text, idCharacters) == "" && !strings.ContainsAny(text[:1], "-_.")
}

// checker gathers a file's faults, so that one attempt shows them all.
type checker struct {
	faults      []error
	patternSize int
}

func (c *checker) fault(at yamlfile.Place, format string, args ...any) {
	if len(c.faults) < maxFaults {
		c.faults = append(c.faults, at.Errorf(format, args...))
	}
}

// check reports what is wrong with the file as a set of edits to base.
func (f *scanFile) check(at yamlfile.Place, base *Scan) error {
	var c checker
	for i, glob := range f.Exclude {
		c.glob(at.Key("exclude").Index(i), strings.TrimPrefix(glob, "!"))
	}
	c.languages(at.Key("language"), f.Language)
	for i, module := range f.Modules {
		if module == "" || strings.Trim(module, idCharacters) != "" || strings.ContainsAny(module, "-.") {
			c.fault(at.Key("modules").Index(i), "a module is one word, such as exec for os/exec or yaml for js-yaml, not %q", module)
		}
	}
	firstLine := map[string]int{}
	for i, rule := range f.Rules {
		at := at.Key("rules").Index(i)
		if line, seen := firstLine[rule.ID]; seen && rule.ID != "" {
			c.fault(at.Key("id"), "rule id %q is used twice; the first is on line %d", rule.ID, line)
			continue
		}
		firstLine[rule.ID] = at.Key("id").Line()
		c.rule(at, rule, base)
	}
	return errors.Join(c.faults...)
}

func (c *checker) rule(at yamlfile.Place, r ruleFile, base *Scan) {
	switch {
	case r.ID == "":
		c.fault(at, `a rule needs an "id", such as sql-injection`)
		return
	case !IsID(r.ID):
		c.fault(at.Key("id"), `rule id %q must be at most %d letters, digits, "-", "_" or ".", and start with a letter or digit`, r.ID, maxIDLength)
	case IsGeneral(r.ID):
		c.fault(at.Key("id"), "rule id %q is reserved for sites that no selector picked; choose another", r.ID)
	}
	if Severity(r.Severity) == None {
		c.fault(at.Key("severity"), `a rule's severity is low, medium, high or critical; to switch it off, write "disabled: true"`)
	}
	asks, isExact := strings.TrimSpace(r.Ask) != "", strings.TrimSpace(r.Exact) != ""
	switch {
	case asks && isExact:
		c.fault(at.Key("exact"), `rule %q has both "ask" and "exact"; keep one`, r.ID)
	case isExact && r.Callees != nil && *r.Callees:
		c.fault(at.Key("callees"), `rule %q is exact, so it cannot have "callees"; give it "ask" instead`, r.ID)
	case base.ruleIndex(r.ID) >= 0:
	case !asks && !isExact && len(base.Rules) > 0:
		c.fault(at.Key("id"), `scan %q has no rule %q%s, and a new rule needs "ask" or "exact"`, base.Name, r.ID, nearestRule(r.ID, base))
	case !asks && !isExact:
		c.fault(at, `rule %q needs "ask", a question for the agent, or "exact", the message for every match`, r.ID)
	case len(r.Select) == 0:
		c.fault(at, `rule %q selects nothing; add "select" with a "grep" or "files" selector`, r.ID)
	}
	for i, selector := range r.Select {
		c.selector(at.Key("select").Index(i), selector)
	}
}

func nearestRule(id string, in *Scan) string {
	if nearest := yamlfile.Nearest(id, in.RuleIDs()); nearest != "" {
		return fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return ""
}

func (c *checker) selector(at yamlfile.Place, s selectorFile) {
	hasPatternOptions := s.IgnoreCase || s.FixedString
	kinds := min(len(s.Grep), 1) + min(len(s.Function), 1) + min(len(s.Secret), 1) + min(len(s.Files), 1) + min(len(s.UsesOf), 1)
	if s.UsesOfChanged {
		kinds++
	}
	switch {
	case kinds == 0:
		c.fault(at, `a selector needs "grep" to pick lines, or "files" to pick whole files`)
	case kinds > 1:
		c.fault(at, `a selector takes only one of "grep", "files", "function", "secret", "usesOf" and "usesOfChanged"; to search some files only, use "glob"`)
	case len(s.Files) > 0 && (hasPatternOptions || s.Unless != "" || len(s.Glob)+len(s.Language) > 0):
		c.fault(at, `"files" picks whole files, and takes no other key`)
	case len(s.Secret) > 0 && hasPatternOptions:
		c.fault(at, `"ignoreCase" and "fixedString" go with "grep", not with "secret"`)
	case len(s.Function) > 0 && hasPatternOptions:
		c.fault(at, `"ignoreCase" and "fixedString" go with "grep", not with "function"`)
	}
	for i, pattern := range s.Grep {
		c.pattern(at.Key("grep").Index(i), selectq.Pattern{Expr: pattern, IgnoreCase: s.IgnoreCase, Fixed: s.FixedString})
	}
	for i, name := range s.Function {
		faults := len(c.faults)
		c.pattern(at.Key("function").Index(i), selectq.Pattern{Expr: name})
		if len(c.faults) == faults {
			c.pattern(at.Key("function").Index(i), selectq.Pattern{Expr: functionPattern(name)})
		}
	}
	for i, pattern := range s.UsesOf {
		c.pattern(at.Key("usesOf").Index(i), selectq.Pattern{Expr: pattern, IgnoreCase: s.IgnoreCase, Fixed: s.FixedString})
	}
	if s.Unless != "" {
		c.pattern(at.Key("unless"), selectq.Pattern{Expr: s.Unless, IgnoreCase: s.IgnoreCase, Fixed: s.FixedString})
	}
	for i, kind := range s.Secret {
		if secretPattern(kind) == "" {
			c.fault(at.Key("secret").Index(i), "unknown kind of secret %q; %s", kind, yamlfile.Suggest(kind, secretKinds()))
		}
	}
	c.languages(at.Key("language"), s.Language)
	c.globs(at.Key("glob"), s.Glob)
	c.globs(at.Key("files"), s.Files)
}

func (c *checker) pattern(at yamlfile.Place, pattern selectq.Pattern) {
	if c.patternSize > maxPatternSize {
		return
	}
	if parsed, err := syntax.Parse(pattern.Expr, syntax.Perl); err == nil && !pattern.Fixed {
		c.patternSize += writtenOut(parsed)
	}
	if c.patternSize > maxPatternSize {
		c.fault(at, "the patterns up to here pass the limit of %d MB once repeats such as {100} are written out; use * or +", maxPatternSize>>20)
	} else if pattern.Expr == "" {
		c.fault(at, "the pattern is empty")
	} else if err := pattern.Check(); err != nil {
		c.fault(at, "%s", shortened(err, pattern.Expr))
	}
}

func writtenOut(re *syntax.Regexp) int {
	size := 0
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += writtenOut(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max)
	}
	return max(size, 1)
}

// shortened keeps a long text that an error repeats from burying its cause.
func shortened(err error, text string) string {
	if utf8.RuneCountInString(text) <= maxShown {
		return err.Error()
	}
	return strings.ReplaceAll(err.Error(), text, fmt.Sprintf("%.*s…", maxShown, text))
}

func (c *checker) globs(at yamlfile.Place, globs Globs) {
	for i, glob := range globs {
		if strings.HasPrefix(glob, "!") {
			c.fault(at.Index(i), `a selector's glob cannot start with "!"; leave files out with the scan's "exclude"`)
		}
		c.glob(at.Index(i), glob)
	}
}

func (c *checker) glob(at yamlfile.Place, glob string) {
	if _, err := selectq.CompileGlobs(glob); err != nil {
		c.fault(at, "%s", shortened(err, glob))
	}
}

func (c *checker) languages(at yamlfile.Place, names []string) {
	for i, name := range names {
		if outline.Globs(strings.ToLower(name)) != nil {
			continue
		}
		meant := name
		if byExtension := outline.Detect("file."+name, "").Name; slices.Contains(outline.LanguageNames(), byExtension) {
			meant = byExtension // "py" is nearer to "php" than to "python"
		}
		c.fault(at.Index(i), "unknown language %q; %s", name, yamlfile.Suggest(meant, outline.LanguageNames()))
	}
}
