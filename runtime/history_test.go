package runtime

import (
	"context"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"canvass/runtime/agent"
	"canvass/runtime/price"
)

// looker bills as a provider does an agent that takes some turns of look-ups.
type looker struct {
	turns  int64
	cached bool
}

func (looker) Info() agent.Info { return agent.Info{} }

func (l looker) Run(_ context.Context, task agent.Task, session agent.Session) error {
	sent, added := int64(0), int64(len(task.Prompt)/3+900)
	for turn := range l.turns {
		used := agent.Charge{Input: sent + added, Output: 150}
		if l.cached {
			used.Input, used.CacheRead, used.CacheWrite = 0, sent, added
		}
		session.Spend(used)
		sent, added = sent+added, 500+700*(turn%4)
	}
	return answer(session)
}

func TestAfterOneRunTheEstimateIsNearTheBill(t *testing.T) {
	path := filepath.Join(t.TempDir(), "usage.json")
	for _, backend := range []looker{{1, true}, {20, true}, {1, false}, {12, false}} {
		miss := func(bytes, calls int) float64 {
			history := &History{Path: path}
			r := started(t, Config{Backend: backend, Model: agent.Model{Name: "claude-sonnet-5-6"}, Prices: price.Builtin(), Caps: DefaultCaps.Set(Budget{USD: new(99.0)}), History: history})
			estimate := r.Costs.Estimate(agent.Map, bytes*calls, calls).Usage().USD
			for range calls {
				if _, err := r.Ask(t.Context(), Call{Role: agent.Map, Prompt: strings.Repeat("x", bytes)}); err != nil {
					t.Fatal(err)
				}
			}
			if err := history.Save(); err != nil {
				t.Fatal(err)
			}
			return math.Abs(estimate/r.Queue.Spent().Usage.USD - 1)
		}
		first, larger, smaller := miss(8000, 10), miss(20_000, 12), miss(4000, 2)
		t.Logf("%+v: off by %.2f at first, then by %.2f and %.2f", backend, first, larger, smaller)
		if first < 0.25 || larger > 0.25 || smaller > 0.25 {
			t.Fail()
		}
	}
}

func TestACallWithNoToolsIsOneTurn(t *testing.T) {
	r := New(Config{Backend: looker{}})
	if tokens := r.Costs.Estimate(agent.Skim, 350_000, 10).Usage().InputTokens; tokens < 100_000 || tokens > 110_000 {
		t.Errorf("350 KB come to %d tokens", tokens)
	}
}

func TestSurchargesAreOnOneRequestsPrompt(t *testing.T) {
	for info, want := range map[agent.Info]float64{{}: 1.2, {OneRequest: true}: 0.6, {Regional: true}: 1.32} {
		r := started(t, Config{Model: agent.Model{Name: "gpt-6.2-sol"}, Prices: price.Builtin(), Backend: scripted{info, func(session agent.Session) error {
			session.Spend(agent.Charge{Input: 300_000})
			return answer(session)
		}}})
		if _, err := r.Ask(t.Context(), Call{Role: agent.Map}); err != nil || math.Abs(r.Queue.Spent().Usage.USD-want) > 1e-9 {
			t.Errorf("%+v: %v, %+v", info, err, r.Queue.Spent())
		}
	}
}
