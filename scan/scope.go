package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/internal/parallel"
	"canvass/runtime/tools"
	"canvass/scan/change"
	"canvass/scan/report"
)

// A change pays for every shard that uses it directly, and for this many of each
// scan's that are up to [change.MaxCalls] away, the nearest first.
const maxIndirectShards = 32

// narrowScope leaves a change to pay only for itself. A shard that the cache
// cannot answer stays in scope if the base does not have it, if the change broke
// the evidence of an earlier answer, or if calls lead from it to something that the
// change edits. The last makes the gate the same with a cold cache as with a warm one.
func (p *Plan) narrowScope(ctx context.Context) (err error) {
	var reach *change.Reach
	var unrelated []*review
	for _, w := range p.sweeps {
		unchanged := w.unchangedReviews(p.options.Insist)
		if !slices.ContainsFunc(unchanged, func(v *review) bool { return !v.done() }) {
			continue
		}
		if reach == nil {
			if reach, err = p.change.Trace(ctx, p.head.tree); err != nil {
				return err
			}
		}
		var far []*review
		far, w.beyondReach = outOfReach(reach, unchanged)
		unrelated = append(unrelated, slices.DeleteFunc(far, (*review).done)...)
	}
	if len(unrelated) > 0 && len(reach.Untraced) > 0 {
		p.remarks = append(p.remarks, fmt.Sprintf("The change's effects were not traced past %s, such as %s. A cache from a full scan of the base covers the rest.",
			report.Count(len(reach.Untraced), "name"), strings.Join(reach.Untraced[:min(5, len(reach.Untraced))], ", ")))
	}
	return parallel.Each(ctx, parallel.Cores(), len(unrelated), func(i int) error {
		if !p.brokeEvidence(ctx, unrelated[i]) {
			unrelated[i].wanted = nil
		}
		return nil
	})
}

// unchangedReviews lists the shards that the base has too, and that nothing insists on.
func (w *sweep) unchangedReviews(insist []string) []*review {
	atBase := map[cache.Digest]bool{}
	for _, v := range w.baseReviews {
		atBase[subjectOf(v.sites)] = true
	}
	return slices.DeleteFunc(slices.Clone(w.reviews), func(v *review) bool {
		return !atBase[subjectOf(v.sites)] || slices.ContainsFunc(v.sites, func(s *site) bool {
			return len(s.Uses) > 0 && w.scan.FollowsChange() || slices.Contains(insist, s.Path)
		})
	})
}

// outOfReach returns the shards that a change does not pay for, and why for each of
// their sites that depends on it all the same. Cached shards count towards the
// bound, so that a second run asks for nothing more.
func outOfReach(reach *change.Reach, reviews []*review) (far []*review, beyond map[*site]string) {
	type block struct {
		path  string
		lines [2]int
	}
	known := map[block]int{} // a block may have thousands of sites
	callsFrom := func(s *site) int {
		key := block{s.Path, s.Block}
		if _, ok := known[key]; !ok {
			known[key] = reach.Calls(s.Path, s.Block[0], s.Block[1])
		}
		return known[key]
	}
	nearest := map[*review]int{}
	for _, v := range reviews {
		for _, s := range v.sites {
			if calls := callsFrom(s); calls > 0 && (nearest[v] == 0 || calls < nearest[v]) {
				nearest[v] = calls
			}
		}
	}
	beyond = map[*site]string{}
	room := maxIndirectShards
	for _, v := range slices.SortedStableFunc(slices.Values(reviews), func(a, b *review) int { return nearest[a] - nearest[b] }) {
		reason := fmt.Sprintf("more than %d calls from the change", change.MaxCalls)
		switch calls := nearest[v]; {
		case calls == 1:
			continue
		case calls == 0 || calls > change.MaxCalls:
		case room > 0:
			room--
			continue
		default:
			reason = fmt.Sprintf("past the nearest %d shards that use the change indirectly", maxIndirectShards)
		}
		far = append(far, v)
		for _, s := range v.sites {
			if callsFrom(s) > 0 {
				beyond[s] = reason
			}
		}
	}
	return far, beyond
}

// brokeEvidence reports whether some earlier agent on this shard would be told at
// the base what it was told then, and something else now.
func (p *Plan) brokeEvidence(ctx context.Context, v *review) bool {
	for _, stale := range v.stale() {
		for _, evidence := range stale.Evidence {
			if !tools.IsWhole(evidence) && !p.head.tools.Holds(ctx, evidence) && p.base.tools.Holds(ctx, evidence) {
				return true
			}
		}
	}
	return false
}
