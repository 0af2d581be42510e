package outline

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxSettingsBytes = 2 << 10 // settings above this are opened into their entries
	minSettingsBytes = 200     // settings below this say too little on their own
)

// A piece is a range of lines that is on its way to being a block.
type piece struct {
	first, last int
	name        string // its own, or that of what it lies in
	enclosing   string // for the comments above it
	unit        bool   // a function or a type: never merged with a neighbour
	function    bool   // a function, or part of one
	settings    bool
}

// An opened statement is the setting in which the pieces inside it are made.
type opened struct {
	name     string
	function bool
	settings bool
}

// A blockMaker picks, from a file's statements, the ranges that are read as one.
type blockMaker struct {
	*layout
	nodes  []node
	pieces []piece
}

func blocksOf(text *layout, nodes []node) []Block {
	b := blockMaker{layout: text, nodes: nodes}
	b.open(0, len(b.lines)-1, 0, len(b.nodes), opened{settings: b.syntax.settings})
	if b.syntax.settings || b.syntax.id == phpSyntax {
		b.gatherSettings()
	}
	blocks, next := make([]Block, 0, len(b.pieces)), 0
	// Whatever lies between the pieces is comments.
	addComments := func(before int, name string) {
		for inRun := false; next < before; next++ {
			if blank := b.isBlank(next); inRun && !blank {
				blocks[len(blocks)-1].End = next + 1
			} else if inRun = !blank; inRun {
				blocks = append(blocks, Block{Name: name, Start: next + 1, End: next + 1})
			}
		}
	}
	for _, piece := range b.pieces {
		addComments(piece.first, piece.enclosing)
		blocks = append(blocks, Block{piece.name, piece.first + 1, piece.last + 1, piece.function})
		next = piece.last + 1
	}
	addComments(len(b.lines), "")
	return blocks
}

// open makes pieces of a range of lines: of the nodes in it, and of the lines
// around them, such as a class's header and its closing brace.
func (b *blockMaker) open(first, last, firstNode, endNode int, in opened) {
	for at, i := first, firstNode; at <= last; at++ {
		if i < endNode && b.nodes[i].first <= at {
			b.place(i, in)
			at, i = b.nodes[i].last, b.nodes[i].next
		} else if b.lines[at].hasCode() {
			b.add(piece{first: at, last: at, name: in.name, settings: in.settings}, in)
		}
	}
}

func (b *blockMaker) place(i int, in opened) {
	n := &b.nodes[i]
	size, name := b.size(n.first, n.last), cmp.Or(n.name, in.name)
	opens := n.holdsUnit
	switch {
	case n.role == functionRole:
		opens = opens && size > MaxWholeBytes
	case n.role == namespaceRole:
		opens = opens || size > MaxWholeBytes
	case n.settings:
		opens = opens || size > maxSettingsBytes && n.next > i+1
	}
	switch {
	case opens:
		if in.function && n.role == plainRole {
			name = in.name
		}
		first := len(b.pieces)
		b.open(n.first, n.last, i+1, n.next, opened{name, in.function || n.role == functionRole, n.settings})
		if first < len(b.pieces) && b.pieces[first].first == n.first {
			b.pieces[first].enclosing = in.name
		}
	case n.role >= functionRole:
		b.add(piece{first: n.first, last: n.last, name: name, unit: true, function: n.role == functionRole}, in)
	case n.settings:
		b.add(piece{first: n.first, last: n.last, name: name, settings: true}, in)
	default:
		b.add(piece{first: n.first, last: n.last, name: in.name}, in)
	}
}

// add appends a piece, or extends the paragraph above with it. In an opened
// function, a run of statements goes on across blank lines.
func (b *blockMaker) add(next piece, in opened) {
	next.first, next.last = trimBlankLines(next.first, next.last, b.isBlank)
	if next.first > next.last {
		return
	}
	next.enclosing, next.function = in.name, next.function || in.function
	if len(b.pieces) > 0 && !next.unit && !next.settings {
		above := &b.pieces[len(b.pieces)-1]
		if !above.unit && !above.settings && above.name == next.name && above.function == next.function && (next.function || b.adjacent(above.last, next.first)) {
			above.last = next.last
			return
		}
	}
	b.pieces = append(b.pieces, next)
}

// gatherSettings gives small settings the context to be judged in. A small
// section, such as a YAML document or a build stage, becomes one block.
func (b *blockMaker) gatherSettings() {
	var gathered []piece
	for rest := b.pieces; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[0].settings && rest[n].settings && !b.startsSection(rest[n]) {
			n++
		}
		gathered = append(gathered, b.gatherSection(rest[:n])...)
		rest = rest[n:]
	}
	b.pieces = gathered
}

func (b *blockMaker) startsSection(one piece) bool {
	return slices.ContainsFunc(b.syntax.sections, func(prefix string) bool { return strings.HasPrefix(b.lineText(one.first), prefix) })
}

func (b *blockMaker) gatherSection(pieces []piece) []piece {
	if b.size(pieces[0].first, pieces[len(pieces)-1].last) <= maxSettingsBytes {
		return merge(pieces, func(int) bool { return true })
	}
	tiny := func(one piece) bool { return b.size(one.first, one.last) < minSettingsBytes }
	// A step back to the left ends what the piece above was part of.
	outdents := func(i int) bool { return b.lines[pieces[i].first].indent < b.lines[pieces[i-1].first].indent }
	pieces = merge(pieces, func(i int) bool {
		return tiny(pieces[i-1]) && tiny(pieces[i]) && b.adjacent(pieces[i-1].last, pieces[i].first) && !outdents(i)
	})
	// What is still tiny joins the piece below, or if it is the last of its level the one above.
	return merge(pieces, func(i int) bool {
		return tiny(pieces[i-1]) && !outdents(i) || tiny(pieces[i]) && (i+1 == len(pieces) || outdents(i+1))
	})
}

// merge joins each piece for which joins is true to the one above it.
func merge(pieces []piece, joins func(i int) bool) []piece {
	merged := []piece{pieces[0]}
	for i := 1; i < len(pieces); i++ {
		if above := &merged[len(merged)-1]; joins(i) {
			above.last, above.name = pieces[i].last, commonName(above.name, pieces[i].name)
		} else {
			merged = append(merged, pieces[i])
		}
	}
	return merged
}

// commonName returns the longest qualified name that encloses both.
func commonName(a, b string) string {
	for a != "" && a != b && !strings.HasPrefix(b, a+".") {
		a = a[:max(0, strings.LastIndexByte(a, '.'))]
	}
	return a
}

// trimBlankLines narrows a range to start and end on lines that are not blank. If all are, first passes last.
func trimBlankLines(first, last int, isBlank func(line int) bool) (int, int) {
	for first <= last && isBlank(first) {
		first++
	}
	for first <= last && isBlank(last) {
		last--
	}
	return first, last
}
