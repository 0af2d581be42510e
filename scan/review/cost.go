package review

import (
	"math"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/prompt"
	"canvass/scan/report"
)

// Until a shard is mapped, nobody knows whether it will need a verifier.
const shardsPerVerify = 4

// Left is what some shards still need.
type Left struct {
	Map, Verify runtime.Cost
	SmallMap    runtime.Cost // the ordinary shards
	PromptBytes int          // of the map stage
	Verifies    int
	Misses      report.Misses
}

// A shard of the skim's picks holds about this much code, and this much of headings, context and reasons.
const usualShardBytes, usualFrameBytes = 9500, 2500

// Estimate says what is left to pay for, if sites of that many more bytes are yet to be picked.
func Estimate(run *runtime.Run, unpicked int, reviews ...*Review) (left Left) {
	var maps, verifyBytes int
	var small, smallBytes float64
	if unpicked > 0 {
		maps = (unpicked + usualShardBytes/2) / usualShardBytes
		left.PromptBytes = min(unpicked, maps*usualShardBytes) + maps*(usualFrameBytes+len(reviews[0].system))
	}
	for _, check := range openChecks(reviews) {
		left.Verifies++
		verifyBytes += check.PromptBytes()
	}
	for _, s := range Shards(reviews) {
		if s.Done() {
			continue
		}
		countMiss(&left.Misses, s.Miss())
		if missing := s.unmapped(); len(missing) > 0 {
			size, chance := len(s.system)+prompt.Size(s.Scan, missing), s.chanceOfSmall(unpicked > 0)
			maps, left.PromptBytes = maps+1, left.PromptBytes+size
			small, smallBytes = small+chance, smallBytes+chance*float64(size)
		}
		for _, check := range s.checks {
			if len(s.unverified(check)) > 0 {
				left.Verifies++
				verifyBytes += check.PromptBytes()
			}
		}
	}
	likely, likelyBytes, known := run.Costs.LikelyVerifies(maps)
	if !known {
		likely, likelyBytes = (maps+shardsPerVerify-1)/shardsPerVerify, left.PromptBytes/shardsPerVerify/2
	}
	left.Verifies, verifyBytes = left.Verifies+likely, verifyBytes+likelyBytes
	calls := int(math.Round(small))
	size := int(smallBytes * float64(calls) / max(small, ordinaryShare))
	left.Map, left.SmallMap = run.Costs.Estimate(agent.Map, left.PromptBytes-size, maps-calls), run.Costs.EstimateSmall(size, calls)
	left.Verify = run.Costs.Estimate(agent.Verify, verifyBytes, left.Verifies)
	return left
}

func countMiss(misses *report.Misses, cause runtime.Cause) {
	switch cause {
	case runtime.Evidence:
		misses.Evidence++
	case runtime.Rule:
		misses.Rule++
	case runtime.OtherModel:
		misses.Model++
	case runtime.Unfinished:
		misses.Unfinished++
	default:
		misses.NewCode++
	}
}

// PromptBytes is about how large the prompt for all of a shard's sites is.
func (s *Shard) PromptBytes() int { return len(s.system) + prompt.Size(s.Scan, s.Sites) }
