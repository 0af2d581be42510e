// Package eval measures a scan against known bugs.
//
// Labels are a table with a header row, separated by tabs, commas or semicolons.
// The columns path and line are needed; repo, commit, end_line and advisory are used
// if they are there, and any other is passed over, as is whatever stands above the header.
package eval

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Label is the place of a known bug. A tree's labels with one advisory are one bug.
type Label struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`

	Advisory string `json:"advisory,omitempty"`
}

// Tree is the labels of one repository at one commit.
type Tree struct {
	Repo, Commit string
	Labels       []Label
}

// ReadLabels reads a table of labels, and groups them by tree in order of first mention.
func ReadLabels(name string, file io.Reader) ([]Tree, error) {
	// A spreadsheet may save its notes in any encoding. Only a path must be right.
	data, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	table, header, above := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if table == nil {
		return nil, fmt.Errorf("%s: no row names the columns; among them must be path and line", name)
	}
	var trees []Tree
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		cell := func(column string) string {
			if at := slices.Index(header, column); at >= 0 && at < len(row) {
				return strings.TrimSpace(row[at])
			}
			return ""
		}
		label, err := parseLabel(cell("path"), cell("line"), cell("endline"))
		if err != nil {
			line, _ := table.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: %w", name, above+line, err)
		}
		label.Advisory = cell("advisory")
		at := slices.IndexFunc(trees, func(t Tree) bool { return t.Repo == cell("repo") && t.Commit == cell("commit") })
		if at < 0 {
			at, trees = len(trees), append(trees, Tree{Repo: cell("repo"), Commit: cell("commit")})
		}
		trees[at].Labels = append(trees[at].Labels, label)
	}
	if len(trees) == 0 {
		return nil, fmt.Errorf("%s holds no labels", name)
	}
	return trees, nil
}

// findHeader looks for the first line that names the columns, which also shows what
// separates them. It returns the rows after it, and how many lines lie above those.
func findHeader(text string) (rows *csv.Reader, header []string, above int) {
	joiners := strings.NewReplacer("_", "", " ", "", "-", "")
	for line := range strings.Lines(text) {
		text, above = text[len(line):], above+1
		for _, separator := range "\t,;" {
			header, _ = newTable(strings.ToLower(joiners.Replace(line)), separator).Read() // a line that is no row is no header
			for i, title := range header {
				header[i] = strings.TrimSpace(title)
			}
			if slices.Contains(header, "path") && slices.Contains(header, "line") {
				return newTable(text, separator), header, above
			}
		}
	}
	return nil, nil, 0
}

func newTable(text string, separator rune) *csv.Reader {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.FieldsPerRecord, table.LazyQuotes, table.Comment = separator, -1, true, '#'
	return table
}

func parseLabel(file, line, endLine string) (Label, error) {
	if strings.Contains(file, "\uFFFD") {
		return Label{}, fmt.Errorf("the path %q is in another encoding; save the file as UTF-8", file)
	}
	first, firstErr := strconv.Atoi(strings.TrimSuffix(line, ".0"))
	last, lastErr := strconv.Atoi(strings.TrimSuffix(cmp.Or(endLine, line), ".0"))
	if file == "" || firstErr != nil || lastErr != nil || first < 1 || last < first {
		return Label{}, fmt.Errorf("a label needs a path and lines from 1 up, not %q, %q to %q", file, line, endLine)
	}
	return Label{Path: path.Clean(strings.ReplaceAll(file, `\`, "/")), Line: first, EndLine: last}, nil
}
