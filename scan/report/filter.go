package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"canvass/internal/words"
	"canvass/scan/rules"
)

// Filter picks findings. Each field that is set narrows the choice.
type Filter struct {
	Severity rules.Severity // this or a graver one
	Rules    []string       // any of these

	// Paths are files or folders, from the repository's root. A finding is under
	// one if it stands there, or has a way in there.
	Paths []string

	States []State   // any of these
	Since  time.Time // first seen, reopened or fixed then or later
}

// IsZero reports whether the filter keeps everything.
func (x Filter) IsZero() bool {
	return x.Severity == "" && len(x.Rules)+len(x.Paths)+len(x.States) == 0 && x.Since.IsZero()
}

// Keeps reports whether a finding passes the filter.
func (x Filter) Keeps(f Finding) bool {
	under := func(folder string) bool {
		return IsUnder(f.Path, folder) || slices.ContainsFunc(f.WaysIn, func(w WayIn) bool { return IsUnder(w.Path, folder) })
	}
	state := f.State
	if f.Dismissal != nil && state != StateFixed || f.Status == Intended {
		state = StateDismissed
	}
	return f.Severity.Reaches(x.Severity) &&
		(len(x.States) == 0 || slices.Contains(x.States, state)) &&
		(x.Since.IsZero() || !f.LastChange().Before(x.Since)) &&
		(len(x.Rules) == 0 || slices.Contains(x.Rules, f.Rule)) &&
		(len(x.Paths) == 0 || slices.ContainsFunc(x.Paths, under))
}

// Select returns the findings that pass the filter, in a list of their own.
func (x Filter) Select(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !x.Keeps(f) })
}

// Check refuses a rule that the report's scans do not have, which would pass for one with no findings.
func (x Filter) Check(r *Report) error {
	var known []string
	for _, rule := range r.Rules {
		known = append(known, rule.ID)
	}
	for _, f := range r.All() {
		known = append(known, f.Rule)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, rule := range x.Rules {
		if !slices.Contains(known, rule) {
			return fmt.Errorf("run %s has no rule %q; it has %s", r.Run.ID, rule, names(known, len(known)))
		}
	}
	return nil
}

// Apply returns a report with only the findings that pass. It says that it is
// filtered and is not whole, so it neither reads as clean nor closes an alert.
// The gate and the coverage stay those of the scan.
func (x Filter) Apply(r *Report) *Report {
	if x.IsZero() {
		return r
	}
	view := *r
	for _, list := range view.Lists() {
		*list = x.Select(*list)
	}
	byID := indexOf(alerts(&view))
	view.Chains = slices.DeleteFunc(slices.Clone(r.Chains), func(c Chain) bool { return len(byID.steps(c)) < len(c.Findings) })
	view.Whole, view.Scope.Filter = false, x.String()
	view.Notices = append(slices.Clip(r.Notices), fmt.Sprintf("The filter keeps %s of %s. The gate and the coverage are those of the whole scan.",
		words.Number(len(view.Findings)), words.Count(len(r.Findings), "finding")))
	return &view
}

// String is the filter in words.
func (x Filter) String() string {
	var folders []string
	for _, path := range x.Paths {
		folders = append(folders, "./"+path)
	}
	var states []string
	for _, state := range x.States {
		states = append(states, string(state))
	}
	since := ""
	if !x.Since.IsZero() {
		since = "that changed since " + x.Since.Format(time.DateOnly)
	}
	return join(" ", prefixed("at or above ", string(x.Severity)), prefixed("of rule ", strings.Join(x.Rules, " or ")), prefixed("under ", strings.Join(folders, " or ")),
		prefixed("that are ", strings.Join(states, " or ")), since)
}

// IsUnder reports whether path is the folder, or lies in it. The root is "".
func IsUnder(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "" || ok && (rest == "" || rest[0] == '/')
}
