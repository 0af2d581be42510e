package outline

import (
	"strings"
	"sync"
)

type syntaxID int

const (
	plainSyntax syntaxID = iota
	jsSyntax
	pythonSyntax
	goSyntax
	javaSyntax
	groovySyntax
	kotlinSyntax
	scalaSyntax
	swiftSyntax
	cSyntax
	csharpSyntax
	phpSyntax
	rustSyntax
	zigSyntax
	dartSyntax
	soliditySyntax
	rubySyntax
	luaSyntax
	elixirSyntax
	perlSyntax
	shellSyntax
	powershellSyntax
	sqlSyntax
	schemaSyntax
	hclSyntax
	yamlSyntax
	dockerSyntax
	makeSyntax
	markupSyntax
	cssSyntax
	jsonSyntax
	configSyntax
	syntaxCount
)

// A syntax is all that the package knows about a family of languages.
type syntax struct {
	// Lexing.
	delimiters []delimiter // tried in order, so longer ones come first
	brackets   string      // the brackets that always pair
	hook       hook        // reads what delimiters cannot describe...
	hookBytes  string      // ...and is called at each of these bytes

	// Statements.
	indented   bool     // deeper lines belong to the statement above, whatever it ends with
	terminated bool     // a statement runs on to its ; or }
	bodyAfter  string   // after a line that ends with one of these, deeper lines are a body
	closers    []string // words that carry on the statement above, such as else
	decorator  string   // what a decorator starts with

	// Heads.
	read      func(*head) reading
	wordBytes string   // what a name may hold besides letters, digits, _ and $
	keywords  keywords // words that introduce a definition
	lambdas   []string // one of these is in any statement that holds an anonymous function
	nested    []string // one of these is in any statement of a function that is worth reading
	bare      bool     // an assignment with no keyword defines a variable

	// Blocks.
	settings bool     // the file is settings or markup, whose small blocks need their neighbours
	sections []string // what the first line of an independent part of such a file starts with

	id      syntaxID
	script  *syntax // of the code in a <script>
	classes [256]byteClass
}

func (s *syntax) preprocessed() bool { return s.id == cSyntax || s.id == csharpSyntax }

// A delimiter describes one form of comment or string.
type delimiter struct {
	open, close string // with no close, it runs to the end of the line
	comment     bool
	multiline   bool
	nests       bool
	escape      byte
	hole        string // opens an interpolation, and ends with its bracket
}

func lineComment(open string) delimiter { return delimiter{open: open, comment: true} }

func blockComment(open, close string) delimiter {
	return delimiter{open: open, close: close, comment: true, multiline: true}
}

func quote(mark string) delimiter { return delimiter{open: mark, close: mark, escape: '\\'} }

func (d delimiter) long() delimiter               { d.multiline = true; return d }
func (d delimiter) raw() delimiter                { d.escape = 0; return d }
func (d delimiter) nesting() delimiter            { d.nests = true; return d }
func (d delimiter) holding(hole string) delimiter { d.hole = hole; return d }

type byteClass uint8

const (
	bracketByte byteClass = 1 << iota
	delimiterByte
	hookByte
	wordByte
)

type keywords map[string]Kind

func defining(functions, types, values string) keywords {
	kinds := keywords{}
	for kind, list := range [...]string{Function: functions, Type: types, Value: values} {
		for word := range strings.FieldsSeq(list) {
			kinds[word] = Kind(kind)
		}
	}
	return kinds
}

var syntaxes = sync.OnceValue(func() *[syntaxCount]syntax {
	var all [syntaxCount]syntax
	addBraceSyntaxes(&all)
	addIndentedSyntaxes(&all)
	addSettingsSyntaxes(&all)
	for id := range all {
		s := &all[id]
		s.id, s.script = syntaxID(id), &all[jsSyntax]
		classify := func(set string, class byteClass) {
			for i := range len(set) {
				s.classes[set[i]] |= class
			}
		}
		classify(s.brackets, bracketByte)
		classify(s.hookBytes, hookByte)
		classify(s.wordBytes, wordByte)
		for _, d := range s.delimiters {
			classify(d.open[:1], delimiterByte)
		}
		for c := range s.classes {
			if isWord(byte(c)) || c == '$' {
				s.classes[c] |= wordByte
			}
		}
	}
	return &all
})
