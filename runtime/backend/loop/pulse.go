package loop

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"canvass/runtime/agent"
)

// Pulse ends a context when a model has been silent for too long.
type Pulse struct {
	limit  time.Duration
	timer  *time.Timer // nil if there is no limit
	cancel context.CancelCauseFunc
	holds  atomic.Int64
	place  agent.Place // nil outside a request
}

// Watch returns a context whose cause, after a silence, is a time-out. Zero is no limit.
// A wait in the queue of a server that is serving others is no silence.
func Watch(ctx context.Context, limit time.Duration) (context.Context, *Pulse) {
	p := &Pulse{limit: limit, place: agent.PlaceOf(ctx)}
	ctx, p.cancel = context.WithCancelCause(ctx)
	if limit > 0 {
		p.timer = time.AfterFunc(math.MaxInt64, p.expire)
		p.timer.Reset(limit) // only now, since expire reads p.timer
	}
	return ctx, p
}

func (p *Pulse) expire() {
	var left time.Duration
	if p.place != nil {
		left = time.Until(p.place.Moved().Add(p.limit))
	}
	if left > 0 {
		p.timer.Reset(left)
	} else if p.holds.Load() == 0 {
		p.cancel(agent.Errorf(agent.TimedOut, "the model was silent for %s", p.limit))
	}
}

// Beat is a sign of life.
func (p *Pulse) Beat() {
	if p.place != nil {
		p.place.Served()
	}
	if p.timer != nil {
		p.timer.Reset(p.limit)
	}
}

// Hold excuses the model until release is called, as while it waits for a tool.
func (p *Pulse) Hold() (release func()) {
	p.holds.Add(1)
	return func() {
		p.Beat()
		p.holds.Add(-1)
	}
}

// Stop ends the context.
func (p *Pulse) Stop() {
	p.cancel(nil)
	if p.timer != nil {
		p.timer.Stop()
	}
}
