package report

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"canvass/scan/rules"
)

func runsOf(t *testing.T, r *Report) []sarifRun {
	t.Helper()
	return decode[sarifLog](t, render(t, SARIF, r)).Runs
}

func resultIDs(run sarifRun) (ids []string) {
	for _, result := range run.Results {
		ids = append(ids, result.PartialFingerprints.ID)
	}
	return ids
}

func TestOnlyAWholeReportHasTheScansCategory(t *testing.T) {
	for want, change := range map[string]func(*Report){
		"canvass/security/":                func(r *Report) { r.Scope.Base = "main" },
		"canvass/security/partial/":        func(r *Report) { r.Whole = false },
		"canvass/security/path=src%2Fapi/": func(r *Report) { r.Scope.Path = "src/api" },
		"canvass/security/only=" + Scope{Rules: []string{"xss"}}.narrowingID() + "/":           func(r *Report) { r.Scope.Rules, r.Whole = []string{"xss"}, false },
		"canvass/security/only=" + Scope{Exclude: []string{"xss"}}.narrowingID() + "/partial/": func(r *Report) { r.Scope.Exclude, r.Whole, r.Complete = []string{"xss"}, false, false },
		"canvass/security/path=partial/":      func(r *Report) { r.Scope.Path = "partial" },
		"canvass/security/part=2of4/partial/": func(r *Report) { r.Scope.Part, r.Whole = "2/4", false },
		"canvass/security%2Fpartial/":         func(r *Report) { r.Scans = []string{"security/partial"} },
	} {
		r := cleanReport()
		change(r)
		if got := runsOf(t, r)[0].AutomationDetails.ID; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhichFindingsAreResults(t *testing.T) {
	whole := runsOf(t, fullReport())[0]
	if got, want := resultIDs(whole), []string{"3f9a1c2e07b4", "b82d55e1a9c0", "51c7e0f3d2a8", "0de46b97c513"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want the duplicate too, and no refuted or dismissed finding", got)
	}
	r := changeReport()
	change := runsOf(t, r)[0]
	if !slices.Contains(resultIDs(change), r.Dismissed[1].ID) {
		t.Error("a change hid a finding with its own dismissal")
	}
	if !whole.Invocations[0].ExecutionSuccessful || change.Invocations[0].ExecutionSuccessful {
		t.Error("executionSuccessful does not follow Complete")
	}
	r.Dismissed[1].Dismissal.Accepted = true
	if slices.Contains(resultIDs(runsOf(t, r)[0]), r.Dismissed[1].ID) {
		t.Error("an accepted dismissal is a result")
	}
}

func TestARunForEachScan(t *testing.T) {
	r := fullReport()
	r.Scans, r.Findings[1].Scan = []string{"security", "files", "quiet"}, "files"
	var got []string
	for _, run := range runsOf(t, r) {
		got = append(got, fmt.Sprint(run.AutomationDetails.ID, len(run.Results)))
	}
	if want := []string{"canvass/files/1", "canvass/quiet/0", "canvass/security/3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	for i := range githubMaxRuns {
		r.Scans = append(r.Scans, fmt.Sprint("scan", i))
	}
	if runs := runsOf(t, r); len(runs) != 1 || len(runs[0].Results) != 4 || runs[0].Results[1].RuleID != "files/path-traversal" {
		t.Errorf("too many scans give %+v", runs)
	}
}

// These are GitHub's and GitLab's rules that no validator checks.
func TestSARIFMeetsThePlatformsRules(t *testing.T) {
	long := reportOf("a:b/" + strings.Repeat("{[x](1)}\x00", 400))
	long.Chains = slices.Repeat(long.Chains, 150)
	for _, r := range []*Report{fullReport(), reportOf(hostileText), long} {
		run, byID := runsOf(t, r)[0], indexOf(alerts(r))
		for _, rule := range run.Tool.Driver.Rules {
			for _, text := range []string{rule.ShortDescription.Text, rule.FullDescription.Text} {
				if text == "" || len(text) > 1024 || rule.Help.Text == "" || rule.Properties.SecuritySeverity == "" {
					t.Errorf("rule %+v", rule)
				}
			}
		}
		for _, result := range run.Results {
			f := byID[result.PartialFingerprints.ID]
			if run.Tool.Driver.Rules[result.RuleIndex].ID != f.Rule || result.RuleID != f.Rule || result.PartialFingerprints.LineHash != f.LineHash {
				t.Errorf("result %+v", result)
			}
			if len(result.Message.Text) > 2048 || !strings.HasSuffix(result.Message.Text, f.ID) || len(result.Locations) != 1 || len(result.RelatedLocations) > 99 {
				t.Errorf("over a limit: %+v", result)
			}
			at := result.Locations[0].PhysicalLocation
			if uri, err := url.Parse(at.ArtifactLocation.URI); err != nil || uri.Path != f.Path || uri.Scheme != "" {
				t.Errorf("%q does not lead to %q: %v", at.ArtifactLocation.URI, f.Path, err)
			}
			if r.Scope.Base != "" && at.Region.EndLine != at.Region.StartLine {
				t.Errorf("a change's alert spans %+v", at.Region)
			}
		}
	}
}

func TestSARIFMessagesArePlainText(t *testing.T) {
	for in, want := range map[string]string{
		"f'{0}' in a[0]":          "f'{{0}}' in a[0]",
		"see [x](https://e.test)": `see \[x\](https://e.test)`,
		`\[x\](1)`:                `\\\[x\\\](1)`,
	} {
		if got := message(in, 100).Text; got != want {
			t.Errorf("%q gives %q, want %q", in, got, want)
		}
	}
}

func TestSARIFKeepsTheMostSevereWithinItsLimits(t *testing.T) {
	for _, limits := range []sarifLimits{{results: 50, gzipped: 1 << 20}, {results: 1000, gzipped: 4000}} {
		var out bytes.Buffer
		if err := writeSARIF(&out, largeReport(400), limits); err != nil {
			t.Fatal(err)
		}
		run := decode[sarifLog](t, out.String()).Runs[0]
		if n := len(run.Results); n == 0 || n > limits.results || gzippedSize(out.Bytes()) > limits.gzipped {
			t.Fatalf("%+v: %d results in %d bytes", limits, n, gzippedSize(out.Bytes()))
		}
		for _, result := range run.Results[:min(len(run.Results), 100)] {
			if result.Properties.Severity != string(rules.Critical) {
				t.Fatalf("a %s result displaced a critical one", result.Properties.Severity)
			}
		}
		wantAll(t, out.String(), `"canvass/security/truncated/"`, "most severe of 400 results")
	}
}
