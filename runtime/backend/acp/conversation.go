package acp

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"canvass/internal/proc"
	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
	"canvass/runtime/backend/toolserver"
)

// cancelTime is how long an agent gets to drop a task, before it is killed with all its others.
const cancelTime = 5 * time.Second

// maxMessageBytes is more than a session accepts, so a message that was cut is never an answer.
const maxMessageBytes = 16 << 20

// conversation is one task's session with the agent.
type conversation struct {
	*process
	task    agent.Task
	session agent.Session
	pulse   *loop.Pulse
	abort   context.CancelCauseFunc
	dir     string
	id      sdk.SessionId

	prompted bool

	heardMu sync.Mutex
	message strings.Builder // what the agent has said since its last tool call
	calls   map[sdk.ToolCallId]toolCall
}

func (c *conversation) run(parent context.Context) error {
	var ctx context.Context
	ctx, c.pulse = loop.Watch(parent, c.task.FirstToken)
	defer c.pulse.Stop()
	ctx, c.abort = context.WithCancelCause(ctx)
	defer c.abort(nil)

	// Requests wait for the agent's own answer, so that a task is over only when
	// the agent says so, or is dead.
	over := make(chan struct{})
	defer close(over)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-over:
		case <-time.After(cancelTime):
			c.kill()
		}
	})()

	err := c.attend(ctx)
	switch {
	case err == nil:
		return nil
	case parent.Err() != nil:
		return parent.Err()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

func (c *conversation) attend(ctx context.Context) error {
	c.dir = c.task.Dir
	if !c.inRepo {
		dir, leave, err := c.room()
		if err != nil {
			return agent.AsError(err)
		}
		defer leave()
		c.dir = dir
	}
	tools, err := toolserver.Start(ctx, c.session.Tools(), func(ctx context.Context, tool string, args json.RawMessage) toolserver.Reply {
		defer c.pulse.Hold()()
		return toolserver.ReplyOf(c.session.Call(ctx, tool, args))
	})
	if err != nil {
		return err
	}
	defer tools.Close()
	server, err := c.describe(tools)
	if err != nil {
		return agent.AsError(err)
	}

	opened, err := c.open(ctx, server)
	if err != nil {
		return err
	}
	c.id, c.calls = opened.SessionId, map[sdk.ToolCallId]toolCall{}
	c.conversations.Store(c.id, c)
	defer c.leave()
	if c.confined && !tools.Listed() { // It would go on without a word, and answer blind.
		return agent.Errorf(agent.Transient, "%s did not connect to canvass's tools", c.Name)
	}
	if err := c.configure(opened.ConfigOptions); err != nil {
		return err
	}
	return c.converse(ctx)
}

// open waits its turn, because an agent that sets up many sessions at once can
// be so slow that it gives up on their tools.
func (c *conversation) open(ctx context.Context, server sdk.McpServer) (opened sdk.NewSessionResponse, err error) {
	release := c.pulse.Hold()
	select {
	case c.opening <- struct{}{}:
		defer func() { <-c.opening }()
	case <-ctx.Done():
	}
	release()
	if ctx.Err() != nil {
		return opened, ctx.Err()
	}
	if opened, err = sdk.SendRequest[sdk.NewSessionResponse](c.conn, context.Background(), sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: c.dir, McpServers: []sdk.McpServer{server}}); err != nil {
		return opened, c.failure(err)
	}
	return opened, nil
}

// describe says how to reach the tools. Every agent can start a program, but only some speak HTTP.
func (c *conversation) describe(tools *toolserver.Server) (sdk.McpServer, error) {
	if c.hello.AgentCapabilities.McpCapabilities.Http {
		return sdk.McpServer{Http: &sdk.McpServerHttpInline{
			Type: "http", Name: toolserver.Name, Url: tools.URL, Headers: []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer " + tools.Token}},
		}}, nil
	}
	self, err := proc.HelperProgram(toolserver.RelayCommand)
	return sdk.McpServer{Stdio: &sdk.McpServerStdio{
		Name: toolserver.Name, Command: self, Args: []string{toolserver.RelayCommand},
		Env: []sdk.EnvVariable{{Name: toolserver.URLVariable, Value: tools.URL}, {Name: toolserver.TokenVariable, Value: tools.Token}},
	}}, err
}

func (c *conversation) leave() {
	c.conversations.Delete(c.id)
	if c.hello.AgentCapabilities.SessionCapabilities.Close != nil {
		ctx, cancel := context.WithTimeout(context.Background(), cancelTime)
		defer cancel()
		_, _ = sdk.SendRequest[sdk.CloseSessionResponse](c.conn, ctx, sdk.AgentMethodSessionClose, sdk.CloseSessionRequest{SessionId: c.id}) // It only frees the agent's memory.
	}
}

func (c *conversation) converse(ctx context.Context) error {
	// A prompt that starts with a slash would be taken for a command.
	prompt, again := "Your task follows.", ""
	if len(c.session.Tools()) > 0 {
		prompt += " Reach the repository through the tools of the MCP server " + toolserver.Name + "."
	}
	prompt += "\n\n" + c.task.Text()
	answer := loop.Quote
	if len(c.task.Schema) > 0 {
		again = "\nYour last message must be the answer alone, as JSON."
		prompt += "\n" + again + " It must fit this JSON Schema:\n" + string(c.task.Schema)
		answer = func(text string) []byte { return []byte(text) }
	}
	for {
		text, err := c.prompt(ctx, prompt)
		if err != nil {
			return err
		}
		complaint, err := loop.Offer(c.session, answer(text))
		if err != nil || complaint == "" {
			return err
		}
		prompt = complaint + again
	}
}

// prompt is one turn of the agent's, with all the tools that it calls.
func (c *conversation) prompt(ctx context.Context, text string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() {
		_ = c.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.id})
	})()
	c.takeMessage()
	c.prompted = true
	response, err := sdk.SendRequest[sdk.PromptResponse](c.conn, context.Background(), sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: c.id, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	message := c.takeMessage()
	switch {
	case err != nil:
		return "", c.failure(err)
	case ctx.Err() != nil: // Some agents call a cancelled turn finished.
		return "", ctx.Err()
	case response.StopReason == sdk.StopReasonRefusal:
		return "", loop.Refused(message)
	case response.StopReason == sdk.StopReasonMaxTokens, response.StopReason == sdk.StopReasonMaxTurnRequests:
		return "", loop.OutOfTokens(string(response.StopReason))
	case response.StopReason != sdk.StopReasonEndTurn:
		return "", agent.Errorf(agent.Other, "%s stopped before it had finished (%.40q)", c.Name, response.StopReason)
	case strings.TrimSpace(message) == "":
		return "", agent.Errorf(agent.Invalid, "%s ended without an answer", c.Name)
	}
	return message, nil
}

func (c *conversation) takeMessage() string {
	c.heardMu.Lock()
	defer c.heardMu.Unlock()
	defer c.message.Reset()
	return c.message.String()
}

func (c *conversation) hear(update sdk.SessionUpdate) {
	c.pulse.Beat()
	c.heardMu.Lock()
	defer c.heardMu.Unlock()
	switch {
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil:
		if c.message.Len() < maxMessageBytes {
			c.message.WriteString(update.AgentMessageChunk.Content.Text.Text)
		}
	case update.ToolCall != nil:
		c.message.Reset()
		call := update.ToolCall
		c.calls[call.ToolCallId] = toolCall{kind: call.Kind, title: call.Title, locations: call.Locations}.with(sdk.ToolCallUpdate{Name: sdk.PatchFromPtr(call.Name)})
		if len(c.calls) > c.task.MaxTurns*agent.ToolCallsPerTurn { // The session sees none of the agent's own.
			c.abort(agent.OutOfToolCalls())
		}
	case update.ToolCallUpdate != nil:
		call := update.ToolCallUpdate
		c.calls[call.ToolCallId] = c.calls[call.ToolCallId].with(sdk.ToolCallUpdate{Kind: call.Kind, Name: call.Name, Title: call.Title, Locations: call.Locations})
	}
}
