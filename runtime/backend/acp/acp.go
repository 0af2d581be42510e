// Package acp runs tasks on any agent that speaks the Agent Client Protocol.
// One process serves many tasks, each in a session of its own.
//
// The protocol has no schema for an answer, so the answer is the agent's last
// message, and what is wrong with it is the next prompt. Nor has it a count of
// tokens that agents agree on, so usage is never reported.
package acp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"canvass/runtime/agent"
	"canvass/runtime/backend/child"
	"canvass/runtime/backend/loop"
)

type backend struct {
	profile
	info    agent.Info
	words   []string
	scratch child.Scratch

	mu        sync.Mutex
	processes map[launch]*process
	closed    bool
}

// launch is what a process is started with, and so what its tasks have in common.
type launch struct {
	model string

	// inRepo is for writing tasks, where an agent's own tools need the work tree.
	inRepo bool
}

// New finds the program of a command that was given in dir, or of one of [Names].
// It starts nothing.
func New(dir, command string) (agent.Backend, error) {
	command = strings.TrimSpace(command)
	b := &backend{processes: map[launch]*process{}}
	var known bool
	if b.profile, known = profiles()[command]; !known {
		parsed, err := child.Parse(dir, command)
		if err != nil {
			return nil, fmt.Errorf("acp:%s: %w", command, err)
		}
		b.Vendor = loop.Vendor{Name: "the ACP agent", Login: "log in with the agent's own command"}
		b.words, b.info = parsed.Words, agent.Info{Kind: "acp", Identity: parsed.Identity, UnseenReads: true, NoUsage: true}
		return b, nil
	}
	path, found := child.Find(b.Name)
	if !found {
		return nil, fmt.Errorf("--agent %s needs the program %s on PATH", command, b.Name)
	}
	b.words, b.info = append([]string{path}, b.args...), agent.Info{Kind: command, Models: b.models, UnseenReads: !b.confined, NoUsage: true}
	return b, nil
}

func (b *backend) Info() agent.Info { return b.info }

// Version starts the agent and asks it.
func (b *backend) Version(ctx context.Context) (string, error) {
	p, err := b.process(ctx, launch{})
	if err != nil {
		return "", err
	}
	if about := p.hello.AgentInfo; about != nil {
		return about.Name + " " + about.Version + " at " + b.words[0], nil
	}
	return "unknown, at " + b.words[0], nil
}

func (b *backend) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	task.Model = b.models.Resolve(task.Model)
	how := launch{inRepo: !b.confined && task.Permission > agent.Read}
	if b.modelFlag != "" {
		how.model, task.Model.Name = task.Model.Name, ""
	}
	return loop.Attempt(ctx, task, session, func(ctx context.Context) (acted bool, err error) {
		p, err := b.process(ctx, how)
		if err != nil {
			return false, err
		}
		c := &conversation{process: p, task: task, session: session}
		err = c.run(ctx)
		return c.prompted, err
	})
}

// process returns a running agent, and starts it if it has never run or has died.
func (b *backend) process(ctx context.Context, how launch) (*process, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, agent.Errorf(agent.Other, "%s has been closed", b.Name)
	}
	if p := b.processes[how]; p != nil && p.alive() {
		return p, nil
	} else if p != nil {
		p.kill()
	}
	p, err := b.start(ctx, how)
	if err == nil {
		b.processes[how] = p
	}
	return p, err
}

// Close ends the agent's processes.
func (b *backend) Close() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for _, p := range b.processes {
		err = errors.Join(err, p.child.End(context.Background(), true))
	}
	return errors.Join(err, b.scratch.Close())
}
