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
	forGPT, forOthers := &choice{apis: [2]opener{responses, chat}}, &choice{apis: [2]opener{chat, responses}}
	return func(setup loop.Setup) loop.Conversation {
		if generation(setup.Model) > 0 {
			return forGPT.open(setup)
		}
		return forOthers.open(setup)
	}
}

// choice is settled, for the life of the process, by the first answer.
type choice struct {
	apis    [2]opener
	settled atomic.Pointer[opener]
}

func (c *choice) open(setup loop.Setup) loop.Conversation {
	if open := c.settled.Load(); open != nil {
		return (*open)(setup)
	}
	return &trial{choice: c, candidates: [2]loop.Conversation{c.apis[0](setup), c.apis[1](setup)}}
}

// trial is a conversation that began before the choice was settled.
type trial struct {
	choice     *choice
	candidates [2]loop.Conversation
	chosen     loop.Conversation
}

func (t *trial) Add(results []loop.Result, text string) {
	if t.chosen != nil {
		t.chosen.Add(results, text)
		return
	}
	for _, candidate := range t.candidates {
		candidate.Add(results, text)
	}
}

func (t *trial) Send(ctx context.Context, progress func(int)) (loop.Response, error) {
	if t.chosen != nil {
		return t.chosen.Send(ctx, progress)
	}
	var refusals []*loop.StatusError
	for i, candidate := range t.candidates {
		api := &t.choice.apis[i]
		if settled := t.choice.settled.Load(); settled != nil && settled != api && len(refusals) == 0 {
			continue
		}
		response, err := candidate.Send(ctx, progress)
		if refusal, ok := errors.AsType[*loop.StatusError](err); ok && mayLackAPI(refusal) {
			refusals = append(refusals, refusal)
			continue
		}
		if err == nil || response.Usage != nil {
			t.chosen = candidate
			t.choice.settled.CompareAndSwap(nil, api)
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
