package tools

// A name is resolved by the imports of the files that use it, and otherwise by its
// qualifier. Only the outcome is shown, so only that is evidence.

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

const (
	maxImporters = 40
	maxReexports = 4
)

// testFiles hold doubles of everything, and change often.
var testFiles = sync.OnceValue(func() *selectq.Globs {
	globs, _ := selectq.CompileGlobs("**/{test,tests,Tests,__tests__,__mocks__,testdata,cypress,*.Test,*.Tests}/**", "*_{test,spec}.*", "*.{test,spec}.*",
		"**/{test_*.py,tests.py,conftest.py,tests.rs}")
	return globs
})

type definition struct {
	doc *source.Doc
	outline.Definition
}

func (d definition) same(other definition) bool {
	return d.doc.Path == other.doc.Path && d.Definition == other.Definition
}

// fits reports whether the names before a definition's own are its type, or its module.
func (d definition) fits(qualifier []string) bool {
	if len(qualifier) == 0 || strings.HasSuffix("."+d.Qualified, "."+qualifier[len(qualifier)-1]+"."+d.Name) {
		return true
	}
	return d.Qualified == d.Name && strings.HasSuffix("/"+source.ModulePath(d.doc.Path), "/"+path.Join(qualifier...))
}

// meaning is what a name may stand for.
type meaning struct {
	defs         []definition
	dependencies []string // the modules outside the repository from which it is imported
}

func (m *meaning) add(other meaning) {
	for _, def := range other.defs {
		if !slices.ContainsFunc(m.defs, def.same) {
			m.defs = append(m.defs, def)
		}
	}
	m.dependencies = slices.Compact(slices.Sorted(slices.Values(append(m.dependencies, other.dependencies...))))
}

func (m meaning) known() bool { return len(m.defs)+len(m.dependencies) > 0 }

// resolver keeps the first error, after which its answers mean nothing.
type resolver struct {
	tree  *source.Tree
	shows func(path string) bool
	err   error
}

func (r *resolver) check(paths []string, err error) []string {
	r.err = cmp.Or(r.err, err)
	return slices.DeleteFunc(paths, func(path string) bool { return !r.shows(path) })
}

// doc is nil if the file cannot be read.
func (r *resolver) doc(file string) *source.Doc {
	doc, err := r.tree.Doc(file)
	r.err = cmp.Or(r.err, err)
	return doc
}

// splitName cuts a name as an agent wrote it, such as $cart->total(), into its parts.
func splitName(tool, name string) ([]string, error) {
	written, _, _ := strings.Cut(strings.NewReplacer("->", ".", "?.", ".", "(*", "", "()", "", ").", ".").Replace(name), "(")
	if parts := source.Segments(strings.TrimPrefix(strings.TrimSpace(written), "@")); len(parts) > 0 {
		return parts, nil
	}
	return nil, mistakef(`%s needs a name, such as {"name": "escape"}`, tool)
}

// defined returns the definitions that fit a qualified name, in the files that keep allows.
// It stops soon after there are too many to list.
func (r *resolver) defined(parts []string, keep func(path string) bool) (defs []definition) {
	name := parts[len(parts)-1]
	for _, file := range r.check(r.tree.Defining(name)) {
		if len(defs) > maxDefinitions || !keep(file) {
			continue
		}
		doc := r.doc(file)
		if doc == nil {
			return nil
		}
		for _, def := range doc.Definitions() {
			if found := (definition{doc, def}); def.Name == name && found.fits(parts[:len(parts)-1]) {
				defs = append(defs, found)
			}
		}
	}
	return defs
}

func (r *resolver) imports(file string) []source.Import {
	imports, err := r.tree.Imports(file)
	r.err = cmp.Or(r.err, err)
	return imports
}

// importedBy resolves a name by one file's imports.
func (r *resolver) importedBy(file string, parts []string, depth int) (m meaning) {
	last := len(parts) - 1
	for _, imported := range r.imports(file) {
		switch {
		case imported.Local == parts[0]:
			m.add(r.follow(file, imported, parts[1:], depth))
		case imported.Local == parts[last] && strings.HasSuffix("."+imported.Module, "."+strings.Join(parts[:last], ".")):
			m.add(r.follow(file, imported, nil, depth)) // the agent wrote out what the code imports
		case imported.Local == "*":
			m.add(meaning{defs: r.follow(file, imported, parts, depth).defs})
		}
	}
	return m
}

// follow finds what an import binds or, with rest, a member of that.
func (r *resolver) follow(from string, imported source.Import, rest []string, depth int) (m meaning) {
	parts := append(source.Segments(imported.Name), rest...)
	if len(parts) == 0 {
		parts = []string{imported.Local}
	}
	files, outside, err := r.tree.Module(from, imported.Module)
	r.err = cmp.Or(r.err, err)
	// Where modules have names rather than paths, a member may be a module itself.
	nests := !slices.Contains([]string{"go", "javascript", "typescript", "vue", "svelte"}, outline.Detect(from, "").Name)
	for inner, module := parts, imported.Module; len(inner) > 1 && nests; inner = inner[1:] {
		module = strings.TrimSuffix(module, ".") + "." + inner[0]
		if deeper, _, _ := r.tree.Module(from, module); len(deeper) > 0 {
			files, outside, parts = deeper, false, inner[1:]
		}
	}
	if outside {
		return meaning{dependencies: []string{imported.Module}}
	}
	if m.defs = outermost(r.defined(parts, func(file string) bool { return slices.Contains(files, file) })); len(m.defs) > 0 {
		return m
	}
	if depth < maxReexports && len(files) <= fewDefinitions && path.Ext(from) != ".go" {
		for _, file := range files {
			m.add(r.importedBy(file, parts, depth+1))
		}
	}
	return m
}

// outermost prefers a function to the methods that share its name.
func outermost(defs []definition) []definition {
	nested := func(def definition) bool { return def.Qualified != def.Name }
	if outer := slices.DeleteFunc(slices.Clone(defs), nested); len(outer) > 0 {
		return outer
	}
	return defs
}

// importedAnywhere resolves a name by the imports of the files that use it, tests aside.
func (r *resolver) importedAnywhere(parts []string) (m meaning) {
	last, importers := len(parts)-1, 0
	for _, local := range slices.Compact([]string{parts[0], parts[last]}) {
		for _, file := range r.check(r.tree.Importing(local)) {
			if importers == maxImporters || testFiles().Match(file) || !slices.ContainsFunc(r.imports(file), func(i source.Import) bool { return i.Local == local }) {
				continue
			}
			if last == 0 || local == parts[last] || r.uses(file, parts[last-1], parts[last]) {
				importers++
				m.add(r.importedBy(file, parts, 0))
			}
		}
	}
	return m
}

// uses reports whether a file names a member of something.
func (r *resolver) uses(file, owner, member string) bool {
	has := func(text string) bool {
		return slices.ContainsFunc([]string{".", "::", `\`}, func(dot string) bool { return strings.Contains(text, owner+dot+member) })
	}
	if text, err := r.tree.Unmasked(file); err == nil && !has(text) { // which spares most files their outline
		return false
	}
	doc := r.doc(file)
	return doc != nil && has(doc.Source())
}

// beside returns the definitions that a file can name with no import: its own, and in Go its package's.
func (r *resolver) beside(from string, parts []string) []definition {
	if len(parts) == 2 && slices.Contains([]string{"self", "this", "$this", "cls", "Self", "static"}, parts[0]) {
		return r.defined(parts[1:], func(file string) bool { return file == from })
	}
	return outermost(r.defined(parts, func(file string) bool {
		return file == from || source.ModulePath(file) == source.ModulePath(from) && !testFiles().Match(file)
	}))
}
