package runtime

import (
	"sync"
	"time"
)

// deadline is an agent's time to answer, which does not run while the agent waits
// for money, for the limiter or in a server's queue. A nil deadline is none.
type deadline struct {
	mu     sync.Mutex
	timer  *time.Timer
	due    time.Time
	paused int
}

func newDeadline(limit time.Duration, expire func()) *deadline {
	if limit <= 0 {
		return nil
	}
	return &deadline{due: time.Now().Add(limit), timer: time.AfterFunc(limit, expire)}
}

// extend gives back time that was spent waiting.
func (d *deadline) extend(by time.Duration) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due = d.due.Add(by)
	if d.paused == 0 {
		d.timer.Reset(time.Until(d.due))
	}
}

// pause stops the clock until resume is called.
func (d *deadline) pause() (resume func()) {
	if d == nil {
		return func() {}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer.Stop()
	d.paused++
	since := time.Now()
	return func() {
		d.mu.Lock()
		d.paused--
		d.mu.Unlock()
		d.extend(time.Since(since))
	}
}
