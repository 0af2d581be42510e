package runtime

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"canvass/runtime/agent"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 30 * time.Second

	// A server that asks for a longer wait than this is out of quota.
	maxRetryAfter = 5 * time.Minute

	rateLimitedTries = 9
	transientTries   = 5
)

// limiter paces the requests of all agents together, since a provider limits
// them together. A rate limit holds back everyone and halves the number of
// requests in flight, which then grows again with each success. So
// does a long queue at a server that serves few requests at a time.
type limiter struct {
	mu        sync.Mutex
	changed   chan struct{} // closed when a request ends
	notBefore time.Time
	inFlight  int
	window    int
	widest    int

	sent       int
	unserved   map[*place]bool
	narrowedAt int // how many had been sent when a server's queue last halved the window
}

// place is a request in flight: an [agent.Place].
type place struct {
	*limiter
	number   int
	deadline *deadline
	silence  time.Duration

	start, moved time.Time
}

func newLimiter(jobs int) *limiter {
	return &limiter{changed: make(chan struct{}), window: jobs, widest: jobs, unserved: map[*place]bool{}}
}

// do sends a request, again and again while it fails for a passing reason. Before
// each try it waits for ready, in which time it takes no other request's place.
// Neither wait counts against the deadline.
func (l *limiter) do(ctx context.Context, deadline *deadline, silence time.Duration, ready, send func(context.Context) error) error {
	limited, transient := 0, 0
	for {
		p := &place{limiter: l, deadline: deadline, silence: silence}
		if err := p.acquire(ctx, ready); err != nil {
			return err
		}
		err := send(agent.WithPlace(ctx, p))
		if err == nil {
			p.release(0)
			return nil
		}
		switch failure := agent.AsError(err); {
		case failure.RetryAfter > maxRetryAfter:
			p.release(0)
			return agent.Errorf(agent.Quota, "%s (the server asks for a wait of %s)", failure.Message, failure.RetryAfter.Round(time.Second))
		case failure.Kind == agent.RateLimited:
			p.release(max(failure.RetryAfter, backoff(limited)))
			if limited++; limited == rateLimitedTries {
				return err
			}
		case failure.Kind == agent.Transient && transient+1 < transientTries:
			p.release(0)
			if err := sleep(ctx, max(failure.RetryAfter, backoff(transient)), nil); err != nil {
				return err
			}
			transient++
		default:
			p.release(0)
			return err
		}
	}
}

func backoff(failures int) time.Duration {
	wait := min(firstBackoff<<failures, maxBackoff)
	return wait/2 + rand.N(wait/2)
}

func (p *place) acquire(ctx context.Context, ready func(context.Context) error) error {
	resume := p.deadline.pause()
	defer resume()
	if err := ready(ctx); err != nil {
		return err
	}
	for l := p.limiter; ; {
		l.mu.Lock()
		wait, changed := time.Until(l.notBefore), l.changed
		if wait <= 0 && l.inFlight < l.window {
			l.inFlight++
			l.sent++
			p.number, p.start, l.unserved[p] = l.sent, time.Now(), true
			l.mu.Unlock()
			return nil
		}
		l.mu.Unlock()
		if wait <= 0 {
			wait = time.Hour // for a place, not for a time
		}
		if err := sleep(ctx, wait, changed); err != nil {
			return err
		}
	}
}

// Served excuses the requests that may be waiting behind this one. Requests do not
// arrive quite in order, so a few later ones count too, but not all: a request
// that is passed by many has stalled.
func (p *place) Served() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unserved[p] && p.silence > 0 && p.queued() > p.silence && p.number > p.narrowedAt {
		p.window, p.narrowedAt = max(1, p.window/2), p.sent
	}
	delete(p.unserved, p)
	now := time.Now()
	for other := range p.unserved {
		if p.number < other.number+p.widest {
			other.deadline.extend(now.Sub(other.start) - other.queued())
			other.moved = now
		}
	}
}

func (p *place) Moved() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.moved
}

// queued is how long the server has served others first.
func (p *place) queued() time.Duration { return max(p.moved.Sub(p.start), 0) }

// release ends a request. A hold makes every agent wait that long.
func (p *place) release(hold time.Duration) {
	l := p.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	delete(l.unserved, p)
	now := time.Now()
	switch held := now.Before(l.notBefore); {
	case held: // the requests of one burst fail together, and count as one
	case hold > 0:
		l.window = max(1, l.window/2)
	case l.narrowedAt > 0 && (p.number <= l.narrowedAt || p.queued() > p.silence/2): // the server's queue is long enough
	default:
		l.window = min(l.widest, l.window+1)
	}
	if until := now.Add(hold); until.After(l.notBefore) {
		l.notBefore = until
	}
	close(l.changed)
	l.changed = make(chan struct{})
}

func sleep(ctx context.Context, wait time.Duration, wake <-chan struct{}) error {
	select {
	case <-time.After(wait):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err()
}
