// Package runreport writes the report of any run. A scan's is that of package report. A
// workflow's is built here as a tree of nodes, which becomes HTML, Markdown or the dashboard's page.
// The terminal's faces share its wording of times and values.
//
// The tree has no link or image, and no text in an attribute, so nothing that a model wrote can act in any of the three.
package runreport

// Tag is what a node is, by the name of its element in HTML.
type Tag string

// The tags. Text has none.
const (
	Title     Tag = "h1"
	Section   Tag = "h2"
	Heading   Tag = "h3"
	Minor     Tag = "h4"
	Paragraph Tag = "p"
	Quotation Tag = "blockquote"
	Bullets   Tag = "ul"
	Numbers   Tag = "ol"
	Item      Tag = "li"
	Rule      Tag = "hr"
	Listing   Tag = "pre"
	Table     Tag = "table" // its first row is the head
	Row       Tag = "tr"
	HeadCell  Tag = "th"
	Cell      Tag = "td"

	Emphasis Tag = "em"
	Strong   Tag = "strong"
	Code     Tag = "code"
)

// Node holds either text or other nodes.
type Node struct {
	Tag      Tag    `json:"tag,omitempty"`
	Text     string `json:"text,omitempty"`
	Children []Node `json:"children,omitempty"`

	// Skip is how many numbers come before a numbered list's first.
	Skip int `json:"skip,omitempty"`
}

func leaf(tag Tag, text string) Node { return Node{Tag: tag, Text: text} }

func branch(tag Tag, children ...Node) Node { return Node{Tag: tag, Children: children} }

func row(cell Tag, texts ...string) Node {
	cells := make([]Node, len(texts))
	for i, text := range texts {
		cells[i] = leaf(cell, text)
	}
	return branch(Row, cells...)
}
