package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"canvass/internal/lazy"
	"canvass/shard/outline"
)

// Import binds a name in one file to something of another module.
type Import struct {
	Local  string // the name in the importing file; "*" for all that the module has; "" if it only brings the module within reach
	Module string // as written
	Name   string // within the module; "" for the module itself, or its default export

	Start, End int // the offsets of the statement
}

// declared is the [Import.Local] of a file's own package or namespace, which no code can name.
func declared(module string) string { return "package " + strings.Join(Segments(module), ".") }

// namespace is the package or namespace that imports declare, if any.
func namespace(imports []Import) []string {
	for _, imported := range imports {
		if name, ok := strings.CutPrefix(imported.Local, declared("")); ok {
			return Segments(name)
		}
	}
	return nil
}

// Segments cuts a qualified name or a module's path into its names.
func Segments(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("./:#>\\ ", r) })
}

// Imports lists a file's imports, in Go, Python, JavaScript, TypeScript, Java, Kotlin,
// Scala, Groovy, PHP, Rust, C#, Ruby, C and C++. They are read from the masked text.
func (d *Doc) Imports() []Import {
	language := Family(d.Language().Name)
	return slices.DeleteFunc(readImports(language, d.Source()), func(i Import) bool {
		return d.InComment(i.Start) || language == "python" && d.Continues(d.LineAt(i.Start)) // a docstring's example
	})
}

// Family names the languages that import alike.
func Family(language string) string {
	switch language {
	case "typescript", "vue", "svelte":
		return "javascript"
	case "kotlin", "scala", "groovy":
		return "java"
	case "c++", "objective-c":
		return "c"
	}
	return language
}

// FamilyOf is the [Family] that a file's name shows.
func FamilyOf(file string) string { return Family(outline.Detect(file, "").Name) }

var defaultExport = lazy.Regexp(`(?m)^(?:export\s+default|export\s*=|(?:module\.)?exports(?:\.default)?\s*=)\s+` +
	`(?:(?:async\s+)?function[\s*]+([\w$]+)|(?:abstract\s+)?class\s+([\w$]+)|([\w$]+)\s*(?:;|$))|^export\s*\{[^}]*?([\w$]+)\s+as\s+default\s*[,}]`)

// DefaultExport is the name under which a JavaScript module knows its default export, or "".
func (d *Doc) DefaultExport() string {
	for _, at := range defaultExport().FindAllStringSubmatchIndex(d.Source(), -1) {
		if !d.InComment(at[0]) {
			return string(defaultExport().ExpandString(nil, "$1$2$3$4", d.Source(), at))
		}
	}
	return ""
}

// importForm is one kind of statement. Only a line that holds one of its words is tried.
type importForm struct {
	words []string
	*regexp.Regexp
	read func(parts []string) []Import
}

var importForms = sync.OnceValue(func() map[string][]importForm {
	form := func(words, expr string, read func([]string) []Import) importForm {
		return importForm{strings.Fields(words), regexp.MustCompile(`\A` + expr), read}
	}
	paths := func(parts []string) []Import { return readPaths(parts[1]) }
	own := func(parts []string) []Import { return []Import{{Local: declared(parts[1])}} }
	reach := func(parts []string) []Import { return []Import{{Module: parts[1]}} }
	return map[string][]importForm{
		"go": {form("import", `import\s*(\((?://.*|[^)])*\)|.*)`, readGo)},
		"python": {
			form("import", `from\s+([\w.]+)\s+import\s*(\((?:#.*|[^)])*\)|(?:\\\n|[^\n;])*)`, func(parts []string) []Import { return readNames(parts[1], parts[2]) }),
			form("import", `import\s+([\w., \t]+)`, readPython),
		},
		"javascript": {
			form("import export", `(?:import|export)\s*(?:type\s+)?([\w$,*\s]*)(\{[^{}]*\})?\s*from\s*['"]([^'"\n]+)`, readJavaScript),
			form("require( import(", `(?:(?:const|let|var|import)\s+)?([\w$]*)(\{[^{}]*\})?\s*=\s*(?:require|await import)\(['"]([^'"\n]+)['"]\)(?:\.([\w$]+))?`, readJavaScript),
		},
		"java": {form("import", `import\s+(?:static\s+)?([^;\n/]+)`, paths), form("package", `package\s+([\w.]+)`, own)},
		"php":  {form("use", `use\s+(?:function\s+|const\s+)?(\\?\w+\\[^;]+);`, paths), form("namespace", `(?:<\?php\s+)?namespace\s+([\w\\]+)`, own)},
		"rust": {form("use", `(?:pub(?:\([\w: ]+\))?\s+)?use\s+([^;]+);`, paths)},
		"c#": {
			form("using", `(?:global\s+)?using\s+(?:static\s+)?(?:global::)?([\w.]+)\s*;`, reach),
			form("using", `(?:global\s+)?using\s+(\w+)\s*=\s*(?:global::)?([\w.]+)`, func(parts []string) []Import { return readPaths(parts[2] + " as " + parts[1]) }),
			form("namespace", `namespace\s+([\w.]+)`, own),
		},
		"ruby": {form("require", `require(?:_relative)?[\s(]+['"]([^'"\n]+)`, reach)},
		"c":    {form("include import", `#\s*(?:include|import)\s*["<]([^">\n]+)`, reach)},
	}
})

func readImports(language, text string) (imports []Import) {
	const longest = 8 << 10
	forms, next := importForms()[language], 0
	if forms == nil {
		return nil
	}
	for line := range strings.Lines(text) {
		next += len(line)
		for _, form := range forms {
			if !slices.ContainsFunc(form.words, func(word string) bool { return strings.Contains(line, word) }) {
				continue
			}
			start := next - len(strings.TrimLeft(line, " \t"))
			if parts := form.FindStringSubmatch(text[start:min(start+longest, len(text))]); parts != nil {
				for _, found := range form.read(parts) {
					found.Start, found.End = start, start+len(parts[0])
					imports = append(imports, found)
				}
			}
		}
	}
	return imports
}

var (
	listComment = lazy.Regexp(`(//|#).*|(?s:/\*.*?\*/)`)
	goSpec      = lazy.Regexp(`(?m)^[(\s]*([\w.]*)\s*"([^"\n]+)"`)
	goVersion   = lazy.Regexp(`[/.]v\d+$`)
)

func readGo(parts []string) (imports []Import) {
	for _, spec := range goSpec().FindAllStringSubmatch(parts[1], -1) {
		usual := strings.TrimSuffix(strings.TrimPrefix(path.Base(goVersion().ReplaceAllString(spec[2], "")), "go-"), "-go")
		imports = append(imports, Import{Local: cmp.Or(strings.ReplaceAll(spec[1], ".", "*"), usual), Module: spec[2]})
	}
	return imports
}

// readPython reads `import a.b, c as d`, of which the first binds only a.
func readPython(parts []string) (imports []Import) {
	for _, found := range readNames("", parts[1]) {
		if found.Local == found.Name {
			found.Local, _, _ = strings.Cut(found.Name, ".")
			found.Name = found.Local
		}
		imports = append(imports, Import{Local: found.Local, Module: found.Name})
	}
	return imports
}

// readJavaScript takes the names for the whole module, those in braces, the module, and maybe a member of it.
func readJavaScript(parts []string) (imports []Import) {
	for _, whole := range readNames(parts[3], parts[1]) {
		whole.Name = strings.Join(parts[4:], "")
		imports = append(imports, whole)
	}
	return append(imports, readNames(parts[3], strings.ReplaceAll(parts[2], ":", " as "))...)
}

// readNames reads a list such as `a, b as c`.
func readNames(module, list string) (imports []Import) {
	for item := range strings.SplitSeq(listComment().ReplaceAllString(list, ""), ",") {
		words := strings.FieldsFunc(item, func(r rune) bool { return IsSpace(r) || strings.ContainsRune(`(){}\`, r) })
		if len(words)%2 == 0 && len(words) > 0 && words[0] == "type" {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		found := Import{Local: words[len(words)-1], Module: module, Name: words[0]}
		if found.Name == "*" || found.Name == "default" {
			found.Name = ""
		}
		imports = append(imports, found)
	}
	return imports
}

// readPaths reads a tree of paths such as `a::{b, c::d as e}`, whatever their separator.
func readPaths(tree string) (imports []Import) {
	tree = listComment().ReplaceAllString(tree, "") + ","
	for open := []string{""}; tree != ""; {
		end := strings.IndexAny(tree, "{},")
		item, mark := strings.Join(strings.Fields(tree[:end]), " "), tree[end]
		tree = tree[end+1:]
		written, alias, _ := strings.Cut(item, " as ")
		full := open[len(open)-1] + "." + written
		if mark == '{' {
			open = append(open, full)
			continue
		}
		if names := Segments(strings.TrimSuffix(full, ".self")); written != "" && len(names) > 1 {
			found := Import{Module: strings.Join(names[:len(names)-1], "."), Name: strings.TrimPrefix(names[len(names)-1], "*")}
			found.Local = cmp.Or(alias, found.Name, "*")
			imports = append(imports, found)
		}
		if mark == '}' && len(open) > 1 {
			open = open[:len(open)-1]
		}
	}
	return imports
}
