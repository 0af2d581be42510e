package tools

// Where no import decides what a name means, the file that uses it still hints at it.
// Hints order the candidates, and drop only what C hides. A replay weighs them all again.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"canvass/runtime/source"
)

// What each hint is worth. One outweighs all that are weaker.
const (
	hintKind      = 1 << iota // a method for a member, and anything else for a bare name
	hintReached               // the file imports its file, or its namespace
	hintMentioned             // the file names its type
	hintNamed                 // the receiver is named after its type
	hintDeclared              // its type stands on a line with the receiver
	hintInherited             // a bare name, and a member of a base of the file's types
	hintOwn                   // a bare name, and in the file itself
	hintVisible               // not private to another file
	hintLanguage              // in the file's language
)

// asker is the file that uses a name.
type asker struct {
	doc      *source.Doc
	receiver string          // the qualifier right before the name, if any
	words    map[string]bool // the file's words, and whether each shares a line with the receiver
	reached  map[string]bool // the module paths of what it imports
	bases    []definition
}

func (r *resolver) asker(from *source.Doc, parts []string) *asker {
	a := &asker{doc: from, words: map[string]bool{}, reached: map[string]bool{}}
	if len(parts) > 1 {
		a.receiver = strings.TrimLeft(parts[len(parts)-2], "$@")
	} else {
		a.bases = r.bases(from)
	}
	for line := 1; line <= from.Lines(); line++ {
		words := source.Words(from.Code(line))
		withReceiver := slices.Contains(words, a.receiver)
		for _, word := range words {
			a.words[word] = a.words[word] || withReceiver
		}
	}
	for _, imported := range r.imports(from.Path) {
		files, _ := r.module(from.Path, imported.Module)
		for _, file := range files {
			a.reached[source.ModulePath(file)] = true
		}
	}
	return a
}

// ranked is [resolver.defined] with the likeliest first. The files are ordered
// too, so that those which a common name leaves unread are the least likely.
func (r *resolver) ranked(a *asker, parts []string, keep func(path string) bool) []definition {
	files := r.check(r.tree.Defining(parts[len(parts)-1]))
	sortBy(a.doc.Path, files, func(file string) (int, string) {
		return a.fileScore(file) + a.typeScore(path.Base(source.ModulePath(file))), file
	})
	defs := r.definedIn(files, parts, keep)
	sortBy(a.doc.Path, defs, func(def definition) (int, string) { return a.score(def), def.doc.Path })
	if len(defs) > 0 && a.sees(defs[0]) {
		return slices.DeleteFunc(defs, func(def definition) bool { return !a.sees(def) })
	}
	return defs
}

// favourites counts the ranked definitions that share the lead on a strong hint, if they are few.
func (a *asker) favourites(defs []definition) int {
	const strong = hintNamed | hintDeclared | hintInherited | hintOwn
	if a == nil || len(defs) == 0 || a.score(defs[0])&strong == 0 {
		return 0
	}
	lead := slices.IndexFunc(defs, func(def definition) bool { return a.score(def) < a.score(defs[0]) })
	if lead < 0 || lead > fewDefinitions {
		return 0
	}
	return lead
}

// sortBy puts the highest score first, and of equals the one in the nearest folder.
func sortBy[T comparable](from string, items []T, rate func(T) (score int, file string)) {
	ranks := map[T][2]int{}
	for _, item := range items {
		score, file := rate(item)
		ranks[item] = [2]int{score, sharedFolders(from, file)}
	}
	slices.SortStableFunc(items, func(x, y T) int { return cmp.Or(ranks[y][0]-ranks[x][0], ranks[y][1]-ranks[x][1]) })
}

func sharedFolders(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return strings.Count(a[:n], "/")
}

func worth(hint int, holds bool) int {
	if holds {
		return hint
	}
	return 0
}

func (a *asker) fileScore(file string) int {
	return worth(hintLanguage, source.FamilyOf(file) == source.Family(a.doc.Language().Name)) +
		worth(hintOwn, a.receiver == "" && file == a.doc.Path) +
		worth(hintInherited, slices.ContainsFunc(a.bases, func(base definition) bool { return base.doc.Path == file })) +
		worth(hintReached, a.reached[source.ModulePath(file)])
}

func (a *asker) typeScore(name string) int {
	const shortest = 3                                       // a shorter variable is part of many names
	if name == a.receiver && strings.ToLower(name) == name { // the variable itself, which tells nothing
		return 0
	}
	declared, mentioned := a.words[name]
	named := len(a.receiver) >= shortest && strings.Contains(source.Fold(name), source.Fold(strings.TrimPrefix(a.receiver, "m_")))
	return worth(hintDeclared, declared) + worth(hintNamed, named) + worth(hintMentioned, mentioned)
}

func (a *asker) score(def definition) int {
	return a.fileScore(def.doc.Path) + a.typeScore(def.owner()) + worth(hintVisible, a.sees(def)) +
		worth(hintKind, (def.owner() == "") == (a.receiver == ""))
}

// outOfReach reports whether a bare name cannot mean a definition: it is in
// another language, or it is a method in one where methods need a receiver.
func (a *asker) outOfReach(def definition) bool {
	family := source.Family(a.doc.Language().Name)
	if !slices.Contains([]string{"go", "javascript", "php", "python"}, family) || a.receiver != "" || def.doc.Path == a.doc.Path {
		return false
	}
	return def.owner() != "" || source.FamilyOf(def.doc.Path) != family
}

// sees is false for what is static, or a macro, in another C file that is not included.
// A header sees what the file that includes it has.
func (a *asker) sees(def definition) bool {
	file := def.doc.Path
	isUnit := func(file string) bool { return slices.Contains([]string{".c", ".cc", ".cpp", ".cxx"}, path.Ext(file)) }
	if file == a.doc.Path || def.owner() != "" || !isUnit(file) || !isUnit(a.doc.Path) {
		return true
	}
	head := source.Words(def.doc.Text(def.Start, def.NameLine))
	head = head[:max(0, slices.Index(head, def.Name))]
	return !slices.Contains(head, "static") && !slices.Contains(head, "define") || strings.Contains(a.doc.Source(), path.Base(file)+`"`)
}
