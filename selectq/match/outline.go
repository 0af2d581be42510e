package match

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// An outline is a pattern restated over bytes, in the few constructs that the
// filters understand. It may match more lines than the pattern, and misses none
// but those that need an odd fold.
type outline struct {
	steps []step

	// oddFolds says that the pattern also accepts U+017F (long s) or U+212A
	// (Kelvin) where steps has only s or k. Spelling them out would multiply
	// every caseless literal, so lines that hold one are confirmed regardless.
	oddFolds bool
}

type stepKind uint8

const (
	oneByte      stepKind = iota // a byte of class
	oneRune                      // a rune of any length, all of whose bytes are in class
	anyOf                        // one of branches
	loop                         // branches[0], any number of times; class holds all its bytes
	lineStart                    // ^
	lineEnd                      // $
	wordBoundary                 // \b
)

type step struct {
	kind     stepKind
	class    *class
	branches [][]step
}

// sameClass reports whether s and t both consume one byte, or one rune, of the same class.
func (s step) sameClass(t step) bool {
	return (s.kind == oneByte || s.kind == oneRune) && s.kind == t.kind && s.class == t.class
}

const (
	longS  = '\u017f'
	kelvin = '\u212a'

	// maxSpelledRunes is how many non-ASCII runes of a class get a branch each.
	maxSpelledRunes = 4
)

func newOutline(re *syntax.Regexp, classes classTable) outline {
	o := outliner{classes: classes}
	steps := o.add(nil, re)
	return outline{steps, o.oddFolds}
}

type outliner struct {
	classes  classTable
	oddFolds bool
}

// add appends the steps of re.
func (o *outliner) add(steps []step, re *syntax.Regexp) []step {
	switch re.Op {
	case syntax.OpNoMatch:
		return o.addRanges(steps, nil)
	case syntax.OpLiteral:
		steps = slices.Grow(steps, len(re.Rune))
		for _, r := range re.Rune {
			steps = o.addRanges(steps, appendCases(make([]rune, 0, 8), r, re.Flags))
		}
	case syntax.OpCharClass:
		return o.addRanges(steps, re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return o.addRanges(steps, []rune{0, unicode.MaxRune})
	case syntax.OpBeginLine, syntax.OpBeginText:
		return append(steps, step{kind: lineStart})
	case syntax.OpEndLine, syntax.OpEndText:
		return append(steps, step{kind: lineEnd})
	case syntax.OpWordBoundary:
		return append(steps, step{kind: wordBoundary})
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			steps = o.add(steps, sub)
		}
	case syntax.OpAlternate:
		branches := make([][]step, len(re.Sub))
		for i, sub := range re.Sub {
			branches[i] = o.add(nil, sub)
		}
		return append(steps, step{kind: anyOf, branches: branches})
	case syntax.OpQuest:
		return o.addRepeat(steps, re.Sub[0], 0, 1)
	case syntax.OpStar:
		return o.addRepeat(steps, re.Sub[0], 0, -1)
	case syntax.OpPlus:
		return o.addRepeat(steps, re.Sub[0], 1, -1)
	case syntax.OpRepeat:
		return o.addRepeat(steps, re.Sub[0], re.Min, re.Max)
	}
	return steps
}

// addRepeat puts the optional copies amid the required ones, so that the
// literals before and after the repeat can both reach into it.
func (o *outliner) addRepeat(steps []step, re *syntax.Regexp, least, most int) []step {
	body := o.add(nil, re)
	steps = append(steps, slices.Repeat(body, least/2)...)
	switch most {
	case least:
	case least + 1:
		steps = append(steps, step{kind: anyOf, branches: [][]step{body, nil}})
	default:
		steps = append(steps, step{kind: loop, class: o.classes.intern(bytesOf(body)), branches: [][]step{body}})
	}
	return append(steps, slices.Repeat(body, least-least/2)...)
}

// addRanges appends one rune out of ranges, which holds inclusive pairs.
func (o *outliner) addRanges(steps []step, ranges []rune) []step {
	var ascii byteSet
	var others []rune
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1] && (r < utf8.RuneSelf || len(others) <= maxSpelledRunes); r++ {
			switch {
			case r == '\n':
			case r < utf8.RuneSelf:
				ascii.add(byte(r))
			default:
				others = append(others, r)
			}
		}
	}
	// U+FFFD also stands for every invalid byte.
	if len(others) > maxSpelledRunes || slices.Contains(others, utf8.RuneError) {
		return append(steps, step{kind: oneRune, class: o.classes.intern(ascii.or(nonASCIIBytes))})
	}

	var branches [][]step
	for _, r := range others {
		if (r == longS || r == kelvin) && !ascii.empty() {
			o.oddFolds = true
		} else {
			branches = append(branches, o.classes.spell(r))
		}
	}
	asciiStep := step{kind: oneByte, class: o.classes.intern(ascii)}
	switch {
	case len(branches) == 0:
		return append(steps, asciiStep)
	case !ascii.empty():
		branches = append(branches, []step{asciiStep})
	case len(branches) == 1:
		return append(steps, branches[0]...)
	}
	return append(steps, step{kind: anyOf, branches: branches})
}

// spell returns the steps that match the UTF-8 of r.
func (t classTable) spell(r rune) (steps []step) {
	for _, b := range []byte(string(r)) {
		steps = append(steps, step{kind: oneByte, class: t.intern(setOf(b))})
	}
	return steps
}

// appendCases appends a one-rune range for each rune that the literal r matches.
func appendCases(ranges []rune, r rune, flags syntax.Flags) []rune {
	ranges = append(ranges, r, r)
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			ranges = append(ranges, other, other)
		}
	}
	return ranges
}

// maxBytes returns the most bytes that steps can consume, or unbounded.
func maxBytes(steps []step) (n int) {
	for _, s := range steps {
		switch s.kind {
		case oneByte:
			n++
		case oneRune:
			n += utf8.UTFMax
		case loop:
			return unbounded
		case anyOf:
			longest := 0
			for _, branch := range s.branches {
				longest = max(longest, maxBytes(branch))
			}
			n = min(unbounded, n+longest)
		}
	}
	return n
}

// bytesOf returns every byte that steps can consume.
func bytesOf(steps []step) (set byteSet) {
	for _, s := range steps {
		if s.class != nil {
			set = set.or(s.class.set)
			continue
		}
		for _, branch := range s.branches {
			set = set.or(bytesOf(branch))
		}
	}
	return set
}
