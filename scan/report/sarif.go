package report

// SARIF, as GitHub code scanning needs it.
//
// An upload closes every alert of its category that it lacks. So only a report
// of a whole repository, with nothing cut, has the category canvass/SCAN. Any
// other adds to that name what it is: path=…, only=…, part=…, partial or truncated.

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"canvass/internal/inert"
	"canvass/internal/words"
	"canvass/scan/rules"
)

// What the platforms accept. Above GitHub's limits the whole file is refused.
const (
	githubMaxGzipped     = 10_000_000
	githubMaxRuns        = 20
	githubMaxResults     = 25_000 // in a run
	githubMaxRelated     = 99     // with the primary one, the 100 locations that it shows
	githubMaxDescription = 1024
	gitlabMaxMessage     = 2048
)

// maxSettled keeps the notes on imported alerts far below those limits.
const maxSettled = 1000

type sarifLimits struct{ results, gzipped int }

// writeSARIF keeps fewer results until the file is within the limits.
func writeSARIF(w io.Writer, r *Report, limits sarifLimits) error {
	runs := layOutRuns(r)
	for keep := limits.results; ; {
		log := sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{}}
		most := 0
		for _, run := range runs {
			log.Runs = append(log.Runs, run.build(keep))
			most = max(most, min(keep, len(run.alerts)))
		}
		var file bytes.Buffer
		if err := inert.WriteJSON(&file, log); err != nil {
			return err
		}
		size := file.Len()
		if size > limits.gzipped/2 {
			size = gzippedSize(file.Bytes())
		}
		if size <= limits.gzipped || most == 0 {
			_, err := file.WriteTo(w)
			return err
		}
		keep = int(0.9 * float64(most) * float64(limits.gzipped) / float64(size))
	}
}

// gzippedSize errs on the large side, by compressing fast.
func gzippedSize(data []byte) int {
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	_, _ = zip.Write(data)                                 // a buffer takes every write
	_ = zip.Close()
	return packed.Len()
}

// runLayout is what goes into one SARIF run.
type runLayout struct {
	report *Report
	name   string
	scans  []string
	alerts []*Finding // most severe first
	chains map[string][]chainLink
}

// chainLink is a chain that a finding belongs to.
type chainLink struct {
	title string
	steps []*Finding
}

// layOutRuns gives each scan a run. If GitHub would refuse so many, all share one.
func layOutRuns(r *Report) []runLayout {
	all := alerts(r)
	slices.SortStableFunc(all, func(a, b *Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	scans := slices.Clone(r.Scans)
	for _, f := range all {
		scans = append(scans, f.Scan)
	}
	slices.Sort(scans)
	scans = slices.Compact(scans)

	byID, chains := indexOf(all), map[string][]chainLink{}
	for _, chain := range r.Chains {
		link := chainLink{chain.Title, byID.steps(chain)}
		for _, f := range link.steps {
			chains[f.ID] = append(chains[f.ID], link)
		}
	}
	if len(scans) > githubMaxRuns {
		digest := sha256.Sum256([]byte(strings.Join(scans, "\n")))
		return []runLayout{{r, fmt.Sprintf("scans=%x", digest[:6]), scans, all, chains}}
	}
	var runs []runLayout
	for _, scan := range scans {
		own := slices.DeleteFunc(slices.Clone(all), func(f *Finding) bool { return f.Scan != scan })
		runs = append(runs, runLayout{r, url.QueryEscape(scan), []string{scan}, own, chains})
	}
	return runs
}

// build makes the run, with at most keep results.
func (p runLayout) build(keep int) sarifRun {
	r := p.report
	kept, cut := first(p.alerts, keep)
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: make([]sarifResult, 0, len(kept))}
	run.AutomationDetails.ID = p.category(cut > 0) + "/"
	run.Invocations = []sarifInvocation{{r.Complete, notifications(r, p.scans, len(kept), cut)}}

	driver := sarifDriver{Name: "canvass", FullName: join(" ", "canvass", r.Run.Canvass), Version: r.Run.Canvass, Rules: []sarifRule{}}
	position, security := map[string]int{}, securityScans(r)
	declare := func(rule Rule) int {
		id := rule.ID
		if len(p.scans) > 1 {
			id = rule.Scan + "/" + id
		}
		if _, known := position[id]; !known {
			position[id] = len(driver.Rules)
			driver.Rules = append(driver.Rules, ruleOf(id, rule, security[rule.Scan]))
		}
		return position[id]
	}
	for _, rule := range r.Rules {
		if slices.Contains(p.scans, rule.Scan) {
			declare(rule)
		}
	}
	for _, f := range kept {
		result := p.result(f)
		result.RuleIndex = declare(Rule{Scan: f.Scan, ID: f.Rule, Severity: f.Severity})
		result.RuleID = driver.Rules[result.RuleIndex].ID
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver
	return run
}

func (p runLayout) category(truncated bool) string {
	r := p.report
	category := join("/", "canvass", p.name,
		prefixed("path=", url.QueryEscape(r.Scope.Path)),
		prefixed("only=", r.Scope.narrowingID()),
		prefixed("part=", url.QueryEscape(strings.ReplaceAll(r.Scope.Part, "/", "of"))))
	// The category of a narrowed scan is its own, so it may close what it looked for.
	didAll := r.Whole || r.Scope.Narrowing() != "" && r.Scope.Part == "" && r.Scope.Filter == "" && r.Coverage.OutOfScope == 0
	switch {
	case !didAll || !r.Complete:
		return category + "/partial"
	case truncated:
		return category + "/truncated"
	}
	return category
}

func notifications(r *Report, scans []string, kept, cut int) []sarifNotification {
	var all []sarifNotification
	add := func(level, text string) {
		if text != "" {
			all = append(all, sarifNotification{level, message(text, gitlabMaxMessage)})
		}
	}
	if !r.Complete {
		add("error", shortfall(r)+". "+remedy(r))
	}
	groups, _ := first(byReason(r.Coverage.Unreviewed), maxReasons)
	for _, group := range groups {
		add("warning", fmt.Sprintf("%s not reviewed (%s): %s", words.Count(len(group.Places), "site"), group.examples(), group.Reason))
	}
	if cut > 0 {
		add("warning", fmt.Sprintf("To stay within GitHub's limits, this run keeps the %s most severe of %s. The json format has them all.", words.Number(kept), words.Count(kept+cut, "result")))
	}
	for _, notice := range r.Notices {
		add("warning", notice)
	}
	for _, text := range leftOut(r.Coverage, gitlabMaxMessage/2) { // escaping may double it
		add("note", text)
	}
	settled, more := first(slices.DeleteFunc(settledAlerts(r), func(f *Finding) bool { return !slices.Contains(scans, f.Scan) }), maxSettled)
	for _, f := range settled {
		add("note", settledText(f))
	}
	if more > 0 {
		add("note", "The json format has "+words.Count(more, "more settled alert")+".")
	}
	intended, rest := first(where(r.Intended, func(f *Finding) bool { return f.Tool == "" }), maxBrief)
	for _, f := range intended {
		add("note", join("\n", "True, but intended: "+join(" · ", f.Title, location(f.Path, f.Line), f.ID), strings.Join(excuses(f), "\n")))
	}
	if rest > 0 {
		add("note", "The json format has "+words.Count(rest, "more intended finding")+".")
	}
	add("note", noRuleText(r.Coverage))
	add("note", join(". ", prefixed("Source: ", r.Coverage.Source.Text()), r.Coverage.Source.Warning()))
	return all
}

// securityScans names the scans that look for vulnerabilities: the built-in one, and
// any with a rule whose CWE is not one of mere upkeep. GitHub lists the results of a
// rule that has a security-severity among the security alerts.
func securityScans(r *Report) map[string]bool {
	// Code quality, obsolete functions, dead code, unused variables, coding standards,
	// redundant code and unmaintained components.
	upkeep := []int{398, 477, 561, 563, 710, 1041, 1104}
	security := map[string]bool{"security": true}
	for _, rule := range r.Rules {
		if rule.CWE > 0 && !slices.Contains(upkeep, rule.CWE) {
			security[rule.Scan] = true
		}
	}
	return security
}

func ruleOf(id string, rule Rule, security bool) sarifRule {
	title := cmp.Or(strings.TrimSpace(rule.Title), rule.ID)
	text := cmp.Or(strings.TrimSpace(rule.Text), title)
	help := clip(text, githubMaxDescription) + "\n\nTo see how a finding was reached, run: canvass explain ID. To let one stand, run: canvass dismiss ID --reason TEXT." +
		" On another machine than the one that scanned, add --report FILE with the scan's JSON report."
	out := sarifRule{
		ID:               id,
		ShortDescription: message(title, githubMaxDescription),
		FullDescription:  message(text, githubMaxDescription),
		Help:             message(help, gitlabMaxMessage),
	}
	level, score := sarifSeverity(rule.Severity)
	out.DefaultConfiguration.Level = level
	if security {
		out.Properties.SecuritySeverity, out.Properties.Tags = fmt.Sprintf("%.1f", score), []string{"security"}
	}
	if rule.CWE > 0 {
		// GitHub's spelling, then GitLab's.
		out.Properties.Tags = append(out.Properties.Tags, fmt.Sprintf("external/cwe/cwe-%03d", rule.CWE), fmt.Sprintf("cwe-%d", rule.CWE))
		out.HelpURI = fmt.Sprintf("https://cwe.mitre.org/data/definitions/%d.html", rule.CWE)
	}
	return out
}

// sarifSeverity returns a level, and a score well inside GitHub's band.
func sarifSeverity(s rules.Severity) (level string, score float64) {
	switch s {
	case rules.Critical:
		return "error", 9.5
	case rules.High:
		return "error", 8
	case rules.Medium:
		return "warning", 5.5
	}
	return "note", 2
}

// message makes a plain-text message of at most limit bytes, in which nothing
// reads as a placeholder or a link (SARIF 2.1.0, 3.11.5 and 3.11.6).
func message(text string, limit int) sarifMessage {
	return sarifMessage{fit(text, limit, func(s string) string {
		s = inert.Text(s)
		special := []string{"{", "{{", "}", "}}"}
		if strings.Contains(s, "](") {
			special = append(special, `\`, `\\`, "[", `\[`, "]", `\]`)
		}
		for i := 0; i < len(special); i += 2 {
			s = strings.ReplaceAll(s, special[i], special[i+1])
		}
		return s
	})}
}
