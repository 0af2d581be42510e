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
// requests in flight, which then grows again with each success.
type limiter struct {
	mu        sync.Mutex
	changed   chan struct{} // closed when a request ends
	notBefore time.Time
	inFlight  int
	window    int
	widest    int
}

func newLimiter(jobs int) *limiter {
	return &limiter{changed: make(chan struct{}), window: jobs, widest: jobs}
}

// do sends a request, again and again while it fails for a passing reason. Before
// each try it waits for ready, in which time it takes no other request's place.
func (l *limiter) do(ctx context.Context, ready, send func(context.Context) error) error {
	limited, transient := 0, 0
	for {
		if err := ready(ctx); err != nil {
			return err
		}
		if err := l.acquire(ctx); err != nil {
			return err
		}
		err := send(ctx)
		if err == nil {
			l.release(0)
			return nil
		}
		switch failure := agent.AsError(err); {
		case failure.RetryAfter > maxRetryAfter:
			l.release(0)
			return agent.Errorf(agent.Quota, "%s (the server asks for a wait of %s)", failure.Message, failure.RetryAfter.Round(time.Second))
		case failure.Kind == agent.RateLimited:
			l.release(max(failure.RetryAfter, backoff(limited)))
			if limited++; limited == rateLimitedTries {
				return err
			}
		case failure.Kind == agent.Transient && transient+1 < transientTries:
			l.release(0)
			if err := sleep(ctx, max(failure.RetryAfter, backoff(transient)), nil); err != nil {
				return err
			}
			transient++
		default:
			l.release(0)
			return err
		}
	}
}

func backoff(failures int) time.Duration {
	wait := min(firstBackoff<<failures, maxBackoff)
	return wait/2 + rand.N(wait/2)
}

func (l *limiter) acquire(ctx context.Context) error {
	for {
		l.mu.Lock()
		wait, changed := time.Until(l.notBefore), l.changed
		if wait <= 0 && l.inFlight < l.window {
			l.inFlight++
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

// release ends a request. A hold makes every agent wait that long.
func (l *limiter) release(hold time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	now := time.Now()
	switch held := now.Before(l.notBefore); {
	case held: // the requests of one burst fail together, and count as one
	case hold > 0:
		l.window = max(1, l.window/2)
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
