package runtime

import (
	"sync"

	"canvass/runtime/agent"
)

// overflowsAtStart is how many calls that cannot be divided may overflow a model's
// context, with none answered, before the run or its skim stops.
const overflowsAtStart = 3

// contexts is what a run has learnt of its models' contexts, so that not every
// shard has to find out that it is too large.
type contexts struct {
	mu     sync.Mutex
	models map[string]*modelContext
}

type modelContext struct {
	tooLarge  int // the smallest prompt that overflowed, in bytes
	failure   *agent.Error
	overflows int
	answered  bool
}

func (c *contexts) of(model string) *modelContext {
	if c.models == nil {
		c.models = map[string]*modelContext{}
	}
	if c.models[model] == nil {
		c.models[model] = &modelContext{}
	}
	return c.models[model]
}

// knownOverflow is why a call is better divided than asked, if so.
func (s *session) knownOverflow() *agent.Error {
	c := &s.owner.contexts
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.of(s.model.Name); s.call.divisible && len(s.call.System)+len(s.call.Prompt) >= known.tooLarge {
		return known.failure
	}
	return nil
}

// noteOverflow learns from the end of a call.
func (s *session) noteOverflow(failure *agent.Error) {
	r := s.owner
	if failure != nil && !failure.Overflow {
		return
	}
	r.contexts.mu.Lock()
	defer r.contexts.mu.Unlock()
	known := r.contexts.of(s.model.Name)
	if failure == nil {
		known.answered = true
		return
	}
	r.overflowed.Do(func() { r.Warn(failure.Message) })
	// After the first turn, it may have been the tools' results that did not fit.
	if size := len(s.call.System) + len(s.call.Prompt); s.tries+s.toolCalls == 0 && (known.failure == nil || size < known.tooLarge) {
		known.tooLarge, known.failure = size, failure
	}
	if s.call.divisible {
		return
	}
	if known.overflows++; known.overflows >= overflowsAtStart && !known.answered {
		why := agent.Errorf(agent.Stopped, "even the smallest tasks do not fit: %s", failure.Message)
		r.Queue.update(func() { r.Queue.giveUpLocked(s.call.Spare, why) })
	}
}
