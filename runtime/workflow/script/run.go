package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"canvass/journal"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/script/sandbox"
)

const (
	// defaultCalls bounds a script's calls of agent(), reused ones included,
	// unless the user's cap on agents is higher.
	defaultCalls = 1000

	// A script that is refused this often is catching the refusal in a loop.
	maxRefusals = 20_000

	// Scans that the cache answers reach no cap, so only this ends a loop of them.
	maxScans = 1000
)

// attempt is one process's go at a script's run.
type attempt struct {
	workflow.Env
	program  *program
	number   int // of the attempt, from 1
	maxCalls int

	history    *history
	agentTypes func() map[string]agentType
	head       func() (string, error) // the commit that worktrees are cut from
	working    sync.WaitGroup

	// over ends with the script, and returned only if it returned a value.
	over, returned context.Context

	// These belong to the goroutine that reads the child's messages, so that
	// they follow the order in which the script made its calls.
	calls   int
	scans   int
	misuse  error          // of the last call with an option that is wrong
	seen    map[string]int // a key to how many calls have had it
	labels  map[string]*call
	schemas map[string]checkedSchema
	joins   map[int]*wideJoin
	last    *call

	mu     sync.Mutex
	failed int      // agents
	causes []string // of what was left undone, the first few
}

func (p *program) Run(ctx context.Context, env workflow.Env) workflow.Outcome {
	a := &attempt{
		Env: env, program: p, number: env.Run.Journal().Summary().Attempts, maxCalls: max(defaultCalls, env.MaxAgents),
		agentTypes: sync.OnceValue(func() map[string]agentType { return readAgentTypes(env.AgentDirs) }),
		head: sync.OnceValues(func() (string, error) {
			commit, err := env.Repo.Resolve("HEAD")
			return string(commit), err
		}),
		seen: map[string]int{}, labels: map[string]*call{}, schemas: map[string]checkedSchema{}, joins: map[int]*wideJoin{},
	}
	_, budget := env.Run.Queue.OutputTokens()
	p.send(sandbox.Start{Args: env.Args, OutputTokens: budget, MaxCalls: a.maxCalls, Hurry: env.MadeUp})
	var err error
	if a.history, err = readHistory(env); err != nil {
		return workflow.Outcome{Status: journal.Failed, Message: err.Error()}
	}
	var end, endWithValue context.CancelFunc
	a.over, end = context.WithCancel(ctx)
	a.returned, endWithValue = context.WithCancel(ctx)
	defer endWithValue()
	defer context.AfterFunc(ctx, p.kill)() // so no catch or finally runs after a stop

	last := a.serve(ctx)
	p.kill()
	end()
	if last.Op == sandbox.Returned {
		endWithValue()
	}
	a.working.Wait()
	outcome := a.outcome(ctx, last)
	outcome.Fates = a.history.fates()
	return outcome
}

// serve answers the script until it ends, and returns its last message.
func (a *attempt) serve(ctx context.Context) sandbox.Message {
	for {
		switch message := a.program.receive(); message.Op {
		case sandbox.Log:
			a.Logf("%s", message.Text)
		case sandbox.Phase:
			a.Run.Emit(journal.Event{Type: journal.Phase, Message: message.Text})
		case sandbox.Agent:
			a.calls++
			if a.calls-a.maxCalls > maxRefusals {
				return sandbox.Message{Op: sandbox.Failed, Text: "the script goes on calling agent(), though every call is refused"}
			}
			a.startCall(ctx, message)
		case sandbox.Select, sandbox.Shard, sandbox.Scan, sandbox.Find:
			if message.Op == sandbox.Scan {
				a.scans++
			}
			if a.scans > maxScans {
				return sandbox.Message{Op: sandbox.Failed, Text: fmt.Sprintf("the script has called scan() %d times: look for an endless loop", maxScans)}
			}
			a.working.Go(func() {
				value, err := a.lookUp(message)
				reply := sandbox.Reply{ID: message.ID, Throw: thrown(err)}
				if err == nil {
					reply.Value, _ = json.Marshal(value) // plain data
				}
				a.reply(reply)
			})
		default:
			return message
		}
	}
}

func (a *attempt) lookUp(message sandbox.Message) (any, error) {
	switch message.Op {
	case sandbox.Select:
		return a.selectFrom(a.over, message.Input)
	case sandbox.Shard:
		return a.shard(a.over, message.Input)
	case sandbox.Scan:
		return a.scan(a.over, message.Input)
	}
	return a.Find(message.Text)
}

func (a *attempt) scan(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
	var options struct {
		workflow.ScanOptions
		Scan stringList
	}
	if err := decodeKnown("scan", input, &options, "scan", "goal", "path", "base", "all", "failOn"); err != nil {
		return nil, err
	}
	options.Scans = options.Scan
	result, err := a.Scan(ctx, options.ScanOptions)
	if err == nil && !result.Complete && ctx.Err() == nil {
		a.leaveUndone(0, "scan()", "it is incomplete; its report says what was left unreviewed")
	}
	return result.Report, err
}

func (a *attempt) reply(reply sandbox.Reply) {
	if a.over.Err() == nil {
		reply.Spent, _ = a.Run.Queue.OutputTokens()
		a.program.send(reply)
	}
}

func thrown(err error) *sandbox.Thrown {
	if named, ok := errors.AsType[*sandbox.Thrown](err); ok || err == nil {
		return named
	}
	return &sandbox.Thrown{Name: "Error", Message: err.Error()}
}

// leaveUndone makes the run incomplete, whatever the script makes of it.
func (a *attempt) leaveUndone(agents int, what, cause string) {
	const shown = 3
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failed += agents
	if len(a.causes) < shown && !slices.ContainsFunc(a.causes, func(known string) bool { return strings.HasSuffix(known, cause) }) {
		a.causes = append(a.causes, what+": "+cause)
	}
}

func (a *attempt) outcome(ctx context.Context, last sandbox.Message) workflow.Outcome {
	outcome := workflow.Outcome{Status: journal.Completed}
	var parts []string
	switch {
	case last.Op == sandbox.Returned:
		outcome.Value = last.Input
	case ctx.Err() != nil:
		return workflow.Interrupted()
	case last.Name == sandbox.BudgetError || last.Name == sandbox.CapError:
		outcome.Status, parts = journal.Incomplete, []string{last.Text}
	case a.misuse != nil && a.failed == 1 && len(a.causes) == 1 && strings.HasSuffix(last.Text, a.misuse.Error()):
		return workflow.Outcome{Status: journal.Failed, Message: last.Text} // the script's own fault, which no resume fixes
	default:
		outcome.Status, parts = journal.Failed, []string{last.Text}
	}
	if a.failed > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d agents gave no answer", a.failed, a.calls))
	}
	if len(a.causes) > 0 {
		outcome.Status = journal.Incomplete
	}
	outcome.Message = strings.Join(append(parts, a.causes...), "; ")
	return outcome
}
