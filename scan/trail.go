package scan

import (
	"maps"
	"slices"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/scan/dismissal"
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

	// Findings holds, by id, what would dismiss each finding.
	Findings map[string]dismissal.Entry `json:"findings"`
}

// ShardTrail is the history of one shard in one run.
type ShardTrail struct {
	Scan    string        `json:"scan"`
	Sites   []SiteTrail   `json:"sites"`
	Miss    runtime.Cause `json:"miss,omitempty"`
	Changed []string      `json:"changed,omitempty"` // the evidence that no longer held
	Answers []AnswerTrail `json:"answers,omitempty"`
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
}

// Waiver is the entry that would waive the site.
func (s SiteTrail) Waiver() dismissal.Entry {
	return dismissal.Entry{Path: s.Path, Within: s.Name, Code: s.Code}
}

// AnswerTrail is one agent's part in a shard.
type AnswerTrail struct {
	Role   agent.Role   `json:"role"`
	Items  []string     `json:"items"` // the sites or findings that it answered for
	Origin cache.Origin `json:"origin"`
	Reused bool         `json:"reused"`
	Read   []string     `json:"read,omitempty"`

	saw []string
}

func answerTrail[V verdict | ruling](role agent.Role, answer *runtime.Answer[V]) AnswerTrail {
	trail := AnswerTrail{Role: role, Items: slices.Sorted(maps.Keys(answer.Verdicts)), Origin: answer.Origin, Reused: answer.Reused}
	for _, evidence := range answer.Evidence {
		trail.Read, trail.saw = append(trail.Read, tools.Describe(evidence)), append(trail.saw, evidence.Saw...)
	}
	return trail
}

func (v *review) trail() ShardTrail {
	trail := ShardTrail{Scan: v.scan.Name, Miss: v.miss()}
	for _, stale := range v.stale() {
		if changed := tools.Describe(stale.Broken); !slices.Contains(trail.Changed, changed) {
			trail.Changed = append(trail.Changed, changed)
		}
	}
	for i, part := range v.mapped.Parts {
		trail.Answers = append(trail.Answers, answerTrail(agent.Map, part))
		if c := v.checks[i]; c != nil {
			for _, verified := range c.answers.Parts {
				trail.Answers = append(trail.Answers, answerTrail(agent.Verify, verified))
			}
		}
	}
	return trail
}

func siteTrail(s *site, fate fate, reason string) SiteTrail {
	return SiteTrail{ID: s.ID, Path: s.Path, Name: s.Name, Line: s.Line, EndLine: s.EndLine, Rules: s.rules(), Code: s.code(), Fate: string(fate), Reason: reason}
}

func (p *Plan) saveTrail(findings []*finding) error {
	trail := Trail{Version: TrailVersion, Findings: map[string]dismissal.Entry{}}
	sites := map[*site]SiteTrail{}
	p.eachSite(func(s *site, fate fate, reason string) {
		if len(s.Asks) == 0 {
			trail.Unsharded = append(trail.Unsharded, siteTrail(s, fate, reason))
		} else {
			sites[s] = siteTrail(s, fate, reason)
		}
	})
	for _, v := range p.reviews() {
		shard := v.trail()
		for _, s := range v.sites {
			shard.Sites = append(shard.Sites, sites[s])
		}
		trail.Shards = append(trail.Shards, shard)
	}
	byFile(findings, func(_ string, findings []*finding) {
		for _, f := range findings {
			trail.Findings[f.ID] = p.namesOf(f).byCode
		}
	})
	return p.run.Journal().Save(trailFile, trail)
}
