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
	"strings"
	"time"

	"canvass/scan/dismissal"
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

// showing is what a reply would dismiss, if it was written later than After.
type showing struct {
	dismissal.Grant
	After time.Time `json:"after,omitzero"`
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

// shownAt is what the thread showed when a reply was written.
func (t *thread) shownAt(written time.Time) (grant dismissal.Grant) {
	for _, s := range t.Shown {
		if written.After(s.After) {
			grant = s.Grant
		}
	}
	return grant
}

// show makes the thread stand for a finding's new form. The replies so far stay with the old ones.
func (t *thread) show(grant dismissal.Grant) {
	next := showing{Grant: grant, After: t.current().After}
	for _, reply := range t.Comments[1:] {
		if reply.Created.After(next.After) {
			next.After = reply.Created
		}
	}
	if next.After.Equal(t.current().After) { // nobody replied to it
		t.Shown = t.Shown[:len(t.Shown)-1]
	}
	t.Shown = append(t.Shown, next)
}
