package scan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/history"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const skimming = `{goal: Find bugs., skim: Decisions about access., changes: true, rules: [{id: eval, severity: high, ask: "Is it safe?", select: [{grep: 'eval\('}]}]}`

type skimmed struct{ ID, Path, Text string }

func blocksIn(tasks ...agent.Task) (all []skimmed) {
	for _, task := range tasks {
		var input struct{ Blocks []skimmed }
		_ = json.Unmarshal(task.Input, &input)
		all = append(all, input.Blocks...)
	}
	return all
}

// rater gives a block the digit that follows "risk" in it, or 0, and leaves out one that says "shy".
func rater() *scantest.Agent {
	return &scantest.Agent{Flag: "bug(", Answer: func(task agent.Task) string {
		if task.Role != agent.Skim {
			return ""
		}
		var ratings []string
		for _, b := range blocksIn(task) {
			_, after, _ := strings.Cut(b.Text+"risk0", "risk")
			if !strings.Contains(b.Text, "shy") {
				ratings = append(ratings, fmt.Sprintf(`{"block":%q,"rating":%s,"why":"Check the owner."}`, b.ID, after[:1]))
			}
		}
		return `{"ratings":[` + strings.Join(ratings, ",") + `]}`
	}}
}

func function(name, body string) string { return "def " + name + "(x):\n    " + body + "\n\n\n" }

// bulky is a function that is most of a shard, and of a piece.
func bulky(name, body string) string {
	var text strings.Builder
	for part := range 3 {
		text.WriteString(function(fmt.Sprint(name, "_", part), strings.Repeat("x = x + 1234567890 + 1234567890 + 1234567890\n    ", 70)+body))
	}
	return text.String()
}

type skimWorld struct {
	*scantest.Repo
	Options
	t *testing.T
}

func newSkimWorld(t *testing.T, files map[string]string) *skimWorld {
	w := &skimWorld{Repo: scantest.NewRepo(t), t: t}
	w.Options = Options{Skim: true, Scans: []*rules.Scan{scantest.Scan(t, skimming)}, MemoDir: t.TempDir()}
	w.commit(files)
	return w
}

func (w *skimWorld) commit(files map[string]string) {
	w.Head = w.Commit(files).Tree()
	w.Options.Repo = w.Repo.Repo
}

func (w *skimWorld) scan() (*report.Report, *scantest.Agent) {
	w.t.Helper()
	model := rater()
	r := scantest.Must(Run(w.t.Context(), w.Run(model), w.Options))(w.t)
	if s := r.Coverage.Source; s.Bytes == 0 || s.Reviewed+s.Skimmed+s.Unread != s.Bytes {
		w.t.Errorf("the source does not add up: %+v", s)
	}
	return r, model
}

func TestTheSkimAddsSitesAndRemovesNone(t *testing.T) {
	w := newSkimWorld(t, map[string]string{
		"a.py":      "# A licence.\n\nimport os\n\n\n" + function("may", "return bug(risk2)") + function("add", "return bug(risk1)") + function("run", "return eval(bug(x))"),
		"README.md": "risk3\n",
	})
	r, model := w.scan()
	if blocks := blocksIn(model.Asked(agent.Skim)...); len(blocks) != 3 || !strings.Contains(model.Asked(agent.Skim)[0].Prompt, "import os") {
		t.Errorf("the skim was given %q", blocks)
	}
	if !r.Whole || len(r.Findings) != 2 || r.Coverage.Reviewed != 2 || r.Coverage.Source.Unread != 0 || r.Coverage.Source.Skimmed == 0 {
		t.Errorf("the findings are %+v, and the coverage %+v", r.Findings, r.Coverage)
	}
	told := slices.DeleteFunc(model.Asked(agent.Map), func(task agent.Task) bool { return !strings.Contains(task.Prompt, "Check the owner.") })
	if len(told) != 1 || !strings.Contains(told[0].Prompt, "def may") {
		t.Errorf("%d reviewers were told why", len(told))
	}
	if r, model = w.scan(); len(model.Asked(agent.Skim))+len(model.Asked(agent.Map)) != 0 || r.Coverage.Cached != 2 {
		t.Errorf("a second scan asked again: %+v", r.Coverage)
	}
	w.Skim = false
	if r, model = w.scan(); len(model.Asked(agent.Map)) != 0 || r.Coverage.Source.Skim != report.SkimOff || r.Coverage.Source.Skimmed != 0 {
		t.Errorf("with no skim, the coverage is %+v", r.Coverage)
	}
}

func TestARatingIsKeptByTheBlocksText(t *testing.T) {
	one, two := function("one", "return risk2"), function("two", "return 2")
	w := newSkimWorld(t, map[string]string{"a/a.py": one + two + function("three", "return 3"), "a/stays.py": "x = 1\n"})
	w.scan()
	w.commit(map[string]string{"a/a.py": "", "b/moved.py": "import os\n\n\n" + two + one + function("three", "return 4")})
	if _, model := w.scan(); len(blocksIn(model.Asked(agent.Skim)...)) != 1 {
		t.Errorf("one edit had these skimmed: %q", blocksIn(model.Asked(agent.Skim)...))
	}
}

func TestAnUnratedBlockMakesTheScanIncomplete(t *testing.T) {
	w := newSkimWorld(t, map[string]string{"a.py": function("one", "return shy"), "b.py": function("two", "return risk9"), "c.py": function("three", "return bug(risk3)")})
	r, _ := w.scan()
	if r.Complete || len(r.Coverage.Unrated) != 2 || len(r.Findings) != 1 || r.Coverage.Source.Unread == 0 {
		t.Errorf("complete is %t, with %d findings and the coverage %+v", r.Complete, len(r.Findings), r.Coverage)
	}
}

func TestAChangeSkimsOnlyWhatItTouches(t *testing.T) {
	old := function("old", "return bug(risk2)")
	w := newSkimWorld(t, map[string]string{"a.py": old + function("edited", "return 1"), "b.py": function("far", "return bug(risk3) + eval(x)")})
	w.Base = w.Head
	w.commit(map[string]string{"a.py": old + function("edited", "return bug(risk2) + 1")})
	dry := scantest.Must(DryRun(t.Context(), w.Run(rater()), w.Options))(t)
	if len(dry.Sites) != 1 || dry.Sites[0].Path != "a.py" {
		t.Errorf("the dry run lists %+v", dry.Sites)
	}
	r, model := w.scan()
	if blocks := blocksIn(model.Asked(agent.Skim)...); len(blocks) != 1 || !r.Complete || len(r.Gate.Failing) != 1 {
		t.Errorf("it skimmed %q, and the gate is %+v", blocks, r.Gate)
	}
}

func TestUnderACapTheSkimTakesAThirdAndTheRiskiestGoFirst(t *testing.T) {
	files := map[string]string{}
	for i := range 12 {
		files[fmt.Sprintf("m%02d/a.py", i)] = bulky(fmt.Sprint("m", i), fmt.Sprintf("return eval(risk%d)", map[int]int{1: 3}[i]))
	}
	w, model := newSkimWorld(t, files), rater()
	capped := func(agents int) *runtime.Run {
		return w.RunWith(runtime.Config{Backend: model, Jobs: 1, Caps: runtime.DefaultCaps.Set(runtime.Budget{Agents: &agents})})
	}
	r := scantest.Must(Run(t.Context(), capped(9), w.Options))(t)
	if skims, maps := model.Asked(agent.Skim), model.Asked(agent.Map); len(skims) != 3 || len(maps) != 6 || !strings.Contains(maps[0].Prompt, "risk3") || r.Complete {
		t.Fatalf("there were %d skims and %d reviews", len(skims), len(maps))
	}
	if left := r.Coverage.Unreviewed; left[0].Rating != nil || *left[len(left)-1].Rating != 0 || len(r.Coverage.Unrated) == 0 {
		t.Errorf("what is left is %+v", left)
	}
	// The skim needs more than a third of this, and gets it once no site waits.
	if r = scantest.Must(Run(t.Context(), capped(13), w.Options))(t); !r.Whole || r.Coverage.Reviewed != 18 {
		t.Errorf("the rest left the coverage %+v", r.Coverage)
	}
}

func TestSkimsThatWereRefusedCountAgainstNoCap(t *testing.T) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("m%02d/a.py", i)] = bulky(fmt.Sprint("m", i), "return eval(x)")
	}
	w, model := newSkimWorld(t, files), rater()
	run := w.RunWith(runtime.Config{Backend: model, Jobs: 16, Caps: runtime.DefaultCaps.Set(runtime.Budget{Agents: new(6)})})
	scantest.Must(Run(t.Context(), run, w.Options))(t)
	if skims, maps := len(model.Asked(agent.Skim)), len(model.Asked(agent.Map)); skims != 2 || maps != 4 {
		t.Errorf("there were %d skims and %d reviews", skims, maps)
	}
}

func TestPartsShareTheSkim(t *testing.T) {
	files := map[string]string{}
	for i := range 70 {
		files[fmt.Sprintf("m%02d/a.py", i)] = bulky(fmt.Sprint("m", i), "return 0") + function(fmt.Sprint("may", i), "return risk2")
	}
	w, blocks := newSkimWorld(t, files), 0
	for i := 1; i <= 2; i++ {
		w.Part = Part{i, 2}
		r, model := w.scan()
		given := len(blocksIn(model.Asked(agent.Skim)...))
		if blocks += given; given == 0 || !r.Complete {
			t.Errorf("part %d skimmed %d blocks, and left the coverage %+v", i, given, r.Coverage)
		}
	}
	w.Part = Part{}
	if r, model := w.scan(); blocks != 280 || len(model.Asked(agent.Skim))+len(model.Asked(agent.Map)) != 0 || r.Coverage.Cached != 70 {
		t.Errorf("the parts skimmed %d blocks, and the whole has the coverage %+v", blocks, r.Coverage)
	}
}

func TestABlockWithAFindingStaysASite(t *testing.T) {
	w := newSkimWorld(t, map[string]string{"a.py": function("may", "risk2\n    return bug(x)") + function("other", "return 1")})
	first, _ := w.scan()
	w.commit(map[string]string{"a.py": function("may", "risk0\n    return bug(x)") + function("other", "return 1")})
	if r, _ := w.scan(); len(r.Findings) != 1 || r.Findings[0].ID != first.Findings[0].ID || r.Coverage.Sites != 1 {
		t.Errorf("a lower rating left the findings %+v", r.Findings)
	}
	w.commit(map[string]string{"a.py": function("may", "return 2") + function("other", "return 1")})
	if r, _ := w.scan(); r.Coverage.Sites != 0 {
		t.Errorf("once it is mended, the coverage is %+v", r.Coverage)
	}
}

func TestAFindingDoesNotMakeASiteOfItsNamesake(t *testing.T) {
	w := newSkimWorld(t, map[string]string{"a.py": function("may", "risk2\n    return bug(x)") + function("may", "risk0\n    return bug(x)")})
	w.scan()
	if r, model := w.scan(); len(model.Asked(agent.Map)) != 0 || len(r.Findings) != 1 {
		t.Errorf("with nothing changed, %d reviews gave %+v", len(model.Asked(agent.Map)), r.Findings)
	}
}

func TestOnePartsRatingPicksAllOfALongFunction(t *testing.T) {
	var body strings.Builder
	for i := range 700 {
		fmt.Fprintf(&body, "x = x + %d + 1234567890 + 1234567890\n    ", i)
	}
	w := newSkimWorld(t, map[string]string{"a.py": function("long", "bug(x)\n    "+body.String()+"return risk2")})
	if r, _ := w.scan(); len(r.Findings) != 1 || r.Coverage.Reviewed < 2 {
		t.Errorf("the coverage is %+v", r.Coverage)
	}
}

func TestLaterPassesRepeatTheHighestAndUniteTheirFindings(t *testing.T) {
	w := newSkimWorld(t, map[string]string{"a.py": function("high", "bug(risk3)\n    return eval(late(x))") + function("low", "return late(risk2)")})
	w.scan()
	w.Passes = 3
	model := rater()
	model.Flag = "("
	r := scantest.Must(Run(t.Context(), w.Run(model), w.Options))(t)
	maps := model.Asked(agent.Map)
	if len(maps) != 2 || strings.Contains(maps[0].Prompt, "def low") || len(r.Findings) != 3 || r.Coverage.Sites != 2 || !r.Whole {
		t.Fatalf("%d more reviews made %d findings, with the coverage %+v", len(maps), len(r.Findings), r.Coverage)
	}
	if _, model = w.scan(); len(model.Asked(agent.Map)) != 0 {
		t.Error("the passes were not cached")
	}
}

// brokenSkim fails every task of the skim, and with everywhere the others too.
type brokenSkim struct {
	*scantest.Agent
	failure    *agent.Error
	everywhere bool
	inReviews  bool // and not in the skim
}

func (b *brokenSkim) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	broken := task.Role == agent.Skim
	if b.inReviews {
		broken = task.Role == agent.Map && task.Model.Name == "small"
	}
	if !broken && !b.everywhere {
		return b.Agent.Run(ctx, task, session)
	}
	return b.failure
}

func TestWhatTheSkimsModelCannotReviewGoesToTheUsualOne(t *testing.T) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("m%02d/a.py", i)] = bulky(fmt.Sprint("m", i), "return eval(x)")
	}
	for _, failure := range []*agent.Error{nil, {Kind: agent.Other}, {Kind: agent.Refusal}, {Kind: agent.NoModel}, {Kind: agent.Auth}, {Kind: agent.Quota}} {
		w, model := newSkimWorld(t, files), agent.Backend(rater())
		w.Scans = []*rules.Scan{scantest.Scan(t, "{extend: security}")}
		want := "; small reviewed 90 sites rated 0"
		if failure != nil {
			model, want = &brokenSkim{Agent: rater(), failure: failure, inReviews: true}, ""
		}
		run := w.RunWith(runtime.Config{Backend: model, RoleModels: map[agent.Role]agent.Model{agent.Skim: {Name: "small"}}})
		r := scantest.Must(Run(t.Context(), run, w.Options))(t)
		if text := r.Coverage.Source.Text(); !r.Whole || !strings.HasSuffix(text, want) || strings.Contains(text, "small") != (failure == nil) {
			t.Errorf("after %v, whole is %t, with the source %q and the notices %q", failure, r.Whole, text, r.Notices)
		}
	}
}

func TestFailedReviewsByTheSkimsModelDoNotUseUpACap(t *testing.T) {
	files := map[string]string{}
	for i := range 12 {
		files[fmt.Sprintf("m%02d/a.py", i)] = bulky(fmt.Sprint("m", i), "return eval(x)")
	}
	w := newSkimWorld(t, files)
	w.Scans = []*rules.Scan{scantest.Scan(t, "{extend: security}")}
	config := runtime.Config{RoleModels: map[agent.Role]agent.Model{agent.Skim: {Name: "small"}}}
	config.Backend = &scantest.Agent{Answer: func(task agent.Task) string { return cmp.Or(rater().Answer(task), "{}") }} // it only rates
	scantest.Must(Run(t.Context(), w.RunWith(config), w.Options))(t)
	model := &brokenSkim{Agent: rater(), failure: &agent.Error{Kind: agent.Refusal}, inReviews: true}
	config.Backend, config.Caps = model, runtime.DefaultCaps.Set(runtime.Budget{Agents: new(4)})
	scantest.Must(Run(t.Context(), w.RunWith(config), w.Options))(t)
	if skims, maps := len(model.Asked(agent.Skim)), len(model.Asked(agent.Map)); skims != 0 || maps != 3 {
		t.Errorf("there were %d skims, and %d reviews by the usual model", skims, maps)
	}
}

func TestAMissByTheSkimsModelFixesNothing(t *testing.T) {
	w, store := newSkimWorld(t, map[string]string{"a.py": function("run", "return eval(bug(x))")}), cache.Open(t.TempDir())
	w.Scans, w.NoNotes = []*rules.Scan{scantest.Scan(t, "{extend: security}")}, true
	for _, small := range []string{"", "small"} {
		model := rater()
		if small != "" {
			model.Flag = ""
		}
		w.History = scantest.Must(history.Open(store, w.Options.Repo, history.Branch{Name: "main", MayRewind: true}))(t)
		run := w.RunWith(runtime.Config{Backend: model, Model: agent.Model{Name: "large" + small}, RoleModels: map[agent.Role]agent.Model{agent.Skim: {Name: small}}})
		if r := scantest.Must(Run(t.Context(), run, w.Options))(t); len(r.Fixed) > 0 || len(r.Findings)+r.Coverage.Source.SmallSites != 1 {
			t.Errorf("with the small model %q, %d findings stand and %d are fixed", small, len(r.Findings), len(r.Fixed))
		}
	}
}

func TestASkimThatFailsStopsOnlyItself(t *testing.T) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("m%02d/a.py", i)] = bulky(fmt.Sprint("m", i), "return 0") + function("run", fmt.Sprintf("return eval(bug(%d))", i))
	}
	for _, failure := range []agent.Error{
		{Kind: agent.Other}, {Kind: agent.Transient}, {Kind: agent.RateLimited}, {Kind: agent.TimedOut}, {Kind: agent.Invalid}, {Kind: agent.Refusal},
		{Kind: agent.TooLong, Overflow: true}, {Kind: agent.NoModel}, {Kind: agent.Auth}, {Kind: agent.Quota},
	} {
		t.Run(string(failure.Kind), func(t *testing.T) {
			failure.Message = "it broke; check --model"
			w, model := newSkimWorld(t, files), &brokenSkim{Agent: rater(), failure: &failure}
			r := scantest.Must(Run(t.Context(), w.RunWith(runtime.Config{Backend: model}), w.Options))(t)
			if c := r.Coverage; r.Complete || c.Reviewed != 30 || len(r.Findings) != 30 || len(c.Unrated) != 30 {
				t.Fatalf("complete is %t, with %d sites reviewed, %d files unrated and the notices %q", r.Complete, c.Reviewed, len(c.Unrated), r.Notices)
			}
			if reason := r.Coverage.Unrated[0].Reason; !strings.Contains(reason, "it broke; check --skim-model") || len(r.Notices) != 1 || !strings.Contains(r.Notices[0], "--skim off") {
				t.Errorf("the reason is %q, and the notices are %q", reason, r.Notices)
			}
			if r, model := w.scan(); !r.Whole || len(model.Asked(agent.Map)) != 0 {
				t.Errorf("a skim that works left the coverage %+v", r.Coverage)
			}
		})
	}
	w, model := newSkimWorld(t, files), &brokenSkim{Agent: rater(), failure: agent.Errorf(agent.Auth, "wrong key"), everywhere: true}
	r := scantest.Must(Run(t.Context(), w.RunWith(runtime.Config{Backend: model}), w.Options))(t)
	if len(r.Notices) != 1 || !strings.Contains(r.Notices[0], "stopped early") {
		t.Errorf("a wrong key gave the notices %q", r.Notices)
	}
}

func TestOnlyASecurityScanSpeaksOfVulnerabilities(t *testing.T) {
	w := newSkimWorld(t, map[string]string{"a.py": function("run", "return eval(x)") + function("other", "return 1")})
	w.Skim = false
	note := func(yaml string) string {
		w.Scans = []*rules.Scan{scantest.Scan(t, yaml)}
		return scantest.Must(DryRun(t.Context(), w.Run(rater()), w.Options))(t).Coverage.Source.Warning()
	}
	for yaml, want := range map[string]string{
		"extend: security":   "No skim ran. In real projects, about half",
		skimming:             "No skim ran. Give --skim on",
		scantest.Evals:       "No skim ran. Say in the scan's file",
		"extend: deprecated": "",
		"{goal: g, rules: [{id: no-eval, exact: No., select: [{grep: eval}]}]}": "",
	} {
		if got := note(yaml); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q", yaml, got)
		}
	}
	w.Base = w.Head
	w.commit(map[string]string{"b.py": function("added", "return 2")})
	if got := note("extend: security"); got != "" {
		t.Errorf("a change, all of which is reviewed, got %q", got)
	}
}
