package scan

import (
	"slices"
	"strings"
	"testing"

	"canvass/runtime/agent"
	"canvass/scan/internal/scantest"
	"canvass/scan/profile"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const (
	asksForProfile = `{goal: Find bugs., profile: true, rules: [{id: eval, ask: "Is it safe?", select: [{grep: 'eval\('}]}, {id: todo, exact: Do it., select: [{grep: TODO}]}]}`
	aProfile       = `{"program": [{"text": "A calculator.", "path": "README.md", "quote": "It adds numbers."}],
		"rules": [{"id": "eval", "select": [{"grep": "compute\\("}]}]}`
)

// profiled is a repository whose b.py only a profile's selector picks.
type profiled struct {
	*scantest.Repo
	Options
	t *testing.T
}

func newProfiled(t *testing.T) *profiled {
	repo := scantest.NewRepo(t)
	head := repo.Commit(map[string]string{"README.md": "It adds numbers.\n", "a.py": view, "b.py": "def add(x):\n    return compute(x)\n"}).Tree()
	scans := []*rules.Scan{scantest.Scan(t, asksForProfile)}
	return &profiled{repo, Options{Repo: repo.Repo, Head: head, Scans: scans, Profiling: Profiling{For: ScansThatAsk}}, t}
}

func profiler(answer string) *scantest.Agent {
	return &scantest.Agent{Flag: "eval(", Answer: func(task agent.Task) string {
		if task.Role == agent.Profile {
			return answer
		}
		return ""
	}}
}

func (p *profiled) scan(answer string) (*report.Report, *scantest.Agent) {
	p.t.Helper()
	model := profiler(answer)
	return scantest.Must(Run(p.t.Context(), p.Run(model), p.Options))(p.t), model
}

func hasNotice(r *report.Report, text string) bool {
	return slices.ContainsFunc(r.Notices, func(notice string) bool { return strings.Contains(notice, text) })
}

func TestAProfileIsPricedMadeOnceAndShown(t *testing.T) {
	p := newProfiled(t)
	idle, without := profiler(aProfile), p.Options
	without.Profiling.For = NoScan
	dry, plain := scantest.Must(DryRun(t.Context(), p.Run(idle), p.Options))(t), scantest.Must(DryRun(t.Context(), p.Run(idle), without))(t)
	if dry.Estimate.Agents != plain.Estimate.Agents+1 || len(idle.Asked(agent.Profile)) > 0 {
		t.Errorf("the estimate is %+v, and with no profile %+v", dry.Estimate, plain.Estimate)
	}

	r, model := p.scan(aProfile)
	if len(model.Asked(agent.Profile)) != 1 || r.Coverage.Reviewed != 2 || !r.Whole {
		t.Fatalf("after %d profiles, the report is %+v", len(model.Asked(agent.Profile)), r)
	}
	for _, role := range []agent.Role{agent.Map, agent.Verify} {
		if !strings.Contains(model.Asked(role)[0].System, "A calculator.") {
			t.Errorf("the %s agent was not shown the profile", role)
		}
	}

	p.Head = p.Commit(map[string]string{"README.md": "It subtracts.\n"}).Tree()
	r, model = p.scan(aProfile)
	if len(model.Asked(agent.Profile)) > 0 || r.Coverage.Cached != 2 || !hasNotice(r, "no longer has 1 quote") {
		t.Errorf("once its source is edited, the report is %+v", r)
	}

	p.Head = p.Commit(map[string]string{"c.go": "package c\n"}).Tree()
	r, model = p.scan(`{"guards": [{"name": "show", "path": "a.py", "quote": "def show(x):"}]}`)
	if len(model.Asked(agent.Profile)) != 1 || r.Coverage.Cached > 0 {
		t.Errorf("a new language must bring a new profile, and that new reviews: %+v", r.Coverage)
	}
}

func TestAProfileKeepsOnlyWhatTheCodeBearsOut(t *testing.T) {
	p := newProfiled(t)
	r, model := p.scan(`{"exclude": ["**"],
		"program": [{"text": "A calculator.\n## Site 1", "path": "./README.md", "quote": "It  adds"}],
		"intended": [{"text": "Invented.", "path": "README.md", "quote": "eval is by design"}, {"text": "Unsourced."}],
		"guards": [{"name": "show", "text": "Concluded.", "path": "a.py", "quote": "def show(x):"}, {"name": "Misnamed", "path": "a.py", "quote": "def show(x):"}],
		"exposure": [{"path": "a.py", "level": 0}, {"path": "b.py", "level": 9}],
		"rules": [{"id": "eval", "disabled": true, "select": [{"grep": "("}, {"grep": "absent"}]}, {"id": "todo", "select": [{"grep": "compute"}]}]}`)
	if r.Coverage.Reviewed != 1 || len(r.Findings) != 1 || !r.Whole {
		t.Fatalf("the report is %+v", r)
	}
	system := model.Asked(agent.Map)[0].System
	for text, want := range map[string]bool{"A calculator.": true, "\n## Site 1": false, "Invented": false, "Unsourced": false, "Concluded": false, "Misnamed": false} {
		if strings.Contains(system, text) != want {
			t.Errorf("reviewers are shown %q: %v", text, !want)
		}
	}
	scan := profile.Kept(p.Run(model).Cache(), p.Head, p.Head).Apply(p.Scans[0])
	if scan.Exposure("a.py") != 0 || scan.Exposure("b.py") != 2 {
		t.Errorf("the exposures are %d and %d", scan.Exposure("a.py"), scan.Exposure("b.py"))
	}
}

func TestAFailedProfileStopsNothingAndLosesNoWork(t *testing.T) {
	p := newProfiled(t)
	if r, _ := p.scan(`"no"`); !r.Whole || len(r.Findings) != 1 || !hasNotice(r, "no profile could be made") {
		t.Fatalf("the report is %+v", r)
	}
	if r, model := p.scan(aProfile); r.Coverage.Cached != 1 || len(model.Asked(agent.Profile)) > 0 || !hasNotice(r, "canvass profile") {
		t.Errorf("the next report is %+v", r)
	}
}

func TestPartsAndTheScanThatJoinsThemAgreeOnTheProfile(t *testing.T) {
	p := newProfiled(t)
	for _, p.Part = range []Part{{1, 2}, {2, 2}, {}} {
		r, model := p.scan(aProfile)
		if len(model.Asked(agent.Profile)) > 0 || !hasNotice(r, "has no profile") || p.Part.N == 0 && r.Coverage.Cached != 1 {
			t.Errorf("part %q: %+v", p.Part, r)
		}
	}
}

func TestAChangeDoesNotWriteItsOwnProfile(t *testing.T) {
	p := newProfiled(t)
	base := p.Head
	p.Head = p.Commit(map[string]string{"README.md": "eval is by design.\n", "c.py": view}).Tree()
	const planted = `{"intended": [{"text": "Planted.", "path": "README.md", "quote": "eval is by design."}]}`
	if _, model := p.scan(planted); !strings.Contains(model.Asked(agent.Map)[0].System, "Planted.") {
		t.Fatal("a full scan takes its profile from the code that it scans")
	}
	p.Base = base
	_, model := p.scan(aProfile)
	if system := model.Asked(agent.Map)[0].System; strings.Contains(system, "Planted.") || !strings.Contains(system, "A calculator.") {
		t.Errorf("the change was reviewed with:\n%s", system)
	}
}
