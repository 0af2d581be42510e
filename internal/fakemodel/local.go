package fakemodel

import (
	"context"
	"time"
)

// Local makes the server behave as Ollama does. It serves one request at a time,
// and sends the others nothing meanwhile. It cuts a conversation to a context of
// that many tokens, which shows only in its count. Call it before any request.
func (s *Server) Local(contextTokens int) {
	s.slot, s.contextTokens = make(chan struct{}, 1), contextTokens
}

// OlderLocal is like Local, but fills the whole context with what it cuts, as earlier
// versions of Ollama do. A small cut then leaves a count that could be true.
func (s *Server) OlderLocal(contextTokens int) {
	s.Local(contextTokens)
	s.fillsContext = true
}

// awaitSlot returns when it is a request's turn, or its client has gone.
func (s *Server) awaitSlot(ctx context.Context) (release func()) {
	if s.slot != nil {
		select {
		case s.slot <- struct{}{}:
			return func() { <-s.slot }
		case <-ctx.Done():
		}
	}
	return func() {}
}

// seen is the request as the model gets it. The oldest message goes first, unless
// it is the only one. If the rest is still too long, half a context of its end is kept.
func (x *exchange) seen() Request {
	seen, room := x.Request, 4*x.server.contextTokens
	if room == 0 || x.Bytes <= room {
		return seen
	}
	if len(x.Turns) > 0 {
		seen.Prompt, x.Bytes = "", x.Bytes-len(x.Prompt)
	}
	if x.Bytes > room {
		x.Bytes = room/2 + 8
		if x.server.fillsContext {
			x.Bytes = room
		}
		seen.System, seen.Prompt = "", seen.Prompt[max(len(seen.Prompt)-x.Bytes, 0):]
	}
	x.cachesPrefix = false
	return seen
}

// ponder sends only keep-alives for a while.
func (x *exchange) ponder(pings int, keepAlive func()) {
	for range pings {
		keepAlive()
		x.flush()
		time.Sleep(pingInterval)
	}
}
