package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"canvass/cmd/internal/canvasstest"
	"canvass/selectq"
)

func selectWorld(t *testing.T) *canvasstest.World {
	w := canvasstest.NewWorld(t, map[string]string{
		".gitignore": "*.log\n", "gone.txt": "old needle\n", "image.bin": "needle\x00", "src/a.go": "hay\nNeedle, thread <b>\n",
		"Ávila/pay me.py": "\ufeffneedle \x1b[2J\r\ncaf\xe9 needle",
	})
	w.Remove("gone.txt")
	w.WriteAll(map[string]string{"src/new.go": "-x needle\n", "debug.log": "needle\n"})
	return w
}

func wantSelected(t *testing.T, w *canvasstest.World, want string, args ...string) {
	t.Helper()
	if r := w.Run(append([]string{"select"}, args...)...).Want(0); r.Stdout != want || r.Stderr != "" {
		t.Errorf("select %q:\n got %q\nwant %q\n%s", args, r.Stdout, want, r.Stderr)
	}
}

func TestSelectPrintsExactBytes(t *testing.T) {
	t.Parallel()
	w := selectWorld(t)
	const python = "Ávila/pay me.py:1:\ufeffneedle \x1b[2J\r\nÁvila/pay me.py:2:caf\xe9 needle\n"
	wantSelected(t, w, "src/new.go:1:-x needle\n"+python, "grep", "needle")
	wantSelected(t, w, "gone.txt:1:old needle\n"+python, "grep", "needle", "--rev", "HEAD")
	wantSelected(t, w, "src/a.go:2:Needle, thread <b>\n", "grep", "NEEDLE,", "-i", "--glob", "*.{go,c}")
	wantSelected(t, w, "src/new.go:1:-x needle\n", "grep", "-e", "-x ", "-e", " hay", "-e", "hay ")
	wantSelected(t, w, "src/new.go:1:-x needle\n", "grep", "-F", "--", "-x")
	wantSelected(t, w, "src/a.go:1:hay\nsrc/new.go:1:-x needle\n", "grep", "-F", "hay\nx n")
	wantSelected(t, w, "src/a.go\n", "files", strings.TrimSpace(w.Git("rev-parse", "--show-toplevel"))+"/src/a.go")
	wantSelected(t, w, ".gitignore\nimage.bin\nsrc/a.go\nsrc/new.go\nÁvila/pay me.py\n", "files")
	wantSelected(t, w, "image.bin\x00Ávila/pay me.py\x00", "files", "*.py", "*.bin", "-z")
	w.Write("src/a.go", "edited\n")
	wantSelected(t, w, "src/a.go\nsrc/new.go\n", "changed", "HEAD")
	wantSelected(t, w, "src/a.go\x00", "changed", "HEAD", "--glob", "a.*", "-z")
	wantSelected(t, w, "", "files", "*.rs")
	w.Run("select", "grep", "-F", "n.edle").Want(1)
}

func TestSelectReadsPatternFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	w := selectWorld(t)
	w.Stdin = "\ufeffthread\r\n\r\n  \r\n^Needle\r\nabsent"
	file := filepath.Join(w.Home, "patterns")
	w.At(w.Home).Write("patterns", w.Stdin)
	for _, name := range []string{file, file, "-"} {
		wantSelected(t, w, `{"file":"src/a.go","line":2,"text":"Needle, thread <b>","patterns":[0,1]}`+"\n", "grep", "--json", "-f", name)
	}
}

func TestSelectInASubfolder(t *testing.T) {
	t.Parallel()
	w := selectWorld(t)
	w.Write("top.txt", "needle\n")
	w.Repo = w.At(w.Path("src"))
	wantSelected(t, w, "src/a.go\nsrc/new.go\n", "files")
	wantSelected(t, w, "src/new.go:1:-x needle\n", "grep", "needle")
	wantSelected(t, w, "src/new.go\ntop.txt\n", "changed", "HEAD")
	w.WriteAll(map[string]string{"[id]/sub/b.go": "", "[id]/c.go": ""})
	w.Repo = w.At(w.Path("[id]"))
	for _, glob := range []string{"sub", "sub/*.go", "./sub", "b.go", `src/\[id\]/sub`} {
		wantSelected(t, w, "src/[id]/sub/b.go\n", "files", glob)
	}
	wantSelected(t, w, "src/a.go\n", "files", "../a.*")
	w.Run("select", "files", "../../..").Want(2, "leaves the repository")
}

func TestSelectNeedsNoCache(t *testing.T) {
	t.Parallel()
	w := selectWorld(t)
	w.State = w.Path("image.bin") // a file, so nothing can be written under it
	wantSelected(t, w, "src/a.go:1:hay\n", "grep", "-e", "hay", "-e", "straw")
}

func TestSelectTellsWhatItCouldNotSearch(t *testing.T) {
	t.Parallel()
	w := selectWorld(t)
	if err := os.Truncate(w.Path("src/a.go"), selectq.DefaultMaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	w.Run("select", "grep", "needle").Want(0, "skipped src/a.go: too large")

	w.Git("config", "uploadpack.allowFilter", "true")
	w.Repo = w.Clone("--filter=blob:none", "--no-checkout")
	w.Run("select", "grep", "needle", "--rev", "HEAD").Want(2, "lacks 5 of the files", "git fetch --refetch --no-filter")
}

func TestSelectRefusesBadInput(t *testing.T) {
	t.Parallel()
	w := selectWorld(t)
	w.WriteAll(map[string]string{"blank": "\n\n", "wide": "a\x00", "latin": "a\ncaf\xe9\n"})
	for args, want := range map[string]string{
		"grep": "missing", "grep a b": `"b"`, "grep -e a b": `"b"`, "grep (?<=a)b": "(?<=a)b", "grep a --glob [": "bad glob",
		"grep a --rev nope": `unknown revision "nope"`, "grep -f nope": "cannot read the patterns", "grep -f blank": "no pattern", "grep -f wide": "UTF-8", "grep -f latin": "latin:2: this text is in another encoding",
		"changed": "missing", "changed nope": `unknown revision "nope"`,
	} {
		if r := w.Run(strings.Fields("select "+args)...).Want(2, want); r.Stdout != "" {
			t.Errorf("select %s printed %q", args, r.Stdout)
		}
	}
}

func TestSelectIsInertAtATerminal(t *testing.T) {
	const text = "\x1b[2J\u009b\r\x7f\U000e0001"
	hits := func(yield func(selectq.FileHits, error) bool) {
		yield(selectq.FileHits{Path: "a\x1b]0;", Hits: []selectq.Hit{{Line: 1, Text: text, Patterns: []int{0}}}}, nil)
	}
	for _, asJSON := range []bool{false, true} {
		var screen strings.Builder
		s := &selection{out: bufio.NewWriter(&screen), atTerminal: true}
		if s.printHits(hits, asJSON) != nil || s.out.Flush() != nil || !strings.Contains(screen.String(), "[2J") || strings.ContainsAny(screen.String(), "\x1b\u009b\r") {
			t.Errorf("the screen got %q", screen.String())
		}
		var hit struct{ Text string }
		if err := json.Unmarshal([]byte(screen.String()), &hit); asJSON && hit.Text != text {
			t.Errorf("the screen's JSON holds %q: %v", hit.Text, err)
		}
	}
}

func TestAnyBytesAreEscapedAsTheLibraryWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", `"`, `\`, "\t", "\x00", "\x7f", "<", "é", "\u2028", "😀", "\xff", "\xe2\x82"}
	for range 5000 {
		var text, got string
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		quoted := append(appendEscaped([]byte(`"`), text), '"')
		if err := json.Unmarshal(quoted, &got); err != nil || got != string([]rune(text)) || !utf8.Valid(quoted) {
			t.Fatalf("%q became %s: %v", text, quoted, err)
		}
	}
}

func TestOneSignalEndsASelectThatWaitsOnAPipe(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("it sends a POSIX signal")
	}
	cmd := canvasstest.NewWorld(t, map[string]string{"f": strings.Repeat("needle\n", 100_000)}).Command("select", "grep", "needle")
	output, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	_, err = io.ReadFull(output, make([]byte, 1))
	if err = errors.Join(err, cmd.Process.Signal(os.Interrupt)); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != int(exitIncomplete) {
		t.Errorf("it ended with %v", err)
	}
}

func TestALongLineIsOneJSONString(t *testing.T) {
	t.Parallel()
	line := "needle" + strings.Repeat("€\"\t", 50_000)
	var hit struct{ Text string }
	canvasstest.NewWorld(t, map[string]string{"f": line}).Run("select", "grep", "--json", "needle").Want(0).JSON(&hit)
	if hit.Text != line {
		t.Errorf("got %d bytes, which are not the line's %d", len(hit.Text), len(line))
	}
}

func TestTooFewDescriptorsGiveAnErrorOrTheWholeAnswer(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("it limits open files through a POSIX shell")
	}
	files := map[string]string{scanFile: canvasstest.EvalScan}
	for i := range 40 {
		folder := fmt.Sprintf("p%d/q/r/s/t/", i)
		files[folder+".gitignore"], files[folder+"a.log"], files[folder+"a.py"] = "*.log\n", "eval(x)\n", "eval(x)\n"
	}
	w := canvasstest.NewWorld(t, files)
	w.Write("p7/q/r/s/t/b.py", "eval(y)\n")
	wantAllOrAnError(t, w, "select files", "select grep eval", "select grep eval --rev HEAD", "select changed HEAD", "scan --dry-run --format json")

	sparse := canvasstest.NewWorld(t, map[string]string{".gitignore": "*.o\n", "a.c": "eval(x)\n"})
	sparse.Git("update-index", "--skip-worktree", ".gitignore")
	sparse.Remove(".gitignore")
	sparse.Write("junk.o", "eval(x)\n")
	wantAllOrAnError(t, sparse, "select files", "select changed HEAD")
}

// wantAllOrAnError runs each command with too few descriptors, and with enough.
func wantAllOrAnError(t *testing.T, w *canvasstest.World, commands ...string) {
	t.Helper()
	for _, command := range commands {
		want, refusals := w.Run(strings.Fields(command)...).Want(0).Stdout, 0
		for _, limit := range []int{8, 9, 10, 11, 12, 14, 16, 18, 20, 24, 32, 64} {
			cmd := w.Cold().Command(strings.Fields(command)...)
			cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d; exec "$@"`, limit), "sh"}, cmd.Args...)
			cmd.Env = append(cmd.Env, "GOMAXPROCS=2")
			got, err := cmd.Output()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && limit < 64 && strings.Contains(strings.ToLower(string(exit.Stderr)), "too many") {
				refusals++
			} else if err != nil || string(got) != want {
				t.Errorf("%s with %d descriptors: %v, and %d bytes for %d", command, limit, err, len(got), len(want))
			}
		}
		if refusals == 0 {
			t.Errorf("%s never ran short", command)
		}
	}
}
