// Package site defines the sites that pass between a scan's stages, and the
// interface of whatever picks them.
package site

import (
	"cmp"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/selectq"
	"canvass/shard"
)

// Site is a [shard.Site] without its text, which is read again when an agent
// needs it. So memory does not grow with the code, and sites can be kept by blob id.
type Site struct {
	ID, Path, Name        string
	Line, EndLine, Column int
	Block                 [2]int // the first and last line of what it was cut from, or its own
	Part, Parts           int    // which of a long function's parts it is, from 1; else 0
	Bytes                 int
	Sum                   string // SHA-256 of the text
	DenseSum              string // the same of its lines that are not blank, if that differs
	ContextBytes          int
	ContextSum            string // of [Site.Context], or "" if there is none

	Asks  []string       // the rules that need an agent, sorted
	Uses  []string       // the names for whose use it was selected, sorted
	Exact []shard.Signal // the signals of exact rules

	// Apart marks a site that a full scan lacks, and that must not move its shards.
	Apart bool

	// Revisited marks a site that was picked only for a finding that it is known to hold.
	Revisited bool

	// Rating is the skim's, if the site is Rated. A site that only the skim picked also
	// has its reason, and the number of a region whose sites are sharded by themselves.
	Rated          bool
	Rating, Region int
	Why            string

	Edit       *change.Edit   // what the change under review did to it, if anything
	Waiver     *string        // why a person has excused it from review
	Unreadable selectq.Reason // why its file should be reviewed and cannot be
}

// MaxRating is the rating of code in which something looks wrong.
const MaxRating = 3

// Around turns one file's signals into sites, in order. An agent is asked about whole
// functions. An exact rule's site is only the code near its signal, and so may lie within another.
func Around(scan *rules.Scan, doc *source.Doc, signals []shard.Signal) (sites []*Site) {
	isExact := func(signal shard.Signal) bool { return scan.Rule(signal.Rule).Exact != "" }
	asking := slices.DeleteFunc(slices.Clone(signals), isExact)
	byExtent := map[[3]int]*Site{}
	for _, from := range shard.Sites(doc.Path, doc.Outline, asking) {
		s := withoutText(doc, from)
		s.Asks = slices.Clone(from.Rules)
		if len(s.Asks) > 1 { // a question of its own says more than the general one
			s.Asks = slices.DeleteFunc(s.Asks, func(id string) bool { return id == rules.AllRule })
		}
		sites, byExtent[[3]int{s.Line, s.Column, s.Bytes}] = append(sites, s), s
	}
	if len(asking) == len(signals) {
		return sites
	}
	for _, from := range shard.Windows(doc.Path, doc.Outline, signals) {
		exact := slices.DeleteFunc(from.Signals, func(signal shard.Signal) bool { return !isExact(signal) })
		if len(exact) == 0 {
			continue
		}
		s := byExtent[[3]int{from.Line, from.Column, len(from.Text)}]
		if s == nil || s.Name != from.Name {
			s = withoutText(doc, from)
			sites = append(sites, s)
		}
		s.Exact = exact
	}
	slices.SortFunc(sites, ByPlace)
	return sites
}

// Holding returns the site that holds one signal.
func Holding(scan *rules.Scan, doc *source.Doc, signal shard.Signal) *Site {
	sites := Around(scan, doc, []shard.Signal{signal})
	return sites[max(0, slices.IndexFunc(sites, func(s *Site) bool { return s.EndLine >= signal.Line }))]
}

func withoutText(doc *source.Doc, from shard.Site) *Site {
	s := &Site{
		ID: from.ID, Path: from.Path, Name: strings.Clone(from.Name), Line: from.Line, EndLine: from.EndLine, Column: from.Column,
		Block: from.Within, Part: from.Part, Parts: from.Parts, Bytes: len(from.Text), Sum: cache.Sum(from.Text).String(),
	}
	if dense := Dense(from.Text); dense != from.Text {
		s.DenseSum = cache.Sum(dense).String()
	}
	if context := shard.Context(doc.Outline, s.Line); context != "" {
		s.ContextBytes, s.ContextSum = len(context), cache.Sum(context).String()
	}
	return s
}

// NameAt names the code at one of the site's lines. In a function that is the
// innermost block, so the name does not depend on how the function was cut.
func (s *Site) NameAt(doc *source.Doc, line int) string {
	first, _ := doc.BlockAt(s.Block[0])
	if block, ok := doc.BlockAt(line); ok && (block.Function || first.Function) {
		return block.Name
	}
	return s.Name
}

// Unreadable returns a site that stands for a file which cannot be reviewed.
func Unreadable(tree *source.Tree, path string, reason selectq.Reason) *Site {
	blob, _ := tree.BlobID(path) // with none, the file cannot be waived
	return &Site{Path: path, Line: 1, EndLine: 1, Sum: string(blob), Unreadable: reason}
}

// Dense drops the blank lines of a text, on which no person's decision rests.
func Dense(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimFunc(line, source.IsSpace) == "" }), "\n")
}

// Code is the digest that a dismissal is tied to.
func (s *Site) Code() string { return cmp.Or(s.DenseSum, s.Sum) }

// Diff shows what the change did to the site, or is "".
func (s *Site) Diff() string {
	if s.Edit == nil {
		return ""
	}
	return s.Edit.Diff
}

// Rules lists every rule that selected the site, sorted. The list may be shared.
func (s *Site) Rules() []string {
	if len(s.Exact) == 0 {
		return s.Asks
	}
	ids := slices.Clone(s.Asks)
	for _, signal := range s.Exact {
		ids = append(ids, signal.Rule)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Offset is where the site's text starts in its file.
func (s *Site) Offset(doc *source.Doc) int { return doc.Offset(s.Line) + s.Column }

// Text reads the site's text. A site that is only a diff has none.
func (s *Site) Text(tree *source.Tree) (string, error) {
	if s.Bytes == 0 {
		return "", nil
	}
	doc, err := tree.Doc(s.Path)
	if err != nil {
		return "", err
	}
	return doc.Source()[s.Offset(doc):][:s.Bytes], nil
}

// Context reads the headers and signatures that the site stands under.
func (s *Site) Context(tree *source.Tree) (string, error) {
	if s.ContextBytes == 0 {
		return "", nil
	}
	doc, err := tree.Doc(s.Path)
	if err != nil {
		return "", err
	}
	return shard.Context(doc.Outline, s.Line), nil
}
