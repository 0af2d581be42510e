// Package web serves the dashboard: one page, embedded in the binary, and the API that it reads.
//
// The page holds no data and is served to anyone on this machine. Everything under /api needs one
// of two tokens, as "Authorization: Bearer TOKEN". The full token may do anything; the view token
// may only GET. An address carries its token after the "#", which a browser sends nowhere. No
// cookie is set, since a cookie would also go to every other port of the host.
package web

import (
	"cmp"
	"context"
	"net"
	"net/url"

	"canvass/cmd/internal/loopback"
	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/journal"
)

// Options say where a dashboard listens, and what it lists first.
type Options struct {
	// Addr is a loopback address. With none, a free port is picked.
	Addr string

	// Repo is the root of the repository whose runs are listed first. With none, all are.
	Repo string
}

// Server is a dashboard that is being served.
type Server struct {
	addr                 net.Addr
	fullToken, viewToken string
	runs                 journal.Runs
	repo                 string
	catalog              catalog
	readers              recent[journal.Folder, journal.Reader]
	lists                recent[triage.Source, triage.List]
}

// Start serves the dashboard until ctx ends.
func Start(ctx context.Context, options Options) (*Server, error) {
	runs, err := app.Runs()
	if err != nil {
		return nil, err
	}
	listener, err := loopback.Listen(cmp.Or(options.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Server{addr: listener.Addr(), fullToken: loopback.NewToken(), viewToken: loopback.NewToken(), runs: runs, repo: options.Repo}
	s.catalog.listing, s.readers.most, s.lists.most = runs.Follow(), keptRuns, keptLists
	go func() { _ = loopback.Serve(ctx, listener, s.routes()) }() // it ends only with ctx
	return s, nil
}

// URL is the address of a run's page, or of the list if runID is "", with the right to do
// anything. It is for the person who runs `canvass dashboard`, and for nobody else.
func (s *Server) URL(runID string) string { return s.address(runID, s.fullToken) }

// ViewURL is like [Server.URL], with the right to read and no other.
func (s *Server) ViewURL(runID string) string { return s.address(runID, s.viewToken) }

func (s *Server) address(runID, token string) string {
	route := "/"
	if runID != "" {
		route = "/runs/" + url.PathEscape(runID)
	}
	return "http://" + s.addr.String() + "/#" + route + "?token=" + token
}
