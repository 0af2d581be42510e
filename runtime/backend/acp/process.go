package acp

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"canvass/runtime/agent"
	"canvass/runtime/backend/child"
)

const (
	// startTime is how long an agent gets to say hello.
	startTime = 2 * time.Minute

	authRequired = -32000
)

// process is a running agent.
type process struct {
	*backend
	launch
	child *child.Process
	conn  *sdk.Connection
	hello sdk.InitializeResponse

	conversations sync.Map      // by session id
	opening       chan struct{} // held while a session is opened

	roomsMu sync.Mutex
	rooms   []string // empty folders that no session is using
}

func (b *backend) start(ctx context.Context, how launch) (*process, error) {
	args := b.words[1:]
	if how.model != "" {
		if err := child.CheckModel(how.model); err != nil {
			return nil, err
		}
		args = append(slices.Clip(args), b.modelFlag, how.model)
	}
	cmd, err := b.scratch.Command(b.words[0], args...)
	if err != nil {
		return nil, agent.AsError(err)
	}
	cmd.Env = append(cmd.Env, b.env...)
	if !how.inRepo {
		cmd.Env = append(cmd.Env, b.trustEnv...)
	}
	p := &process{backend: b, launch: how, opening: make(chan struct{}, 1)}
	if p.child, err = child.Start(cmd); err != nil {
		return nil, err
	}
	input, output := p.child.Streams()
	p.conn = sdk.NewConnection(p.serve, input, output)
	p.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() { // A daemon that it started may hold its output open.
		<-p.child.Done()
		time.AfterFunc(time.Second, p.kill)
	}()

	starting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	defer context.AfterFunc(starting, p.kill)()
	p.hello, err = sdk.SendRequest[sdk.InitializeResponse](p.conn, context.Background(), sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "canvass", Version: "1"},
	})
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case starting.Err() != nil:
		err = agent.Errorf(agent.TimedOut, "%s did not answer in %s; check that the command starts it in ACP mode", b.Name, startTime)
	case err != nil:
		err = p.failure(err)
	case p.hello.ProtocolVersion != sdk.ProtocolVersionNumber:
		err = agent.Errorf(agent.Other, "%s speaks version %d of ACP, and canvass version %d", b.Name, p.hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	default:
		return p, nil
	}
	p.kill()
	return nil, err
}

func (p *process) alive() bool {
	select {
	case <-p.conn.Done():
	case <-p.child.Done():
	default:
		return true
	}
	return false
}

// kill fails every request in flight. Package proc reports a leftover.
func (p *process) kill() { _ = p.child.End(context.Background(), false) }

// failure reads the error of a request to the agent.
func (p *process) failure(err error) error {
	refusal, answered := errors.AsType[*sdk.RequestError](err)
	switch {
	case !p.alive() || !answered:
		failure := p.Failure(0, "it "+p.child.Ending(context.Background()))
		if failure.Kind == agent.Other && p.hello.ProtocolVersion != 0 { // It has run, so another process may do better.
			failure.Kind = agent.Transient
		}
		return failure
	case refusal.Code == authRequired:
		return p.Failure(0, "authentication failed: "+refusal.Message)
	}
	return p.Failure(0, refusal.Message+" "+string(refusal.Data))
}

// room lends an empty folder. Agents share MCP servers among the sessions of one
// folder, so no two tasks may be in the same one at once. And they keep state for
// each folder, so there are no more of them than that takes.
func (p *process) room() (dir string, leave func(), err error) {
	p.roomsMu.Lock()
	defer p.roomsMu.Unlock()
	if last := len(p.rooms) - 1; last >= 0 {
		dir, p.rooms = p.rooms[last], p.rooms[:last]
	} else if dir, err = p.scratch.Dir(); err == nil {
		dir, err = os.MkdirTemp(dir, "task-")
	}
	return dir, func() {
		p.roomsMu.Lock()
		defer p.roomsMu.Unlock()
		p.rooms = append(p.rooms, dir)
	}, err
}
