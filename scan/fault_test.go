package scan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/dismissal"
	"canvass/scan/history"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const (
	twoRules = `{goal: Find bugs., changes: true, rules: [
  {id: handler, severity: high, ask: "?", select: [{grep: '\(request\)'}]},
  {id: sql, severity: high, ask: "?", select: [{grep: never}]}]}`
	helper = "def load(key):\n    query = 'select ' + key\n    return db.run(query)\n"
)

type claim = map[string]any

// story is one repository, scanned again and again with one cache.
type story struct {
	*scantest.Repo
	t     *testing.T
	model *scantest.Agent
	base  *source.Tree
	head  *source.Tree

	grants  []dismissal.Grant
	history *cache.Store // nil keeps none
}

func newHistory(t *testing.T, files map[string]string) *story {
	h := &story{Repo: scantest.NewRepo(t), t: t}
	h.commit(files)
	return h
}

func (h *story) commit(files map[string]string) { h.base, h.head = h.head, h.Commit(files).Tree() }

// scan has a model make these claims about each site that holds mark, or the claim's own, once it has looked up `load`.
func (h *story) scan(gate bool, mark string, verdict claim, claims ...claim) *report.Report {
	h.model = &scantest.Agent{LookUp: "load", Answer: func(task agent.Task) string {
		var input struct{ Sites, Findings []struct{ ID, Text string } }
		_ = json.Unmarshal(task.Input, &input)
		verdicts := []claim{}
		switch {
		case task.Role == agent.Map:
			for _, s := range input.Sites {
				found := []claim{}
				for _, c := range claims {
					own, _ := c["mark"].(string)
					if strings.Contains("^"+s.Text, cmp.Or(own, mark)) {
						found = append(found, c)
					}
				}
				verdicts = append(verdicts, claim{"site": s.ID, "findings": found})
			}
		case task.Role == agent.Verify && verdict != nil:
			for _, f := range input.Findings {
				verdicts = append(verdicts, with(claim{"finding": f.ID, "reason": "Checked."}, verdict))
			}
		default:
			return ""
		}
		return string(scantest.Must(json.Marshal(claim{"verdicts": verdicts}))(h.t))
	}}
	options := Options{Repo: h.Repo.Repo, Head: h.head, Scans: []*rules.Scan{scantest.Scan(h.t, twoRules)}, Pulls: Pulls{Grants: h.grants}}
	if h.history != nil {
		options.History = scantest.Must(history.Open(h.history, h.Repo.Repo, history.Branch{Name: "main", MayRewind: true}))(h.t)
	}
	if gate {
		options.Base = h.base
	}
	return scantest.Must(Run(h.t.Context(), h.Run(h.model), options))(h.t)
}

func with(c claim, more claim) claim {
	merged := maps.Clone(c)
	maps.Copy(merged, more)
	return merged
}

func (h *story) dismiss(f report.Finding, entry dismissal.Entry) {
	entry.Reason, entry.Path, entry.Within, entry.Rule, entry.Quote = "It is a demo.", f.Path, f.Within, f.Rule, f.Quote
	h.commit(map[string]string{dismissal.Path: string(scantest.Must((&dismissal.File{Findings: []dismissal.Entry{entry}}).Bytes())(h.t))})
}

func codeOf(text string) string { return cache.Sum(strings.TrimSuffix(text, "\n")).String() }

// handlers are each too long to share a shard with more than a few others.
func handlers(n int) map[string]string {
	files := map[string]string{"db.py": helper}
	for i := range n {
		files[fmt.Sprintf("v%d/views.py", i)] = fmt.Sprintf("def show%d(request):\n    note = '%s'\n    return load(request.key)\n", i, strings.Repeat("x ", 450)) + strings.Repeat("    other = '"+strings.Repeat("y ", 450)+"'\n", 3)
	}
	return files
}

var inHelper = claim{"rule": "sql", "severity": "high", "title": "Key joined into a query", "detail": "d", "path": "db.py", "quote": "query = 'select ' + key", "cwe": "CWE-89"}

func TestOneFaultWithManyWaysIn(t *testing.T) {
	h := newHistory(t, handlers(8))
	traced := with(inHelper, claim{"suggestion": "query = bind(key)", "trace": []claim{
		{"quote": "return load(request.key)", "note": "input"}, {"path": "db.py", "quote": "invented()"}, {"path": "db.py", "quote": "db.run(query)", "note": "effect"},
	}})
	r := h.scan(false, "load(request", nil, traced)
	if maps, verifies := len(h.model.Asked(agent.Map)), len(h.model.Asked(agent.Verify)); len(r.Findings) != 1 || maps < 2 || verifies != 1 || !r.Complete {
		t.Fatalf("%d shards and %d verifiers gave %+v", maps, verifies, r)
	}
	f := r.Findings[0]
	if got := fmt.Sprint(f.Path, f.Line, f.Rule, f.CWE, len(f.WaysIn), f.Suggestion, f.Trace); got != fmt.Sprint("db.py", 2, "sql", 89, 8, "query = bind(key)",
		[]report.Step{{Path: "v0/views.py", Line: 3, Quote: "return load(request.key)", Note: "input"}, {Path: "db.py", Line: 3, Quote: "return db.run(query)", Note: "effect"}}) {
		t.Errorf("the finding is %s", got)
	}
	h.commit(map[string]string{"db.py": "import db\n\n" + helper})
	if r := h.scan(false, "load(request", nil, traced); len(h.model.Asked(agent.Map))+len(h.model.Asked(agent.Verify)) > 0 || r.Findings[0].ID != f.ID || r.Findings[0].Line != 4 {
		t.Errorf("once the helper has moved, it is %+v", r.Findings)
	}
}

func TestAVerifierJoinsAFaultToOneThatAShardConfirmed(t *testing.T) {
	files := handlers(8)
	files["db.py"] = strings.ReplaceAll(helper, "key", "request")
	inSite := claim{"mark": "def load", "rule": "sql", "severity": "medium", "title": "Unbound statement is run", "detail": "d", "quote": "return db.run(query)"}
	outside := with(inHelper, claim{"quote": "query = 'select ' + request", "cwe": 0})
	for sameAs, want := range map[string]string{"earlier-1": "3 high 9", "": "2 high 8, 3 medium 1"} {
		h := newHistory(t, files)
		var got []string
		for _, f := range h.scan(false, "return load(", claim{"verdict": "confirmed", "sameAs": sameAs}, inSite, outside).Findings {
			got = append(got, fmt.Sprint(f.Line, " ", f.Severity, " ", len(f.WaysIn)))
		}
		slices.Sort(got)
		if verifies := len(h.model.Asked(agent.Verify)); strings.Join(got, ", ") != want || verifies != 3 {
			t.Errorf("with sameAs %q, %d verifiers gave the lines, severities and ways in %s", sameAs, verifies, got)
		}
	}
}

// confirmed is a claim about a helper that is a site itself, and helperSite that helper.
var (
	helperSite = "def load(request):\n    db.run('select ' + request)\n"
	confirmed  = claim{"mark": "def load", "rule": "sql", "severity": "low", "title": "Joined into a query", "detail": "d", "quote": "db.run('select ' + request)"}
	viaHandler = with(confirmed, claim{"mark": "", "path": "db.py"})
)

func TestAFindingThatJoinsAnotherOnceThatIsVerifiedIsNotFixed(t *testing.T) {
	h := newHistory(t, callerToo)
	h.history = cache.Open(t.TempDir())
	fromCaller := with(inCaller, claim{"path": "db.py", "quote": inCallee["quote"]})
	if r := h.scan(false, "", claim{"verdict": "unsure"}, fromCaller, inCallee); r.Complete || len(r.Findings) != 2 {
		t.Fatalf("with no verdicts, the findings are %+v", r.Findings)
	}
	if r := h.scan(false, "", nil, fromCaller, inCallee); len(r.Findings) != 1 || len(r.Fixed) > 0 {
		t.Errorf("%d findings stand, and these are fixed: %+v", len(r.Findings), r.Fixed)
	}
}

func TestAFindingThatIsOnlyTooSlightIsNotFixed(t *testing.T) {
	for reason, fixed := range map[string]int{"Too slight: only a log.": 0, "**too slight**, a log.": 0, "It is escaped now.": 1} {
		h := newHistory(t, callerToo)
		h.history = cache.Open(t.TempDir())
		h.scan(false, "", nil, inCallee)
		h.commit(map[string]string{"db.py": helperSite + "    pass\n"})
		for _, gate := range []bool{false, true} {
			if r := h.scan(gate, "", claim{"verdict": "refuted", "reason": reason}, inCallee); len(r.Refuted) != 1 || len(r.Fixed) != fixed {
				t.Errorf("after %q, with a base %t, %d are refuted and %d fixed", reason, gate, len(r.Refuted), len(r.Fixed))
			}
		}
	}
}

func TestAGraverWayInIsVerified(t *testing.T) {
	h := newHistory(t, map[string]string{"db.py": helperSite})
	h.commit(map[string]string{"public.py": "def public(request):\n    return load(request.key)\n"})
	r := h.scan(true, "return load(", nil, confirmed, with(viaHandler, claim{"severity": "critical"}))
	if len(r.Gate.Failing) != 1 || len(r.Findings) != 1 || r.Findings[0].Severity != rules.Critical || len(r.Findings[0].WaysIn) != 2 || !r.Complete {
		t.Errorf("the report is %+v", r)
	}
}

func TestASecondBugInAHelperDoesNotJoinTheFirst(t *testing.T) {
	for _, line := range []string{"log.raw('drop ' + request)", "text = 'drop ' + request"} {
		h := newHistory(t, map[string]string{"db.py": helperSite, "views.py": "def show(request):\n    return load(request.key)\n"})
		h.commit(map[string]string{"db.py": helperSite + "    " + line + "\n"})
		second := with(viaHandler, claim{"quote": line, "severity": "high"})
		if r := h.scan(true, "return load(", nil, with(confirmed, claim{"severity": "high"}), second); len(r.Findings) != 2 || len(r.Gate.Failing) != 1 {
			t.Errorf("the gate on %s gives %+v", line, r)
		}
		if r := h.scan(false, "return load(", nil, with(confirmed, claim{"severity": "high"}), second, with(second, claim{"quote": confirmed["quote"]})); len(r.Findings) != 2 {
			t.Errorf("a scan of %s gives %+v", line, r)
		}
	}
}

func TestAnOldCallerInAnotherFormIsNoNewWayIn(t *testing.T) {
	for _, caller := range []string{
		"def display(request):\n    return load(request.key)\n",
		"def show( request ): # (request)\n    return load(request.key,\n    )\n",
	} {
		h := newHistory(t, map[string]string{"db.py": helper, "views.py": "def show(request):\n    return load(request.key)\n"})
		h.commit(map[string]string{"views.py": caller})
		if r := h.scan(true, "load(request", nil, inHelper); len(r.Gate.Failing) > 0 || len(r.Findings) != 1 {
			t.Errorf("%q gives %+v", caller, r)
		}
	}
}

func TestRespacingALineOfAHelperKeepsItsFaultWhole(t *testing.T) {
	const built = "def load(request):\n    text = 'select ' + request\n    db.run( text )\n"
	h := newHistory(t, map[string]string{"db.py": built, "views.py": "def show(request):\n    return load(request.key)\n"})
	h.commit(map[string]string{"db.py": strings.Replace(built, "( text )", "(text)", 1)})
	high := claim{"severity": "high"}
	r := h.scan(true, "return load(", nil, with(confirmed, with(high, claim{"quote": "text = 'select ' + request"})), with(viaHandler, with(high, claim{"quote": "db.run(text)"})))
	if len(r.Gate.Failing) > 0 || len(r.Findings) != 1 {
		t.Errorf("the report is %+v", r)
	}
}

func TestAVerifierSeesTheGraverOfManyWaysIn(t *testing.T) {
	files := handlers(6)
	files["db.py"], files["z.py"] = helperSite, "def public(request):\n    return open_to_all(load)\n"
	h := newHistory(t, files)
	h.scan(false, "return load(", nil, confirmed, viaHandler, with(viaHandler, claim{"mark": "def public", "severity": "critical"}))
	if asked := h.model.Asked(agent.Verify); len(asked) != 2 || !strings.Contains(asked[1].Prompt, "open_to_all") {
		t.Errorf("%d verifiers were asked, and the last did not see the public caller", len(asked))
	}
	h = newHistory(t, files)
	high := claim{"severity": "high"}
	if h.scan(false, "return load(", claim{"verdict": "confirmed", "severity": "low"}, with(confirmed, high), with(viaHandler, high)); len(h.model.Asked(agent.Verify)) != 1 {
		t.Error("a rating that a verifier has lowered is verified again")
	}
}

func TestAnotherCallUnderAnOldNameIsANewWayIn(t *testing.T) {
	const routes = "def routes(request):\n    app.get('/admin', root(lambda: load(request.key)))\n"
	for added, want := range map[string]int{"app.get('/all', lambda: load(request.other))": 1, "reload(app)  # after load()": 0, "json.load(log('load() failed'))": 0} {
		h := newHistory(t, map[string]string{"db.py": helper, "routes.py": routes})
		h.commit(map[string]string{"routes.py": routes + "    " + added + "\n"})
		if r := h.scan(true, "load(request", nil, inHelper); len(r.Gate.Failing) != want {
			t.Errorf("%s gives %+v", added, r)
		}
	}
}

func TestAFindingCannotStandInCodeThatNobodyRead(t *testing.T) {
	h := newHistory(t, map[string]string{"views.py": "def show(request):\n    pass\n", "other.py": "def other(key):\n    query = 'select ' + key\n"})
	if r := h.scan(false, "show", nil, with(inHelper, claim{"path": "other.py"})); r.Complete || len(r.Findings) > 0 {
		t.Errorf("the report is %+v", r)
	}
}

func TestANewWayInIsNew(t *testing.T) {
	for _, dismissed := range []bool{false, true} {
		h := newHistory(t, handlers(1))
		if dismissed {
			h.dismiss(h.scan(false, "load(request", nil, inHelper).Findings[0], dismissal.Entry{Code: codeOf(helper)})
		}
		h.commit(map[string]string{"v0/views.py": strings.Replace(handlers(1)["v0/views.py"], "note", "remark", 1)})
		if r := h.scan(true, "load(request", nil, inHelper); len(r.Gate.Failing) > 0 || len(r.Findings)+len(r.Dismissed) != 1 || len(r.Fixed) > 0 || !r.Complete {
			t.Errorf("an edit to an old way in gives %+v", r)
		}
		h.commit(map[string]string{"more.py": "def more(request):\n    return load(request.other)\n"})
		if r := h.scan(true, "load(request", nil, inHelper); len(r.Gate.Failing) != 1 {
			t.Errorf("a new way in gives %+v", r)
		}
	}
}

func TestAnIDLasts(t *testing.T) {
	const view = "def show(request):\n    key = request.key\n    row = find(key)\n    send(request.url)\n\ndef near(request):\n    return %d\n"
	first := claim{"rule": "handler", "severity": "high", "title": "Any user reads any row", "detail": "d", "quote": "row = find(key)"}
	for name, test := range map[string]struct {
		again claim
		same  bool
	}{
		"the next line":        {with(first, claim{"quote": "key = request.key", "title": "Any user can read any row by key"}), true},
		"other words":          {with(first, claim{"title": "Missing check of ownership"}), true},
		"another rule":         {with(first, claim{"rule": "sql"}), true},
		"another bug close by": {with(first, claim{"quote": "send(request.url)", "title": "Request to any address"}), false},
	} {
		h := newHistory(t, map[string]string{"views.py": fmt.Sprintf(view, 1)})
		before := h.scan(false, "find(", nil, first).Findings[0]
		h.commit(map[string]string{"views.py": fmt.Sprintf(view, 2)})
		after := h.scan(false, "find(", nil, test.again).Findings
		if same := len(after) == 1 && after[0].ID == before.ID; same != test.same || len(after) == 0 {
			t.Errorf("%s: the findings are %+v", name, after)
		}
	}
}

func TestDismissals(t *testing.T) {
	const view = "def show(request):\n    key = request.key\n    row = find(key)\n"
	found := claim{"rule": "handler", "severity": "high", "title": "Any user reads any row", "detail": "d", "quote": "row = find(key)"}
	dismissed := report.Finding{Path: "views.py", Within: "show", Rule: "handler", Quote: "row = find(key)"}
	long := view + strings.Repeat("    total = total + some_rather_long_name\n", 120)
	for name, test := range map[string]struct {
		code  string
		claim claim
		want  string
	}{
		"as it was":                     {view, found, "dismissed"},
		"on another line, a cold cache": {view, with(found, claim{"quote": "key = request.key"}), "dismissed"},
		"another bug":                   {view, with(found, claim{"quote": "key = request.key", "title": "Key is logged"}), "open"},
		"a line added":                  {view + "    grant(row)\n", found, "lapsed: It is a demo."},
		"a window of a long function":   {long, found, "dismissed"},
	} {
		h := newHistory(t, map[string]string{"views.py": test.code})
		h.dismiss(dismissed, dismissal.Entry{Code: codeOf(view), Title: "Any user reads any row"})
		got := "dismissed"
		if r := h.scan(false, "find(", nil, test.claim); len(r.Dismissed) != 1 && r.Findings[0].Lapsed != nil {
			got = "lapsed: " + r.Findings[0].Lapsed.Reason
		} else if len(r.Dismissed) != 1 {
			got = "open"
		}
		if got != test.want {
			t.Errorf("%s: it is %s, want %s", name, got, test.want)
		}
	}
}

func TestIntendedNeedsTheRepositorysWord(t *testing.T) {
	const view, policy = "def show(request):\n    return find(request.key)\n", "Rows are public by design.\n"
	found := claim{"rule": "handler", "severity": "high", "title": "t", "detail": "d", "quote": "return find(request.key)"}
	intended := func(path, quote string) claim {
		return claim{"verdict": "intended", "rule": "sql", "source": claim{"path": path, "quote": quote}}
	}
	for name, test := range map[string]struct {
		atBase  string
		verdict claim
		want    int
	}{
		"quoted":                {policy, intended("SECURITY.md", policy), 1},
		"no source":             {policy, claim{"verdict": "intended", "rule": "sql"}, 0},
		"invented":              {policy, intended("SECURITY.md", "Everything is fine here."), 0},
		"the faulty code":       {policy, intended("views.py", "return find(request.key)"), 0},
		"other code":            {policy, intended("views.py", "def show(request):"), 0},
		"a comment":             {policy, intended("notes.py", "Anyone may read any row."), 1},
		"a docstring":           {policy, intended("notes.py", "Rows have no owner, on purpose."), 1},
		"written by the change": {"Nothing yet.\n", intended("SECURITY.md", policy), 0},
	} {
		h := newHistory(t, map[string]string{"SECURITY.md": test.atBase, "notes.py": "'''Rows have no owner, on purpose.'''\n# Anyone may read any row.\n"})
		h.commit(map[string]string{"SECURITY.md": policy, "views.py": view})
		r := h.scan(true, "find(", test.verdict, found)
		if len(r.Intended) != test.want || len(r.Gate.Failing) != 1-test.want || !r.Complete || append(r.Intended, r.Findings...)[0].Rule != "sql" {
			t.Errorf("%s: the report is %+v", name, r)
		}
	}
}
