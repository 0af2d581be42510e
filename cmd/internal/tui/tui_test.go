package tui

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/report"
)

// hostile would clear the screen, set the title, reverse what follows and break the layout.
const hostile = "<b>\x1b[2J\x1b]2;x\a\u009b31m\u202e\r\n\t漢字👩‍👩‍👧\xff"

// driver drives the model without a terminal, and without the clock.
type driver struct{ *viewer }

func openViewer(t *testing.T, runs journal.Runs) driver {
	v := driver{newViewer(t.Context(), Options{Runs: runs})}
	v.follow(v.Init())
	v.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	return v
}

func (v driver) send(msg tea.Msg) {
	_, next := v.Update(msg)
	v.follow(next)
	v.View()
}

func (v driver) follow(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, each := range msg {
			v.follow(each)
		}
	case then:
		v.send(msg)
	}
}

func (v driver) press(keys ...string) driver {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "pgdown": tea.KeyPgDown, "pgup": tea.KeyPgUp}
	for _, name := range keys {
		if code, ok := named[name]; ok {
			v.send(tea.KeyPressMsg{Code: code})
		} else {
			v.send(tea.KeyPressMsg{Code: rune(name[0]), Text: name})
		}
	}
	return v
}

func (v driver) sees(t *testing.T, texts ...string) driver {
	t.Helper()
	for _, text := range texts {
		if screen := ansi.Strip(v.View().Content); !strings.Contains(screen, text) {
			t.Fatalf("%q is not on the screen:\n%s", text, screen)
		}
	}
	return v
}

func start(t *testing.T, runs journal.Runs, header journal.Header) *journal.Writer {
	t.Helper()
	folder, err := runs.New()
	if err != nil {
		t.Fatal(err)
	}
	log, err := folder.Start(header)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Release() })
	return log
}

func ask(log *journal.Writer, phase, text, failure string) {
	call := log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Label: text, Phase: phase, Model: text, Prompt: log.Keep(text), System: log.Keep(text)}})
	log.Append(journal.Event{Type: journal.CallStarted, Call: call})
	log.Append(journal.Event{Type: journal.CallTool, Call: call, Message: text})
	log.Append(journal.Event{Type: journal.CallEnded, Call: call, Outcome: &journal.Outcome{Answer: log.Keep(text), Failure: failure, Error: failure}})
}

func TestAnyKeysAtAnySizeGiveAWholeAndInertScreen(t *testing.T) {
	runs, long := journal.Runs(t.TempDir()), strings.Repeat(hostile, 12)
	log := start(t, runs, journal.Header{Kind: app.ScanKind, Title: hostile, Repo: filepath.Join(t.TempDir(), "gone"), Agent: hostile, Cap: hostile})
	log.Append(journal.Event{Type: journal.Phase, Message: "empty"})
	log.Append(journal.Event{Type: journal.Log, Message: long})
	for i := range 30 {
		ask(log, []string{"", hostile, hostile}[i%3], long, []string{"", "", "", hostile}[i%4])
	}
	finding := report.Finding{Title: long, Detail: long, Path: hostile, Reason: long, Quote: long, Line: 1, EndLine: 1, Frame: report.Frame{Line: 1, Lines: []string{long, long}}}
	step := report.Step{Path: hostile, Quote: hostile, Note: hostile}
	intended := report.Finding{Status: report.Intended, Source: &step, Lapsed: &report.Dismissal{Reason: hostile},
		Trace: []report.Step{step}, WaysIn: []report.WayIn{{Path: hostile, Within: hostile}}, Suggestion: long}
	_ = log.Save(scan.ReportFile, report.Report{Findings: []report.Finding{finding, {Removed: true, Quote: long}}, Intended: []report.Finding{intended}})
	_ = log.Save("trail.json", scan.Trail{})
	_ = log.End(journal.Failed, long)

	styles := regexp.MustCompile(`\x1b\[[\d;]*m`)
	keys := strings.Fields("enter enter enter esc tab j k g G pgdown pgup J K e n f d o l b ? p /")
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, func(r *rapid.T) {
		v := openViewer(t, runs)
		width, height := rapid.IntRange(1, 170).Draw(r, "width"), rapid.IntRange(1, 40).Draw(r, "height")
		v.send(tea.WindowSizeMsg{Width: width, Height: height})
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(keys), 6, 12).Draw(r, "keys") {
			screen := styles.ReplaceAllString(v.press(name).View().Content, "")
			rows := strings.Split(screen, "\n")
			if strings.ContainsAny(screen, "\x1b\a\r\t\u009b\u202e") {
				r.Fatalf("the screen can steer the terminal: %q", screen)
			}
			if len(rows) != height || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) != width }) {
				r.Fatalf("the screen is not %d×%d:\n%s", width, height, screen)
			}
		}
	})
	openViewer(t, runs).press("f").sees(t, "! incomplete", `<b>\x1b[2J`)
}

func TestFindingsAreFiltered(t *testing.T) {
	runs := journal.Runs(t.TempDir())
	log := start(t, runs, journal.Header{Kind: app.ScanKind, Repo: t.TempDir()})
	_ = log.Save(scan.ReportFile, report.Report{Complete: true, Refuted: []report.Finding{{ID: "c", Severity: "high", Title: "No fault"}}, Findings: []report.Finding{
		{ID: "a", Severity: "low", Title: "Weak hash", Path: "lib/a.py"}, {ID: "b", Severity: "high", Title: "Open query", Path: "web/b.py", Status: report.Unverified},
	}})
	_ = log.Save("trail.json", scan.Trail{})
	_ = log.End(journal.Completed, "")
	v := openViewer(t, runs).press("f").sees(t, "2 open findings · 1 high · 1 low · 1 refuted")
	v.press("/", "severity:hgih", "enter").sees(t, "severity is low", "❯ severity:hgih").press("esc")
	v.press("/", "severity:high state:open", "enter").sees(t, "1 of 3 match", "❯ high      Open query", "unverified")
	v.press("/", " hash", "enter").sees(t, "0 of 3 match severity:high state:open hash", "No finding matches.")
	v.press("esc", "/", "sort:path path:lib", "enter").sees(t, "1 of 3 match", "❯ low       Weak hash")
	v.press("esc").sees(t, "2 open findings").press("esc").sees(t, "STATUS")
}

func TestWhatIsNotKnownIsShownPlainly(t *testing.T) {
	runs := journal.Runs(t.TempDir())
	log := start(t, runs, journal.Header{Kind: "flow", Title: "odd", Demo: true})
	ask(log, "", "mute", "")
	_ = log.End("hibernating", "")
	v := openViewer(t, runs).sees(t, "• hibernating", "DEMO odd", "unknown", "? tokens")
	v.press("enter", "enter", "enter").sees(t, " DEMO ", "tokens and cost unknown").press("b").sees(t, " DEMO ", "Ledger")
}

func TestTheCursorStaysOnItsRun(t *testing.T) {
	runs := journal.Runs(t.TempDir())
	start(t, runs, journal.Header{Title: "watched"})
	v := openViewer(t, runs)
	for range 5 {
		start(t, runs, journal.Header{Title: "newer"})
	}
	v.send(v.sift(v, tick(time.Now().Add(idlePace))))
	v.sees(t, "6 runs").press("X").sees(t, "Stop watched?")
}

func TestNextFailureGoesRoundThePhases(t *testing.T) {
	runs := journal.Runs(t.TempDir())
	log := start(t, runs, journal.Header{})
	ask(log, "Map", "one", "first fault")
	ask(log, "Map", "two", "")
	ask(log, "Verify", "three", "second fault")
	openViewer(t, runs).press("enter", "n", "enter").sees(t, "first fault").press("n").sees(t, "second fault").press("n").sees(t, "first fault")
}

func TestARunThatIsDeletedSaysSo(t *testing.T) {
	runs := journal.Runs(t.TempDir())
	log := start(t, runs, journal.Header{})
	ask(log, "", "one", "")
	_ = log.End(journal.Completed, "")
	v := openViewer(t, runs).press("enter")
	if msg := v.sift(v, tick(time.Now().Add(idlePace))); msg != nil {
		t.Error("a tick with no news wakes the renderer")
	}
	_ = log.Delete()
	v.send(v.sift(v, tick(time.Now().Add(idlePace))))
	v.sees(t, "has no journal").press("esc").sees(t, "No runs yet")
}

func TestAPathIsNeverAnOptionOrAShellWord(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the editors here are Unix programs")
	}
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	t.Setenv("VISUAL", "")
	const name = "+!rm & $(x).py"
	path := filepath.Join(dir, name)
	for editor, want := range map[string][]string{
		"vim":         {"+7", path},
		"code --wait": {"--wait", "--goto", path + ":7"},
		"other":       {path},
		"code.cmd":    nil,
	} {
		_ = os.WriteFile(strings.Fields(editor)[0], nil, 0o700)
		t.Setenv("EDITOR", editor)
		if cmd, err := editorCommand(name, 7); (err != nil) != (want == nil) || err == nil && !slices.Equal(cmd.Args[1:], want) {
			t.Errorf("%s: got %v and %v, want %q", editor, cmd, err, want)
		}
	}

	root := t.TempDir()
	_ = os.Symlink(filepath.Join(dir, "vim"), filepath.Join(root, "link"))
	for _, outside := range []string{"link", "../" + filepath.Base(dir) + "/vim", "."} {
		if path, err := repoFile(root, outside); err == nil {
			t.Errorf("%s would be opened", path)
		}
	}
}

// FuzzText holds that any text, as a tool call, prose or code, fills its row exactly and is inert.
func FuzzText(f *testing.F) {
	f.Add(hostile, uint8(9))
	f.Add(`read {"path": "a\u001b[2J", "lines": [1, {}]}`, uint8(30))
	f.Fuzz(func(t *testing.T, text string, cells uint8) {
		width := int(cells)
		for _, l := range slices.Concat(paragraphs(plain, text, width), verbatim(plain, text, width), []line{{plain.inline(brief(text))}}) {
			var out strings.Builder
			fitted := l.fit(width)
			if fitted.render(&out, unknownBackground); fitted.width() != width || strings.ContainsFunc(out.String(), unicode.IsControl) {
				t.Errorf("in %d cells: %q", width, &out)
			}
		}
	})
}
