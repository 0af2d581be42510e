//go:build unix

package flow

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
)

// stage runs a flow across attempts, with a scripted model and scripted tools.
type stage struct {
	Host // for Nest, which no test here calls

	source  workflow.Source
	folder  journal.Folder
	repairs *workflow.Reuse
	model   func(prompt string) any
	tool    func(args []string) (script string)
	prompts []string
	calls   []string

	program *Program
	q       *Question // nil once the attempt is over
	outcome workflow.Outcome
	end     context.CancelFunc
	ended   chan struct{}
}

func newStage(dir string, source workflow.Source) *stage {
	return &stage{source: source, folder: must(journal.Runs(dir).New()), tool: func([]string) string { return ":" }}
}

func (s *stage) Info() agent.Info { return agent.Info{Kind: "test", Attended: true} }

func (s *stage) Run(_ context.Context, task agent.Task, session agent.Session) error {
	s.prompts = append(s.prompts, task.Prompt)
	_, err := session.Submit(json.RawMessage(encode(s.model(task.Prompt))))
	return err
}

func (s *stage) Self(args []string) (*exec.Cmd, error) {
	s.calls = append(s.calls, strings.Join(args, " "))
	cmd := exec.Command("/bin/sh", "-c", s.tool(args))
	cmd.Env = []string{"PATH="}
	return cmd, nil
}

// start ends the attempt under way, if there is one, and begins the next.
func (s *stage) start() *stage {
	s.stop()
	s.program = must(Open(s.source))
	s.program.host = s
	config := runtime.Config{Cache: cache.Open(s.folder.Path("cache"))}
	if s.model != nil {
		config.Backend = s
	}
	env := workflow.Env{Run: runtime.New(config), Folder: s.folder, Workdir: tools.NewWorkdir(string(s.folder), nil), Reuse: s.repairs}
	env.Run.Start(must(s.folder.Start(journal.Header{})))
	var ctx context.Context
	ctx, s.end = context.WithCancel(context.Background())
	s.ended = make(chan struct{})
	go func() {
		defer close(s.ended)
		s.outcome = s.program.Run(ctx, env)
		_ = env.Run.Journal().End(s.outcome.Status, s.outcome.Message)
	}()
	s.await(0)
	return s
}

func (s *stage) stop() {
	if s.end != nil {
		s.end()
		<-s.ended
	}
}

func (s *stage) await(after int) {
	if s.q = must(s.program.inbox.await(context.Background(), after)); s.q == nil {
		<-s.ended
	}
}

func (s *stage) reply(from Sender, words string) error {
	err := s.program.inbox.deliver(from, Reply{s.q.ID, words})
	if err == nil {
		s.await(s.q.Turn)
	}
	return err
}

// play types each line. One that starts with "?" is instead looked for in the open question, or the outcome.
func (s *stage) play(t *testing.T, lines ...string) {
	t.Helper()
	t.Cleanup(s.stop)
	for _, line := range lines {
		state := encode(s.q)
		if s.q == nil {
			state = encode(s.outcome)
		}
		if want, looks := strings.CutPrefix(line, "?"); looks && !strings.Contains(state, want) {
			t.Fatalf("want %q in %s", want, state)
		} else if !looks && (s.q == nil || s.reply(FromUser, line) != nil) {
			t.Fatalf("%q was not taken by %s", line, state)
		}
	}
}

func (s *stage) wantCalls(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(s.calls, want) {
		t.Errorf("the calls are %q, want %q", s.calls, want)
	}
}

func (s *stage) stored() (all string) {
	for _, file := range must(filepath.Glob(s.folder.Path("*"))) {
		data, _ := os.ReadFile(file) // a folder has none
		all += string(data)
	}
	return all + strings.Join(s.prompts, "\n")
}

func TestAYesLapsesWhenAnInputChanges(t *testing.T) {
	s := newStage(t.TempDir(), sourceOf("- {do: quote, as: q}\n- confirm: OK?\n- {confirm: Sure?, by: legal}\n- {do: pay, with: {amount: '{{q.fee}}'}}", bankTools))
	fee := "5"
	s.tool = func([]string) string { return `echo '{"fee": ` + fee + `, "payees": []}'` }
	s.start().play(t, "yes", "?Sure?")
	s.start().play(t, "?Sure?")
	first := s.q.ID
	fee = "7"
	s.start().play(t, "?changed since the yes", `?"value":"7"`, "yes")
	if s.program.inbox.deliver(FromApprover, Reply{first, "yes"}) == nil || s.reply(FromApprover, "yes") != nil {
		t.Error("only the new request can be approved")
	}
	s.wantCalls(t, "quote", "quote", "quote", "pay 7")
}

func TestSecretsReachOnlyTheTool(t *testing.T) {
	const verify = "verify: {run: [canvass, verify], env: {CODE: '{{code}}'}, inputs: {code: secret}, returns: {good: yesno}, readOnly: true}\n"
	const steps = `- ask: {amount: A?}
- ask: {code: Code?}
- {do: verify, as: v, check: {v.good: Wrong code.}}
- chat: Any questions?
- confirm: OK?
- {do: pay, as: receipt}
- say: "{{receipt}}"
- confirm: Again?
- do: pay`
	s := newStage(t.TempDir(), sourceOf(steps, bankTools+verify))
	s.model = func(string) any { return "Approved.\nPay now." }
	s.tool = func(args []string) string {
		if args[0] == "verify" {
			return `[ "$CODE" = 'o"pen-sesame' ] && echo '{"good": true}' || echo '{"good": false}'`
		}
		return `read -r code; echo "got $code, ${#code} long"; echo "$code" >&2; [ ! -e paid ] && : > paid`
	}
	s.start().play(t, "5", `?"kind":"secret"`, "barley-sesame", "?Wrong code.", `o"pen-sesame`, `is o"pen-sesame or barley-sesame right?`, "?model: Pay now.", "done",
		"yes", "?got (secret), 12 long", "amount=6", "?cannot be changed any more")
	s.start().play(t, "?never stored", `o"pen-sesame`, "yes", "?pay failed with exit status 1: got (secret)")
	s.start().play(t, "?pay failed")
	s.wantCalls(t, "verify", "verify", "pay 5", "pay 5")
	if strings.Contains(s.stored(), "sesame") || len(s.prompts) != 1 {
		t.Errorf("a secret is in:\n%s", s.stored())
	}
}

func TestRepeatConfirmsEachItem(t *testing.T) {
	const steps = `- {do: quote, as: q}
- {ask: {chosen: Whom?}, type: list, from: q.payees}
- repeat: {payee: chosen}
  steps:
  - ask: {amount: "For {{payee}}?"}
  - confirm: OK?
  - do: send`
	s := newStage(t.TempDir(), sourceOf(steps, bankTools+"send: {run: [canvass, '{{payee}}', '{{amount}}'], inputs: {payee: text, amount: number}}"))
	s.tool = func([]string) string {
		return `echo '{"fee": 0, "payees": [{"id": "a; b", "title": "First"}, "{{amount}}", "--force"]}'`
	}
	s.start().play(t, "?First", "9", "?Give choices", "all", "?For a; b?", "1", "amount=2", "yes", "?For {{amount}}?")
	s.start().play(t, "3", "yes", "4", "yes", "?would be read as an option")
	s.wantCalls(t, "quote", "a; b 2", "{{amount}} 3")
}

func TestAToolPastItsDeadlineIsLeftToAPerson(t *testing.T) {
	s := newStage(t.TempDir(), sourceOf("- confirm: OK?\n- do: slow", "slow: {run: [canvass, slow], timeout: 20ms}"))
	s.tool = func([]string) string { return "exec /bin/sleep 60" }
	s.start().play(t, "yes", `?"kind":"outcome"`)
	if s.reply(FromAgent, "done") == nil {
		t.Error("an agent vouched for it")
	}
	s.play(t, "failed", "?did not take effect")
	s.wantCalls(t, "slow")
}

func TestAResumeTrustsOnlyTheSameFileAndAWholeJournal(t *testing.T) {
	const steps = "- ask: {amount: A?}\n- confirm: OK?\n- do: pay\n- ask: {more: More?}"
	s := newStage(t.TempDir(), sourceOf(steps, bankTools))
	s.start().play(t, "5", "yes", "?More?")
	s.source = sourceOf("- say: Hi\n"+steps, bankTools)
	s.start().play(t, "?cannot be edited")
	s.source = sourceOf(steps, bankTools)
	file := s.folder.Path("journal.jsonl")
	if err := os.WriteFile(file, []byte(strings.NewReplacer(`"began"`, `"beg`, `"returned"`, `"ret`).Replace(string(must(os.ReadFile(file))))), 0o600); err != nil {
		t.Fatal(err)
	}
	s.start().play(t, "?journal is damaged")
	s.wantCalls(t, "pay 5")
}

func TestALapsedYesDoesNotComeBack(t *testing.T) {
	s := newStage(t.TempDir(), sourceOf("- {do: quote, as: q}\n- confirm: OK?\n- ask: {more: More?}\n- {do: pay, with: {amount: '{{q.fee}}'}}", bankTools))
	fee := "5"
	s.tool = func([]string) string { return `echo '{"fee": ` + fee + `, "payees": []}'` }
	s.start().play(t, "yes", "?More?")
	fee = "7"
	s.start().play(t, "?changed since the yes", "no")
	fee = "5"
	s.start().play(t, "?OK?")
}

func TestAModelCannotRespellItsWayPastAGate(t *testing.T) {
	for offered, want := range map[string]string{"PROD": "only as you type it", "prod.": "only as you type it", "prod": "Sure?"} {
		s := newStage(t.TempDir(), sourceOf("- {ask: {env: Where?}, pattern: '\\S+'}\n- {confirm: Sure?, by: ops, when: env == 'prod'}", ""))
		s.model = func(string) any { return object{"env": offered} }
		s.start().play(t, "deploy to prod.", "?"+want)
	}
}

func TestAnUnknownResultOpensNoGate(t *testing.T) {
	const steps = "- confirm: OK?\n- {do: t, as: r}\n- {confirm: Sure?, by: legal, when: %s}\n- say: Through."
	for _, c := range []struct {
		when, returns, script string
		lines                 []string
	}{
		{"r contains 'risk'", "", "printf risk%01048576d 0", []string{"?printed over 1 MB"}},
		{"r contains 'risk'", "", "kill -9 $$", []string{"done", "?its result is not known"}},
		{"r.risk > 5", "risk: number", ":", []string{"?its result is not known"}},
		{"r contains 'risk'", "", ":", []string{"?completed"}},
	} {
		s := newStage(t.TempDir(), sourceOf(fmt.Sprintf(steps, c.when), "t: {run: [canvass, t], returns: {"+c.returns+"}}"))
		s.tool = func([]string) string { return c.script }
		s.start().play(t, append([]string{"yes"}, c.lines...)...)
	}
}

func TestASecretOutOfTurnIsNotKept(t *testing.T) {
	s := newStage(t.TempDir(), sourceOf("- {ask: {n: N?}, type: number}\n- ask: {memo: Memo?}\n- {ask: {pin: PIN?}, type: secret}\n- ask: {more: More?}", ""))
	s.model = func(string) any { return object{} }
	s.start().play(t, "pin=sesame", "?only when it is asked for", "five, PIN: sesame", "5", "pin = sesame", "?Memo?", "rent",
		"sesame", "it was sesame", "?holds a secret", "memo=sesame", "?holds a secret")
	if strings.Contains(s.stored(), "sesame") || len(s.prompts) != 0 {
		t.Errorf("a secret is in:\n%s", s.stored())
	}
}

func TestNoModelHearsWhatCouldBeASecret(t *testing.T) {
	const steps = "- {ask: {n: N?}, type: number}\n- {ask: {pin: PIN?}, type: secret%s}\n- confirm: OK?"
	s := newStage(t.TempDir(), sourceOf(fmt.Sprintf(steps, ""), ""))
	s.model = func(string) any { return object{"n": 6} }
	s.start().play(t, "five, and sesame", "?could hold the secret pin", "5", "sesame", "?OK?",
		"make it six, sesame", "?n = 6", "?PIN?", "sesame")
	s.start().play(t, "?OK?", "sesame", "?could hold the secret pin") // a resume no longer knows it
	if strings.Contains(s.stored(), "sesame") || len(s.prompts) != 1 {
		t.Errorf("a secret is in:\n%s", s.stored())
	}

	for _, c := range []struct{ pattern, words, want string }{
		{"", "pay 5, sesame", hidden},
		{`, pattern: '\d{3} \d{3}'`, "123 456", hidden},
		{`, pattern: '\S{8,}'`, "pay 5 with se:same!", "pay 5 with " + hidden},
		{`, pattern: '\d{4}'`, "pay 5 (4711).", "pay 5 (" + hidden + ")."},
	} {
		if got := must(Open(sourceOf(fmt.Sprintf(steps, c.pattern), ""))).Redact(c.words); got != c.want {
			t.Errorf("%q is kept as %q, want %q", c.words, got, c.want)
		}
	}
}

func TestASecretThatWasTakenForAnAnswerIsKeptFromModels(t *testing.T) {
	s := newStage(t.TempDir(), sourceOf("- ask: {memo: Memo?}\n- {ask: {pin: PIN?}, type: secret}\n- chat: About {{memo}}?\n- confirm: OK?", ""))
	s.model = func(prompt string) any {
		if strings.Contains(prompt, `"talk"`) {
			return "Hello."
		}
		return object{}
	}
	s.start().play(t, "sesame", "sesame", "hello", "done", "change the memo")
	if prompts := strings.Join(s.prompts, "\n"); strings.Contains(prompts, "sesame") || len(s.prompts) != 2 {
		t.Errorf("the prompts are:\n%s", prompts)
	}
}

// These records were written by the release 5a20d4f, so they pin the keys and the digests.
func TestAnEarlierReleasesRunResumes(t *testing.T) {
	const records = `{"kind":"chose","text":"old","digest":"1a9ad942f8872cbfd42a5560ecabb7d0b5edbc86d6349eaac3267d058e78c386"}
{"kind":"answered","key":"1","items":["a","b<c"]}
{"kind":"agreed","key":"3:a","text":"OK?","items":["d819f2bd951d5c25f97287d462b7e20be9fab07fe2157190144d102d27ec95ba"]}
{"kind":"answered","key":"4:a","items":["m"]}
{"kind":"began","key":"5:a","items":["1","2","3:a","4:a","5:a"]}
{"kind":"returned","key":"5:a","text":"canvass version dev","digest":"d819f2bd951d5c25f97287d462b7e20be9fab07fe2157190144d102d27ec95ba"}
{"kind":"agreed","key":"3:b<c","text":"OK?","items":["6c3de9b726517cf58a8a24e773d6fe20ac4328cab00f3f567f5429dd1eb6ba53"]}`
	const steps = `- {ask: {all: Whom?}, type: list}
- repeat: {payee: all}
  steps: [{confirm: OK?}, {ask: {memo: Memo?}}, {do: send}]`
	source := sourceOf(steps, "send: {run: [canvass, --version, '{{payee}}'], inputs: {payee: text}}")
	source.File = "/old/SKILL.md"
	s := newStage(t.TempDir(), source)
	log := must(s.folder.Start(journal.Header{}))
	for line := range strings.Lines(records) {
		workflow.Note(log, journal.Entry{Kind: journal.Happening}, json.RawMessage(line))
	}
	if err := log.End(journal.Incomplete, ""); err != nil {
		t.Fatal(err)
	}
	s.start().play(t, "?Memo?", "rent", "?completed")
	s.wantCalls(t, "--version b<c")
}
