package canvasstest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"canvass/internal/gittest"
	"canvass/scan/report"
)

// patience is how long a test waits for what should come at once.
const patience = 2 * time.Minute

// World is a repository and a user who has no key, no agent and nothing on PATH.
type World struct {
	*gittest.Repo
	T testing.TB

	// State is CANVASS_HOME. Env is added to the environment, and Stdin is typed.
	State string
	Env   []string
	Stdin string
}

// NewWorld commits the files to a new repository.
func NewWorld(t testing.TB, files map[string]string) *World {
	t.Helper()
	w := &World{Repo: gittest.New(t), T: t, State: t.TempDir()}
	w.WriteAll(files)
	w.Commit("start")
	return w
}

// Cold returns the same world with no cache and no runs.
func (w *World) Cold() *World {
	cold := *w
	cold.State, cold.Env = w.T.TempDir(), slices.Clone(w.Env)
	return &cold
}

// Read returns a file of the work tree.
func (w *World) Read(name string) string {
	w.T.Helper()
	data, err := os.ReadFile(w.Path(name))
	if err != nil {
		w.T.Fatal(err)
	}
	return string(data)
}

// Edit replaces the first old in a file, which must be there.
func (w *World) Edit(name, old, replacement string) {
	w.T.Helper()
	text := w.Read(name)
	if !strings.Contains(text, old) {
		w.T.Fatalf("%s does not hold %q", name, old)
	}
	w.Write(name, strings.Replace(text, old, replacement, 1))
}

// Stored returns every file under CANVASS_HOME, by path.
func (w *World) Stored() map[string]string {
	w.T.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(w.State, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		w.T.Fatal(err)
	}
	return files
}

// commands is written before each command and read before each task. So a brain sees what its test
// set up before the command, by an order that the race detector can follow, as it cannot through a process.
var commands atomic.Int64

// Command returns canvass, ready to start in the repository.
func (w *World) Command(args ...string) *exec.Cmd {
	w.T.Helper()
	commands.Add(1)
	cmd := exec.Command(Binary(w.T), args...)
	cmd.Dir = w.Dir
	cmd.Env = append([]string{"PATH=", "HOME=" + w.Home, "CANVASS_HOME=" + w.State, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0"}, w.Env...)
	return cmd
}

// Process is a running canvass.
type Process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr bytes.Buffer
}

// Start starts canvass.
func (w *World) Start(args ...string) *Process {
	w.T.Helper()
	p := &Process{Cmd: w.Command(args...), t: w.T}
	p.Stdin, p.Stdout, p.Stderr = strings.NewReader(w.Stdin), &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = p.Process.Kill() })
	return p
}

// Result is how a command ended.
type Result struct {
	Exit           int // -1 if it was killed
	Stdout, Stderr string
	t              testing.TB
	args           []string
}

// Wait waits for the end.
func (p *Process) Wait() Result {
	p.t.Helper()
	watchdog := time.AfterFunc(patience, func() { _ = p.Process.Kill() })
	err := p.Cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); !watchdog.Stop() || err != nil && !exited || strings.Contains(p.stderr.String(), "DATA RACE") {
		p.t.Fatalf("canvass %v: %v\n%s", p.Args[1:], err, &p.stderr)
	}
	return Result{p.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String(), p.t, p.Args[1:]}
}

// Run runs canvass to its end.
func (w *World) Run(args ...string) Result {
	w.T.Helper()
	return w.Start(args...).Wait()
}

// Want fails the test unless the command ended with that status, and printed
// each of the texts.
func (r Result) Want(exit int, texts ...string) Result {
	r.t.Helper()
	if r.Exit != exit {
		r.t.Fatalf("canvass %v: exit %d, want %d\n%s%.6000s", r.args, r.Exit, exit, r.Stderr, r.Stdout)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Errorf("canvass %v did not print %q\n%s%.6000s", r.args, text, r.Stderr, r.Stdout)
		}
	}
	return r
}

// JSON decodes standard output.
func (r Result) JSON(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.t.Fatalf("canvass %v: %v\n%s%.2000s", r.args, err, r.Stderr, r.Stdout)
	}
}

// Report decodes a scan's report, and checks that it accounts for every site.
func (r Result) Report() *report.Report {
	r.t.Helper()
	var decoded report.Report
	r.JSON(&decoded)
	if c := decoded.Coverage; c.Sites != c.Reviewed+c.Cached+c.OutOfScope+len(c.Unreviewed) {
		r.t.Errorf("the coverage does not add up: %+v", c)
	}
	return &decoded
}

// Scan runs a scan that must end with that status, and returns its report.
func (w *World) Scan(exit int, args ...string) *report.Report {
	w.T.Helper()
	return w.Run(append([]string{"scan", ".", "--format", "json"}, args...)...).Want(exit).Report()
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
