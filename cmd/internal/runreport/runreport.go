package runreport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"canvass/internal/app"
	"canvass/internal/inert"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/report"
)

// Write writes a run's report, or says why the run has no such report before it writes anything. As
// text or JSON, a workflow's report is its value. SARIF and the forges' formats are always a scan's.
func Write(w io.Writer, format report.Format, run journal.Folder, style report.Style) error {
	summary, err := run.Summary()
	if err != nil {
		return err
	}
	asValue := format == report.Text || format == report.JSON
	asDocument := map[report.Format]func([]Node) string{report.HTML: page, report.Markdown: markdown}[format]
	if summary.Kind == app.ScanKind || !asValue && asDocument == nil {
		r, err := scan.LoadReport(run)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("run %s has no scan report; it is a %s, and is %s", run.ID(), summary.Kind, summary.Status)
		} else if err != nil {
			return err
		}
		return report.Write(w, format, r, style)
	}
	value, err := app.LoadResult(run)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case asValue && err != nil:
		return fmt.Errorf("run %s is %s and has no value; --format markdown or html reports what it did", run.ID(), summary.Status)
	case asValue:
		return inert.WriteJSON(w, value)
	}
	view, err := run.View()
	if err == nil {
		_, err = fmt.Fprintln(w, asDocument(document(view, value)))
	}
	return err
}

func document(view *journal.View, value json.RawMessage) []Node {
	blocks := []Node{leaf(Title, view.Title)}
	if view.Demo {
		blocks[0].Text += " (demo)"
		blocks = append(blocks, warning("This is a demo.", "Its answers are made up, and say nothing about the code."))
	}
	if view.Status != journal.Completed {
		blocks = append(blocks, warning("This run has not completed.", view.Message))
	}
	blocks = append(blocks, facts(view.Summary))
	if value != nil {
		blocks = append(append(blocks, leaf(Section, "Result")), Value(value)...)
	}
	if calls := view.Current(); len(calls) > 0 {
		blocks = append(blocks, leaf(Section, "Agents"), agents(calls))
	}
	if len(view.Logs) > 0 {
		blocks = append(blocks, leaf(Section, "Log"), leaf(Listing, strings.Join(view.Logs, "\n")))
	}
	return blocks
}

func warning(lead, rest string) Node { return branch(Quotation, statement(lead, rest)) }

func statement(lead, rest string) Node {
	return branch(Paragraph, leaf(Strong, lead), Node{Text: " " + rest})
}

func facts(s journal.Summary) Node {
	cost := "unknown"
	if usd := s.USD(); usd != nil {
		cost = words.Dollars(*usd)
	}
	list := branch(Bullets)
	for _, fact := range [][2]string{
		{"Run:", fmt.Sprintf("%s, %s", s.ID, s.Status)},
		{"Started:", fmt.Sprintf("%s, for %s", s.Started.UTC().Format("2 January 2006, 15:04 MST"), words.Duration(s.Took()))},
		{"Agent:", strings.TrimSpace(s.Agent + " " + s.Model)},
		{"Agents:", s.Calls.Ended()},
		{"Cost:", cost + ", " + words.Tokens(s.Usage.Tokens())},
	} {
		list.Children = append(list.Children, branch(Item, statement(fact[0], fact[1])))
	}
	return list
}

func agents(calls []*journal.Call) Node {
	table := branch(Table, row(HeadCell, "N", "Phase", "Agent", "Tokens", "Time", "Outcome"))
	for _, call := range calls {
		tokens, outcome := "", string(call.Status)
		if call.Usage != nil {
			tokens = strconv.FormatInt(call.Usage.Tokens(), 10)
		}
		if call.Error != "" {
			outcome += ": " + call.Error
		} else if call.FromRun != "" {
			outcome += " from run " + call.FromRun
		}
		table.Children = append(table.Children, row(Cell, strconv.Itoa(call.Number), call.Phase, cmp.Or(call.Label, call.Role), tokens, words.Took(call.Started, call.Ended), outcome))
	}
	return table
}
