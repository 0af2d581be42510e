package scan

import (
	"cmp"
	"fmt"
	"slices"

	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// gate decides which findings fail a scan.
type gate struct {
	thresholds map[string]rules.Severity // by scan
	strictest  string                    // the scan with the lowest
}

func newGate(o Options) gate {
	usual := rules.None
	if o.Base != nil {
		usual = rules.High
	}
	g := gate{thresholds: map[string]rules.Severity{}}
	for _, scan := range o.Scans {
		g.thresholds[scan.Name] = cmp.Or(o.FailOn, scan.FailOn, usual)
		if o.AlsoFailOn != "" && g.threshold(scan.Name).Reaches(o.AlsoFailOn) {
			g.thresholds[scan.Name] = o.AlsoFailOn
		}
		if g.strictest == "" || g.threshold(scan.Name).Rank() < g.threshold(g.strictest).Rank() {
			g.strictest = scan.Name
		}
	}
	return g
}

// threshold is the severity from which a scan's findings fail.
func (g gate) threshold(scan string) rules.Severity { return g.thresholds[scan] }

func (g gate) fails(f *finding.Finding) bool {
	excused := !f.Stands() || f.Dismissal.Holds()
	return f.New && !excused && f.Severity.Reaches(g.threshold(f.Scan))
}

func (g gate) decide(findings []*finding.Finding) report.Gate {
	return report.Gate{FailOn: g.threshold(g.strictest), Failing: finding.IDs(finding.Filter(findings, g.fails))}
}

// CheckNames refuses scans that share a name, by which findings get their threshold.
func CheckNames(scans []*rules.Scan) error {
	for i, scan := range scans {
		if slices.ContainsFunc(scans[:i], func(other *rules.Scan) bool { return other.Name == scan.Name }) {
			return fmt.Errorf("two scans are named %q; give each a name of its own", scan.Name)
		}
	}
	return nil
}
