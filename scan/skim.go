package scan

import (
	"cmp"
	"slices"

	"canvass/internal/words"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/scan/skim"
)

// skims are those of the scans that have one.
type skims []scanSkim

type scanSkim struct {
	*skim.Source
	scan *rules.Scan
}

// passesLeft says how many shards of the later passes are unfinished, or is empty.
func passesLeft(reviews []*review.Review) []string {
	left := slices.DeleteFunc(review.Shards(reviews), func(s *review.Shard) bool { return s.Pass == 1 || s.Done() })
	if len(left) == 0 {
		return nil
	}
	return []string{"The later passes left " + words.Count(len(left), "shard") + " unfinished."}
}

// unrated lists the files with blocks that should have been skimmed, the most exposed first.
func (skims skims) unrated() (places []report.Place) {
	exposure := map[string]int{}
	for _, skimmer := range skims {
		for _, f := range skimmer.Files {
			if _, listed := exposure[f.Path]; f.Gap != "" && !listed {
				places, exposure[f.Path] = append(places, report.Place{Path: f.Path, Reason: f.Gap}), skimmer.scan.Exposure(f.Path)
			}
		}
	}
	slices.SortStableFunc(places, func(a, b report.Place) int { return exposure[b.Path] - exposure[a.Path] })
	return places
}

// source counts every byte of source once: as reviewed, or else as skimmed, or else as unread.
// Reviewed holds the sites that have a verdict, by path.
func (w *work) source(reviewed map[string][]*site.Site, skipped []report.Place) (total report.Source) {
	rated := map[string]int64{}
	for _, skimmer := range w.skims {
		for _, f := range skimmer.Files {
			if f.Rated > rated[f.Path] {
				rated[f.Path] = f.Rated
			}
		}
	}
	for _, file := range w.files {
		for len(skipped) > 0 && skipped[0].Path < file.Path {
			skipped = skipped[1:]
		}
		if len(skipped) > 0 && skipped[0].Path == file.Path || !skim.IsSource(w.Head, file) {
			continue
		}
		all, unrated := bytesOf(reviewed[file.Path])
		file.Size = w.Head.Size(file)
		all = min(all, file.Size)
		read := min(max(all, rated[file.Path]+unrated), file.Size)
		total.Bytes, total.Reviewed, total.Skimmed, total.Unread = total.Bytes+file.Size, total.Reviewed+all, total.Skimmed+read-all, total.Unread+file.Size-read
	}
	total.Skim, total.Security = w.skimState()
	if total.SmallSites = review.SitesBySmall(w.reviews); total.SmallSites > 0 {
		total.SmallModel = w.run.Models.Small().String()
	}
	return total
}

// skimState says whether a skim ran, or else whether one would add sites, and to the security scan.
func (w *work) skimState() (state report.SkimState, security bool) {
	if len(w.skims) > 0 {
		return report.SkimOn, false
	}
	for _, scan := range w.Scans {
		switch {
		case w.All, len(w.Rules) > 0, w.change != nil && scan.Changes:
			continue
		case scan.Skim != "":
			state = report.SkimOff
		case scan.AsksByPattern():
			state = cmp.Or(state, report.SkimNone)
		}
		security = security || scan.Security
	}
	return state, security
}

// bytesOf adds up one file's sites, and those of them that have no rating. Code that two sites show counts once.
func bytesOf(sites []*site.Site) (all, unrated int64) {
	slices.SortFunc(sites, func(a, b *site.Site) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column, b.Bytes-a.Bytes) })
	var last *site.Site
	for _, s := range sites {
		if last != nil && s.EndLine <= last.EndLine && (s.Column == 0 || s.Line != last.Line || s.Column < last.Column+last.Bytes) {
			continue
		}
		last, all = s, all+int64(s.Bytes)
		if !s.Rated {
			unrated += int64(s.Bytes)
		}
	}
	return all, unrated
}
