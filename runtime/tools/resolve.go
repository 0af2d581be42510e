package tools

// A name is resolved by the imports of the files that use it, and otherwise by its
// qualifier. Only the outcome is shown, so only that is evidence.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/shard/outline"
)

const (
	maxImporters = 40
	maxReexports = 4
)

type definition struct {
	doc *source.Doc
	outline.Definition
}

func (d definition) same(other definition) bool {
	return d.doc.Path == other.doc.Path && d.Definition == other.Definition
}

// owner is the type or function in which a definition lies, or "".
func (d definition) owner() string {
	outer := strings.TrimSuffix(strings.TrimSuffix(d.Qualified, d.Name), ".")
	return outer[strings.LastIndex(outer, ".")+1:]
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
func (r *resolver) defined(parts []string, keep func(path string) bool) []definition {
	return r.definedIn(r.check(r.tree.Defining(parts[len(parts)-1])), parts, keep)
}

func (r *resolver) definedIn(files, parts []string, keep func(path string) bool) (defs []definition) {
	name := parts[len(parts)-1]
	for _, file := range files {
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
	inOther := func(def definition) bool { return !strings.HasSuffix("."+def.Qualified, "."+strings.Join(parts, ".")) }
	if exact := slices.DeleteFunc(slices.Clone(defs), inOther); len(parts) > 2 && len(exact) > 0 { // Shop::Cart.total is not Admin::Cart's
		return exact
	}
	return defs
}

func (r *resolver) imports(file string) []source.Import {
	imports, err := r.tree.Imports(file)
	r.err = cmp.Or(r.err, err)
	return imports
}

func (r *resolver) module(from, module string) (files []string, outside bool) {
	files, outside, err := r.tree.Module(from, module)
	return r.check(files, err), outside
}

// meantIn resolves a name by all that binds it in a file. A path of Rust's needs no import.
func (r *resolver) meantIn(from *source.Doc, parts []string, isPath bool) meaning {
	m := r.importedBy(from.Path, parts, 0)
	// A method beside the name's use need not be the one meant, but an inner function may hide a dependency's.
	if beside := r.beside(from, parts); len(beside) > 0 && (len(parts) > 1 || beside[0].owner() == "" || len(m.dependencies) > 0) {
		m.add(meaning{defs: beside})
	}
	if !m.known() && isPath && from.Language().Name == "rust" {
		return r.follow(from.Path, source.Import{Local: parts[0], Module: parts[0]}, parts[1:], 0)
	}
	return m
}

var variable = lazy.Regexp(`(?:^|[\s(])(\w+(?:, \w+)*) (?::?= |\*?[\w.]+[,)])`)

// hasVariable reports whether a file, outside its imports, assigns to a name or has it as a parameter of Go's.
func hasVariable(doc *source.Doc, name string) bool {
	for line := 1; line <= doc.Lines(); line++ {
		if code := doc.Code(line); strings.Contains(code, name) && !strings.Contains(code, "require(") && !doc.Filler(line) {
			for _, found := range variable().FindAllStringSubmatch(code, -1) {
				if slices.Contains(strings.Split(found[1], ", "), name) && (strings.HasSuffix(found[0], "= ") || doc.Language().Name == "go") {
					return true
				}
			}
		}
	}
	return false
}

// importedBy resolves a name by one file's imports.
func (r *resolver) importedBy(file string, parts []string, depth int) (m meaning) {
	if parts[0] == "" { // the member of an expression
		return m
	}
	last := len(parts) - 1
	for _, imported := range r.imports(file) {
		switch {
		case imported.Local == parts[0]:
			m.add(r.follow(file, imported, parts[1:], depth))
		case imported.Local == parts[last] && strings.HasSuffix("."+imported.Module, "."+strings.Join(parts[:last], ".")):
			m.add(r.follow(file, imported, nil, depth)) // the agent wrote out what the code imports
		case imported.Local == "*":
			// It brings in what the module has, and not the members of that.
			m.add(meaning{defs: slices.DeleteFunc(r.follow(file, imported, parts, depth).defs, func(def definition) bool {
				return last == 0 && def.owner() != "" && !strings.HasSuffix(imported.Module, "."+def.owner())
			})})
		}
	}
	return m
}

// follow finds what an import binds or, with rest, a member of that.
func (r *resolver) follow(from string, imported source.Import, rest []string, depth int) (m meaning) {
	parts := append(source.Segments(imported.Name), rest...)
	files, outside := r.module(from, imported.Module)
	if len(parts) == 0 {
		parts = []string{cmp.Or(r.defaultExport(files), imported.Local)}
	}
	// Where modules have names rather than paths, a member may be a module itself.
	nests := !slices.Contains([]string{"go", "javascript"}, source.FamilyOf(from))
	for inner, module := parts, imported.Module; len(inner) > 1 && nests; inner = inner[1:] {
		module = strings.TrimSuffix(module, ".") + "." + inner[0]
		if deeper, _ := r.module(from, module); len(deeper) > 0 {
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

// defaultExport is the name of a JavaScript module's default export, or "".
func (r *resolver) defaultExport(files []string) string {
	for _, file := range files {
		if source.FamilyOf(file) != "javascript" {
			continue
		}
		if slices.ContainsFunc(r.imports(file), func(i source.Import) bool { return i.Local == "default" }) {
			return "default" // it hands on another module's
		}
		doc, err := r.tree.Doc(file)
		if source.Unstable(err) {
			r.err = cmp.Or(r.err, err)
		} else if err == nil && doc.DefaultExport() != "" {
			return doc.DefaultExport()
		}
	}
	return ""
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
			if importers == maxImporters || source.IsTestPath(file) || !slices.ContainsFunc(r.imports(file), func(i source.Import) bool { return i.Local == local }) {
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

// beside returns the definitions that a file can name with no import: its own, those
// that its types inherit, and in Go its package's.
func (r *resolver) beside(from *source.Doc, parts []string) []definition {
	if len(parts) > 2 { // a field's type may be another package's, whatever its name
		return nil
	}
	if len(parts) == 2 {
		switch parts[0] {
		case "self", "this", "$this", "cls", "Self", "static":
			if own := r.defined(parts[1:], func(file string) bool { return file == from.Path }); len(own) > 0 {
				return own
			}
			fallthrough
		case "super", "base", "parent":
			return r.inherited(from, parts[1])
		}
	}
	return outermost(r.defined(parts, func(file string) bool {
		return file == from.Path || source.ModulePath(file) == source.ModulePath(from.Path) && !source.IsTestPath(file)
	}))
}
