// Package review takes shards through map and verify. Each shard goes through
// both before the next is begun, so a run that stops early has verified what it found.
package review

import (
	"cmp"
	"context"
	"slices"

	"canvass/internal/parallel"
	"canvass/runtime"
	"canvass/runtime/tools"
	"canvass/scan/change"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/scan/verify"
)

// Config says who reviews what.
type Config struct {
	Run   *runtime.Run
	Scan  *rules.Scan
	Tools *tools.Set // on the snapshot
	Notes *Notes     // nil remembers nothing
	Phase string     // shown in place of the stages' names, if it is not ""

	// AtBase is set for the base of a change, and Change for the change itself.
	AtBase bool
	Change *change.Change
}

// Review is one scan's work on one snapshot.
type Review struct {
	Config
	Verifier *verify.Verifier

	Sites   []*site.Site
	Skipped []report.Place
	Shards  []*Shard

	// Given are the findings that no mapping agent made. Those that are unverified and
	// not dismissed have their checks here, and their sites do not count towards coverage.
	Given  []*finding.Finding
	checks []*verify.Check

	// Of the findings outside their sites, joined has the ways in to faults that a shard
	// has confirmed by itself, and faults has the checks of the rest.
	joined map[*finding.Finding][]finding.Way
	faults []*verify.Check

	system string
}

// New returns a review with nothing in it.
func New(config Config) *Review {
	r := &Review{Config: config, system: prompt.System(instructions, config.Scan)}
	r.Verifier = verify.New(r.Run, r.Scan, r.Tools, r.phase("Verify"))
	return r
}

func (r *Review) phase(stage string) string {
	if r.AtBase {
		return "Base"
	}
	return cmp.Or(r.Phase, stage)
}

// AddSites shards some sites apart from all others.
func (r *Review) AddSites(sites []*site.Site) {
	r.AddPass(1, sites)
	r.Sites = append(r.Sites, sites...)
}

// AddPass shards sites for one pass. In a later one than the first, they are copies of
// the review's sites, whose agents know nothing of the other passes.
func (r *Review) AddPass(pass int, sites []*site.Site) {
	for _, group := range site.Split(sites) {
		r.Shards = append(r.Shards, &Shard{Review: r, Pass: pass, Sites: group, Wanted: site.Filter(group, func(s *site.Site) bool { return s.Waiver == nil })})
	}
}

// Findings lists what is known so far.
func (r *Review) Findings() []*finding.Finding { return append(r.made(), r.Given...) }

// Remember notes what the agents have found, for later reviews.
func (r *Review) Remember() { r.Notes.remember(r.Run.Journal().ID(), r.Tools.Tree(), r.made()) }

// Shards lists the shards of several reviews.
func Shards(reviews []*Review) (shards []*Shard) {
	for _, r := range reviews {
		shards = append(shards, r.Shards...)
	}
	return shards
}

// Recall takes from the cache whatever still holds for the reviews. It asks nobody.
func Recall(ctx context.Context, run *runtime.Run, reviews ...*Review) {
	var steps []func()
	for _, r := range reviews {
		for _, s := range r.Shards {
			steps = append(steps, func() { s.recall(ctx) })
		}
		groups := verify.Split(finding.Filter(r.Given, func(f *finding.Finding) bool { return f.IsUnverified() && f.Dismissal == nil }))
		r.checks = make([]*verify.Check, len(groups))
		for i, group := range groups {
			steps = append(steps, func() { r.checks[i] = r.Verifier.Recall(ctx, group) })
		}
	}
	_ = parallel.Each(context.WithoutCancel(ctx), run.Cache().Readers(), len(steps), func(i int) error {
		steps[i]()
		return nil
	})
	for _, r := range reviews {
		r.regroup(ctx)
	}
}

// Complete asks agents for what the reviews lack, the most urgent shards first.
func Complete(ctx context.Context, run *runtime.Run, reviews ...*Review) {
	if !run.HasAgent() {
		return
	}
	open := slices.DeleteFunc(Shards(reviews), (*Shard).Done)
	urgencies := make(map[*Shard]int, len(open))
	for _, s := range open {
		urgencies[s] = urgency(s)
	}
	slices.SortStableFunc(open, func(a, b *Shard) int { return cmp.Compare(urgencies[b], urgencies[a]) })
	run.Each(ctx, reviews[0].phase("Map"), "shards", len(open), func(i int) bool {
		open[i].complete(ctx)
		return open[i].Done()
	})
	for _, r := range reviews {
		if len(open) > 0 {
			r.regroup(ctx)
		}
		for _, check := range r.faults {
			check.NoteReuse()
		}
	}
	checks := openChecks(reviews)
	run.Each(ctx, reviews[0].phase("Verify"), "shards", len(checks), func(i int) bool {
		checks[i].Complete(ctx, checks[i].Findings)
		return checks[i].Done()
	})
}

// openChecks lists the checks outside the shards that have something left to ask.
func openChecks(reviews []*Review) (checks []*verify.Check) {
	for _, r := range reviews {
		checks = slices.Concat(checks, r.checks, r.wantedFaults())
	}
	return slices.DeleteFunc(checks, (*verify.Check).Done)
}

// NoteReuse journals the answers that came from the cache.
func (r *Review) NoteReuse() {
	for _, s := range r.Shards {
		s.noteReuse()
	}
	for _, check := range r.checks {
		check.NoteReuse()
	}
}

// Unfinished counts the shards and checks that have something left to ask.
func (r *Review) Unfinished() int {
	return len(slices.DeleteFunc(slices.Clone(r.Shards), (*Shard).Done)) + len(openChecks([]*Review{r}))
}

// urgency orders shards so that a cap cuts off the least important: changed code
// first, what failed before last, and within those the riskiest. Each pass waits for the one before.
func urgency(shard *Shard) int {
	urgency := 0
	for _, s := range shard.Sites {
		risk := s.Risk(shard.Scan)
		if s.Edit != nil {
			risk += 10 * site.MaxRisk
		}
		urgency = max(urgency, risk)
	}
	switch shard.Miss() {
	case runtime.NewCode, runtime.Evidence:
		urgency += 2 * site.MaxRisk
	case runtime.Rule, runtime.OtherModel:
		urgency += site.MaxRisk
	}
	return urgency - shard.Pass*100*site.MaxRisk
}
