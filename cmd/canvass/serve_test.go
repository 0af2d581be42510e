package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/journal"
	"canvass/runtime"
)

// mcpAnswer has the fields of every tool's answer.
type mcpAnswer struct {
	RunID, Status, Message, Agent, Cap, Next, Cursor, Text, Task, Folder, URL string

	Result            json.RawMessage
	Files, Logs       []string
	Failures, Notices []string
	Total, Reused     int
	NeedsReview       bool
	Runs              []struct{ RunID, Status string }
	Matches           []struct{ File, Text string }
	Findings          []struct{ Path, Status string }
	Why               []struct{ Label string }
	Estimate          struct{ Sites, Agents int }
	Rehearsal         struct{ Status string }
	Scan              struct{ Complete bool }
	Integrity         journal.Integrity
}

// mcpClient holds each answer to its tool's schema, and to the size of a page.
type mcpClient struct {
	*ct.Client
	t       testing.TB
	outputs map[string]json.RawMessage
}

func connectMCP(w *ct.World, args ...string) mcpClient {
	w.T.Helper()
	c := mcpClient{w.Serve(args...), w.T, map[string]json.RawMessage{}}
	var list struct {
		Tools []struct {
			Name         string
			OutputSchema json.RawMessage
		}
	}
	if err := json.Unmarshal(c.Request("tools/list", ct.Args{}), &list); err != nil {
		w.T.Fatal(err)
	}
	for _, tool := range list.Tools {
		c.outputs[tool.Name] = tool.OutputSchema
	}
	return c
}

func (c mcpClient) call(tool string, args ct.Args) (answer mcpAnswer) {
	c.t.Helper()
	result := c.Begin(tool, args)()
	text := result.Content[0].Text
	if result.IsError || len(text) > 9<<10 {
		c.t.Fatalf("%s %.300v gave %d bytes: %.2000s", tool, args, len(text), text)
	}
	schema, err := runtime.CompileSchema(c.outputs[tool])
	if err != nil {
		c.t.Fatal(err)
	}
	value, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(result.StructuredContent)))
	if err := schema.Validate(value); err != nil {
		c.t.Errorf("%s: %v", tool, err)
	}
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		c.t.Fatal(err)
	}
	return answer
}

func (c mcpClient) refused(tool string, args ct.Args, want string) {
	c.t.Helper()
	if result := c.Begin(tool, args)(); !result.IsError || !strings.Contains(result.Content[0].Text, want) {
		c.t.Errorf("%s %v should be refused with %q: %+v", tool, args, want, result.Content)
	}
}

// finish starts a run and waits for its end.
func (c mcpClient) finish(tool string, args ct.Args) mcpAnswer {
	c.t.Helper()
	return c.call("workflow_wait", ct.Args{"runId": c.call(tool, args).RunID})
}

// pages calls a tool until it gives no cursor.
func (c mcpClient) pages(tool string, args ct.Args) (all []mcpAnswer) {
	c.t.Helper()
	for {
		page := c.call(tool, args)
		if all, args["cursor"] = append(all, page), page.Cursor; page.Cursor == "" {
			return all
		}
	}
}

func mcpScript(permission, body string) string {
	return fmt.Sprintf("export const meta = { description: 'A test.', permission: '%s' }\n%s", permission, body)
}

func TestServeRunsWorkflows(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{".canvass/workflows/echo.js": scriptHead + "log('hello'); return [await agent(args.word), await agent('last')]"})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		return ct.Answer{Prose: taskOfScript(task), Refuse: taskOfScript(task) == "last"}
	})
	c := connectMCP(w) // bare, on a pipe
	c.refused("workflow", ct.Args{}, "echo")
	c.refused("workflow_validate", ct.Args{"script": scriptHead + "return ("}, ":2")
	equal(t, "runs", len(c.call("workflow_status", ct.Args{}).Runs), 0)

	first := c.finish("workflow", ct.Args{"name": "echo", "args": `{"word": "hi"}`})
	equal(t, "the run", []any{first.Status, string(first.Result), first.Logs[0], len(first.Failures)}, []any{"incomplete", `["hi",null]`, "hello", 1})
	agent.Take()
	agent.Use(echoScript)
	run := ct.Args{"runId": first.RunID}
	equal(t, "resumed", string(c.finish("workflow_resume", run).Result), `["hi","last"]`)
	equal(t, "agents for the rest", len(agent.Take()), 1)
	equal(t, "one answer", string(c.call("workflow_results", ct.Args{"runId": first.RunID, "call": 1}).Result), `"hi"`)

	c.finish("workflow", ct.Args{"resumeFromRunId": first.RunID, "script": scriptHead + `return (await agent(args.word) + '"é\n').repeat(3000)`})
	equal(t, "agents after an edit", len(agent.Take()), 0)
	var text, long string
	pages := c.pages("workflow_results", run)
	for _, page := range pages {
		text += page.Text
	}
	if err := json.Unmarshal([]byte(text), &long); err != nil || long != strings.Repeat("hi\"é\n", 3000) {
		t.Errorf("%d pages join to %.100q: %v", len(pages), text, err)
	}
	if _, err := os.Stat(pages[0].Files[0]); err != nil {
		t.Error(err)
	}
	equal(t, "the command line's view", newestRun(w).ID, c.call("workflow_status", ct.Args{}).Runs[0].RunID)

	verify := ct.Args{"runId": first.RunID, "verifyIntegrity": true}
	equal(t, "verified", c.call("workflow_status", verify).Integrity.Verified, true)
	w.At(first.Folder).Write("journal.jsonl", strings.Replace(w.Stored()[filepath.Join(first.Folder, "journal.jsonl")], "hello", "jello", 1))
	equal(t, "the edited line", c.call("workflow_status", verify).Integrity.Line, 2)
}

func TestServeScansAnotherFolder(t *testing.T) {
	t.Parallel()
	const key = "ghp_" + "Zx81mQp0Lr5TtY7uVb3NcK9sWd2HfG6jAe4o"
	project := ct.NewWorld(t, map[string]string{"mine.yaml": ct.EvalScan, "a.py": bug, "agent": "not the server's", "many.txt": strings.Repeat("needle "+key+"\n", 400)})
	w := ct.NewWorld(t, map[string]string{"mine.yaml": "not the project's", "servers.yaml": ct.EvalScan})
	w.Connect(ct.Exec, ct.Reviewer)
	if err := os.Symlink(strings.TrimPrefix(w.Env[0], "CANVASS_AGENT=exec:"), w.Path("agent")); err != nil {
		t.Skip(err)
	}
	c := connectMCP(w, "serve", "--agent", "exec:./agent", "--cache", "kept", "--max-agents", "7")

	dry := c.call("scan", ct.Args{"cwd": project.Dir, "scan": "mine.yaml", "path": "a.py", "dryRun": true})
	equal(t, "the dry run", []any{dry.RunID, dry.Agent, dry.Estimate.Sites, strings.HasSuffix(dry.Cap, "7 agents")}, []any{"", "exec", 1, true})
	run := c.finish("scan", ct.Args{"cwd": project.Dir, "scan": "mine.yaml", "path": "a.py"})
	results := c.call("workflow_results", ct.Args{"runId": run.RunID})
	equal(t, "the findings", fmt.Sprint(results.Scan.Complete, results.Findings), "true [{a.py confirmed}]")
	if !strings.Contains(w.Stored()[results.Files[1]], "Input reaches eval") {
		t.Errorf("no report is at %s", results.Files[1])
	}
	_, inServers := os.Stat(w.Path("kept"))
	_, inProjects := os.Stat(project.Path("kept"))
	equal(t, "the cache is the server's, and not the project's", []bool{inServers == nil, inProjects == nil}, []bool{true, false})

	matches := 0
	for _, page := range c.pages("select", ct.Args{"cwd": project.Dir, "grep": "needle"}) {
		if matches += len(page.Matches); page.Total != 400 || strings.Contains(fmt.Sprint(page.Matches), key) {
			t.Fatalf("a page of %d: %.200v", page.Total, page.Matches)
		}
	}
	equal(t, "matches", matches, 400)
	project.Write("b.py", "")
	equal(t, "changed", c.call("select", ct.Args{"cwd": project.Dir, "changed": "HEAD"}).Files, []string{"b.py"})
	equal(t, "files", c.call("select", ct.Args{"cwd": project.Dir, "files": "*.py"}).Files, []string{"a.py", "b.py"})
	c.refused("scan", ct.Args{"cwd": project.Dir, "scan": "servers.yaml"}, "cannot be read")
	c.refused("scan", ct.Args{"cwd": "nowhere"}, "no folder")

	w.Env = append(w.Env, "PLUGIN_ROOT="+w.Dir)
	connectMCP(w).refused("scan", ct.Args{}, "give cwd")
}

func TestServeNarrowsAScan(t *testing.T) {
	t.Parallel()
	files := map[string]string{"mine.yaml": ct.EvalScan, "a/x.py": bug, "a/y.py": bug, "b/x.py": bug, "c/x.py": bug}
	project, plain, w := ct.NewWorld(t, files), gittest.Folder(t), ct.NewWorld(t, nil)
	plain.WriteAll(files)
	if err := os.RemoveAll(project.Path("c")); err != nil {
		t.Fatal(err)
	}
	w.Connect(ct.Exec, ct.Reviewer)
	c := connectMCP(w)
	found := func(args ct.Args) (paths []string) {
		args["scan"] = "mine.yaml"
		for _, f := range c.call("workflow_results", ct.Args{"runId": c.finish("scan", args).RunID}).Findings {
			paths = append(paths, f.Path)
		}
		return slices.Sorted(slices.Values(paths))
	}
	equal(t, "two paths", found(ct.Args{"cwd": project.Dir, "path": []string{"a", "b"}, "exclude": "y.py", "rule": "eval"}), []string{"a/x.py", "b/x.py"})
	equal(t, "a commit", found(ct.Args{"cwd": project.Dir, "path": []string{"c", "b"}, "rev": "HEAD"}), []string{"b/x.py", "c/x.py"})
	equal(t, "two paths with no git", found(ct.Args{"cwd": plain.Dir, "path": []string{"a/y.py", "b"}}), []string{"a/y.py", "b/x.py"})
	c.refused("scan", ct.Args{"cwd": project.Dir, "path": []string{"a", "c"}}, "nothing at")
	c.refused("scan", ct.Args{"cwd": project.Dir, "rule": "nonesuch"}, "unknown rule")
}

func TestServeMakesTheClientTheAgent(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	run := ct.Args{"runId": connectMCP(w).call("scan", ct.Args{}).RunID}
	task := connectMCP(w).call("work_next", run)
	c, text := connectMCP(w), task.Text // any server can read on
	for _, page := range c.pages("work_next", ct.Args{"cursor": task.Cursor}) {
		text += page.Text
	}
	if found := c.call("work_call", ct.Args{"task": task.Task, "tool": "definition", "args": `{"name": "quoted"}`}); !strings.Contains(found.Text, "escape") {
		t.Errorf("the definition is %q", found.Text)
	}
	var verdicts []ct.Args
	for _, site := range mcpSites(text) {
		verdicts = append(verdicts, ct.Args{"site": site, "findings": []ct.Args{}})
	}
	c.refused("work_submit", ct.Args{"task": task.Task, "answer": "looks fine"}, "submit again")
	c.call("work_submit", ct.Args{"task": task.Task, "answer": ct.Args{"verdicts": verdicts}})
	equal(t, "the run", c.call("workflow_wait", run).Status, "completed")
	equal(t, "the next task", c.call("work_next", run).Task, "")
}

func mcpSites(task string) (ids []string) {
	for _, found := range regexp.MustCompile(`(?m)^## Site (\S+)$`).FindAllStringSubmatch(task, -1) {
		ids = append(ids, found[1])
	}
	return ids
}

func TestServeNeverStartsWhatWrites(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": "a"})
	agent := w.Connect(ct.Exec, echoScript)
	c := connectMCP(w, "serve", "--permission", "edit")
	c.refused("workflow", ct.Args{"script": scriptHead, "permission": "shell"}, `no parameter "permission"`)
	c.refused("scan", ct.Args{"agent": "exec:./agent"}, "the user's to choose")

	for what, args := range map[string]ct.Args{
		"says nothing": {"script": scriptHead + "return agent('a')"},
		"has a check":  {"kind": "plan", "script": `{"objective": "A test.", "tasks": [{"id": "a", "command": "true"}]}`},
		"for review":   {"script": mcpScript("read", "return agent('a')"), "review": true},
	} {
		equal(t, what, c.call("workflow", args).Status, "draft")
	}
	draft := c.call("workflow", ct.Args{"script": mcpScript("edit", "return 1")}).RunID
	c.refused("workflow_resume", ct.Args{"runId": draft}, "no tool can start")
	c.refused("workflow", ct.Args{"resumeFromRunId": draft, "script": mcpScript("read", "return 1")}, "no tool can start")
	equal(t, "after a stop", c.call("workflow_stop", ct.Args{"runId": draft}).Status, "draft")
	equal(t, "after an edit", c.call("workflow_update", ct.Args{"runId": draft, "script": mcpScript("edit", "await agent('seen'); throw new Error('no')")}).Status, "draft")
	equal(t, "agents so far", len(agent.Take()), 0)

	w.Run("runs", "start", draft).Want(0)
	equal(t, "once the user has started it", c.call("workflow_wait", ct.Args{"runId": draft}).Status, "failed")
	equal(t, "it could write", mcpCouldWrite(agent.Take()), []bool{true})
	c.refused("workflow_update", ct.Args{"runId": draft, "args": "1"}, "no draft")
	connectMCP(w).refused("workflow_resume", ct.Args{"runId": draft}, "more permission")
	connectMCP(w).refused("workflow", ct.Args{"resumeFromRunId": draft}, "more permission")

	// The user approved one script with one input, and no other.
	edited := c.call("workflow", ct.Args{"resumeFromRunId": draft, "args": ct.Args{"unseen": true}})
	equal(t, "an edited resume", []any{edited.Status, edited.RunID == draft}, []any{"draft", false})

	hidden := c.finish("workflow", ct.Args{"script": mcpScript("read", "return agent('a', {['permis' + 'sion']: 'edit'})")})
	equal(t, "what starts at once could write", []any{hidden.Status, mcpCouldWrite(agent.Take())}, []any{"completed", []bool{false}})
}

func mcpCouldWrite(tasks ct.Tasks) (could []bool) {
	for _, task := range tasks {
		could = append(could, strings.Contains(strings.Join(task.Tools, " "), "write"))
	}
	return could
}

func TestServeRepairsWithinItsCaps(t *testing.T) {
	t.Parallel()
	const calls = "await parallel([() => agent('a'), () => agent('b')]); "
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + calls + "throw new Error('no')"})
	agent := w.Connect(ct.Exec, echoScript)
	w.Run("run", "flow.js", "--max-agents", "50").Want(1)
	run := newestRun(w).ID
	agent.Take()

	c := connectMCP(w, "serve", "--max-agents", "9", "--permission", "edit") // more than the run had, which must cost it no result
	repair := c.call("workflow_repair", ct.Args{"runId": run, "script": scriptHead + calls + "return 1", "without": []int{2}})
	equal(t, "the repair", []any{repair.Status, repair.Reused, fmt.Sprint(repair.Why), strings.HasSuffix(repair.Cap, " 9 agents")}, []any{"draft", 1, "[{b}]", true})
	w.Run("runs", "start", repair.RunID).Want(0)
	equal(t, "the repaired run", c.call("workflow_wait", ct.Args{"runId": repair.RunID}).Status, "completed")
	equal(t, "its agents", len(agent.Take()), 1)

	if resumed := c.finish("workflow_resume", ct.Args{"runId": run}); !strings.HasSuffix(resumed.Cap, " 9 agents") {
		t.Errorf("a resume has the cap %s", resumed.Cap)
	}
	capped := connectMCP(w, "serve", "--max-agents", "1").finish("workflow", ct.Args{"script": scriptHead + "return [await agent('c'), await agent('d')]"})
	equal(t, "at the cap", []any{capped.Status, strings.Contains(capped.Next, "ask the user")}, []any{"incomplete", true})
	scanned := c.finish("scan", ct.Args{"agent": "none"}).RunID
	c.refused("workflow", ct.Args{"resumeFromRunId": scanned}, "is a scan; workflow_resume")
	c.refused("workflow_repair", ct.Args{"runId": scanned}, "is a scan; workflow_resume")
	page := c.call("workflow_dashboard", ct.Args{"runId": run}).URL
	if !strings.HasPrefix(page, "http://127.0.0.1:") || !strings.Contains(page, run) {
		t.Errorf("the dashboard is at %s", page)
	}
}

func TestServeLosesNothingToAKill(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + "return [await agent('a'), await agent('b')]"})
	var held atomic.Int64
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if taskOfScript(task) == "b" {
			held.Add(1)
			return ct.Answer{Stall: true}
		}
		return echoScript(task)
	})
	holds := func(times int64) {
		ct.Eventually(t, "the second agent works", func() bool { return held.Load() == times })
	}
	c := connectMCP(w)
	run := ct.Args{"runId": c.call("workflow", ct.Args{"scriptPath": "flow.js"}).RunID}
	holds(1)
	_ = c.Cmd.Process.Kill()

	c = connectMCP(w)
	equal(t, "with its server killed", c.call("workflow_wait", ct.Args{"runId": run["runId"], "timeoutSeconds": 0.01}).Status, "running")
	c.refused("workflow_results", run, "no result yet")
	equal(t, "paused", c.call("workflow_pause", run).Status, "paused")
	connectMCP(w, "serve", "--max-usd", "1").refused("workflow_resume", run, "higher caps")
	equal(t, "resumed", c.call("workflow_resume", run).Status, "running")

	// There are more waits than workers. Those past the first 64 end at once; had the stop
	// been delayed, the others would have timed out.
	var waits []func() ct.ToolResult
	for range 120 {
		waits = append(waits, c.Begin("workflow_wait", run))
	}
	equal(t, "stopped", c.call("workflow_stop", run).Status, "stopped")
	sawStop := 0
	for _, wait := range waits {
		if strings.Contains(wait().Content[0].Text, `"status":"stopped"`) {
			sawStop++
		}
	}
	if sawStop < 64 {
		t.Fatalf("only %d waits lasted until the stop", sawStop)
	}

	c.call("workflow_resume", run)
	holds(2)
	process, _ := os.FindProcess(newestRun(w).PID)
	_ = process.Kill()
	equal(t, "with its own process killed", c.call("workflow_wait", run).Status, "interrupted")
	agent.Take()
	agent.Use(echoScript)
	equal(t, "the result", string(c.finish("workflow_resume", run).Result), `["a","b"]`)
	equal(t, "agents for the rest", len(agent.Take()), 1)
}

func TestServeOverHTTP(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": "a"})
	w.Env = append(w.Env, "CANVASS_AGGRESSIVE=1")
	server := w.Command("serve", "--http", "127.0.0.1:0")
	stderr, _ := server.StderrPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	said := regexp.MustCompile(`(http://\S+) .*(Bearer \S+)`).FindStringSubmatch(line)
	if said == nil {
		t.Fatalf("the server said %q", line)
	}
	for _, c := range []struct {
		authorization, host, origin string
		want                        int
	}{{said[2], "", "", 200}, {"", "", "", 401}, {"Bearer wrong", "", "", 401}, {said[2], "example.test", "", 403}, {said[2], "", "http://example.test", 403}} {
		request, _ := http.NewRequest(http.MethodPost, said[1], strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`))
		request.Host, request.Header = c.host, http.Header{"Authorization": {c.authorization}, "Origin": {c.origin}, "Content-Type": {"application/json"}}
		response, err := new(http.Transport).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := bufio.NewReader(response.Body).ReadString(0)
		_ = response.Body.Close()
		equal(t, fmt.Sprint(c), []any{response.StatusCode, strings.Contains(body, "standing opt-in")}, []any{c.want, c.want == 200})
	}
	w.Env = append(w.Env, tokenVariable+"=short")
	w.Run("serve", "--http", "0").Want(2, "too easy to guess")
}

func TestOnlyAPersonRenewsACap(t *testing.T) {
	t.Parallel()
	const calls = "await agent('a'); await agent('b'); await agent('c'); await agent('d'); return agent('e')"
	w := ct.NewWorld(t, map[string]string{"a.txt": "a"})
	agent := w.Connect(ct.Exec, echoScript)
	c := connectMCP(w, "serve", "--max-agents", "3")
	run := c.finish("workflow", ct.Args{"script": scriptHead + "await agent('a'); throw new Error('no')"}).RunID
	equal(t, "agents at first", len(agent.Take()), 1)

	edited := c.finish("workflow", ct.Args{"resumeFromRunId": run, "script": scriptHead + calls})
	equal(t, "an edited resume", []any{edited.Status, len(agent.Take())}, []any{"incomplete", 2})
	again := c.finish("workflow_resume", ct.Args{"runId": run})
	equal(t, "a resume at the cap", []any{again.Status, len(agent.Take()), strings.Contains(again.Next, "canvass runs resume "+run)}, []any{"incomplete", 0, true})

	w.Run("runs", "resume", run).Want(0)
	equal(t, "the user's resume", []any{c.call("workflow_wait", ct.Args{"runId": run}).Status, len(agent.Take())}, []any{"completed", 2})
}
