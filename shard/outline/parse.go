package outline

import (
	"slices"
	"strings"
	"sync"
)

// A parser nests the statements of one file, and notes what they define.
type parser struct {
	splitter
	head        head
	definitions []Definition
	nodes       []node
	scopes      []Scope
	imports     lineRanges
	tests       lineRanges
	namesOnly   bool
}

// parsers keeps buffers between files, since Names runs over whole repositories.
var parsers = sync.Pool{New: func() any { return new(parser) }}

// A parser can take ten times the size of its text, so large ones are parsed one at a time, and not kept.
const largeText = 2 << 20

var parsingLarge sync.Mutex

func parse(language *Language, text string, namesOnly bool) *parser {
	p := parsers.Get().(*parser)
	if len(text) > largeText {
		parsingLarge.Lock()
	}
	p.definitions, p.nodes, p.namesOnly = p.definitions[:0], p.nodes[:0], namesOnly
	p.scopes, p.imports, p.tests = p.scopes[:0], nil, nil
	p.load(text, &syntaxes()[language.syntax])
	p.statements(0, len(p.lines)-1, scope{syntax: p.syntax})
	return p
}

func (p *parser) release() {
	if len(p.text) > largeText {
		parsingLarge.Unlock()
	} else {
		parsers.Put(p)
	}
}

// Parse outlines a file. The text is expected to have LF line ends and no BOM,
// and to be under 2 GB.
func Parse(path, text string) *Outline { return ParseMasked(path, text, text) }

// ParseMasked outlines a text in which some bytes of the original were overwritten.
// The original only gives the places of a notebook's cells, whose JSON a mask may spoil.
func ParseMasked(path, text, original string) *Outline {
	o := parseAs(Detect(path, text), text)
	if o.language.IsNotebook() {
		o.readCells(original)
	}
	return o
}

func parseAs(language *Language, text string) *Outline {
	p := parse(language, text, false)
	defer p.release()
	o := &Outline{
		language:    language,
		document:    document{text, make([]int32, len(p.lines)+1), p.inertComments()},
		continues:   p.continuations(),
		definitions: slices.Clone(p.definitions),
		blocks:      blocksOf(&p.layout, p.nodes),
		scopes:      slices.Clone(p.scopes),
		imports:     p.imports,
		tests:       p.tests,
	}
	for i := range p.lines {
		o.starts[i+1] = int32(p.endOf(i)) + 1
	}
	return o
}

// inertComments leaves out the comments that a compiler acts on, or in which it
// sees a line end that a reader does not. A change to one is a change of code.
func (p *parser) inertComments() []span {
	live, preambleEnd := []string{"\r", "\u0085", "\u2028", "\u2029"}, 0
	switch p.syntax.id {
	case goSyntax:
		live, preambleEnd = []string{"//go:", "//export "}, strings.Index(p.text, `import "C"`)
	case javaSyntax, groovySyntax, scalaSyntax:
		live = append(live, `\u`)
	case sqlSyntax:
		live = append(live, "/*!")
	}
	return slices.DeleteFunc(slices.Clone(p.comments), func(c span) bool {
		text := strings.TrimSuffix(p.text[c.start:c.end], "\r")
		return c.start < preambleEnd || slices.ContainsFunc(live, func(mark string) bool { return strings.Contains(text, mark) })
	})
}

// Names returns the name of each of the file's Definitions, in order and with
// any repeats. It is faster than Parse, and keeps no hold on the text.
func Names(path, text string) []string {
	language := Detect(path, text)
	if language.IsNotebook() {
		return namesOf(Parse(path, text).definitions)
	}
	if s := &syntaxes()[language.syntax]; s.id != markupSyntax && (s.read == nil || s.id == yamlSyntax) {
		return nil
	}
	p := parse(language, text, true)
	defer p.release()
	return namesOf(p.definitions)
}

func namesOf(definitions []Definition) []string {
	names := make([]string, len(definitions))
	for i, d := range definitions {
		names[i] = d.Name
	}
	copied := strings.Clone(strings.Join(names, ""))
	for i, name := range names {
		names[i], copied = copied[:len(name)], copied[len(name):]
	}
	return names
}
