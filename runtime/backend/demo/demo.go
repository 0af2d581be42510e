// Package demo is an agent that makes its answers up, for demos and rehearsals.
// It calls no tool and costs nothing, and the same task always gets the same answer.
package demo

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"canvass/runtime/agent"
)

// Kind is the backend's name in journals.
const Kind = "demo"

// Backend follows each task's schema.
type Backend struct {
	// Pace is about how long an answer takes, so that there is something to watch.
	Pace time.Duration
}

// Info describes the backend.
func (Backend) Info() agent.Info { return agent.Info{Kind: Kind, Free: true} }

// Run offers answers until one is accepted or the tries are used up.
func (b Backend) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	session.Spend(agent.Charge{})
	if b.Pace > 0 {
		select {
		case <-time.After(b.Pace/2 + time.Duration(xxhash.Sum64String(task.Prompt)%uint64(b.Pace))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for try := 0; ; try++ {
		if problems, err := session.Submit(answer(task, try)); len(problems) == 0 {
			return err
		}
	}
}

func answer(task agent.Task, try int) json.RawMessage {
	var value any
	if task.Schema == nil {
		words := strings.Fields(task.Prompt)
		value = "A made-up answer to: " + strings.Join(words[:min(len(words), 12)], " ")
	} else {
		value = (&follower{root: task.Schema, try: try}).value(task.Schema, "answer", 0, 0)
	}
	encoded, _ := json.Marshal(value) // it is made of JSON's own types
	return encoded
}
