package journal

import "fmt"

// Group is the calls of one phase.
type Group struct {
	Phase string // "" for the calls that are in none
	Calls []*Call

	// Counts says where the calls stand. Started and Unreported are not set.
	Counts Counts
}

// Groups sorts calls into phases, which keep their order. A phase with no call is kept.
func Groups(phases []string, calls []*Call) []Group {
	groups, index := make([]Group, len(phases)), make(map[string]int, len(phases))
	for i, phase := range phases {
		groups[i].Phase, index[phase] = phase, i
	}
	for _, call := range calls {
		i, known := index[call.Phase]
		if !known {
			i, index[call.Phase] = len(groups), len(groups)
			groups = append(groups, Group{Phase: call.Phase})
		}
		groups[i].Calls = append(groups[i].Calls, call)
		*groups[i].Counts.of(call.Status)++
	}
	return groups
}

// Groups is the latest attempt's calls by phase, and then all earlier ones as a group of their own.
func (v *View) Groups() []Group {
	groups := Groups(v.Phases, v.Current())
	if v.Calls.Earlier > 0 {
		groups = append(groups, Group{Phase: "Before the resume", Calls: v.List[:v.Calls.Earlier]})
	}
	return groups
}

// Answered counts the calls that have a result, paid for or reused.
func (c Counts) Answered() int { return c.Done + c.Reused }

// Total counts the calls of the latest attempt.
func (c Counts) Total() int { return c.Queued + c.Running + c.Failed + c.Stopped + c.Answered() }

// Ended says in words how the calls that are over have ended.
func (c Counts) Ended() string {
	text := fmt.Sprintf("%d done, %d failed, %d reused", c.Done, c.Failed, c.Reused)
	if c.Stopped > 0 {
		text += fmt.Sprintf(", %d stopped", c.Stopped)
	}
	return text
}
