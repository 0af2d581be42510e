package journal

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// started is a run in which one agent has answered and another is at work.
func started(t testing.TB, runs Runs) *Writer {
	t.Helper()
	w := must(must(runs.New()).Start(Header{Kind: "scan", Repo: "/repo"}))
	t.Cleanup(func() { _ = w.End(Stopped, "") })
	for _, label := range []string{"one", "two"} {
		call := w.Append(Event{Type: CallQueued, Task: &Task{Label: label, Phase: "Map", Prompt: w.Keep("ask " + label)}})
		w.Append(Event{Type: CallStarted, Call: call})
	}
	w.Append(Event{Type: CallSpent, Call: 1, Usage: &Usage{InputTokens: 7, USD: 0.5}})
	w.Append(Event{Type: CallEnded, Call: 1, Outcome: &Outcome{Answer: w.Keep("yes")}})
	return w
}

// kill ends a writer as a signal would.
func kill(w *Writer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	_ = w.release()
}

func TestReaderSeesWhatTheWriterSees(t *testing.T) {
	w := started(t, Runs(t.TempDir()))
	view := must(w.View())
	if view.Summary != w.Summary() || view.Calls != (Counts{Running: 1, Done: 1, Started: 2}) || *view.USD() != 0.5 {
		t.Errorf("read %+v\nwrote %+v", view.Summary, w.Summary())
	}
	if prompt := must(w.Read(view.List[1].Prompt)); prompt != "ask two" {
		t.Errorf("the prompt is %q", prompt)
	}
	if _, err := w.Start(Header{}); err == nil || w.Delete() == nil {
		t.Error("a live run was taken over")
	}
}

func TestTornLineIsSurvived(t *testing.T) {
	w := started(t, Runs(t.TempDir()))
	kill(w)
	path := w.Path(journalFile)
	if err := os.WriteFile(path, append(must(os.ReadFile(path)), `{"seq":8,"ti`...), 0o600); err != nil {
		t.Fatal(err)
	}
	if s := must(w.Folder.Summary()); s.Status != Interrupted || s.Calls != (Counts{Done: 1, Stopped: 1, Started: 2}) {
		t.Errorf("after the kill: %+v", s)
	}
	if err := must(w.Start(Header{Kind: "scan"})).End(Completed, ""); err != nil {
		t.Fatal(err)
	}
	if integrity := must(w.Verify()); !integrity.Verified || integrity.Events != 9 {
		t.Errorf("after going on: %+v", integrity)
	}
}

func TestVerifyNamesTheFirstWrongLine(t *testing.T) {
	for _, test := range []struct {
		problem string
		line    int
		change  func(lines []string) []string
	}{
		{"edited", 4, func(l []string) []string { l[3] = strings.Replace(l[3], "two", "2", 1); return l }},
		{"edited", 3, func(l []string) []string { return slices.Insert(l, 2, "junk\n") }},
		{"event 3 was dropped", 3, func(l []string) []string { return slices.Delete(l, 2, 3) }},
		{"event 3 was moved to line 5", 3, func(l []string) []string { l[2], l[4] = l[4], l[2]; return l }},
		{"event 8 was dropped", 8, func(l []string) []string { return l[:7] }},
		{"events 7 to 8 were dropped", 7, func(l []string) []string { return l[:6] }},
	} {
		w := started(t, Runs(t.TempDir()))
		_ = w.End(Completed, "")
		path := w.Path(journalFile)
		lines := test.change(slices.Collect(strings.Lines(string(must(os.ReadFile(path))))))
		if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := must(w.Verify()); got.Verified || got.Line != test.line || !strings.Contains(got.Problem, test.problem) {
			t.Errorf("want line %d, %s; got %+v", test.line, test.problem, got)
		}
	}
}

// A resume reuses a call's answer, so no damage may give it another's.
func TestNoFlippedBitMovesAnAnswer(t *testing.T) {
	w := must(must(Runs(t.TempDir()).New()).Start(Header{}))
	labels := []string{"one", "two", "three"}
	for _, label := range labels {
		w.Append(Event{Type: CallQueued, Task: &Task{Label: label}})
	}
	for i, label := range labels {
		w.Append(Event{Type: CallEnded, Call: i + 1, Outcome: &Outcome{Answer: w.Keep(label)}})
	}
	_ = w.End(Completed, "")
	path := w.Path(journalFile)
	intact := must(os.ReadFile(path))
	for at := range intact {
		damaged := slices.Clone(intact)
		damaged[at] ^= 1
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		kept := 0
		for _, call := range must(w.View()).List {
			if answer, _ := w.Read(call.Answer); answer != "" && call.Label != lostLabel {
				if kept++; answer != call.Label {
					t.Fatalf("with byte %d changed, call %q has the answer %q", at, call.Label, answer)
				}
			}
		}
		if kept == 0 {
			t.Fatalf("with byte %d changed, every answer is lost", at)
		}
		_ = w.Events(func(event Event) {
			if event.Outcome != nil && must(w.Read(event.Outcome.Answer)) != labels[event.Call-1] {
				t.Fatalf("with byte %d changed, an event gives call %d another's answer", at, event.Call)
			}
		})
	}
}

func TestVerifyCoversTexts(t *testing.T) {
	w := started(t, Runs(t.TempDir()))
	if err := os.WriteFile(w.Path(textsFile), []byte("ask oneask twono!"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := must(w.Verify()); got.Line != 7 {
		t.Errorf("%+v", got)
	}
}

func TestFindAndTrim(t *testing.T) {
	runs := Runs(t.TempDir())
	live := started(t, runs)
	time.Sleep(time.Millisecond)
	ended := started(t, runs)
	_ = ended.End(Completed, "")
	if found := must(runs.Find(ended.ID()[16:])); found != ended.Folder {
		t.Errorf("found %s", found)
	}
	for _, id := range []string{"2", "nothing", "../" + ended.ID()} {
		if _, err := runs.Find(id); err == nil {
			t.Errorf("%q names a run", id)
		}
	}
	if runs.Trim(0, time.Hour) != 0 || runs.Trim(2, -time.Hour) != 0 || runs.Trim(0, -time.Hour) != 1 || !slices.Equal(runs.folders(), []Folder{live.Folder}) {
		t.Errorf("trimming left %v", runs.folders())
	}
}

func TestTrimKeepsABlockedRun(t *testing.T) {
	runs := Runs(t.TempDir())
	for _, status := range []Status{Completed, Blocked} {
		folder, err := runs.New()
		if err != nil {
			t.Fatal(err)
		}
		log, err := folder.Start(Header{})
		if err != nil || log.End(status, "") != nil {
			t.Fatal("the run could not be written", err)
		}
	}
	if removed := runs.Trim(0, -1); removed != 1 {
		t.Fatalf("%d runs were removed", removed)
	}
	for _, summary := range runs.List("") {
		if summary.Status != Blocked {
			t.Errorf("a run that is %s was kept", summary.Status)
		}
	}
}

// However a journal was damaged, it can be shown, checked and continued.
func FuzzJournal(f *testing.F) {
	w := started(f, Runs(f.TempDir()))
	w.Append(Event{Type: CallAnswered, Call: 2, Outcome: &Outcome{Answer: w.Keep("no")}})
	kill(w)
	f.Add(must(os.ReadFile(w.Path(journalFile))))
	f.Fuzz(func(t *testing.T, lines []byte) {
		run := Folder(t.TempDir())
		if err := os.WriteFile(run.Path(journalFile), lines, 0o600); err != nil {
			t.Fatal(err)
		}
		must(run.Verify())
		if view, err := run.View(); err != nil && view.Version > Version {
			return
		}
		if err := must(run.Start(Header{})).End(Completed, ""); err != nil {
			t.Fatal(err)
		}
		if view := must(run.View()); view.Status != Completed || view.Calls.Queued != 0 || view.Calls.Running != 0 {
			t.Errorf("after going on: %+v", view.Summary)
		}
	})
}
