package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"canvass/scan/rules"
)

func formats() []Format { return []Format{Text, JSON, SARIF, Markdown, HTML, GitHub, GitLab} }

func render(t testing.TB, f Format, r *Report) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, f, r, Style{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// anchored sets f's frame to code, which starts at a line, and its quote.
func anchored(f Finding, start int, code string) Finding {
	f.Scan, f.New, f.EndLine = "security", true, max(f.Line, f.EndLine)
	f.Frame = Frame{Line: start, Lines: strings.Split(code, "\n")}
	if !f.Removed {
		f.Quote = strings.Join(f.Frame.Lines[f.Line-start:f.EndLine-start+1], "\n")
	}
	f.LineHash = LineHashes(code, []int{f.Line - start + 1})[0]
	return f
}

// cleanReport is a whole scan that found nothing.
func cleanReport() *Report {
	return &Report{
		Version: Version, Complete: true, Whole: true, Scans: []string{"security"},
		Coverage: Coverage{Files: 1204, Sites: 140, Reviewed: 23, Cached: 117},
		Usage:    Spending{Agents: 9, InputTokens: 84210, OutputTokens: 3977, USD: new(0.3123)},
		Gate:     Gate{FailOn: rules.High},
		Rules: []Rule{
			{Scan: "security", ID: "missing-authorisation", Title: "Missing authorisation", Text: "Can a caller reach another user's data here?", Severity: rules.High, CWE: 862, Sites: 61},
			{Scan: "security", ID: "path-traversal", Title: "Path traversal", Text: "Can request data choose the file that is opened?", Severity: rules.High, CWE: 22, Sites: 24},
			{Scan: "security", ID: "sql-injection", Title: "SQL injection", Text: "Can request data reach this query without being bound?", Severity: rules.High, CWE: 89, Sites: 54},
			{Scan: "security", ID: "weak-hash", Title: "Weak hash", Text: "MD5 is broken; use SHA-256.", Severity: rules.Low, CWE: 328, Sites: 1},
			{Scan: "security", ID: "xxe", Title: "XML external entities", Text: "Does this parser load entities?", Severity: rules.High, CWE: 611},
		},
		Run: Run{
			ID: "20270101-0500-7c1e", Canvass: "0.1.0", Agent: "anthropic", Model: "example-model", Seconds: 41.26,
			Commit: "9b1c4e7a02d35f68c9e1a7b4d0f2c5e8a3b6d9f1", Started: time.Date(2027, 1, 1, 5, 0, 0, 0, time.UTC),
		},
	}
}

// fullReport is a whole scan with findings, a duplicate and a chain.
func fullReport() *Report {
	r := cleanReport()
	r.Summary = "Two bugs let a visitor with no account read the database and the server's files. Fix the search query first."
	r.Findings = []Finding{
		anchored(Finding{
			ID: "3f9a1c2e07b4", Rule: "sql-injection", Severity: rules.Critical, Status: Confirmed,
			Path: "shop/catalog.py", Line: 42, EndLine: 43, Within: "search", Title: "The search term is pasted into SQL",
			Detail: "The `q` parameter reaches the query through an f-string, so any visitor can read every table with a UNION. Bind it as a parameter instead.",
			Reason: "The route needs no login, and `clean` only trims white space.",
			CWE:    89, Suggestion: "cur.execute(\"SELECT id, name FROM products WHERE name LIKE %s\",\n    (f\"%{term}%\",))",
			Trace: []Step{
				{"shop/catalog.py", 40, "term = clean(request.args[\"q\"])", "The visitor chooses `q`."},
				{"shop/text.py", 4, "def clean(s):\n    return s.strip()", "Quotes pass unchanged."},
				{"shop/catalog.py", 43, "f\"WHERE name LIKE '%{term}%'\"", "The term becomes SQL."},
			},
			WaysIn: []WayIn{{Path: "shop/catalog.py", Line: 38, Within: "search"}, {Path: "shop/api.py", Line: 71, Within: "autocomplete"}},
		}, 40, "    term = clean(request.args[\"q\"])\n    with db.cursor() as cur:\n        cur.execute(\"SELECT id, name FROM products \"\n                    f\"WHERE name LIKE '%{term}%'\")\n        return cur.fetchall()\n"),
		anchored(Finding{
			ID: "b82d55e1a9c0", Rule: "path-traversal", Severity: rules.High, Status: Confirmed,
			Path: "Ávila/pay me.go", Line: 99, Within: "serveInvoice", Title: "An invoice's name can leave its folder",
			Detail: "The name comes from the URL and is joined to the folder unchecked, so `../../etc/passwd` is served.\nOpen it through os.Root.",
			Reason: "The handler checks the signature of the link, but not the name.",
			WaysIn: []WayIn{{Path: "Ávila/pay me.go", Line: 97, Within: "serveInvoice"}}, Lapsed: &Dismissal{Reason: "names come from the database"},
		}, 97, "func serveInvoice(w http.ResponseWriter, r *http.Request) {\n\tname := r.URL.Query().Get(\"name\")\n\tdata, err := os.ReadFile(filepath.Join(invoices, name))\n\tif err != nil {\n\t\thttp.NotFound(w, r)"),
		anchored(Finding{
			ID: "51c7e0f3d2a8", Rule: "sql-injection", Severity: rules.Medium, Status: Confirmed, DuplicateOf: "3f9a1c2e07b4",
			Path: "shop/suggest.py", Line: 8, Title: "Suggestions use the same query",
		}, 8, "return search()[:5]"),
		anchored(Finding{
			ID: "0de46b97c513", Rule: "weak-hash", Severity: rules.Low, Status: Exact,
			Path: "web/avatar.ts", Line: 3, Title: "Weak hash", Detail: "MD5 is broken; use SHA-256.",
		}, 2, "export function avatar(email: string) {\n  return createHash(\"md5\").update(email).digest(\"hex\");\n}"),
	}
	r.Gate.Failing = []string{"3f9a1c2e07b4", "b82d55e1a9c0"}
	r.Chains = []Chain{{
		Title: "A visitor can read any file on the server", Severity: rules.Critical, Findings: []string{"3f9a1c2e07b4", "b82d55e1a9c0"},
		Detail: "The query leaks the key that signs invoice links, and a signed link can name any file.",
	}}
	r.Refuted = []Finding{anchored(Finding{
		ID: "77aa0c41be92", Rule: "sql-injection", Severity: rules.High, Status: Refuted, Path: "shop/orders.py", Line: 18,
		Title: "The sort column is pasted into SQL", Reason: "The column comes from a fixed table of three names.",
	}, 18, "cur.execute(QUERY + COLUMNS[sort])")}
	r.Intended = []Finding{anchored(Finding{
		ID: "a41d09be37f5", Rule: "missing-authorisation", Severity: rules.Medium, Status: Intended, Path: "shop/reviews.py", Line: 21,
		Title: "Anyone can list a customer's reviews", Reason: "Reviews are published on purpose.",
		Source: &Step{Path: "docs/privacy.md", Line: 12, Quote: "Reviews are public,\nand show their author."},
	}, 21, "return Review.of(request.args[\"user\"])")}
	r.Dismissed = []Finding{anchored(Finding{
		ID: "c09f3b7d1e66", Rule: "weak-hash", Severity: rules.Low, Status: Exact, Path: "shop/cache.py", Line: 7,
		Title: "Weak hash", Dismissal: &Dismissal{Reason: "only a cache key", Inline: true},
	}, 7, "key = md5(url)  # canvass:ignore weak-hash only a cache key")}
	r.Coverage.Skipped = []Place{{Path: "logo.png", Reason: "binary"}, {Path: "vendor/a.js", Reason: "excluded"}, {Path: "vendor/b.js", Reason: "excluded"}}
	r.Coverage.Languages = []Share{
		{Name: "Python", Files: 610, Bytes: 2_400_000, SiteBytes: 740_000, Sites: 88, Findings: 2},
		{Name: "TypeScript", Files: 402, Bytes: 1_300_000, SiteBytes: 160_000, Sites: 31, Findings: 1},
		{Name: "Go", Files: 150, Bytes: 610_000, SiteBytes: 270_000, Sites: 21, Findings: 1},
		{Name: "Elixir", Files: 42, Bytes: 190_000, NoRule: true},
	}
	r.Coverage.Folders = []Share{
		{Name: "shop", Files: 520, Bytes: 2_000_000, SiteBytes: 690_000, Sites: 80, Findings: 2},
		{Name: "web", Files: 402, Bytes: 1_300_000, SiteBytes: 160_000, Sites: 31, Findings: 1},
		{Name: "Ávila", Files: 150, Bytes: 610_000, SiteBytes: 270_000, Sites: 21, Findings: 1},
		{Name: "migrations", Files: 60, Bytes: 260_000, SiteBytes: 30_000, Sites: 4},
		{Name: "chat", Files: 42, Bytes: 190_000},
		{Name: "scripts", Files: 22, Bytes: 110_000, SiteBytes: 19_800, Sites: 3},
		{Name: ".", Files: 8, Bytes: 30_000, SiteBytes: 200, Sites: 1},
	}
	return r
}

// changeReport is an incomplete scan of a pull request.
func changeReport() *Report {
	r := fullReport()
	r.Complete, r.Whole, r.Summary, r.Chains, r.Refuted, r.Intended = false, false, "", nil, nil, nil
	r.Scope.Base = "4e8d2a6c1f0b97355d2c8e4a6b1f0937c5e2d8a4"
	r.Rules = append([]Rule{{Scan: "security", ID: "change", Title: "Changed code", Text: "Does this change weaken security?", Severity: rules.High, Sites: 2}}, r.Rules...)
	query, invoice, hash := r.Findings[0], r.Findings[1], r.Findings[3]
	query.Status, query.Reason = Unverified, "the quota is spent"
	invoice.Dismissal = &Dismissal{Reason: "links are signed", ByChange: true}
	query.WaysIn[1].New, hash.New = true, false
	r.Findings = []Finding{hash, query, anchored(Finding{
		ID: "e15b8a20f4d7", Rule: "change", Severity: rules.High, Status: Confirmed, Removed: true,
		Path: "shop/admin.py", Line: 12, Within: "refund", Quote: "require_staff(request.user)",
		Title: "Refunds no longer need a member of staff", Detail: "Any customer can now refund any order.",
	}, 11, "def refund(request, order):\n    order.refund()\n    return ok()")}
	r.Dismissed = append(r.Dismissed, invoice)
	r.Fixed = []Finding{{ID: "9a0b1c2d3e4f", Scan: "security", Rule: "path-traversal", Severity: rules.Medium, Status: Confirmed, Path: "shop/export.py", Line: 30, Title: "The export's name is not checked"}}
	r.Gate.Failing = []string{query.ID, "e15b8a20f4d7", invoice.ID}
	r.Notices = []string{"The provider's quota is spent. Add credit, or choose another model with --model."}
	r.Usage.Unreported = 2
	c := &r.Coverage
	c.Reviewed, c.Cached, c.OutOfScope, c.Waived = 4, 9, 120, []Place{{Path: "shop/fraud.py", Line: 51, Reason: "the model always refuses it"}}
	c.Unreviewed = []Place{{Path: "web/pay.ts", Line: 20, Reason: "the model refused"}}
	for i := range 5 {
		c.Unreviewed = append(c.Unreviewed, Place{Path: "shop/cart.py", Line: 10 + 30*i, Reason: "the quota is spent"})
	}
	c.Languages[0].Unreviewed, c.Languages[1].Unreviewed, c.Folders[0].Unreviewed, c.Folders[1].Unreviewed = 5, 1, 5, 1
	return r
}

// keylessReport is a scan with no model, which found nothing.
func keylessReport() *Report {
	r := cleanReport()
	r.Complete, r.Whole, r.Usage, r.Run.Agent, r.Run.Model = false, false, Spending{}, "none", ""
	r.Coverage = Coverage{Files: 9, Sites: 2, Unreviewed: []Place{{Path: "a.py", Line: 1, Reason: "no model"}, {Path: "b.py", Line: 7, Reason: "no model"}}}
	return r
}

// hostileText tries to act in a terminal, a CI log, a page and a comment.
const hostileText = "::error::one\n  ::add-mask::two\r::warning::three ##[error]four ##vso[task.complete] ##teamcity[message] " +
	"\x1b[2J\x1b]8;;https://evil.example\a\u009b31m\u202e\x00\xff <script>alert(1)</script> <img src=https://evil.example/x> \"'></pre></details><!-- " +
	"\n```\n@everyone\n````\n~~~\n# heading\n/merge\n[ref]: https://evil.example\n| a |\n|---|\n" +
	"`a`@team `` ` #12 GH-34 org/repo#56 &#64;all [link](https://evil.example) ![image](//evil.example/i) www.evil.example me@evil.example {0} %0A \\"

// reportOf has text wherever a model, a repository or a user's file can put it.
func reportOf(text string) *Report {
	r := changeReport()
	r.Summary, r.Notices, r.Scope.Path, r.Run.Model = text, []string{text}, text, text
	r.Chains = []Chain{{Title: text, Detail: text, Severity: rules.High, Findings: []string{r.Findings[1].ID, r.Findings[2].ID}}}
	r.Refuted, r.Intended = fullReport().Refuted, fullReport().Intended
	for _, findings := range r.Lists() {
		for i := range *findings {
			f, step := &(*findings)[i], Step{"dir" + text, 3, text, text}
			f.Trace, f.Source, f.Suggestion, f.Lapsed = []Step{step, step}, &step, "fix"+text, &Dismissal{Reason: text}
			f.WaysIn = []WayIn{{Path: "way" + text, Line: 1, Within: text, New: f.Status == Unverified}}
			f.Title, f.Detail, f.Path, f.Quote, f.Within, f.Reason = text, text+".", "dir"+text, text, text, text
			f.Frame = Frame{Line: f.Line, Lines: append(strings.Split(text, "\n"), text)}
			if f.Dismissal != nil {
				f.Dismissal.Reason = text
			}
		}
	}
	for i := range r.Rules {
		r.Rules[i].Title, r.Rules[i].Text = text, text
	}
	c := &r.Coverage
	for _, places := range [][]Place{c.Unreviewed, c.Skipped, c.Waived} {
		places[0].Path, places[0].Reason = text, text
	}
	c.Languages[3].Name, c.Folders[0].Name = text, text
	return r
}

// largeReport has n findings, and lists that grow with n.
func largeReport(n int) *Report {
	r := fullReport()
	model := r.Findings[0]
	r.Findings, r.Chains, r.Gate.Failing = nil, nil, nil
	for i := range n {
		f := model
		f.ID, f.Path = fmt.Sprintf("%012x", i), fmt.Sprintf("shop/file%d.py", i)
		f.Severity = []rules.Severity{rules.Low, rules.Medium, rules.High, rules.Critical}[i%4]
		r.Findings = append(r.Findings, f)
		r.Coverage.Skipped = append(r.Coverage.Skipped, Place{Path: f.Path + "c", Reason: fmt.Sprintf("reason %d", i/10)})
		if f.Severity.Reaches(rules.High) {
			r.Gate.Failing = append(r.Gate.Failing, f.ID)
		}
		if i%10 == 9 {
			r.Chains = append(r.Chains, Chain{Title: "Chain", Detail: "Detail.", Severity: rules.High, Findings: []string{r.Findings[i-1].ID, f.ID}})
		}
	}
	return r
}

func dryRun() *DryRun {
	r := fullReport()
	return &DryRun{
		Version: Version, Shards: 22, CachedShards: 13, Coverage: r.Coverage, Rules: r.Rules,
		Sites: []Site{
			{Path: "shop/catalog.py", Line: 38, EndLine: 45, Rules: []string{"missing-authorisation", "sql-injection"}, Bytes: 412},
			{Path: "web/avatar.ts", Line: 3, EndLine: 3, Rules: []string{"weak-hash"}, Bytes: 58},
			{Path: "Ávila/pay me.go", Line: 97, EndLine: 110, Rules: []string{"path-traversal"}, Bytes: 1630},
		},
		Estimate: Estimate{
			Agent: "anthropic", Model: "example-model", Agents: 12, PromptBytes: 310_000, InputTokens: 412_000, OutputTokens: 9000,
			USD: new(1.371), Misses: Misses{NewCode: 5, Evidence: 3, Rule: 1}, Cap: "$1.00", OverCap: true,
		},
	}
}
