//go:build unix

package main

import (
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// telling is how a review words a finding in `load`, and which line it quotes.
type telling struct {
	title, quote string
	cwe          int
}

var (
	asBuilt   = telling{title: "A key becomes SQL", quote: "text = 'select ' + key"}
	asRun     = telling{title: "Unbound input reaches the database", quote: "rows = db.run(text)"}
	runAlike  = telling{title: asBuilt.title, quote: asRun.quote}
	secondBug = telling{title: "Any file can be removed", quote: "os.remove(key)"}
)

// retold is a repository whose reviews tell of `load` as the test chooses.
type retold struct {
	*ct.World
	agent *ct.Agent

	says     telling // of the code as it is
	saidOnce telling // of a caller that lacks the word "edited", if it is set
	verifier judgement
}

// judgement is how a verifier answers `sameAs`.
type judgement int

const (
	discerning judgement = iota // only the two tellings of the query are one fault
	silent                      // it has never heard of the field
	credulous                   // everything is the same as what came before
)

// newRetold has the scan's selector pick two callers of `load`, or else `load` itself.
func newRetold(t *testing.T, viaCallers bool, verifier judgement) *retold {
	pattern := map[bool]string{true: `\(request\)`, false: "def load"}[viaCallers]
	r := &retold{says: asBuilt, verifier: verifier, World: ct.NewWorld(t, map[string]string{
		scanFile:   `{goal: Find bugs., exclude: [".canvass/**"], rules: [{id: input, severity: high, ask: "?", select: [{grep: '` + pattern + `'}]}]}`,
		"store.py": "def load(key):\n    " + secondBug.quote + "\n    " + asBuilt.quote + "\n    " + asRun.quote + "\n    return rows\n",
		"get.py":   "def get(request):\n    return load(request.key)\n",
		"peek.py":  "def peek(request):\n    return load(request.key)[:1]\n",
	})}
	r.agent = r.Connect(ct.Exec, r.answer)
	return r
}

func (r *retold) answer(task *ct.Task) ct.Answer {
	verdicts := []ct.Args{}
	switch task.Role {
	case "map":
		task.Call("definition", ct.Args{"name": "load"})
		says := r.says
		if r.saidOnce.title != "" && !strings.Contains(task.Prompt, "edited") {
			says = r.saidOnce
		}
		for _, site := range task.Sites {
			verdicts = append(verdicts, ct.Args{"site": site.ID, "findings": []ct.Args{
				{"rule": "input", "severity": "high", "title": says.title, "detail": "d", "path": "store.py", "quote": says.quote, "cwe": says.cwe},
			}})
		}
	case "verify":
		for _, f := range task.Findings {
			verdict := ct.Args{"finding": f.ID, "verdict": "confirmed", "reason": "Checked."}
			for _, other := range append(task.Earlier, task.Findings...) {
				isQuery := f.Title != secondBug.title && other.Title != secondBug.title
				if other.ID != f.ID && (r.verifier == credulous || r.verifier == discerning && isQuery) {
					verdict["sameAs"] = other.ID
				}
			}
			verdicts = append(verdicts, verdict)
		}
	default:
		return ct.Reviewer(task)
	}
	return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
}

func (r *retold) editCallers() {
	r.Edit("get.py", "    return", "    edited = 1\n    return")
	r.Edit("peek.py", "    return", "    edited = 1\n    return")
	r.Commit("Edit the callers")
}

func withCWE(told telling, cwe int) telling {
	told.cwe = cwe
	return told
}

func TestADismissalOutlastsARetellingWithNoCache(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		verifier     judgement
		first, again telling
		edit         bool
		want         string
	}{
		"the verifier knows it":      {discerning, asBuilt, asRun, false, "dismissed"},
		"under another CWE":          {discerning, withCWE(asBuilt, 89), withCWE(asRun, 20), false, "dismissed"},
		"its CWE and its data agree": {silent, withCWE(asBuilt, 89), withCWE(asRun, 89), false, "dismissed"},
		"nothing ties them":          {silent, asBuilt, asRun, false, "open"},
		"a second bug":               {discerning, asBuilt, secondBug, false, "open"},
		"its code has changed":       {discerning, asBuilt, asRun, true, "lapsed: Keys are ours."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRetold(t, false, test.verifier)
			r.says = test.first
			r.Run("dismiss", r.Scan(0).Findings[0].ID, "--reason", "Keys are ours.").Want(0)
			r.agent.Take()
			r.Scan(0)
			equal(t, "agents that a dismissal costs", len(r.agent.Take()), 0)
			if test.edit {
				r.Edit("store.py", "return rows", "return rows[:9]")
			}
			r.Commit("Dismiss")
			r.says = test.again
			ci := r.Cold()
			equal(t, "on a fresh machine", standing(ci.Scan(0)), test.want)
			for _, task := range r.agent.Take() {
				if task.Role != "reduce" && strings.Contains(task.Prompt, "Keys are ours.") {
					t.Errorf("a %s agent was told the reason", task.Role)
				}
			}
			equal(t, "scanned again", standing(ci.Scan(0)), test.want)
			equal(t, "agents for that", len(r.agent.Take()), 0)
		})
	}
}

// standing says what has become of a report's only finding.
func standing(r *report.Report) string {
	switch {
	case len(r.Findings)+len(r.Dismissed) != 1:
		return "not one finding"
	case len(r.Dismissed) == 1:
		return "dismissed"
	case r.Findings[0].Lapsed != nil:
		return "lapsed: " + r.Findings[0].Lapsed.Reason
	}
	return "open"
}

func TestAChangeCannotDismissByRetelling(t *testing.T) {
	t.Parallel()
	r := newRetold(t, false, credulous)
	body := r.Read("store.py")
	r.Write("store.py", "LIMIT = 1\n")
	r.Commit("Have no query")
	r.Write("store.py", body)
	r.Run("dismiss", r.Scan(0).Findings[0].ID, "--reason", "Keys are ours.").Want(0, dismissal.Path)
	r.Commit("Add a query, and dismiss it")
	r.says = asRun
	r.Cold().Scan(1, "--base", "HEAD~1")
	r.Cold().Scan(0, "--base", "HEAD~1", "--accept-dismissals")
}

func TestAFaultInAHelperKeepsItsIDWhenItsCallersAreEdited(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		verifier judgement
		again    telling
		rename   bool
		others   int
	}{
		"another line":                 {silent, runAlike, false, 0},
		"another line, callers rename": {silent, runAlike, true, 0},
		"another line and other words": {discerning, asRun, false, 0},
		"nothing ties them":            {silent, asRun, false, 1},
		"a second bug":                 {discerning, secondBug, false, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRetold(t, true, test.verifier)
			want := map[report.State]string{report.StatePersisting: r.Scan(0).Findings[0].ID}
			if test.rename {
				r.Edit("get.py", "def get", "def fetch")
				r.Edit("peek.py", "def peek", "def glance")
			}
			r.editCallers()
			r.says = test.again
			after := r.Scan(0)
			for _, f := range after.Findings {
				if f.State == report.StatePersisting {
					equal(t, "the id", f.ID, want[f.State])
					delete(want, f.State)
				}
			}
			equal(t, "findings, lost and fixed", []int{len(after.Findings), len(want), len(after.Fixed)}, []int{1 + test.others, 0, 0})
		})
	}
}

func TestARetoldFaultPassesTheGate(t *testing.T) {
	t.Parallel()
	added := telling{title: "A key is run", quote: "db.run('delete ' + key)"}
	for name, test := range map[string]struct {
		verifier    judgement
		again       telling
		file, write string // added to its end
		exit        int
	}{
		"other words":   {discerning, asRun, "", "", 0},
		"a second bug":  {discerning, secondBug, "", "", 1},
		"a new way in":  {credulous, asRun, "get.py", "\ndef more(request):\n    return load(request.other)\n", 1},
		"an added line": {credulous, added, "store.py", "    " + added.quote + "\n", 1},
	} {
		for _, cache := range []string{"warm", "cold"} {
			t.Run(name+", "+cache, func(t *testing.T) {
				t.Parallel()
				r := newRetold(t, true, test.verifier)
				if cache == "warm" {
					r.Scan(0)
				}
				if test.file != "" {
					r.Write(test.file, r.Read(test.file)+test.write)
				}
				r.editCallers()
				r.saidOnce, r.says = asBuilt, test.again
				gated := r.Scan(test.exit, "--base", "HEAD~1")
				if test.exit == 0 {
					equal(t, "findings and fixed", []int{len(gated.Findings), len(gated.Fixed)}, []int{1, 0})
				}
			})
		}
	}
}

func TestALineThatAChangeAddedNeverTakesAnOldID(t *testing.T) {
	t.Parallel()
	r := newRetold(t, true, silent)
	base := strings.TrimSpace(r.Git("rev-parse", "HEAD"))
	added := telling{title: asBuilt.title, quote: "log.run(text)"}
	r.Edit("store.py", "    return", "    "+added.quote+"\n    return")
	r.Commit("Run it twice")
	r.Scan(0, "--base", base) // which misses the new line, and notes the old finding with it nearby
	r.editCallers()
	r.saidOnce, r.says = asBuilt, added
	r.Scan(1, "--base", base)
}

// selectHelper makes `load` a site of its own.
func (r *retold) selectHelper() {
	r.Edit(scanFile, `\(request\)`, `\(request\)|def load`)
	r.Commit("Select the helper too")
}

func TestAFindingThatIsFoldedIntoAnotherIsNotFixed(t *testing.T) {
	t.Parallel()
	r := newRetold(t, true, discerning)
	r.selectHelper()
	r.agent = r.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		answer := r.answer(task)
		for i, site := range task.Sites {
			if task.Role == "map" && site.Path == "store.py" {
				answer.Value.(ct.Args)["verdicts"].([]ct.Args)[i]["findings"] = []ct.Args{{"rule": "input", "severity": "high", "title": asRun.title, "detail": "d", "quote": asRun.quote}}
			}
		}
		return answer
	})
	alone := r.Run("scan", "get.py", "--format", "json").Want(0).Report().Findings[0]
	whole := r.Scan(0)
	if len(whole.Findings) != 1 || whole.Findings[0].ID == alone.ID || len(whole.Fixed) > 0 {
		t.Fatalf("after %s, the whole scan has %+v and fixed %+v", alone.ID, whole.Findings, whole.Fixed)
	}
	if listed := r.Run("findings").Want(0).Stdout; strings.Contains(listed, alone.ID) {
		t.Errorf("the history lists both:\n%s", listed)
	}
}

// newFolded has a report with one finding in `load`, into which those of its two callers are folded.
func newFolded(t *testing.T) (*retold, report.Finding) {
	r := newRetold(t, true, silent)
	r.selectHelper()
	r.agent = r.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		answer := r.answer(task)
		for i, site := range task.Sites {
			if quote := map[bool]string{true: asRun.quote, false: "load(request.key)"}[site.Path == "store.py"]; task.Role == "map" {
				answer.Value.(ct.Args)["verdicts"].([]ct.Args)[i]["findings"] = []ct.Args{{"rule": "input", "severity": "high", "title": "In " + site.Path, "detail": "d", "quote": quote}}
			}
		}
		if len(task.Earlier) > 0 {
			answer.Value.(ct.Args)["verdicts"].([]ct.Args)[0]["sameAs"] = task.Earlier[0].ID
		}
		return answer
	})
	found := r.Scan(0).Findings
	if len(found) != 1 || len(found[0].SameCause) != 2 {
		t.Fatalf("the findings are %+v", found)
	}
	return r, found[0]
}

func TestDismissingAFindingDismissesThoseThatItShowed(t *testing.T) {
	t.Parallel()
	for _, from := range [][]string{nil, {"--report", "canvass.json"}} {
		r, f := newFolded(t)
		r.Run("scan", "--output", "canvass.json").Want(0)
		r.Run(append([]string{"dismiss", f.ID, "--reason", "Keys are ours."}, from...)...).Want(0, f.SameCause[0].ID, f.SameCause[1].ID)
		after := r.Scan(0)
		equal(t, "open and dismissed", []int{len(after.Findings), len(after.Dismissed)}, []int{0, 3})
	}
}

func TestAFoldedFindingIsKnownByItsID(t *testing.T) {
	t.Parallel()
	r, f := newFolded(t)
	caller := f.SameCause[0]
	r.Run("explain", caller.ID).Want(0, caller.Title, f.ID)
	for range 2 {
		equal(t, "by itself", r.Run("scan", caller.Path, "--format", "json").Want(0).Report().Findings[0].State, report.StatePersisting)
		r.Scan(0)
	}
	r.Run("dismiss", caller.ID, "--reason", "Only for admins.").Want(0)
	after := r.Scan(0)
	equal(t, "open, folded and dismissed", []int{len(after.Findings), len(after.Folded()), len(after.Dismissed)}, []int{1, 1, 1})
}
