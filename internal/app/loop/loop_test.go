package loop

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"canvass/internal/app"
	"canvass/journal"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func instant(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	must(t, err)
	return at
}

func trigger(text string) (Trigger, error) {
	d, err := parse("loop.yaml", []byte(text))
	if err == nil {
		err = d.settle()
	}
	return d.Trigger, err
}

var refusals = map[string]string{
	"evry: 1h":                      `loop.yaml:1: unknown key "evry"; did you mean "every"?`,
	"name: a\npermission: shell":    "loop.yaml:2: a file cannot grant a permission",
	"agent: exec:x":                 "cannot choose the agent",
	"budget: {usd: -1}":             "cannot be negative",
	"trigger: dayly":                `did you mean "daily"?`,
	"trigger: interval":             "needs every",
	"min: 1h":                       "needs min and max",
	"min: 2h\nmax: 1h":              "min cannot be above max",
	"every: 1ms":                    "1s or more",
	"every: 1h\ndaily: 02:30":       "one trigger",
	"trigger: external\nevery: 1h":  "external and interval",
	"every: 1h\nzone: UTC":          "a zone goes with",
	"daily: 25:00":                  "no time of day",
	"daily: 2:30\nzone: Mars/Base":  "no time zone",
	"cron: '* * *'":                 "no cron line",
	"cron: 'TZ=UTC'":                "as zone",
	"cron: '0 0 30 2 *'\nzone: UTC": "names no day",
}

func TestADefinitionIsRefused(t *testing.T) {
	for text, want := range refusals {
		if _, err := trigger(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
}

func FuzzDefinition(f *testing.F) {
	for text := range refusals {
		f.Add(text)
	}
	f.Add("cron: '*/5 2 * * 1-5'\nzone: Asia/Tokyo")
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Unix(2e9, 0)
		if trigger, err := trigger(text); err == nil {
			if next := (&Loop{Trigger: trigger, Added: now}).Next(State{}, now); !next.IsZero() && next.Before(now) {
				t.Errorf("it is due at %s, before it was added", next)
			}
		}
	})
}

// Each day of a leap year has one run: at the time, or where the clocks jump past it.
func TestDailyRunsOnceEveryDay(t *testing.T) {
	for _, zone := range []string{"America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "Pacific/Kiritimati"} {
		for _, at := range []string{"00:00", "01:30", "02:15", "23:30"} {
			daily := Trigger{Kind: Daily, Daily: at, Zone: zone}
			location, err := daily.location()
			must(t, err)
			now, moved := time.Date(2039, 12, 31, 23, 59, 0, 0, location), 0
			for day := time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC); day.Before(time.Date(2041, 1, 3, 0, 0, 0, 0, time.UTC)); day = day.AddDate(0, 0, 1) {
				if now, err = daily.nextOnClock(now); err != nil || now.Format(time.DateOnly) != day.Format(time.DateOnly) {
					t.Fatalf("%s in %s: the run of %s is at %s (%v)", at, zone, day.Format(time.DateOnly), now, err)
				}
				if now.Format("15:04") != at {
					moved++
				}
			}
			if moved > 1 {
				t.Errorf("%s in %s: %d runs were at another time", at, zone, moved)
			}
		}
	}
}

// stage is a loop on a clock that jumps, whose runs cost a dollar each.
type stage struct {
	Runner
	*Loop
	t     *testing.T
	now   time.Time
	value string // what the next run returns
	ran   []time.Time
	spent []float64 // what each run was told had been spent
}

func newStage(t *testing.T, text, now string, usd float64) *stage {
	when, err := trigger(text)
	must(t, err)
	s := &stage{t: t, now: instant(t, now), value: "null", Loop: &Loop{Name: "test", Repo: "/repo", Trigger: when}}
	t.Setenv("CANVASS_HOME", t.TempDir())
	s.Request.Settings.MaxUSD = &usd
	s.Runner = Runner{
		Now: func() time.Time { return s.now }, sleep: func(_ context.Context, until time.Time) { s.now = until }, tell: func(_, _ string) {},
		start: func(folder journal.Folder) error { return s.begin(folder).End(journal.Completed, "") },
	}
	must(t, s.Add(s.now))
	return s
}

func (s *stage) begin(folder journal.Folder) *journal.Writer {
	request, err := app.LoadRequest(folder)
	must(s.t, err)
	s.ran, s.spent = append(s.ran, s.now), append(s.spent, request.Spent.Usage.USD)
	log, err := folder.Start(journal.Header{})
	must(s.t, errors.Join(err, folder.Save(app.ResultFile, json.RawMessage(s.value))))
	call := log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{}})
	log.Append(journal.Event{Type: journal.CallSpent, Call: call, Usage: &journal.Usage{USD: 1}})
	return log
}

func (s *stage) wantRuns(want ...string) {
	s.t.Helper()
	var got []string
	for _, at := range s.ran {
		got = append(got, s.Format(at))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("it ran at %q, want %q", got, want)
	}
}

func TestServeUntilTheBudgetIsSpent(t *testing.T) {
	s := newStage(t, "daily: 02:30\nzone: Europe/Berlin", "2027-03-26T12:00:00Z", 3)
	if err := s.Serve(t.Context(), s.Loop); !errors.Is(err, ErrSpent) || !slices.Equal(s.spent, []float64{0, 1, 2}) {
		t.Errorf("it ended with %v, and its runs started from $%v", err, s.spent)
	}
	s.wantRuns("2027-03-27 02:30:00 CET", "2027-03-28 03:00:00 CEST", "2027-03-29 02:30:00 CEST")
}

func TestABudgetIsRenewed(t *testing.T) {
	for per, renewal := range map[Period]string{"day": "01-27", "week": "02-01", "month": "02-01"} {
		s := newStage(t, "cron: 0 * * * *\nzone: Asia/Tokyo", "2027-01-26T03:30:00Z", 2)
		s.Per = per
		must(t, s.Add(s.now))
		ctx, stop := context.WithCancel(t.Context())
		s.tell = func(_, _ string) {
			if len(s.ran) == 3 {
				stop()
			}
		}
		must(t, s.Serve(ctx, s.Loop))
		s.wantRuns("2027-01-26 13:00:00 JST", "2027-01-26 14:00:00 JST", "2027-"+renewal+" 00:00:00 JST")
	}
}

func TestAdaptive(t *testing.T) {
	s := newStage(t, "min: 10m\nmax: 1h\nevery: 20m", "2027-01-01T00:00:00Z", 100)
	for _, step := range []struct {
		value   string
		minutes time.Duration
	}{{"[]", 40}, {`{"acted":false,"n":3}`, 60}, {"null", 60}, {`["x"]`, 30}, {`{"acted":true}`, 15}, {"1", 10}, {`"x"`, 10}} {
		s.value = step.value
		_, err := s.RunIfDue(t.Context(), s.Loop)
		must(t, err)
		state, err := s.State(s.now)
		must(t, err)
		next := s.Next(state, s.now)
		if next.Sub(s.now) != step.minutes*time.Minute {
			t.Fatalf("after %s the next run is in %s, want %d minutes", step.value, next.Sub(s.now), step.minutes)
		}
		s.now = next
	}
}

func TestARunThatCannotStartWaitsForItsNextTime(t *testing.T) {
	s := newStage(t, "every: 1h", "2027-01-01T00:00:00Z", 1)
	s.start = func(journal.Folder) error { return errors.New("no such scan") }
	run, err := s.RunIfDue(t.Context(), s.Loop)
	again, errAgain := s.RunIfDue(t.Context(), s.Loop)
	if must(t, errors.Join(err, errAgain)); run.Status != journal.Failed || !strings.Contains(run.Message, "no such scan") || again != nil {
		t.Errorf("the runs are %+v and %+v", run, again)
	}
}

func TestFiresDuringARunMakeOneMore(t *testing.T) {
	s := newStage(t, "trigger: external", "2027-01-01T00:00:00Z", 100)
	live, waiting := make(chan *journal.Writer), make(chan struct{}, 3)
	s.Now, s.start = time.Now, func(folder journal.Folder) error { live <- s.begin(folder); return nil }
	s.tell = func(_, news string) {
		if strings.HasPrefix(news, "waiting") {
			waiting <- struct{}{}
		}
	}
	var fires sync.WaitGroup
	fire := func() {
		if _, err := s.Fire(t.Context(), new(*s.Loop)); err != nil {
			t.Error(err)
		}
	}
	fires.Go(fire)
	first := <-live
	for range 3 {
		fires.Go(fire)
		<-waiting
	}
	if err := s.Remove(); err == nil {
		t.Error("a loop was removed under its run")
	}
	must(t, first.End(journal.Completed, ""))
	must(t, (<-live).End(journal.Completed, ""))
	if fires.Wait(); len(s.ran) != 2 {
		t.Errorf("there were %d runs", len(s.ran))
	}
}
