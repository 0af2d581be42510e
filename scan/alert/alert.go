// Package alert reads other scanners' alerts from SARIF, and makes them findings for
// the verifier. Each category of a scanner becomes a scan, whose rules are those that it raised.
//
// A run keeps its [List] as JSON, so that it resumes with the same alerts. That has the
// snapshot's masked code in place of the scanners' snippets.
package alert

import (
	"cmp"
	_ "embed" // the goal
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/rules"
)

const (
	storedFile    = "alerts.json"
	storedVersion = 1

	scanPrefix = "import-"
	maxTools   = 100
)

//go:embed goal.md
var goal string

// List is the alerts of some files, placed in one snapshot.
type List struct {
	Version int     `json:"version"`
	Tools   []*Tool `json:"tools"`
}

// Tool is one scanner with its alerts of one category.
type Tool struct {
	Name     string       `json:"name"`
	Category string       `json:"category,omitempty"`
	Rules    []rules.Rule `json:"rules"`
	Alerts   []Alert      `json:"alerts"`

	// OtherCWEs are, by rule, the weaknesses that it names after its main one.
	OtherCWEs map[string][]int `json:"otherCwes,omitempty"`

	// Failed is set if it says that it could not do all its work.
	Failed bool `json:"failed,omitempty"`

	// Unread are the files that it says it failed on. One that is not in the snapshot is only text.
	Unread []string `json:"unread,omitempty"`
}

// Clears reports whether the lack of an alert in a file means that the scanner has none
// there. It does not if the scanner failed, or if that alert may be one with no place.
func (t *Tool) Clears(rule, file string) bool {
	mayBe := func(name string) bool { return path.Base(name) == path.Base(file) }
	return !t.Failed && !slices.ContainsFunc(t.Unread, mayBe) && !slices.ContainsFunc(t.Alerts, func(a Alert) bool {
		return a.Unplaced != "" && a.Rule == rule && mayBe(a.Path)
	})
}

// Alert is one thing that a scanner reported.
type Alert struct {
	Place
	Rule     string         `json:"rule"`
	Severity rules.Severity `json:"severity"`
	Message  string         `json:"message"`
	Flow     []Place        `json:"flow,omitempty"`

	// MoreLines is how many lines it covers after its first.
	MoreLines int `json:"moreLines,omitempty"`

	// Suppressed is why a person has silenced it in its tool.
	Suppressed string `json:"suppressed,omitempty"`

	// Unplaced is why it has no place in the snapshot. Its path is then only text.
	Unplaced string `json:"unplaced,omitempty"`
}

// Read reads SARIF files, and places their alerts in the snapshot of the repository at root.
func Read(files []string, tree *source.Tree, root string) (*List, error) {
	l, byName := &List{Version: storedVersion}, map[string][]string{}
	for _, file := range tree.Files() {
		byName[path.Base(file.Path)] = append(byName[path.Base(file.Path)], file.Path)
	}
	for _, file := range files {
		runs, err := decodeFile(file)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be imported: %w", file, err)
		}
		for _, run := range runs {
			l.add(run, newPaths(run, tree, root, byName))
			if len(l.Tools) > maxTools {
				return nil, fmt.Errorf("%s cannot be imported: that makes more than %d scanners or categories", file, maxTools)
			}
		}
	}
	return l, nil
}

func decodeFile(name string) ([]*sarifRun, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, errTooLarge
	}
	return decode(file)
}

func (l *List) add(run *sarifRun, p *paths) {
	tool := l.tool(cmp.Or(oneLine(run.Tool.Driver.Name, 60), "unnamed"), run.category())
	tool.noteFailures(run, p)
	descriptors, ids, listed := run.descriptors(), map[string]string{}, map[string]bool{}
	for _, rule := range tool.Rules {
		listed[rule.ID] = true
	}
	// In this order, each file is read once.
	slices.SortStableFunc(run.Results, func(a, b *result) int {
		x, y := a.at.file.Value(), b.at.file.Value()
		return cmp.Or(cmp.Compare(x.uri, y.uri), cmp.Compare(x.index, y.index), cmp.Compare(a.at.line, b.at.line))
	})
	tool.Alerts = slices.Grow(tool.Alerts, len(run.Results))
	for i, r := range run.Results {
		id := run.ruleID(r)
		d := cmp.Or(descriptors[id], &descriptor{})
		if ids[id] == "" {
			rule := d.rule(id)
			ids[id] = rule.ID
			if !listed[rule.ID] {
				tool.Rules, listed[rule.ID] = append(tool.Rules, rule), true
				if cwes := d.cwes(); len(cwes) > 1 {
					tool.OtherCWEs[rule.ID] = cwes[1:]
				}
			}
		}
		a := Alert{Rule: ids[id], Severity: d.severity(r), MoreLines: r.more, Suppressed: r.suppression(tool.Name)}
		a.place(r, p)
		a.Message = finding.Prose(unquote(d.text(r.Message), p.tree, a.Place), finding.MaxProseBytes)
		a.Suppressed = oneLine(unquote(a.Suppressed, p.tree, a.Place), finding.MaxProseBytes)
		tool.Alerts, run.Results[i] = append(tool.Alerts, a), nil
	}
}

// noteFailures takes an error that is about no file for a failure of the whole run.
func (t *Tool) noteFailures(run *sarifRun, p *paths) {
	t.Failed = t.Failed || run.failed()
	for _, ref := range run.troubles() {
		if name := p.name(ref); name == "" {
			t.Failed = true
		} else if files := p.candidates(ref); len(files) > 0 {
			t.Unread = append(t.Unread, files...)
		} else {
			t.Unread = append(t.Unread, oneLine(strings.TrimPrefix(name, p.root), maxPathBytes))
		}
	}
	slices.Sort(t.Unread)
	t.Unread = slices.Compact(t.Unread)
}

// place leaves out the steps of the flow that are not in the snapshot, such as a library's.
func (a *Alert) place(r *result, p *paths) {
	var err error
	if a.Place, err = p.place(r.at); err != nil {
		a.Path, a.Unplaced = finding.Prose(a.Path, maxPathBytes), err.Error()
		return
	}
	moved := r.at.line > 0 && a.Line != r.at.line
	for _, s := range r.flow {
		step, err := p.place(s)
		if err != nil || moved && step.Path == a.Path && s.snippet.Value() == "" {
			continue
		}
		if last := len(a.Flow) - 1; last < 0 || a.Flow[last].Path != step.Path || a.Flow[last].Line != step.Line {
			step.Note = oneLine(unquote(lineNumber().ReplaceAllString(s.note.Value(), ""), p.tree, step), finding.MaxTitleBytes)
			a.Flow = append(a.Flow, step)
		}
	}
}

// tool finds a scanner, or adds it.
func (l *List) tool(name, category string) *Tool {
	tool := &Tool{Name: name, Category: category, OtherCWEs: map[string][]int{}}
	if known := l.Tool(tool.scanName()); known != nil {
		return known
	}
	l.Tools = append(l.Tools, tool)
	return tool
}

// Tool returns the scanner that a scan stands for, or nil. The list may be nil.
func (l *List) Tool(scan string) *Tool {
	if l == nil {
		return nil
	}
	if at := slices.IndexFunc(l.Tools, func(t *Tool) bool { return t.scanName() == scan }); at >= 0 {
		return l.Tools[at]
	}
	return nil
}

func (t *Tool) scanName() string {
	return scanPrefix + strings.ToLower(cleanID(strings.ReplaceAll(t.Name+" "+t.Category, "/", " "), "unnamed"))
}

// Scans returns a scan for each scanner.
func (l *List) Scans() (scans []*rules.Scan) {
	for _, t := range l.Tools {
		scans = append(scans, &rules.Scan{Name: t.scanName(), Goal: goal, Rules: t.Rules, Imported: true})
	}
	return scans
}

// Failures tells of the scanners that failed, as a whole or on a wanted file, so that their
// silence is not taken for clean code. The list may be nil.
func (l *List) Failures(wanted func(path string) bool) (notices []string) {
	for _, t := range cmp.Or(l, &List{}).Tools {
		if t.Failed {
			notices = append(notices, t.Name+" says that its run failed, so it may have missed code. Mend what its log names, and run it again.")
		} else if unread := slices.DeleteFunc(slices.Clone(t.Unread), func(file string) bool { return !wanted(file) }); len(unread) > 0 {
			notices = append(notices, fmt.Sprintf("%s says that it failed on %s, such as %q. Mend what its log names and run it again, or leave such files out with --exclude.", t.Name, words.Count(len(unread), "file"), unread[0]))
		}
	}
	return notices
}

// Save keeps the list in a run's folder.
func (l *List) Save(run journal.Folder) error { return run.Save(storedFile, l) }

// Load reads a run's list, and places its alerts again, since the code may have changed.
// The error is [fs.ErrNotExist] if the run has none.
func Load(run journal.Folder, tree *source.Tree) (*List, error) {
	var l List
	if err := run.Load(storedFile, &l); err != nil {
		return nil, err
	}
	if l.Version > storedVersion {
		return nil, fmt.Errorf("run %s was made by a newer canvass; upgrade to go on with it", run.ID())
	}
	p := &placer{tree: tree}
	for _, tool := range l.Tools {
		for i := range tool.Alerts {
			tool.Alerts[i].placeAgain(p)
		}
	}
	return &l, nil
}

func (a *Alert) placeAgain(p *placer) {
	if a.Unplaced != "" {
		return
	}
	at, err := p.find(a.Place, -1)
	if err != nil {
		a.Unplaced = err.Error()
		return
	}
	flow := a.Flow[:0]
	for _, step := range a.Flow {
		if step, err := p.find(step, -1); err == nil {
			flow = append(flow, step)
		}
	}
	a.Place, a.Flow = at, flow
}
