package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
)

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

	// Spare marks a call to the skim's model, which a scan can go on without.
	Spare bool

	// Portion, if not nil, must have room for the call when its turn comes.
	Portion *Portion

	// Silence, if not 0, replaces [DefaultFirstToken]. It can only lower a limit that the user has set.
	Silence time.Duration

	// MaxTurns, if not 0, lowers the run's.
	MaxTurns int

	// An agent reads a snapshot through Tools, which leaves evidence, or works at
	// a Workdir, with the lower of Permission and the run's.
	Tools      *tools.Set
	Workdir    *tools.Workdir
	Permission agent.Permission
	Extra      []Tool

	// Shown is the code that the prompt gives with its line numbers.
	Shown []tools.Passage

	// Check finds what is wrong with an answer that fits the schema.
	Check func(value json.RawMessage) (problems []string)

	// Queued is told the call's number once it has its place in the queue. Begin
	// runs when its turn has come, and may refuse it or give it another Workdir.
	Queued func(number int)
	Begin  func(*Call) error

	// judge replaces both the schema and Check, for answers that can be partly right.
	judge func(value json.RawMessage, offer *Offer) (problems []string)

	// A batch's call is divisible if it has several items, and askedAgain if an earlier call had them.
	divisible, askedAgain bool

	// keep stores the result, once, before the agent's place in the queue is given up.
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
	Usage    *cache.Charge
	Origin   cache.Origin

	unfounded bool // the agent may have read text that its evidence does not stand for
	fellBack  bool // it is the fallback model's
}

// Ask has an agent answer a call, once it is that call's turn. The error is an
// [*agent.Error].
func (r *Run) Ask(ctx context.Context, call Call) (Result, error) {
	model := r.Models.of(call)
	if failure := r.refusal(ctx, call.Spare, model); failure != nil {
		return Result{}, failure
	}
	s, err := r.newSession(call, model)
	if err != nil {
		return Result{}, agent.AsError(err)
	}
	s.number = r.Emit(journal.Event{Type: journal.CallQueued, Task: r.describe(call)})
	result := Result{Call: s.number}
	failure := s.awaitTurn(ctx)
	if failure == nil {
		r.Emit(journal.Event{Type: journal.CallStarted, Call: s.number})
		result, failure = s.runOrFallBack(ctx)
		defer r.Queue.leave(s.ticket, failure, call)
		if failure != nil && failure.Kind == agent.NoModel && !call.Spare {
			r.lackedModel.Do(func() { r.Warn(failure.Message) })
		}
	}
	r.Emit(journal.Event{Type: journal.CallEnded, Call: s.number, Outcome: s.outcome(result, failure)})
	if failure != nil {
		return result, failure
	}
	return result, nil
}

// AskOnce is [Run.Ask] through the cache. It reports whether the result was reused.
func (r *Run) AskOnce(ctx context.Context, subject cache.Digest, call Call) (result Result, reused bool, err error) {
	key := r.Results.Key(subject, call)
	if valid, _ := r.Results.Lookup(ctx, key, call.Tools); len(valid) > 0 {
		entry := valid[0]
		result = Result{Value: entry.Result, Evidence: entry.Evidence, Origin: entry.Origin}
		result.Call = r.NoteReuse(call, entry.Origin, entry.Result)
		return result, true, nil
	}
	call.keep = func(result Result, answered bool) error {
		if !answered {
			return nil
		}
		return r.Results.Store(key, result)
	}
	result, err = r.Ask(ctx, call)
	return result, false, err
}

// refusal is why a call need not even queue.
func (r *Run) refusal(ctx context.Context, spare bool, model agent.Model) *agent.Error {
	switch {
	case !r.HasAgent() || r.journal == nil:
		return agent.Errorf(agent.Other, "no agent")
	case ctx.Err() != nil:
		return stopped()
	}
	return cmp.Or(r.Queue.refusal(spare, model.Name), r.Models.unfit(model))
}

func stopped() *agent.Error {
	return agent.Errorf(agent.Stopped, "the run was interrupted")
}

func (r *Run) describe(call Call) *journal.Task {
	task := &journal.Task{
		Role: string(call.Role), Label: call.Label, Phase: call.Phase, Needs: call.Needs, NeedsAs: call.NeedsAs, Model: r.Models.of(call).String(),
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
