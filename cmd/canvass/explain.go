package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan"
	"canvass/scan/report"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "say why a place was selected, who reviewed it, what they read, and why that was or was not reused",
		ArgsUsage: "ID | PATH[:LINE]",
		Flags:     lookupFlags(),
		Action:    takes(1, 1, runExplain),
	}
}

func runFlag() cli.Flag {
	return &cli.StringFlag{Name: "run", Usage: "look in the run `ID`", DefaultText: "this repository's last scan that has it"}
}

func lookupFlags() []cli.Flag {
	return []cli.Flag{runFlag(), &cli.StringFlag{Name: "report", Usage: "look in the JSON report `FILE`, such as one from CI", TakesFile: true}}
}

func lookupOf(c *cli.Context) app.Lookup {
	return app.Lookup{Dir: ".", Run: c.String("run"), Report: c.String("report")}
}

func runExplain(c *cli.Context) error {
	stored, err := app.Explain(lookupOf(c), c.Args().First())
	if err != nil {
		return err
	}
	say("Run %s: %s.", stored.Report.Run.ID, strings.Join(stored.Report.Scans, ", "))
	if partial := stored.Report.Scope.Partial(); partial != "" {
		say("%s", partial)
	}
	for _, f := range stored.Findings {
		explainFinding(stored.Stored, f)
		if run := stored.LaterRunWithout(f); run != "" {
			field("since", "the later run %s does not have this finding", run)
		}
	}
	if len(stored.Findings) == 0 {
		explainPlace(stored)
	}
	return nil
}

func field(name, format string, args ...any) {
	say("  %-9s %s", name, fmt.Sprintf(format, args...))
}

func explainFinding(s *scan.Stored, f report.Finding) {
	say("")
	say("%s  %s", f.ID, f.Title)
	field("at", "%s:%d", f.Path, f.Line)
	field("quote", "%s", f.Quote)
	field("detail", "%s", f.Detail)
	if f.Tool != "" {
		field("scanner", "%s", f.Tool)
	}
	if f.CWE > 0 {
		field("weakness", "%s", f.Weakness())
	}
	for i, step := range f.Trace {
		field(firstOnly(i, "trace"), "%d. %s", i+1, step)
	}
	if fix := f.Replacement(); fix != "" {
		for i, line := range strings.Split(fix, "\n") {
			field(firstOnly(i, "suggested"), "│ %s", line)
		}
	}
	field("status", "%s", strings.TrimSuffix(fmt.Sprintf("%s, %s: %s", f.Severity, f.Status, f.Reason), ": "))
	for i, text := range f.Lessons {
		field(firstOnly(i, "lesson"), "%s", text)
	}
	if f.Dismissal != nil {
		field("dismissed", "%s", f.Dismissal)
	}
	if f.Lapsed != nil {
		field("lapsed", "%s", f.Lapsed.Lapse())
	}
	if f.Source != nil {
		field("intended", "%s", f.Source)
	}
	ways := f.NotableWaysIn()
	for i, way := range ways {
		field(firstOnly(i, "ways in"), "%s", way)
	}
	for _, site := range s.SitesOf(f) {
		if len(ways) > 0 {
			say("")
			say("Way in %s", siteHeading(site))
		}
		explainSite(s, site, []string{f.ID})
	}
}

// firstOnly names a field on the first of its lines.
func firstOnly(line int, name string) string {
	if line > 0 {
		return ""
	}
	return name
}

func siteHeading(site scan.Located) string {
	return fmt.Sprintf("%s:%d-%d  %s", site.Path, site.Line, site.EndLine, site.Name)
}

func explainPlace(e app.Explanation) {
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
		say("")
		say("%s", siteHeading(site))
		var ids []string
		for _, f := range reachedFrom[site.Path] {
			if s.LedTo(site, f) {
				ids, listed[f.ID] = append(ids, f.ID), true
				field("finding", "%s  %s (%s)", f.ID, f.Title, f.Status)
			}
		}
		explainSite(s, site, ids)
	}
	if at := slices.IndexFunc(s.Report.Coverage.Unrated, func(p report.Place) bool { return p.Path == path }); at >= 0 {
		say("%s was not fully skimmed: %s.", path, s.Report.Coverage.Unrated[at].Reason)
	}
	if at := slices.IndexFunc(s.Report.Coverage.Skipped, func(p report.Place) bool { return p.Path == path }); at >= 0 {
		say("%s was skipped: %s.", path, s.Report.Coverage.Skipped[at].Reason)
	} else if scope := s.Report.Scope; scope.Path != "" && !report.IsUnder(path, scope.Path) {
		say("%s is outside %s, which is all that this run scanned.", path, scope.Path)
	} else if why := s.WhyOutside(path); why != "" && len(sites) == 0 {
		say("%s was not looked at: %s.", path, why)
	} else if len(sites) == 0 && len(scope.Rules) > 0 {
		say("No selector of %s matched there, and this run had no other rule.", strings.Join(scope.Rules, " or "))
	} else if rating, rated := s.RatingAt(path, e.Line); rated && len(sites) == 0 {
		say("No selector matched there, and the skim rated it %d of 3, so it was not reviewed. `canvass scan --all` reviews every block.", rating)
	} else if len(sites) == 0 {
		say("No selector matched there, or git ignores it, so no agent was asked about it. `canvass scan --all` reviews every block.")
	}
	for _, f := range e.FindingsThere() {
		if !listed[f.ID] {
			say("")
			say("The review of another place led to a finding at %s:%d.", f.Path, f.Line)
			field("finding", "%s  %s (%s)", f.ID, f.Title, f.Status)
		}
	}
}

func explainSite(s *scan.Stored, site scan.Located, findings []string) {
	for _, rule := range s.Report.Rules {
		if slices.Contains(site.Rules, rule.ID) && (site.Shard == nil || site.Shard.Scan == rule.Scan) {
			field("selected", "by rule %s of scan %s: %s", rule.ID, rule.Scan, strings.Join(strings.Fields(rule.Text), " "))
		}
	}
	if site.Rating != nil {
		field("skim", "%s", strings.TrimSuffix(fmt.Sprintf("rated %d of 3: %s", *site.Rating, site.Why), ": "))
	}
	field("site", "%s", strings.TrimSuffix(site.Fate+": "+site.Reason, ": "))
	if site.Shard == nil {
		field("agent", "none was needed")
		return
	}
	field("cache", "%s", whyReused(site.Shard))
	for _, answer := range site.Shard.Answers {
		if !slices.ContainsFunc(answer.Items, func(id string) bool { return id == site.ID || slices.Contains(findings, id) }) {
			continue
		}
		origin, when := answer.Origin, "in this run"
		if answer.Reused {
			when = fmt.Sprintf("in run %s, on %s", origin.Run, origin.Time.Local().Format(time.DateOnly))
		}
		field(map[agent.Role]string{agent.Map: "reviewed", agent.Verify: "verified"}[answer.Role],
			"by %s (agent %d %s)", strings.TrimSpace(origin.Backend+" "+origin.Model), origin.Call, when)
		if len(answer.Read) == 0 {
			field("  read", "nothing beyond its prompt")
		}
		for i, read := range answer.Read {
			field(firstOnly(i, "  read"), "%s", read)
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
		return "partly reused: an earlier run had left its shard unfinished"
	}
	return fmt.Sprintf("not reused: new code; its shard of %s had not been reviewed as it stands", words.Count(len(shard.Sites), "site"))
}
