package tasks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"canvass/runtime/workflow"
)

const one = "tasks: [{id: a, prompt: p}, {id: c, command: x}]\n"

var refusals = map[string]string{
	``:                                       `a plan needs "tasks"`,
	"tasks:\n- {id: a, promt: p}":            `plan:2: unknown key "promt"; did you mean "prompt"?`,
	"tasks:\n- {id: a, prompt: p, needs: a}": "cycle, so none could start: a needs a",
	"tasks:\n- {id: a, prompt: p, needs: zz}": `plan:2: there is no task "zz"`,
	"tasks:\n- {id: a, prompt: p, needs: b}\n- {id: b, prompt: p, needs: c}\n- {id: c, prompt: p, needs: b}": "plan:3: these tasks are in a cycle, so none could start: b needs c needs b",
	"tasks:\n- {id: a, prompt: p}\n- {id: a, prompt: p}":                                                     `plan:3: the id "a" is used twice`,
	"tasks: [{id: ../a, prompt: p}]":                                                                         "cannot be an id",
	"tasks: [{id: a}]":                                                                                       `needs a "prompt"`,
	"tasks: [{id: a, kind: chek}]":                                                                           `did you mean "check"?`,
	"tasks: [{id: a, kind: check}]":                                                                          `needs a "command" or a "scan"`,
	"tasks: [{id: a, prompt: p, mode: raed}]":                                                                `did you mean "read"?`,
	"tasks: [{id: a, kind: agent, prompt: p, command: x}]":                                                   `takes no "command"`,
	"tasks: [{id: a, command: x, scan: s}]":                                                                  `takes no "scan"`,
	"tasks: [{id: a, scan: s, path: ../x}]":                                                                  "outside the repository",
	one + "permission: root":                                                                                 "is no permission",
	one + "contract: gate":                                                                                   "there is no contracts/gate.json",
	one + "contract: ../gate":                                                                                "is no contract's name",
	one + "contract: {repairs: 1}":                                                                           `needs "criteria"`,
	one + "contract: {repairs: -1}":                                                                          "must be from 0 to 20",
	one + "contract:\n  criteria: [{id: x, txt: t}]":                                                         `plan:3: unknown key "txt"`,
	one + "contract: {criteria: [{id: x}]}":                                                                  `a "text" for the auditor`,
	one + "contract: {criteria: [{id: x, checks: a}]}":                                                       "only the kind check",
	one + "contract: {criteria: [{id: x, text: t, owners: c}]}":                                              "only the kind agent",
	one + "contract: {criteria: [{id: x, text: t}, {id: x, text: u}]}":                                       "two criteria",
	one + "contract: {checks: [{id: l, command: y}], criteria: [{id: x, checks: c}]}":                        "would never run",
}

func TestAKeyOfAnotherSortOfTaskMayBeBlank(t *testing.T) {
	if _, err := Parse(workflow.Source{Text: `tasks: [{id: a, prompt: p, command: " ", timeout: 0}, {id: b, scan: s, timeout: 0s}]`}); err != nil {
		t.Error(err)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range refusals {
		if _, err := Parse(workflow.Source{Text: text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
}

func TestMetaSaysWhatWouldWriteOrRun(t *testing.T) {
	for text, writes := range map[string]bool{
		"tasks: [{id: a, prompt: p, mode: Read}, {id: b, scan: s}]":                                            false,
		"permission: read\ntasks: [{id: a, prompt: p}]":                                                        false,
		"tasks: [{id: a, prompt: p}]":                                                                          true,
		"permission: read\ntasks: [{id: a, command: x}]":                                                       true,
		"tasks: [{id: a, scan: s}]\ncontract: {checks: [{id: l, command: x}], criteria: [{id: c, checks: l}]}": true,
	} {
		plan, err := Parse(workflow.Source{Text: text})
		must(t, err)
		if meta := plan.Meta(); meta.Writes != writes || slices.Equal(meta.Commands, []string{"x"}) != strings.Contains(text, "command") {
			t.Errorf("%s\ngives %+v", text, meta)
		}
	}
}

func TestPinKeepsTheFirstReadingAndStaysInItsFolder(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "contracts", "gate.json")
	must(t, os.Mkdir(filepath.Dir(path), 0o700))
	plan := workflow.Source{Text: one + "contract: gate"}
	for _, text := range []string{"\uFEFF{\"criteria\": [{\"id\": \"first\", \"checks\": [\"c\"]}]}\r\n", "{}"} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		var err error
		plan, err = Pin(plan, []string{t.TempDir(), dir})
		must(t, err)
		_, err = Parse(plan)
		must(t, err)
	}
	linked := t.TempDir()
	if os.Symlink(filepath.Dir(path), filepath.Join(linked, "contracts")) != nil {
		t.Skip("no symlinks here")
	}
	if _, err := Pin(workflow.Source{Text: plan.Text}, []string{linked}); err == nil {
		t.Error("a contract was read through a symlink that leads outside")
	}
}

func FuzzParse(f *testing.F) {
	for text := range refusals {
		f.Add(text, `{"criteria": [{"id": "x", "checks": ["c"]}]}`)
	}
	f.Fuzz(func(t *testing.T, text, contract string) {
		plan, err := Parse(workflow.Source{Text: text, Includes: map[string]string{"contracts/gate.json": contract}})
		if err == nil && !slices.ContainsFunc(plan.tasks, func(t *Task) bool { return len(t.needs) == 0 }) {
			t.Errorf("%+v is accepted, and has no task to start with", plan.Meta())
		}
	})
}

func FuzzVerdicts(f *testing.F) {
	f.Add(`{"verdicts": [{"criterion": "b", "met": true, "reason": "r"}, {"criterion": "a", "met": true, "reason": "r"}]}`)
	f.Add(`{"verdicts": [{"criterion": "a", "met": true, "reason": " "}, {"criterion": "b", "met": "yes"}]}`)
	f.Fuzz(func(t *testing.T, answer string) {
		verdicts, problems := readVerdicts([]byte(answer), []*criterion{{ID: "a"}, {ID: "b"}})
		if len(verdicts) != 2 || verdicts[0].Criterion != "a" || verdicts[1].Criterion != "b" || problems != nil && allMet(verdicts) {
			t.Errorf("it gives %+v, with the problems %q", verdicts, problems)
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
