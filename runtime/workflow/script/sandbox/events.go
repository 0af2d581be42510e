package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// maxWaits is to the number of a script's waits what [Opening.Idle] is to their time.
const maxWaits = 10_000

// idleness is the waiting that a script has done with no agent or scan at work,
// since an agent last answered. A loop around a timer or a search is hardly ever
// busy, so only this ends it.
type idleness struct {
	waits int
	time  time.Duration
}

// step waits for one event, and runs all of the script that it sets off.
func (l *loop) step() error {
	if len(l.ready) > 0 {
		next := l.ready[0]
		l.ready = l.ready[1:]
		return next()
	}
	if len(l.timers) == 0 && len(l.awaited) == 0 {
		return errors.New("the script waits for a promise that nothing will ever settle")
	}
	began := l.now()
	event := l.nextEvent()
	if l.atWork == 0 {
		l.idle.waits++
		l.idle.time += l.now().Sub(began)
	}
	const advice = "with no agent at work: look for an endless loop around a timer or a search"
	switch {
	case l.idle.time > l.maxIdle:
		return fmt.Errorf("the script would wait for over %s %s", l.maxIdle, advice)
	case l.idle.waits > maxWaits:
		return fmt.Errorf("the script has waited %d times %s", maxWaits, advice)
	}
	return event()
}

// nextEvent waits for a reply or a timer, and returns what tells the script of it.
func (l *loop) nextEvent() func() error {
	if len(l.replies) == 0 {
		l.flush()
	}
	var due <-chan time.Time
	if len(l.timers) > 0 {
		wait := l.timers[0].due.Sub(l.now())
		tooLong := l.idle.time+wait > l.maxIdle // so it need not be sat out
		if wait > 0 && len(l.awaited) == 0 && (l.start.Hurry || tooLong) {
			l.skipped, wait = l.skipped+wait, 0
		}
		if wait <= 0 && len(l.replies) == 0 {
			return l.fire
		}
		due = time.After(wait)
	}
	l.guard.idle()
	defer l.guard.busy()
	select {
	case reply := <-l.replies:
		return func() error { return l.deliver(reply) }
	case <-due:
		return l.fire
	}
}

func (l *loop) deliver(reply Reply) error {
	take := l.awaited[reply.ID]
	delete(l.awaited, reply.ID)
	l.spent = max(l.spent, reply.Spent)
	return take(reply)
}

type timer struct {
	id      int
	due     time.Time
	fire    func() error
	release func()
}

func (l *loop) now() time.Time { return time.Now().Add(l.skipped) }

func (l *loop) fire() error {
	next := l.timers[0]
	l.timers = l.timers[1:]
	next.release()
	return next.fire()
}

func (l *loop) setTimer(delay time.Duration, release func(), fire func() error) int {
	l.lastID++
	t := &timer{id: l.lastID, due: l.now().Add(delay), fire: fire, release: release}
	at, _ := slices.BinarySearchFunc(l.timers, t, func(a, b *timer) int { return cmp.Or(a.due.Compare(b.due), a.id-b.id) })
	l.timers = slices.Insert(l.timers, at, t)
	return t.id
}

func (l *loop) clearTimer(id int) {
	if at := slices.IndexFunc(l.timers, func(t *timer) bool { return t.id == id }); at >= 0 {
		l.timers[at].release()
		l.timers = slices.Delete(l.timers, at, at+1)
	}
}
