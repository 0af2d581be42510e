package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/goccy/go-yaml"

	"canvass/internal/fakemodel"
	"canvass/internal/gittest"
)

const (
	testKey   = "model-key"
	testToken = "job-token"
)

type step struct {
	ID, Run string
	Env     map[string]string
}

// manifest is action.yml, whose own build and scan steps the tests run.
var manifest struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

var built string // a runner's temporary folder, after the build step

func stepNamed(id string) step {
	return manifest.Runs.Steps[slices.IndexFunc(manifest.Runs.Steps, func(s step) bool { return s.ID == id })]
}

func (s step) command(env ...string) *exec.Cmd {
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	cmd.Env = env
	return cmd
}

func TestMain(m *testing.M) {
	must := func(out []byte, err error) []byte {
		if err != nil {
			panic(fmt.Sprintf("%v\n%s", err, out))
		}
		return out
	}
	must(nil, yaml.Unmarshal(must(os.ReadFile("../action.yml")), &manifest))
	var err error
	built, err = os.MkdirTemp("", "canvass-action-")
	must(nil, err)
	must(stepNamed("build").command(append(os.Environ(), "GITHUB_ACTION_PATH=..", "RUNNER_TEMP="+built)...).CombinedOutput())
	must(exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(built, "canvass", "bin")+"/", "./canvass-gitlab").CombinedOutput())
	status := m.Run()
	_ = os.RemoveAll(built) // scratch files
	os.Exit(status)
}

// hub stands in for a platform, and for its runner.
type hub struct {
	*forge
	gitlab     bool
	api, model string
	calls      atomic.Int64
	severity   atomic.Value // of every finding
	headRepo   string
	caches     map[int]fstest.MapFS // by the pull request's number, or 0 for the default branch
}

const testScan = `goal: Find eval.
rules:
  - {id: eval, severity: high, ask: Is it safe, select: [{grep: '\b(eval|run)\(', glob: '*.py'}]}
`

// newHub is GitHub, with one open pull request.
func newHub(t *testing.T) *hub {
	t.Parallel()
	f := &forge{Repo: gittest.New(t), t: t, now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), pushers: []string{"maintainer"}}
	h := &hub{forge: f, headRepo: "acme/shop", caches: map[int]fstest.MapFS{}}
	h.WriteAll(map[string]string{
		".canvass/scans/security.yaml": testScan,
		"old.py":                       "def old():\n    return eval('1')\n",
	})
	h.Commit("start")
	h.open()
	h.severity.Store("high")
	mux := http.NewServeMux()
	f.serveGitHub(mux)
	f.serveGitLab(mux)
	api, model := httptest.NewServer(mux), fakemodel.Start(fakemodel.Messages, testKey, h.review)
	t.Cleanup(api.Close)
	t.Cleanup(model.Close)
	f.mu.Lock() // see [forge.await]
	t.Cleanup(f.mu.Unlock)
	h.api, h.model = api.URL, model.URL
	return h
}

func onBoth(t *testing.T, test func(h *hub)) {
	t.Parallel()
	for _, name := range []string{"github", "gitlab"} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			h.gitlab = name == "gitlab"
			test(h)
		})
	}
}

// review confirms every finding, and leaves out a site that has eval(shy).
func (h *hub) review(_ context.Context, request fakemodel.Request) fakemodel.Response {
	h.calls.Add(1)
	verdicts, order := []object{}, []string{}
	for _, id := range regexp.MustCompile(`(?m)^\{"id":"(\w+)"`).FindAllStringSubmatch(request.Prompt, -1) {
		verdicts, order = append(verdicts, object{"finding": id[1], "verdict": "confirmed", "reason": "Unguarded."}), append(order, id[1])
	}
	if len(order) == 0 {
		if strings.Contains(request.Prompt, "run(x)") && len(request.Turns) == 0 {
			return fakemodel.Response{Calls: []fakemodel.Call{{Tool: "read", Args: []byte(`{"path":"lib.py"}`)}}}
		}
		for _, site := range strings.Split(request.Prompt, "## Site ")[1:] {
			if id, text, _ := strings.Cut(site, "\n"); !strings.Contains(text, "eval(shy)") {
				verdicts = append(verdicts, object{"site": id, "findings": h.findingsIn(text)})
			}
		}
	}
	answer, _ := json.Marshal(object{"verdicts": verdicts, "summary": "Eval.", "order": order})
	return fakemodel.Response{Calls: []fakemodel.Call{{Tool: "submit", Args: answer}}}
}

// findingsIn finds eval(x…), delete(x), which no selector picks, run(x), which leads into lib.py, and the removal of check(x).
func (h *hub) findingsIn(site string) []object {
	findings := []object{}
	add := func(title, quote string, more object) {
		f := object{"rule": "eval", "severity": h.severity.Load(), "title": title, "detail": "It runs.", "quote": quote}
		maps.Copy(f, more)
		findings = append(findings, f)
	}
	code := regexp.MustCompile(`(?m)^-.*$`).ReplaceAllString(site, "") // without what a change removed
	if quote := regexp.MustCompile(`return eval\(x[^)\n]*\)`).FindString(code); quote != "" {
		add("Input reaches eval", quote, object{"suggestion": "return int(x)", "trace": []object{{"quote": quote, "note": "x is run."}}})
	}
	if strings.Contains(code, "y = x + 1") {
		add("Input reaches eval", "eval(y)", nil)
	} else if strings.Contains(code, "y = x") && strings.Contains(code, "return eval(y)") {
		add("Input reaches eval", "y = x\n    return eval(y)", object{"suggestion": "y = int(x)\n    return y"})
	}
	if strings.Contains(code, "delete(x)") {
		add("Anyone can delete", "delete(x)", object{"rule": "change"})
	}
	if strings.Contains(code, "run(x)") {
		add("Input reaches exec", "exec(code)", object{"path": "lib.py"})
	}
	if strings.Contains(site, "check(x)") && !strings.Contains(code, "check(x)") {
		add("A check is gone", "check(x)", nil)
	}
	return findings
}

// push adds a function to the pull request, and returns the event.
func (h *hub) push(file, body string) object {
	h.Write(file, "def f(x):\n    "+body+"\n")
	h.Commit("change " + file)
	h.pushed()
	return h.event("synchronize")
}

func (h *hub) event(action string) object {
	return object{"action": action, "pull_request": object{"number": h.number, "head": object{"sha": h.head, "repo": object{"full_name": h.headRepo}}}}
}

func (h *hub) label(name, sender string) object {
	h.labels = append(h.labels, name)
	event := h.event("labeled")
	event["label"], event["sender"] = object{"name": name}, object{"login": sender}
	return event
}

type with map[string]string

type ran struct {
	t            *testing.T
	ok           bool
	log, summary string
	outputs      map[string]string
}

// checkout is a clone of depth 2: of the default branch, or of the test merge.
func (h *hub) checkout(change bool) (clone *gittest.Repo, cacheKey int) {
	if !change {
		return h.Clone("--depth=2", "--branch=main"), 0
	}
	h.Git("checkout", "-qB", "checked-out", "main")
	h.Git("merge", "-q", "--no-ff", "-m", "test merge", h.branch)
	defer h.Git("checkout", "-q", h.branch)
	return h.Clone("--depth=2"), h.number
}

// withCache runs a job over the default branch's cache and its own, and saves only its own.
func (h *hub) withCache(cmd *exec.Cmd, dir string, key int) ran {
	h.t.Helper()
	restored, saved := fstest.MapFS{}, fstest.MapFS{}
	maps.Copy(restored, h.caches[0])
	maps.Copy(restored, h.caches[key])
	if err := os.CopyFS(dir, restored); err != nil {
		h.t.Fatal(err)
	}
	log, err := h.await(cmd)
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			saved[path] = &fstest.MapFile{Data: []byte(read(h.t, filepath.Join(dir, path)))}
		}
		return err
	})
	h.caches[key] = saved
	if len(h.invalid) > 0 {
		h.t.Fatalf("the platform rejected %q", h.invalid)
	}
	return ran{t: h.t, ok: err == nil, log: string(log), outputs: map[string]string{}}
}

// run runs the action's scan step, on a fresh runner.
func (h *hub) run(name string, event object, inputs with) ran {
	h.t.Helper()
	clone, key := h.checkout(name != "push")
	files, ref := gittest.Folder(h.t), "refs/heads/main"
	if key != 0 {
		ref = fmt.Sprintf("refs/pull/%d/merge", key)
	}
	payload, _ := json.Marshal(event)
	files.WriteAll(map[string]string{"event": string(payload), "output": "", "summary": ""})
	files.Symlink(filepath.Join(built, "canvass", "bin"), "canvass/bin")

	values := with{"api-key": testKey, "token": testToken}
	maps.Copy(values, inputs)
	scan := stepNamed("scan")
	cmd := scan.command("PATH=", "HOME="+h.Home, "RUNNER_TEMP="+files.Dir, "GITHUB_REPOSITORY=acme/shop", "GITHUB_API_URL="+h.api, "GITHUB_GRAPHQL_URL="+h.api+"/graphql",
		"GITHUB_REF="+ref, "GITHUB_SHA="+clone.Git("rev-parse", "HEAD"), "GITHUB_EVENT_NAME="+name, "GITHUB_EVENT_PATH="+files.Path("event"), "GITHUB_OUTPUT="+files.Path("output"), "GITHUB_STEP_SUMMARY="+files.Path("summary"))
	if values["api-key"] != "" {
		cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+h.model)
	}
	for variable, expression := range scan.Env {
		input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		value, given := values[input]
		if !given {
			value = manifest.Inputs[input].Default
		}
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	cmd.Dir = clone.Dir
	r := h.withCache(cmd, files.Path("canvass/results"), key)
	r.summary = read(h.t, files.Path("summary"))
	for line := range strings.Lines(read(h.t, files.Path("output"))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		r.outputs[name] = value
	}
	if left := clone.Git("status", "--porcelain"); left != "" {
		h.t.Errorf("the job wrote into the work tree: %s", left)
	}
	return r
}

// initialized returns a file that `canvass init` writes.
func (h *hub) initialized(platform, file string, into any) {
	h.t.Helper()
	text, known := written.Load(file)
	if !known {
		repo := gittest.New(h.t)
		cmd := exec.Command(filepath.Join(built, "canvass", "bin", "canvass"), "init", platform)
		cmd.Dir, cmd.Env = repo.Dir, []string{"PATH=", "HOME=" + repo.Home}
		if out, err := cmd.CombinedOutput(); err != nil {
			h.t.Fatalf("%v\n%s", err, out)
		}
		text, _ = written.LoadOrStore(file, read(h.t, repo.Path(file)))
	}
	if err := yaml.Unmarshal([]byte(text.(string)), into); err != nil {
		h.t.Fatal(err)
	}
}

var written sync.Map

// runOnGitLab runs the script of a job that `canvass init gitlab` writes, in a pipeline for merged results.
func (h *hub) runOnGitLab(change bool, env ...string) ran {
	h.t.Helper()
	var jobs map[string]struct {
		Variables map[string]string
		Script    []string
	}
	h.initialized("gitlab", ".gitlab/ci/canvass.yml", &jobs)
	clone, key := h.checkout(change)
	home, name := gittest.Folder(h.t), "canvass-default-branch"
	variables := []string{
		"PATH=" + filepath.Join(built, "canvass", "bin"), "HOME=" + home.Dir, "ANTHROPIC_API_KEY=" + testKey, "ANTHROPIC_BASE_URL=" + h.model,
		"GITLAB_CI=true", "CI_API_V4_URL=" + h.api + "/api/v4", "CI_PROJECT_ID=5", "CI_DEFAULT_BRANCH=main", "CANVASS_GITLAB_TOKEN=" + testToken,
		"CI_COMMIT_SHA=" + clone.Git("rev-parse", "HEAD"),
	}
	for name, value := range jobs[".canvass"].Variables {
		variables = append(variables, name+"="+value)
	}
	if change {
		name = "canvass-change"
		variables = append(variables, "CI_MERGE_REQUEST_IID="+strconv.Itoa(h.number), "CI_MERGE_REQUEST_EVENT_TYPE=merged_result", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+h.head)
	} else {
		variables = append(variables, "CI_COMMIT_BRANCH=main")
	}
	cmd := step{Run: strings.Join(jobs[name].Script, "\n") + " --output " + home.Path("report.json")}.command(append(variables, env...)...)
	cmd.Dir = clone.Dir
	r := h.withCache(cmd, clone.Path(jobs[".canvass"].Variables["CANVASS_CACHE"]), key)
	r.outputs["report"], r.outputs["quality"] = home.Path("report.json"), clone.Path("canvass-code-quality.json")
	r.outputs["outcome"] = string([]outcome{passed, failed, broken, incomplete}[cmd.ProcessState.ExitCode()])
	return r
}

// job runs the pull request's job, or the default branch's, on the hub's platform.
func (h *hub) job(change bool) ran {
	h.t.Helper()
	switch {
	case h.gitlab:
		return h.runOnGitLab(change)
	case change:
		return h.run(pullRequest, h.event("synchronize"), nil)
	}
	return h.run("push", object{}, nil)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// want checks whether the step passed, its outcome, and texts in its summary or log.
func (r ran) want(ok bool, want outcome, texts ...string) ran {
	r.t.Helper()
	if r.ok != ok || r.outputs["outcome"] != string(want) {
		r.t.Fatalf("passed: %t, outcome %q; want %t, %q\n%s", r.ok, r.outputs["outcome"], ok, want, r.log)
	}
	for _, text := range texts {
		if !strings.Contains(r.summary+r.log, text) {
			r.t.Errorf("no %q in\n%s\n%s", text, r.summary, r.log)
		}
	}
	return r
}
