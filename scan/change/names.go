package change

import (
	"cmp"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/shard/outline"
)

// constructors are called by the name of their class.
var constructors = []string{"__init__", "__construct", "constructor", "initialize"}

// calledAs is the name by which other code uses a definition.
func calledAs(def outline.Definition) string {
	if owner := strings.Split(def.Qualified, "."); slices.Contains(constructors, def.Name) && len(owner) > 1 {
		return cmp.Or(owner[len(owner)-2], def.Name) // a quoted key may end in a dot
	}
	return def.Name
}

// name is a definition's name, and what counts as a use of it. A function may be a
// decorator or a callback, and a constant is read; but any other value's name, such
// as result, is as a rule somebody else's where it is only mentioned.
type name struct {
	text         string
	mustBeCalled bool
}

type nameSet map[name]bool

func (s nameSet) add(defs []outline.Definition) {
	for _, def := range defs {
		isConstant := len(def.Name) > 2 && def.Name == strings.ToUpper(def.Name)
		s[name{def.Name, def.Kind != outline.Function && !isConstant}] = true
	}
}

func (s nameSet) list(mustBeCalled bool) (texts []string) {
	for n := range s {
		if n.mustBeCalled == mustBeCalled {
			texts = append(texts, n.text)
		}
	}
	return texts
}

// Touched returns the definitions that the change adds, edits or deletes in a file.
func (f *File) Touched() (touched []outline.Definition) {
	recast := f.Before != nil && f.After != nil && f.Before.Language() != f.After.Language()
	note := func(doc *source.Doc, touches func(start, end int) bool) {
		for _, def := range definitions(doc) {
			if (recast || touches(def.Start, def.End)) && !slices.Contains(constructors, def.Name) {
				touched = append(touched, def)
			}
		}
	}
	note(f.Before, f.Removes)
	note(f.After, f.Adds)
	return touched
}

// mentionsTouchedValue reports whether a range of lines names a value among [File.Touched].
func (f *File) mentionsTouchedValue(start, end int) bool {
	f.findValues.Do(func() {
		f.touchedValues = map[string]bool{}
		for _, def := range f.Touched() {
			if def.Kind == outline.Value {
				f.touchedValues[def.Name] = true
			}
		}
	})
	return len(f.touchedValues) > 0 && slices.ContainsFunc(source.Words(f.After.Text(start, end)), func(word string) bool { return f.touchedValues[word] })
}

// Redeclared returns the names of what the base defines and the change deletes,
// moves or declares otherwise. An edit to a function's body alone is none of those.
func (c *Change) Redeclared() []string {
	var names []string
	for _, f := range c.Files {
		now := map[string]bool{}
		for i := range definitions(f.After) {
			now[declaration(f.After, i)] = true
		}
		for i, def := range definitions(f.Before) {
			if now[declaration(f.Before, i)] && f.Path == f.OldPath {
				continue
			}
			names = append(names, calledAs(def))
		}
	}
	return names
}

func definitions(doc *source.Doc) []outline.Definition {
	if doc == nil {
		return nil
	}
	return doc.Definitions()
}

// declaration is what a definition's users rely on: of a function its head, and
// of anything else all but the functions inside it.
func declaration(doc *source.Doc, index int) string {
	defs := doc.Definitions()
	def, inner := defs[index], defs[index+1:]
	var code strings.Builder
	for line, open := def.Start, 0; line <= def.End; line++ {
		for len(inner) > 0 && (inner[0].End < line || inner[0].Kind != outline.Function) {
			inner = inner[1:]
		}
		if line > def.NameLine && len(inner) > 0 && inner[0].Start <= line {
			continue
		}
		text := doc.Code(line)
		code.WriteString(text)
		open += strings.Count(text, "(") - strings.Count(text, ")")
		if def.Kind == outline.Function && line >= def.NameLine && open <= 0 {
			break
		}
	}
	return def.Qualified + " " + source.Squeeze(code.String())
}
