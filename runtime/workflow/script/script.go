// Package script runs JavaScript workflows. The script itself runs in a child
// process (see [sandbox]); this side answers its calls through the run.
//
// # Which results are reused
//
// A call's content is its prompt and the options that can change its answer.
//
// A chained call is known by its content, by the chained calls before it in its
// own branch, and by how many identical calls came first. A resume takes its
// result from the journal, unless an agent before it has written since.
//
// An independent call is known by its content and that count alone. Any run takes
// its result from the cache, if the agent's evidence still holds.
//
// An agent that wrote, or may have, is known by its content wherever it now
// stands in the script. A resume never runs it again unasked, and no other run
// takes its result.
package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"canvass/internal/proc"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/script/sandbox"
)

// The limits of [sandbox.Opening]. Waiting costs nothing, and a script may well sit out a quota.
const busyTime, idleTime = 5 * time.Second, 24 * time.Hour

// program is a script, compiled in a process that waits for the word to start.
type program struct {
	meta workflow.Meta

	child    *exec.Cmd
	messages *json.Decoder
	crash    proc.Ends // the start of its standard error, where Go names the cause of a crash
	reap     func() error

	writing sync.Mutex
	input   io.Writer
}

// Open validates a script. It runs none of it.
func Open(ctx context.Context, source workflow.Source) (workflow.Program, error) {
	return open(ctx, sandbox.Opening{Source: source, Busy: busyTime, Idle: idleTime})
}

func open(ctx context.Context, opening sandbox.Opening) (workflow.Program, error) {
	self, err := proc.HelperProgram(sandbox.Command)
	if err != nil {
		return nil, err
	}
	p := &program{child: exec.Command(self, sandbox.Command), crash: proc.Ends{HeadLimit: 4 << 10}}
	p.child.Env, p.child.Stderr = []string{}, &p.crash // it has no use for the user's keys
	if p.input, err = p.child.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := p.child.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.child.Start(); err != nil {
		return nil, fmt.Errorf("the script's process could not be started: %w", err)
	}
	p.messages, p.reap = json.NewDecoder(output), sync.OnceValue(p.child.Wait)
	defer context.AfterFunc(ctx, p.kill)()
	p.send(opening)
	first := p.receive()
	if first.Op != sandbox.Ready {
		p.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, errors.New(first.Text)
	}
	p.meta = *first.Meta
	return p, nil
}

func (p *program) Meta() workflow.Meta { return p.meta }

func (p *program) Close() {
	p.kill()
	_ = p.reap() // it has said all that matters
}

func (p *program) kill() { _ = p.child.Process.Kill() }

// send fails only if the child has gone, which receive will tell.
func (p *program) send(value any) {
	encoded, _ := json.Marshal(value)
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = p.input.Write(append(encoded, '\n'))
}

// receive returns the child's next message or, if it has died, one that says why.
func (p *program) receive() (message sandbox.Message) {
	if p.messages.Decode(&message) == nil {
		return message
	}
	p.kill()
	ended := p.reap()
	why := fmt.Sprintf("the script's process ended unexpectedly (%v)", ended)
	switch said := string(p.crash.Kept); {
	case strings.Contains(said, "stack overflow"):
		why = sandbox.TooDeep
	case strings.Contains(said, "out of memory") || strings.Contains(said, "cannot allocate memory"):
		why = sandbox.OutOfMemory
	case said != "":
		first, _, _ := strings.Cut(said, "\n")
		why += ": " + first
	}
	return sandbox.Message{Op: sandbox.Failed, Text: why}
}
