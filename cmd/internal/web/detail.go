package web

import (
	"cmp"
	"encoding/json"
	"fmt"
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

func (s *Server) agent(r request) (any, error) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	var detail agentDetail
	err := s.look(r.run, func(view *journal.View) {
		if number >= 1 && number <= len(view.List) {
			if detail.Call = *view.List[number-1]; detail.Call.Usage != nil {
				detail.Call.Usage = new(*detail.Call.Usage) // the view goes on adding to its own
			}
		}
	})
	if detail.Call.Number == 0 {
		return nil, cmp.Or(err, fmt.Errorf("run %s has no agent %s", r.run.ID(), r.PathValue("number")))
	}
	read := func(text journal.Text) string {
		content, err := r.run.Read(text)
		if err != nil {
			detail.Damage = err.Error()
		}
		return content
	}
	detail.System, detail.Prompt = read(detail.Call.System), read(detail.Call.Prompt)
	detail.Answer = runreport.Readable(json.RawMessage(read(detail.Call.Answer)))
	return detail, nil
}

func result(r request) (any, error) {
	value, err := app.LoadResult(r.run)
	if err != nil {
		return nil, err
	}
	return runreport.Value(value), nil
}

type mappedReport struct {
	Coverage report.Coverage `json:"coverage"`
	Map      []report.Tile   `json:"map"`
}

func scanReport(r request) (any, error) {
	stored, err := scan.LoadReport(r.run)
	if err != nil {
		return nil, err
	}
	return mappedReport{stored.Coverage, stored.Coverage.Map()}, nil
}

func integrity(r request) (any, error) { return r.run.Verify() }

func download(r request) (any, error) {
	format, err := report.ParseFormat(r.PathValue("format"))
	if err != nil {
		return nil, err
	}
	r.w.Header().Set("Content-Type", "application/octet-stream") // never a page of this origin
	return nil, runreport.Write(r.w, format, r.run, report.Style{Full: true})
}
