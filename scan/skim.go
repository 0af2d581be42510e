package scan

import (
	"cmp"
	"slices"

	"canvass/internal/words"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/site"
	"canvass/scan/skim"
)

// skimShare is how much of the cap the skim may take while sites wait for a review.
const skimShare = 1.0 / 3

// newSkim returns the skim of a review's scan, or nil if it has none.
func (w *work) newSkim(r *review.Review) *skim.Source {
	if !w.Skim || w.All || r.Scan.Skim == "" {
		return nil
	}
	config := skim.Config{Head: w.Head, Owns: w.Part.owns, Portion: w.portion, MemoDir: w.MemoDir, Root: w.Repo.Root()}
	if w.change != nil {
		config.Change = w.change.Change
	}
	if r.Notes != nil {
		config.HasFinding = func(path string) func(*site.Site, string, []site.Site) bool {
			return r.Notes.Skimmed(r.Scan.Name, path)
		}
	}
	return &skim.Source{Config: config}
}

// addPasses has the sites with the highest rating reviewed again, as often as the options ask.
func (w *work) addPasses(r *review.Review, skimmer *skim.Source) {
	if skimmer == nil {
		return
	}
	highest := site.Filter(r.Sites, func(s *site.Site) bool { return s.Rating == site.MaxRating })
	for pass := 2; pass <= w.Passes; pass++ {
		copies := make([]*site.Site, len(highest))
		for i, s := range highest {
			copies[i] = new(*s)
			copies[i].Region, copies[i].Apart = skimmer.Region(s.Path), false // only the part that skims it knows its rating
		}
		r.AddPass(pass, copies)
	}
}

// passesLeft says how many shards of the later passes are unfinished, or is empty.
func (w *work) passesLeft() []string {
	left := slices.DeleteFunc(review.Shards(w.reviews), func(s *review.Shard) bool { return s.Pass == 1 || s.Done() })
	if len(left) == 0 {
		return nil
	}
	return []string{"The later passes left " + words.Count(len(left), "shard") + " unfinished."}
}

func (w *work) skimPaused() bool { return w.portion.RanOut() }

// activeSkims are those of the scans that have one.
func (w *work) activeSkims() []*skim.Source {
	return slices.DeleteFunc(slices.Clone(w.skims), func(s *skim.Source) bool { return s == nil })
}

// unrated lists the files with blocks that should have been skimmed, the most exposed first.
func (w *work) unrated() (places []report.Place) {
	exposure := map[string]int{}
	for i, skimmer := range w.skims {
		if skimmer == nil {
			continue
		}
		for _, f := range skimmer.Files {
			if _, listed := exposure[f.Path]; f.Gap != "" && !listed {
				places, exposure[f.Path] = append(places, report.Place{Path: f.Path, Reason: f.Gap}), w.Scans[i].Exposure(f.Path)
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
	for _, skimmer := range w.activeSkims() {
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
	return total
}

// skimState says whether a skim ran, or else whether one would add sites, and to the security scan.
func (w *work) skimState() (state report.SkimState, security bool) {
	if len(w.activeSkims()) > 0 {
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
