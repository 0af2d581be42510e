// Package shard turns the lines that selectors matched into bounded groups of
// code for agents: signals, then sites, then shards. Its functions are pure.
//
// Stability is the point, because a shard is the unit of caching. A site's text
// and id depend only on the function or block around its signals, and a shard's boundaries
// only on the paths, names and sizes of the sites near it. If shards were simply
// filled from the top, one new site would move every later boundary, and the whole
// cache would miss.
//
// A function is one site, or several parts if it is too large for a shard. Of other
// blocks over 4 KB, such as data, only the text near the signal is shown.
package shard

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sort"

	"canvass/shard/outline"
)

const (
	// MaxSiteBytes bounds the text of a site.
	MaxSiteBytes = MaxShardBytes - siteOverhead
	// MaxWindowBytes bounds a site of anything but a function, such as data or a minified line.
	MaxWindowBytes = outline.MaxWholeBytes
	// MaxShardBytes bounds the text of all the sites in a shard.
	MaxShardBytes = 16 << 10
	// LongLine is the length above which a signal must say where in its line it matched.
	LongLine = 1 << 10
)

// A Signal is one line that a selector matched.
type Signal struct {
	Line    int
	EndLine int   // if set, the sites must reach this line too
	Columns []int // byte offsets of the matches; given only for lines longer than LongLine, and in packed cells
	Rule    string
}

// A Site is the function or block around one or more signals, a part of a
// long function, or a window of any other large block.
type Site struct {
	ID            string // holds no line number, so code that only moves keeps its id
	Path, Name    string
	Line, EndLine int
	Column        int      // byte offset of Text in Line; 0 unless a long line was cut
	Part, Parts   int      // from 1; both are 0 unless it is one of several of a function
	Within        [2]int   // the first and last line of what it was cut from, or its own
	Rules         []string // sorted; a part has those of its whole function
	Signals       []Signal // sorted, each with only the columns that lie in this site
	Text          string   // an exact, contiguous substring of the file
}

// Sites returns the sorted, disjoint sites around the signals of one file. A function
// that holds a signal is all in one site, or in parts if it is too long for that.
// Every signal lies in exactly one site, except that a signal on a line that
// had to be cut is divided by column among the sites of that line.
func Sites(path string, o *outline.Outline, signals []Signal) []Site {
	return sitesAround(path, o, signals, functions{o, map[int]bool{}}.around)
}

// Windows is like Sites, but cuts a function down to the code near its signals as it does any block.
func Windows(path string, o *outline.Outline, signals []Signal) []Site {
	return sitesAround(path, o, signals, func(line int) region { return region{span: blockAround(o, line).span} })
}

func sitesAround(path string, o *outline.Outline, signals []Signal, around func(line int) region) []Site {
	marks := marksOf(o, signals)
	var sites []Site
	occurrences := map[[2]string]int{}
	for _, r := range regionsOf(marks, around) {
		for _, site := range sitesIn(o, r, marksIn(marks, r.span), signals) {
			key := [2]string{site.Name, site.Text}
			site.Path = path
			site.ID = siteID(site, occurrences[key])
			occurrences[key]++
			sites = append(sites, site)
		}
	}
	return sites
}

// sitesIn returns the sites of one region, with no path or id.
func sitesIn(o *outline.Outline, r region, marks []mark, signals []Signal) (sites []Site) {
	first, last := o.LineAt(r.start), o.LineAt(r.end)
	isCell := marks[0].cell.size() > 0
	var spans []span
	var rules []string // of every part
	switch {
	case r.whole && r.size() <= MaxSiteBytes && (first < last || isCell):
		spans = []span{r.span}
	case r.whole && first < last && !isCell:
		spans, rules = parts(o, r.span, marks), rulesOf(signalsOf(marks, signals))
	}
	if len(spans) == 0 {
		spans = windows(o, r.span, marks)
	}
	reached := 0 // by the marks so far
	for i, s := range spans {
		held := sort.Search(len(marks), func(i int) bool { return marks[i].at >= s.end && marks[i].at > s.start })
		site := newSite(o, s, signalsOf(marks[:held], signals))
		site.Within = [2]int{first, last}
		if rules != nil && len(spans) > 1 {
			function, _ := o.BlockAt(first)
			site.Name, site.Rules, site.Part, site.Parts = function.Name, rules, i+1, len(spans)
		}
		if held > 0 || reached > s.start || r.size() <= maxFunctionBytes && Substantial(o, outline.Block{Start: site.Line, End: site.EndLine}) {
			sites = append(sites, site)
		}
		for _, m := range marks[:held] {
			reached = max(reached, m.need.end)
		}
		marks = marks[held:]
	}
	return sites
}

func rulesOf(signals []Signal) (rules []string) {
	for _, signal := range signals {
		rules = append(rules, signal.Rule)
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// signalsOf rebuilds the signals that the marks came from.
func signalsOf(marks []mark, all []Signal) []Signal {
	var signals []Signal
	index := map[int]int{}
	for _, m := range marks {
		i, ok := index[m.signal]
		if !ok {
			i, index[m.signal] = len(signals), len(signals)
			signals = append(signals, all[m.signal])
			signals[i].Columns = nil
		}
		if m.column >= 0 {
			signals[i].Columns = append(signals[i].Columns, m.column)
		}
	}
	slices.SortStableFunc(signals, func(a, b Signal) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
	return signals
}

func newSite(o *outline.Outline, window span, signals []Signal) Site {
	site := Site{
		Line:    o.LineAt(window.start),
		EndLine: o.LineAt(window.end),
		Rules:   rulesOf(signals),
		Signals: signals,
		Text:    o.Source()[window.start:window.end],
	}
	site.Column = window.start - o.Offset(site.Line)
	if block, ok := o.BlockAt(site.Line); ok {
		site.Name = block.Name
	}
	return site
}

func siteID(site Site, occurrence int) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d %s", site.Path, site.Name, occurrence, site.Text)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
