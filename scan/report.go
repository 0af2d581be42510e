package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/scan/finding"
	"canvass/scan/reduce"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/site"
)

// report decides the gate, and only then has the findings reduced, so that no
// reducer's answer can change what passes.
func (w *work) report(ctx context.Context, findings, fixed []*finding.Finding) *report.Report {
	standing := finding.Filter(findings, func(f *finding.Finding) bool { return f.Stands() && f.Dismissal == nil })
	dismissed := finding.Filter(findings, func(f *finding.Finding) bool { return f.Dismissal != nil })
	dismissed = append(dismissed, w.decisions.Ahead(w.gate.strictest, sitesOf(w.reviews))...)
	// A finding that was only carried over is not news: a cold scan would not have it.
	// What a lesson refutes always is, since a person must be able to check the lesson.
	refuted := finding.Filter(findings, func(f *finding.Finding) bool {
		return f.Status == report.Refuted && (!f.Claim.Earlier || len(f.Lessons) > 0)
	})
	intended := finding.Filter(findings, func(f *finding.Finding) bool { return f.Status == report.Intended })
	for _, list := range [][]*finding.Finding{standing, refuted, intended, dismissed, fixed} {
		slices.SortFunc(list, finding.ByGravity)
	}
	r := &report.Report{Version: report.Version, Scope: w.scope(), Gate: w.gate.decide(slices.Concat(standing, dismissed)), Coverage: w.coverage(standing, false), Rules: rulesOf(w.reviews)}
	r.Gate.NoDismissals, r.Gate.NoComments = w.Barred.Findings, w.Barred.Comments
	for _, scan := range w.Scans {
		r.Scans = append(r.Scans, scan.Name)
	}

	var undone []string
	if w.change != nil {
		undone = w.change.Undone
	}
	undone = slices.Concat(undone, w.Alerts.Failures(w.wantsImported), passesLeft(w.reviews))
	if w.Part.N == 0 && !w.SkipReduce {
		overview, err := w.arrange(ctx, standing, dismissed)
		if err != nil {
			undone = append(undone, fmt.Sprintf("The findings were not ordered or searched for chains: %v", err))
		}
		r.Summary, r.Chains = overview.Summary, overview.Chains
	}

	r.Complete = len(r.Coverage.Unreviewed)+len(r.Coverage.Unrated) == 0 && !slices.ContainsFunc(standing, (*finding.Finding).IsUnverified) && len(undone) == 0
	r.Whole = r.Complete && r.Coverage.OutOfScope == 0 && r.Scope.Partial() == ""
	if halted := w.run.Queue.Halted(); halted != nil && !r.Complete {
		r.Notices = append(r.Notices, "The run stopped early. "+halted.Error())
	} else if len(r.Coverage.Unrated) > 0 && w.run.Queue.SkimStopped() != nil {
		r.Notices = append(r.Notices, "The skim's model failed, so the scan went on without it. Name another with --skim-model, or give --skim off.")
	}
	r.Notices = slices.Concat(r.Notices, undone, w.notices(r.Scope.Partial()), w.decisions.Hints(findings), w.idleLessons(standing))
	r.Findings, r.Refuted, r.Dismissed = finding.Publish(w.Head, standing), finding.Publish(w.Head, refuted), finding.Publish(w.Head, dismissed)
	r.Intended, r.Fixed = finding.Publish(w.Head, intended), finding.Publish(w.Base, fixed)
	return r
}

// arrange has the findings reduced. Those of a change that a reply has dismissed go
// along, so that the reducer's earlier answer still serves and a reply costs nothing.
func (w *work) arrange(ctx context.Context, standing, dismissed []*finding.Finding) (reduce.Overview, error) {
	replied := finding.Filter(dismissed, func(f *finding.Finding) bool { return w.change != nil && f.New && f.Dismissal.Reply })
	if len(replied) == 0 || len(standing) < 2 {
		return reduce.Arrange(ctx, w.run, w.tools, w.Scans, standing)
	}
	all := slices.Concat(standing, replied)
	slices.SortFunc(all, finding.ByGravity)
	overview, err := reduce.Arrange(ctx, w.run, w.tools, w.Scans, all)
	copy(standing, finding.Filter(all, func(f *finding.Finding) bool { return f.Dismissal == nil }))
	isReplied := func(id string) bool { return slices.Contains(finding.IDs(replied), id) }
	for _, f := range all {
		if f.Dismissal != nil || isReplied(f.DuplicateOf) {
			f.DuplicateOf = ""
		}
	}
	chains := slices.DeleteFunc(overview.Chains, func(c report.Chain) bool { return slices.ContainsFunc(c.Findings, isReplied) })
	return reduce.Overview{Chains: chains}, err // its summary may tell of them
}

func sitesOf(reviews []*review.Review) (sites []*site.Site) {
	for _, r := range reviews {
		sites = append(sites, r.Sites...)
	}
	return sites
}

// notices are those that a report and a dry run share. Each has its own words for being partial.
func (w *work) notices(partial string) (notices []string) {
	if partial != "" {
		notices = append(notices, partial)
	}
	notices = slices.Concat(notices, w.Notices, w.remarks)
	if w.Passes > 1 && len(w.skims) == 0 {
		notices = append(notices, "There was only one pass: --passes repeats the sites that the skim rates 3, and there is no skim.")
	}
	if w.change != nil {
		notices = append(notices, w.change.Remarks...)
	}
	if err := w.run.Cache().RemoteTrouble(); err != nil {
		notices = append(notices, fmt.Sprintf("The shared cache failed, which may cost money but changes no result: %v", err))
	}
	return notices
}

// rulesOf describes every rule that ran, with how many sites it selected.
func rulesOf(reviews []*review.Review) (list []report.Rule) {
	for _, r := range reviews {
		sites := map[string]int{}
		for _, rule := range r.Scan.Rules {
			sites[rule.ID] = 0
		}
		for _, s := range r.Sites {
			for _, id := range s.Rules() {
				sites[id]++
			}
		}
		for _, f := range r.Given {
			if r.Scan.Imported { // an alert stands for a site
				sites[f.Rule]++
			}
		}
		for id, count := range sites {
			rule := r.Scan.Rule(id)
			list = append(list, report.Rule{
				Scan: r.Scan.Name, ID: id, Title: cmp.Or(rule.Title, id), Text: strings.TrimSpace(cmp.Or(rule.Exact, rule.Ask)),
				Severity: rule.Severity, CWE: rule.CWE, Sites: count,
			})
		}
	}
	slices.SortFunc(list, func(a, b report.Rule) int { return cmp.Or(cmp.Compare(a.Scan, b.Scan), cmp.Compare(a.ID, b.ID)) })
	return list
}
