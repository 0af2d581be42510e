// Package explain words what a stored scan has on a finding or a place.
package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan"
	"canvass/scan/report"
)

// Lines words an explanation. The lines hold the repository's and models' text as it is.
func Lines(stored app.Explanation) []string {
	t := &text{}
	if stored.Report.Run.ID != "" { // history may outlive the run
		t.say("Run %s: %s.", stored.Report.Run.ID, strings.Join(stored.Report.Scans, ", "))
	}
	if partial := stored.Report.Scope.Partial(); partial != "" {
		t.say("%s", partial)
	}
	for _, f := range stored.Findings {
		t.finding(stored.Stored, f)
		if run := stored.LaterRunWithout(f); run != "" {
			t.field("since", "the later run %s does not have this finding", run)
		}
	}
	if stored.IsFile() {
		t.reported(stored)
	} else if len(stored.Findings) == 0 {
		t.place(stored)
	}
	return t.lines
}

type text struct{ lines []string }

func (t *text) say(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

func (t *text) field(name, format string, args ...any) {
	t.say("  %-9s %s", name, fmt.Sprintf(format, args...))
}

func (t *text) finding(s *scan.Stored, f report.Finding) {
	t.say("")
	for _, spans := range report.NewView(&s.Report).Lines(&f, 0) {
		line := ""
		for _, span := range spans {
			line += span.Text
		}
		t.say("%s", line)
	}
	t.say("")
	t.field("status", "%s", f.Status)
	ways := f.NotableWaysIn()
	for _, site := range s.SitesOf(f) {
		if len(ways) > 0 {
			t.say("")
			t.say("Way in %s", siteHeading(site))
		}
		t.site(s, site, []string{f.ID})
	}
}

func siteHeading(site scan.Located) string {
	return fmt.Sprintf("%s:%d-%d  %s", site.Path, site.Line, site.EndLine, site.Name)
}

// reported adds what a report file has in place of a trail.
func (t *text) reported(e app.Explanation) {
	findings := e.Findings
	if len(findings) == 0 {
		findings = e.FindingsThere()
		for _, f := range findings {
			t.finding(e.Stored, f)
		}
		t.gaps(e)
	}
	t.say("")
	if len(findings) == 0 {
		t.say("The report has no finding there.")
	}
	for _, rule := range e.Report.Rules {
		if slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Scan == rule.Scan && f.Rule == rule.ID }) {
			t.say("Rule %s of scan %s: %s", rule.ID, rule.Scan, strings.Join(strings.Fields(rule.Text), " "))
		}
	}
	if e.Report.Run.Agent != "" {
		t.say("The agent was %s.", strings.TrimSpace(e.Report.Run.Agent+" "+e.Report.Run.Model))
	}
	t.say("What the agent read is kept only where the scan ran.")
}

// gaps tells what a report file says was not looked at in a place.
func (t *text) gaps(e app.Explanation) {
	c := e.Report.Coverage
	for _, gap := range slices.Concat(c.Unreviewed, c.Waived, c.Skipped, c.ChangedNotReviewed) {
		if report.IsUnder(gap.Path, e.Path) {
			t.say("%s was not reviewed: %s", strings.TrimSuffix(fmt.Sprintf("%s:%d", gap.Path, gap.Line), ":0"), gap.Reason)
		}
	}
	if why := e.WhyOutside(e.Path); why != "" {
		t.say("%s was not looked at: %s.", e.Path, why)
	}
}

func (t *text) place(e app.Explanation) {
	s, path, sites := e.Stored, e.Path, e.Sites
	reachedFrom := map[string][]report.Finding{}
	for _, f := range s.Report.All() {
		files := map[string]bool{f.Path: true}
		for _, way := range f.WaysIn {
			files[way.Path] = true
		}
		for file := range files {
			reachedFrom[file] = append(reachedFrom[file], f)
		}
	}
	listed := map[string]bool{}
	for _, site := range sites {
		t.say("")
		t.say("%s", siteHeading(site))
		var ids []string
		for _, f := range reachedFrom[site.Path] {
			if s.LedTo(site, f) {
				ids, listed[f.ID] = append(ids, f.ID), true
				t.field("finding", "%s  %s (%s)", f.ID, f.Title, f.Status)
			}
		}
		t.site(s, site, ids)
	}
	if at := slices.IndexFunc(s.Report.Coverage.Unrated, func(p report.Place) bool { return p.Path == path }); at >= 0 {
		t.say("%s was not fully skimmed: %s.", path, s.Report.Coverage.Unrated[at].Reason)
	}
	if at := slices.IndexFunc(s.Report.Coverage.Skipped, func(p report.Place) bool { return p.Path == path }); at >= 0 {
		t.say("%s was skipped: %s.", path, s.Report.Coverage.Skipped[at].Reason)
	} else if scope := s.Report.Scope; scope.Path != "" && !report.IsUnder(path, scope.Path) {
		t.say("%s is outside %s, which is all that this run scanned.", path, scope.Path)
	} else if why := s.WhyOutside(path); why != "" && len(sites) == 0 {
		t.say("%s was not looked at: %s.", path, why)
	} else if len(sites) == 0 && len(scope.Rules) > 0 {
		t.say("No selector of %s matched there, and this run had no other rule.", strings.Join(scope.Rules, " or "))
	} else if rating, rated := s.RatingAt(path, e.Line); rated && len(sites) == 0 {
		t.say("No selector matched there, and the skim rated it %d of 3, so it was not reviewed. `canvass scan --all` reviews every block.", rating)
	} else if len(sites) == 0 {
		t.say("No selector matched there, or git ignores it, so no agent was asked about it. `canvass scan --all` reviews every block.")
	}
	for _, f := range e.FindingsThere() {
		if !listed[f.ID] {
			t.say("")
			t.say("The review of another place led to a finding at %s:%d.", f.Path, f.Line)
			t.field("finding", "%s  %s (%s)", f.ID, f.Title, f.Status)
		}
	}
}

func (t *text) site(s *scan.Stored, site scan.Located, findings []string) {
	for _, rule := range s.Report.Rules {
		if slices.Contains(site.Rules, rule.ID) && (site.Shard == nil || site.Shard.Scan == rule.Scan) {
			t.field("selected", "by rule %s of scan %s: %s", rule.ID, rule.Scan, strings.Join(strings.Fields(rule.Text), " "))
		}
	}
	if site.Rating != nil {
		t.field("skim", "%s", strings.TrimSuffix(fmt.Sprintf("rated %d of 3: %s", *site.Rating, site.Why), ": "))
	}
	t.field("site", "%s", strings.TrimSuffix(site.Fate+": "+site.Reason, ": "))
	if site.Shard == nil {
		t.field("agent", "none was needed")
		return
	}
	t.field("cache", "%s", whyReused(site.Shard))
	for _, answer := range site.Shard.Answers {
		if !slices.ContainsFunc(answer.Items, func(id string) bool { return id == site.ID || slices.Contains(findings, id) }) {
			continue
		}
		origin, when := answer.Origin, "in this run"
		if answer.Reused {
			when = fmt.Sprintf("in run %s, on %s", origin.Run, origin.Time.Local().Format(time.DateOnly))
		}
		t.field(map[agent.Role]string{agent.Map: "reviewed", agent.Verify: "verified"}[answer.Role],
			"by %s (agent %d %s)", strings.TrimSpace(origin.Backend+" "+origin.Model), origin.Call, when)
		if len(answer.Read) == 0 {
			answer.Read = []string{"nothing beyond its prompt"}
		}
		t.field("  read", "%s", answer.Read[0])
		for _, read := range answer.Read[1:] {
			t.field("", "%s", read)
		}
	}
}

func whyReused(shard *scan.ShardTrail) string {
	switch shard.Miss {
	case "":
		return "reused: the code of its shard, and all that its agents read, is unchanged"
	case runtime.Evidence:
		return "not reused: the evidence changed: " + strings.Join(shard.Changed, "; ")
	case runtime.Rule:
		return "not reused: its code was reviewed before, but a rule, the goal or the prompt has changed"
	case runtime.OtherModel:
		return "not reused: its code was reviewed before, but by another agent or model"
	case runtime.Unfinished:
		return "partly reused: an earlier run had left its shard unfinished, or a lesson has changed"
	}
	return fmt.Sprintf("not reused: new code; its shard of %s had not been reviewed as it stands", words.Count(len(shard.Sites), "site"))
}
