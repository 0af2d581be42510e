package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/price"
)

// turns says how many requests the nth agent makes.
type turns func(n int) int

func light(int) int { return 1 }
func heavy(int) int { return 12 }

// turning is light for the first 20 agents, and then heavy.
func turning(n int) int { return 1 + 11*min(n/20, 1) }

// uneven makes one agent in six heavy, at up to 25 turns.
func uneven(seed uint64) turns {
	return func(n int) int {
		if random := rand.New(rand.NewPCG(seed, uint64(n))); n > 0 && random.IntN(6) == 0 {
			return 8 + random.IntN(18)
		}
		return 1 + n%2
	}
}

// turn is what a request uses: 2 cents, and more as the conversation grows.
func turn(n int) agent.Charge { return agent.Charge{Input: int64(7000 + 1500*n), Output: 600} }

var testPrice = price.Price{Input: 2, Output: 10}

// bill is what a simulated run came to.
type bill struct {
	spent, kept, dearest float64
	answers, peak        int
	took                 time.Duration
}

// simulation is a backend whose prompts give an agent's number and its turns.
type simulation struct {
	mu      sync.Mutex
	sending int
	bill
}

func (*simulation) Info() agent.Info { return agent.Info{} }

func (s *simulation) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	locked := func(change func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		change()
	}
	var number, count int
	if _, err := fmt.Sscan(task.Prompt, &number, &count); err != nil {
		return err
	}
	cost := 0.0
	for n := range count {
		if err := session.Request(ctx, func(ctx context.Context) error {
			locked(func() { s.sending++; s.peak = max(s.peak, s.sending) })
			time.Sleep(10*time.Second + time.Duration((number*7+n*13)%50)*100*time.Millisecond + time.Duration(number))
			cost += testPrice.Cost(turn(n))
			locked(func() { s.sending--; s.spent += testPrice.Cost(turn(n)) })
			session.Spend(turn(n))
			return ctx.Err()
		}); err != nil {
			return err
		}
	}
	locked(func() { s.answers++; s.kept += cost; s.dearest = max(s.dearest, cost) })
	return answer(session)
}

// simulate has that many agents work, on a fake clock.
func simulate(t *testing.T, model string, budget Budget, jobs, agents int, turns turns) bill {
	s := &simulation{}
	synctest.Test(t, func(t *testing.T) {
		r := started(t, Config{Backend: s, Jobs: jobs, Caps: DefaultCaps.Set(budget), Model: agent.Model{Name: model}, Prices: price.Table{"priced": testPrice}})
		start := time.Now()
		var all sync.WaitGroup
		for n := 0; n < agents && r.Queue.Halted() == nil; n++ {
			queued := make(chan struct{})
			all.Go(func() {
				call := Call{Role: agent.Map, Prompt: fmt.Sprint(n, turns(n)), Queued: func(int) { close(queued) }}
				if _, err := r.Ask(t.Context(), call); err != nil && agent.AsError(err).Kind != agent.Capped {
					t.Errorf("agent %d: %v", n, err)
				}
			})
			<-queued
		}
		all.Wait()
		s.took = time.Since(start)
	})
	return s.bill
}

func TestMoneyEndsInAnswers(t *testing.T) {
	for name, turns := range map[string]turns{"light": light, "heavy": heavy, "uneven": uneven(2), "turning": turning} {
		for _, usd := range []float64{0.01, 2} {
			for _, jobs := range []int{1, 4, 16, 64} {
				b := simulate(t, "priced", Budget{USD: &usd}, jobs, 110, turns)
				report := t.Logf
				if b.answers == 0 || b.kept < 0.9*b.spent || b.spent > overdrawn*usd+b.dearest || b.spent < 0.75*usd {
					report = t.Errorf
				}
				report("%s, $%g, %d jobs: $%.2f spent, %.1f%% of it on %d answers, %d at once, in %s", name, usd, jobs, b.spent, 100*b.kept/b.spent, b.answers, b.peak, b.took.Round(time.Second))
			}
		}
	}
}

func TestTokensEndInAnswers(t *testing.T) {
	for _, model := range []string{"priced", "unpriced"} {
		// A heavy agent uses 190,200 tokens.
		if b := simulate(t, model, Budget{Tokens: new(int64(1_000_000))}, 16, 30, heavy); b.answers != 5 || b.kept < 0.9*b.spent {
			t.Errorf("%s: %+v", model, b)
		}
	}
}

func TestAFarCapSlowsNothing(t *testing.T) {
	for name, turns := range map[string]turns{"light": light, "heavy": heavy, "uneven": uneven(1)} {
		for _, jobs := range []int{16, 64} {
			free := simulate(t, "priced", Budget{USD: new(1e9)}, jobs, jobs+8, turns)
			capped := simulate(t, "priced", Budget{USD: new(20 * free.spent)}, jobs, jobs+8, turns)
			report := t.Logf
			if capped.peak != jobs || capped.took > free.took*101/100 {
				report = t.Errorf
			}
			report("%s, %d jobs: %d at once in %s, and %s with no cap", name, jobs, capped.peak, capped.took, free.took)
		}
	}
}

func TestAgentsThatCannotBeCutShortFillTheCap(t *testing.T) {
	q := New(Config{Backend: scripted{info: agent.Info{OneRequest: true}}}).Queue
	first := q.enter(Call{Role: agent.Map}, "", journal.Usage{})
	q.spend(first, journal.Usage{USD: 1})
	q.leave(first, nil, Call{})
	for range 16 {
		q.enter(Call{Role: agent.Map}, "", journal.Usage{})
	}
	if working := len(q.purse.working); working != 9 {
		t.Errorf("with $9 left, %d agents of $1 work at once", working)
	}
}

func TestAZeroLiftsNoCap(t *testing.T) {
	for _, test := range []struct {
		model string
		used  agent.Charge
		want  Spent
	}{
		{"priced", agent.Charge{Output: 1e5, USD: new(0.0)}, Spent{Agents: 1, Usage: journal.Usage{OutputTokens: 1e5, USD: 1}}},
		{"unpriced", agent.Charge{Output: 1e5, USD: new(0.0)}, Spent{Agents: 1, Usage: journal.Usage{OutputTokens: 1e5, Unpriced: 1e5}}},
		{"priced", agent.Charge{USD: new(0.0)}, Spent{Agents: 1, Unreported: 1}},
		{"priced", agent.Charge{}, Spent{Agents: 1, Unreported: 1}},
	} {
		r := started(t, Config{Model: agent.Model{Name: test.model}, Prices: price.Table{"priced": testPrice}, Backend: scripted{work: func(session agent.Session) error {
			session.Spend(test.used)
			return answer(session)
		}}})
		if _, err := r.Ask(t.Context(), Call{}); err != nil || r.Queue.Spent() != test.want {
			t.Errorf("%+v on %s counts as %+v, %v", test.used, test.model, r.Queue.Spent(), err)
		}
	}
}

func TestACapInDollarsNeedsEveryModelsPrice(t *testing.T) {
	r := started(t, Config{
		NeedsPrices: true, Backend: scripted{work: answer}, Prices: price.Table{"priced": testPrice},
		Model: agent.Model{Name: "priced"}, RoleModels: map[agent.Role]agent.Model{agent.Verify: {Name: "other"}},
	})
	_, asked := r.Ask(t.Context(), Call{Model: agent.Model{Name: "other"}})
	for _, err := range []error{asked, r.Models.CheckPrices(agent.Map, agent.Verify)} {
		if err == nil || !strings.Contains(err.Error(), `prices: {"other": {input:`) {
			t.Errorf("the refusal is %v", err)
		}
	}
	if _, err := r.Ask(t.Context(), Call{}); err != nil {
		t.Error(err)
	}
}

func TestRefusalsStopARunUnlessFewQuestionsOffend(t *testing.T) {
	for _, test := range []struct{ batches, items, requests int }{{80, 1, 20}, {80, 6, 45}, {2, 40, 158}} {
		var requests atomic.Int64
		r := started(t, Config{Jobs: 1, Backend: scripted{work: func(agent.Session) error {
			requests.Add(1)
			return agent.Errorf(agent.Refusal, "no")
		}}})
		batch := Batch[json.RawMessage]{Call: func([]string) (Call, error) { return Call{}, nil }}
		for item := range test.items {
			batch.IDs = append(batch.IDs, strconv.Itoa(item))
		}
		for range test.batches {
			batch.Complete(t.Context(), r, &Answers[json.RawMessage]{}, batch.IDs)
		}
		if stopped := r.Queue.Halted() != nil; requests.Load() != int64(test.requests) || stopped != (test.batches > 2) {
			t.Errorf("%+v: %d requests, and then %v", test, requests.Load(), r.Queue.Halted())
		}
	}
}
