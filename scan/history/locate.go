package history

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/site"
	"canvass/selectq"
)

const (
	// maxNeedle bounds what is searched for of a quote.
	maxNeedle = 200

	// minTellingLines is the least that tells a function from one that is merely written alike.
	minTellingLines = 3
)

// place is where a finding's code is now.
type place struct {
	path, within string // path is "" if its file is gone
	line         int    // of its quote, or 0 if that is gone

	renamed bool // it is the same function, under another name
}

// locate finds each entry's code in a snapshot: where it was or, if its function or its
// file is gone, where that seems to have moved. It never takes another finding's place.
func locate(ctx context.Context, tree *source.Tree, entries, all []*Entry) (map[*Entry]place, error) {
	places := make(map[*Entry]place, len(entries))
	var lost []*Entry
	var text flatText
	for _, e := range slices.SortedStableFunc(slices.Values(entries), func(a, b *Entry) int { return strings.Compare(a.Path, b.Path) }) {
		_, exists := tree.Lookup(e.Path)
		doc, _ := tree.Doc(e.Path) // nil for what is no text
		at := place{within: e.Within}
		if exists {
			at.path = e.Path
		}
		if doc != nil {
			if text.doc != doc {
				text = flatten(doc)
			}
			at.line = text.find(e)
		}
		isLost := !exists || doc != nil && at.line == 0 && e.Within != "" && len(function(doc, e.Within)) == 0
		places[e] = at
		if isLost && !e.isFile() && !e.Removed && needleOf(e) != "" {
			lost = append(lost, e)
		}
	}
	if len(lost) == 0 {
		return places, nil
	}
	copies, err := copiesOf(ctx, tree, lost)
	type claim struct{ path, within, needle, rule string }
	taken := map[claim]int{}
	for _, e := range all {
		if e.stands() {
			taken[claim{e.Path, e.Within, needleOf(e), e.firstRule()}]++
		}
	}
	likeness := map[*Entry]int{}
	for _, e := range lost {
		for _, at := range copies[needleOf(e)] {
			likeness[e] = max(likeness[e], sharedEnd(at.path, e.Path))
		}
	}
	slices.SortStableFunc(lost, func(a, b *Entry) int { return likeness[b] - likeness[a] })
	for _, e := range lost {
		needle, seen := needleOf(e), map[claim]int{}
		claimAt := func(at place) claim { return claim{at.path, at.within, needle, e.firstRule()} }
		free := slices.DeleteFunc(slices.Clone(copies[needle]), func(at place) bool {
			seen[claimAt(at)]++
			return seen[claimAt(at)] <= taken[claimAt(at)]
		})
		for i, at := range free {
			free[i].renamed = isRenamed(tree, e, at)
		}
		if at, found := likeliest(e, free); found {
			places[e] = at
			taken[claimAt(at)]++
		}
	}
	return places, err
}

// isRenamed reports whether the function at a place is the entry's: its name differs only in its
// class or its capitals or, given the old name, it has the entry's code.
func isRenamed(tree *source.Tree, e *Entry, at place) bool {
	doc, err := tree.Doc(at.path)
	if err != nil || e.Within == "" || at.within == "" || at.within == e.Within {
		return false
	}
	own := func(name string) string { return name[strings.LastIndexAny(name, ".:")+1:] }
	if strings.EqualFold(own(at.within), own(e.Within)) {
		return true
	}
	block, _ := doc.BlockAt(at.line)
	text, lines := site.Dense(doc.Text(block.Start, block.End)), 0
	for line := range strings.Lines(text) {
		if strings.ContainsFunc(line, unicode.IsLetter) {
			lines++
		}
	}
	name, err := regexp.Compile(`(^|[^\pL\pN_])` + regexp.QuoteMeta(own(at.within)) + `($|[^\pL\pN_])`)
	if err != nil || !block.Function || lines < minTellingLines {
		return false
	}
	withOldName := func(text string) string {
		return name.ReplaceAllString(text, "${1}"+strings.ReplaceAll(own(e.Within), "$", "$$")+"${2}")
	}
	// The body may have the new name because it calls itself, or by chance.
	first := name.FindStringIndex(text)
	return first != nil && (e.hasCode(cache.Sum(withOldName(text)).String()) || e.hasCode(cache.Sum(withOldName(text[:first[1]])+text[first[1]:]).String()))
}

// likeliest picks the copy in a function of the same name or text, or else one in the same file.
// Of several, it takes the one whose path ends most like the old one.
func likeliest(e *Entry, copies []place) (place, bool) {
	slices.SortStableFunc(copies, func(a, b place) int { return sharedEnd(b.path, e.Path) - sharedEnd(a.path, e.Path) })
	for _, suits := range []func(at place) bool{
		func(at place) bool { return at.within == e.Within },
		func(at place) bool { return at.renamed && at.path == e.Path },
		func(at place) bool { return at.renamed },
		func(at place) bool { return at.path == e.Path },
		func(place) bool { return len(copies) == 1 },
	} {
		if i := slices.IndexFunc(copies, suits); i >= 0 {
			return copies[i], true
		}
	}
	return place{}, false
}

func sharedEnd(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// copiesOf searches the snapshot once for the quotes of some entries.
func copiesOf(ctx context.Context, tree *source.Tree, entries []*Entry) (map[string][]place, error) {
	copies, query := map[string][]place{}, selectq.Query{NoStore: true}
	for _, e := range entries {
		if needle := needleOf(e); copies[needle] == nil {
			copies[needle], query.Patterns = []place{}, append(query.Patterns, selectq.Pattern{Expr: needle, Fixed: true})
		}
	}
	query.Only = func(path string) bool { return !strings.HasPrefix(path, ".canvass/") } // dismissals quote findings
	for file, err := range tree.Search(ctx, query) {
		if err != nil {
			return nil, err
		}
		if len(file.Hits) == 0 {
			continue
		}
		doc, err := tree.Doc(file.Path)
		for _, hit := range file.Hits {
			for _, pattern := range query.Patterns {
				if err == nil && strings.Contains(hit.Text, pattern.Expr) {
					block, _ := doc.BlockAt(hit.Line)
					copies[pattern.Expr] = append(copies[pattern.Expr], place{path: file.Path, within: block.Name, line: hit.Line})
				}
			}
		}
	}
	return copies, nil
}

// needleOf is the start of a quote's longest line.
func needleOf(e *Entry) (needle string) {
	for line := range strings.Lines(e.Quote) {
		if line = strings.TrimSpace(line); len(line) > len(needle) {
			needle = line
		}
	}
	return strings.ToValidUTF8(needle[:min(len(needle), maxNeedle)], "")
}

// flatText is a file without its white space.
type flatText struct {
	doc  *source.Doc
	flat string
	ends []int // of each line
}

func flatten(doc *source.Doc) flatText {
	var flat strings.Builder
	ends := make([]int, doc.Lines())
	for i := range ends {
		flat.WriteString(source.Squeeze(doc.Text(i+1, i+1)))
		ends[i] = flat.Len()
	}
	return flatText{doc, flat.String(), ends}
}

// find returns the line of an entry's quote in code of the name that it had, however it has
// been wrapped since. Of several copies it takes the nearest, and with none it returns 0.
func (t flatText) find(e *Entry) (nearest int) {
	quote := source.Squeeze(e.Quote)
	if quote == "" {
		return 0
	}
	inFunction := len(function(t.doc, e.Within)) > 0
	distance := func(line int) int { return max(line-e.Line, e.Line-line) }
	for from := 0; ; from += len(quote) {
		at := strings.Index(t.flat[from:], quote)
		if at < 0 {
			return nearest
		}
		from += at
		line, _ := slices.BinarySearch(t.ends, from+1)
		line++
		block, _ := t.doc.BlockAt(line)
		if named := block.Name == e.Within || !block.Function && !inFunction; named && (nearest == 0 || distance(line) < distance(nearest)) {
			nearest = line
		}
	}
}

// function returns the first and the last line of each block of a function.
func function(doc *source.Doc, name string) (blocks [][2]int) {
	for _, block := range doc.Blocks() {
		if block.Function && block.Name == name && name != "" {
			blocks = append(blocks, [2]int{block.Start, block.End})
		}
	}
	return blocks
}

// spot is code whose review says whether a finding still stands.
type spot struct {
	path  string
	lines [2]int // zeros for anywhere in the file
	own   bool   // it is where the finding stands, and not just a way in
}

// spotsOf lists what is left of the ways in to a finding, or else its own code. HasSites
// says whether a file has any, in which a way in that has no name may lie.
func spotsOf(tree *source.Tree, e *Entry, at place, hasSites func(path string) bool) (spots []spot) {
	inFunction := func(path, name string, own bool) (spots []spot) {
		if doc, err := tree.Doc(path); err == nil {
			for _, lines := range function(doc, name) {
				spots = append(spots, spot{path, lines, own})
			}
		}
		return spots
	}
	isOwn := false
	for _, way := range e.WaysIn {
		if e.standsIn(way) {
			isOwn = true
		} else if named := inFunction(way.Path, way.Within, false); len(named) > 0 {
			spots = append(spots, named...)
		} else if hasSites(way.Path) {
			spots = append(spots, spot{path: way.Path})
		}
	}
	switch {
	case !isOwn && len(spots) > 0:
	case at.line > 0:
		spots = append(spots, spot{at.path, [2]int{at.line, at.line}, true})
	default:
		spots = append(spots, inFunction(at.path, at.within, true)...)
	}
	return spots
}
