package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/backend/cli"
	"canvass/runtime/backend/toolserver"
)

// fakePrograms are what the test binary plays when it is started under these names.
func fakePrograms() map[string]func() {
	return map[string]func(){"claude": playClaude, "codex": playCodex, "some-agent": playACP, "opencode": playACP, "gemini": playACP}
}

// install puts a fake program on PATH, with a script for it to follow.
func install(t *testing.T, name string, script ...string) (log string) {
	t.Helper()
	self, err := os.Executable()
	dir := t.TempDir()
	if err == nil {
		err = os.Symlink(self, filepath.Join(dir, name+filepath.Ext(strings.TrimSuffix(self, ".test"))))
	}
	if err != nil {
		t.Skip("no link can be made:", err)
	}
	log = filepath.Join(dir, "log")
	t.Setenv("PATH", dir)
	t.Setenv("FAKE_LOG", log)
	t.Setenv("FAKE_SCRIPT", strings.Join(script, "\n"))
	return log
}

func note(format string, args ...any) {
	file, _ := os.OpenFile(os.Getenv("FAKE_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	defer file.Close()
	fmt.Fprintf(file, format+"\n", args...)
}

func wantLogged(t *testing.T, log string, texts ...string) string {
	t.Helper()
	data, _ := os.ReadFile(log)
	for _, text := range texts {
		if !strings.Contains(string(data), text) {
			t.Errorf("the program did not see %q in:\n%s", text, data)
		}
	}
	return string(data)
}

func toolRequest(call string) string {
	tool, args, _ := strings.Cut(call, " ")
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, args)
}

// callTool takes "TOOL ARGS", and notes what comes back.
func callTool(url, authorization, call string) { post(url, authorization, toolRequest(call)) }

func post(url, authorization, message string) {
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(message))
	request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	note("%d %s", response.StatusCode, gjson.GetBytes(body, "result.content.0.text"))
}

// follow prints each line of the script, but for those that are orders.
func follow(url, authorization string) {
	prompt, _ := io.ReadAll(os.Stdin)
	dir, _ := os.Getwd()
	note("%q in %s with %q", os.Args[1:], filepath.Base(dir), prompt)
	for line := range strings.SplitSeq(os.Getenv("FAKE_SCRIPT"), "\n") {
		switch order, rest, _ := strings.Cut(line, " "); order {
		case "call":
			callTool(url, authorization, rest)
		case "intrude":
			callTool(url, "Bearer another-task", rest)
		case "hang":
			time.Sleep(time.Hour)
		case "die":
			fmt.Fprintln(os.Stderr, rest)
			os.Exit(1)
		default:
			fmt.Println(line)
		}
	}
}

func playClaude() {
	config, _ := os.ReadFile(os.Args[slices.Index(os.Args, "--mcp-config")+1])
	server := gjson.GetBytes(config, "mcpServers.canvass")
	follow(server.Get("url").Str, server.Get("headers.Authorization").Str)
}

func playCodex() {
	switch os.Args[1] {
	case "features":
		fmt.Println("shell_tool stable true\njs_repl removed false\npets stable true")
	case "debug":
		fmt.Println(`{"models":[{"slug":"m","apply_patch_tool_type":"freeform"}]}`)
	default:
		args := strings.Join(os.Args, " ")
		catalog, _ := os.ReadFile(gjson.Parse(regexp.MustCompile(`model_catalog_json=(".*?")`).FindStringSubmatch(args)[1]).Str)
		note("%s", catalog)
		follow(regexp.MustCompile(`url="(.*?)"`).FindStringSubmatch(args)[1], "Bearer "+os.Getenv(toolserver.TokenVariable))
	}
}

func opened(t *testing.T) func(agent.Backend, error) agent.Backend {
	return func(backend agent.Backend, err error) agent.Backend {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if closer, ok := backend.(io.Closer); ok {
			t.Cleanup(func() { _ = closer.Close() })
		}
		return backend
	}
}

const claudeInit = `{"type":"system","subtype":"init","tools":["mcp__canvass__read"],"mcp_servers":[{"name":"canvass","status":"connected"}]}`

func TestClaudeWorksThroughTheSession(t *testing.T) {
	log := install(t, "claude", "a banner", claudeInit,
		`intrude read {"path":"theirs"}`, `call read {"path":"a.py"}`, `call submit {"ok":"wrong"}`, `call submit {"ok":true}`, `call read {"path":"late"}`,
		`{"type":"result","subtype":"success","result":"Done.","total_cost_usd":0.5,"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":3,"output_tokens":4}}`)
	task, s := newTask(), &session{}
	task.Prompt, task.Model = "/logout", agent.Model{Name: "opus", Effort: "max", Context: "1m"}
	claude := opened(t)(cli.NewClaude())
	if err := claude.Run(t.Context(), task, s); err != nil || !claude.Info().LateUsage {
		t.Fatal(err, claude.Info())
	}
	wantLogged(t, log, `"--tools" ""`, `"--model" "claude-opus-5-6[1m]"`, `"--effort" "max"`, " in canvass-agent-", `follows.\n\n/logout"`, "403 \n200 text of a.py", "that is not it")
	spent, _ := json.Marshal(s.spent)
	if !slices.Equal(s.calls, []string{"read a.py"}) || string(spent) != `[{"Input":1,"CacheRead":2,"CacheWrite":3,"Output":4,"USD":0.5}]` {
		t.Errorf("calls %q, spent %s", s.calls, spent)
	}
}

func TestClaudeTokensAreNeverFree(t *testing.T) {
	install(t, "claude", `{"type":"result","subtype":"success","result":"{}","total_cost_usd":0,"usage":{"input_tokens":1,"output_tokens":4}}`)
	s := &session{}
	if err := opened(t)(cli.NewClaude()).Run(t.Context(), newTask(), s); err != nil || !slices.Equal(s.spent, []agent.Charge{{Input: 1, Output: 4}}) {
		t.Errorf("got %v, and spent %v", err, s.spent)
	}
}

func TestCodexWorksThroughTheSession(t *testing.T) {
	log := install(t, "codex", `{"type":"error","message":"Reconnecting... 1/5"}`, `call read {"path":"a.py"}`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"{\"ok\":true}"}}`,
		`{"type":"turn.completed","usage":{"input_tokens":10,"cached_input_tokens":3,"output_tokens":4}}`)
	s := &session{}
	codex := opened(t)(cli.NewCodex())
	if err := codex.Run(t.Context(), newTask(), s); err != nil || !codex.Info().LateUsage {
		t.Fatal(err, codex.Info())
	}
	wantLogged(t, log, `"--model" "gpt-6.2-sol" "--disable" "shell_tool" "-c"`, `"apply_patch_tool_type":null`, "text of a.py")
	if !slices.Equal(s.submitted, []string{`{"ok":true}`}) || !slices.Equal(s.spent, []agent.Charge{{Input: 7, CacheRead: 3, Output: 4}}) {
		t.Errorf("submitted %q, spent %v", s.submitted, s.spent)
	}
}

func TestProgramFailures(t *testing.T) {
	for _, c := range []struct {
		name, program, script string
		kind                  agent.Failure
		words                 string
	}{
		{"prose", "claude", `{"type":"result","subtype":"success","result":"All is well."}`, agent.Invalid, "All is well."},
		{"an error called success", "claude", `{"type":"result","subtype":"success","is_error":true,"result":"{\"ok\":true}"}`, agent.Other, "claude"},
		{"a wrong key", "claude", `{"type":"system","subtype":"api_retry","attempt":2,"error_status":401}` + "\nhang", agent.Auth, "ANTHROPIC_API_KEY"},
		{"a spent plan", "claude", `{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"You've hit your weekly limit"}`, agent.Quota, "weekly"},
		{"overload", "claude", `{"type":"result","subtype":"success","is_error":true,"api_error_status":529,"result":"for made-up-key"}`, agent.RateLimited, "for [key]"},
		{"a cut answer", "claude", `{"type":"result","subtype":"success","stop_reason":"max_tokens","result":"{\"ok\":true}"}`, agent.TooLong, "max_tokens"},
		{"zeros for usage", "claude", `{"type":"result","subtype":"success","total_cost_usd":0,"usage":{"input_tokens":0,"output_tokens":0}}`, agent.Invalid, "without an answer"},
		{"turns", "claude", `{"type":"result","subtype":"error_max_turns","is_error":true}`, agent.TooLong, "--max-turns"},
		{"its own tools", "claude", strings.Replace(claudeInit, `"tools":[`, `"tools":["Bash",`, 1) + "\nhang", agent.Other, "Bash"},
		{"no tools", "claude", strings.Replace(claudeInit, "connected", "failed", 1) + "\nhang", agent.Other, "did not connect"},
		{"an old version", "claude", "die unknown option --tools", agent.Other, "unknown option"},
		{"out of tries", "claude", strings.Repeat(`call submit {"ok":"wrong"}`+"\n", 4), agent.Invalid, "out of tries"},
		{"prose", "codex", `{"type":"item.completed","item":{"type":"agent_message","text":"Fine."}}` + "\n" + `{"type":"turn.completed"}`, agent.Invalid, "Fine."},
		{"no login", "codex", `{"type":"error","message":"Reconnecting... 1/5 (unexpected status 401 Unauthorized)"}` + "\nhang", agent.Auth, "codex login"},
		{"its own tools", "codex", `{"type":"item.started","item":{"type":"command_execution"}}` + "\nhang", agent.Other, "command_execution"},
		{"no such model", "codex", `{"type":"turn.failed","error":{"message":"unexpected status 404 Not Found"}}`, agent.NoModel, "--model"},
	} {
		t.Run(c.program+" "+c.name, func(t *testing.T) {
			install(t, c.program, c.script)
			t.Setenv("ANTHROPIC_API_KEY", "made-up-key")
			open, s := map[string]func() (agent.Backend, error){"claude": cli.NewClaude, "codex": cli.NewCodex}[c.program], &session{}
			wantFailure(t, opened(t)(open()).Run(t.Context(), newTask(), s), c.kind, c.words)
			if len(s.spent) > 0 {
				t.Errorf("usage that was never reported became %v", s.spent)
			}
		})
	}
}

func TestASilentProgramTimesOut(t *testing.T) {
	install(t, "claude", "hang")
	task := newTask()
	task.FirstToken = 50 * time.Millisecond
	wantFailure(t, opened(t)(cli.NewClaude()).Run(t.Context(), task, &session{}), agent.TimedOut, "silent")
}

func TestOnlyAReaderIsStartedAgain(t *testing.T) {
	install(t, "claude", `call read {"path":"a.py"}`, `{"type":"result","is_error":true,"api_error_status":500}`)
	for permission, want := range map[agent.Permission]int{agent.Read: 2, agent.Edit: 1} {
		task, s := newTask(), &session{retries: 1}
		task.Permission = permission
		if wantFailure(t, opened(t)(cli.NewClaude()).Run(t.Context(), task, s), agent.Transient, "claude"); s.requests != want {
			t.Errorf("with %s it was started %d times", permission, s.requests)
		}
	}
}

func TestAModelIsOnlyAName(t *testing.T) {
	install(t, "claude")
	for _, name := range []string{"--dangerously-skip-permissions", `a" & calc`} {
		task := newTask()
		task.Model.Name = name
		wantFailure(t, opened(t)(cli.NewClaude()).Run(t.Context(), task, &session{}), agent.NoModel, "not the name of a model")
	}
}

func TestRelayCarriesToolCalls(t *testing.T) {
	s := &session{}
	server, err := toolserver.Start(t.Context(), s.Tools(), func(ctx context.Context, tool string, args json.RawMessage) toolserver.Reply {
		return toolserver.ReplyOf(s.Call(ctx, tool, args))
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	t.Setenv(toolserver.URLVariable, server.URL)
	t.Setenv(toolserver.TokenVariable, server.Token)
	var out bytes.Buffer
	in := `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + toolRequest(`read {"path":"missing"}`) + "\n"
	if err := toolserver.Relay(t.Context(), strings.NewReader(in), &out); err != nil {
		t.Fatal(err)
	}
	if got := gjson.Get(out.String(), "result.[isError,content.0.text]").Raw; got != `[true,"no such file"]` || strings.Count(out.String(), "\n") != 1 {
		t.Errorf("the relay printed %s", &out)
	}
}
