package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// server is a backend whose every request is one function.
type server func(ctx context.Context, task agent.Task) (answer string, err error)

func (server) Info() agent.Info { return agent.Info{Free: true} }

func (s server) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	return session.Request(ctx, func(ctx context.Context) error {
		ctx, pulse := loop.Watch(ctx, task.FirstToken)
		defer pulse.Stop()
		answer, err := s(ctx, task)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return err
		}
		pulse.Beat()
		_, err = session.Submit(json.RawMessage(answer))
		return err
	})
}

func TestASerialServerFinishes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slot := make(chan struct{}, 1)
		var open, openLately atomic.Int64
		r := started(t, Config{Backend: server(func(context.Context, agent.Task) (string, error) {
			openLately.Store(open.Add(1))
			defer open.Add(-1)
			slot <- struct{}{}
			time.Sleep(2 * time.Minute) // Sixteen of these are far over both time limits.
			<-slot
			return `"yes"`, nil
		})})
		var agents sync.WaitGroup
		for range 80 {
			agents.Go(func() {
				if _, err := r.Ask(t.Context(), Call{Role: agent.Workflow}); err != nil {
					t.Error(err)
				}
			})
		}
		agents.Wait()
		if got := openLately.Load(); got > 4 {
			t.Errorf("in the end %d requests were in flight", got)
		}
	})
}

func TestAStallAmongBusyRequestsTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := started(t, Config{Backend: server(func(ctx context.Context, task agent.Task) (string, error) {
			if task.Prompt == "stall" {
				<-ctx.Done()
			}
			time.Sleep(10 * time.Second)
			return `"yes"`, nil
		})})
		var agents sync.WaitGroup
		start := time.Now()
		agents.Go(func() {
			_, err := r.Ask(t.Context(), Call{Role: agent.Workflow, Prompt: "stall"})
			if err == nil || !strings.Contains(err.Error(), "silent") || time.Since(start) > 4*time.Minute {
				t.Errorf("after %s: %v", time.Since(start), err)
			}
		})
		synctest.Wait()
		for range 500 {
			agents.Go(func() { _, _ = r.Ask(t.Context(), Call{Role: agent.Workflow}) })
		}
		agents.Wait()
	})
}

func TestShardsShrinkToTheContextOrTheRunStops(t *testing.T) {
	for fits, wantMissing := range map[int]int{2: 0, 0: 160} {
		var overflows, warnings int
		r := started(t, Config{Jobs: 1, Backend: server(func(_ context.Context, task agent.Task) (string, error) {
			ids := strings.Fields(task.Prompt)
			if len(ids) > fits {
				overflows++
				return "", &agent.Error{Kind: agent.TooLong, Message: "cut", Overflow: true}
			}
			return `<think>Hm.</think>{"verdicts":[{"site":"` + strings.Join(ids, `"},{"site":"`) + `"}]}`, nil
		})})
		r.OnWarning(func(line string) { warnings += strings.Count(line, "cut") })
		missing := 0
		for shard := range 20 {
			batch := Batch[scored]{
				IDField: "site",
				Accept:  func(_ string, verdict scored, _ *Offer) (scored, []string) { return verdict, nil },
				Call: func(ids []string) (Call, error) {
					return Call{Role: agent.Map, Prompt: strings.Join(ids, " "), Schema: json.RawMessage(`{"type":"object"}`)}, nil
				},
			}
			for site := range 8 {
				batch.IDs = append(batch.IDs, fmt.Sprintf("%02d-%d", shard, site))
			}
			var answers Answers[scored]
			batch.Complete(t.Context(), r, &answers, batch.IDs)
			missing += len(answers.Missing(batch.IDs))
		}
		if missing != wantMissing || overflows > 8 || warnings != 1 || (r.Queue.Halted() != nil) != (fits == 0) {
			t.Errorf("if %d fit: %d missing after %d overflows and %d warnings; halted: %v", fits, missing, overflows, warnings, r.Queue.Halted())
		}
	}
}

func TestARepairGivesAwayNoID(t *testing.T) {
	const id = "0123456789abcdef"
	problems := Batch[scored]{IDField: "site"}.judge(json.RawMessage(`{"verdicts":[]}`), []string{id}, nil, map[string]scored{}, &Offer{})
	if len(problems) != 1 || strings.Contains(problems[0], id) || !strings.Contains(problems[0], id[:8]) {
		t.Errorf("the agent is told %q", problems)
	}
}
