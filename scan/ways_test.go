package scan

import (
	"strings"
	"testing"
)

func TestAFaultKeepsItsIDWhicheverAnswerIsOldest(t *testing.T) {
	files := handlers(8)
	h := newHistory(t, files)
	claims := []claim{with(inHelper, claim{"mark": "def show0"}), with(inHelper, claim{"mark": "def show7", "quote": "return db.run(query)"})}
	first := h.scan(false, "", nil, claims...).Findings[0]
	for _, edit := range []map[string]string{
		{"v0/views.py": strings.Replace(files["v0/views.py"], "note", "remark", 1)},
		{"db.py": strings.Replace(helper, "\n", "\n    log(key)\n", 1)},
		{"v0/views.py": files["v0/views.py"]},
		{"db.py": helper},
	} {
		h.commit(edit)
		if after := h.scan(false, "", nil, claims...).Findings; len(after) != 1 || after[0].ID != first.ID {
			t.Errorf("the findings are %d, and the first quotes %s", len(after), after[0].Quote)
		}
	}
}

const (
	oldCaller = "def show(request):\n    key = request.key\n    return load(key)\n"
	unrelated = "def about(request):\n    name = 'A shop that sells things'\n    text = name + ', and more things'\n    title = text.upper() + name.lower()\n    return page(title, text, name)\n\n"
)

func TestACallerThatOnlyMovedIsNoNewWayIn(t *testing.T) {
	for name, test := range map[string]struct {
		change  map[string]string
		failing int
	}{
		"to a new file":       {map[string]string{"views.py": unrelated, "rows.py": "import db\n\n" + oldCaller}, 0},
		"to an old file":      {map[string]string{"views.py": unrelated, "more.py": unrelated + oldCaller}, 0},
		"from a deleted file": {map[string]string{"views.py": "", "more.py": unrelated + oldCaller}, 0},
		"copied":              {map[string]string{"more.py": unrelated + oldCaller}, 1},
		"copied, then edited": {map[string]string{"views.py": unrelated + strings.Replace(oldCaller, ".key", ".id", 1), "rows.py": oldCaller}, 1},
		"moved twice":         {map[string]string{"views.py": unrelated, "rows.py": oldCaller, "more.py": unrelated + oldCaller}, 1},
		"moved and edited":    {map[string]string{"views.py": unrelated, "rows.py": strings.Replace(oldCaller, ".key", ".raw", 1)}, 1},
	} {
		h := newHistory(t, map[string]string{"db.py": helper, "views.py": unrelated + oldCaller, "more.py": unrelated})
		h.commit(test.change)
		if r := h.scan(true, "load(key)", nil, inHelper); len(r.Gate.Failing) != test.failing || len(r.Findings) != 1 || len(r.Fixed) > 0 {
			t.Errorf("%s: %d fail, of %+v", name, len(r.Gate.Failing), r.Findings)
		}
	}
}

func TestACallerThatLosesItsGuardIsANewWayIn(t *testing.T) {
	const open = "def admin(request):\n    return load(request.id)\n"
	inOld, inOpen := with(inHelper, claim{"mark": "def show"}), with(inHelper, claim{"mark": open[:len(open)-1]})
	guarded := strings.Replace(open, "\n", "\n    check(request.id)\n", 1)
	for name, test := range map[string]struct {
		before, after string
		claims        []claim
	}{
		"a line":               {guarded, open, []claim{inOld, inOpen}},
		"an edited line":       {strings.Replace(open, "request.id", "int(request.id)", 1), open, []claim{inOld, inOpen}},
		"beside an old way in": {oldCaller + "\n" + guarded, oldCaller + "\n" + open, []claim{inOld, inOpen}},
		"of an old way's name": {strings.Replace(oldCaller, "show", "admin", 1) + "\n" + guarded, strings.Replace(oldCaller, "show", "admin", 1) + "\n" + open, []claim{with(inHelper, claim{"mark": "load(key)"}), inOpen}},
		"a decorator":          {"@check(1)\n" + open, open, []claim{inOld, with(inOpen, claim{"mark": "^def admin"})}},
	} {
		for _, verdict := range []claim{nil, {"verdict": "confirmed", "older": true}} {
			for _, warm := range []bool{false, true} {
				h := newHistory(t, map[string]string{"db.py": helper, "views.py": oldCaller, "admin.py": test.before})
				if warm {
					h.scan(false, "", verdict, test.claims...)
				}
				h.commit(map[string]string{"admin.py": test.after})
				if r := h.scan(true, "", verdict, test.claims...); len(r.Gate.Failing) != 1 {
					t.Errorf("%s, %v, warm %t: the findings are %+v", name, verdict, warm, r.Findings[0].WaysIn)
				}
			}
		}
	}
}

func TestTheVerifierSaysWhetherAGuardKeptAWayInShut(t *testing.T) {
	for older, failing := range map[any]int{true: 0, false: 1, nil: 0} {
		h := newHistory(t, map[string]string{"db.py": helper, "views.py": strings.Replace(oldCaller, "    return", "    check(key)\n    return", 1)})
		h.commit(map[string]string{"views.py": oldCaller})
		verdict := claim{"verdict": "confirmed"}
		if older != nil {
			verdict["older"] = older
		}
		if r := h.scan(true, "load(key)", verdict, inHelper); len(r.Gate.Failing) != failing || r.Findings[0].WaysIn[0].New != (failing > 0) {
			t.Errorf("with older %v, the findings are %+v", older, r.Findings)
		}
	}
}

func TestAnEditDoesNotMakeAFindingInItsOwnSiteNew(t *testing.T) {
	h := newHistory(t, map[string]string{"views.py": strings.Replace(callerToo["views.py"], "    return", "    log(1)\n    return", 1)})
	h.commit(map[string]string{"views.py": callerToo["views.py"]})
	if r := h.scan(true, "", claim{"verdict": "confirmed", "older": false}, inCaller); len(r.Gate.Failing) > 0 || len(r.Findings) != 1 {
		t.Errorf("%d fail, of %+v", len(r.Gate.Failing), r.Findings)
	}
}

func TestACallerThatItsVerifierTookForTheHelperIsAWayIn(t *testing.T) {
	guarded := map[string]string{"db.py": helperSite, "views.py": strings.Replace(callerToo["views.py"], "    return", "    check(request.key)\n    return", 1)}
	inHelper := idOf(newHistory(t, guarded).scan(false, "", nil, inCallee), "Joined into a query")
	for older, failing := range map[bool]int{true: 0, false: 1} {
		h, verdict := newHistory(t, guarded), claim{"verdict": "confirmed", "sameAs": inHelper, "older": older}
		h.scan(false, "", verdict, inCaller, inCallee)
		h.commit(callerToo)
		if r := h.scan(true, "", verdict, inCaller, inCallee); len(r.Gate.Failing) != failing {
			t.Errorf("with older %t, %d fail of %s", older, len(r.Gate.Failing), decided(r))
		}
	}
}
