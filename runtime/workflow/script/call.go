package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/workflow/script/sandbox"
)

// call is one use of agent().
type call struct {
	runtime.Call
	lineage               sandbox.Lineage
	dependsOn             []*call
	independent, isolated bool

	// Calls enter the journal and the queue in the order that the script made
	// them: each waits until the one before has closed journaled.
	turn      <-chan struct{}
	journaled chan struct{}
	passTurn  func()
	join      *wideJoin

	// These are set once done is closed.
	done    chan struct{}
	number  int
	value   json.RawMessage
	written int // the attempt in which it wrote
}

// wideJoin is a long list of needs, which the journal holds once.
type wideJoin struct {
	needs []int

	mu    sync.Mutex
	first int // the call that has the list
}

// startCall gives a call its key, and has it answered in the background.
func (a *attempt) startCall(ctx context.Context, message sandbox.Message) {
	c, err := a.newCall(message)
	if message.Lineage.Join != 0 && a.joins[message.Lineage.Join] == nil {
		a.joins[message.Lineage.Join] = &wideJoin{needs: message.Lineage.Needs}
	}
	if a.calls > a.maxCalls {
		err = &sandbox.Thrown{Name: sandbox.CapError, Message: fmt.Sprintf("the script has made its %d calls of agent(); raise --max-agents", a.maxCalls)}
	} else if err != nil {
		a.misuse = err
	}
	if err != nil {
		a.leaveUndone(1, "refused", err.Error())
		a.working.Go(func() { a.reply(sandbox.Reply{ID: message.ID, Throw: thrown(err)}) })
		return
	}
	chain := c.lineage.Chain
	if c.independent {
		chain = "independent"
	}
	identical := digest(chain, c.Content, c.System)
	c.Key = digest(identical, strconv.Itoa(a.seen[identical]))
	a.seen[identical]++
	c.join, c.passTurn = a.joins[c.lineage.Join], sync.OnceFunc(func() { close(c.journaled) })
	if len(c.dependsOn) == 0 { // one that waits for others holds up no one
		if a.last != nil {
			c.turn = a.last.journaled
		}
		a.last = c
	}
	a.labels[c.Label] = c
	a.working.Go(func() {
		err := a.answer(ctx, c)
		c.awaitTurn()
		c.passTurn()
		close(c.done)
		a.reply(a.settle(message.ID, c, err))
	})
}

func (c *call) awaitTurn() {
	if c.turn != nil {
		<-c.turn
	}
}

// answer finds a call's result, or has an agent make it.
func (a *attempt) answer(ctx context.Context, c *call) error {
	for _, earlier := range c.dependsOn {
		<-earlier.done
		c.Key, c.lineage.Written = digest(c.Key, earlier.Key, string(earlier.value)), max(c.lineage.Written, earlier.written)
	}
	var slot *cacheSlot
	if c.independent && a.Real != nil {
		var err error
		if slot, err = a.lookUpCache(ctx, c); err != nil {
			return err
		}
	}
	c.awaitTurn()
	c.setNeeds()
	earlier, err := a.history.take(c, slot)
	if err != nil {
		return err
	} else if earlier != nil {
		c.value = earlier.value
		c.entered(a.Run.NoteReuse(c.Call, earlier.origin, earlier.value))
		return nil
	}
	result, err := a.ask(ctx, c)
	if result.Wrote {
		c.written = a.number
	}
	if err != nil {
		return err
	}
	c.value = result.Value
	if slot != nil && !a.MadeUp {
		err = slot.put(ctx, c, result)
	}
	if err = errors.Join(err, a.Run.Journal().Err()); err != nil {
		a.leaveUndone(0, "results can no longer be stored", err.Error())
		a.Run.Queue.Halt(agent.Errorf(agent.Stopped, "results can no longer be stored: %v", err))
	}
	return nil
}

func (c *call) setNeeds() {
	c.Needs = c.lineage.Needs
	if c.join != nil {
		c.join.mu.Lock()
		c.Needs, c.NeedsAs = c.join.needs, c.join.first
		if c.NeedsAs != 0 {
			c.Needs = c.Needs[:sandbox.WideJoin]
		}
		c.join.mu.Unlock()
	}
	for _, earlier := range c.dependsOn {
		if earlier.number != 0 && !slices.Contains(c.Needs, earlier.number) {
			c.Needs = append(slices.Clip(c.Needs), earlier.number)
		}
	}
}

// entered notes that the call has its number in the journal.
func (c *call) entered(number int) {
	c.number = number
	if c.join != nil && c.NeedsAs == 0 && len(c.dependsOn) == 0 {
		c.join.mu.Lock()
		c.join.first = number
		c.join.mu.Unlock()
	}
	c.passTurn()
}

// ask has an agent answer. If the script ends meanwhile, one that has not begun
// never does. One at work finishes, so that a resume has its result and no edit
// is left half made, unless it only reads and the script has returned without it.
func (a *attempt) ask(ctx context.Context, c *call) (runtime.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	spare := context.AfterFunc(a.over, cancel)
	defer spare()
	if c.Permission == agent.Read {
		defer context.AfterFunc(a.returned, cancel)()
	}
	leave := func() {}
	defer func() { leave() }()
	c.Queued = c.entered
	c.Begin = func(admitted *runtime.Call) (err error) {
		if a.over.Err() != nil || !spare() {
			return agent.Errorf(agent.Stopped, "the script ended before this agent began")
		}
		if c.isolated && !a.MadeUp {
			admitted.Workdir, leave, err = a.isolate(ctx, c)
		}
		return err
	}
	return a.Ask(ctx, c.Call)
}

// settle decides what the script sees of a call: its value, null, or a throw.
func (a *attempt) settle(id int, c *call, err error) sandbox.Reply {
	reply := sandbox.Reply{ID: id, Call: c.number, Value: c.value, Written: max(c.written, c.lineage.Written)}
	if !c.independent {
		reply.Chain = c.Key
	}
	if err == nil {
		return reply
	}
	failure := agent.AsError(err)
	if a.over.Err() == nil || failure.Kind != agent.Stopped {
		a.leaveUndone(1, strconv.Quote(c.Label), failure.Error())
	}
	switch {
	case failure.Kind == agent.Capped && strings.Contains(failure.Message, "--max-agents"):
		reply.Throw = &sandbox.Thrown{Name: sandbox.CapError, Message: failure.Message}
	case failure.Kind == agent.Capped:
		reply.Throw = &sandbox.Thrown{Name: sandbox.BudgetError, Message: failure.Message}
	case failure.Kind == agent.Invalid && c.Schema != nil:
		reply.Throw = &sandbox.Thrown{Name: "Error", Message: fmt.Sprintf("agent %q gave no answer that fits its schema: %s", c.Label, failure.Message)}
	default:
		reply.Value = json.RawMessage("null")
	}
	return reply
}
