package mcp

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"canvass/cmd/internal/loopback"
)

const (
	// Path is where the server answers over HTTP.
	Path = "/mcp"

	// Over stdio a call holds one of the workers until it ends. Calls that wait can
	// have only some of them, so that a stop always finds one free.
	workers    = 100
	maxWaiting = 64

	// maxWait is below the time-out of the least patient clients, which is a minute.
	maxWait = 50 * time.Second
)

// ServeStdio answers one client until its input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	stdio := server.NewStdioServer(s.protocol)
	server.WithWorkerPoolSize(workers)(stdio)
	answers := &sharedWriter{to: out}
	requests, passed := io.Pipe()
	defer requests.Close()
	go func() { passed.CloseWithError(limitLines(in, passed, answers)) }()
	if err := stdio.Listen(ctx, requests, answers); ctx.Err() == nil {
		return err
	}
	return nil
}

// Serve answers, over streamable HTTP, the clients that bear the token, until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener, token string) error {
	return loopback.Serve(ctx, listener, requireToken(token, s.handler()))
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(Path, limitBodies(server.NewStreamableHTTPServer(s.protocol, server.WithStateLess(true), server.WithDisableStreaming(true),
		server.WithMaxRequestBodyBytes(maxMessageBytes), server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)))))
	return mux
}

func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || !loopback.Same(strings.TrimSpace(given), token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Send the server's token in the header `Authorization: Bearer TOKEN`.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// waiting holds one token for each call that waits.
type waiting chan struct{}

// patience is how long a call may wait, given what it asks for. Call done afterwards.
func (w waiting) patience(seconds *float64, fallback time.Duration) (wait time.Duration, done func()) {
	wait = fallback
	if seconds != nil {
		wait = time.Duration(min(max(*seconds, 0), maxWait.Seconds()) * float64(time.Second))
	}
	select {
	case w <- struct{}{}:
		return wait, func() { <-w }
	default:
		return 0, func() {}
	}
}
