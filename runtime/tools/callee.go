package tools

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

// callee is a name whose calls are sought, with the other names under which modules hand it on.
type callee struct {
	r       *resolver
	name    string
	aliases []string
	modules []string // whose default export it is
	meant   meaning  // of a qualified name
	parts   []string
}

func newCallee(ctx context.Context, r *resolver, parts []string) (*callee, error) {
	last := len(parts) - 1
	isRuby := func(file string) bool { return source.FamilyOf(file) == "ruby" }
	if last > 0 && (slices.Contains([]string{"__init__", "__construct", "constructor"}, parts[last]) || parts[last] == "initialize" && len(r.defined(parts, isRuby)) > 0) {
		parts = parts[:last] // a constructor is called by its class's name
	}
	c := &callee{r: r, name: parts[len(parts)-1], parts: parts}
	if len(parts) > 1 {
		c.meant = r.importedAnywhere(parts)
		c.meant.add(meaning{defs: r.defined(parts, func(string) bool { return true })})
	}
	defining := r.check(r.tree.Defining(c.name))
	c.modules = slices.DeleteFunc(slices.Clone(defining), func(file string) bool { return r.defaultExport([]string{file}) != c.name })
	if !slices.ContainsFunc(defining, func(file string) bool {
		return slices.Contains([]string{"javascript", "python", "rust"}, source.FamilyOf(file))
	}) {
		return c, nil
	}
	for range maxReexports {
		known := len(c.aliases) + len(c.modules)
		if err := c.findBarrels(ctx); err != nil || known == len(c.aliases)+len(c.modules) {
			return c, err
		}
	}
	return c, nil
}

// patterns match the files that hold one of its names and then suffix, or that may import it as a default.
func (c *callee) patterns(suffix string, globs *selectq.Globs) (patterns []selectq.Pattern) {
	for _, name := range append([]string{c.name}, c.aliases...) {
		patterns = append(patterns, selectq.Pattern{Expr: regexp.QuoteMeta(name) + suffix, Globs: globs})
	}
	for _, file := range c.modules {
		patterns = append(patterns, selectq.Pattern{Expr: regexp.QuoteMeta(path.Base(source.ModulePath(file))) + `|['"]\.[./]*(index[.\w]*)?['"]`, Globs: globs})
	}
	return patterns
}

// findBarrels follows one more step of statements such as `export { a as b } from`.
func (c *callee) findBarrels(ctx context.Context) error {
	query := selectq.Query{Patterns: c.patterns(`\s+as\s`, nil), Only: func(file string) bool {
		return c.r.shows(file) && outline.Detect(file, "").Source && !source.IsTestPath(file)
	}}
	for file, err := range c.r.tree.Search(ctx, query) {
		if err != nil {
			return err
		} else if len(file.Hits) == 0 {
			continue
		}
		for _, imported := range c.renamings(file.Path) {
			doc := c.r.doc(file.Path)
			switch {
			case doc == nil || !handsOn(doc, imported):
			case imported.Local == "default" && !slices.Contains(c.modules, file.Path):
				c.modules = append(c.modules, file.Path)
			case imported.Local != "default" && !slices.Contains(c.aliases, imported.Local):
				c.aliases = append(c.aliases, imported.Local)
			}
		}
	}
	return nil
}

func handsOn(doc *source.Doc, imported source.Import) bool {
	statement := doc.Source()[imported.Start:imported.End]
	return strings.HasPrefix(statement, "export") || strings.HasPrefix(statement, "pub") || path.Base(doc.Path) == "__init__.py"
}

// renamings returns the imports that give it another name in a file.
func (c *callee) renamings(file string) []source.Import {
	return slices.DeleteFunc(slices.Clone(c.r.imports(file)), func(imported source.Import) bool {
		mayBe := slices.Contains(c.aliases, imported.Name) || imported.Name == "" && len(c.modules) > 0 && source.FamilyOf(file) == "javascript"
		isIt := imported.Name == c.name || mayBe && c.is(c.r.follow(file, imported, nil, 0))
		return !isIt || imported.Local == c.name || imported.Local == "*"
	})
}

func (c *callee) is(m meaning) bool {
	return slices.ContainsFunc(m.defs, func(def definition) bool { return def.Name == c.name })
}

// uses returns its uses in a file. An alias counts only where imports lead from it to the name.
func (c *callee) uses(doc *source.Doc) []use {
	locals := []string{c.name}
	for _, imported := range c.renamings(doc.Path) {
		locals = append(locals, imported.Local)
	}
	return slices.DeleteFunc(usesIn(doc, c.name, slices.Compact(slices.Sorted(slices.Values(slices.Concat(locals, c.aliases))))), func(u use) bool {
		return !slices.Contains(locals, u.written[len(u.written)-1]) && !c.is(c.r.importedBy(doc.Path, u.written, 0)) || !c.mayMean(doc.Path, u)
	})
}

// mayMean reports whether a use may be of the thing with a qualified name.
// Only an import can show that it is not, or a dependency's name that lacks one.
func (c *callee) mayMean(file string, u use) bool {
	if !c.meant.known() {
		return true
	}
	used := c.r.importedBy(file, u.written, 0)
	if !used.known() {
		return len(c.meant.defs) > 0 || slices.Equal(u.written, c.parts)
	}
	return slices.ContainsFunc(used.defs, func(def definition) bool { return slices.ContainsFunc(c.meant.defs, def.same) }) ||
		slices.ContainsFunc(used.dependencies, func(module string) bool {
			return slices.ContainsFunc(c.meant.dependencies, func(other string) bool { return source.Segments(other + ".x")[0] == source.Segments(module + ".x")[0] })
		})
}
