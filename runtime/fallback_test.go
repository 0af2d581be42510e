package runtime

import (
	"context"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/runtime/price"
)

// choosy has one model that refuses, and one that is not there.
type choosy struct{ asked []string }

func (*choosy) Info() agent.Info { return agent.Info{HasFlex: true} }

func (c *choosy) Run(_ context.Context, task agent.Task, session agent.Session) error {
	switch c.asked = append(c.asked, task.Model.Name); task.Model.Name {
	case "wary":
		return agent.Errorf(agent.Refusal, "no")
	case "gone":
		return agent.Errorf(agent.NoModel, "no such model")
	}
	session.Spend(agent.Charge{Input: 1e6})
	return answer(session)
}

func TestARefusedCallGoesToTheFallback(t *testing.T) {
	backend, store := &choosy{}, cache.Open(t.TempDir())
	ask := func(fallback, tier string) (*Run, Result, error) {
		r := started(t, Config{
			Backend: backend, Model: agent.Model{Name: "wary", Tier: tier}, Fallback: agent.Model{Name: fallback},
			Prices: price.Table{"wary": {Input: 7}, "willing": {Input: 2}}, Cache: store,
		})
		backend.asked = nil
		result, _, err := r.AskOnce(t.Context(), cache.Sum("code"), Call{Role: agent.Map})
		return r, result, err
	}
	r, result, err := ask("willing", "")
	if usd := r.Journal().Summary().USD(); err != nil || result.Origin.Model != "willing" || usd == nil || *usd != 2 || r.Queue.Spent().Agents != 1 {
		t.Fatalf("got %+v, %v, having spent %+v", result, err, r.Queue.Spent())
	}
	if _, _, err = ask("willing", "flex"); err != nil || len(backend.asked) > 0 {
		t.Errorf("the same fallback, on another tier: %v, after asking %q", err, backend.asked)
	}
	if r, _, err = ask("", ""); err == nil || r.Queue.Spent().Unreported > 0 {
		t.Errorf("with no fallback: %v, having spent %+v", err, r.Queue.Spent())
	}

	r, _, _ = ask("gone", "")
	_, err = r.Ask(t.Context(), Call{Role: agent.Map})
	if !slices.Equal(backend.asked, []string{"wary", "gone", "wary"}) || !strings.Contains(err.Error(), "--fallback-model cannot be used: no such model") {
		t.Errorf("with a fallback that is not there: %v, after asking %q", err, backend.asked)
	}
}
