package outline

import "sort"

// maxHeadBytes bounds the search for the end of a signature.
const maxHeadBytes = 2 << 10

// A Scope is a function or a type, however many blocks it has.
type Scope struct {
	Start    int // decorators and annotations included
	NameLine int // the first line after those
	HeadEnd  int // the last line of the signature or header
	End      int
	Function bool
	Callback bool // a function with no name or label, which is part of the function around it

	outer int // an index of Outline.scopes, or -1
}

// ScopesAt returns the scopes that hold a line, the innermost first.
func (o *Outline) ScopesAt(line int) (scopes []Scope) {
	at := sort.Search(len(o.scopes), func(i int) bool { return o.scopes[i].Start > line }) - 1
	for ; at >= 0; at = o.scopes[at].outer {
		if o.scopes[at].End >= line {
			scopes = append(scopes, o.scopes[at])
		}
	}
	return scopes
}

// ScopesIn returns the scopes that start in a range of lines, each before those inside it.
func (o *Outline) ScopesIn(first, last int) []Scope {
	from := sort.Search(len(o.scopes), func(i int) bool { return o.scopes[i].Start >= first })
	to := sort.Search(len(o.scopes), func(i int) bool { return o.scopes[i].Start > last })
	return o.scopes[from:max(from, to)]
}

// noteScope records a statement that is a function or a type.
func (p *parser) noteScope(n node, r reading, headLine int, bodies []body, in scope) {
	outer := len(p.scopes) - 1
	for outer >= 0 && p.scopes[outer].End <= n.first {
		outer = p.scopes[outer].outer
	}
	p.scopes = append(p.scopes, Scope{
		Start: n.first + 1, NameLine: headLine + 1, HeadEnd: p.headEnd(headLine, n.last, bodies) + 1, End: n.last + 1,
		Function: n.role == functionRole, Callback: r.name.text == "" && !r.labelled && in.place == inFunction, outer: outer,
	})
}

// headEnd returns the line that opens a statement's body. Lists of parameters
// are bodies too, and may be in braces, so it is the last brace that is near.
func (p *parser) headEnd(headLine, last int, bodies []body) int {
	const leadingArguments = 4 // a route's path and guards, where its handler is one more argument
	end := min(headLine+leadingArguments, last)
	for i, b := range bodies {
		switch {
		case i > 0 && p.size(headLine, b.first-1) > maxHeadBytes:
			return end
		case b.opener == 0:
			return p.backToCode(b.first-1, headLine)
		case b.opener == '{':
			end = b.first - 1
		}
	}
	return end
}
