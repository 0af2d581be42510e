package scan

import (
	"canvass/runtime/source"
	"canvass/runtime/tools"
)

// side is a snapshot with its tools: the one under review, or the base.
type side struct {
	tree  *source.Tree
	tools *tools.Box
}

func newSide(tree *source.Tree) *side {
	return &side{tree: tree, tools: tools.New(tree, tools.IgnoreLines)}
}

// text reads a site's text. A site that a change wholly removed has none.
func (d *side) text(s *site) (string, error) {
	if s.Bytes == 0 {
		return "", nil
	}
	doc, err := d.tree.Doc(s.Path)
	if err != nil {
		return "", err
	}
	return doc.Source()[s.offset(doc):][:s.Bytes], nil
}

func (d *side) input(s *site) (siteInput, error) {
	text, err := d.text(s)
	return siteInput{ID: s.ID, Path: s.Path, Line: s.Line, Rules: s.Asks, Uses: s.Uses, Text: text, Diff: s.diff()}, err
}
