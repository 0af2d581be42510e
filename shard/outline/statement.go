package outline

import (
	"bytes"
	"cmp"
	"strings"
)

const (
	// maxDepth bounds how often a byte is read. Statements nested deeper stay part of the one around them.
	maxDepth = 40
	// minCallbackBytes is the size below which a nested callback with no label is just a statement.
	minCallbackBytes = 512
	maxNameBytes     = 200
)

// A place is where a statement stands, which decides what it can define.
type place uint8

const (
	inFile place = iota // or in a namespace
	inType
	inEnum
	inValueGroup // Go's var ( … )
	inTypeGroup
	inLiteral // or any other brackets outside a function
	inFunction
	unread // nothing in here is a definition
)

func (p place) holdsValues() bool { return p <= inTypeGroup }

type scope struct {
	syntax *syntax
	place  place
	name   string // qualified
	inList bool
	depth  int
}

// A body is a range of lines inside a statement that holds further statements.
type body struct {
	first, last int
	opener      byte // 0 if it is set off by indentation
}

// A node is a statement. Nodes are listed in order, each before those inside it.
type node struct {
	first, last int
	next        int // the index of the first node that is not inside it
	name        string
	role        role
	holdsUnit   bool // a function or a type is inside it
	settings    bool
}

type role uint8

const (
	plainRole role = iota
	namespaceRole
	functionRole
	typeRole
)

// statements reads a range of lines, and reports whether it holds a function or a type.
func (p *parser) statements(first, last int, in scope) (holdsUnit bool) {
	for i := first; i <= last; i++ {
		if p.lines[i].hasCode() {
			var found bool
			i, found = p.statement(i, last, in)
			holdsUnit = holdsUnit || found
		}
	}
	return holdsUnit
}

func (p *parser) statement(first, limit int, in scope) (last int, holdsUnit bool) {
	mark := len(p.bodies)
	start, headLine := p.skipDecorators(first, limit, in.syntax)
	last = p.extent(first, headLine, limit, in)

	r := reading{inside: unread}
	closing, end := p.closingBrace(last, p.bodies[mark:])
	if in.place != inFunction || containsAny(p.mask[min(start, end):end], in.syntax.nested) {
		r = p.head.read(p, span{min(start, end), end}, last > headLine, in)
	}
	if r.name.text != "" && (r.kind != Value || in.place.holdsValues()) {
		p.define(r, first, closing, in)
	}
	n := node{first: first, last: last, role: p.roleOf(r, first, last, in), settings: in.syntax.settings || p.isInlineHTML(first, in)}
	inner := scope{syntax: in.syntax, name: in.name, depth: in.depth + 1}
	index := len(p.nodes)
	if !p.namesOnly {
		if r.name.text != "" || r.label != "" {
			n.name = qualify(in.name, cmp.Or(r.label, qualify(r.owner, r.name.text)))
		}
		if r.name.text != "" && (r.kind != Value || in.place != inFunction) || in.syntax.settings && r.label != "" {
			inner.name = n.name
		}
		p.nodes = append(p.nodes, n)
		if n.role >= functionRole {
			p.noteScope(n, r, headLine, p.bodies[mark:], in)
		}
		if in.place <= inType {
			p.noteFiller(first, headLine, last, limit, in.syntax)
		}
	}
	for i := mark; i < len(p.bodies) && r.inside != unread && in.depth < maxDepth; i++ {
		b, within := p.bodies[i], inner
		within.place, within.inList = r.inside, b.opener == '(' || b.opener == '['
		if b.opener == '<' {
			within.syntax, within.place, within.name = in.syntax.script, inFile, ""
		} else if within.inList && r.inside <= inEnum {
			within.place = inLiteral // parameters, not members
		}
		n.holdsUnit = p.statements(b.first, b.last, within) || n.holdsUnit
	}
	p.bodies = p.bodies[:mark]
	if !p.namesOnly {
		n.next = len(p.nodes)
		p.nodes[index] = n
	}
	return last, n.holdsUnit || n.role >= functionRole
}

// isInlineHTML reports whether a line is part of a PHP file's page, and not of its program.
func (p *parser) isInlineHTML(i int, in scope) bool {
	if in.syntax.id != phpSyntax || in.depth > 0 || p.mask[p.lines[i].first] != ';' {
		return false
	}
	return !strings.HasPrefix(p.code(i), "<?php") || strings.Contains(p.code(i), "?>")
}

func (p *parser) roleOf(r reading, first, last int, in scope) role {
	named := r.name.text != ""
	switch {
	case named && r.kind == Function:
		return functionRole
	case named && r.kind == Type:
		return typeRole
	case r.callback && (r.labelled || last > first && in.place <= inType || p.size(first, last) >= minCallbackBytes):
		return functionRole
	case r.inside == inFile:
		return namespaceRole
	}
	return plainRole
}

func (p *parser) define(r reading, first, last int, in scope) {
	doc := first
	for !p.namesOnly && doc > 0 && !p.lines[doc-1].hasCode() && (p.mask[p.endOf(doc-1)] == commentByte || !p.isBlank(doc-1)) {
		doc--
	}
	nameLine := first
	add := func(name word) {
		d := Definition{Name: name.text, Kind: r.kind, Doc: doc + 1, Start: first + 1, End: last + 1}
		if !p.namesOnly {
			for nameLine < last && p.lines[nameLine+1].start <= name.at {
				nameLine++
			}
			d.NameLine, d.Qualified = nameLine+1, qualify(in.name, qualify(r.owner, name.text))
		}
		p.definitions = append(p.definitions, d)
	}
	add(r.name)
	for _, alias := range r.aliases {
		add(alias)
	}
}

// qualify joins two names. A very long outer name is dropped, or every name
// inside it would pay for its length.
func qualify(outer, name string) string {
	if outer == "" || len(outer) > maxNameBytes {
		return name
	}
	return outer + "." + name
}

func containsAny(code []byte, marks []string) bool {
	for _, mark := range marks {
		if bytes.Contains(code, []byte(mark)) {
			return true
		}
	}
	return false
}
