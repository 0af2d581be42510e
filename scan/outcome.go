package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"canvass/journal"
	"canvass/scan/dismissal"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// report decides the gate, and only then has the findings reduced, so that no
// reducer's answer can change what passes.
func (p *Plan) report(ctx context.Context, findings, fixed []*finding) (*report.Report, error) {
	var standing, refuted, dismissed []*finding
	used := map[dismissal.Entry]string{}
	slices.SortFunc(findings, byPlace)
	for _, f := range findings {
		if f.Status != report.Refuted {
			p.dismiss(f, used)
		}
	}
	findings, fixed = mergeScans(findings, p.fails), mergeScans(fixed, p.fails)
	for _, f := range findings {
		if f.Status == report.Refuted {
			// A finding that was only carried over is not news: a cold scan would not have it.
			if !f.claim.Earlier {
				refuted = append(refuted, f)
			}
		} else if f.Dismissal != nil {
			dismissed = append(dismissed, f)
		} else {
			standing = append(standing, f)
		}
	}
	if p.change != nil {
		dismissed = append(dismissed, p.dismissedAhead()...)
	}
	for _, list := range [][]*finding{standing, refuted, dismissed, fixed} {
		slices.SortFunc(list, byGravity)
	}
	r := &report.Report{Version: report.Version, Gate: p.gate(slices.Concat(standing, dismissed)), Coverage: p.coverage(standing, false), Rules: p.rules()}
	r.Scope = p.asked()
	for _, scan := range p.options.Scans {
		r.Scans = append(r.Scans, scan.Name)
	}

	if p.options.Part.N == 0 && !p.options.SkipReduce && len(standing) > 1 && slices.ContainsFunc(standing, func(f *finding) bool { return f.Status != report.Exact }) {
		p.run.Emit(journal.Event{Type: journal.Phase, Message: "Reduce"})
		overview, err := p.reduce(ctx, standing)
		if err != nil {
			p.undone = append(p.undone, fmt.Sprintf("The findings were not ordered or searched for chains: %v", err))
		}
		overview.arrange(standing)
		r.Summary, r.Chains = overview.Summary, overview.Chains
	}

	unverified := slices.ContainsFunc(standing, func(f *finding) bool { return f.Status == report.Unverified })
	r.Complete = len(r.Coverage.Unreviewed) == 0 && !unverified && len(p.undone) == 0
	r.Whole = r.Complete && r.Coverage.OutOfScope == 0 && p.options.Part.N == 0
	if halted := p.run.Halted(); halted != nil && !r.Complete {
		r.Notices = append(r.Notices, "The run stopped early. "+halted.Error())
	}
	r.Notices = slices.Concat(r.Notices, p.undone, p.notices(r.Scope.Partial()))

	frame(p.head.tree, slices.Concat(standing, refuted, dismissed))
	if p.base != nil {
		frame(p.base.tree, fixed)
	}
	for _, f := range fixed {
		f.New = false
	}
	r.Findings, r.Refuted, r.Dismissed, r.Fixed = published(standing), published(refuted), published(dismissed), published(fixed)
	return r, p.saveTrail(findings)
}

func (p *Plan) asked() report.Scope {
	return report.Scope{Path: p.options.Path, Base: string(p.options.BaseCommit), Part: p.options.Part.String()}
}

// notices are those that a report and a dry run share. Each has its own words for being partial.
func (p *Plan) notices(partial string) (notices []string) {
	if p.options.Part.N != 0 {
		notices = append(notices, partial)
	}
	notices = append(notices, p.remarks...)
	if err := p.run.Cache().RemoteTrouble(); err != nil {
		notices = append(notices, fmt.Sprintf("The shared cache failed, which may cost money but changes no result: %v", err))
	}
	return notices
}

func published(findings []*finding) []report.Finding {
	list := make([]report.Finding, len(findings))
	for i, f := range findings {
		list[i] = f.Finding
	}
	return list
}

// threshold is the severity from which a scan's findings fail the gate.
func (p *Plan) threshold(scan *rules.Scan) rules.Severity {
	if p.change != nil {
		return cmp.Or(p.options.FailOn, scan.FailOn, rules.High)
	}
	return cmp.Or(p.options.FailOn, scan.FailOn, rules.None)
}

// strictest is the scan with the lowest threshold.
func (p *Plan) strictest() *rules.Scan {
	return slices.MinFunc(p.options.Scans, func(a, b *rules.Scan) int { return p.threshold(a).Rank() - p.threshold(b).Rank() })
}

func (p *Plan) fails(f *finding) bool {
	excused := f.Status == report.Refuted || f.Dismissal != nil && (!f.Dismissal.ByChange || f.Dismissal.Accepted)
	return f.New && !excused && f.Severity.Reaches(p.threshold(f.scan))
}

func (p *Plan) gate(findings []*finding) report.Gate {
	gate := report.Gate{FailOn: p.threshold(p.strictest())}
	for _, f := range findings {
		if p.fails(f) {
			gate.Failing = append(gate.Failing, f.ID)
		}
	}
	return gate
}
