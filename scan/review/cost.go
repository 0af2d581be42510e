package review

import (
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/prompt"
	"canvass/scan/report"
)

// Until a shard is mapped, nobody knows whether it will need a verifier.
const shardsPerVerify = 4

// Left is what some shards still need.
type Left struct {
	Cost        runtime.Cost
	PromptBytes int // of the map stage
	Verifies    int
	Misses      report.Misses
}

// Estimate says what is left to pay for.
func Estimate(run *runtime.Run, reviews ...*Review) (left Left) {
	var maps, verifyBytes int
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
			maps++
			left.PromptBytes += len(s.system) + prompt.Size(s.Scan, missing)
		}
		for _, check := range s.checks {
			if len(s.unverified(check)) > 0 {
				left.Verifies++
				verifyBytes += check.PromptBytes()
			}
		}
	}
	likely, likelyBytes, known := runtime.LikelyVerifies(run, maps)
	if !known {
		likely, likelyBytes = (maps+shardsPerVerify-1)/shardsPerVerify, left.PromptBytes/shardsPerVerify/2
	}
	left.Verifies, verifyBytes = left.Verifies+likely, verifyBytes+likelyBytes
	left.Cost = run.Estimate(agent.Map, left.PromptBytes, maps).Plus(run.Estimate(agent.Verify, verifyBytes, left.Verifies))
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
