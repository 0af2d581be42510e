package runtime

import (
	"sync/atomic"

	"canvass/runtime/agent"
)

// Portion is a share of what a run's caps left when it was set aside, for work that must
// leave the rest to other work. It is safe for concurrent use.
type Portion struct {
	queue  *Queue
	share  float64
	before Spent
	grace  atomic.Bool // one agent is admitted whatever it costs
	ranOut atomic.Bool
}

// NewPortion sets a share aside. With atLeastOne, it is never too small for one agent.
func NewPortion(r *Run, share float64, atLeastOne bool) *Portion {
	p := &Portion{queue: r.Queue, share: share, before: r.Queue.Spent()}
	p.grace.Store(atLeastOne)
	return p
}

// refusalLocked refuses an agent if it and those at work are likely to overdraw the portion, and
// after that refuses all. The queue asks before it admits one, so none that is refused counts against a cap.
func (p *Portion) refusalLocked(next *account) *agent.Error {
	if p == nil || p.grace.Swap(false) || !p.RanOut() && p.holdsLocked(next) {
		return nil
	}
	p.ranOut.Store(true)
	return agent.Errorf(agent.Capped, "the rest of the run's cap was kept for the sites that wait; run it again to go on")
}

// RanOut reports whether a call has been refused.
func (p *Portion) RanOut() bool { return p.ranOut.Load() }

func (p *Portion) holdsLocked(next *account) bool {
	q := p.queue
	before, promised := q.purse.used(p.before.Usage), q.purse.used(q.spent.Usage)+next.needs()
	for _, working := range q.purse.working {
		promised += working.needs()
	}
	within := func(now, before, limit int) bool { return float64(now+1-before) <= p.share*float64(limit-before)*whole }
	return promised-before <= p.share*(1-before)*whole &&
		within(q.spent.Agents, p.before.Agents, q.caps.Agents) && within(q.spent.Unreported, p.before.Unreported, q.caps.UnreportedAgents)
}
