package source

import (
	"path"
	"slices"
	"strings"

	"canvass/internal/lazy"
)

var (
	cargoName = lazy.Regexp(`(?m)^\[(?:package|lib)\][^\n]*\n(?:(?:[^\[\n].*)?\n)*?name\s*=\s*["']([\w-]+)`)
	cargoKey  = lazy.Regexp(`^\s*(?:\[.*dependencies\.)?([\w-]+)`)
	cargoPath = lazy.Regexp(`\bpath\s*=\s*["']([^"']+)`)
)

// crate is the key of a crate in [modules]. Code writes _ where Cargo has -.
func crate(name string) string { return "crate:" + strings.ReplaceAll(name, "-", "_") }

// readCargo notes the crate that a Cargo.toml describes, and those that it needs.
func (m *modules) readCargo(doc *Doc) {
	folder := path.Dir(doc.Path)
	for _, name := range cargoName().FindAllStringSubmatch(doc.Source(), -1) {
		m.roots[crate(name[1])] = folder
	}
	var table string
	for line := range strings.Lines(doc.Source()) {
		if strings.HasPrefix(line, "[") {
			table = line
		}
		key := cargoKey().FindStringSubmatch(line)
		if key == nil || !strings.Contains(table, "dependencies") && !strings.HasPrefix(table, "[patch") {
			continue
		}
		m.required[crate(key[1])] = true
		if own := cargoPath().FindStringSubmatch(line); own != nil {
			m.roots[crate(key[1])] = path.Join(folder, own[1])
		}
	}
}

// rust calls only Rust's own crates and those that Cargo fetches dependencies,
// since a path may also start with an enum, an alias or an inline module.
func (m *modules) rust(from string, names []string) (files []string, outside bool) {
	if folder, ok := m.roots[crate(names[0])]; ok {
		return m.inCrate(path.Join(folder, "src"), names[1:]), false
	}
	here := ModulePath(from)
	if slices.Contains([]string{"lib", "main"}, path.Base(here)) {
		here = path.Dir(here)
	}
	if names[0] == "crate" {
		root := path.Dir(from)
		for root != "." && !m.holdsRoot(root) {
			root = path.Dir(root)
		}
		return m.inCrate(root, names[1:]), false
	}
	relative := strings.NewReplacer("/super/", "/../", "/self/", "/").Replace("/" + strings.Join(names, "//") + "/")
	if files = m.inCrate(path.Join(here, relative), nil); len(files) > 0 {
		return files, false
	}
	return nil, m.required[crate(names[0])] || slices.Contains([]string{"std", "core", "alloc", "proc_macro"}, names[0])
}

func (m *modules) holdsRoot(folder string) bool {
	_, lib := m.tree.Lookup(path.Join(folder, "lib.rs"))
	_, main := m.tree.Lookup(path.Join(folder, "main.rs"))
	return lib || main
}

// inCrate returns the file of the module that names lead to from a folder.
func (m *modules) inCrate(folder string, names []string) []string {
	module := path.Join(folder, path.Join(names...))
	return slices.Concat(m.at(module), m.at(path.Join(module, "lib")), m.at(path.Join(module, "main")))
}
