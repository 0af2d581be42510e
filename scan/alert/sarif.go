package alert

// This file decodes SARIF 2.1.0 one result at a time, and keeps only what an alert needs.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unique"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"canvass/scan/finding"
)

const (
	maxFileBytes = 512 << 20
	maxSteps     = 16 // of a flow: half from each end
	maxMoreLines = 20
)

type sarifRun struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Bases       map[string]artifactLocation
	Artifacts   []struct{ Location artifactLocation }
	Invocations []invocation
	Automation  struct{ ID string }
	Results     []*result
	hasResults  bool // even if none
}

type invocation struct {
	ExecutionSuccessful                                        *bool
	ToolExecutionNotifications, ToolConfigurationNotifications []struct {
		Level     string
		Locations []location
	}
}

// category tells apart the analyses of one scanner, such as CodeQL's of each language.
// What follows the last slash names only this run.
func (run *sarifRun) category() string {
	category, _ := path.Split(run.Automation.ID)
	return oneLine(strings.Trim(category, "/"), finding.MaxTitleBytes)
}

// troubles lists the files that the scanner's own errors are about. One that is about none has no name.
func (run *sarifRun) troubles() (files []fileRef) {
	for _, i := range run.Invocations {
		for _, said := range slices.Concat(i.ToolExecutionNotifications, i.ToolConfigurationNotifications) {
			if said.Level != "error" {
				continue
			}
			if len(said.Locations) == 0 {
				said.Locations = []location{{}}
			}
			for _, at := range said.Locations {
				files = append(files, at.spot().file.Value())
			}
		}
	}
	return files
}

// failed reports whether the scanner says so. One that could not start has no list of results.
func (run *sarifRun) failed() bool {
	return !run.hasResults || slices.ContainsFunc(run.Invocations, func(i invocation) bool { return i.ExecutionSuccessful != nil && !*i.ExecutionSuccessful })
}

type component struct {
	Name  string
	Rules []descriptor
}

// descriptor is a rule.
type descriptor struct {
	ID                                      string
	ShortDescription, FullDescription, Help message
	MessageStrings                          map[string]message
	DefaultConfiguration                    struct{ Level string }
	Properties                              properties
	Relationships                           []struct {
		Target struct {
			ID            string
			ToolComponent struct{ Name string }
		}
	}
}

// properties are each tool's own, so no type is wrong for them.
type properties struct {
	Tags     any `json:"tags"`
	CWE      any `json:"cwe"`
	Score    any `json:"security-severity"`
	Severity any `json:"issue_severity"`
}

type result struct {
	RuleID    string
	RuleIndex *int
	Rule      struct {
		ID            string
		Index         *int
		ToolComponent struct{ Index *int }
	}
	Kind, Level, BaselineState string
	Message                    message
	Properties                 properties
	Suppressions               []struct{ Status, State, Justification string }

	at   spot
	more int // lines after that of at
	flow []spot
}

type message struct {
	Text, ID  string
	Arguments []string
}

type artifactLocation struct {
	URI, URIBaseID string
	Index          *int
}

type location struct {
	Message          message
	PhysicalLocation struct {
		ArtifactLocation      artifactLocation
		Region, ContextRegion struct {
			StartLine, StartColumn int
			EndLine, EndColumn     int
			CharOffset, ByteOffset *int
			Snippet                struct{ Text string }
		}
	}
}

// spot is a location in little memory, since flows repeat the same few many times.
type spot struct {
	file          unique.Handle[fileRef]
	line, column  int
	offset        int // from the start of the file, or -1
	snippet, note unique.Handle[string]
}

type fileRef struct {
	uri, base string
	index     int // of the run's artifacts, or -1
}

func (l location) spot() spot {
	p := l.PhysicalLocation
	snippet := p.Region.Snippet.Text
	if lines, at := strings.Split(p.ContextRegion.Snippet.Text, "\n"), p.Region.StartLine-p.ContextRegion.StartLine; snippet == "" && at >= 0 && at < len(lines) {
		snippet = lines[at]
	}
	return spot{
		file: unique.Make(fileRef{p.ArtifactLocation.URI, p.ArtifactLocation.URIBaseID, given(p.ArtifactLocation.Index)}),
		line: p.Region.StartLine, column: p.Region.StartColumn, offset: given(p.Region.CharOffset, p.Region.ByteOffset),
		snippet: unique.Make(snippet), note: unique.Make(l.Message.Text),
	}
}

// moreLines counts the lines of a region after its first. One that is longer than
// a statement would take in other faults, so it has none.
func (l location) moreLines() int {
	region := l.PhysicalLocation.Region
	more := region.EndLine - region.StartLine
	if region.EndColumn == 1 { // it ends with the line break before
		more--
	}
	if more < 0 || more > maxMoreLines {
		return 0
	}
	return more
}

// given returns the first of some indexes that is there, or -1.
func given(indexes ...*int) int {
	for _, index := range indexes {
		if index != nil && *index >= 0 {
			return *index
		}
	}
	return -1
}

// decoder walks a JSON text.
type decoder struct{ *json.Decoder }

// decode reads a SARIF log, of UTF-8 or, with a byte order mark, UTF-16.
func decode(file io.Reader) (runs []*sarifRun, err error) {
	limited := &io.LimitedReader{R: file, N: maxFileBytes + 1}
	d := decoder{json.NewDecoder(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))}
	var version string
	err = d.object("the file", func(key string) error {
		switch key {
		case "version":
			return d.Decode(&version)
		case "runs":
			_, err := d.array("runs", func() error {
				runs = append(runs, &sarifRun{})
				return d.run(runs[len(runs)-1])
			})
			return err
		}
		return d.skip()
	})
	if _, after := d.Token(); err == nil && !errors.Is(after, io.EOF) {
		err = errors.New("more text follows the log; give each log an --import of its own")
	}
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case limited.N == 0:
		return nil, errTooLarge
	case version != "" && !strings.HasPrefix(version, "2.1"):
		return nil, fmt.Errorf("its version is %.20q; have the scanner write SARIF 2.1.0", version)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is empty or cut short; run the scanner again")
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("it is not JSON: %w; have the scanner write SARIF, and nothing else, to the file", err)
	case errors.As(err, &mistyped):
		return nil, fmt.Errorf("it is not SARIF 2.1.0: %s cannot be a JSON %s, before byte %d", cmp.Or(mistyped.Field, "a value"), mistyped.Value, d.InputOffset())
	case err == nil && len(runs) == 0:
		return nil, errors.New(`it has no "runs"; have the scanner write SARIF 2.1.0`)
	}
	return runs, err
}

var errTooLarge = fmt.Errorf("it is larger than %d MB; have the scanner write one file for each folder", maxFileBytes>>20)

func (d decoder) run(run *sarifRun) error {
	return d.object("a run", func(key string) (err error) {
		switch key {
		case "tool":
			return d.Decode(&run.Tool)
		case "originalUriBaseIds":
			return d.Decode(&run.Bases)
		case "invocations":
			return d.Decode(&run.Invocations)
		case "automationDetails":
			return d.Decode(&run.Automation)
		case "artifacts":
			return d.Decode(&run.Artifacts)
		case "results":
			run.hasResults, err = d.array("results", func() error { return d.result(run) })
			return err
		}
		return d.skip()
	})
}

// result passes over one that says that all is well, or that an earlier alert is gone.
func (d decoder) result(run *sarifRun) error {
	r := &result{}
	whole := struct {
		*result
		Locations []location
		CodeFlows []struct {
			ThreadFlows []struct{ Locations []struct{ Location location } }
		}
	}{result: r}
	if err := d.Decode(&whole); err != nil || r.Kind == "pass" || r.Kind == "notApplicable" || r.BaselineState == "absent" {
		return err
	}
	first := append(whole.Locations, location{})[0]
	r.at, r.more = first.spot(), first.moreLines()
	if flows := whole.CodeFlows; len(flows) > 0 && len(flows[0].ThreadFlows) > 0 {
		steps := flows[0].ThreadFlows[0].Locations
		if len(steps) > maxSteps {
			steps = slices.Delete(steps, maxSteps/2, len(steps)-maxSteps/2)
		}
		r.flow = make([]spot, len(steps))
		for i, step := range steps {
			r.flow[i] = step.Location.spot()
		}
	}
	run.Results = append(run.Results, r)
	return nil
}

func (d decoder) skip() error { return d.Decode(new(json.RawMessage)) }

// object calls member to read the value of each key.
func (d decoder) object(what string, member func(key string) error) error {
	_, err := d.each('{', what+" is no JSON object", func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string) // the decoder allows nothing else here
		return member(key)
	})
	return err
}

// array calls item to read each value.
func (d decoder) array(what string, item func() error) (found bool, err error) {
	return d.each('[', fmt.Sprintf("%q is no JSON array", what), item)
}

// each finds nothing in null.
func (d decoder) each(open json.Delim, otherwise string, next func() error) (found bool, err error) {
	token, err := d.Token()
	if err != nil || token == nil {
		return false, err
	}
	if token != open {
		return false, fmt.Errorf("%s; have the scanner write SARIF 2.1.0", otherwise)
	}
	for d.More() {
		if err := next(); err != nil {
			return false, err
		}
	}
	_, err = d.Token()
	return true, err
}
