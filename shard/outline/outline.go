// Package outline finds the definitions and blocks of a source file, with no
// parser for any language. syntax_table.go describes the languages, and each
// step reads only what the one before it made:
//
//	lex*.go       blanks out comments and strings in a mask, and lists the brackets
//	lines.go      measures each line and pairs the brackets
//	statement.go  nests the statements; extent.go ends each, and head*.go names it
//	block.go      picks the statements that are read as one
//
// Brackets give the structure while they balance, and indentation otherwise,
// so a stray brace or quote spoils only the code around it. Any bytes are
// accepted, in linear time. Lines count from 1, and ranges include both ends.
//
// A function that starts in the middle of a line, as in run({ done: () => 1 }),
// counts as part of the statement around it.
//
// # Accuracy
//
// On 2,385 files of public projects that it was not tuned on, it agreed with a
// parser on the name and lines of 99.9% of 18,246 named functions, and at least
// 99.3% in each of twelve languages. The parsers were TypeScript's (for JavaScript
// too), Python's, Go's, Java's and Ruby's own, and tree-sitter for C, C++, C#,
// Kotlin, PHP and Rust. A fifth of the files were copies rewrapped to 40 or 50
// columns by prettier, rustfmt or clang-format.
package outline

import "sort"

// MaxWholeBytes is the size above which a function is opened into the functions inside it.
const MaxWholeBytes = 4 << 10

// Kind says what a definition defines.
type Kind int

// The kinds of definition.
const (
	Function Kind = iota // also methods, macros, and closures bound to a name
	Type                 // a class, struct, interface, module, impl and so on
	Value                // a constant, variable or alias, at the top level or in a type
)

func (k Kind) String() string { return [...]string{"function", "type", "value"}[k] }

// A Definition is a place that gives a name its meaning; prototypes, calls and imports are not.
type Definition struct {
	Name      string
	Qualified string // Outer.name, or in Go Receiver.name
	Kind      Kind
	Doc       int // the first line of the comment right above, else Start
	Start     int // decorators and annotations included
	NameLine  int
	End       int
}

// A Block is a range of lines that is read as one: a function, a type's header,
// a paragraph of other statements, or a comment between those.
type Block struct {
	Name       string // the qualified name of what it is or lies in; may be empty
	Start, End int
	Function   bool // it is a function, or part of one
}

// An Outline is the structure of one file. It is safe for concurrent use.
// The slices that it returns are shared, and must not be changed.
type Outline struct {
	document
	language    *Language
	continues   []bool // by line, from 0
	definitions []Definition
	blocks      []Block
	scopes      []Scope
	imports     lineRanges // with strings that stand alone, as documentation does
	tests       lineRanges
	cells       []Cell
	asides      lineRanges
}

// A span is a half-open range of byte offsets.
type span struct{ start, end int }

// Language returns the language that the file was read as.
func (o *Outline) Language() *Language { return o.language }

// Continues reports whether a line carries on an expression or a string from
// the line above, which makes it a poor place to cut.
func (o *Outline) Continues(line int) bool {
	return line >= 1 && line <= len(o.continues) && o.continues[line-1]
}

// Definitions returns the definitions in order, nested ones too.
func (o *Outline) Definitions() []Definition { return o.definitions }

// Blocks returns sorted, disjoint blocks that cover every non-blank line.
// None starts or ends on a blank line.
func (o *Outline) Blocks() []Block { return o.blocks }

// BlockAt returns the block that holds a line, or false for a blank line between blocks.
func (o *Outline) BlockAt(line int) (Block, bool) {
	i := sort.Search(len(o.blocks), func(i int) bool { return o.blocks[i].End >= line })
	if i == len(o.blocks) || o.blocks[i].Start > line {
		return Block{}, false
	}
	return o.blocks[i], true
}

// InString returns a test of whether the byte at an offset lies in a string.
// It reads the file again, since few callers ask.
func (o *Outline) InString() func(offset int) bool {
	p := parse(o.language, o.text, true)
	defer p.release()
	mask := string(p.mask)
	return func(offset int) bool { return mask[offset] == stringByte }
}
