// Package shard turns the lines that selectors matched into bounded groups of
// code for agents: signals, then sites, then shards. Its functions are pure.
//
// Stability is the point, because a shard is the unit of caching. A site's text
// and id depend only on the block around its signals, and a shard's boundaries
// only on the paths, names and sizes of the sites near it.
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
	MaxSiteBytes = outline.MaxWholeBytes
	// MaxShardBytes bounds the text of all the sites in a shard.
	MaxShardBytes = 16 << 10
	// LongLine is the length above which a signal must say where in its line it matched.
	LongLine = 1 << 10
)

// A Signal is one line that a selector matched.
type Signal struct {
	Line    int
	EndLine int   // set only by Cover: the site must reach this line too
	Columns []int // byte offsets of the matches; given only for lines longer than LongLine
	Rule    string
}

// A Site is the block around one or more signals, or a window of a large block.
type Site struct {
	ID            string // holds no line number, so code that only moves keeps its id
	Path, Name    string
	Line, EndLine int
	Column        int      // byte offset of Text in Line; 0 unless a long line was cut
	Rules         []string // sorted
	Signals       []Signal // sorted, each with only the columns that lie in this site
	Text          string   // an exact, contiguous substring of the file
}

// Sites returns the sorted, disjoint sites around the signals of one file.
// Every signal lies in exactly one site, except that a signal on a line that
// had to be cut is divided by column among the sites of that line.
func Sites(path string, o *outline.Outline, signals []Signal) []Site {
	marks := marksOf(o, signals)
	var sites []Site
	occurrences := map[[2]string]int{}
	for len(marks) > 0 {
		region, n := regionOf(o, marks)
		inside := marks[:n]
		for _, window := range windows(o, region, inside) {
			held := sort.Search(len(inside), func(i int) bool { return inside[i].at >= window.end && inside[i].at > window.start })
			site := newSite(path, o, window, signalsOf(inside[:held], signals))
			key := [2]string{site.Name, site.Text}
			site.ID = siteID(site, occurrences[key])
			occurrences[key]++
			sites = append(sites, site)
			inside = inside[held:]
		}
		marks = marks[n:]
	}
	return sites
}

// regionOf returns the blocks around the first mark, and how many marks lie in them.
func regionOf(o *outline.Outline, marks []mark) (region span, n int) {
	first, last := marks[0].line, marks[0].line
	if block, ok := o.BlockAt(first); ok {
		first = block.Start
	}
	for ; n < len(marks) && marks[n].line <= last; n++ {
		last = max(last, marks[n].endLine)
		if block, ok := o.BlockAt(last); ok {
			last = block.End
		}
	}
	return linesSpan(o, first, last), n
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

func newSite(path string, o *outline.Outline, window span, signals []Signal) Site {
	site := Site{
		Path:    path,
		Line:    o.LineAt(window.start),
		EndLine: o.LineAt(window.end),
		Signals: signals,
		Text:    o.Source()[window.start:window.end],
	}
	site.Column = window.start - o.Offset(site.Line)
	if block, ok := o.BlockAt(site.Line); ok {
		site.Name = block.Name
	}
	for _, signal := range signals {
		site.Rules = append(site.Rules, signal.Rule)
	}
	slices.Sort(site.Rules)
	site.Rules = slices.Compact(site.Rules)
	return site
}

func siteID(site Site, occurrence int) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d %s", site.Path, site.Name, occurrence, site.Text)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
