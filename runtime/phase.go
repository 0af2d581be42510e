package runtime

import (
	"context"
	"sync"

	"canvass/internal/parallel"
	"canvass/journal"
)

// Each does n pieces of work as a phase of the run, as many at once as it has jobs,
// and journals their progress. Do reports whether it finished its piece. Every piece
// is visited even after a stop, so that each can learn why it was not done.
func (r *Run) Each(ctx context.Context, phase, unit string, n int, do func(i int) (finished bool)) {
	if n == 0 {
		return
	}
	r.Emit(journal.Event{Type: journal.Phase, Message: phase})
	var mu sync.Mutex
	work := journal.Work{Unit: unit, Total: n}
	advance := func(by int) {
		mu.Lock()
		defer mu.Unlock()
		work.Done += by
		r.Emit(journal.Event{Type: journal.Progress, Work: &work})
	}
	advance(0)
	_ = parallel.Each(context.WithoutCancel(ctx), r.Jobs(), n, func(i int) error {
		if do(i) || ctx.Err() == nil && r.Queue.Halted() == nil {
			advance(1)
		}
		return nil
	})
}
