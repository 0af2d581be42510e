package report

// GitLab Code Quality is a JSON array of entries. A merge request shows those
// whose fingerprint the target branch's report lacks.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"canvass/internal/inert"
	"canvass/scan/rules"
)

type gitlabEntry struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func writeGitLab(w io.Writer, r *Report) error {
	entries := []gitlabEntry{}
	add := func(check, fingerprint string, severity rules.Severity, at Place, text string) {
		entry := gitlabEntry{
			Description: fit(text, gitlabMaxMessage, inert.Line),
			CheckName:   check,
			Fingerprint: fingerprint,
			Severity:    gitlabSeverity(severity),
		}
		entry.Location.Path, entry.Location.Lines.Begin = at.Path, max(at.Line, 1)
		entries = append(entries, entry)
	}

	// The commit is in the fingerprint of a gap, so that the same gap in a scan of
	// the target branch cannot hide this one.
	gap := func(text string) string {
		digest := sha256.Sum256([]byte(r.Run.Commit + r.Scope.Base + text))
		return fmt.Sprintf("%x", digest[:16])
	}
	if !r.Complete {
		add("canvass/incomplete", gap(shortfall(r)), rules.High, firstGap(r), shortfall(r)+". "+remedy(r))
	}
	if partial := r.Scope.Partial(); partial != "" {
		add("canvass/partial", gap(partial), rules.Low, Place{Path: cmp.Or(r.Scope.Path, ".")}, partial)
	}
	for _, f := range alerts(r) {
		note := join(", ", f.ID, f.Weakness(), f.Tool)
		switch {
		case pending(f):
			note += ", dismissal awaiting approval"
		case f.Status == Unverified:
			note += ", unverified"
		}
		text := join(" ", f.Title+" ("+note+")", lapseText(f))
		if f.Tool != "" { // the reason is all that canvass adds to an alert
			text = join(" ", text, f.Reason)
		}
		add(f.Scan+"/"+f.Rule, f.ID, f.Severity, Place{Path: f.Path, Line: f.Line}, text)
		// The target branch may have the finding's own fingerprint, which would hide it.
		for _, way := range opened(f) {
			add(f.Scan+"/"+f.Rule, gap(f.ID+way.String()), f.Severity, Place{Path: way.Path, Line: way.Line}, openedText(f)+" ("+note+")")
		}
	}
	for _, place := range unplacedAlerts(r) {
		add("canvass/unplaced-alert", gap(unplacedText(place)), rules.Low, place, unplacedText(place))
	}
	for _, f := range settledAlerts(r) { // its own fingerprint would hide it once it stands
		add("canvass/settled-alert", fmt.Sprintf("%.16x", sha256.Sum256([]byte("settled"+f.ID))), rules.None, Place{Path: f.Path, Line: f.Line}, strings.ReplaceAll(settledText(f), "\n", " · "))
	}
	for _, file := range r.Coverage.ChangedNotReviewed {
		add("canvass/changed-not-reviewed", gap(changedNotReviewed+file.Path), rules.None, file, changedNotReviewed+": "+file.Reason)
	}
	for _, group := range byReason(r.Coverage.BeyondReach) {
		add("canvass/beyond-reach", gap(group.Reason), rules.None, group.Places[0], beyondReachText(group))
	}
	return inert.WriteJSON(w, entries)
}

// firstGap is a place that an incomplete report has not settled.
func firstGap(r *Report) Place {
	if len(r.Coverage.Unreviewed) > 0 {
		return r.Coverage.Unreviewed[0]
	}
	if len(r.Coverage.Unrated) > 0 {
		return r.Coverage.Unrated[0]
	}
	if open := unverified(r); len(open) > 0 {
		return Place{Path: open[0].Path, Line: open[0].Line}
	}
	return Place{Path: cmp.Or(r.Scope.Path, ".")}
}

func gitlabSeverity(s rules.Severity) string {
	switch s {
	case rules.Critical:
		return "blocker"
	case rules.High:
		return "critical"
	case rules.Medium:
		return "major"
	case rules.None:
		return "info"
	}
	return "minor"
}
