// Package review takes shards through map and verify. Each shard goes through
// both before the next is begun, so a run that stops early has verified what it found.
package review

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"canvass/internal/parallel"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/tools"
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

	// AtBase is set for the base of a change, and OldPath for the change itself:
	// it gives the path that a file had before.
	AtBase  bool
	OldPath func(path string) string
}

// Review is one scan's work on one snapshot.
type Review struct {
	Config
	Verifier *verify.Verifier

	Sites   []*site.Site
	Skipped []report.Place
	Shards  []*Shard

	settled []*finding.Finding // those that came with no need of a verifier
	system  string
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
	return stage
}

// AddSites shards some sites apart from all others.
func (r *Review) AddSites(sites []*site.Site) {
	for _, group := range site.Split(sites) {
		r.Shards = append(r.Shards, &Shard{Review: r, Sites: group, Wanted: site.Filter(group, func(s *site.Site) bool { return s.Waiver == nil })})
	}
	r.Sites = append(r.Sites, sites...)
}

// AddFindings takes findings that no mapping agent made. The unverified ones get
// shards of their own, which need only the verifier.
func (r *Review) AddFindings(findings []*finding.Finding) {
	r.settled = append(r.settled, finding.Filter(findings, func(f *finding.Finding) bool { return !f.IsUnverified() })...)
	for _, group := range verify.Split(finding.Filter(findings, (*finding.Finding).IsUnverified)) {
		sites := finding.Sites(group)
		r.Shards = append(r.Shards, &Shard{Review: r, Sites: sites, Wanted: slices.Clone(sites), given: group})
		r.Sites = append(r.Sites, sites...)
	}
}

// Findings lists what is known so far. One that nobody verified is left out if it
// is out of scope, since it is not worth failing for.
func (r *Review) Findings() []*finding.Finding {
	var findings []*finding.Finding
	for _, s := range r.Shards {
		findings = append(findings, finding.Filter(s.findings(), func(f *finding.Finding) bool { return !f.IsUnverified() || s.wants(f.Site) })...)
	}
	return append(findings, r.settled...)
}

// Remember notes what the agents have found, for later reviews.
func (r *Review) Remember() {
	var made []*finding.Finding
	for _, s := range r.Shards {
		if s.given == nil {
			made = append(made, s.findings()...)
		}
	}
	r.Notes.remember(r.Run.Journal().ID(), made)
}

// Shards lists the shards of several reviews.
func Shards(reviews []*Review) (shards []*Shard) {
	for _, r := range reviews {
		shards = append(shards, r.Shards...)
	}
	return shards
}

// Recall takes from the cache whatever still holds for the shards. It asks nobody.
func Recall(ctx context.Context, run *runtime.Run, shards []*Shard) {
	workers := parallel.Cores()
	if run.Cache().IsRemote() {
		workers = 32
	}
	_ = parallel.Each(context.WithoutCancel(ctx), workers, len(shards), func(i int) error {
		shards[i].recall(ctx)
		return nil
	})
}

// Complete asks agents for what the shards lack, the most urgent first.
func Complete(ctx context.Context, run *runtime.Run, shards []*Shard) {
	open := slices.DeleteFunc(slices.Clone(shards), (*Shard).Done)
	if len(open) == 0 || !run.HasAgent() {
		return
	}
	urgencies := make(map[*Shard]int, len(open))
	for _, s := range open {
		urgencies[s] = urgency(s)
	}
	slices.SortStableFunc(open, func(a, b *Shard) int { return cmp.Compare(urgencies[b], urgencies[a]) })
	run.Emit(journal.Event{Type: journal.Phase, Message: open[0].phase("Map")})
	var mu sync.Mutex
	work := journal.Work{Unit: "shards", Total: len(open)}
	advance := func(by int) {
		mu.Lock()
		defer mu.Unlock()
		work.Done += by
		run.Emit(journal.Event{Type: journal.Progress, Work: &work})
	}
	advance(0)
	// Every shard is visited even after a stop, so that each site gets its reason.
	_ = parallel.Each(context.WithoutCancel(ctx), run.Jobs(), len(open), func(i int) error {
		open[i].complete(ctx)
		if open[i].Done() || ctx.Err() == nil && run.Halted() == nil {
			advance(1)
		}
		return nil
	})
}

// urgency orders shards so that a cap cuts off the least important: changed code
// first, what failed before last, and within those the gravest rules.
func urgency(shard *Shard) int {
	urgency := 0
	for _, s := range shard.Sites {
		risk := 0
		for _, id := range s.Asks {
			risk = max(risk, shard.Scan.Rule(id).Severity.Rank())
		}
		if s.Edit != nil {
			risk += 100
		}
		urgency = max(urgency, risk)
	}
	switch shard.Miss() {
	case runtime.NewCode, runtime.Evidence:
		urgency += 20
	case runtime.Rule, runtime.OtherModel:
		urgency += 10
	}
	return urgency
}
