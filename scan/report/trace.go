package report

// This file words how a fault is reached: its trace, its ways in and its chains.

import (
	"fmt"
	"slices"
	"strings"
)

// code is a step's quote on one line.
func (s Step) code() string { return oneLine(s.Quote) }

// String is the step's place, quote and note, on one line.
func (s Step) String() string {
	return join(" · ", location(s.Path, s.Line), s.code(), oneLine(s.Note))
}

// String is the place, marked if it is new.
func (w WayIn) String() string {
	text := location(w.Path, w.Line) + prefixed(" in ", w.Within)
	if w.New {
		text += " (new)"
	}
	return text
}

// Mention is the finding's title, place and id.
func (f *Finding) Mention() string { return join(" · ", f.Title, location(f.Path, f.Line), f.ID) }

// holds reports whether a finding stands in the way's own function.
func (w WayIn) holds(f *Finding) bool { return w.Path == f.Path && w.Within == f.Within }

// NotableWaysIn returns the ways in, the new ones first. It returns none if they
// say no more than the finding's own place does.
func (f *Finding) NotableWaysIn() []WayIn {
	if !slices.ContainsFunc(f.WaysIn, func(w WayIn) bool { return !w.holds(f) || w.New != f.WaysIn[0].New }) {
		return nil
	}
	fresh := slices.DeleteFunc(slices.Clone(f.WaysIn), func(w WayIn) bool { return !w.New })
	older := slices.DeleteFunc(slices.Clone(f.WaysIn), func(w WayIn) bool { return w.New })
	return append(fresh, older...)
}

// opened returns the ways in that the change adds outside the finding's own
// function. A pull request's diff shows those, and may not show the finding.
func opened(f *Finding) []WayIn {
	return slices.DeleteFunc(slices.Clone(f.WaysIn), func(w WayIn) bool { return !w.New || w.holds(f) })
}

func openedText(f *Finding) string {
	return "A new way in to " + location(f.Path, f.Line) + ": " + f.Title
}

// waysText names the first few ways in.
func waysText(f *Finding) string {
	var all []string
	for _, way := range f.NotableWaysIn() {
		all = append(all, way.String())
	}
	return names(all, maxBrief)
}

// traceText is the trace in plain lines.
func traceText(f *Finding) string {
	var lines []string
	for i, s := range f.Trace {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, s))
	}
	return strings.Join(lines, "\n")
}

// Weakness is the finding's own CWE by its usual name, or "".
func (f *Finding) Weakness() string {
	if f.CWE <= 0 {
		return ""
	}
	return fmt.Sprintf("CWE-%d", f.CWE)
}

// sourceText says where the repository calls an intended finding by design.
func sourceText(f *Finding) string {
	if f.Source == nil {
		return ""
	}
	return location(f.Source.Path, f.Source.Line) + " says “" + f.Source.code() + "”"
}

// attack is a chain with those of its findings that need attention, in order.
type attack struct {
	Chain
	Steps []*Finding
}

func attacks(r *Report) (all []attack) {
	byID := indexOf(alerts(r))
	for _, chain := range r.Chains {
		all = append(all, attack{chain, byID.steps(chain)})
	}
	return all
}
