package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/price"
)

// scripted is a backend whose every task is one function.
type scripted struct {
	info agent.Info
	work func(agent.Session) error
}

func (s scripted) Info() agent.Info { return s.info }

func (s scripted) Run(_ context.Context, _ agent.Task, session agent.Session) error {
	return s.work(session)
}

func answer(session agent.Session) error {
	_, err := session.Submit(json.RawMessage(`"yes"`))
	return err
}

func started(t *testing.T, config Config) *Run {
	t.Helper()
	log, err := journal.Folder(t.TempDir()).Start(journal.Header{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Release() })
	config.Cache = cmp.Or(config.Cache, cache.Open(t.TempDir()))
	r := New(config)
	r.Start(log)
	return r
}

func TestOnlyAgentsAreCappedWithoutUsage(t *testing.T) {
	backend := scripted{info: agent.Info{NoUsage: true}}
	r := New(Config{Backend: backend})
	if got := r.Costs.Cap(); got != "5,000 agents" {
		t.Errorf("the cap is %q", got)
	}
	for agents, want := range map[int]bool{5000: false, 5001: true} {
		if got := r.Costs.OverCap(r.Costs.Estimate(agent.Map, agents*10_000, agents)); got != want {
			t.Errorf("%d agents are over the cap: %t", agents, got)
		}
	}
	if got := New(Config{Backend: backend, Caps: DefaultCaps.Set(Budget{USD: new(1.0), Agents: new(7)})}).Costs.Cap(); got != "7 agents" {
		t.Errorf("the cap is %q", got)
	}
}

func TestAFailureHoldsNoKey(t *testing.T) {
	const body = "Q7ZP2XKM4RTW9BVN"
	r := started(t, Config{Backend: scripted{work: func(agent.Session) error { return agent.Errorf(agent.Other, "it crashed with AKIA%s", body) }}})
	if _, err := r.Ask(t.Context(), Call{Role: agent.Workflow}); err == nil || !strings.Contains(err.Error(), "it crashed") || strings.Contains(err.Error(), body) {
		t.Errorf("the failure is %v", err)
	}
}

func TestAnAnswerOutlivesAKillBeforeItsUsage(t *testing.T) {
	var r *Run
	call, subject := Call{Role: agent.Workflow}, cache.Sum("code")
	r = started(t, Config{Backend: scripted{agent.Info{LateUsage: true}, func(session agent.Session) error {
		err := answer(session)
		if entries := r.Cache().Get(r.Results.Key(subject, call)); len(entries) != 1 {
			t.Errorf("the cache has %d entries", len(entries))
		}
		_ = r.Journal().Release() // as a kill would
		return err
	}}})
	if _, _, err := r.AskOnce(t.Context(), subject, call); err != nil {
		t.Fatal(err)
	}
	view, err := r.Journal().View()
	if err != nil {
		t.Fatal(err)
	}
	text, _ := r.Journal().Read(view.List[0].Answer)
	if want := (journal.Counts{Done: 1, Started: 1, Unreported: 1}); view.Status != journal.Interrupted || view.Calls != want || text != `"yes"` {
		t.Errorf("the run is %s with %+v, and the answer %s", view.Status, view.Calls, text)
	}
}

func TestLateUsageCountsAndStoresNothingTwice(t *testing.T) {
	r := started(t, Config{Backend: scripted{agent.Info{LateUsage: true}, func(session agent.Session) error {
		defer session.Spend(agent.Charge{Output: 7})
		return answer(session)
	}}})
	if _, _, err := r.AskOnce(t.Context(), cache.Sum("code"), Call{}); err != nil {
		t.Fatal(err)
	}
	summary, entries := r.Journal().Summary(), r.Cache().About(cache.Sum("code"))
	if summary.Calls != (journal.Counts{Done: 1, Started: 1}) || summary.Usage.OutputTokens != 7 || len(entries) != 1 {
		t.Errorf("%+v, %+v and %d entries", summary.Calls, summary.Usage, len(entries))
	}
}

func TestTheUserLearnsOnceThatACapCannotHold(t *testing.T) {
	silent, noUsage := scripted{work: answer}, scripted{agent.Info{NoUsage: true}, answer}
	counted := scripted{work: func(session agent.Session) error {
		session.Spend(agent.Charge{Output: 1})
		return answer(session)
	}}
	for name, test := range map[string]struct {
		config   Config
		warnings int
	}{
		"usage is reported":       {Config{Backend: counted, OutputTokens: 100}, 0},
		"it turns out not to be":  {Config{Backend: silent}, 1},
		"only agents were capped": {Config{Backend: noUsage}, 0},
		"dollars were capped too": {Config{Backend: noUsage, Caps: DefaultCaps.Set(Budget{USD: new(1.0)})}, 1},
		"there is a token budget": {Config{Backend: noUsage, OutputTokens: 100}, 1},
	} {
		var shown []string
		r := started(t, test.config)
		r.OnWarning(func(line string) { shown = append(shown, line) })
		for range 2 {
			if _, err := r.Ask(t.Context(), Call{}); err != nil {
				t.Fatal(err)
			}
		}
		view, _ := r.Journal().View()
		if len(shown) != test.warnings || !slices.Equal(shown, view.Logs) || len(shown) > 0 && !strings.Contains(shown[0], "after 5000 such agents") {
			t.Errorf("%s: %q was shown, and %q journalled", name, shown, view.Logs)
		}
	}
}

func TestNoReportEarnsBudget(t *testing.T) {
	for _, used := range []agent.Charge{
		{Input: 200, CacheRead: -1000},
		{Input: 200, CacheWrite: -1000},
		{Input: 200, USD: new(-5.0)},
		{Input: math.MaxInt64, Output: math.MaxInt64},
	} {
		r := started(t, Config{Caps: DefaultCaps.Set(Budget{Tokens: new(int64(100))}), Backend: scripted{work: func(session agent.Session) error {
			session.Spend(used)
			return answer(session)
		}}})
		_, _ = r.Ask(t.Context(), Call{})
		if _, err := r.Ask(t.Context(), Call{}); err == nil || agent.AsError(err).Kind != agent.Capped || r.Queue.Spent().Usage.USD < 0 {
			t.Errorf("after %+v: %v, with %+v spent", used, err, r.Queue.Spent())
		}
	}
}

func TestTheTokenBudgetIsOfOneStart(t *testing.T) {
	r := started(t, Config{OutputTokens: 10, Spent: Spent{Usage: journal.Usage{OutputTokens: 500}}, Backend: scripted{work: func(session agent.Session) error {
		session.Spend(agent.Charge{Output: 10})
		return answer(session)
	}}})
	_, first := r.Ask(t.Context(), Call{})
	if _, second := r.Ask(t.Context(), Call{}); first != nil || second == nil || !strings.Contains(second.Error(), "10 output tokens") {
		t.Errorf("the calls gave %v and %v", first, second)
	}
}

func TestACallThatNeverStartsIsNotCounted(t *testing.T) {
	r := started(t, Config{Backend: scripted{work: answer}})
	for range 50 { // its turn and its end come together, and either may be seen first
		ctx, cancel := context.WithCancel(t.Context())
		_, _ = r.Ask(ctx, Call{Queued: func(int) { cancel() }})
	}
	if counted, began := r.Queue.Spent().Agents, r.Journal().Summary().Calls.Started; counted != began {
		t.Errorf("%d agents count against the cap, and %d began", counted, began)
	}
}

func TestAToolCallHoldsNoKeyInTheJournal(t *testing.T) {
	r := started(t, Config{Backend: scripted{work: func(session agent.Session) error {
		_, _ = session.Call(t.Context(), "grep", json.RawMessage(`{"pattern":"AKIA`+`Q7ZP2XKM4RTW9BVN"}`))
		return answer(session)
	}}})
	_, _ = r.Ask(t.Context(), Call{})
	if got := r.Journal().Calls()[0].Tools; !slices.Equal(got, []string{`grep {"pattern":"AKIA****************"}`}) {
		t.Errorf("the journal has %q", got)
	}
}

func TestRoomIsKeptForWhatACallsOwnModelCosts(t *testing.T) {
	var r *Run
	r = started(t, Config{
		Model: agent.Model{Name: "cheap"}, Prices: price.Table{"cheap": {}, "dear": {Output: 1e6}},
		Backend: scripted{agent.Info{Attended: true}, func(session agent.Session) error {
			r.Queue.update(func() {
				if r.Queue.hasRoom(&ticket{account: &account{record: &record{}}}) {
					t.Error("another agent may start, though this one is likely to use up the cap")
				}
			})
			return answer(session)
		}},
	})
	if _, err := r.Ask(t.Context(), Call{Model: agent.Model{Name: "dear"}}); err != nil {
		t.Fatal(err)
	}
}

func TestALongCheapAgentDoesNotHideADearOne(t *testing.T) {
	q := newQueue(Config{Jobs: 8, Caps: DefaultCaps})
	for _, used := range []journal.Usage{{InputTokens: 10, USD: 6}, {InputTokens: 1000, USD: 0.1}} {
		ticket := q.enter(Call{Role: agent.Map}, "", journal.Usage{})
		q.spend(ticket, used)
		q.leave(ticket, nil, Call{})
	}
	q.enter(Call{Role: agent.Map}, "", journal.Usage{})
	if q.enter(Call{Role: agent.Map}, "", journal.Usage{}).admitted {
		t.Error("with $3.90 left, a second agent may start beside one that may cost $6")
	}
}
