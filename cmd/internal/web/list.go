package web

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"canvass/journal"
)

const (
	listPause = time.Second
	listPage  = 50
)

// catalog is the one listing of runs that all pages share.
type catalog struct {
	mu      sync.Mutex
	listing *journal.Listing
	version int // it grows with each change
}

// since returns a repository's runs, unless they are still as they were at that version.
func (c *catalog) since(version int, repo string) ([]journal.Summary, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listing.Update() {
		c.version++
	}
	if version == c.version {
		return nil, version
	}
	return c.listing.Summaries(repo), c.version
}

// runList is the first runs that match, with those that are not over ahead of the rest.
type runList struct {
	Open  []journal.Summary `json:"open"`
	Ended []journal.Summary `json:"ended"`
	More  int               `json:"more"`
}

// streamList takes the parameters all, search and limit.
func (s *Server) streamList(r request) (any, error) {
	query, repo := r.URL.Query(), s.repo
	if query.Has("all") {
		repo = ""
	}
	limit, _ := strconv.Atoi(query.Get("limit"))
	sent := -1
	for range r.every(listPause) {
		if summaries, version := s.catalog.since(sent, repo); version != sent {
			r.send(listOf(summaries, query.Get("search"), max(limit, listPage)))
			sent = version
		}
	}
	return nil, nil
}

func listOf(summaries []journal.Summary, search string, limit int) runList {
	list := runList{Open: []journal.Summary{}, Ended: []journal.Summary{}}
	search = strings.ToLower(strings.TrimSpace(search))
	for _, s := range summaries {
		section := &list.Open
		if slices.Contains([]journal.Status{journal.Completed, journal.Incomplete, journal.Failed, journal.Stopped, journal.Interrupted}, s.Status) {
			section = &list.Ended
		}
		switch {
		case search != "" && !strings.Contains(strings.ToLower(strings.Join([]string{s.ID, s.Kind, s.Title, string(s.Status), filepath.Base(s.Repo)}, " ")), search):
		case len(*section) < limit:
			*section = append(*section, s)
		default:
			list.More++
		}
	}
	return list
}
