package review

import (
	"context"
	"maps"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/site"
)

// A shard is ordinary if the skim has rated every site in it 0, and the skim's model
// then reviews it. Ratings have no say in how sites are sharded, so one that comes
// late, as after a cap, never makes a paid result miss.

// ordinaryShare is how many of the selectors' shards were ordinary, in a sample of real projects.
const ordinaryShare = 0.08

func (s *Shard) isOrdinary() bool {
	return !slices.ContainsFunc(s.Sites, func(one *site.Site) bool { return !one.Rated }) && s.mayBeOrdinary()
}

// mayBeOrdinary reports whether at most some missing ratings keep a shard from being ordinary.
// Only security's own rules count, since a 0 says nothing of a question that the skim was not asked.
func (s *Shard) mayBeOrdinary() bool {
	if !s.Scan.Security || s.Run.Models.Small() == (agent.Model{}) {
		return false
	}
	isUsers := func(id string) bool { return !s.Scan.Rule(id).IsBuiltin() }
	return !slices.ContainsFunc(s.Sites, func(one *site.Site) bool { return one.Rating > 0 || slices.ContainsFunc(one.Asks, isUsers) })
}

// trustsSmall is false on both sides of a change. Its author could steer the skim, and
// a bug that only one side's model sees would pass for new or for fixed.
func (r *Review) trustsSmall() bool { return r.Change == nil && !r.AtBase }

// recallMap prefers the usual model's verdicts to the small one's.
func (s *Shard) recallMap(ctx context.Context) *runtime.Answers[verdict] {
	usual := s.batch(agent.Model{})
	if !s.isOrdinary() {
		return usual.Recall(ctx, s.Run)
	}
	small := s.batch(s.Run.Models.Small())
	if s.trustsSmall() {
		return usual.Recall(ctx, s.Run, small.Key)
	}
	answers, lesser := usual.Recall(ctx, s.Run), small.Recall(ctx, s.Run)
	answers.Stale = append(answers.Stale, lesser.Stale...) // its evidence still shows what a change affects
	if !s.AtBase {
		return answers
	}
	for _, part := range lesser.Parts { // what it found at the base is old, though the usual model may miss it there
		maps.DeleteFunc(part.Verdicts, func(id string, v verdict) bool {
			_, known := answers.Verdict(id)
			return len(v.Findings) == 0 || known != nil
		})
		if len(part.Verdicts) > 0 {
			answers.Parts = append(answers.Parts, part)
		}
	}
	return answers
}

// BySmall reports whether a site's verdict is the small model's.
func (s *Shard) BySmall(one *site.Site) bool {
	if !one.Rated || one.Rating > 0 {
		return false
	}
	_, from := s.mapped.Verdict(one.ID)
	return from != nil && from.Origin.Model == s.Run.Models.Small().String() && s.isOrdinary()
}

// SitesBySmall counts the sites whose verdict is the small model's.
func SitesBySmall(reviews []*Review) (sites int) {
	for _, s := range Shards(reviews) {
		sites += len(site.Filter(s.Sites, s.BySmall))
	}
	return sites
}

// chanceOfSmall is how likely a shard is to go to the skim's model.
func (s *Shard) chanceOfSmall(skimPending bool) float64 {
	switch {
	case !s.trustsSmall():
	case s.isOrdinary():
		return 1
	case skimPending && s.mayBeOrdinary():
		return ordinaryShare
	}
	return 0
}
