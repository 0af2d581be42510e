package openai

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// chooseBetween finds out by trying which API a server has. GPT models try
// Responses first, since only there can they reason and call tools at once.
// Others try Chat Completions, which is what compatible servers do best.
func chooseBetween(responses, chat opener) opener {
	var forGPT, forOthers atomic.Pointer[opener] // each is settled, for the life of the process, by its first answer
	return func(setup loop.Setup) loop.Conversation {
		apis, settled := []*opener{&chat, &responses}, &forOthers
		if generation(setup.Model) > 0 {
			apis, settled = []*opener{&responses, &chat}, &forGPT
		}
		if open := settled.Load(); open != nil {
			return (*open)(setup)
		}
		t := &trial{settled: settled}
		for _, api := range apis {
			t.candidates = append(t.candidates, candidate{(*api)(setup), api})
		}
		return t
	}
}

// trial is a conversation that began before the choice was settled. Its first answer leaves it one candidate.
type trial struct {
	settled    *atomic.Pointer[opener]
	candidates []candidate
}

type candidate struct {
	loop.Conversation
	api *opener
}

func (t *trial) Add(results []loop.Result, text string) {
	for _, c := range t.candidates {
		c.Add(results, text)
	}
}

func (t *trial) Send(ctx context.Context, progress func(int)) (loop.Response, error) {
	var refusals []*loop.StatusError
	for i, c := range t.candidates {
		if settled := t.settled.Load(); settled != nil && settled != c.api && i < len(t.candidates)-1 {
			continue
		}
		response, err := c.Send(ctx, progress)
		if refusal, ok := errors.AsType[*loop.StatusError](err); ok && mayLackAPI(refusal) {
			refusals = append(refusals, refusal)
			continue
		}
		if err == nil || response.Usage != nil {
			t.candidates = []candidate{c}
			t.settled.CompareAndSwap(nil, c.api)
		}
		return response, err
	}
	return loop.Response{}, slices.MaxFunc(refusals, func(a, b *loop.StatusError) int { return weight(a) - weight(b) })
}

// mayLackAPI covers a server with no such route, one that takes any route for
// its only API, and one that has the API but not for this model.
func mayLackAPI(refusal *loop.StatusError) bool {
	return refusal.Failure.Kind == agent.NoModel || refusal.Failure.Kind == agent.Other || refusal.Status == http.StatusNotImplemented
}

// weight ranks refusals by how much they tell the user. A missing route and a
// missing model are both 404, but only one of them speaks of the model.
func weight(refusal *loop.StatusError) int {
	switch {
	case strings.Contains(strings.ToLower(refusal.Body), "model"):
		return 2
	case refusal.Status == http.StatusBadRequest:
		return 1
	}
	return 0
}
