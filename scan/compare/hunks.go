package compare

import (
	"slices"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
)

// touch gives each site its diff, and returns the removed lines that none took.
func touch(file *change.File, sites []*site.Site, removals []change.Removal) (rest []change.Removal) {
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
		s.Edit = file.Edit(s.Line, file.After.Source()[s.Offset(file.After):][:s.Bytes], fitting)
		rest = append(rest, over...)
	}
	return rest
}

// siteAt finds the first of one file's sites that holds a line, or returns -1.
func siteAt(sites []*site.Site, line int) int {
	at, _ := slices.BinarySearchFunc(sites, line, func(s *site.Site, line int) int { return s.EndLine - line })
	if at == len(sites) || sites[at].Line > line {
		return -1
	}
	return at
}

// hunkSites covers what the change does to a file outside its signals' sites.
func hunkSites(scan *rules.Scan, file *change.File, asked []*site.Site, removals []change.Removal) []*site.Site {
	var signals []shard.Signal
	for line := 1; file.After != nil && line <= file.After.Lines(); line++ {
		if !file.Adds(line, line) {
			continue
		}
		signal := shard.Signal{Line: line, Rule: rules.ChangeRule}
		length := len(file.After.Text(line, line))
		at := siteAt(asked, line)
		if at >= 0 && asked[at].Offset(file.After)+asked[at].Bytes >= file.After.Offset(line)+length && (asked[at].Line < line || asked[at].Column == 0) {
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
	var sites []*site.Site
	if len(signals) > 0 {
		for _, s := range site.Around(scan, file.After, signals) {
			s.ID = cache.Sum(rules.ChangeRule, s.ID).String()[:len(s.ID)] // a signal's site may have the same text
			sites = append(sites, s)
		}
	}
	removals = touch(file, sites, removals)
	sites = slices.DeleteFunc(sites, func(s *site.Site) bool { return s.Edit == nil })

	// What was removed with nothing left of it is a site with no text.
	seen := map[string]string{}
	for len(removals) > 0 {
		var fitting []change.Removal
		fitting, removals = change.Fit(removals)
		edit := file.Edit(0, "", fitting)
		seen[edit.Diff] += "+"
		sites = append(sites, textlessSite(file.Name(), edit, seen[edit.Diff]))
	}
	return sites
}

// factSites shows how the files' names, modes and link targets changed, and the
// excluded code that a link now brings into use.
func factSites(scan *rules.Scan, head *source.Tree, files []*change.File) (sites []*site.Site) {
	linked := map[string]bool{}
	for _, file := range files {
		if file.Skip != selectq.Symlink {
			continue
		}
		target := change.Linked(head, file.Path)
		if doc, err := head.Doc(target); err == nil && doc.Language().Source && scan.ExcludedByGuess(target) && !linked[target] {
			linked[target] = true
			sites = append(sites, hunkSites(scan, change.Added(doc), nil, nil)...)
		}
	}
	for _, edit := range change.FactEdits(files) {
		sites = append(sites, textlessSite(edit.Removed[0].Path, edit, ""))
	}
	return sites
}

// textlessSite is a site that is only a diff. Occurrence tells equal diffs apart.
func textlessSite(path string, edit *change.Edit, occurrence string) *site.Site {
	sum, line := cache.Sum(path, edit.Diff, occurrence).String(), edit.Removed[0].Near
	return &site.Site{ID: sum[:16], Sum: sum, Path: path, Line: line, EndLine: line, Asks: []string{rules.ChangeRule}, Edit: edit}
}
