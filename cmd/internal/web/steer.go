package web

import (
	"context"
	"net/http"

	"canvass/internal/app"
	"canvass/journal"
)

// steer does something to a run, and answers with where that leaves it.
func steer(act func(context.Context, journal.Folder) error) func(*http.Request, journal.Folder) (journal.Summary, error) {
	return func(r *http.Request, run journal.Folder) (journal.Summary, error) {
		if err := act(r.Context(), run); err != nil {
			return journal.Summary{}, err
		}
		return run.Summary()
	}
}

func repair(r *http.Request, run journal.Folder) (journal.Summary, error) {
	return app.DraftRepair(r.Context(), run)
}

func accept(r *http.Request, run journal.Folder) (journal.Summary, error) {
	var given struct{ Reason string }
	if err := readJSON(r, &given); err != nil {
		return journal.Summary{}, err
	}
	if err := app.Accept(r.Context(), run, given.Reason); err != nil {
		return journal.Summary{}, err
	}
	return run.Summary()
}

func startDraft(r *http.Request, run journal.Folder) (journal.Summary, error) {
	var shown app.Review
	if err := readJSON(r, &shown); err != nil {
		return journal.Summary{}, err
	}
	if err := app.StartDraft(run, shown); err != nil {
		return journal.Summary{}, err
	}
	return run.Summary()
}

func discardDraft(_ *http.Request, run journal.Folder) (struct{}, error) {
	return struct{}{}, app.DiscardDraft(run)
}
