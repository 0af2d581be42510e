// Package toolserver serves one task's tools over MCP, to an agent that runs in
// another process. Each task has a loopback port and a random token of its own,
// so no other task, user or web page can call them.
package toolserver

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"canvass/runtime/agent"
)

const (
	// Name is what an agent knows the server by.
	Name = "canvass"

	// CallTimeout is how long an agent should wait for a tool: longer than a command may run.
	CallTimeout = 11 * time.Minute

	maxRequestBytes = 16 << 20
)

// Reply is a tool's answer.
type Reply struct {
	Text   string
	Failed bool

	// Last means that the agent has nothing more to do.
	Last bool
}

// ReplyOf makes a reply of what [agent.Session.Call] returns.
func ReplyOf(text string, err error) Reply {
	if err != nil {
		return Reply{Text: err.Error(), Failed: true}
	}
	return Reply{Text: text}
}

// Handler runs a tool. It is given one call at a time.
type Handler func(ctx context.Context, tool string, args json.RawMessage) Reply

// Server is one task's tools, on streamable HTTP.
type Server struct {
	URL, Token string

	http   *http.Server
	cancel context.CancelFunc
	busy   sync.Mutex
	listed atomic.Bool
}

// Start serves the tools until [Server.Close].
func Start(ctx context.Context, tools []agent.Tool, handle Handler) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, agent.Errorf(agent.Other, "cannot serve the tools on loopback: %v", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/mcp", Token: rand.Text()}
	ctx, s.cancel = context.WithCancel(ctx)

	var hooks server.Hooks
	hooks.AddAfterListTools(func(context.Context, any, *mcp.ListToolsRequest, *mcp.ListToolsResult) { s.listed.Store(true) })
	protocol := server.NewMCPServer(Name, "1", server.WithToolCapabilities(false), server.WithHooks(&hooks))
	for _, tool := range tools {
		protocol.AddTool(mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.Schema),
			func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return s.call(ctx, handle, request)
			})
	}
	transport := server.NewStreamableHTTPServer(protocol, server.WithStateLess(true), server.WithDisableStreaming(true),
		server.WithMaxRequestBodyBytes(maxRequestBytes), server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)))
	s.http = &http.Server{ErrorLog: log.New(io.Discard, "", 0), Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.Token)) != 1 {
			http.Error(w, "this server is private to one task", http.StatusForbidden)
			return
		}
		transport.ServeHTTP(w, r)
	})}
	go func() { _ = s.http.Serve(listener) }() // It ends with Close.
	return s, nil
}

func (s *Server) call(ctx context.Context, handle Handler, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if ctx.Err() != nil {
		return nil, errors.New("the task is over")
	}
	args := request.Params.RawArguments
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	reply := handle(ctx, request.Params.Name, args)
	if strings.TrimSpace(reply.Text) == "" {
		reply.Text = "(nothing)"
	}
	result := mcp.NewToolResultText(reply.Text)
	result.IsError = reply.Failed
	if reply.Last {
		// This spares Claude Code a request whose answer nobody would read.
		result.Meta = mcp.NewMetaFromMap(map[string]any{"claude/endTurn": true})
	}
	return result, nil
}

// Listed reports whether the agent has asked which tools there are.
func (s *Server) Listed() bool { return s.listed.Load() }

// Close ends the call at work, if any, and waits for it. None follows.
func (s *Server) Close() {
	s.cancel()
	_ = s.http.Close() // It only fails on a listener that is closed already.
	s.busy.Lock()
	defer s.busy.Unlock()
}
