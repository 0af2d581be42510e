// Package cli runs tasks on Claude Code and Codex, with the login that the user
// already has.
//
// Each task is one process. It starts outside the repository with its own tools
// off, and gets the session's over MCP. So it loads nothing from the repository,
// its reads are evidence, and it can write only as far as the session's tools do.
// The answer comes through a submit tool, as in package loop.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"canvass/runtime/agent"
	"canvass/runtime/backend/child"
	"canvass/runtime/backend/loop"
	"canvass/runtime/backend/toolserver"
)

// farewell is how long a program gets, once it has answered, to say what it used.
const farewell = 30 * time.Second

// preamble keeps a prompt that starts with a slash from being taken for a command.
const preamble = "Your task follows.\n\n"

// dialect is what differs between the programs.
type dialect interface {
	// command starts the program on a task, whose prompt comes on standard input.
	command(ctx context.Context, task agent.Task, systemFile string, tools *toolserver.Server) (*exec.Cmd, error)

	// read takes in a line of the program's output. An error ends the program.
	read(line []byte, into *transcript) error
}

// transcript is what a program has said so far.
type transcript struct {
	text  string // the model's last message
	usage *agent.Charge
	over  bool

	// The output tokens before the message that is being streamed, and its bytes so far.
	earlierOutput, streamed int64
}

// program is what the dialects share.
type program struct {
	loop.Vendor
	child.Scratch
	path string
}

func (p *program) find(install string) error {
	var found bool
	if p.path, found = child.Find(p.Name); !found {
		return fmt.Errorf("there is no program %s on PATH; install it with `npm install -g %s`", p.Name, install)
	}
	return nil
}

func (p *program) output(ctx context.Context, args ...string) ([]string, error) {
	cmd, err := p.Command(p.path, args...)
	if err != nil {
		return nil, err
	}
	return child.Output(ctx, cmd)
}

// Version names the program that was found.
func (p *program) Version(ctx context.Context) (string, error) {
	lines, err := p.output(ctx, "--version")
	return strings.Join(lines, " ") + " at " + p.path, err
}

// run does what [agent.Backend.Run] promises.
func (p *program) run(ctx context.Context, dialect dialect, task agent.Task, session agent.Session) error {
	if err := child.CheckModel(task.Model.Name); err != nil {
		return err
	}
	return loop.Attempt(ctx, task, session, func(ctx context.Context) (acted bool, err error) {
		a := &attempt{program: p, dialect: dialect, task: task, session: session}
		err = a.run(ctx)
		return a.called, err
	})
}

// attempt is one process at work on a task.
type attempt struct {
	*program
	dialect dialect
	task    agent.Task
	session agent.Session
	form    *loop.Form // nil if the answer is text
	pulse   *loop.Pulse

	called  bool
	settled bool  // the session wants no further answer
	verdict error // and why, unless it accepted one
}

func (a *attempt) run(parent context.Context) error {
	tools, system := a.session.Tools(), a.task.System
	if len(a.task.Schema) > 0 {
		a.form = loop.NewForm(a.task.Schema)
		tools, system = append(slices.Clip(tools), a.form.Tool), system+"\n\n"+loop.UseSubmit
	}
	var ctx context.Context
	ctx, a.pulse = loop.Watch(parent, a.task.FirstToken)
	defer a.pulse.Stop()
	server, err := toolserver.Start(ctx, tools, a.call)
	if err != nil {
		return err
	}
	var said transcript
	err = a.converse(ctx, system, server, &said)
	server.Close()
	if said.usage != nil {
		a.session.Spend(*said.usage)
	}
	switch {
	case a.settled:
		return a.verdict
	case parent.Err() != nil:
		return parent.Err()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return err
	}
	return a.offerText(said.text)
}

func (a *attempt) converse(ctx context.Context, system string, tools *toolserver.Server, said *transcript) (err error) {
	systemFile, err := a.Write("system-*.md", []byte(system))
	if err != nil {
		return agent.AsError(err)
	}
	cmd, err := a.dialect.command(ctx, a.task, systemFile, tools)
	if err != nil {
		return agent.AsError(err)
	}
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	// One that has finished gets a moment to save its state. Package proc reports a leftover.
	defer func() { _ = process.End(ctx, said.over) }()
	process.Feed(preamble + a.task.Prompt)
	for !said.over {
		line, err := process.Receive(ctx, 0)
		if errors.Is(err, io.EOF) {
			return a.Failure(0, "it gave no result, and "+process.Ending(ctx))
		} else if err != nil {
			return err
		}
		a.pulse.Beat()
		if err := a.dialect.read(line, said); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) call(ctx context.Context, tool string, args json.RawMessage) toolserver.Reply {
	defer a.pulse.Hold()()
	switch {
	case a.settled:
	case a.form == nil || tool != a.form.Tool.Name:
		a.called = true
		return toolserver.ReplyOf(a.session.Call(ctx, tool, args))
	default:
		complaint, err := loop.Offer(a.session, a.form.FromArgs(args))
		if err == nil && complaint != "" {
			return toolserver.Reply{Text: complaint, Failed: true}
		}
		a.settled, a.verdict = true, err
		time.AfterFunc(farewell, a.pulse.Stop)
	}
	return toolserver.Reply{Text: `The task is over. Call no more tools, and say only "Done."`, Last: true}
}

// offerText takes the last message of a program that has ended without submitting.
func (a *attempt) offerText(text string) error {
	if strings.TrimSpace(text) == "" {
		return agent.Errorf(agent.Invalid, "%s ended without an answer", a.Name)
	}
	value := loop.Quote(text)
	if a.form != nil {
		value = a.form.FromArgs([]byte(text))
	}
	problems, err := a.session.Submit(value)
	if len(problems) > 0 {
		return agent.Errorf(agent.Invalid, "%s ended with %.200q in place of an answer: %s", a.Name, text, problems[0])
	}
	return err
}
