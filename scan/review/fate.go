package review

import (
	"iter"
	"maps"
	"slices"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/scan/finding"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/scan/verify"
)

// Fate is how a site ended.
type Fate string

// The fates.
const (
	Reviewed   Fate = "reviewed"
	Cached     Fate = "cached"
	OutOfScope Fate = "out of scope"
	Unreviewed Fate = "unreviewed"
	Waived     Fate = "waived"
)

// Outcome is what became of one site, and why if it was not reviewed.
type Outcome struct {
	*site.Site
	Scan   *rules.Scan
	Fate   Fate
	Reason string
}

// Outcomes yields every site of some reviews.
func Outcomes(reviews []*Review) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		for _, r := range reviews {
			for _, s := range r.Sites {
				if !s.NeedsAgent() && !yield(r.unsharded(s)) {
					return
				}
			}
			for _, shard := range r.Shards {
				for _, s := range shard.Sites {
					if shard.Pass == 1 && !yield(shard.Outcome(s)) {
						return
					}
				}
			}
		}
	}
}

func (r *Review) unsharded(s *site.Site) Outcome {
	switch {
	case s.Unreadable == "": // exact rules need nobody
		return Outcome{s, r.Scan, Reviewed, ""}
	case s.Waiver != nil && s.Sum != "":
		return Outcome{s, r.Scan, Waived, *s.Waiver}
	}
	return Outcome{s, r.Scan, Unreviewed, "the file cannot be reviewed: " + string(s.Unreadable)}
}

// Outcome is the one place that decides what became of a site. Only a verdict
// that is at hand, with its findings checked or meant to be, counts as a review.
func (s *Shard) Outcome(of *site.Site) Outcome {
	unchecked := func(f *finding.Finding) bool { return f.Site.ID == of.ID && f.IsUnverified() }
	_, from := s.mapped.Verdict(of.ID)
	switch {
	case of.Waiver != nil:
		return Outcome{of, s.Scan, Waived, *of.Waiver}
	case of.Unreadable != "":
		return s.unsharded(of)
	case s.lost[of.ID] != nil:
		return Outcome{of, s.Scan, Unreviewed, s.lost[of.ID].Error()}
	case !s.wants(of) && (!s.Mapped(of) || slices.ContainsFunc(s.findings(), unchecked)):
		return Outcome{of, s.Scan, OutOfScope, s.Beyond[of]}
	case from != nil && from.Reused:
		return Outcome{of, s.Scan, Cached, ""}
	case s.Mapped(of):
		return Outcome{of, s.Scan, Reviewed, ""}
	case s.mapped.Failures[of.ID] != nil:
		return Outcome{of, s.Scan, Unreviewed, s.mapped.Failures[of.ID].Error()}
	case !s.Run.HasAgent():
		return Outcome{of, s.Scan, Unreviewed, "no agent"}
	}
	return Outcome{of, s.Scan, Unreviewed, "not asked yet"}
}

// Answer is one agent's part in a shard.
type Answer struct {
	Role   agent.Role   `json:"role"`
	Items  []string     `json:"items"` // the sites or findings that it answered for
	Origin cache.Origin `json:"origin"`
	Reused bool         `json:"reused"`
	Read   []string     `json:"read,omitempty"` // its look-ups, in words
	Saw    []string     `json:"-"`              // the files that they showed
}

// Answers lists who answered for the shard, and what each read.
func (s *Shard) Answers() []Answer {
	answers := describe(agent.Map, s.mapped)
	for _, check := range slices.Concat(s.checks, s.faults) {
		answers = append(answers, describe(agent.Verify, check.Answers)...)
	}
	return answers
}

func describe[V verdict | verify.Verdict](role agent.Role, all *runtime.Answers[V]) (answers []Answer) {
	for _, part := range all.Parts {
		answer := Answer{Role: role, Items: slices.Sorted(maps.Keys(part.Verdicts)), Origin: part.Origin, Reused: part.Reused}
		for _, evidence := range part.Evidence {
			answer.Read, answer.Saw = append(answer.Read, tools.Describe(evidence)), append(answer.Saw, evidence.Saw...)
		}
		answers = append(answers, answer)
	}
	return answers
}
