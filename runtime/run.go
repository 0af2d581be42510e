// Package runtime is the one door to agents. Scans and workflows say what to
// ask; a [Run] decides when it may be asked, checks the answer, accounts for the
// cost, reuses what the cache still holds true, and journals all of it.
package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/price"
	"canvass/runtime/tools"
	"canvass/secret"
)

// The defaults of [Config].
const (
	DefaultJobs       = 16 // agents wait on the network, not on cores
	DefaultTimeout    = 10 * time.Minute
	DefaultFirstToken = 3 * time.Minute
	DefaultMaxTurns   = 30
)

// Config is what a run is given. Zero values take the defaults.
type Config struct {
	// Backend is nil for a run that may ask no agent.
	Backend agent.Backend
	Model   agent.Model

	// RoleModels overrides Model for some stages.
	RoleModels map[agent.Role]agent.Model

	// Permission is the most that the user grants any agent.
	Permission agent.Permission

	Caps  Caps
	Spent Spent // counts against Caps from the start

	// OutputTokens is a budget within the caps, which Spent does not count
	// against: no agent starts once it is used up. Zero is none.
	OutputTokens int64

	Jobs       int
	Timeout    time.Duration // for one agent, from start to answer
	FirstToken time.Duration // of silence from a model
	MaxTurns   int
	Prices     price.Table
	Cache      *cache.Store
}

// Run is one execution of a scan or a workflow. It is safe for concurrent use.
type Run struct {
	config  Config
	journal *journal.Writer
	info    agent.Info
	queue   *queue
	limiter *limiter
	schemas sync.Map // a schema's text to its compiled form
}

// New returns a run that can look into the cache and estimate, and can ask agents
// once it has been started.
func New(config Config) *Run {
	config.Caps = cmp.Or(config.Caps, DefaultCaps)
	config.Jobs = cmp.Or(config.Jobs, DefaultJobs)
	config.MaxTurns = cmp.Or(config.MaxTurns, DefaultMaxTurns)
	r := &Run{config: config, info: agent.Info{Kind: "none"}, queue: newQueue(config), limiter: newLimiter(config.Jobs)}
	if config.Backend != nil {
		r.info = config.Backend.Info()
	}
	r.queue.scouted = r.info.Attended
	return r
}

// Start gives the run its journal. Call it once, before any other goroutine has the run.
func (r *Run) Start(log *journal.Writer) { r.journal = log }

// Jobs is how many agents may work at once.
func (r *Run) Jobs() int { return r.config.Jobs }

// Caps are what the run may spend.
func (r *Run) Caps() Caps { return r.config.Caps }

// HasAgent reports whether there is anyone to ask.
func (r *Run) HasAgent() bool { return r.config.Backend != nil }

// Agent describes the backend.
func (r *Run) Agent() agent.Info { return r.info }

// Cache is the run's cache.
func (r *Run) Cache() *cache.Store { return r.config.Cache }

// Journal is the run's journal, or nil until it is started.
func (r *Run) Journal() *journal.Writer { return r.journal }

// Emit journals an event, and returns its call's number.
func (r *Run) Emit(event journal.Event) int {
	if r.journal == nil {
		return 0
	}
	return r.journal.Append(event)
}

// Logf journals a line for the user.
func (r *Run) Logf(format string, args ...any) {
	r.Emit(journal.Event{Type: journal.Log, Message: fmt.Sprintf(format, args...)})
}

// Permission is the most that any agent of the run may do.
func (r *Run) Permission() agent.Permission { return r.config.Permission }

// Pause starts no more agents until [Run.Resume]. Those at work go on.
func (r *Run) Pause() { r.setPaused(true, journal.Paused) }

// Resume undoes [Run.Pause].
func (r *Run) Resume() { r.setPaused(false, journal.Running) }

func (r *Run) setPaused(paused bool, status journal.Status) {
	r.queue.update(func() {
		if r.queue.paused != paused {
			r.queue.paused = paused
			r.Emit(journal.Event{Type: journal.RunStatus, Status: status})
		}
	})
}

// Halt starts no more agents. Those at work may finish.
func (r *Run) Halt(why *agent.Error) { r.queue.halt(why) }

// Halted is why the run starts no more agents, or nil.
func (r *Run) Halted() *agent.Error { return r.queue.halted() }

// Call is one question for one agent.
type Call struct {
	Role         agent.Role
	Label, Phase string // for display
	Needs        []int  // the calls whose results this one builds on
	NeedsAs      int    // see [journal.Task]
	Key, Content string // by which a resume knows the call; see [journal.Task]

	System, Prompt string
	Input, Schema  json.RawMessage
	Model          agent.Model // overrides the run's, field by field

	// Silence, if not 0, replaces [DefaultFirstToken]. It can only lower a limit that the user has set.
	Silence time.Duration

	// An agent reads a snapshot through Tools, which leaves evidence, or works at
	// a Desk, with the lower of Permission and the run's.
	Tools      *tools.Box
	Desk       *tools.Desk
	Permission agent.Permission
	Extra      []Tool

	// Check finds what is wrong with an answer that fits the schema.
	Check func(value json.RawMessage) (problems []string)

	// Queued is told the call's number once it has its place in the queue. Begin
	// runs when its turn has come, and may refuse it or give it another Desk.
	Queued func(number int)
	Begin  func(*Call) error

	// judge replaces both the schema and Check, for answers that can be partly right.
	judge func(value json.RawMessage) (problems []string)

	// keep stores the result before the agent's place in the queue is given up.
	keep func(result Result, answered bool) error
}

// Tool is a tool beyond the four. Its calls are no evidence, so a result that
// used one must not be cached by evidence.
type Tool struct {
	agent.Tool
	Run func(ctx context.Context, args json.RawMessage) (string, error)
}

// Result is what came of a call.
type Result struct {
	Call     int             // its number in this run's journal
	Value    json.RawMessage // after a failure, the last answer offered
	Wrote    bool            // it may have changed the work tree, even if it failed
	Evidence []cache.Evidence
	Usage    *cache.Usage
	Origin   cache.Origin
}

// Model is the model that a call would be given.
func (r *Run) Model(call Call) agent.Model {
	model := r.config.Model
	for _, override := range []agent.Model{r.config.RoleModels[call.Role], call.Model} {
		if override.Name != "" {
			model = override // parameters belong to the model that they were given with
			continue
		}
		model.Effort = cmp.Or(override.Effort, model.Effort)
		model.Thinking = cmp.Or(override.Thinking, model.Thinking)
		model.Context = cmp.Or(override.Context, model.Context)
	}
	return r.info.Models.Resolve(model)
}

// Ask has an agent answer a call, once it is that call's turn. The error is an
// [*agent.Error].
func (r *Run) Ask(ctx context.Context, call Call) (Result, error) {
	return r.ask(ctx, call, false)
}

func (r *Run) ask(ctx context.Context, call Call, divisible bool) (Result, error) {
	model := r.Model(call)
	if failure := r.refusal(ctx, model); failure != nil {
		return Result{}, failure
	}
	s, err := r.newSession(call, model)
	if err != nil {
		return Result{}, agent.AsError(err)
	}
	s.number = r.Emit(journal.Event{Type: journal.CallQueued, Task: r.describe(call)})
	ticket, failure := r.queue.enter(ctx, call.Role, model.Name, r.Estimate(call.Role, len(call.System)+len(call.Prompt), 1).guess, func() {
		if call.Queued != nil {
			call.Queued(s.number)
		}
	})
	if failure == nil && call.Begin != nil {
		if err := call.Begin(&s.call); err != nil {
			failure = agent.AsError(err)
			r.queue.withdraw(ticket)
		}
	}
	var result Result
	if failure == nil {
		s.ticket = ticket
		result, failure = s.run(ctx)
		if call.keep != nil && s.tainted == nil {
			if err := errors.Join(call.keep(result, failure == nil), r.journal.Err()); err != nil {
				r.queue.halt(agent.Errorf(agent.Stopped, "results can no longer be stored: %v", err))
			}
		}
		defer r.queue.leave(ticket, failure, divisible)
	}
	result.Call = s.number
	answer := string(result.Value)
	if call.Role != agent.Workflow {
		answer = secret.Mask(answer) // an agent with tools of its own may have seen one
	}
	outcome := &journal.Outcome{Answer: r.journal.Keep(answer), Wrote: result.Wrote}
	if failure != nil {
		outcome.Failure, outcome.Error = string(failure.Kind), failure.Message
		err = failure
	}
	r.Emit(journal.Event{Type: journal.CallEnded, Call: s.number, Outcome: outcome})
	return result, err
}

// refusal is why a call need not even queue.
func (r *Run) refusal(ctx context.Context, model agent.Model) *agent.Error {
	switch {
	case !r.HasAgent() || r.journal == nil:
		return agent.Errorf(agent.Other, "no agent")
	case ctx.Err() != nil:
		return stopped()
	}
	return r.queue.refusal(model.Name)
}

func stopped() *agent.Error {
	return agent.Errorf(agent.Stopped, "the run was interrupted")
}

func (r *Run) describe(call Call) *journal.Task {
	task := &journal.Task{
		Role: string(call.Role), Label: call.Label, Phase: call.Phase, Needs: call.Needs, NeedsAs: call.NeedsAs, Model: r.Model(call).String(),
		System: r.journal.Keep(call.System), Prompt: r.journal.Keep(call.Prompt), Key: call.Key, Content: call.Content,
	}
	if permission := min(call.Permission, r.config.Permission); permission > agent.Read {
		task.Permission = permission.String()
	}
	return task
}

// NoteReuse journals that a call was answered by an earlier one, and returns its number.
func (r *Run) NoteReuse(call Call, origin cache.Origin, value json.RawMessage) int {
	if r.journal == nil {
		return 0
	}
	outcome := &journal.Outcome{Answer: r.journal.Keep(string(value)), FromRun: origin.Run, FromCall: origin.Call}
	return r.Emit(journal.Event{Type: journal.CallReused, Task: r.describe(call), Outcome: outcome})
}
