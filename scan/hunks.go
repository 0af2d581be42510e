package scan

import (
	"slices"

	"canvass/cache"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/shard"
)

// touch gives each site its diff, and returns the removed lines that none took.
func touch(file *change.File, sites []*site, removals []change.Removal) (rest []change.Removal) {
	owned := make([][]change.Removal, len(sites))
	for _, removal := range removals {
		if at := siteAt(sites, removal.Owner); at >= 0 {
			owned[at] = append(owned[at], removal)
		} else {
			rest = append(rest, removal)
		}
	}
	for i, s := range sites {
		fitting, over := change.Fit(owned[i])
		s.edit = file.Edit(s.Line, file.After.Source()[s.offset(file.After):][:s.Bytes], fitting)
		rest = append(rest, over...)
	}
	return rest
}

// siteAt finds the first of one file's sites that holds a line, or returns -1.
func siteAt(sites []*site, line int) int {
	at, _ := slices.BinarySearchFunc(sites, line, func(s *site, line int) int { return s.EndLine - line })
	if at == len(sites) || sites[at].Line > line {
		return -1
	}
	return at
}

// hunkSites covers what the change does to a file outside its signals' sites.
func (w *sweep) hunkSites(file *change.File, asked []*site, removals []change.Removal) []*site {
	var signals []shard.Signal
	for line := 1; file.After != nil && line <= file.After.Lines(); line++ {
		if !file.Adds(line, line) {
			continue
		}
		signal := shard.Signal{Line: line, Rule: rules.ChangeRule}
		length := len(file.After.Text(line, line))
		at := siteAt(asked, line)
		if at >= 0 && asked[at].offset(file.After)+asked[at].Bytes >= file.After.Offset(line)+length && (asked[at].Line < line || asked[at].Column == 0) {
			continue
		}
		for column := 0; length > shard.LongLine && column < length; column += shard.LongLine / 4 {
			signal.Columns = append(signal.Columns, column)
		}
		signals = append(signals, signal)
	}
	for _, removal := range removals {
		if removal.Owner != 0 && siteAt(asked, removal.Owner) < 0 {
			signals = append(signals, shard.Signal{Line: removal.Owner, Rule: rules.ChangeRule})
		}
	}
	var sites []*site
	if len(signals) > 0 {
		for _, s := range sitesAround(w.scan, file.After, signals) {
			s.ID = cache.Sum(rules.ChangeRule, s.ID).String()[:len(s.ID)] // a signal's site may have the same text
			sites = append(sites, &s)
		}
	}
	removals = touch(file, sites, removals)
	sites = slices.DeleteFunc(sites, func(s *site) bool { return s.edit == nil })

	// What was removed with nothing left of it is a site with no text.
	seen := map[string]string{}
	for len(removals) > 0 {
		var fitting []change.Removal
		fitting, removals = change.Fit(removals)
		edit := file.Edit(0, "", fitting)
		seen[edit.Diff] += "+"
		sum := cache.Sum(file.Name(), edit.Diff, seen[edit.Diff]).String()
		sites = append(sites, &site{ID: sum[:16], Sum: sum, Path: file.Name(), Line: fitting[0].Near, EndLine: fitting[0].Near, Asks: []string{rules.ChangeRule}, edit: edit})
	}
	return sites
}
