package site

import (
	"slices"
	"sync"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/shard"
	"canvass/shard/outline"
)

// WorthAsking drops the signals that would pay an agent to read only comments, imports,
// braces or a notebook's outputs, and those in inline tests if the scan leaves tests out.
// A selector of secrets, or of the user's own, may be after just such lines, so its signal
// stays, and takes in the code beside it. Exact rules see everything.
func WorthAsking(scan *rules.Scan, doc *source.Doc, signals []shard.Signal) (kept []shard.Signal) {
	skipsTests := sync.OnceValue(scan.ExcludesTests)
	for _, signal := range signals {
		rule := scan.Rule(signal.Rule)
		if rule.Exact != "" {
			kept = append(kept, signal)
			continue
		}
		isLeftOut := func(line int) bool { return doc.InTest(line) && !rule.Everywhere && skipsTests() }
		for signal.EndLine > signal.Line && (isLeftOut(signal.EndLine) || doc.Blank(signal.EndLine)) {
			signal.EndLine--
		}
		first, last := signal.Line, signal.EndLine
		if last == 0 {
			block, _ := doc.BlockAt(first)
			first, last = block.Start, block.End
		}
		wanted := slices.ContainsFunc(rule.Select, func(s rules.Selector) bool { return !s.Builtin || s.Secret != "" })
		switch {
		case isLeftOut(signal.Line) && isLeftOut(max(signal.Line, signal.EndLine)):
		case doc.Aside(signal.Line) && !wanted:
			if signal.Columns = columnsInCode(doc.Outline, signal); len(signal.Columns) > 0 {
				kept = append(kept, signal)
			}
		case doc.Aside(signal.Line) || firstCode(doc, first, last, isLeftOut) > 0:
			kept = append(kept, signal)
		case wanted || signal.EndLine == 0 && importForEffect().MatchString(doc.Text(signal.Line, signal.Line)):
			kept = append(kept, withCode(doc, signal, isLeftOut))
		}
	}
	return kept
}

// importForEffect matches Go's import of a package only for what loading it does.
var importForEffect = lazy.Regexp(`^\s*(import\s+)?_\s+"`)

// firstCode returns the first line that holds code, going from one line to another in either direction, or 0.
func firstCode(doc *source.Doc, from, to int, isLeftOut func(line int) bool) int {
	step := 1
	if to < from {
		step = -1
	}
	for line := from; line != to+step && !doc.Aside(line); line += step {
		if !isLeftOut(line) && !doc.Filler(line) {
			return line
		}
	}
	return 0
}

// withCode stretches a signal to the code that follows it, or else to the code before it.
func withCode(doc *source.Doc, signal shard.Signal, isLeftOut func(line int) bool) shard.Signal {
	const reach = 100 // lines
	last := max(signal.Line, signal.EndLine)
	next, previous := firstCode(doc, last, last+reach, isLeftOut), firstCode(doc, signal.Line, signal.Line-reach, isLeftOut)
	switch {
	case len(signal.Columns) > 0:
	case next > 0 && len(doc.Text(signal.Line, next)) <= shard.MaxWindowBytes:
		signal.EndLine = next
	case previous > 0 && len(doc.Text(previous, last)) <= shard.MaxWindowBytes:
		signal.Line, signal.EndLine = previous, last
	}
	return signal
}

// columnsInCode returns those of a signal's columns that lie in a notebook's code.
func columnsInCode(o *outline.Outline, signal shard.Signal) []int {
	return slices.DeleteFunc(slices.Clone(signal.Columns), func(column int) bool {
		cell, ok := o.CellAt(o.Offset(signal.Line) + column)
		return !ok || cell.Filler
	})
}
