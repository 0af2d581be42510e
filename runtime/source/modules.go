package source

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"canvass/shard/outline"
)

// ModulePath is the path by which a file is imported: without its extension, and for
// the file that stands for its folder, that folder.
func ModulePath(file string) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if path.Ext(file) == ".go" || slices.Contains([]string{"index", "__init__"}, path.Base(stem)) || path.Base(file) == "mod.rs" {
		return path.Dir(file)
	}
	return stem
}

// modules finds the files that an import names. It reads no build's settings but
// go.mod, package.json and Cargo.toml, and otherwise goes by the ends of paths.
type modules struct {
	tree     *Tree
	byBase   map[string][]string // source files, by the last name of their module path
	folders  map[string]bool     // the last name of each that holds source, with _ for -
	roots    map[string]string   // the folder of each Go module, npm package and crate
	required map[string]bool     // the npm packages and crates that any of those needs
	hasGoMod bool
}

func (t *Tree) indexModules() (*modules, error) {
	m := &modules{tree: t, byBase: map[string][]string{}, folders: map[string]bool{}, roots: map[string]string{}, required: map[string]bool{}}
	for _, file := range t.Files() {
		if name := path.Base(file.Path); name == "go.mod" || name == "package.json" || name == "Cargo.toml" {
			if doc, err := t.Load(file.Path); Unstable(err) {
				return nil, err
			} else if err == nil {
				m.readManifest(doc)
			}
		} else if outline.Detect(file.Path, "").Source {
			base := path.Base(ModulePath(file.Path))
			m.byBase[base] = append(m.byBase[base], file.Path)
			for folder := range strings.SplitSeq(path.Dir(file.Path), "/") {
				m.folders[strings.ReplaceAll(folder, "-", "_")] = true
			}
		}
	}
	return m, nil
}

func (m *modules) readManifest(doc *Doc) {
	switch path.Base(doc.Path) {
	case "Cargo.toml":
		m.readCargo(doc)
		return
	case "go.mod":
		for line := range strings.Lines(doc.Source()) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				m.roots[strings.Trim(words[1], `"`)], m.hasGoMod = path.Dir(doc.Path), true
			}
		}
		return
	}
	manifest := gjson.Parse(doc.Source())
	m.roots["npm:"+manifest.Get("name").Str] = path.Dir(doc.Path)
	for _, list := range []string{"dependencies", "devDependencies", "peerDependencies"} {
		for name := range manifest.Get(list).Map() {
			m.required[name] = true
		}
	}
}

// Module returns the files of a module that the file from imports. Outside means that
// it is a dependency's; a module may also be the repository's own and not be found.
func (t *Tree) Module(from, module string) (files []string, outside bool, err error) {
	m, err := t.modules()
	if err != nil {
		return nil, false, err
	}
	names := Segments(module)
	language := FamilyOf(from)
	if language == "other" { // a script, which only its #! line names
		doc, err := t.Doc(from)
		if err != nil {
			return nil, false, err
		}
		language = Family(doc.Language().Name)
	}
	switch {
	case language == "python":
		files, outside = m.python(from, module)
	case language == "javascript":
		files, outside = m.javaScript(from, module)
	case len(names) == 0:
	case language == "go":
		files, outside = m.golang(module)
	case language == "rust":
		files, outside = m.rust(from, names)
	case language == "c" || language == "ruby":
		if files = m.at(ModulePath(path.Join(from, "..", module))); len(files) == 0 {
			files = m.endingIn(ModulePath(module))
		}
	default:
		files, err = t.declaringFor(from, names)
		outside = len(files) == 0
	}
	return slices.DeleteFunc(files, func(file string) bool { return FamilyOf(file) != language }), outside, err
}

// at returns the files that have a module path.
func (m *modules) at(module string) []string {
	return slices.DeleteFunc(m.endingIn(module), func(file string) bool { return ModulePath(file) != module })
}

func (m *modules) endingIn(module string) []string {
	return slices.DeleteFunc(slices.Clone(m.byBase[path.Base(module)]), func(file string) bool { return !strings.HasSuffix("/"+ModulePath(file), "/"+module) })
}

func (m *modules) golang(module string) (files []string, outside bool) {
	for root := module; root != "." && root != "/"; root = path.Dir(root) {
		if folder, ok := m.roots[root]; ok {
			return m.at(path.Join(folder, module[len(root):])), false
		}
	}
	files = m.endingIn("vendor/" + module)
	for rest, more := module, !m.hasGoMod; more && len(files) == 0; {
		_, rest, more = strings.Cut(rest, "/")
		files = m.at(rest)
	}
	return files, len(files) == 0
}

func (m *modules) python(from, module string) (files []string, outside bool) {
	name := strings.TrimLeft(module, ".")
	wanted := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return m.at(path.Join(from, strings.Repeat("../", dots), wanted)), false
	}
	// `import json` does not mean app/json.py if app is a package.
	inPackage := func(name string) func(string) bool {
		return func(file string) bool {
			root := strings.TrimSuffix(ModulePath(file), name)
			_, found := m.tree.Lookup(root + "__init__.py")
			return found && root != "" || FamilyOf(file) != "python"
		}
	}
	if files = slices.DeleteFunc(m.endingIn(wanted), inPackage(wanted)); len(files) == 0 && strings.Contains(wanted, "/") {
		files = m.endingIn(wanted) // the program may put that package on its path
	}
	top, _, _ := strings.Cut(name, ".")
	ours := len(slices.DeleteFunc(m.endingIn(top), inPackage(top))) > 0 || m.folders[top] && m.byBase[top] == nil
	return files, len(files) == 0 && !ours
}

func (m *modules) javaScript(from, module string) (files []string, outside bool) {
	first, rest, _ := strings.Cut(module, "/")
	if first == "." || first == ".." {
		target := path.Join(from, "..", module)
		if files = m.at(target); len(files) == 0 {
			files = m.at(ModulePath(target)) // it has its extension, or is folder/index
		}
		return files, false
	}
	name := first
	if strings.HasPrefix(first, "@") {
		second, _, _ := strings.Cut(rest, "/")
		name += "/" + second
	}
	if folder, ok := m.roots["npm:"+name]; ok {
		return append(m.at(path.Join(folder, module[len(name):])), m.at(path.Join(folder, "src", module[len(name):]))...), false
	} else if m.required[name] {
		return nil, true
	} else if rest == "" && !strings.ContainsAny(first, "@~#$") {
		files = append(m.at(module), m.at("src/"+module)...)
		return files, len(files) == 0
	}
	// What is left may be an alias for a folder, as in @/lib/db or @server/models.
	folder := strings.TrimLeft(first, "@~#$")
	if files = m.endingIn(path.Join(folder, rest)); len(files) == 0 {
		files = m.endingIn(ModulePath(path.Join(folder, rest)))
	}
	return files, len(files) == 0 && folder != "" && !m.folders[strings.ReplaceAll(folder, "-", "_")] && !strings.ContainsAny(first, "~#$")
}

// declaringFor also tries a name as one within the file's own namespace, as a trait
// of PHP's may be, and in C# within those around that.
func (t *Tree) declaringFor(from string, names []string) ([]string, error) {
	files, err := t.declaring(names)
	if err != nil || len(files) > 0 || FamilyOf(from) == "java" {
		return files, err
	}
	imports, err := t.Imports(from)
	for own := namespace(imports); len(own) > 0 && len(files) == 0 && err == nil; own = own[:len(own)-1] {
		files, err = t.declaring(slices.Concat(own, names))
		if FamilyOf(from) != "c#" {
			break
		}
	}
	return files, err
}

// declaring returns the files of a package or a namespace. Its name may end in a class's.
func (t *Tree) declaring(names []string) ([]string, error) {
	files, err := t.Importing(declared(strings.Join(names, ".")))
	if last := names[len(names)-1]; err == nil && len(files) == 0 && len(names) > 1 && unicode.IsUpper(rune(last[0])) {
		files, err = t.declaring(names[:len(names)-1])
		files = slices.DeleteFunc(files, func(file string) bool { return path.Base(ModulePath(file)) != last })
	}
	return files, err
}
