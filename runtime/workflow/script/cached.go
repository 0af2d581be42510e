package script

import (
	"context"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
)

// cacheSlot is an independent call's place in the cache.
type cacheSlot struct {
	run      *runtime.Run
	key      cache.Key
	found    *cache.Entry // the newest whose evidence holds
	whyEmpty string

	// An agent that could write works in the live work tree, which leaves no evidence.
	// If it writes nothing, its result holds for the whole snapshot that it began on.
	whole *cache.Evidence
}

func (a *attempt) lookUpCache(ctx context.Context, c *call) (*cacheSlot, error) {
	toolset, err := a.Workdir.Set(ctx)
	if err != nil {
		return nil, err
	}
	s, commit := &cacheSlot{run: a.Real, whyEmpty: "the cache no longer has it for this agent, model and permission"}, ""
	switch {
	case c.isolated: // it sees one commit, which is in its key
		commit, err = a.head()
	case c.Permission == agent.Read:
		c.Tools = toolset
	default:
		s.whole = new(toolset.Whole())
	}
	s.key = a.Real.Results.Key(cache.Sum("script", c.Key, c.Permission.String(), commit), c.Call)
	valid, stale := a.Real.Results.Lookup(ctx, s.key, toolset)
	if len(valid) > 0 {
		s.found = &valid[len(valid)-1]
	} else if len(stale) > 0 {
		s.whyEmpty = "what it read has changed: " + tools.Describe(stale[len(stale)-1].Broken)
	}
	return s, err
}

// put stores a result, unless the agent did more than read. What a shell does
// outside the work tree cannot always be seen.
func (s *cacheSlot) put(ctx context.Context, c *call, result runtime.Result) error {
	if result.Wrote || c.Permission == agent.Shell {
		return nil
	}
	if s.whole != nil {
		if now, err := c.Workdir.Set(ctx); err != nil || !now.Holds(ctx, *s.whole) {
			return nil
		}
		result.Evidence = []cache.Evidence{*s.whole}
	}
	return s.run.Results.Store(s.key, result)
}
