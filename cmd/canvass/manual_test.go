package main

// The manual is tested by following it. Each page is read from top to bottom in a
// repository of its own, which holds examples/, with a scripted agent. What is done
// with a fenced block depends on the words after its opening fence:
//
//	sh            Each line is run by sh, and must exit 0 unless it ends in "# exits N".
//	              One that ends in "# runs until Ctrl-C" is interrupted once it has printed.
//	console       The same for lines that start with "$ ". The lines below one must be
//	              among those that it prints, in that order; "…" stands for any text.
//	LANGUAGE PATH If this checkout has that file, the block must be a part of it. Otherwise
//	              it is saved there, and at the end of the page canvass loads it.
//	sh unrun      It needs a terminal, a platform or another's program, so only its words
//	              are checked. So are those of a block with no language, which is a synopsis.
//	text diagram  It is no example.
//
// Any other block fails. Lines for the Go toolchain, .ci and the vendors' programs are
// never run, and have their words checked: see manual_words_test.go.

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
)

const checkout = "../.."

func readDoc(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func onEveryPage(t *testing.T, test func(t *testing.T, page string)) {
	t.Parallel()
	pages, _ := filepath.Glob(checkout + "/docs/*.md")
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	for _, page := range append(pages, "README.md", "CHANGELOG.md", "examples/shop/README.md") {
		page = strings.TrimPrefix(filepath.ToSlash(page), checkout+"/")
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			test(t, page)
		})
	}
}

type fenced struct{ language, attribute, text string }

// splitPage parts a page into its fenced blocks and the rest.
func splitPage(t testing.TB, page string) (blocks []fenced, prose string) {
	t.Helper()
	fence, text := regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$"), readDoc(t, page)
	for _, found := range fence.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, fenced{found[1], found[2], found[3]})
	}
	if prose = fence.ReplaceAllString(text, ""); strings.Contains(prose, "```") || strings.Contains(prose, "~~~") {
		t.Errorf("%s has a fence that is not three backticks at the start of a line", page)
	}
	return blocks, prose
}

// readersFiles are what a page takes its reader to have already.
var readersFiles = map[string]map[string]string{
	"docs/flows.md": {"transfer/survey.js": "export const meta = {description: 'survey'}"},
	"docs/plans.md": {".canvass/scans/clients.yaml": "rules: [{id: old-client, exact: Port it., select: [{grep: legacy}]}]"},
	"docs/select.md": {
		"app/export.py": strings.Repeat("\n", 30) + `    os.system("zip " + name)` + "\n",
		"app/calc.py":   strings.Repeat("\n", 8) + `    return eval(request.args["q"])` + "\n",
	},
}

// loaders has, for each file that a page may save, the command that reads it.
var loaders = map[string]string{
	".canvass/scans/sql.yaml":       "canvass scan --scan sql --dry-run",
	".canvass/scans/security.yaml":  "canvass scan --dry-run",
	"~/.config/canvass/config.yaml": "canvass scan --dry-run",
	".canvass/lessons.yaml":         "canvass scan --dry-run",
	"policy/config.yaml":            "canvass scan --dry-run --policy policy",
	"agent.sh":                      "canvass doctor --call --agent 'exec:sh agent.sh'",
	"queries.js":                    "canvass run queries.js --check",
	"port.yaml":                     "canvass run port.yaml --demo",
	"contracts/release.json":        "canvass run port.yaml --check",
	"transfer/SKILL.md":             "canvass flow explain transfer",
	"transfer/tools.yaml":           "canvass run transfer --check",
}

func TestManualExamples(t *testing.T) {
	onEveryPage(t, func(t *testing.T, page string) {
		blocks, _ := splitPage(t, page)
		if len(blocks) == 0 {
			return
		}
		r := newManualReader(t)
		r.WriteAll(readersFiles[page])
		var loads []string
		for _, block := range blocks {
			original, err := os.ReadFile(filepath.Join(checkout, block.attribute))
			switch kind := strings.TrimSpace(block.language + " " + block.attribute); {
			case kind == "text diagram":
			case kind == "sh", kind == "console":
				r.follow(block)
			case kind == "sh unrun", kind == "":
				for line := range strings.Lines(block.text) {
					checkWords(t, line)
				}
			case err == nil:
				if !strings.Contains(strings.ReplaceAll(string(original), "\r", ""), block.text) {
					t.Errorf("%s does not hold:\n%s", block.attribute, block.text)
				}
			case loaders[block.attribute] != "":
				r.save(block)
				loads = append(loads, loaders[block.attribute])
			case page != "docs/install.md" || !strings.Contains(readDoc(t, ".ci/hooks"), "```"+kind+"$"):
				t.Errorf("nothing checks this block, of the kind %q:\n%s", kind, block.text)
			}
		}
		for _, line := range loads {
			r.run(line, nil)
		}
	})
}

// manualReader has canvass, git, sh and rm on PATH, and a make that always passes.
type manualReader struct {
	*ct.World
	shell string
}

func newManualReader(t *testing.T) manualReader {
	t.Helper()
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the examples need a POSIX shell")
	}
	w, bin := example(t), t.TempDir()
	for name, program := range map[string]string{"canvass": ct.Binary(t), "git": gittest.Binary, "sh": shell, "rm": "rm", "make": "true"} {
		program, err := exec.LookPath(program)
		if err := cmp.Or(err, os.Symlink(program, filepath.Join(bin, name))); err != nil {
			t.Fatal(err)
		}
	}
	w.Write(".git/info/exclude", readDoc(t, ".gitignore"))
	w.Env = append(w.Env, "PATH="+bin, "CANVASS_MODEL=claude-sonnet-5-5") // A cap in dollars needs a model with a price.
	w.At(w.Home).Write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	w.Connect(ct.Exec, manualAgent)
	return manualReader{w, shell}
}

// manualAgent does the tasks that the manual's examples set.
func manualAgent(task *ct.Task) ct.Answer {
	switch asks := func(text string) bool { return strings.Contains(task.Prompt, text) }; {
	case task.Role == "plan":
		return ct.Answer{Value: ct.Args{"rules": []ct.Args{{"id": "eval", "ask": "Is it input?", "select": []ct.Args{{"grep": `eval\(`}}}}}}
	case task.Role != "workflow":
		return ct.Reviewer(task)
	case asks(`{"ok": true}`):
		return ct.Answer{Value: ct.Args{"ok": true}}
	case asks("Pick the skill"):
		return ct.Answer{Value: ct.Args{"skill": "transfer"}}
	case asks("pay the plumber 80"):
		return ct.Answer{Value: ct.Args{"amount": 80, "payee": "plumber"}}
	case strings.HasPrefix(task.Prompt, "You audit"):
		return ct.Answer{Value: ct.Args{"verdicts": []ct.Args{{"criterion": "old-cookies", "met": true, "reason": "I looked."}}}}
	case asks("Replace each use of pickle"):
		task.Call("edit", ct.Args{"path": "examples/shop/shop/catalog.py", "old": "pickle", "new": "json", "all": true})
	case asks("Debugger open to the network"):
		task.Call("edit", ct.Args{"path": "examples/shop/serve.py", "old": ", debug=True", "new": ""})
	}
	return ct.Answer{Prose: "Done."}
}

func (r manualReader) save(block fenced) {
	if strings.HasPrefix(block.attribute, "~/.config/canvass/") {
		r.At(r.State).Write(path.Base(block.attribute), block.text)
	} else {
		r.Write(block.attribute, block.text)
	}
}

func (r manualReader) follow(block fenced) {
	r.T.Helper()
	prompt := "\n"
	if block.language == "console" {
		prompt = "\n$ "
	}
	steps := strings.Split("\n"+strings.TrimSpace(block.text), prompt)
	if steps[0] != "" {
		r.T.Errorf("no command prints:%s", steps[0])
	}
	for _, step := range steps[1:] {
		lines := strings.Split(strings.Replace(step, "go run ./cmd/canvass ", "canvass ", 1), "\n")
		if !isForAnotherProgram(lines[0]) {
			r.run(lines[0], lines[1:])
		} else if checkWords(r.T, lines[0]); len(lines) > 1 {
			r.T.Errorf("%s is not run, so what it prints cannot be shown", lines[0])
		}
	}
}

// run runs a line, and looks for the shown lines in what it prints.
func (r manualReader) run(line string, shown []string) {
	r.T.Helper()
	log, err := os.Create(filepath.Join(r.T.TempDir(), "printed"))
	if err != nil {
		r.T.Fatal(err)
	}
	defer log.Close()
	printed := func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}

	serves := strings.HasSuffix(line, "# runs until Ctrl-C")
	if serves { // on any free port, and in the shell's place, so that it gets the signal
		line = "exec " + regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(line, "127.0.0.1:0")
	}
	cmd := exec.CommandContext(r.T.Context(), r.shell, "-c", line)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Dir, r.Command().Env, log, log
	if err := cmd.Start(); err != nil {
		r.T.Fatal(err)
	}
	if serves {
		ct.Eventually(r.T, "the server prints", func() bool { return printed() != "" })
		_ = cmd.Process.Signal(os.Interrupt) // if it has already ended, its status says why
	}
	_ = cmd.Wait() // the status is checked below

	_, exit, _ := strings.Cut(line, "# exits ")
	if got, want := strconv.Itoa(cmd.ProcessState.ExitCode()), cmp.Or(exit, "0"); got != want {
		r.T.Fatalf("%s\nexited %s, want %s:\n%.4000s", line, got, want, printed())
	}
	rest := strings.Split(printed(), "\n")
	for _, want := range shown {
		at := slices.IndexFunc(rest, regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")+"$").MatchString)
		if at < 0 {
			r.T.Fatalf("%s\ndid not print %q:\n%.4000s", line, want, printed())
		}
		rest = rest[at+1:]
	}
}
