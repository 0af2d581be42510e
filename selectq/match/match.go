// Package match finds the lines of a text that match any of many patterns. Its
// answer for a line is that of Go's regexp, in linear time and bounded memory.
//
// Filters propose places, and a lazy DFA confirms each proposal. A filter may
// propose too much but never too little, so all estimates steer only speed.
//
//	pattern ─► outline ─► a few literals ──► probe filter ─────┐
//	                  ├─► many literals ───► trigram filter ───┼─► DFA ─► hit
//	                  └─► no good literal ─► bitstream filter ─┘
//
// The filters' inner loops are in kernels.go, with twins in assembly.
package match

import (
	"regexp"
	"regexp/syntax"
	"sync"
)

// A Pattern is a regular expression in Go's syntax, or plain text if Fixed.
type Pattern struct {
	Expr              string
	IgnoreCase, Fixed bool
}

func (p Pattern) parse() (*syntax.Regexp, error) {
	expr, flags := p.Expr, syntax.Perl
	if p.Fixed {
		expr = regexp.QuoteMeta(expr)
	}
	if p.IgnoreCase {
		flags |= syntax.FoldCase
	}
	re, err := syntax.Parse(expr, flags)
	if err != nil {
		return nil, explain(p, err)
	}
	return re, nil
}

// Check reports what is wrong with p, and what to write instead.
func Check(p Pattern) error {
	_, err := p.parse()
	return err
}

// A Set is a list of compiled patterns. Goroutines may share it.
type Set struct {
	prefilter func() *prefilter
	programs  []func() *program
}

// Compile returns the Set of patterns, or Check's error for the first bad one.
// It only parses: tables are built when a scan first needs them.
func Compile(patterns []Pattern) (*Set, error) {
	parsed := make([]*syntax.Regexp, len(patterns))
	s := &Set{programs: make([]func() *program, len(patterns))}
	for i, p := range patterns {
		re, err := p.parse()
		if err != nil {
			return nil, err
		}
		parsed[i] = re
		s.programs[i] = sync.OnceValue(func() *program { return newProgram(re) })
	}
	s.prefilter = sync.OnceValue(func() *prefilter { return newPrefilter(parsed) })
	return s, nil
}
