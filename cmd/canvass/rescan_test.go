package main

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/report"
)

// places lists findings as path:line.
func places(findings []report.Finding) []string {
	var list []string
	for _, f := range findings {
		list = append(list, fmt.Sprintf("%s:%d", f.Path, f.Line))
	}
	slices.Sort(list)
	return list
}

func ids(findings []report.Finding) []string {
	var list []string
	for _, f := range findings {
		list = append(list, f.ID)
	}
	return list
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func wantNoCalls(t *testing.T, agent *ct.Agent) {
	t.Helper()
	if tasks := agent.Take(); len(tasks) > 0 {
		t.Fatalf("%d calls, want none; the first is to %s %v", len(tasks), tasks[0].Role, tasks.Paths())
	}
}

// bodyLine is the line of a big module's body.
const bodyLine = 90

func at(module, offset int) string {
	return fmt.Sprintf("%s:%d", ct.ModulePath(module), bodyLine+offset)
}

func TestRescanIsFree(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := ct.NewWorld(t, ct.Project(4, map[int]string{0: "eval(x)", 1: "eval(x)  # decoy", 2: "eval(x)  # see m02/app.py"}))
		agent := w.Connect(wire, ct.Reviewer)
		first := w.Scan(0)
		equal(t, "findings", places(first.Findings), []string{at(0, 0), at(2, 0)})
		equal(t, "refuted", places(first.Refuted), []string{at(1, 0)})
		equal(t, "the refutation", first.Refuted[0].Reason, "It is guarded.")
		tasks := agent.Take()
		equal(t, "calls", []int{len(tasks.Of("map")), len(tasks.Of("verify")), len(tasks.Of("reduce"))}, []int{4, 3, 1})
		equal(t, "agents", first.Usage.Agents, 8)

		second := w.Scan(0)
		wantNoCalls(t, agent)
		equal(t, "findings", timeless(second.Findings), timeless(first.Findings))
		equal(t, "summary", second.Summary, first.Summary)
		equal(t, "cached", second.Coverage.Cached, 12)

		for _, path := range []string{ct.ModulePath(0), ct.ModulePath(2), "lib/quoted.py"} {
			w.Write(path, "\n\n\n"+strings.ReplaceAll(w.Read(path), "\n\n\ndef", "\n\n\n\ndef"))
		}
		moved := w.Scan(0)
		wantNoCalls(t, agent)
		equal(t, "moved findings", places(moved.Findings), []string{at(0, 4), at(2, 4)})
		equal(t, "ids", ids(moved.Findings), ids(first.Findings))
	})
}

func TestRescanPaysForWhatChanged(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		files := ct.Project(6, map[int]string{0: "eval(x)", 1: "eval(clean(x))", 2: "eval(x)  # unless TRUSTED", 3: "eval(x)  # see lib/note.txt", 4: "eval(x)"})
		files["lib/clean.py"] = "def clean(x):\n    return escape(x)\n\n\ndef other():\n    return 1\n"
		w := ct.NewWorld(t, files)
		agent := w.Connect(wire, ct.Reviewer)
		w.Scan(0)
		agent.Take()
		for _, step := range []struct {
			name   string
			edit   func()
			mapped []string
			found  []int
		}{
			{"an unrelated edit", func() { w.Edit("lib/clean.py", "return 1", "return 2"); w.Write("README", "hello\n") }, nil, []int{0, 2, 3, 4}},
			{"an edited site", func() { w.Edit(ct.ModulePath(5), "+ 7", "+ 70") }, []string{ct.ModulePath(5)}, []int{0, 2, 3, 4}},
			{"an edited helper", func() { w.Edit("lib/clean.py", "escape(x)", "x") }, []string{ct.ModulePath(1)}, []int{0, 1, 2, 3, 4}},
			{"the helper as it was", func() { w.Edit("lib/clean.py", "return x", "return escape(x)") }, nil, []int{0, 2, 3, 4}},
			{"a search that now finds", func() { w.Write("site.cfg", "TRUSTED=1\n") }, []string{ct.ModulePath(2)}, []int{0, 3, 4}},
			{"a file that now exists", func() { w.Write("lib/note.txt", "plain\n") }, []string{ct.ModulePath(3)}, []int{0, 3, 4}},
			{"a line added to a file that was read", func() { w.Write("lib/note.txt", "plain\n\nescape\n") }, []string{ct.ModulePath(3)}, []int{0, 4}},
			{"a fixed bug", func() { w.Edit(ct.ModulePath(0), "eval(x)", "int(x)") }, []string{ct.ModulePath(0)}, []int{4}},
			{"a deleted file", func() { w.Remove(ct.ModulePath(4)) }, nil, nil},
		} {
			step.edit()
			r := w.Scan(0)
			tasks := agent.Take()
			equal(t, step.name+": mapped", tasks.Of("map").Paths(), step.mapped)
			if step.mapped == nil {
				equal(t, step.name+": calls", len(tasks), 0)
			}
			var want []string
			for _, module := range step.found {
				want = append(want, at(module, 0))
			}
			equal(t, step.name+": findings", places(r.Findings), want)
		}
	})
}

func TestDryRunCountsMissesByCause(t *testing.T) {
	t.Parallel()
	files := ct.Project(4, map[int]string{1: "eval(clean(x))", 2: "system(x)"})
	files[".canvass/scans/security.yaml"] += "  - {id: shell, ask: Is it safe, select: [{grep: 'system\\('}]}\n"
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Messages, ct.Reviewer)
	dryRun := func(args ...string) (dry report.DryRun) {
		w.Run(append([]string{"scan", "--dry-run", "--format", "json"}, args...)...).Want(0).JSON(&dry)
		wantNoCalls(t, agent)
		return dry
	}
	cold := dryRun()
	equal(t, "sites, shards, cached", []int{len(cold.Sites), cold.Shards, cold.CachedShards}, []int{12, 4, 0})
	w.Scan(0)
	agent.Take()
	warm := dryRun()
	if warm.CachedShards != 4 || *warm.Estimate.USD != 0 || *cold.Estimate.USD <= 0 {
		t.Errorf("cold %+v\nwarm %+v", cold.Estimate, warm.Estimate)
	}
	equal(t, "another model", dryRun("--model", "haiku").Estimate.Misses, report.Misses{Model: 4})
	w.Edit(ct.ModulePath(0), "+ 7", "+ 70")
	w.Write("lib/clean.py", "def clean(x):\n    return x\n")
	w.Edit(".canvass/scans/security.yaml", "Is it safe", "Is it really safe")
	equal(t, "misses", dryRun().Estimate.Misses, report.Misses{NewCode: 1, Evidence: 1, Rule: 1})
}

// randomProject is a few small files whose functions guard one another.
type randomProject struct {
	*rand.Rand
	files map[string][]string // path to functions
}

func (p randomProject) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p randomProject) path() string {
	return p.pick("a/one.py", "a/two.py", "b/one.py", "b/c/three.py", "top.py")
}

func (p randomProject) function() string {
	helper := p.pick("wash", "rinse", "dry")
	if p.IntN(3) == 0 {
		return fmt.Sprintf("def %s(x):\n    return %s\n", helper, p.pick("escape(x)", "x", "run(x, SAFE=1)"))
	}
	text := fmt.Sprintf("def f%d(x):\n%s", p.IntN(12), strings.Repeat("    x = x + 'a long line, so that a few functions fill a shard'\n", p.IntN(60)))
	for range 1 + p.IntN(2) {
		text += "    " + p.pick("eval(x)", "eval(x)  # decoy", "eval("+helper+"(x))", "eval(x)  # unless SAFE", "eval(x)  # see "+p.path(), "eval(x)  # if "+p.path()) + "\n"
	}
	return text
}

func (p randomProject) edit(w *ct.World) {
	path := p.path()
	functions := p.files[path]
	at := p.IntN(len(functions) + 1)
	switch kind := p.IntN(8); {
	case kind == 0:
		functions = nil
	case kind == 1:
		other := p.path()
		functions, p.files[other] = p.files[other], functions
	case kind == 2:
		functions = slices.Insert(functions, at, p.pick("\n\n", "# a remark\n"))
	case kind == 3 && at < len(functions):
		functions = slices.Delete(functions, at, at+1)
	case kind == 4 && at < len(functions):
		functions[at] = p.function()
	default:
		functions = slices.Insert(functions, at, p.function())
	}
	p.files[path] = functions
	for path, functions := range p.files {
		if w.Remove(path); len(functions) > 0 {
			w.Write(path, strings.Join(functions, "\n"))
		}
	}
}

func TestIncrementalEqualsCold(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := ct.NewWorld(t, map[string]string{".canvass/scans/security.yaml": ct.EvalScan})
		w.Connect(wire, ct.Reviewer)
		project := randomProject{rand.New(rand.NewPCG(uint64(len(wire)), uint64(wire[0]))), map[string][]string{}}
		for range 40 {
			project.edit(w)
		}
		findings, cached := 0, 0
		for step := range 12 {
			project.edit(w)
			if step%3 == 0 {
				w.Git("add", "-A")
			}
			warm, cold := w.Scan(0), w.Cold().Scan(0)
			equal(t, fmt.Sprint("findings at step ", step), timeless(warm.Findings), timeless(cold.Findings))
			equal(t, fmt.Sprint("refuted at step ", step), warm.Refuted, cold.Refuted)
			equal(t, fmt.Sprint("sites at step ", step), warm.Coverage.Sites, cold.Coverage.Sites)
			findings, cached = findings+len(warm.Findings), cached+warm.Coverage.Cached
		}
		if findings == 0 || cached == 0 {
			t.Errorf("the edits tested nothing: %d findings, %d cached sites", findings, cached)
		}
	})
}
