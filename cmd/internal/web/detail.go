package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"canvass/cmd/internal/runreport"
	"canvass/internal/app"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/report"
)

// agentDetail is a call with the texts that it points to.
type agentDetail struct {
	Call   journal.Call `json:"call"`
	System string       `json:"system"`
	Prompt string       `json:"prompt"`
	Answer string       `json:"answer"`

	// Damage says why a text is missing, or is not as it was written.
	Damage string `json:"damage,omitempty"`
}

func (s *Server) agent(r *http.Request, run journal.Folder) (detail agentDetail, err error) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	err = s.look(run, func(view *journal.View) {
		if number >= 1 && number <= len(view.List) {
			if detail.Call = *view.List[number-1]; detail.Call.Usage != nil {
				detail.Call.Usage = new(*detail.Call.Usage) // the view goes on adding to its own
			}
		}
	})
	if detail.Call.Number == 0 {
		return detail, cmp.Or(err, fmt.Errorf("run %s has no agent %s", run.ID(), r.PathValue("number")))
	}
	read := func(text journal.Text) string {
		content, err := run.Read(text)
		if err != nil {
			detail.Damage = err.Error()
		}
		return content
	}
	detail.System, detail.Prompt = read(detail.Call.System), read(detail.Call.Prompt)
	detail.Answer = runreport.Readable(json.RawMessage(read(detail.Call.Answer)))
	return detail, nil
}

func result(_ *http.Request, run journal.Folder) ([]runreport.Node, error) {
	value, err := app.LoadResult(run)
	if err != nil {
		return nil, err
	}
	return runreport.Value(value), nil
}

type mappedReport struct {
	Coverage report.Coverage `json:"coverage"`
	Map      []report.Tile   `json:"map"`
}

func scanReport(_ *http.Request, run journal.Folder) (mappedReport, error) {
	r, err := scan.LoadReport(run)
	if err != nil {
		return mappedReport{}, err
	}
	return mappedReport{r.Coverage, r.Coverage.Map()}, nil
}

func integrity(_ *http.Request, run journal.Folder) (journal.Integrity, error) { return run.Verify() }

func download(w http.ResponseWriter, r *http.Request, run journal.Folder) error {
	format, err := report.ParseFormat(r.PathValue("format"))
	if err != nil {
		return err
	}
	write, err := runreport.Open(run, format)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream") // never a page of this origin
	return write(w, report.Style{Full: true})
}
