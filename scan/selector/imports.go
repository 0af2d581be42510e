package selector

// A file may import a thing from one of the scan's `modules` under a name of its own.
// The lines that use that name are then matched again, with the full name in its place.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard"
	"canvass/shard/outline"
)

// importForm is one way in which some languages write an import.
type importForm struct {
	languages []string
	hint      string // matches a line of such an import, with MODULE for any of the modules
	separator string // between a module and a name in it

	// statement has the group module, and either alias, its local name, or names, a list of its members.
	statement *regexp.Regexp
}

var importForms = sync.OnceValue(func() []importForm {
	const (
		fromScript = `(?:\bfrom\s*|\brequire\()['"](?:node:)?`
		scriptHint = fromScript + `([\w-]+-)?MODULE(-extra|/promises)?['"]`
		scriptFrom = `\s*(?:=\s*)?` + fromScript + `(?:[\w-]+?-)??(?P<module>\w+)(?:-extra|/promises)?['"]`
	)
	python, script := []string{"python"}, []string{"javascript", "typescript", "vue", "svelte"}
	form := func(languages []string, separator, hint, statement string) importForm {
		return importForm{languages, hint, separator, regexp.MustCompile("(?m)" + statement)}
	}
	return []importForm{
		form(python, ".", `\bfrom +(\w+\.)*MODULE(\.\w+)* +import\b`, `\bfrom +(?P<module>[\w.]+) +import *(?P<names>\([^)]*|(?:.*\\\n)*.*)`),
		form(python, ".", `\bimport .*\bMODULE(\.\w+)* +as `, `(?:^\s*import|,) +(?P<module>[\w.]+) +as +(?P<alias>\w+)`),
		form(script, ".", scriptHint, `\{(?P<names>[^{}]*)\}`+scriptFrom),
		form(script, ".", scriptHint, `\b(?:import|as|const|let|var)\s+(?P<alias>[\w$]+)(?:\s*,\s*\{[^{}]*\})?`+scriptFrom),
		form([]string{"go"}, ".", `^(import)?\s+\w+ "([\w.-]+/)*MODULE"`, `^(?:import)?\s+(?P<alias>\w+) "(?:[\w.-]+/)*(?P<module>\w+)"`),
		form([]string{"java"}, ".", `^import static .*\.MODULE\.\w`, `^import static [\w.]*\.(?P<module>\w+)\.(?P<names>\w+)`),
		form([]string{"kotlin"}, ".", `^import .*\.MODULE\.\w`, `^import [\w.]*\.(?P<module>\w+)\.(?P<names>\w+(?: as \w+)?)`),
		form([]string{"c#"}, ".", `\busing \w+ = .*\.MODULE;`, `\busing (?P<alias>\w+) = [\w.]*\.(?P<module>\w+);`),
		form([]string{"rust"}, "::", `\buse .*\bMODULE::`, `\b(?P<module>\w+)::(?P<names>\{[^{}]*\}|\w+(?: as \w+)?[;,}])`),
		form([]string{"rust"}, "::", `\buse .*\bMODULE as `, `\b(?P<module>\w+) as (?P<alias>\w+)[;,}]`),
	}
})

// importHints returns patterns for the files that may rename something from the modules.
func importHints(modules []string) (hints []selectq.Pattern, err error) {
	if len(modules) == 0 {
		return nil, nil
	}
	quoted := make([]string, len(modules))
	for i, module := range modules {
		quoted[i] = regexp.QuoteMeta(module)
	}
	for _, form := range importForms() {
		var globs []string
		for _, language := range form.languages {
			globs = append(globs, outline.Globs(language)...)
		}
		hint := selectq.Pattern{Expr: strings.ReplaceAll(form.hint, "MODULE", "(?:"+strings.Join(quoted, "|")+")")}
		if hint.Globs, err = selectq.CompileGlobs(globs...); err != nil {
			return nil, err
		}
		hints = append(hints, hint)
	}
	return hints, nil
}

var (
	member = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:#|//).*|([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?`)
	})
	localName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\.|::)?[\w$]+`) })
)

// fullNames maps the names that a file imports from the modules to their full spellings.
func fullNames(doc *source.Doc, modules []string) map[string]string {
	full := map[string]string{}
	for _, form := range importForms() {
		if !slices.Contains(form.languages, doc.Language().Name) {
			continue
		}
		for _, found := range form.statement.FindAllStringSubmatch(doc.Unmasked, -1) {
			group := func(name string) string { return found[max(form.statement.SubexpIndex(name), 0)] }
			module := group("module")
			switch {
			case !slices.ContainsFunc(strings.Split(module, "."), func(part string) bool { return slices.Contains(modules, part) }):
			case form.statement.SubexpIndex("alias") > 0:
				full[group("alias")] = module
			default:
				for _, item := range member().FindAllStringSubmatch(group("names"), -1) {
					if item[1] != "" && item[1] != "self" {
						full[cmp.Or(item[2], item[1])] = module + form.separator + item[1]
					}
				}
			}
		}
	}
	return full
}

// renamedMatches returns the matches that a file's imports hide from the patterns.
// An exact rule gets none, since no agent would check the guess.
func (s *Set) renamedMatches(doc *source.Doc) (matches []match) {
	full := fullNames(doc, s.Scan.Modules)
	var greps []*selector
	for i, by := range s.greps {
		if by.rule.Exact == "" && by.secret == "" && !by.uses && by.pattern.Globs.Match(doc.Path) {
			greps = append(greps, &s.greps[i])
		}
	}
	for line := 1; line <= doc.Lines(); line++ {
		code := doc.Code(line)
		if len(code) > shard.LongLine || !strings.Contains(code, "(") || !mentionsAny(code, full) {
			continue
		}
		spelled := localName().ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(full[name], name) })
		if spelled == code {
			continue
		}
		for _, by := range greps {
			if by.grep().MatchString(spelled) && !by.grep().MatchString(code) && (by.unless == nil || !by.unless().MatchString(spelled)) {
				matches = append(matches, match{by, line})
			}
		}
	}
	return matches
}

func mentionsAny(code string, names map[string]string) bool {
	for local, full := range names {
		if local != full && strings.Contains(code, local) {
			return true
		}
	}
	return false
}
