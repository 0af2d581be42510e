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
		Flags:     []cli.Flag{runFlag()},
		Action:    takes(1, 1, runExplain),
	}
}

func runFlag() cli.Flag {
	return &cli.StringFlag{Name: "run", Usage: "look in the run `ID`", DefaultText: "this repository's last scan that has it"}
}

func runExplain(c *cli.Context) error {
	stored, err := app.Explain(c.String("run"), ".", c.Args().First())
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
		explainPlace(stored.Stored, stored.Path, stored.Sites)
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
	field("status", "%s", strings.TrimSuffix(fmt.Sprintf("%s, %s: %s", f.Severity, f.Status, f.Reason), ": "))
	if f.Dismissal != nil {
		field("dismissed", "%s", f.Dismissal.Reason)
	}
	if site, ok := s.SiteOf(f); ok {
		explainSite(s, site, []string{f.ID})
	}
}

func explainPlace(s *scan.Stored, path string, sites []scan.Located) {
	findingsIn := map[string][]report.Finding{}
	for _, f := range slices.Concat(s.Report.Findings, s.Report.Dismissed, s.Report.Refuted) {
		findingsIn[f.Path] = append(findingsIn[f.Path], f)
	}
	for _, site := range sites {
		say("")
		say("%s:%d-%d  %s", site.Path, site.Line, site.EndLine, site.Name)
		var ids []string
		for _, f := range findingsIn[site.Path] {
			if s.Trail.Findings[f.ID].Code == site.Code {
				ids = append(ids, f.ID)
				field("finding", "%s  %s (%s)", f.ID, f.Title, f.Status)
			}
		}
		explainSite(s, site, ids)
	}
	if at := slices.IndexFunc(s.Report.Coverage.Skipped, func(p report.Place) bool { return p.Path == path }); at >= 0 {
		say("%s was skipped: %s.", path, s.Report.Coverage.Skipped[at].Reason)
	} else if !s.Covers(path) {
		say("%s is outside %s, which is all that this run scanned.", path, s.Report.Scope.Path)
	} else if len(sites) == 0 {
		say("No selector matched there, or git ignores it, so no agent was asked about it. `canvass scan --all` reviews every block.")
	}
}

func explainSite(s *scan.Stored, site scan.Located, findings []string) {
	for _, rule := range s.Report.Rules {
		if slices.Contains(site.Rules, rule.ID) && (site.Shard == nil || site.Shard.Scan == rule.Scan) {
			field("selected", "by rule %s of scan %s: %s", rule.ID, rule.Scan, strings.Join(strings.Fields(rule.Text), " "))
		}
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
		name := "  read"
		if len(answer.Read) == 0 {
			field(name, "nothing beyond its prompt")
		}
		for _, read := range answer.Read {
			field(name, "%s", read)
			name = ""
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
