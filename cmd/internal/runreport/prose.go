package runreport

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown that is longer, or nested deeper, is shown as it was written.
const (
	maxProse   = 128 << 10
	maxNesting = 24
)

// prose reads text that may be Markdown, or may be plain data such as a path, a pattern or a
// diff. So it takes only those marks that data seldom holds, and keeps every other character:
// one line is never a heading or a list, and underscores, backslashes, links and HTML stay.
func prose(source string) []Node {
	if len(source) <= maxProse {
		r := proseReader{source: []byte(source)}
		document := proseParser(strings.Contains(strings.TrimSpace(source), "\n")).Parse(text.NewReader(r.source))
		if nodes := r.children(document, 0); !r.asWritten && len(nodes) > 0 && (r.ownMarks || !r.fragments) {
			return nodes
		}
	}
	return []Node{leaf(Listing, source)}
}

func proseParser(withBlocks bool) parser.Parser {
	p := parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1000), util.Prioritized(parser.NewCodeBlockParser(), 500)),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(starredWords{}, 500)))
	if withBlocks {
		p.AddOptions(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 200), util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400), util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800)),
			parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
			parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)))
	}
	return p
}

// starredWords takes stars as emphasis only around whole words, and so not in a*b*c or **/*.go.
type starredWords struct{}

var starred = regexp.MustCompile(`^(\*\*?)([\pL\pN\x60](?:[^*]*[^*\s/])?)(\*\*?)(?:$|\s|[.,:;!?)]+(?:$|\s))`)

func (starredWords) Trigger() []byte { return []byte{'*'} }

func (starredWords) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	match := starred.FindSubmatch(line)
	if match == nil || len(match[1]) != len(match[3]) || !strings.ContainsRune(" \t\n(|", block.PrecendingCharacter()) {
		return nil
	}
	stars, words := len(match[1]), len(match[2])
	emphasis := ast.NewEmphasis(stars)
	emphasis.AppendChild(emphasis, ast.NewTextSegment(text.NewSegment(at.Start+stars, at.Start+stars+words)))
	block.Advance(words + 2*stars)
	return emphasis
}

type proseReader struct {
	source    []byte
	asWritten bool // it is too deep, or laying it out would lose something

	// Comments, YAML and diffs have # and - too, but seldom Markdown's other marks, and are no sentences.
	ownMarks, fragments bool
}

var sentenceEnd = regexp.MustCompile(`[.!?:。！？：]["')]*\s*$`)

// weigh notes what a node says for the text being Markdown, or against.
func (r *proseReader) weigh(node ast.Node) {
	switch n := node.(type) {
	case *ast.Heading:
		r.ownMarks = r.ownMarks || n.Level > 1
		r.fragments = r.fragments || n.NextSibling() == nil || n.NextSibling().Kind() == ast.KindHeading
	case *ast.List:
		r.ownMarks = r.ownMarks || n.IsOrdered()
	case *ast.Emphasis, *ast.CodeSpan, *ast.FencedCodeBlock, *gfm.Table:
		r.ownMarks = true
	case *ast.Paragraph, *ast.TextBlock:
		r.fragments = r.fragments || (n.Lines().Len() > 1 || !standsApart(n)) && !sentenceEnd.Match(n.Lines().Value(r.source))
	}
}

// standsApart reports whether a node's outermost block follows a blank line, or is an opening paragraph.
func standsApart(node ast.Node) bool {
	for node.Parent().Kind() != ast.KindDocument {
		node = node.Parent()
	}
	if node.PreviousSibling() == nil {
		return node.Kind() == ast.KindParagraph
	}
	return node.HasBlankPreviousLines()
}

func (r *proseReader) children(parent ast.Node, depth int) (nodes []Node) {
	r.asWritten = r.asWritten || depth > maxNesting
	for child := parent.FirstChild(); child != nil && !r.asWritten; child = child.NextSibling() {
		r.asWritten = depth == 0 && r.isCode(child) || r.losesCells(child)
		r.weigh(child)
		nodes = append(nodes, r.read(child, r.children(child, depth+1))...)
	}
	return nodes
}

// isCode reports whether a block would lose its indentation, or the marks of a diff.
func (r *proseReader) isCode(block ast.Node) bool {
	switch n := block.(type) {
	case *ast.List:
		return n.Marker == '+'
	case *ast.Paragraph:
		for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
			if line.Start > 0 && r.source[line.Start-1] != '\n' || strings.HasPrefix(string(line.Value(r.source)), "@@") {
				return true
			}
		}
	}
	return false
}

// losesCells reports whether a table's row goes on after its last column, as one with a|b in a cell does.
func (r *proseReader) losesCells(row ast.Node) bool {
	if row.Kind() != gfm.KindTableRow || row.LastChild().Lines().Len() == 0 {
		return false
	}
	rest, _, _ := bytes.Cut(r.source[row.LastChild().Lines().At(0).Stop:], []byte("\n"))
	return len(bytes.Trim(rest, "| \t\r")) > 0
}

func (r *proseReader) read(node ast.Node, inside []Node) []Node {
	switch n := node.(type) {
	case *ast.Text:
		return []Node{{Text: r.words(n)}}
	case *ast.CodeSpan:
		return []Node{leaf(Code, plain(inside))}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return []Node{leaf(Listing, strings.TrimSuffix(string(n.Lines().Value(r.source)), "\n"))}
	case *ast.List:
		return []Node{{Tag: either(n.IsOrdered(), Numbers, Bullets), Skip: either(n.IsOrdered(), n.Start-1, 0), Children: inside}}
	}
	if tag := tagOf(node); tag != Paragraph || len(inside) > 0 {
		return []Node{branch(tag, inside...)}
	}
	return nil
}

func (r *proseReader) words(n *ast.Text) string {
	words := string(n.Value(r.source))
	if n.HardLineBreak() && r.source[n.Segment.Stop] == '\\' {
		words += `\`
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		words += "\n"
	}
	return words
}

// tagOf keeps a result's headings below those of the report.
func tagOf(node ast.Node) Tag {
	switch n := node.(type) {
	case *ast.Heading:
		return either(n.Level <= 2, Heading, Minor)
	case *ast.Emphasis:
		return either(n.Level == 1, Emphasis, Strong)
	case *gfm.TableCell:
		return either(n.Parent().Kind() == gfm.KindTableHeader, HeadCell, Cell)
	case *ast.ListItem:
		return Item
	case *ast.Blockquote:
		return Quotation
	case *ast.ThematicBreak:
		return Rule
	case *gfm.Table:
		return Table
	case *gfm.TableHeader, *gfm.TableRow:
		return Row
	}
	return Paragraph
}

func either[T Tag | int](first bool, one, other T) T {
	if first {
		return one
	}
	return other
}

func plain(nodes []Node) string {
	var all strings.Builder
	for _, n := range nodes {
		all.WriteString(n.Text + plain(n.Children))
	}
	return all.String()
}
