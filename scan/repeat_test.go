package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"canvass/runtime/agent"
	"canvass/scan/dismissal"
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

func TestAFoldedFindingStaysInTheReport(t *testing.T) {
	for _, format := range []string{"open", "dismissed"} {
		h := newHistory(t, callerToo)
		if format == "dismissed" {
			h.dismiss(h.scan(false, "", agrees, inCaller, inCallee).Findings[0], dismissal.Entry{Code: codeOf(helperSite)})
		}
		r := h.scan(false, "", agrees, inCaller, inCallee)
		if got := fmt.Sprint(slices.Concat(r.Findings, r.Dismissed)[0].SameCause); !strings.Contains(got, "views.py:2") {
			t.Errorf("the %s finding has %s", format, got)
		}
	}
}

func TestACallersDismissalDoesNotCoverOtherCallers(t *testing.T) {
	h := newHistory(t, callerToo)
	h.dismiss(report.Finding{Path: "views.py", Within: "show", Rule: "handler", Quote: "return load(request.key)"}, dismissal.Entry{Code: codeOf(callerToo["views.py"])})
	if r := h.scan(false, "", agrees, inCaller, inCallee); len(r.Findings) != 0 {
		t.Errorf("with one caller, the open findings are %s", causes(r.Findings))
	}
	h.commit(map[string]string{"more.py": "def more(request):\n    return load(request.key)\n"})
	if r := h.scan(false, "", agrees, inCaller, inCallee, with(inCaller, claim{"mark": "def more"})); len(r.Findings) != 1 {
		t.Errorf("with two, the open findings are %s", causes(r.Findings))
	}
}
