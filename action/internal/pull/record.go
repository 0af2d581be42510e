package pull

// The first comment of a thread is written as
//
//	<!-- canvass thread JOB RECORD -->
//	what has become of the finding, if anything
//	<!-- finding -->
//	the finding
//
// RECORD is a [record], as JSON in base64. It is believed only there, and only in a
// comment that the job's token wrote. Whoever else can edit that comment can push.

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"canvass/scan/dismissal"
	"canvass/scan/report"
)

const (
	recordVersion = 1
	findingMarker = "\n<!-- finding -->\n"
)

// state is what has become of a thread's finding.
type state string

const (
	open    state = "open"
	settled state = "settled" // it is there, and needs nothing done
	fixed   state = "fixed"
)

type record struct {
	Version int   `json:"version"`
	State   state `json:"state"`

	// Scan and Line are the finding's. One on removed code has no Line.
	Scan string `json:"scan,omitempty"`
	Line int    `json:"line,omitempty"`

	// Lines and Elsewhere are as in the thread's [Place].
	Lines     int  `json:"lines,omitempty"`
	Elsewhere bool `json:"elsewhere,omitempty"`

	// Shown ends with the finding as the thread shows it now. Before that are the
	// forms that it had when someone replied.
	Shown []showing `json:"shown"`

	// Counted are the ids of the replies whose authors were found able to push. They
	// go on counting after their authors have left.
	Counted []string `json:"counted,omitempty"`
}

// showing is what a reply dismisses if it was begun later than From, and no later than To.
type showing struct {
	dismissal.Grant
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

func (s showing) prompted(reply Comment) bool {
	return reply.Created.After(s.From) && (s.To.IsZero() || !reply.Created.After(s.To))
}

// thread is one of the job's own.
type thread struct {
	Thread
	record
	status, finding string
}

func (j *Job) threadMarker() string { return "<!-- canvass thread " + j.Name + " " }

func (j *Job) threads(r *Request) (own []*thread) {
	for _, one := range r.Threads {
		t := &thread{Thread: one}
		rest, marked := strings.CutPrefix(one.Comments[0].text(), j.threadMarker())
		encoded, rest, _ := strings.Cut(rest, " -->\n")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if one.Comments[0].Own && marked && err == nil && json.Unmarshal(data, &t.record) == nil && t.Version == recordVersion && len(t.Shown) > 0 {
			status, finding, _ := strings.Cut(rest, findingMarker)
			t.status, t.finding = strings.TrimSpace(status), strings.TrimSpace(finding)
			own = append(own, t)
		}
	}
	return own
}

func (j *Job) body(t *thread) string {
	data, _ := json.Marshal(t.record) // it holds nothing that JSON cannot
	return j.threadMarker() + base64.StdEncoding.EncodeToString(data) + " -->\n\n" + t.status + "\n" + findingMarker + "\n" + t.finding + "\n"
}

func (t *thread) current() showing { return t.Shown[len(t.Shown)-1] }

// lead is as much of the finding as a scan needs to find its code again.
func (t *thread) lead() report.Finding {
	s := t.current()
	f := report.Finding{ID: s.ID, Scan: t.Scan, Rule: s.Rule, Severity: s.Severity, Path: s.Path, Line: t.Line, Within: s.Within, Quote: s.Quote, Anchor: &report.Anchor{Rule: s.Rule, Code: s.Code}}
	for _, way := range s.Ways {
		f.WaysIn = append(f.WaysIn, report.WayIn{Path: way.Path, Within: way.Within})
	}
	if len(f.WaysIn) == 0 {
		f.WaysIn = []report.WayIn{{Path: f.Path, Line: f.Line, Within: f.Within}}
	}
	return f
}

// show makes the thread stand for a finding's new form. The replies so far stay with
// the old ones, as does one that was drafted before the pull request was last updated.
func (t *thread) show(grant dismissal.Grant, updated time.Time) {
	for _, reply := range t.Comments[1:] {
		if reply.Created.After(updated) {
			updated = reply.Created
		}
	}
	t.Shown[len(t.Shown)-1].To = updated
	t.Shown = slices.DeleteFunc(t.Shown, func(s showing) bool { return !slices.ContainsFunc(t.Comments[1:], s.prompted) })
	t.Shown = append(t.Shown, showing{Grant: grant, From: updated})
}
