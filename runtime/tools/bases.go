package tools

import (
	"slices"
	"strings"
	"unicode"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/shard/outline"
)

const maxBases = 24

var (
	typeArguments = lazy.Regexp(`<[^<>]*>|\[[^\[\]]*\]`)
	typeName      = lazy.Regexp(`\w+(?:(?:\.|::|\\)\w+)*`)
	mixin         = lazy.Regexp(`(?m)^[ \t]+(?:include|extend|prepend|use) +([A-Z\\][\w:\\, ]*);?$`)
)

// bases returns the types from which those of a file inherit, the nearest first.
func (r *resolver) bases(from *source.Doc) (bases []definition) {
	if family := source.Family(from.Language().Name); family == "go" || family == "rust" {
		return nil
	}
	var heirs []definition
	for _, def := range from.Definitions() {
		if def.Kind == outline.Type {
			heirs = append(heirs, definition{from, def})
		}
	}
	for i := 0; i < len(heirs) && len(bases) < maxBases; i++ {
		for _, written := range heirs[i].parents() {
			for _, base := range r.typeNamed(heirs[i], source.Segments(written)) {
				if !slices.ContainsFunc(bases, base.same) {
					bases, heirs = append(bases, base), append(heirs, base)
				}
			}
		}
	}
	return bases
}

// parents returns the names that a type's head gives after its own, and those that its body mixes in.
func (d definition) parents() []string {
	end := d.NameLine
	if scopes := d.doc.ScopesAt(d.NameLine); len(scopes) > 0 && scopes[0].NameLine == d.NameLine {
		end = scopes[0].HeadEnd
	}
	var head string
	for line := d.NameLine; line <= end; line++ {
		head += d.doc.Code(line) + " "
	}
	_, head, _ = strings.Cut(head, d.Name)
	head, _, _ = strings.Cut(head, "{")
	for range 2 { // they nest
		head = typeArguments().ReplaceAllString(head, "")
	}
	for _, mixed := range mixin().FindAllStringSubmatch(d.doc.Text(d.NameLine, d.End), -1) {
		head += " " + mixed[1]
	}
	return slices.DeleteFunc(typeName().FindAllString(head, -1), func(name string) bool { return !strings.ContainsFunc(name, unicode.IsUpper) })
}

// typeNamed finds a parent by its heir's imports, or else takes the nearest type of that name.
func (r *resolver) typeNamed(heir definition, parts []string) []definition {
	from := heir.doc.Path
	m := r.importedBy(from, parts, 0)
	if !m.known() {
		m.defs = r.defined(parts[len(parts)-1:], func(file string) bool { return source.FamilyOf(file) == source.FamilyOf(from) })
	}
	types := slices.DeleteFunc(m.defs, func(def definition) bool { return def.Kind != outline.Type || def.same(heir) })
	rate := func(def definition) (int, string) {
		return worth(2, strings.HasSuffix("."+def.Qualified, "."+strings.Join(parts, "."))) + worth(1, def.doc.Path == from), def.doc.Path
	}
	sortBy(from, types, rate)
	// A partial or reopened class has several definitions.
	return slices.DeleteFunc(slices.Clone(types), func(def definition) bool {
		return def.Qualified != types[0].Qualified || sharedFolders(from, def.doc.Path) < sharedFolders(from, types[0].doc.Path)
	})
}

// inherited returns the members with a name that a file's types inherit, the nearest first.
func (r *resolver) inherited(from *source.Doc, name string) (members []definition) {
	for _, base := range r.bases(from) {
		for _, def := range base.doc.Definitions() {
			if def.Qualified == base.Qualified+"."+name && base.Start <= def.Start && def.End <= base.End {
				members = append(members, definition{base.doc, def})
			}
		}
	}
	return members
}
