package selector

// A file may import a thing from one of the scan's `modules` under a name of its own.
// The lines that use that name are then matched again, with the full name in its place.

import (
	"cmp"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard"
	"canvass/shard/outline"
)

// importHints returns patterns for the files that may rename something from the
// modules, so that no other file is outlined for its imports.
func importHints(modules []string) (hints []selectq.Pattern, err error) {
	if len(modules) == 0 {
		return nil, nil
	}
	for _, form := range []struct{ languages, line string }{
		{"python", `\bfrom +(\w+\.)*MODULE(\.\w+)* +import\b|\bimport .*\bMODULE(\.\w+)* +as `},
		{"javascript typescript vue svelte", `(\bfrom\s*|\b(require|import)\()['"]([\w-]+[:-])?MODULE(-extra|/promises)?['"]`},
		{"go", `^(import)?\s+[\w.]+ "([\w.-]+/)*MODULE"`},
		{"java kotlin scala groovy", `^import .*\.MODULE(\.| as )`},
		{"rust", `\bMODULE(::\{| as )|\buse .*\bMODULE::`},
	} {
		var globs []string
		for language := range strings.FieldsSeq(form.languages) {
			globs = append(globs, outline.Globs(language)...)
		}
		hint := selectq.Pattern{Expr: strings.ReplaceAll(form.line, "MODULE", "(?:"+strings.Join(modules, "|")+")")}
		if hint.Globs, err = selectq.CompileGlobs(globs...); err != nil {
			return nil, err
		}
		hints = append(hints, hint)
	}
	return hints, nil
}

// fullNames maps the names that a file imports from the modules to their usual
// spellings. Whole lists the prefixes of the modules from which it imports everything.
func fullNames(doc *source.Doc, modules []string) (full map[string]string, whole []string) {
	full, separator := map[string]string{}, "."
	if doc.Language().Name == "rust" {
		separator = "::"
	}
	for _, imported := range doc.Imports() {
		module := strings.TrimSuffix(strings.TrimSuffix(imported.Module, "/promises"), "-extra")
		parts := source.Segments(strings.ReplaceAll(module, "-", ".") + "." + imported.Name)
		from := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(modules, part) })
		if from < 0 {
			continue
		}
		if name := strings.Join(parts[from:], separator); imported.Local == "*" {
			whole = append(whole, name+separator)
		} else if name != imported.Local {
			full[imported.Local] = name
		}
	}
	return full, whole
}

// A member, which follows a dot, is no name of the file's own.
var (
	localName = lazy.Regexp(`(?:\.|::)?[\w$]+`)
	bareCall  = lazy.Regexp(`(^|[^\w.:])(\w+\()`)
)

// renamedMatches returns the matches that a file's imports hide from the patterns.
// An exact rule gets none, since no agent would check the guess.
func (s *Set) renamedMatches(doc *source.Doc) (matches []match) {
	full, whole := fullNames(doc, s.Scan.Modules)
	if len(full)+len(whole) == 0 {
		return nil
	}
	var greps []*selector
	for i, by := range s.greps {
		if by.rule.Exact == "" && by.secret == "" && !by.uses && by.pattern.Globs.Match(doc.Path) {
			greps = append(greps, &s.greps[i])
		}
	}
	for line := 1; line <= doc.Lines(); line++ {
		code := doc.Code(line)
		if len(code) > shard.LongLine || !strings.Contains(code, "(") {
			continue
		}
		spellings := []string{localName().ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(full[name], name) })}
		for _, prefix := range whole {
			spellings = append(spellings, bareCall().ReplaceAllString(code, "${1}"+prefix+"${2}"))
		}
		spellings = slices.DeleteFunc(spellings, func(spelled string) bool { return spelled == code })
		for _, by := range greps {
			if slices.ContainsFunc(spellings, by.picks) && !by.picks(code) {
				matches = append(matches, match{by, line})
			}
		}
	}
	return matches
}

// picks reports whether a selector matches a line that the search has not seen.
func (by *selector) picks(line string) bool {
	return by.grep().MatchString(line) && (by.unless == nil || !by.unless().MatchString(line))
}
