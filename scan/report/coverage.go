package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"canvass/internal/inert"
	"canvass/internal/words"
)

// Bounds on what a summary lists, whatever the repository's size.
const (
	maxReasons = 6
	maxPlaces  = 3 // for each reason
	maxShares  = 6 // languages, or folders
)

// reasonGroup is the places that were left out for one reason.
type reasonGroup struct {
	Reason string
	Places []Place
}

// byReason groups places, largest group first.
func byReason(places []Place) []reasonGroup {
	var groups []reasonGroup
	position := map[string]int{}
	for _, place := range places {
		i, seen := position[place.Reason]
		if !seen {
			i, position[place.Reason] = len(groups), len(groups)
			groups = append(groups, reasonGroup{Reason: place.Reason})
		}
		groups[i].Places = append(groups[i].Places, place)
	}
	slices.SortStableFunc(groups, func(a, b reasonGroup) int { return cmp.Compare(len(b.Places), len(a.Places)) })
	return groups
}

// examples names the first few places.
func (g reasonGroup) examples() string {
	places := make([]string, len(g.Places))
	for i, place := range g.Places[:min(maxPlaces, len(g.Places))] {
		places[i] = location(place.Path, place.Line)
		if place.Rating != nil {
			places[i] += fmt.Sprintf(" (rated %d)", *place.Rating)
		}
	}
	return names(places, maxPlaces)
}

// fraction is the part of the code that lies inside sites, from 0 to 1.
func (s Share) fraction() float64 {
	return min(float64(s.SiteBytes)/float64(max(s.Bytes, 1)), 1)
}

// percent rounds down, so that 100% means all; and 0% means none.
func (s Share) percent() string {
	whole := min(s.SiteBytes*100/max(s.Bytes, 1), 100)
	if whole == 0 && s.SiteBytes > 0 {
		return "<1%"
	}
	return fmt.Sprintf("%d%%", whole)
}

// largest returns at most n shares; the last sums those that do not fit.
func largest(shares []Share, n int) []Share {
	if len(shares) <= n {
		return shares
	}
	rest := Share{Name: words.Number(len(shares)-n+1) + " others"}
	for _, s := range shares[n-1:] {
		rest.Files += s.Files
		rest.Bytes += s.Bytes
		rest.SiteBytes += s.SiteBytes
		rest.Sites += s.Sites
		rest.Unreviewed += s.Unreviewed
		rest.Findings += s.Findings
	}
	return append(shares[:n-1:n-1], rest)
}

// folders returns the top folders, named as paths.
func folders(c Coverage) []Share {
	named := slices.Clone(c.Folders)
	for i := range named {
		named[i].Name += "/"
	}
	return named
}

// noRuleText says plainly which languages have source but no rule.
func noRuleText(c Coverage) string {
	var languages []string
	files := 0
	for _, s := range c.Languages {
		if s.NoRule {
			languages = append(languages, s.Name)
			files += s.Files
		}
	}
	if len(languages) == 0 {
		return ""
	}
	return fmt.Sprintf("There is no rule for %s (%s), so this scan says little about that code.", names(languages, maxShares), words.Count(files, "file"))
}

// chartRow is a line of the blind-spot chart, in aligned columns.
type chartRow struct{ name, inside, outside, percent, note string }

// charts draws the languages and the folders for a fixed-width font.
func charts(c Coverage) [][]chartRow {
	const barWidth, maxName = 16, 28
	var all [][]chartRow
	nameWidth := 0
	for _, shares := range [][]Share{c.Languages, folders(c)} {
		var rows []chartRow
		for _, s := range largest(shares, maxShares) {
			filled := int(s.fraction() * barWidth)
			if s.SiteBytes > 0 {
				filled = max(filled, 1)
			}
			row := chartRow{
				name:    clip(inert.Line(s.Name), maxName),
				inside:  strings.Repeat("━", filled),
				outside: strings.Repeat("┄", barWidth-filled),
				percent: fmt.Sprintf("%4s", s.percent()),
				note:    "of " + words.Size(s.Bytes),
			}
			if s.NoRule {
				row.note += ", no rule"
			}
			nameWidth = max(nameWidth, cells(row.name))
			rows = append(rows, row)
		}
		if len(rows) > 0 {
			all = append(all, rows)
		}
	}
	for _, rows := range all {
		for i := range rows {
			rows[i].name = pad(rows[i].name, nameWidth)
		}
	}
	return all
}
