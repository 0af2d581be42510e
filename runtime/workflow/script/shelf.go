package script

import (
	"context"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
)

// shelf is an independent call's place in the cache.
type shelf struct {
	run   *runtime.Run
	key   cache.Key
	found *cache.Entry // the newest whose evidence holds
	stale *runtime.Stale

	// An agent that could write works at the live desk, which leaves no evidence.
	// If it writes nothing, its result holds for the whole snapshot that it began on.
	whole *cache.Evidence
}

func (a *attempt) shelfFor(ctx context.Context, c *call) (*shelf, error) {
	box, err := a.Desk.Box(ctx)
	if err != nil {
		return nil, err
	}
	s, commit := &shelf{run: a.Real}, ""
	switch {
	case c.isolated: // it sees one commit, which is in its key
		commit, err = a.head()
	case c.Permission == agent.Read:
		c.Tools = box
	default:
		s.whole = new(box.Whole())
	}
	s.key = a.Real.Key(cache.Sum("script", c.Key, c.Permission.String(), commit), c.Call)
	valid, stale := a.Real.Lookup(ctx, s.key, box)
	if len(valid) > 0 {
		s.found = &valid[len(valid)-1]
	} else if len(stale) > 0 {
		s.stale = &stale[len(stale)-1]
	}
	return s, err
}

// put stores a result, unless the agent did more than read. What a shell does
// outside the work tree cannot always be seen.
func (s *shelf) put(ctx context.Context, c *call, result runtime.Result) error {
	if result.Wrote || c.Permission == agent.Shell {
		return nil
	}
	if s.whole != nil {
		if now, err := c.Desk.Box(ctx); err != nil || !now.Holds(ctx, *s.whole) {
			return nil
		}
		result.Evidence = []cache.Evidence{*s.whole}
	}
	return s.run.Store(s.key, result)
}

func (s *shelf) whyEmpty() string {
	if s.stale != nil {
		return "what it read has changed: " + tools.Describe(s.stale.Broken)
	}
	return "the cache no longer has it for this agent, model and permission"
}
