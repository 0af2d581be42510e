package alert

import (
	"cmp"
	"slices"
	"strings"

	"canvass/scan/finding"
	"canvass/scan/report"
)

// Merge makes one finding of what several scans say of one fault, where at least one is a
// scanner's and their verifiers agree. It keeps one that fails the gate, else canvass's own,
// with the names of all the tools. A person's dismissal of any covers the fault.
func Merge(findings []*finding.Finding, fails func(*finding.Finding) bool) (merged []*finding.Finding) {
	if !slices.ContainsFunc(findings, isImported) {
		return findings
	}
	weight := func(f *finding.Finding) int {
		return slices.Index([]bool{fails(f) && !isImported(f), fails(f), !isImported(f), true}, true)
	}
	for _, inFile := range finding.ByFile(findings) {
		slices.SortStableFunc(inFile, func(a, b *finding.Finding) int { return cmp.Or(weight(a)-weight(b), cmp.Compare(a.Scan, b.Scan)) })
		byLine, scans := map[int][]*finding.Finding{}, map[*finding.Finding][]string{}
		for _, f := range inFile {
			var near []*finding.Finding
			for line := f.Line; line <= f.EndLine; line++ {
				near = append(near, byLine[line]...)
			}
			if at := slices.IndexFunc(near, func(kept *finding.Finding) bool { return !slices.Contains(scans[kept], f.Scan) && sameFault(kept, f) }); at >= 0 {
				fold(near[at], f)
				scans[near[at]] = append(scans[near[at]], f.Scan)
				continue
			}
			merged, scans[f] = append(merged, f), []string{f.Scan}
			for line := f.Line; line <= f.EndLine; line++ {
				byLine[line] = append(byLine[line], f)
			}
		}
	}
	return merged
}

func isImported(f *finding.Finding) bool { return IsImported(f.Finding) }

// IsImported reports whether a finding is another scanner's alone.
func IsImported(f report.Finding) bool { return f.Tool != "" && strings.HasPrefix(f.Scan, scanPrefix) }

// sameFault is false for an alert that was suppressed in its tool, which says nothing of other tools'.
func sameFault(a, b *finding.Finding) bool {
	outcome := func(f *finding.Finding) report.Status {
		switch {
		case f.Status == report.Exact:
			return report.Confirmed
		case f.IsUnverified() && f.Dismissal != nil:
			return ""
		}
		return f.Status
	}
	return (isImported(a) || isImported(b)) && outcome(a) == outcome(b) && !a.Removed && !b.Removed && a.Kind().SameOnLine(b.Kind())
}

func fold(kept, other *finding.Finding) {
	if other.Tool != "" {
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
