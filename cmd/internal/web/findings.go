package web

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/journal"
	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const findingsPage = 100

// routeFindings serves the same for a run, for the dashboard's repository and for all.
func (s *Server) routeFindings(api *http.ServeMux) {
	for _, route := range []struct {
		method, path string
		handle       findingsHandler
	}{
		{"GET", "", s.withList(selected(listFindings))},
		{"GET", "/keys", s.withList(selected(dismissibleKeys))},
		{"GET", "/trend", s.withList(selected(trend))},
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

type listHandler func(http.ResponseWriter, *http.Request, *triage.List) error

func (s *Server) withList(answer listHandler) findingsHandler {
	return func(w http.ResponseWriter, r *http.Request, source triage.Source) error {
		list, err := s.findings(r.Context(), source)
		if err != nil {
			return err
		}
		return answer(w, r, list)
	}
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
	if _, err := s.findings(r.Context(), source); err != nil {
		return err
	}
	out, sent := newStream(w, r), ""
	for range out.every(listPause) {
		list, err := s.findings(r.Context(), source)
		if err != nil {
			break // the page comes again, and is then told what is wrong
		} else if list.Version == sent {
			continue
		}
		n := news{Version: list.Version, Later: list.Later, Branch: list.Branch, Notices: list.Notices}
		if list.Report != nil {
			n.Outcome = new(list.View.Outcome())
		}
		out.send(n)
		sent = list.Version
	}
	return nil
}

// selected answers about the findings that match the parameters, which are a query's parts.
// With no state it keeps the open findings.
func selected(answer func(http.ResponseWriter, *http.Request, *triage.List, triage.Selection) error) listHandler {
	return func(w http.ResponseWriter, r *http.Request, list *triage.List) error {
		given := r.URL.Query()
		if given.Get("state") == "" {
			given.Set("state", "open")
		}
		query, err := triage.ParseQuery(given)
		if err != nil {
			return err
		}
		return answer(w, r, list, list.Select(query))
	}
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
func listFindings(w http.ResponseWriter, r *http.Request, list *triage.List, s triage.Selection) error {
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

func dismissibleKeys(w http.ResponseWriter, _ *http.Request, _ *triage.List, s triage.Selection) error {
	keys := []string{}
	for _, item := range s.Items {
		if item.Dismissible() {
			keys = append(keys, item.Key)
		}
	}
	return writeJSON(w, keys)
}

func trend(w http.ResponseWriter, _ *http.Request, _ *triage.List, s triage.Selection) error {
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
