package canvass_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"canvass"
	"canvass/internal/gittest"
)

// The tests run with no key, no agent on PATH, and a home of their own.
func TestMain(m *testing.M) {
	canvass.Init()
	home, err := os.MkdirTemp("", "canvass-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	os.Clearenv()
	if err := errors.Join(os.Setenv("HOME", home), os.Setenv("CANVASS_HOME", home)); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func TestEventsComeInOrderAndCanRefuseAScan(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("a.py", "def show(request):\n    return eval(request.args['q'])\n")
	var kinds []canvass.EventKind
	var refusal error
	options := canvass.ScanOptions{Path: repo.Dir, Settings: canvass.Settings{Agent: "none"}, OnEvent: func(event canvass.Event) error {
		if event.Kind != canvass.Progress {
			kinds = append(kinds, event.Kind)
		}
		if event.Kind == canvass.Estimated {
			return refusal
		}
		return nil
	}}
	dry, err := canvass.DryRun(t.Context(), options)
	if err != nil || len(dry.Sites) != 1 || dry.Estimate.Agents == 0 {
		t.Fatalf("the dry run is %+v, %v", dry, err)
	}
	all := []canvass.EventKind{canvass.Opened, canvass.Estimated, canvass.Started, canvass.Ended}
	kinds = nil
	if report, err := canvass.Scan(t.Context(), options); err != nil || len(report.Coverage.Unreviewed) != 1 || !slices.Equal(kinds, all) {
		t.Errorf("after the events %v, the report is %+v, %v", kinds, report, err)
	}
	kinds, refusal = nil, errors.New("too dear")
	if _, err := canvass.Scan(t.Context(), options); !errors.Is(err, refusal) || !slices.Equal(kinds, all[:2]) {
		t.Errorf("after the events %v, a refused scan ends with %v", kinds, err)
	}
}

func TestAScanCanBeNarrowed(t *testing.T) {
	const evals, unpickles = "def f(x):\n    return eval(x)\n", "def g(x):\n    return pickle.loads(x)\n"
	files := map[string]string{"a/x.py": evals, "a/y.py": unpickles, "b/x.py": evals, "c/x.py": evals}
	repo, folder := gittest.New(t), gittest.Folder(t)
	folder.WriteAll(files)
	repo.WriteAll(files)
	repo.Write("old/x.py", evals)
	repo.Commit("first")
	repo.Remove("old/x.py")
	_ = os.Remove(repo.Path("old")) // if it is still there
	repo.Write("new.py", evals)
	t.Chdir(filepath.Dir(repo.Dir))
	relative := filepath.Base(repo.Dir)
	for _, c := range []struct {
		options canvass.ScanOptions
		want    string
	}{
		{canvass.ScanOptions{Paths: []string{"b", "a/y.py"}}, "[a/y.py b/x.py]"},
		{canvass.ScanOptions{Path: repo.Path("a"), Paths: []string{"y.py", "../c", repo.Path("b")}}, "[a/y.py b/x.py c/x.py]"},
		{canvass.ScanOptions{Path: relative, Paths: []string{"b", "c"}}, "[b/x.py c/x.py]"},
		{canvass.ScanOptions{Path: folder.Dir, Paths: []string{"b", "c"}}, "[b/x.py c/x.py]"},
		{canvass.ScanOptions{Exclude: []string{"a/**", "new.py"}}, "[b/x.py c/x.py]"},
		{canvass.ScanOptions{Rules: []string{"deserialization"}}, "[a/y.py]"},
		{canvass.ScanOptions{Rev: "HEAD", Exclude: []string{"{a,b}/**"}}, "[c/x.py old/x.py]"},
		{canvass.ScanOptions{Rev: "HEAD", Paths: []string{"old", "b"}}, "[b/x.py old/x.py]"},
		{canvass.ScanOptions{Rev: "HEAD", Path: filepath.Join(relative, "old")}, "[old/x.py]"},
		{canvass.ScanOptions{Paths: []string{"b", "old"}}, "there is nothing at"},
		{canvass.ScanOptions{Paths: []string{"b", folder.Dir}}, "outside"},
		{canvass.ScanOptions{Rules: []string{"deserialisation"}}, "deserialization"},
		{canvass.ScanOptions{Exclude: []string{"*.py"}}, "leaves no file"},
		{canvass.ScanOptions{Rev: "nowhere"}, "nowhere"},
	} {
		c.options.Path, c.options.Agent = cmp.Or(c.options.Path, repo.Dir), "none"
		r, err := canvass.Scan(t.Context(), c.options)
		got := fmt.Sprint(err)
		if err == nil {
			var paths []string
			for _, place := range r.Coverage.Unreviewed {
				paths = append(paths, place.Path)
			}
			got = fmt.Sprint(slices.Sorted(slices.Values(paths)))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c.options, got, c.want)
		}
	}
}

func TestRunGivesAWorkflowsValue(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("sum.js", "export const meta = {name: 'sum', description: 'adds'}\nlog('adding')\nif (!args) throw new Error('no numbers')\nreturn args.a + args.b")
	var logged []string
	options := canvass.RunOptions{Path: repo.Dir, Workflow: "sum.js", Args: json.RawMessage(`{"a": 2, "b": 3}`), Settings: canvass.Settings{Agent: "none"}}
	options.OnEvent = func(event canvass.Event) error {
		if event.Kind == canvass.Notice {
			logged = append(logged, event.Text)
		}
		return nil
	}
	if value, err := canvass.Run(t.Context(), options); string(value) != "5" || err != nil || fmt.Sprint(logged) != "[adding]" {
		t.Errorf("it logged %q, and gave %s, %v", logged, value, err)
	}
	enough := errors.New("enough")
	stopping := options
	stopping.OnEvent = func(event canvass.Event) error {
		return map[canvass.EventKind]error{canvass.Notice: enough}[event.Kind]
	}
	if _, err := canvass.Run(t.Context(), stopping); !errors.Is(err, enough) {
		t.Errorf("a handler's error became %v", err)
	}
	options.Args = nil
	if _, err := canvass.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "no numbers") {
		t.Errorf("a script that throws ends with %v", err)
	}
}
