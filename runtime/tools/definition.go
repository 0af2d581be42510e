package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/shard/outline"
)

const (
	maxDefinitionBytes = 8 << 10
	maxDefinitions     = 60
	maxWholeTypeBytes  = 4 << 10 // a larger type is shown without the bodies of its methods
	maxNearNames       = 3

	// A name with more than a few definitions is a common one, and most of them
	// are not the one meant. Unless all are short they are only listed, which also
	// keeps an edit to any of them from costing every shard that asked.
	fewDefinitions        = 3
	shortDefinitionsBytes = 3 << 10
)

var definitionSpec = agent.Tool{
	Name: "definition",
	Description: "Show the source of a function, method, type or constant, following imports; or say that it is a dependency's. " +
		"Try this first: it is the cheapest way to learn what a call does.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"name":{"type":"string","description":"As the code writes it, such as escape or html.escape; or Cart.total for a method"},` +
		`"from":{"type":"string","description":"The file that uses the name, whose imports then decide"},` +
		`"glob":{"type":"string","description":"Only in these files: for a common name, or one in test files"}},"required":["name"]}`),
}

type definitionQuery struct {
	Name string `json:"name"`
	From string `json:"from,omitempty"`
	Glob string `json:"glob,omitempty"`
}

func (q *definitionQuery) String() string {
	return fmt.Sprintf("definition %q%s", q.Name, within(q.Glob))
}

func (q *definitionQuery) answer(_ context.Context, tree *source.Tree, out *answer) error {
	parts, err := splitName(definitionSpec.Name, q.Name)
	if err != nil {
		return err
	}
	globs, err := compileGlob(q.Glob)
	if err != nil {
		return err
	}
	searched := func(path string) bool { return globs.Match(path) && (q.Glob != "" || !source.IsTestPath(path)) }
	r := &resolver{tree: tree, shows: out.mayShow}
	var m meaning
	find := func(parts []string) []definition { return r.defined(parts, searched) }
	var user *asker
	var onVariable bool // which may hide an import of its name
	if q.From != "" && q.Glob == "" {
		from, err := open(tree, q.From, out)
		if err != nil {
			return err
		}
		m = r.meantIn(from, parts, strings.HasPrefix(q.Name, parts[0]+"::"))
		onVariable = len(parts) > 1 && hasVariable(from, parts[0])
		if len(m.defs) == 0 {
			user = r.asker(from, parts)
			find = func(parts []string) []definition { return r.ranked(user, parts, searched) }
		}
	}
	if !m.known() && !onVariable {
		m.defs = find(parts)
		if len(m.defs) == 0 {
			m.defs = constructors(parts, find)
		}
		if q.Glob == "" && q.From == "" {
			m.add(r.importedAnywhere(parts))
		}
	}

	name := parts[len(parts)-1]
	if len(m.dependencies) > 0 {
		out.say(strings.Join(parts, "."), " is imported from ", strings.Join(m.dependencies, " or "), ", a dependency whose source is not in this repository.\n")
	}
	switch {
	case len(m.defs) > 0 && len(m.dependencies) > 0:
		out.say("The repository also has its own:\n")
	case len(m.dependencies) > 0 && onVariable:
		if m.defs = find([]string{name}); len(m.defs) > 0 {
			out.say("But that file also has a variable ", parts[0], ". If that is meant, check its type against these:\n")
		}
	case len(m.dependencies) > 0 && len(parts) > 1:
		if own := r.defined(parts, searched); len(own) > 0 { // as Django's settings, a dependency may hand on what is defined here
			out.say("The repository has its own in ", own[0].doc.Path, ", which that glob shows.\n")
		}
	case user != nil && len(m.defs) > 0 && user.outOfReach(m.defs[0]):
		out.say("That file neither defines nor imports the name. Unless it is a method, it may be built in or a variable, and none of these:\n")
	case !m.known():
		if m.defs = find([]string{name}); len(m.defs) == 0 {
			sayNotFound(r.near(name, searched), out)
		} else {
			out.say(fmt.Sprintf("The qualifier %q matched no type or module with such a member. If it is a variable, check its type against these:\n", strings.Join(parts[:len(parts)-1], ".")))
			if user == nil {
				m.defs = likeliest(m.defs, parts, out)
			}
		}
	}
	sayDefinitions(m.defs, user.favourites(m.defs), out)
	return r.err
}

// constructors reads Ruby's Cart.new as Cart's initialize, or as the class if it has none.
func constructors(parts []string, find func(parts []string) []definition) []definition {
	class := parts[:len(parts)-1]
	if len(class) == 0 || parts[len(class)] != "new" {
		return nil
	}
	defs := find(append(slices.Clone(class), "initialize"))
	if len(defs) == 0 {
		defs = slices.DeleteFunc(find(class), func(def definition) bool { return def.Kind != outline.Type })
	}
	return slices.DeleteFunc(defs, func(def definition) bool { return def.doc.Language().Name != "ruby" })
}

// likeliest narrows many methods to those of the type that their variable is named after.
func likeliest(defs []definition, parts []string, out *answer) []definition {
	member := source.Fold("." + strings.TrimLeft(strings.Join(parts[max(0, len(parts)-2):], "."), "$@"))
	named := slices.DeleteFunc(slices.Clone(defs), func(def definition) bool { return !strings.HasSuffix(source.Fold("."+def.Qualified), member) })
	if len(defs) <= fewDefinitions || len(named) == 0 {
		return defs
	}
	out.say("[other types have it too; the bare name lists them]\n")
	return named
}

func sayNotFound(near []string, out *answer) {
	out.say("No definition was found. The name may come from a dependency or be made at run time, which grep can tell. ",
		"Test files are searched only if you give a glob.\n")
	if len(near) > 0 {
		out.say("Did you mean ", strings.Join(near, " or "), "?\n")
	}
}

// near returns the defined names that a name may be a slip for. It gives neither their
// places nor their code, so that only a new name so near breaks the evidence.
func (r *resolver) near(name string, searched func(path string) bool) (names []string) {
	slips := source.Slips(name)
	for _, file := range r.check(r.tree.Defining(slips...)) {
		if len(names) >= maxNearNames || !searched(file) {
			continue
		}
		doc := r.doc(file)
		if doc == nil {
			return nil
		}
		for _, def := range doc.Definitions() { // of the masked text, unlike the index
			if slices.Contains(slips, source.Fold(def.Name)) && !slices.Contains(names, def.Name) {
				names = append(names, def.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// sayDefinitions shows a few definitions. Of many it shows the first favourites, and lists the rest.
func sayDefinitions(found []definition, favourites int, out *answer) {
	size := 0
	for _, def := range found {
		size += len(def.doc.Text(def.Doc, def.End))
	}
	if len(found) <= fewDefinitions || size <= shortDefinitionsBytes && len(found) <= maxDefinitions {
		favourites = len(found)
	}
	for _, def := range found[:favourites] {
		out.say(def.Qualified, " in ")
		def.show(out)
		out.say("\n")
	}
	found = found[favourites:]
	switch {
	case len(found) == 0:
	case favourites > 0:
		out.say("That is the likeliest. These have the name too:\n")
	default:
		out.say("Many things have that name. Ask again with from, with the file as glob, or with the qualified name:\n")
	}
	for _, def := range found[:min(len(found), maxDefinitions)] {
		out.placed(def.doc.Path, def.Start, def.Start)
		out.say(def.Qualified, " at ", def.doc.Path, ":")
		out.number(def.Start)
		out.say("\n")
	}
	if len(found) > maxDefinitions {
		out.say("[and more]\n")
	}
}

// show gives a large type as its fields and the heads of its methods, since all of
// it would be cut short, and an edit to any method would break the evidence.
func (d definition) show(out *answer) {
	if d.Kind != outline.Type || len(d.doc.Text(d.Doc, d.End)) <= maxWholeTypeBytes {
		out.code(d.doc, d.Doc, d.End, maxDefinitionBytes)
		return
	}
	out.say(d.doc.Path, " [… marks a method's body, which definition shows]\n")
	next, limit := d.Doc, out.stable.Len()+maxDefinitionBytes
	for _, method := range d.doc.Definitions() {
		if method.Kind != outline.Function || method.Start < next || method.End > d.End || method.End == method.NameLine {
			continue
		}
		if !out.lines(d.doc, next, method.Doc-1, limit) || !out.lines(d.doc, method.Start, method.NameLine, limit) {
			return
		}
		out.say("…\n")
		next = method.End + 1
	}
	out.lines(d.doc, next, d.End, limit)
}
