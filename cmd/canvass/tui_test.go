package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
)

// terminal is the viewer in a tmux server of its own.
type terminal struct {
	t         testing.TB
	w         *ct.World
	tmux, dir string
}

// openViewer starts `canvass tui` at 80×24. Its EDITOR is named vi; it notes its
// arguments, and saves what [terminal.willSave] has given it.
func openViewer(w *ct.World, args ...string) *terminal {
	w.T.Helper()
	tmux := os.Getenv("CANVASS_TEST_TMUX")
	if tmux == "" {
		w.T.Skip(".ci/tui runs this, in tmux")
	}
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		w.T.Fatal(err)
	}
	v := &terminal{w.T, w, tmux, dir}
	w.T.Cleanup(func() {
		_ = v.command("kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	v.write("vi", "#!/bin/sh\ncd "+dir+"\nprintf '%s\\n' \"$@\" >args\n[ ! -f save ] || { /bin/cp \"$1\" opened; /bin/mv save \"$1\"; }\n")
	v.write("conf", "set -g status off\nset -s escape-time 0\nset -g default-terminal screen-256color\n")
	v.run(append([]string{"-f", filepath.Join(dir, "conf"), "new-session", "-d", "-x", "80", "-y", "24",
		"/bin/sh", "-c", `PATH= "$@"; echo "exit status $?"; read -r _`, "sh", ct.Binary(w.T), "tui"}, args...)...)
	return v
}

func (v *terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command(v.tmux, append([]string{"-u", "-S", filepath.Join(v.dir, "socket")}, args...)...)
	cmd.Dir, cmd.Env = v.w.Dir, append(v.w.Command().Env, "LANG=C.UTF-8", "EDITOR="+filepath.Join(v.dir, "vi"))
	return cmd
}

func (v *terminal) run(args ...string) string {
	v.t.Helper()
	out, err := v.command(args...).CombinedOutput()
	if err != nil {
		v.t.Fatalf("tmux %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (v *terminal) write(name, text string) {
	v.t.Helper()
	if err := os.WriteFile(filepath.Join(v.dir, name), []byte(text), 0o700); err != nil {
		v.t.Fatal(err)
	}
}

func (v *terminal) willSave(text string) *terminal {
	v.write("save", text)
	return v
}

func (v *terminal) editorFile(name string) string {
	data, _ := os.ReadFile(filepath.Join(v.dir, name))
	return string(data)
}

func (v *terminal) press(keys ...string) *terminal {
	v.t.Helper()
	v.run(append([]string{"send-keys"}, keys...)...)
	return v
}

func (v *terminal) resize(width, height int) *terminal {
	v.t.Helper()
	v.run("resize-window", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height))
	return v
}

// sees waits until the screen shows all of the texts. One that starts with ! must be gone.
func (v *terminal) sees(texts ...string) *terminal {
	v.t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for i := 0; i < len(texts); {
		screen := v.run("capture-pane", "-p")
		for i = 0; i < len(texts); i++ {
			if text, gone := strings.CutPrefix(texts[i], "!"); strings.Contains(screen, text) == gone {
				if time.Now().After(deadline) {
					v.t.Fatalf("waited in vain for %q:\n%s", texts[i], screen)
				}
				time.Sleep(20 * time.Millisecond)
				break
			}
		}
	}
	return v
}

func TestViewerNeedsATerminal(t *testing.T) {
	t.Parallel()
	ct.NewWorld(t, map[string]string{"a": ""}).Run("tui").Want(2, "needs a terminal")
}

func TestViewerFollowsALiveRun(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"lib.py": "x = 1\n", "flow.js": scriptHead + `
		phase('Read'); await agent('first \x1b]2;taken\x07\x1b[2J\n2\n3\n4\n5\n6\nthe last line', { label: 'reader' })
		phase('Write'); return agent('second', { label: 'writer' })`})
	answers := make(chan string)
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		task.Call("grep", ct.Args{"pattern": "needle"})
		select {
		case answer := <-answers:
			return ct.Answer{Prose: answer}
		case <-task.Done:
			return ct.Answer{Stall: true}
		}
	})
	v := openViewer(w).sees("No runs yet")
	run := w.Start("run", "flow.js")
	v.sees("● running", "flow").press("Enter").sees("Phases", "reader", "needle")
	v.press("Enter", "Enter").sees("Activity", "● grep needle", "e shows all", "!the last line")
	v.press("e").sees(`\x1b]2;taken\a\x1b[2J`, "the last line")
	if title := v.run("display-message", "-p", "#{pane_title}"); strings.Contains(title, "taken") {
		t.Error("a prompt set the terminal's title")
	}

	v.press("e", "P").sees("‖ paused").press("p").sees("FROZEN")
	answers <- "what the reader found"
	ct.Eventually(t, "the reader is done", func() bool { return newestRun(w).Calls.Done == 1 })
	v.sees("!what the reader found").press("Space").sees("what the reader found", "✓ done", "cost unknown", "!$0.00")

	v.resize(50, 16).sees("!╮╭", "reader").resize(140, 40).sees("╮╭").resize(30, 8).sees("too small").resize(80, 24)
	v.press("R").sees("● running", "1 at work").press("X").sees("Stop flow?").press("y").sees("■ stopped")
	run.Wait().Want(3)
	v.press("R").sees("Resume flow?").press("y").sees("● running")
	answers <- "all written"
	v.sees("✓ completed").press("l").sees("Result", "all written")
	v.press("Left", "b").sees("Ledger", "run resumed", "artifact").press("?").sees("freeze the screen").press("q")
	v.sees("exit status 0", "!╭")
}

func TestViewerReviewsADraft(t *testing.T) {
	t.Parallel()
	script := func(verb string) string {
		return scriptHead + "return agent('" + verb + " ' + args.name, { label: '" + verb + "er' })\n"
	}
	w := ct.NewWorld(t, map[string]string{"flow.js": script("greet")})
	agent := w.Connect(ct.Exec, echoScript)
	w.Run("run", "flow.js", "--review", "--args", `{"name": "Ada"}`, "--permission", "edit", "--max-agents", "7").Want(0)
	v := openViewer(w, "last").sees("◇ draft", "edit: agents may change files", "7 agents", "One possible path", "greeter")
	v.press("Tab").sees("2  return agent('greet '").press("Tab").sees(`"name": "Ada"`)

	v.willSave(`{"name": `).press("i").sees("not saved", "must be JSON", `"name": "Ada"`)
	v.willSave(`{"name": "Bo"}`).press("i").sees(`"name": "Bo"`, "S start")
	equal(t, "what the editor was given after a refusal", v.editorFile("opened"), `{"name": `)
	v.willSave(script("thank")).press("Tab", "e").sees("thanker", "S start")
	v.press("S").sees("Start flow, with edit permission").press("n").sees("S start")
	equal(t, "agents called by a draft", len(agent.Take()), 0)

	v.press("S", "y").sees("✓ completed", "thanker")
	w.Run("runs", "report").Want(0, "thank Bo")

	w.Run("run", "flow.js", "--review", "--demo", "--args", "{}").Want(0)
	v.press("Left").sees("DEMO flow").press("g", "Enter").sees(" DEMO", "made up", "X discard").press("X", "y").sees("discarded", "!DEMO")
}

func TestViewerShowsAPlansCommandsBeforeItStarts(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"plan.yaml": `objective: Look.
tasks:
  - {kind: agent, id: look, mode: read, prompt: Look.}
  - {kind: check, id: sound, needs: [look], command: exit 0}
`})
	w.Connect(ct.Exec, func(*ct.Task) ct.Answer { return ct.Answer{Prose: "seen"} })
	w.Run("run", "plan.yaml", "--review").Want(0)
	v := openViewer(w, "last").sees("it runs 1 command", "!$ exit 0")
	v.press("S").sees("Read these commands", "$ exit 0").press("S").sees("It runs 1 command").press("y").sees("✓ completed")
	v.press("b").sees("Ledger", "receipt", "on snapshot")
}

func TestViewerRepairsAFailedRun(t *testing.T) {
	t.Parallel()
	const calls = `const [a, b] = await parallel(['a', 'b'].map((p) => () => agent(p, { label: 'ask-' + p })))
		const c = await agent('join ' + a + b, { label: 'joiner' })
		`
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + calls + "throw new Error('a slip')"})
	agent := w.Connect(ct.Exec, echoScript)
	w.Run("run", "flow.js").Want(1)
	failed := newestRun(w)
	agent.Take()

	v := openViewer(w).sees("✗ failed", "a slip").press("r").sees("repairs run "+failed.ID, "3 of 3 results would be reused")
	v.willSave(scriptHead+calls+"return c").press("e").sees("S start").press("Tab", "Tab").sees("return c", "S start").press("Tab", "Tab")
	v.press("Down", "Space").sees("[ ] ask-b", "it builds on", "1 of 3 results", "S start")
	v.press("Space").sees("3 of 3 results", "S start").press("Space").sees("1 of 3 results", "S start")
	v.press("S", "y").sees("✓ completed", "1 cached")
	equal(t, "agents that were paid again", len(agent.Take()), 2)

	v.press("Enter", "Enter").sees("↺ reused", failed.ID).press("o").sees("✗ failed", "✓ done")
	var original journal.Summary
	w.Run("runs", "show", failed.ID, "--json").Want(0).JSON(&original)
	equal(t, "the earlier run's last event", original.Head, failed.Head)
}

func TestViewerShowsAndDismissesFindings(t *testing.T) {
	t.Parallel()
	const path = "-c $(touch x); y.py"
	w := ct.NewWorld(t, map[string]string{".canvass/scans/security.yaml": ct.EvalScan,
		path: "def f(x):\n    # \x1b[31m<b>\n    return eval(x)\n", "z.py": "def g(x):\n    return eval(x)  # decoy\n"})
	w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0)
	w.Env = append(w.Env, "NO_COLOR=yes")
	v := openViewer(w).sees("✓ completed").press("f").sees("1 open finding", "1 refuted", `# \x1b[31m<b>`, "> 3 │", "confirmed", "Verifier: Nothing guards it.")
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*([34][0-8]|9[0-7])[;m]`).FindString(v.run("capture-pane", "-p", "-e")); colour != "" {
		t.Errorf("with NO_COLOR, the screen holds %q", colour)
	}

	v.press("o")
	ct.Eventually(t, "the editor has run", func() bool { return v.editorFile("args") != "" })
	root, _ := filepath.EvalSymlinks(w.Dir)
	v.sees("d dismiss")
	equal(t, "the editor's arguments", v.editorFile("args"), "+3\n"+filepath.Join(root, path)+"\n")

	v.press("d").sees("Why may").press("Enter", "only quick testsx", "BSpace", "Enter").sees("Dismissed: only quick tests", "0 open findings")
	v.press("Left").sees("STATUS").press("f").sees("Dismissed: only quick tests").press("j").sees("Verifier: It is guarded.")
	equal(t, "dismissed by the next scan", len(w.Scan(0).Dismissed), 1)
}

func TestViewerListsTheFindingsOfAllScans(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a.py": "legacy(1)\n", "b.py": "legacy(2)\n", ".canvass/scans/security.yaml": "rules: [{id: old, exact: Port it, select: [{grep: '^legacy'}]}]"}
	w, other := ct.NewWorld(t, files), ct.NewWorld(t, files)
	other.State = w.State
	other.Scan(0, "--agent", "none")
	w.Scan(0, "--agent", "none")
	w.Write("b.py", "modern(2)\n")
	w.Scan(0, "--agent", "none")
	v := openViewer(w).sees("STATUS").press("F").sees("Findings on main", "1 open finding", "1 fixed")
	v.press("/", "state:fixed", "Enter").sees("1 of 2 match", "b.py:1", "!a.py")
	v.press("Escape").sees("!match").press("d", "trusted", "Enter").sees("0 open findings", "1 dismissed")
	v.press("Escape").sees("STATUS").press("a", "F").sees("2 open findings", "1 dismissed", "1 fixed")
}
