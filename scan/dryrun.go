package scan

import (
	"cmp"
	"slices"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/reduce"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/site"
)

// estimate says what is left to pay for.
func (w *work) estimate() report.Estimate {
	unpicked := 0
	for _, skimmer := range w.skims {
		unpicked += skimmer.Likely
	}
	left := review.Estimate(w.run, unpicked, w.reviews...)
	var cost runtime.Cost
	var stages []report.Stage
	for _, stage := range []struct {
		role agent.Role
		runtime.Cost
	}{
		{agent.Plan, w.unplanned}, {agent.Profile, w.unprofiled}, {agent.Skim, w.unselected},
		{agent.Map, left.Map}, {agent.Map, left.SmallMap}, {agent.Verify, left.Verify}, {agent.Reduce, reduce.Cost(w.run, left.Verifies)},
	} {
		if stage.Agents > 0 {
			used := stage.Usage()
			cost, stages = cost.Plus(stage.Cost), append(stages, report.Stage{
				Name: string(stage.role), Model: stage.Model.String(),
				Agents: stage.Agents, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens, USD: dollars(used),
			})
		}
	}
	usage := cost.Usage()
	return report.Estimate{
		Agent: w.run.Agent().Kind, Model: w.run.Models.For(agent.Map).String(), Cap: w.run.Costs.Cap(), OverCap: w.run.Costs.OverCap(cost),
		Agents: cost.Agents, PromptBytes: int64(left.PromptBytes), InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, Misses: left.Misses,
		USD: dollars(usage), Stages: stages, UnpickedBytes: int64(unpicked),
	}
}

// dollars is nil if some of the usage has no price.
func dollars(usage journal.Usage) *float64 {
	if usage.Unpriced > 0 {
		return nil
	}
	return &usage.USD
}

func (w *work) dryRun() *report.DryRun {
	dry := &report.DryRun{Version: report.Version, Scope: w.scope(), Estimate: w.estimate(), Coverage: w.coverage(nil, true), Rules: rulesOf(w.reviews)}
	dry.Sites = make([]report.Site, 0, dry.Coverage.Sites)
	inScope := w.scopeOfChange()
	for _, r := range w.reviews {
		for _, s := range r.Sites {
			if s.Unreadable == "" && inScope(s) {
				dry.Sites = append(dry.Sites, report.Site{Path: s.Path, Line: s.Line, EndLine: s.EndLine, Rules: s.Rules(), Bytes: s.Bytes, Rating: ratingOf(s)})
			}
		}
	}
	slices.SortStableFunc(dry.Sites, func(a, b report.Site) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for _, shard := range review.Shards(w.reviews) {
		if shard.Miss() == "" {
			dry.CachedShards++
		}
		if shard.Miss() == "" || len(shard.Wanted) > 0 {
			dry.Shards++
		}
	}
	var partial string
	if w.Part.N != 0 {
		partial = "This dry run is partial: its shards and its estimate are of part " + dry.Scope.Part + " alone. The sites are those of all the parts."
	}
	dry.Notices = w.notices(partial)
	return dry
}

// scopeOfChange returns a test for the sites that a change touches or pays for. With no base, all pass.
func (w *work) scopeOfChange() func(*site.Site) bool {
	if w.change == nil {
		return func(*site.Site) bool { return true }
	}
	open := map[*site.Site]bool{}
	for _, shard := range slices.DeleteFunc(review.Shards(w.reviews), (*review.Shard).Done) {
		for _, s := range shard.Wanted {
			open[s] = true
		}
	}
	return func(s *site.Site) bool {
		return open[s] || s.Edit != nil || !s.NeedsAgent() && w.change.File(s.Path) != nil
	}
}
