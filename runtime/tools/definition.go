package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

const (
	maxDefinitionBytes = 8 << 10
	maxDefinitions     = 60

	// A name with more than a few definitions is a common one, and most of them
	// are not the one meant. Unless all are short they are only listed, which also
	// keeps an edit to any of them from costing every shard that asked.
	fewDefinitions        = 3
	shortDefinitionsBytes = 3 << 10
)

// testFiles hold doubles of everything, and change often.
var testFiles = sync.OnceValues(func() (*selectq.Globs, error) {
	return selectq.CompileGlobs("**/{test,tests,__tests__,__mocks__,testdata,cypress}/**", "*_{test,spec}.*", "*.{test,spec}.*", "**/test_*.py")
})

var definitionSpec = agent.Tool{
	Name: "definition",
	Description: "Show the source of a function, method, type or constant, wherever in the repository it is defined. " +
		"Try this first: it is the cheapest way to learn what a call does.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"name":{"type":"string","description":"A name such as escape, or Cart.total for a method"},` +
		`"glob":{"type":"string","description":"Only in these files: for a common name, or one in test files"}},"required":["name"]}`),
}

type definitionQuery struct {
	Name string `json:"name"`
	Glob string `json:"glob,omitempty"`
}

func (q *definitionQuery) String() string {
	return fmt.Sprintf("definition %q%s", q.Name, within(q.Glob))
}

type definition struct {
	doc *source.Doc
	outline.Definition
}

func (q *definitionQuery) answer(_ context.Context, tree *source.Tree, out *answer) error {
	found, err := q.find(tree)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		out.say("No definition was found. The name may come from a dependency or be made at run time, which grep can tell. ",
			"Test files are searched only if you give a glob.\n")
		return nil
	}
	size := 0
	for _, def := range found {
		size += len(def.doc.Text(def.Doc, def.End))
	}
	if len(found) <= fewDefinitions || size <= shortDefinitionsBytes && len(found) <= maxDefinitions {
		for _, def := range found {
			out.say(def.Qualified, " in ")
			out.code(def.doc, def.Doc, def.End, maxDefinitionBytes)
			out.say("\n")
		}
		return nil
	}
	out.say("Many things have that name. Ask again with the file as glob, or with the qualified name:\n")
	for _, def := range found[:min(len(found), maxDefinitions)] {
		out.placed(def.doc.Path, def.Start, def.Start)
		out.say(def.Qualified, " at ", def.doc.Path, ":")
		out.number(def.Start)
		out.say("\n")
	}
	if len(found) > maxDefinitions {
		out.say("[and more]\n")
	}
	return nil
}

// find takes a qualifier as a hint: it may be a variable or an import's alias,
// so if no definition fits it, all that have the last name are returned.
func (q *definitionQuery) find(tree *source.Tree) ([]definition, error) {
	written, _, _ := strings.Cut(q.Name, "(")
	parts := strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune(".:#>\\ ", r) })
	if len(parts) == 0 {
		return nil, mistake(`definition needs a name, such as {"name": "escape"}`)
	}
	name := parts[len(parts)-1]
	globs, err := compileGlob(q.Glob)
	if err != nil {
		return nil, err
	}
	paths, err := tree.Defining(name)
	if err != nil {
		return nil, err
	}
	tests, err := testFiles()
	if err != nil {
		return nil, err
	}
	var all, qualified []definition
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !globs.Match(path) || q.Glob == "" && tests.Match(path) }) {
		if len(qualified) > maxDefinitions || len(all) > maxDefinitions && len(parts) == 1 {
			break
		}
		doc, err := tree.Doc(path)
		if err != nil {
			return nil, err
		}
		for _, def := range doc.Definitions() {
			if def.Name != name {
				continue
			}
			all = append(all, definition{doc, def})
			if len(parts) > 1 && strings.HasSuffix("."+def.Qualified, "."+parts[len(parts)-2]+"."+name) {
				qualified = append(qualified, definition{doc, def})
			}
		}
	}
	if len(qualified) > 0 {
		return qualified, nil
	}
	return all, nil
}
