package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

// YAML writes the scan as a file for people to edit, which Parse reads back as
// the same scan. What it extended is written out.
func (s *Scan) YAML() ([]byte, error) {
	var w writer
	w.text("", "name", s.Name)
	w.text("", "goal", s.Goal)
	w.text("", "context", s.Context)
	w.text("", "skim", s.Skim)
	w.list("", "modules", s.Modules...)
	w.flag("", "changes", s.Changes)
	w.flag("", "profile", s.Profile)
	w.text("", "failOn", string(s.FailOn))
	if len(s.Exclude) > 0 {
		w.WriteString("exclude:\n")
	}
	for _, glob := range s.Exclude {
		fmt.Fprintf(&w, "  - %s\n", yamlfile.Quote(glob))
	}
	if len(s.Rules) > 0 {
		w.WriteString("rules:")
	}
	for _, rule := range s.Rules {
		w.rule(rule)
	}
	if _, err := Parse(s.Name, w.Bytes(), nil); err != nil {
		return nil, fmt.Errorf("the scan is not valid: %w", err)
	}
	return w.Bytes(), nil
}

// writer lays a scan out as people write one.
type writer struct {
	bytes.Buffer
}

func (w *writer) rule(r Rule) {
	const indent = "    "
	w.text("\n  - ", "id", r.ID)
	w.text(indent, "title", r.Title)
	w.text(indent, "severity", string(r.Severity))
	if r.CWE != 0 {
		fmt.Fprintf(w, "%scwe: %d\n", indent, r.CWE)
	}
	w.text(indent, "ask", r.Ask)
	w.text(indent, "exact", r.Exact)
	w.flag(indent, "callees", r.Callees)
	w.flag(indent, "everywhere", r.Everywhere)
	w.WriteString(indent + "select:\n")
	for _, selector := range r.Select {
		w.selector(selector)
	}
}

func (w *writer) selector(s Selector) {
	const first, indent = "      - ", "        "
	if len(s.Files) > 0 {
		w.list(first, "files", s.Files...)
		return
	}
	switch {
	case s.UsesOfChanged:
		w.flag(first, "usesOfChanged", true)
	case s.UsesOf != "":
		w.list(first, "usesOf", s.UsesOf)
	case s.Secret != "":
		w.list(first, "secret", s.Secret)
	default:
		w.list(first, "grep", s.Grep)
	}
	if s.Unless != "" {
		w.list(indent, "unless", s.Unless)
	}
	implied := withLanguages(nil, s.Language)
	w.list(indent, "glob", slices.DeleteFunc(slices.Clone(s.Glob), func(glob string) bool { return slices.Contains(implied, glob) })...)
	w.list(indent, "language", s.Language...)
	w.flag(indent, "ignoreCase", s.IgnoreCase)
	w.flag(indent, "fixedString", s.FixedString)
}

func (w *writer) flag(indent, key string, set bool) {
	if set {
		fmt.Fprintf(w, "%s%s: true\n", indent, key)
	}
}

// text writes prose: several lines as a block, if a block would keep them as they are.
func (w *writer) text(indent, key, value string) {
	lines := strings.Split(strings.TrimSpace(value), "\n")
	isLossy := func(line string) bool { return !yamlfile.IsPrintable(line) || strings.HasSuffix(line, " ") }
	switch {
	case value == "":
	case len(lines) == 1 || slices.ContainsFunc(lines, isLossy):
		fmt.Fprintf(w, "%s%s: %s\n", indent, key, yamlfile.Quote(value))
	default:
		fmt.Fprintf(w, "%s%s: |-\n", indent, key)
		for _, line := range lines {
			w.WriteString(strings.TrimRight(indent+"  "+line, " ") + "\n")
		}
	}
}

// list writes values on one line, and a single one without brackets.
func (w *writer) list(indent, key string, values ...string) {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = yamlfile.Quote(value)
	}
	if len(values) == 1 {
		fmt.Fprintf(w, "%s%s: %s\n", indent, key, quoted[0])
	} else if len(values) > 1 {
		fmt.Fprintf(w, "%s%s: [%s]\n", indent, key, strings.Join(quoted, ", "))
	}
}
