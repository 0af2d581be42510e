package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/scan/dismissal"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
)

var (
	agrees    = claim{"verdict": "confirmed", "sameAs": "earlier-1"}
	sqlClaim  = claim{"rule": "sql", "severity": "high", "detail": "d"}
	inCaller  = with(sqlClaim, claim{"mark": "def show", "rule": "handler", "cwe": 89, "title": "Key is not checked", "quote": "return load(request.key)"})
	inCallee  = with(sqlClaim, claim{"mark": "def load", "cwe": 89, "title": "Joined into a query", "quote": "db.run('select ' + request)"})
	callerToo = map[string]string{"db.py": helperSite, "views.py": "def show(request):\n    return load(request.key)\n"}
)

// causes lists each finding's function, with the titles that were folded into it.
func causes(findings []report.Finding) string {
	var all []string
	for _, f := range findings {
		for _, folded := range f.SameCause {
			f.Within += " + " + folded.Title
		}
		all = append(all, f.Within)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestTheVerifierSaysWhetherFindingsThatMeetAreOne(t *testing.T) {
	apart := handlers(8)
	apart["db.py"] = helperSite
	// `definition` shows both functions of the name.
	chain := map[string]string{
		"views.py": "def show(request):\n    return Rows.load(request.key)\n",
		"rows.py":  "class Rows:\n    def load(request):\n        return fetch(request.strip())\n",
		"db.py":    helper,
	}
	sink := []claim{{"path": "db.py", "quote": "db.run(query)"}}
	for name, test := range map[string]struct {
		files    map[string]string
		claims   []claim
		one, two string
	}{
		"a caller and its callee": {callerToo, []claim{inCaller, inCallee}, "load + Key is not checked", "load, show"},
		"in different shards":     {apart, []claim{with(inCaller, claim{"mark": "def show7"}), inCallee}, "load + Key is not checked", "load, show7"},
		"one stands in the other's way in": {chain, []claim{
			with(sqlClaim, claim{"mark": "def show", "title": "Only stripped", "path": "rows.py", "quote": "return fetch(request.strip())"}),
			with(inHelper, claim{"mark": "fetch("}),
		}, "load + Only stripped", "Rows.load, load"},
		"a trace ends in the other": {chain, []claim{
			with(inCaller, claim{"quote": "def show(request):", "trace": sink}), with(inHelper, claim{"mark": "fetch("}),
		}, "load + Key is not checked", "load, show"},
		"they do not meet": {
			map[string]string{"db.py": helperSite, "views.py": "def show(request):\n    return reload(request.key)  # load(it)\n"},
			[]claim{with(inCaller, claim{"quote": "return reload("}), inCallee}, "load, show", "load, show",
		},
	} {
		if got := causes(newHistory(t, test.files).scan(false, "", nil, test.claims...).Findings); got != test.two {
			t.Errorf("%s: told apart, the findings are %s", name, got)
		}
		h := newHistory(t, test.files)
		for _, cache := range []string{"cold", "warm"} {
			if got := causes(h.scan(false, "", agrees, test.claims...).Findings); got != test.one {
				t.Errorf("%s: with a %s cache, the findings are %s", name, cache, got)
			}
		}
		if asked := len(h.model.Asked(agent.Verify)); asked > 0 {
			t.Errorf("%s: %d verifiers were asked again", name, asked)
		}
	}
}

func TestOnlyFindingsThatShareARuleACWEOrALineAreAskedAbout(t *testing.T) {
	fromCaller := with(inCaller, claim{"path": "db.py", "quote": inCallee["quote"], "cwe": 20})
	for name, test := range map[string]struct {
		other claim
		left  int
	}{
		"a CWE":   {inCaller, 1},
		"a rule":  {with(inCaller, claim{"rule": "sql", "cwe": 20}), 1},
		"a line":  {fromCaller, 1},
		"nothing": {with(inCaller, claim{"cwe": 20}), 2},

		"a rule, in one site": {with(fromCaller, claim{"rule": "sql", "quote": "def load("}), 1},
	} {
		if got := newHistory(t, callerToo).scan(false, "", agrees, test.other, inCallee).Findings; len(got) != test.left {
			t.Errorf("sharing %s, the findings are %s", name, causes(got))
		}
	}
}

func TestAFoldDoesNotMoveTheGate(t *testing.T) {
	h := newHistory(t, callerToo)
	h.commit(map[string]string{"views.py": callerToo["views.py"] + "    # a remark\n"})
	if r := h.scan(true, "", agrees, inCaller, inCallee); len(r.Gate.Failing)+len(r.Fixed) > 0 {
		t.Errorf("two old findings give %+v", r)
	}
	h = newHistory(t, map[string]string{"db.py": helperSite})
	h.scan(false, "", agrees, inCallee)
	h.commit(callerToo)
	if r := h.scan(true, "", agrees, inCaller, inCallee); len(r.Gate.Failing) != 1 {
		t.Errorf("a new finding that meets an old one gives %+v", r)
	}
}

// decided lists the titles of a report's findings, each with what was decided on it.
func decided(r *report.Report) string {
	var all []string
	for _, f := range slices.Concat(r.Findings, r.Dismissed) {
		text := fmt.Sprint(f.Title, " ", f.Severity)
		for _, folded := range f.SameCause {
			text += " + " + folded.Title
		}
		if f.Dismissal != nil {
			text += " dismissed"
		} else if f.Lapsed != nil {
			text += " lapsed"
		}
		all = append(all, text)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// idOf is the id of the finding with a title.
func idOf(r *report.Report, title string) string {
	all := append(r.All(), r.Folded()...)
	return all[slices.IndexFunc(all, func(f report.Finding) bool { return f.Title == title })].ID
}

func TestAFoldMovesNoDecision(t *testing.T) {
	const show, more = "def show(request):\n    return load(request.key)\n", "def more(request):\n    return load(request.id)\n"
	ignored := func(code string) string {
		return strings.Replace(code, "\n", "\n    # canvass:ignore handler only for admins\n", 1)
	}
	inShow := report.Finding{Path: "views.py", Within: "show", Rule: "handler", Quote: "return load(request.key)"}
	inLoad := report.Finding{Path: "db.py", Within: "load", Rule: "sql", Quote: "db.run('select ' + request)"}
	claims := []claim{
		with(inCallee, claim{"title": "load"}), with(inCaller, claim{"title": "show"}),
		with(inCaller, claim{"mark": "def more", "title": "more", "quote": "return load(request.id)", "severity": "critical"}),
	}
	for name, test := range map[string]struct {
		views     string
		dismissed report.Finding
		code      string
		want      string
	}{
		"none":                {show + more, report.Finding{}, "", "load critical + show + more"},
		"an ignored caller":   {ignored(show), report.Finding{}, "", "load high, show high dismissed"},
		"two ignored callers": {ignored(show) + ignored(more), report.Finding{}, "", "load high, more critical dismissed, show high dismissed"},
		"a dismissed caller":  {show + more, inShow, show, "load critical + more, show high dismissed"},
		"a lapse":             {show, inShow, show + "    pass\n", "load high, show high lapsed"},
		"a dismissed helper":  {more, inLoad, helperSite, "load high dismissed, more critical"},
	} {
		files := map[string]string{"db.py": helperSite, "views.py": test.views}
		inOneBatch := claim{"verdict": "confirmed", "sameAs": idOf(newHistory(t, files).scan(false, "", nil, claims...), "load")}
		for _, verdict := range []claim{agrees, inOneBatch} {
			h := newHistory(t, files)
			if test.code != "" {
				h.dismiss(test.dismissed, dismissal.Entry{Code: codeOf(test.code)})
			}
			if got := decided(h.scan(false, "", verdict, claims...)); got != test.want {
				t.Errorf("%s, with sameAs %s: the findings are %s", name, verdict["sameAs"], got)
			}
		}
	}
}

func TestTellingsInOneSiteShareADecisionUnlessOneIsGraver(t *testing.T) {
	const load = "def load(request):\n    log.raw(request)\n    db.run(request)\n"
	files := map[string]string{"db.py": load}
	logged, run := with(inCallee, claim{"title": "logged", "quote": "log.raw(request)"}), with(inCallee, claim{"title": "run", "quote": "db.run(request)"})
	verdict := claim{"verdict": "confirmed", "sameAs": idOf(newHistory(t, files).scan(false, "", nil, logged, run), "run")}
	critical := claim{"severity": "critical"}
	for _, test := range []struct {
		dismissed, other claim
		code, want       string
	}{
		{run, logged, load, "run high + logged dismissed"},
		{logged, run, load, "run high + logged dismissed"},
		{run, with(logged, critical), load, "logged critical, run high dismissed"},
		{logged, with(run, critical), load, "logged high dismissed, run critical"},
		{logged, run, load + "    pass\n", "run high + logged lapsed"},
	} {
		h := newHistory(t, files)
		h.dismiss(report.Finding{Path: "db.py", Within: "load", Rule: "sql", Quote: test.dismissed["quote"].(string)}, dismissal.Entry{Code: codeOf(test.code)})
		if got := decided(h.scan(false, "", verdict, test.dismissed, test.other)); got != test.want {
			t.Errorf("with %s dismissed, the findings are %s, want %s", test.dismissed["title"], got, test.want)
		}
	}
}

func TestAGrantIsForAllThatItsFindingShowed(t *testing.T) {
	h := newHistory(t, map[string]string{"README": "A shop."})
	h.commit(callerToo)
	shown := scantest.Must(dismissal.GrantFor(h.scan(true, "", agrees, inCaller, inCallee).Findings[0], h.head))(t)
	shown.Reason = "It is a demo."
	h.grants = shown.Each()
	if r := h.scan(true, "", agrees, inCaller, inCallee); len(r.Gate.Failing) > 0 || len(r.Dismissed) != 2 || r.Dismissed[1].Dismissal.Reason != shown.Reason {
		t.Errorf("after the reply, the findings are %s", decided(r))
	}
	alone := h.grants[0]
	h.grants = []dismissal.Grant{alone}
	if r := h.scan(true, "", agrees, inCaller, inCallee); len(r.Gate.Failing) != 1 || alone.Covers(shown) || !shown.Covers(alone) {
		t.Errorf("after a reply that saw only the helper, the findings are %s", decided(r))
	}
}

func TestAnOldLineIsNotFoldedIntoOneThatTheChangeAdds(t *testing.T) {
	const before, after = "def load(request):\n    db.run(request)\n", "def load(request):\n    log.raw(request)\n    db.run(request)\n"
	logged := with(inCallee, claim{"mark": "log.raw", "title": "logged", "quote": "log.raw(request)", "severity": "low", "cwe": 117})
	run := with(inCallee, claim{"title": "run", "quote": "db.run(request)"})
	verdict := claim{"verdict": "confirmed", "sameAs": idOf(newHistory(t, map[string]string{"db.py": after}).scan(false, "", nil, logged, run), "logged")}
	h := newHistory(t, map[string]string{"db.py": before})
	h.commit(map[string]string{"db.py": after})
	if r := h.scan(true, "", verdict, logged, run); len(r.Gate.Failing) > 0 || decided(r) != "logged low, run high" {
		t.Errorf("%d fail the gate, of %s", len(r.Gate.Failing), decided(r))
	}
}

func TestAFindingThatIsRenamedAndFoldedAtOnceIsNotFixed(t *testing.T) {
	h := newHistory(t, callerToo)
	h.history = cache.Open(t.TempDir())
	h.scan(false, "", nil, inCaller, inCallee)
	h.commit(map[string]string{"views.py": "", "pages.py": callerToo["views.py"]})
	if r := h.scan(false, "", agrees, inCaller, inCallee); causes(r.Findings) != "load + Key is not checked" || len(r.Fixed) > 0 {
		t.Errorf("the findings are %s, and %d are fixed", causes(r.Findings), len(r.Fixed))
	}
}
