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

// startDraft takes the digest of the draft that the user saw, and the commands that were shown with it.
func startDraft(r *http.Request, run journal.Folder) (journal.Summary, error) {
	var seen struct {
		Digest   string
		Commands []string
	}
	if err := readJSON(r, &seen); err != nil {
		return journal.Summary{}, err
	}
	if err := app.StartDraft(run, seen.Digest, seen.Commands...); err != nil {
		return journal.Summary{}, err
	}
	return run.Summary()
}
