package triage

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// Selection is the findings that a query keeps.
type Selection struct {
	Items []*Item

	// Each of these counts what the query would keep, were that part of it left out.
	Severities   map[rules.Severity]int
	States       []Count // "open" first, "any" last
	Rules        []Count
	Repositories []Count // none for a single one

	anyState []*Item
}

// Count is how many findings have a value.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Select filters, counts and sorts the findings.
func (l *List) Select(q Query) Selection {
	s := Selection{Severities: map[rules.Severity]int{}}
	byState, byRule, byRepository := map[report.State]int{}, map[string]int{}, map[string]int{}
	rest := report.Filter{Paths: q.filter.Paths, Since: q.filter.Since}
	for _, item := range l.items {
		if slices.ContainsFunc(q.words, func(word string) bool { return !strings.Contains(item.text, word) }) || !rest.IsZero() && !rest.Keeps(item.Finding) {
			continue
		}
		severity := item.Severity.Reaches(q.filter.Severity)
		state := q.filter.States == nil || slices.Contains(q.filter.States, item.State)
		rule := q.filter.Rules == nil || slices.Contains(q.filter.Rules, item.Rule)
		repository := q.repository == "" || q.repository == item.Repository || q.repository == path.Base(item.Repository)
		if state && rule && repository {
			s.Severities[item.Severity]++
		}
		if severity && state && repository {
			byRule[item.Rule]++
		}
		if severity && state && rule && item.Repository != "" {
			byRepository[item.Repository]++
		}
		if severity && rule && repository {
			byState[item.State]++
			s.anyState = append(s.anyState, item)
			if state {
				s.Items = append(s.Items, item)
			}
		}
	}
	if q.order != nil {
		slices.SortStableFunc(s.Items, q.order)
	}
	s.States, s.Rules, s.Repositories = stateCounts(byState), counts(byRule), counts(byRepository)
	return s
}

func counts(byName map[string]int) []Count {
	all := []Count{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, Count{name, byName[name]})
	}
	return all
}

func stateCounts(byState map[report.State]int) []Count {
	all, total := []Count{{Name: "open"}}, 0
	for _, state := range allStates() {
		if n := byState[state]; n > 0 {
			all, total = append(all, Count{string(state), n}), total+n
		}
		if state.IsOpen() {
			all[0].Count += byState[state]
		}
	}
	return append(all, Count{"any", total})
}

// Trend counts by day the findings that the query keeps in any state. A run's have none.
func (s Selection) Trend(now time.Time) []history.Day {
	rows := make([]history.Row, 0, len(s.anyState))
	for _, item := range s.anyState {
		if item.row != nil {
			rows = append(rows, *item.row)
		}
	}
	return history.Trend(rows, now)
}
