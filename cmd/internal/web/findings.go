package web

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const findingsPage = 100

// news is what holds whatever the filter.
type news struct {
	Version string          `json:"version"`
	Outcome *report.Outcome `json:"outcome,omitempty"`
	Later   string          `json:"later,omitempty"`
	Branch  string          `json:"branch,omitempty"`
	Notices []string        `json:"notices,omitempty"`
}

func (s *Server) streamNews(r request) (any, error) {
	sent := ""
	for range r.every(listPause) {
		list, err := s.findings(r)
		if err != nil && sent == "" {
			return nil, err
		} else if err != nil {
			break // the page comes again, and is then told what is wrong
		} else if list.Version == sent {
			continue
		}
		n := news{Version: list.Version, Later: list.Later, Branch: list.Branch, Notices: list.Notices}
		if list.Report != nil {
			n.Outcome = new(list.View.Outcome())
		}
		r.send(n)
		sent = list.Version
	}
	return nil, nil
}

// selected answers about the findings that match the parameters, which are a query's parts.
// With no state it keeps the open findings.
func (s *Server) selected(answer func(request, *triage.List, triage.Selection) (any, error)) handler {
	return func(r request) (any, error) {
		given := r.URL.Query()
		if given.Get("state") == "" {
			given.Set("state", "open")
		}
		query, mistyped := triage.ParseQuery(given)
		list, err := s.findings(r)
		if err := cmp.Or(err, mistyped); err != nil {
			return nil, err
		}
		return answer(r, list, list.Select(query))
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
func listFindings(r request, list *triage.List, s triage.Selection) (any, error) {
	a := findingsAnswer{Version: list.Version, All: list.Len(), Total: len(s.Items), Rows: []findingRow{}, Severities: s.Severities, States: s.States, Rules: s.Rules, Repositories: s.Repositories}
	key := r.FormValue("finding")
	a.At = slices.IndexFunc(s.Items, func(item *triage.Item) bool { return item.Is(key) })
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	a.Offset = min(max(offset, a.At, 0), a.Total) / findingsPage * findingsPage
	for _, item := range s.Items[a.Offset:min(a.Offset+findingsPage, a.Total)] {
		whole, err := item.Read()
		if err != nil {
			return nil, err
		}
		a.Rows = append(a.Rows, findingRowOf(list, item, whole))
	}
	return a, nil
}

func dismissibleKeys(_ request, _ *triage.List, s triage.Selection) (any, error) {
	keys := []string{}
	for _, item := range s.Items {
		if item.Dismissible() {
			keys = append(keys, item.Key)
		}
	}
	return keys, nil
}

func trend(_ request, _ *triage.List, s triage.Selection) (any, error) {
	return s.Trend(time.Now()), nil
}

func (s *Server) showFinding(r request) (any, error) {
	list, err := s.findings(r)
	if err != nil {
		return nil, err
	}
	item, err := list.Find(r.FormValue("finding"))
	if err != nil {
		return nil, err
	}
	f, err := item.Read()
	if err != nil {
		return nil, err
	}
	return struct {
		findingRow
		report.Card
		ID      string          `json:"id"`
		Scan    string          `json:"scan"`
		Within  string          `json:"within,omitempty"`
		Status  report.Status   `json:"status"`
		History []history.Event `json:"history,omitempty"`
	}{findingRowOf(list, item, f), list.View.Card(f.Finding), f.ID, f.Scan, f.Within, f.Status, f.Events}, nil
}

// dismissal is a decision on some findings of a list.
type dismissal struct {
	Keys []string
	app.Decision
}

func (s *Server) dismiss(r request, asked dismissal) (any, error) {
	list, err := s.findings(r)
	if err != nil {
		return nil, err
	}
	return list.Dismiss(r.Context(), asked.Keys, asked.Decision)
}
