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
// with the names of all the tools. A person's dismissal of any covers the fault.
func Merge(scans []*rules.Scan, findings []*finding.Finding, fails func(*finding.Finding) bool) (merged []*finding.Finding) {
	if !slices.ContainsFunc(findings, isImported) {
		return findings
	}
	weight := func(f *finding.Finding) int {
		return slices.Index([]bool{fails(f) && !isImported(f), fails(f), !isImported(f), true}, true)
	}
	kinds := kindsOf(scans, findings)
	for _, inFile := range finding.ByFile(findings) {
		slices.SortStableFunc(inFile, func(a, b *finding.Finding) int { return cmp.Or(weight(a)-weight(b), cmp.Compare(a.Scan, b.Scan)) })
		byLine, from := map[int][]*finding.Finding{}, map[*finding.Finding][]string{}
		for _, f := range inFile {
			var near []*finding.Finding
			for line := f.Line; line <= f.EndLine; line++ {
				near = append(near, byLine[line]...)
			}
			sameFault := func(kept *finding.Finding) bool {
				return !slices.Contains(from[kept], f.Scan) && agree(kept, f) && kinds[kept].SameOnLine(kinds[f])
			}
			if at := slices.IndexFunc(near, sameFault); at >= 0 {
				fold(near[at], f)
				from[near[at]] = append(from[near[at]], f.Scan)
				continue
			}
			merged, from[f] = append(merged, f), []string{f.Scan}
			for line := f.Line; line <= f.EndLine; line++ {
				byLine[line] = append(byLine[line], f)
			}
		}
	}
	return merged
}

// kindsOf gives a finding that has no CWE of its own that of its rule.
func kindsOf(scans []*rules.Scan, findings []*finding.Finding) map[*finding.Finding]finding.Kind {
	cwes := map[[2]string]int{}
	for _, scan := range scans {
		for _, rule := range scan.Rules {
			cwes[[2]string{scan.Name, rule.ID}] = rule.CWE
		}
	}
	kinds := make(map[*finding.Finding]finding.Kind, len(findings))
	for _, f := range findings {
		kinds[f] = finding.Kind{Rule: f.Rule, CWE: cmp.Or(f.CWE, cwes[[2]string{f.Scan, f.Rule}]), Title: f.Title}
	}
	return kinds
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
