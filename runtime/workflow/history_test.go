package workflow

import (
	"fmt"
	"slices"
	"testing"

	"canvass/journal"
	"canvass/runtime"
)

func TestReplayGivesAKilledAttemptBackInOrder(t *testing.T) {
	folder, err := journal.Runs(t.TempDir()).New()
	if err != nil {
		t.Fatal(err)
	}
	start := func() *journal.Writer {
		log, err := folder.Start(journal.Header{})
		if err != nil {
			t.Fatal(err)
		}
		return log
	}
	log := start()
	first := log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Label: "done", Permission: "edit"}})
	Note(log, journal.Entry{Title: "between"}, "a note")
	log.Append(journal.Event{Type: journal.CallEnded, Call: first, Outcome: &journal.Outcome{Answer: log.Keep(`"yes"`)}})
	reused := log.Append(journal.Event{Type: journal.CallReused, Task: &journal.Task{Label: "reused"}, Outcome: &journal.Outcome{FromRun: folder.ID(), FromCall: first}})
	log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Label: "killed"}})
	if err := log.Release(); err != nil {
		t.Fatal(err)
	}

	env := Env{Run: runtime.New(runtime.Config{}), Folder: folder, Redo: []int{reused}}
	env.Run.Start(start())
	defer func() { _ = env.Run.Journal().Release() }()
	var got []string
	history := env.History()
	err = Replay(history, Visitor[string]{
		Note:   func(note string, _ journal.Entry) { got = append(got, note) },
		Status: func(status journal.Status) { got = append(got, string(status)) },
		Call: func(call Call) {
			answer, _ := history.Answer(call)
			got = append(got, fmt.Sprintf("%s %s %s%s redo=%t", call.Label, call.Granted, answer, call.Failure, call.Redo))
		},
	})
	want := []string{"running", `done edit "yes" redo=true`, "a note", "reused read  redo=true", "killed read interrupted redo=false", "running"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
