package scan

import (
	"cmp"
	"context"

	"canvass/runtime"
	"canvass/scan/review"
)

// work is a scan that has been selected and sharded, with all that the cache knows of it.
type work struct {
	*subject
	planned
	selected
	gate gate

	leave leave
	given Options // as they were before any stage added to them
}

// leave says which of the stages before map may ask agents. Each includes those before it.
type leave int

const (
	askNobody  leave = iota
	askPlanner       // and the profile
	askSources
	askAgain // the skim goes on, after the sites that waited have been reviewed
)

// prepareApproved prepares for nothing first, and then lets one stage after another
// ask, so that none spends before there is an estimate of it.
func prepareApproved(ctx context.Context, run *runtime.Run, options Options) (*work, error) {
	w, err := prepare(ctx, run, options, askNobody)
	for err == nil {
		if options.Approve != nil && ctx.Err() == nil {
			err = options.Approve(w.estimate())
		}
		switch {
		case err != nil:
		case w.unplanned.Agents+w.unprofiled.Agents > 0 && w.leave < askPlanner:
			w, err = w.advance(ctx, askPlanner)
		case w.unselected.Agents > 0 && w.leave < askSources && ctx.Err() == nil:
			w, err = w.advance(ctx, askSources)
		default:
			return w, nil
		}
	}
	return nil, err
}

// advance prepares again with more leave. If the sources are interrupted, what they
// have paid for is selected all the same, so that there is a report.
func (w *work) advance(ctx context.Context, leave leave) (*work, error) {
	w.given.Profiling.KeptOnly = w.given.Profiling.KeptOnly || w.leave >= askPlanner // one that failed is not paid for again
	next, err := prepare(ctx, w.run, w.given, leave)
	if err != nil && ctx.Err() != nil && leave >= askSources {
		next, err = prepare(context.WithoutCancel(ctx), w.run, w.given, askNobody)
	}
	if err == nil && w.leave >= askPlanner {
		next.remarks, next.forgoesProfile = w.remarks, w.forgoesProfile
	}
	return next, err
}

func prepare(ctx context.Context, run *runtime.Run, options Options, leave leave) (w *work, err error) {
	w = &work{given: options, leave: leave}
	if w.subject, err = open(ctx, run, options); err != nil {
		return nil, err
	}
	if w.planned, err = planAll(ctx, w.subject, &w.given, leave); err != nil {
		return nil, err
	}
	if w.selected, err = selectAll(ctx, w.subject, leave); err != nil {
		return nil, err
	}
	w.gate = newGate(w.Options)
	review.Recall(ctx, run, w.reviews...)
	if w.change != nil {
		return w, cmp.Or(w.change.Narrow(ctx, w.Insist), ctx.Err())
	}
	return w, ctx.Err()
}
