package alert

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
)

// Source is the [finding.Source] of a list's alerts. Only the scans of [List.Scans] have any.
type Source struct {
	List *List // may be nil

	// With a change, the scanner saw only Head. The base is given the same alerts on the
	// lines that it has, so that the verifier says whether they held there too.
	Head   *source.Tree
	Change *change.Change

	// NoSuppressions has an alert verified though a person has silenced it in its tool.
	NoSuppressions bool
}

// Find makes one finding of the alerts of a rule on a line.
func (s Source) Find(ctx context.Context, in finding.Input) (findings []*finding.Finding, err error) {
	tool := s.List.Tool(in.Scan.Name)
	if tool == nil {
		return nil, nil
	}
	wanted := map[string]*rules.Rule{}
	for i, rule := range in.Scan.Rules {
		wanted[rule.ID] = &in.Scan.Rules[i]
	}
	byID, sites := map[string]*finding.Finding{}, siteSet{byID: map[string]*site.Site{}}
	alerts := tool.Alerts
	if in.Tree != s.Head {
		alerts = s.atBase(alerts, in.Tree)
	}
	for _, a := range alerts {
		if a.Unplaced != "" || wanted[a.Rule] == nil || !has(in.Files, a.Path) {
			continue
		}
		doc, err := in.Tree.Doc(a.Path)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		f := a.finding(in.Scan, wanted[a.Rule], doc, &sites)
		f.Tool, f.Dismissal = tool.Name, s.dismissal(a)
		if first := byID[f.ID]; first != nil && first.Line == f.Line {
			absorb(first, f)
		} else {
			byID[f.ID], findings = f, append(findings, f)
		}
	}
	return findings, nil
}

// siteSet has each site once, so that the verifier is shown it with the text of all its rules.
type siteSet struct {
	byID map[string]*site.Site
	last *site.Site
}

// holding cuts a long function into its parts only once for each part.
func (set *siteSet) holding(scan *rules.Scan, doc *source.Doc, signal shard.Signal) *site.Site {
	s := set.last
	if s == nil || s.Parts == 0 || s.Path != doc.Path || signal.Line <= s.Line || signal.Line >= s.EndLine {
		s = site.Holding(scan, doc, signal)
	}
	if known := set.byID[s.ID]; known != nil && known.Line == s.Line && known.Column == s.Column {
		s = known
	}
	s.Asks = site.Asks([]*site.Site{s, {Asks: []string{signal.Rule}}})
	set.byID[s.ID], set.last = s, s
	return s
}

func has(files []selectq.File, path string) bool {
	_, found := slices.BinarySearchFunc(files, path, func(file selectq.File, path string) int { return cmp.Compare(file.Path, path) })
	return found
}

func (a Alert) finding(scan *rules.Scan, rule *rules.Rule, doc *source.Doc, sites *siteSet) *finding.Finding {
	signal := shard.Signal{Line: a.Line, Rule: a.Rule}
	if len(doc.Text(a.Line, a.Line)) > shard.LongLine {
		signal.Columns = []int{a.Column}
	}
	sentence, _, _ := strings.Cut(oneLine(a.Message, finding.MaxProseBytes), ". ")
	claim := finding.Claim{Rule: a.Rule, Severity: a.Severity, Title: cmp.Or(rule.Title, sentence, a.Rule), Detail: a.Message, CWE: finding.CWE(rule.CWE)}
	f := finding.InSite(scan, doc, sites.holding(scan, doc, signal), signal, claim)
	for line := f.Site.Line; signal.Columns == nil && line <= a.Line && doc.Twins(a.Line) > 0; line++ {
		if strings.TrimSpace(doc.Text(line, line)) == f.Quote {
			f.Claim.Occurrence++
		}
	}
	f.Trace = make([]report.Step, len(a.Flow))
	for i, step := range a.Flow {
		f.Trace[i] = report.Step{Path: step.Path, Line: step.Line, Quote: step.Code, Note: step.Note}
	}
	return f
}

// absorb adds to a finding another alert of its rule on its line. It is suppressed only if both are.
func absorb(f, other *finding.Finding) {
	if !strings.Contains(f.Detail, other.Detail) {
		f.Detail = finding.Prose(f.Detail+"\n"+other.Detail, finding.MaxProseBytes)
	}
	if other.Severity.Rank() > f.Severity.Rank() {
		f.Severity = other.Severity
	}
	if len(f.Trace) == 0 {
		f.Trace = other.Trace
	}
	if other.Dismissal == nil {
		f.Dismissal = nil
	}
}

// dismissal makes a suppression the change's own if that adds the alert's line or the one above.
func (s Source) dismissal(a Alert) *report.Dismissal {
	if a.Suppressed == "" || s.NoSuppressions {
		return nil
	}
	return &report.Dismissal{Reason: a.Suppressed, ByChange: s.Change != nil && s.Change.File(a.Path).Adds(max(1, a.Line-1), a.Line)}
}
