package web

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/journal"
	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const (
	findingsPage = 100
	keptLists    = 4
)

// routeFindings serves the same for a run, for the dashboard's repository and for all.
func (s *Server) routeFindings(api *http.ServeMux) {
	for _, route := range []struct {
		method, path string
		handle       findingsHandler
	}{
		{"GET", "", s.withList(listFindings)},
		{"GET", "/keys", s.withList(dismissibleKeys)},
		{"GET", "/trend", s.withList(trend)},
		{"GET", "/one", s.withList(showFinding)},
		{"GET", "/news", s.streamNews},
		{"POST", "/dismiss", s.withList(dismiss)},
	} {
		api.HandleFunc(route.method+" /api/runs/{id}/findings"+route.path, s.withRun(func(w http.ResponseWriter, r *http.Request, run journal.Folder) error {
			return route.handle(w, r, triage.Source{Run: run})
		}))
		for prefix, root := range map[string]string{"/api/findings/here": s.repo, "/api/findings/all": ""} {
			api.HandleFunc(route.method+" "+prefix+route.path, func(w http.ResponseWriter, r *http.Request) {
				if err := route.handle(w, r, triage.Source{Root: root}); err != nil {
					http.Error(w, err.Error(), http.StatusConflict)
				}
			})
		}
	}
}

type findingsHandler func(http.ResponseWriter, *http.Request, triage.Source) error

func (s *Server) withList(answer func(http.ResponseWriter, *http.Request, *triage.List) error) findingsHandler {
	return func(w http.ResponseWriter, r *http.Request, source triage.Source) error {
		list, err := s.lists.of(r.Context(), source)
		if err != nil {
			return err
		}
		return answer(w, r, list)
	}
}

// lists are the findings that were last looked at, so that a filter reads no file.
type lists struct {
	mu     sync.Mutex
	recent []*triage.List // the latest last
}

func (ls *lists) of(ctx context.Context, source triage.Source) (list *triage.List, err error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if at := slices.IndexFunc(ls.recent, func(l *triage.List) bool { return l.Source == source }); at >= 0 {
		list = ls.recent[at]
		ls.recent = slices.Delete(ls.recent, at, at+1)
	}
	if list == nil || list.Stale() {
		if list, err = source.Open(context.WithoutCancel(ctx)); err != nil { // the next key's request wants it too
			return nil, err
		}
	}
	ls.recent = append(slices.Delete(ls.recent, 0, max(len(ls.recent)+1-keptLists, 0)), list)
	return list, nil
}

// news is what holds whatever the filter.
type news struct {
	Version string          `json:"version"`
	Outcome *report.Outcome `json:"outcome,omitempty"`
	Later   string          `json:"later,omitempty"`
	Branch  string          `json:"branch,omitempty"`
	Notices []string        `json:"notices,omitempty"`
}

func (s *Server) streamNews(w http.ResponseWriter, r *http.Request, source triage.Source) error {
	list, err := s.lists.of(r.Context(), source)
	if err != nil {
		return err
	}
	for out, sent := newStream(w, r), ""; err == nil; list, err = s.lists.of(r.Context(), source) {
		if n := (news{Version: list.Version, Later: list.Later, Branch: list.Branch, Notices: list.Notices}); n.Version != sent {
			if sent = n.Version; list.Report != nil {
				n.Outcome = new(list.View.Outcome())
			}
			out.send(n)
		}
		if !out.wait(listPause) {
			break
		}
	}
	return nil // after an error the page comes again, and is then told what is wrong
}

// selected takes a query's parts as parameters. With no state it keeps the open findings.
func selected(r *http.Request, list *triage.List) (triage.Selection, error) {
	given := r.URL.Query()
	if given.Get("state") == "" {
		given.Set("state", "open")
	}
	query, err := triage.ParseQuery(given)
	if err != nil {
		return triage.Selection{}, err
	}
	return list.Select(query), nil
}

type findingRow struct {
	Key         string         `json:"key"`
	Repository  string         `json:"repo,omitempty"`
	Severity    rules.Severity `json:"severity"`
	Title       string         `json:"title"`
	Rule        string         `json:"rule"`
	Path        string         `json:"path"`
	Line        int            `json:"line"`
	Marks       []report.Mark  `json:"marks,omitempty"`
	Settled     bool           `json:"settled,omitempty"`
	Dismissible bool           `json:"dismissible,omitempty"`
}

func findingRowOf(list *triage.List, item *triage.Item, whole triage.Whole) findingRow {
	return findingRow{item.Key, item.Repository, item.Severity, item.Title, item.Rule, item.Path, item.Line, list.View.Marks(whole.Standing), !item.State.IsOpen(), item.Dismissible()}
}

// findingsAnswer is one page of the findings that match.
type findingsAnswer struct {
	Version string       `json:"version"`
	All     int          `json:"all"`
	Total   int          `json:"total"`
	At      int          `json:"at"` // the index of the finding that was asked for, or -1
	Offset  int          `json:"offset"`
	Rows    []findingRow `json:"rows"`

	Severities   map[rules.Severity]int `json:"severities"`
	States       []triage.Count         `json:"states"`
	Rules        []triage.Count         `json:"rules"`
	Repositories []triage.Count         `json:"repos"`
}

// listFindings answers with the page that holds the parameter finding, or else the one at offset.
func listFindings(w http.ResponseWriter, r *http.Request, list *triage.List) error {
	s, err := selected(r, list)
	if err != nil {
		return err
	}
	a := findingsAnswer{Version: list.Version, All: list.Len(), Total: len(s.Items), Rows: []findingRow{}, Severities: s.Severities, States: s.States, Rules: s.Rules, Repositories: s.Repositories}
	key := r.FormValue("finding")
	a.At = slices.IndexFunc(s.Items, func(item *triage.Item) bool { return item.Is(key) })
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	a.Offset = min(max(offset, a.At, 0), a.Total) / findingsPage * findingsPage
	for _, item := range s.Items[a.Offset:min(a.Offset+findingsPage, a.Total)] {
		whole, err := item.Read()
		if err != nil {
			return err
		}
		a.Rows = append(a.Rows, findingRowOf(list, item, whole))
	}
	return writeJSON(w, a)
}

func dismissibleKeys(w http.ResponseWriter, r *http.Request, list *triage.List) error {
	s, err := selected(r, list)
	if err != nil {
		return err
	}
	keys := []string{}
	for _, item := range s.Items {
		if item.Dismissible() {
			keys = append(keys, item.Key)
		}
	}
	return writeJSON(w, keys)
}

func trend(w http.ResponseWriter, r *http.Request, list *triage.List) error {
	s, err := selected(r, list)
	if err != nil {
		return err
	}
	return writeJSON(w, s.Trend(time.Now()))
}

func showFinding(w http.ResponseWriter, r *http.Request, list *triage.List) error {
	item, err := list.Find(r.FormValue("finding"))
	if err != nil {
		return err
	}
	f, err := item.Read()
	if err != nil {
		return err
	}
	return writeJSON(w, struct {
		findingRow
		report.Card
		ID      string          `json:"id"`
		Scan    string          `json:"scan"`
		Within  string          `json:"within,omitempty"`
		Status  report.Status   `json:"status"`
		History []history.Event `json:"history,omitempty"`
	}{findingRowOf(list, item, f), list.View.Card(f.Finding), f.ID, f.Scan, f.Within, f.Status, f.Events})
}

func dismiss(w http.ResponseWriter, r *http.Request, list *triage.List) error {
	var asked struct {
		Keys []string
		app.Decision
	}
	if err := readJSON(r, &asked); err != nil {
		return err
	}
	files, err := list.Dismiss(r.Context(), asked.Keys, asked.Decision)
	if err != nil {
		return err
	}
	return writeJSON(w, files)
}
