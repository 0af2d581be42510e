package scan

import (
	"cmp"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/report"
)

const (
	// Until a shard is mapped, nobody knows whether it will need a verifier.
	shardsPerVerify = 4

	siteHeaderBytes = 100
)

// Estimate says what is left to pay for.
func (p *Plan) Estimate() report.Estimate {
	estimate := report.Estimate{Agent: p.run.Agent().Kind, Model: p.run.Model(runtime.Call{Role: agent.Map}).String(), Cap: p.run.Cap()}
	var maps, mapBytes, verifies, verifyBytes int
	for _, v := range p.reviews() {
		if v.done() {
			continue
		}
		*missCounter(&estimate.Misses, v.miss())++
		if missing := v.unmapped(); len(missing) > 0 {
			maps++
			mapBytes += len(v.mapSystem) + v.promptBytes(v.sitesWith(missing))
		}
		for _, c := range v.checks {
			if len(v.unverified(c)) > 0 {
				verifies++
				verifyBytes += len(v.verifySystem) + v.promptBytes(v.sitesOf(c.findings))
			}
		}
	}
	verifies += (maps + shardsPerVerify - 1) / shardsPerVerify
	verifyBytes += mapBytes / shardsPerVerify / 2
	cost := p.run.Estimate(agent.Map, mapBytes, maps).Plus(p.run.Estimate(agent.Verify, verifyBytes, verifies))
	if verifies > 0 {
		cost = cost.Plus(p.run.Estimate(agent.Reduce, len(systemPrompt(reducePrompt))+verifies*maxReduceDetail, 1))
	}
	usage := cost.Usage()
	estimate.Agents, estimate.PromptBytes, estimate.OverCap = cost.Agents, int64(mapBytes), p.run.OverCap(cost)
	estimate.InputTokens, estimate.OutputTokens = usage.InputTokens, usage.OutputTokens
	if usage.Unpriced == 0 {
		estimate.USD = &usage.USD
	}
	return estimate
}

func (v *review) promptBytes(sites []*site) int {
	size := 0
	for _, id := range askedRules(sites) {
		size += len(id) + len(ruleOf(v.scan, id).Ask)
	}
	for _, s := range sites {
		if size += siteHeaderBytes + s.Bytes; s.edit != nil && !s.edit.AllNew {
			size += len(s.edit.Diff)
		}
	}
	return size
}

func missCounter(misses *report.Misses, cause runtime.Cause) *int {
	switch cause {
	case runtime.Evidence:
		return &misses.Evidence
	case runtime.Rule:
		return &misses.Rule
	case runtime.OtherModel:
		return &misses.Model
	case runtime.Unfinished:
		return &misses.Unfinished
	default:
		return &misses.NewCode
	}
}

// DryRun says what the scan would do.
func (p *Plan) DryRun() *report.DryRun {
	dry := &report.DryRun{Version: report.Version, Scope: p.asked(), Estimate: p.Estimate(), Coverage: p.coverage(nil, true), Rules: p.rules()}
	for _, w := range p.sweeps {
		dry.Sites = slices.Grow(dry.Sites, len(w.sites))
		for _, s := range w.sites {
			dry.Sites = append(dry.Sites, report.PlannedSite{Path: s.Path, Line: s.Line, EndLine: s.EndLine, Rules: s.rules(), Bytes: s.Bytes})
		}
	}
	slices.SortStableFunc(dry.Sites, func(a, b report.PlannedSite) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for _, v := range p.reviews() {
		if v.miss() == "" {
			dry.CachedShards++
		}
		if v.miss() == "" || len(v.wanted) > 0 {
			dry.Shards++
		}
	}
	dry.Notices = p.notices("This dry run is partial: its shards and its estimate are of part " + dry.Scope.Part + " alone. The sites are those of all the parts.")
	return dry
}
