package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/internal/parallel"
	"canvass/internal/words"
	"canvass/runtime/tools"
	"canvass/scan/change"
	"canvass/scan/review"
	"canvass/scan/site"
)

// A change pays for every shard that uses it directly, and for this many of each
// scan's that are up to [change.MaxCalls] away, the nearest first.
const maxIndirectShards = 32

// Narrow leaves a change to pay only for itself. A shard that the cache
// cannot answer stays in scope if the base does not have it, if the change broke
// the evidence of an earlier answer, or if calls lead from it to something that the
// change edits. The last makes the gate the same with a cold cache as with a warm one.
// The files that insist names are in scope whatever the change touches.
func (c *Change) Narrow(ctx context.Context, insist []string) (err error) {
	var reach *change.Reach
	var unrelated []*review.Shard
	for _, scan := range c.scans {
		unchanged := scan.unchangedShards(insist)
		if !slices.ContainsFunc(unchanged, func(shard *review.Shard) bool { return !shard.Done() }) {
			continue
		}
		if reach == nil {
			if reach, err = c.Trace(ctx, c.Head.Tree()); err != nil {
				return err
			}
		}
		far := outOfReach(reach, unchanged)
		unrelated = append(unrelated, slices.DeleteFunc(far, (*review.Shard).Done)...)
	}
	if len(unrelated) > 0 && len(reach.Untraced) > 0 {
		c.Remarks = append(c.Remarks, fmt.Sprintf("The change's effects were not traced past %s, such as %s. A cache from a full scan of the base covers the rest.",
			words.Count(len(reach.Untraced), "name"), strings.Join(reach.Untraced[:min(5, len(reach.Untraced))], ", ")))
	}
	return parallel.Each(ctx, parallel.Cores(), len(unrelated), func(i int) error {
		if !c.brokeEvidence(ctx, unrelated[i]) {
			unrelated[i].Wanted = nil
		}
		return nil
	})
}

// unchangedShards lists the shards that the base has too, and that nothing insists on.
func (s *Scan) unchangedShards(insist []string) []*review.Shard {
	atBase := map[cache.Digest]bool{}
	for _, shard := range s.AtBase.Shards {
		atBase[site.Subject(shard.Sites)] = true
	}
	return slices.DeleteFunc(slices.Clone(s.AtHead.Shards), func(shard *review.Shard) bool {
		return !atBase[site.Subject(shard.Sites)] || slices.ContainsFunc(shard.Sites, func(one *site.Site) bool {
			return len(one.Uses) > 0 && s.AtHead.Scan.FollowsChange() || slices.Contains(insist, one.Path)
		})
	})
}

// outOfReach returns the shards that a change does not pay for, and notes why for each of
// their sites that depends on it all the same. Cached shards count towards the
// bound, so that a second run asks for nothing more.
func outOfReach(reach *change.Reach, shards []*review.Shard) (far []*review.Shard) {
	type block struct {
		path  string
		lines [2]int
	}
	known := map[block]int{} // a block may have thousands of sites
	callsFrom := func(s *site.Site) int {
		key := block{s.Path, s.Block}
		if _, ok := known[key]; !ok {
			known[key] = reach.Calls(s.Path, s.Block[0], s.Block[1])
		}
		return known[key]
	}
	nearest := map[*review.Shard]int{}
	for _, shard := range shards {
		for _, s := range shard.Sites {
			if calls := callsFrom(s); calls > 0 && (nearest[shard] == 0 || calls < nearest[shard]) {
				nearest[shard] = calls
			}
		}
	}
	room := maxIndirectShards
	for _, shard := range slices.SortedStableFunc(slices.Values(shards), func(a, b *review.Shard) int { return nearest[a] - nearest[b] }) {
		reason := fmt.Sprintf("more than %d calls from the change", change.MaxCalls)
		switch calls := nearest[shard]; {
		case calls == 1:
			continue
		case calls == 0 || calls > change.MaxCalls:
		case room > 0:
			room--
			continue
		default:
			reason = fmt.Sprintf("past the nearest %d shards that use the change indirectly", maxIndirectShards)
		}
		far, shard.Beyond = append(far, shard), map[*site.Site]string{}
		for _, s := range shard.Sites {
			if callsFrom(s) > 0 {
				shard.Beyond[s] = reason
			}
		}
	}
	return far
}

// brokeEvidence reports whether some earlier agent on this shard would be told at
// the base what it was told then, and something else now.
func (c *Change) brokeEvidence(ctx context.Context, shard *review.Shard) bool {
	for _, stale := range shard.Stale() {
		for _, evidence := range stale.Evidence {
			if !tools.IsWhole(evidence) && !c.Head.Holds(ctx, evidence) && c.Base.Holds(ctx, evidence) {
				return true
			}
		}
	}
	return false
}
