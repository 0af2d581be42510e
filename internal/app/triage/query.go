package triage

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"canvass/scan/report"
)

// Query picks and orders findings. Its zero value keeps all.
type Query struct {
	filter     report.Filter
	repository string
	words      []string // each must be in the title, the place, the rule, the id or the repository
	order      func(a, b *Item) int
}

// terms are the names of a query's parts. The first five are flags of `canvass findings` too.
var terms = []string{"state", "severity", "rule", "path", "since", "repo", "sort"}

// ParseQuery reads a query's parts by name. The part "search" holds words to look for,
// among which NAME:VALUE gives any other part.
func ParseQuery(given url.Values) (q Query, err error) {
	parts := url.Values{}
	for word := range strings.FieldsSeq(given.Get("search")) {
		if name, value, ok := strings.Cut(word, ":"); ok && slices.Contains(terms, name) {
			parts.Add(name, value)
		} else {
			q.words = append(q.words, strings.ToLower(word))
		}
	}
	for _, name := range terms {
		if !parts.Has(name) {
			parts[name] = given[name]
		}
		for _, value := range parts[name] {
			if value = strings.TrimSpace(value); value != "" {
				err = cmp.Or(err, q.set(name, value))
			}
		}
	}
	return q, err
}

func (q *Query) set(name, value string) (err error) {
	switch name {
	case "state":
		return q.addStates(value)
	case "severity":
		parsed, err := report.ParseFilter(nil, value, "")
		q.filter.Severity = parsed.Severity
		return err
	case "rule":
		q.filter.Rules = append(q.filter.Rules, value)
	case "path":
		q.filter.Paths = append(q.filter.Paths, path.Clean("/" + value)[1:])
	case "since":
		q.filter.Since, err = report.ParseSince(value)
	case "repo":
		q.repository = value
	case "sort":
		if q.order = orders[value]; q.order == nil {
			err = fmt.Errorf("%q is no order; use one of %s", value, strings.Join(slices.Sorted(maps.Keys(orders)), ", "))
		}
	}
	return err
}

func allStates() []report.State { return append(report.States(), report.StateRefuted) }

func (q *Query) addStates(names string) error {
	for name := range strings.SplitSeq(strings.ToLower(names), ",") {
		states, err := report.ParseStates([]string{name})
		switch {
		case name == "any":
			states = allStates()
		case name == string(report.StateRefuted):
			states = []report.State{report.StateRefuted}
		case err != nil:
			return err
		}
		q.filter.States = append(q.filter.States, states...)
	}
	return nil
}

var orders = map[string]func(a, b *Item) int{
	"severity": func(a, b *Item) int { return b.Severity.Rank() - a.Severity.Rank() },
	"newest":   func(a, b *Item) int { return b.LastChange().Compare(a.LastChange()) },
	"oldest":   func(a, b *Item) int { return a.FirstSeen.Compare(b.FirstSeen) },
	"rule":     func(a, b *Item) int { return cmp.Compare(a.Rule, b.Rule) },
	"path": func(a, b *Item) int {
		return cmp.Or(cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	},
}
