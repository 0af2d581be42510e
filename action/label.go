package main

import (
	"context"
	"slices"
	"strings"

	"canvass/action/internal/pull"
)

// acceptsDismissals reports whether the label covers the commit under review. A
// label outlasts a push, and what its giver saw does not, so it covers only the
// commit that was the head when it was added.
func (j *job) acceptsDismissals(ctx context.Context, r *pull.Request) (accepted bool, whyNot string) {
	if r == nil || !slices.ContainsFunc(r.Labels, func(label string) bool { return strings.EqualFold(label, j.label) }) {
		return false, ""
	}
	commit := j.Head
	if commit == "" { // a push takes a pull request out of the merge queue
		commit = r.Head
	}
	if j.WasAccepted(r, commit) {
		return true, ""
	}
	if j.event.Action != "labeled" || !strings.EqualFold(j.event.Label.Name, j.label) {
		return false, "The label that is there was not given to this commit: remove it and add it again."
	}
	// The triage role can add labels too.
	accepted, err := j.CanPush(ctx, pull.User{ID: j.event.Sender.Login, Name: j.event.Sender.Login})
	if err != nil {
		annotate("warning", "The label was passed over: "+err.Error())
	}
	return accepted, "Whoever added it must be able to push to this repository."
}
