package alert

import (
	"cmp"
	"slices"
	"strings"

	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// Merge makes one finding of what several scans say of one fault, where at least one is a
// scanner's and their verifiers agree. It keeps one that fails the gate, else canvass's own,
// with the names of all the tools. A person's dismissal of any covers the fault. The list may be nil.
func (l *List) Merge(scans []*rules.Scan, findings []*finding.Finding, fails func(*finding.Finding) bool) (merged []*finding.Finding) {
	if !slices.ContainsFunc(findings, isImported) {
		return findings
	}
	weight := func(f *finding.Finding) int {
		return slices.Index([]bool{fails(f) && !isImported(f), fails(f), !isImported(f), true}, true)
	}
	faults := l.faultsOf(scans, findings)
	for _, inFile := range finding.ByFile(findings) {
		slices.SortStableFunc(inFile, func(a, b *finding.Finding) int { return cmp.Or(weight(a)-weight(b), cmp.Compare(a.Scan, b.Scan)) })
		byLine, parts := map[int][]*finding.Finding{}, map[*finding.Finding][]*finding.Finding{}
		for _, f := range inFile {
			var near []*finding.Finding
			for line := f.Line; line <= faults[f].endLine; line++ {
				near = append(near, byLine[line]...)
			}
			sameFault := func(kept *finding.Finding) bool {
				return agree(kept, f) && !slices.ContainsFunc(parts[kept], func(part *finding.Finding) bool { return part.Scan == f.Scan }) &&
					slices.ContainsFunc(parts[kept], func(part *finding.Finding) bool { return faults[part].same(faults[f]) })
			}
			if at := slices.IndexFunc(near, sameFault); at >= 0 {
				fold(near[at], f)
				parts[near[at]] = append(parts[near[at]], f)
				continue
			}
			merged, parts[f] = append(merged, f), []*finding.Finding{f}
			for line := f.Line; line <= faults[f].endLine; line++ {
				byLine[line] = append(byLine[line], f)
			}
		}
	}
	return merged
}

// fault is what a finding says is wrong, and how far that reaches.
type fault struct {
	finding.Kind
	otherCWEs []int
	endLine   int
}

// same takes no CWE that is secondary to both for a sign, since unlike rules share the broad ones.
func (a fault) same(b fault) bool {
	return a.SameOnLine(b.Kind) || slices.Contains(a.otherCWEs, b.CWE) || slices.Contains(b.otherCWEs, a.CWE)
}

// faultsOf gives a finding that has no CWE of its own that of its rule, and an alert all that its scanner said.
func (l *List) faultsOf(scans []*rules.Scan, findings []*finding.Finding) map[*finding.Finding]fault {
	type rule struct{ scan, id string }
	type start struct {
		rule
		path string
		line int
	}
	cwes, others, ends := map[rule]int{}, map[rule][]int{}, map[start]int{}
	for _, scan := range scans {
		tool := cmp.Or(l.Tool(scan.Name), &Tool{})
		for _, r := range scan.Rules {
			cwes[rule{scan.Name, r.ID}], others[rule{scan.Name, r.ID}] = r.CWE, tool.OtherCWEs[r.ID]
		}
		for _, a := range tool.Alerts {
			if a.MoreLines > 0 {
				at := start{rule{scan.Name, a.Rule}, a.Path, a.Line}
				ends[at] = max(ends[at], a.Line+a.MoreLines)
			}
		}
	}
	faults := make(map[*finding.Finding]fault, len(findings))
	for _, f := range findings {
		r := rule{f.Scan, f.Rule}
		faults[f] = fault{finding.Kind{Rule: f.Rule, CWE: cmp.Or(f.CWE, cwes[r]), Title: f.Title}, others[r], max(f.EndLine, ends[start{r, f.Path, f.Line}])}
	}
	return faults
}

func isImported(f *finding.Finding) bool { return IsImported(f.Finding) }

// IsImported reports whether a finding is another scanner's alone.
func IsImported(f report.Finding) bool { return f.Tool != "" && strings.HasPrefix(f.Scan, scanPrefix) }

// agree is false for an alert that was suppressed in its tool, which says nothing of other tools'.
func agree(a, b *finding.Finding) bool {
	outcome := func(f *finding.Finding) report.Status {
		switch {
		case f.Status == report.Exact:
			return report.Confirmed
		case f.IsUnverified() && f.Dismissal != nil:
			return ""
		}
		return f.Status
	}
	return (isImported(a) || isImported(b)) && outcome(a) == outcome(b) && !a.Removed && !b.Removed
}

func fold(kept, other *finding.Finding) {
	if other.Tool != "" && !slices.Contains(strings.Split(kept.Tool, ", "), other.Tool) {
		kept.Tool = strings.TrimPrefix(kept.Tool+", "+other.Tool, ", ")
	}
	if other.Severity.Rank() > kept.Severity.Rank() && other.New == kept.New {
		kept.Severity = other.Severity
	}
	if len(kept.Trace) == 0 {
		kept.Trace = other.Trace
	}
	kept.Dismissal = cmp.Or(kept.Dismissal, other.Dismissal)
}
