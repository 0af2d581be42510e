package scan

import (
	"cmp"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/reduce"
	"canvass/scan/report"
	"canvass/scan/review"
)

// estimate says what is left to pay for.
func (w *work) estimate() report.Estimate {
	left := review.Estimate(w.run, w.reviews...)
	cost := w.pending.Plus(left.Cost).Plus(reduce.Cost(w.run, left.Verifies))
	usage := cost.Usage()
	estimate := report.Estimate{
		Agent: w.run.Agent().Kind, Model: w.run.Model(runtime.Call{Role: agent.Map}).String(), Cap: w.run.Cap(), OverCap: w.run.OverCap(cost),
		Agents: cost.Agents, PromptBytes: int64(left.PromptBytes), InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, Misses: left.Misses,
	}
	if usage.Unpriced == 0 {
		estimate.USD = &usage.USD
	}
	return estimate
}

func (w *work) dryRun() *report.DryRun {
	dry := &report.DryRun{Version: report.Version, Scope: w.scope(), Estimate: w.estimate(), Coverage: w.coverage(nil, true), Rules: w.rules()}
	for _, r := range w.reviews {
		dry.Sites = slices.Grow(dry.Sites, len(r.Sites))
		for _, s := range r.Sites {
			if s.Unreadable == "" {
				dry.Sites = append(dry.Sites, report.Site{Path: s.Path, Line: s.Line, EndLine: s.EndLine, Rules: s.Rules(), Bytes: s.Bytes})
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
