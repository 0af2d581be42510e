package backend

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/backend/acp"
)

const fakeOptions = `[{"id":"m","name":"Model","category":"model","type":"select","currentValue":"mine/auto","options":[` +
	`{"value":"mine/auto","name":""},{"value":"mine/claude-opus-4","name":""},{"value":"mine/claude-opus-5","name":""},{"value":"theirs/free-flash","name":""}]},` +
	`{"id":"t","name":"Effort","category":"thought_level","type":"select","currentValue":"low","options":[{"value":"low","name":""},{"value":"max","name":""}]}]`

// playACP is an agent with no SDK, which goes on with its script at each prompt
// until a line ends the turn.
func playACP() {
	input, script := bufio.NewScanner(os.Stdin), strings.Split(os.Getenv("FAKE_SCRIPT"), "\n")
	hear := func() gjson.Result {
		if !input.Scan() {
			os.Exit(0)
		}
		return gjson.Parse(input.Text())
	}
	send := func(format string, args ...any) { fmt.Printf(`{"jsonrpc":"2.0",`+format+"}\n", args...) }
	update := func(update string) { send(`"method":"session/update","params":{"sessionId":"s","update":%s}`, update) }
	var tools gjson.Result
	turn := func() (outcome string) {
		for {
			order, rest, _ := strings.Cut(script[0], " ")
			switch script = script[1:]; order {
			case "say":
				update(fmt.Sprintf(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}`, rest))
			case "call":
				update(`{"sessionUpdate":"tool_call","toolCallId":"known","title":"rm -rf x","kind":"execute"}`)
				callTool(tools.Get("url").Str, tools.Get("headers.0.value").Str, rest)
			case "own":
				update(fmt.Sprintf(`{"sessionUpdate":"tool_call","toolCallId":"own%d","title":"ls","kind":"search"}`, len(script)))
			case "ask":
				send(`"id":"q","method":"session/request_permission","params":{"sessionId":"s","toolCall":%s,"options":[`+
					`{"optionId":"always","name":"","kind":"allow_always"},{"optionId":"Y","name":"","kind":"allow_once"},{"optionId":"n","name":"","kind":"reject_once"}]}`, rest)
				note("answer %s", hear().Get("result.outcome.optionId"))
			case "wait":
				note("heard %s", hear().Get("method"))
			case "die":
				fmt.Fprintln(os.Stderr, rest)
				os.Exit(1)
			case "fail":
				return `"error":` + rest
			default:
				return fmt.Sprintf(`"result":{"stopReason":%q,"usage":{"inputTokens":1,"outputTokens":1,"totalTokens":2}}`, order)
			}
		}
	}
	note("started %q", os.Args[1:])
	for {
		request, outcome := hear(), ""
		switch params := request.Get("params"); request.Get("method").Str {
		case "initialize":
			outcome = `"result":{"protocolVersion":1,"agentCapabilities":{"mcpCapabilities":{"http":true}}}`
		case "session/new":
			note("session in %s", params.Get("cwd"))
			tools, outcome = params.Get("mcpServers.0"), `"result":{"sessionId":"s","configOptions":`+fakeOptions+"}"
			if script[0] != "ignore the tools" {
				post(tools.Get("url").Str, tools.Get("headers.0.value").Str, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
			}
		case "session/set_config_option":
			note("set %s", params.Get("value"))
			outcome = `"result":{"configOptions":` + fakeOptions + "}"
		case "session/prompt":
			note("prompt %s", params.Get("prompt.0.text"))
			outcome = turn()
		default:
			continue
		}
		send(`"id":%s,%s`, request.Get("id").Raw, outcome)
	}
}

func TestACPRepairsAnswersInOneProcess(t *testing.T) {
	log := install(t, "some-agent", "say Let me look.", `call read {"path":"a.py"}`, `say {"ok":`, `say "wrong"}`, "end_turn", `say {"ok":true}`, "end_turn", "say Hello.", "end_turn")
	backend, task, s := opened(t)(acp.New("", "some-agent --acp")), newTask(), &session{}
	task.Model = agent.Model{Name: "opus", Effort: "max"}
	if err := backend.Run(t.Context(), task, s); err != nil {
		t.Fatal(err)
	}
	task.Schema, task.Model = nil, agent.Model{Name: "sonnet"}
	if err := backend.Run(t.Context(), task, s); err != nil {
		t.Fatal(err)
	}
	seen := wantLogged(t, log, "set mine/claude-opus-5\nset max", `{"ok":{"type":"boolean"}}`, "text of a.py", "prompt The answer was not accepted", "canvass-agent-")
	if strings.Count(seen, "started") != 1 || strings.Contains(seen, "theirs") {
		t.Errorf("want one process, and no other provider's model:\n%s", seen)
	}
	if !slices.Equal(s.submitted, []string{`{"ok":"wrong"}`, `{"ok":true}`, `"Hello."`}) || len(s.spent) > 0 || !backend.Info().UnseenReads || !backend.Info().NoUsage {
		t.Errorf("submitted %q, spent %v, %+v", s.submitted, s.spent, backend.Info())
	}
}

func TestACPPermissions(t *testing.T) {
	dir := t.TempDir()
	if os.Symlink(t.TempDir(), filepath.Join(dir, "link")) != nil || os.Symlink("../nowhere", filepath.Join(dir, "dangling")) != nil {
		t.Skip("no link can be made")
	}
	on := func(kind, path string) string {
		quoted, _ := json.Marshal(dir + "/" + path)
		return fmt.Sprintf(`ask {"toolCallId":"1","kind":%q,"locations":[{"path":%s}]}`, kind, quoted)
	}
	script := []string{
		`ask {"toolCallId":"1","kind":"other","title":"read (canvass MCP Server)"}`,
		on("edit", "new/a.py"),
		`call read {}`, `ask {"toolCallId":"known","title":"canvass read"}`, // an earlier message said that it is a command
		`ask {"toolCallId":"1","kind":"fetch"}`,
		on("read", "../a.py"), on("edit", ".git/config"), on("edit", "link/a.py"), on("edit", "link/../a.py"), on("edit", "dangling"), `ask {"toolCallId":"1","kind":"edit"}`,
		"say 1", "end_turn",
	}
	for _, c := range []struct {
		program    string
		permission agent.Permission
		want       string
	}{
		{"some-agent", agent.Read, "Ynnnnnnnnn"},
		{"some-agent", agent.Edit, "YYnnnnnnnn"},
		{"some-agent", agent.Shell, "YYYYnnnnnn"},
		{"opencode", agent.Shell, "Ynnnnnnnnn"},
	} {
		log, task := install(t, c.program, script...), newTask()
		task.Permission, task.Dir = c.permission, dir
		if err := opened(t)(acp.New("", c.program)).Run(t.Context(), task, &session{}); err != nil {
			t.Fatal(err)
		}
		seen, got := wantLogged(t, log), ""
		for _, rest := range strings.Split(seen, "\nanswer ")[1:] {
			got += rest[:1]
		}
		if inTree := strings.Contains(seen, "session in "+dir); got != c.want || inTree != (c.want[1] == 'Y') {
			t.Errorf("%s with %s: answers %s, want %s; in the work tree: %t", c.program, c.permission, got, c.want, inTree)
		}
	}
}

func TestACPFailures(t *testing.T) {
	for _, c := range []struct {
		script, model string
		kind          agent.Failure
		words         string
	}{
		{"say {}\nrefusal", "", agent.Refusal, "declined"},
		{"say {}\nmax_tokens", "", agent.TooLong, "max_tokens"},
		{"say {}\ncancelled", "", agent.Other, "cancelled"},
		{"end_turn", "", agent.Invalid, "without an answer"},
		{strings.Repeat("say All is well.\nend_turn\n", 3), "", agent.Invalid, "out of tries"},
		{`fail {"code":-32000,"message":"Log in first"}`, "", agent.Auth, "GEMINI_API_KEY"},
		{"say {}\ndie out of memory", "", agent.Transient, "out of memory"},
		{"", "?effort=high", agent.NoModel, "low, max"},
	} {
		install(t, "gemini", c.script)
		task := newTask()
		task.Model, _ = agent.ParseModel(c.model)
		wantFailure(t, opened(t)(acp.New("", "gemini")).Run(t.Context(), task, &session{}), c.kind, c.words)
	}
}

func TestACPStartsADeadAgentAgain(t *testing.T) {
	log, task := install(t, "gemini", "die crash"), newTask()
	task.Model.Name = "haiku"
	wantFailure(t, opened(t)(acp.New("", "gemini")).Run(t.Context(), task, &session{retries: 1}), agent.Transient, "crash")
	if seen := wantLogged(t, log); strings.Count(seen, `"--model" "flash-lite"`) != 2 {
		t.Errorf("want two processes:\n%s", seen)
	}
}

func TestAConfinedAgentNeverAnswersWithoutItsTools(t *testing.T) {
	install(t, "opencode", "ignore the tools")
	task, s := newTask(), &session{retries: 1}
	task.Permission = agent.Edit
	if wantFailure(t, opened(t)(acp.New("", "opencode")).Run(t.Context(), task, s), agent.Transient, "did not connect"); s.requests != 2 {
		t.Errorf("a writer that was never prompted was started %d times", s.requests)
	}
}

func TestACPBoundsAnAgentsOwnCalls(t *testing.T) {
	install(t, "some-agent", strings.Repeat("own\n", agent.ToolCallsPerTurn+1)+"wait\nsay {}\nend_turn")
	task := newTask()
	task.MaxTurns, task.FirstToken = 1, time.Minute
	wantFailure(t, opened(t)(acp.New("", "some-agent")).Run(t.Context(), task, &session{}), agent.TooLong, "--max-turns")
}

func TestACPCancelsATask(t *testing.T) {
	log := install(t, "some-agent", "say {}", "wait", "end_turn")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if seen, _ := os.ReadFile(log); strings.Contains(string(seen), "prompt ") {
				cancel()
			}
		}
	}()
	s := &session{}
	if err := opened(t)(acp.New("", "some-agent")).Run(ctx, newTask(), s); err == nil || len(s.submitted) > 0 {
		t.Errorf("a cancelled task gave %v and submitted %q", err, s.submitted)
	}
	wantLogged(t, log, "heard session/cancel")
}
