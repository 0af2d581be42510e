package scan

import (
	"slices"

	"canvass/runtime"
	"canvass/runtime/tools"
	"canvass/scan/dismissal"
	"canvass/scan/finding"
	"canvass/scan/review"
)

// The files that a scan adds to its run's folder.
const (
	ReportFile = "report.json"
	trailFile  = "trail.json"
)

// TrailVersion is the version of [Trail].
const TrailVersion = 1

// Trail is how a scan came to its report: who looked at what, and why.
type Trail struct {
	Version int          `json:"version"`
	Shards  []ShardTrail `json:"shards"`

	// Unsharded are the sites that no agent is asked about.
	Unsharded []SiteTrail `json:"unsharded,omitempty"`

	// Ratings holds, by path, the first line, the last line and the rating of each block that the skim rated.
	Ratings map[string][][3]int `json:"ratings,omitempty"`

	// Findings holds, by id, what would dismiss each finding.
	Findings map[string]dismissal.Entry `json:"findings"`
}

// ShardTrail is the history of one shard in one run.
type ShardTrail struct {
	Scan    string          `json:"scan"`
	Sites   []SiteTrail     `json:"sites"`
	Miss    runtime.Cause   `json:"miss,omitempty"`
	Changed []string        `json:"changed,omitempty"` // the evidence that no longer held
	Answers []review.Answer `json:"answers,omitempty"`
}

// SiteTrail is one site and its fate.
type SiteTrail struct {
	ID      string   `json:"id,omitempty"`
	Path    string   `json:"path"`
	Name    string   `json:"name,omitempty"`
	Line    int      `json:"line"`
	EndLine int      `json:"endLine"`
	Rules   []string `json:"rules"`
	Code    string   `json:"code"` // as in [dismissal.Entry]
	Fate    string   `json:"fate"`
	Reason  string   `json:"reason,omitempty"`
	Rating  *int     `json:"rating,omitempty"`
	Why     string   `json:"why,omitempty"` // the skim's reason for picking it

	Revisited bool `json:"revisited,omitempty"` // for a finding that it was known to hold
}

// Waiver is the entry that would waive the site.
func (s SiteTrail) Waiver() dismissal.Entry {
	return dismissal.Entry{Path: s.Path, Within: s.Name, Code: s.Code}
}

func siteTrail(s review.Outcome) SiteTrail {
	return SiteTrail{ID: s.ID, Path: s.Path, Name: s.Name, Line: s.Line, EndLine: s.EndLine, Rules: s.Rules(), Code: s.Code(), Fate: string(s.Fate), Reason: s.Reason, Rating: ratingOf(s.Site), Why: s.Why, Revisited: s.Revisited}
}

func shardTrail(shard *review.Shard) ShardTrail {
	trail := ShardTrail{Scan: shard.Scan.Name, Miss: shard.Miss(), Answers: shard.Answers()}
	for _, s := range shard.Sites {
		trail.Sites = append(trail.Sites, siteTrail(shard.Outcome(s)))
	}
	for _, stale := range shard.Stale() {
		if changed := tools.Describe(stale.Broken); !slices.Contains(trail.Changed, changed) {
			trail.Changed = append(trail.Changed, changed)
		}
	}
	return trail
}

// addShards lists one review's shards. The answers of later passes go with their sites' first shards.
func (t *Trail) addShards(shards []*review.Shard) {
	first := map[string]int{} // by a site's id
	for _, shard := range shards {
		var at []int
		for _, s := range shard.Sites {
			if shard.Pass == 1 {
				first[s.ID] = len(t.Shards)
			} else if !slices.Contains(at, first[s.ID]) {
				at = append(at, first[s.ID])
			}
		}
		for _, i := range at {
			t.Shards[i].Answers = append(t.Shards[i].Answers, shard.Answers()...)
		}
		if shard.Pass == 1 {
			t.Shards = append(t.Shards, shardTrail(shard))
		}
	}
}

func (w *work) saveTrail(findings []*finding.Finding) error {
	trail := Trail{Version: TrailVersion, Ratings: map[string][][3]int{}, Findings: map[string]dismissal.Entry{}}
	for s := range review.Outcomes(w.reviews) {
		if !s.NeedsAgent() {
			trail.Unsharded = append(trail.Unsharded, siteTrail(s))
		}
	}
	for _, r := range w.reviews {
		trail.addShards(r.Shards)
	}
	for _, skimmer := range w.skims {
		for _, f := range skimmer.Files {
			if ratings := skimmer.Ratings(f); len(ratings) > 0 {
				trail.Ratings[f.Path] = append(trail.Ratings[f.Path], ratings...)
			}
		}
	}
	for _, inFile := range finding.ByFile(finding.WithFolded(findings)) {
		for _, f := range inFile {
			trail.Findings[f.ID] = w.decisions.EntryFor(f)
		}
	}
	return w.run.Journal().Save(trailFile, trail)
}
