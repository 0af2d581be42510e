package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"canvass/internal/words"
)

// maxPlanned bounds the sites, and the rules, that a dry run's text lists.
const maxPlanned = 20

func writeDryRunText(w io.Writer, d *DryRun, s Style) error {
	p := newPrinter(s)
	p.selectedSites(d.Sites)
	p.selectingRules(d.Rules)
	p.places(gap{"Cannot be reviewed", "site", caution, d.Coverage.Unreviewed})
	p.leftOut(Coverage{BeyondReach: d.Coverage.BeyondReach, ChangedNotReviewed: d.Coverage.ChangedNotReviewed})
	p.blindSpots(d.Coverage)
	p.notices(d.Notices)

	p.space()
	if d.Planned {
		p.line(bold.of("The planned scan, which has not been run"))
		p.facts(dryRunFacts(d))
		return p.write(w)
	}
	p.line(bold.of("Dry run: no agent ran, and nothing was spent"))
	p.facts(dryRunFacts(d))
	advice := "Run the same command without --dry-run."
	if d.Estimate.Agent == "none" && d.Shards > d.CachedShards {
		advice = connectModel
	}
	p.next(advice, nil)
	return p.write(w)
}

func (p *printer) selectedSites(sites []Site) {
	if len(sites) == 0 {
		return
	}
	p.heading(plain, "Sites", words.Number(len(sites)))
	shown, rest := first(sites, maxPlanned)
	places, width := make([]string, len(shown)), 0
	for i, site := range shown {
		places[i] = location(site.Path, site.Line)
		if site.EndLine > site.Line {
			places[i] += fmt.Sprintf("-%d", site.EndLine)
		}
		width = min(max(width, cells(places[i])), p.width/2)
	}
	for i, site := range shown {
		p.line(margin(2), cyan.of(pad(places[i], width)), faint.of("  "+strings.Join(site.Rules, ", ")))
	}
	p.more(rest, "site")
}

func (p *printer) selectingRules(all []Rule) {
	if len(all) == 0 {
		return
	}
	name := func(r Rule) string { return r.ID }
	if all[0].Scan != all[len(all)-1].Scan {
		name = func(r Rule) string { return r.Scan + "/" + r.ID }
	}
	var active []Rule
	var idle []string
	for _, rule := range all {
		if rule.Sites > 0 {
			active = append(active, rule)
		} else {
			idle = append(idle, name(rule))
		}
	}
	slices.SortStableFunc(active, func(a, b Rule) int { return cmp.Compare(b.Sites, a.Sites) })
	p.heading(plain, "Rules", tallies(tally{len(active), "active"}, tally{len(idle), "idle"}))
	shown, rest := first(active, maxPlanned)
	width := 0
	for _, rule := range shown {
		width = max(width, cells(name(rule)))
	}
	for _, rule := range shown {
		p.line(margin(2), severityLabel(rule.Severity), plain.of(pad(name(rule), width)), faint.of("  "+words.Count(rule.Sites, "site")))
	}
	p.more(rest, "active rule")
	p.prose(faint, names(idle, maxBrief), factLabel("idle"))
}

func dryRunFacts(d *DryRun) []fact {
	e := d.Estimate
	var bytes int64
	for _, site := range d.Sites {
		bytes += int64(site.Bytes)
	}
	sites := fact{"Sites", words.Count(len(d.Sites), "site") + " in " + words.Count(d.Coverage.Files, "file") + " · " + words.Size(bytes), neutral}
	if len(d.Sites) == 0 && d.Scope.Base != "" {
		sites = fact{"Sites", "none is in the change's scope", neutral}
	} else if len(d.Sites) == 0 && d.Coverage.Alerts == nil {
		sites = fact{"Sites", "none: no rule selected any code in " + words.Count(d.Coverage.Files, "file"), caution}
	}
	limit := fact{"Cap", e.Cap, neutral}
	if e.OverCap {
		limit = fact{"Cap", e.Cap + ": the estimate is over it, so the scan would stop early. Raise it with --max-usd, --max-tokens or --max-agents.", caution}
	}
	return withoutEmpty(slices.Concat([]fact{
		sites,
		{"Alerts", d.Coverage.Alerts.text(), neutral},
		{"Skim", cmp.Or(d.Coverage.Source.Warning(), unpickedText(e)), neutral},
		{"Skipped", skippedText(d.Coverage.Skipped), neutral},
		{"Shards", join(": ", words.Count(d.Shards, "shard"), tallies(tally{d.CachedShards, "cached"}, tally{d.Shards - d.CachedShards, "not cached"})), neutral},
		{"Misses", tallies(
			tally{e.Misses.NewCode, "with new code"},
			tally{e.Misses.Evidence, "with changed evidence"},
			tally{e.Misses.Rule, "with a changed rule"},
			tally{e.Misses.Model, "with another model"},
			tally{e.Misses.Unfinished, "unfinished"},
		), neutral},
		{"Agent", join(" ", e.Agent, e.Model), neutral},
		{"Estimate", estimateText(e), neutral},
	}, stageFacts(e.Stages), []fact{limit})...)
}

func unpickedText(e Estimate) string {
	if e.UnpickedBytes == 0 {
		return ""
	}
	return "it is likely to add about " + words.Size(e.UnpickedBytes) + " of sites, which the estimate includes"
}

func stageFacts(stages []Stage) (all []fact) {
	for _, s := range stages {
		price := words.Tokens(s.InputTokens + s.OutputTokens)
		if s.USD != nil {
			price = words.Dollars(*s.USD)
		}
		all = append(all, fact{"  " + s.Name, join(" · ", price, words.Count(s.Agents, "agent"), s.Model), neutral})
	}
	return all
}

func estimateText(e Estimate) string {
	if e.Agents == 0 {
		return "nothing: no agent would run"
	}
	price := "price unknown"
	if e.USD != nil {
		price = "about " + words.Dollars(*e.USD)
	}
	return join(" · ", price, words.Count(e.Agents, "agent"), tokensText(e.InputTokens, e.OutputTokens))
}
