package runreport

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown that is longer, or nested deeper, is shown as it was written.
const (
	maxProse   = 128 << 10
	maxNesting = 24
)

// prose reads Markdown. Raw HTML becomes code, and a link or an image becomes its words and its address.
func prose(markdown string) []Node {
	if len(markdown) <= maxProse {
		r := proseReader{source: []byte(markdown)}
		parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
		if nodes := r.children(parser.Parse(text.NewReader(r.source)), 0); !r.tooDeep {
			return nodes
		}
	}
	return []Node{leaf(Listing, markdown)}
}

type proseReader struct {
	source  []byte
	tooDeep bool
}

func (r *proseReader) children(parent ast.Node, depth int) (nodes []Node) {
	r.tooDeep = r.tooDeep || depth > maxNesting
	for child := parent.FirstChild(); child != nil && !r.tooDeep; child = child.NextSibling() {
		nodes = append(nodes, r.read(child, r.children(child, depth+1))...)
	}
	return nodes
}

func (r *proseReader) read(node ast.Node, inside []Node) []Node {
	switch n := node.(type) {
	case *ast.Text:
		return []Node{{Text: r.words(n)}}
	case *ast.CodeSpan:
		return []Node{leaf(Code, plain(inside))}
	case *ast.RawHTML:
		return []Node{leaf(Code, string(n.Segments.Value(r.source)))}
	case *ast.AutoLink:
		return []Node{leaf(Code, string(n.Label(r.source)))}
	case *ast.Link:
		return withAddress(inside, n.Destination)
	case *ast.Image:
		return withAddress(inside, n.Destination)
	case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
		code := string(n.Lines().Value(r.source))
		if html, ok := n.(*ast.HTMLBlock); ok && html.HasClosure() {
			code += string(html.ClosureLine.Value(r.source))
		}
		return []Node{leaf(Listing, strings.TrimSuffix(code, "\n"))}
	}
	if tag := tagOf(node); tag != Paragraph || len(inside) > 0 {
		return []Node{branch(tag, inside...)}
	}
	return nil
}

func (r *proseReader) words(n *ast.Text) string {
	words := n.Value(r.source)
	if !n.IsRaw() {
		words = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(words)))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return string(words) + "\n"
	}
	return string(words)
}

func withAddress(words []Node, address []byte) []Node {
	return append(words, Node{Text: " ("}, leaf(Code, string(address)), Node{Text: ")"})
}

// tagOf keeps a result's headings below those of the report.
func tagOf(node ast.Node) Tag {
	switch n := node.(type) {
	case *ast.Heading:
		return either(n.Level <= 2, Heading, Minor)
	case *ast.List:
		return either(n.IsOrdered(), Numbers, Bullets)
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
	case *gfm.Strikethrough:
		return Struck
	case *gfm.Table:
		return Table
	case *gfm.TableHeader, *gfm.TableRow:
		return Row
	}
	return Paragraph
}

func either(first bool, one, other Tag) Tag {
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
