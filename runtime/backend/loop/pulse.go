package loop

import (
	"context"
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
}

// Watch returns a context whose cause, after a silence, is a time-out. Zero is no limit.
func Watch(ctx context.Context, limit time.Duration) (context.Context, *Pulse) {
	p := &Pulse{limit: limit}
	ctx, p.cancel = context.WithCancelCause(ctx)
	if limit > 0 {
		p.timer = time.AfterFunc(limit, func() {
			if p.holds.Load() == 0 {
				p.cancel(agent.Errorf(agent.TimedOut, "the model was silent for %s", limit))
			}
		})
	}
	return ctx, p
}

// Beat is a sign of life.
func (p *Pulse) Beat() {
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
