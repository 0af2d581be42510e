package web

import (
	"context"

	"canvass/internal/app"
	"canvass/journal"
)

// standing answers with where a run stands after something was done to it, unless that failed.
func (r request) standing(failure error) (any, error) {
	if failure != nil {
		return nil, failure
	}
	return r.run.Summary()
}

func steer(act func(context.Context, journal.Folder) error) handler {
	return func(r request) (any, error) { return r.standing(act(r.Context(), r.run)) }
}

func accept(r request, given struct{ Reason string }) (any, error) {
	return r.standing(app.Accept(r.Context(), r.run, given.Reason))
}

func startDraft(r request, shown app.Review) (any, error) {
	return r.standing(app.StartDraft(r.run, shown))
}

func repair(r request) (any, error) { return app.DraftRepair(r.Context(), r.run) }

func discardDraft(r request) (any, error) { return struct{}{}, app.DiscardDraft(r.run) }
