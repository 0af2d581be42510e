package journal

import (
	"testing"
	"time"
)

func TestAResumeCountsEachCallOnceAndNoWait(t *testing.T) {
	var v View
	began := time.Now().Add(-time.Hour)
	at := func(second int, events ...Event) {
		for _, event := range events {
			event.Time = began.Add(time.Duration(second) * time.Second)
			v.apply(event)
		}
	}
	queued := func(call int) Event { return Event{Type: CallQueued, Call: call, Task: &Task{}} }
	done := func(call int) []Event {
		return []Event{{Type: CallStarted, Call: call}, {Type: CallSpent, Call: call, Usage: &Usage{InputTokens: 100}}, {Type: CallEnded, Call: call, Outcome: &Outcome{}}}
	}
	at(0, Event{Type: RunStarted, Run: &Header{Cap: "150 tokens"}}, queued(1), queued(2))
	at(5, done(1)...) // and then it is killed
	at(100, Event{Type: Noted})
	at(200, Event{Type: RunStarted}, Event{Type: CallReused, Call: 3, Task: &Task{}, Outcome: &Outcome{}}, queued(4))
	for i, wait := range [][2]Event{{{Type: RunStatus, Status: Paused}, {Type: RunStatus, Status: Running}}, {{Type: Asked}, {Type: Phase}}} {
		if at(201+100*i, wait[0]); !v.Waiting || v.Took() != time.Duration(6+i)*time.Second {
			t.Errorf("after %+v it has taken %v: %+v", wait[0], v.Took(), v.Summary)
		}
		at(300+100*i, wait[1])
	}
	at(403, append(done(4), Event{Type: RunStatus, Status: Completed})...)

	if want := (Counts{Done: 1, Reused: 1, Earlier: 2, Started: 2}); v.Calls != want || len(v.Current()) != 2 || len(v.Groups()) != 2 {
		t.Errorf("the calls are %+v, want %+v", v.Calls, want)
	}
	if v.Took() != 10*time.Second || v.Usage.Tokens() != 200 || v.BeforeCap.Tokens() != 100 || v.Limit() != "150 tokens since the resume" {
		t.Errorf("it took %v: %+v", v.Took(), v.Summary)
	}
	if at(500, Event{Type: RunStarted, Run: &Header{Cap: "150 tokens", SameCaps: true}}); v.Limit() != "150 tokens" {
		t.Errorf("a cap that is not granted anew reads %q", v.Limit())
	}
}
