//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
	"canvass/scan/report"
)

// BenchmarkCommands prints a table of each command and MCP tool on a repository of
// 200 shards and on one of 2,000, with a bug in one shard of ten and an agent that
// answers at once. It fails if one is missing from the table.
func BenchmarkCommands(b *testing.B) {
	for b.Loop() {
		s := &stopwatch{cells: map[string][]string{}}
		for _, size := range []int{200, 2000} {
			s.World = grownWorld(b, size)
			s.client = connectMCP(s.World, "serve", "--permission", "edit")
			s.timeScans()
			s.timeWorkflows()
			s.timeHostedRuns()
			s.timeFlows()
			s.timeLoops()
			s.timeUpkeep(size)
			s.client.Close()
		}
		slices.SortStableFunc(s.rows, func(a, b string) int { return strings.Compare(b[:1], a[:1]) }) // commands, then tools
		for _, row := range s.rows {
			fmt.Printf("| %s | %s |\n", row, strings.Join(s.cells[row], " | "))
		}
		s.wantCommands("", newApp().VisibleCommands())
		for tool := range s.client.outputs {
			s.wantRow("MCP `" + tool + "`")
		}
	}
}

// grownWorld has that many shards, a script of half as many agents, a plan of as
// many tasks, and a flow of a tenth as many steps.
func grownWorld(b *testing.B, size int) *ct.World {
	bugs, labels, tasks, steps := map[int]string{}, "path,line\n", "name: many\nobjective: Go on.\ntasks:\n", ""
	for i := range size {
		if tasks += fmt.Sprintf("- {kind: agent, id: t%d, mode: read, prompt: go}\n", i); i%10 == 0 {
			bugs[i], labels = "eval(x)", labels+fmt.Sprintf("%s,%d\n", ct.ModulePath(i), bodyLine)
			steps += fmt.Sprintf("- say: Step %d of {{amount}}.\n", i)
		}
	}
	files := ct.Project(size, bugs)
	files["labels.csv"], files["plan.yaml"] = labels, tasks
	files["gated.yaml"] = tasks + "contract: {repairs: 0, checks: [{id: c, command: test -f passes}], criteria: [{id: ok, checks: [c]}]}\n"
	files["many.js"] = fmt.Sprintf("export const meta = {description: 'Many.'}\nreturn parallel(Array.from({length: %d}, (_, i) => () => agent('go ' + i)))", size/2)
	files["SKILL.md"] = "---\nname: long\nsteps:\n- {ask: {amount: How much}, type: number}\n" + steps + "---\n"
	files["approved/SKILL.md"] = "---\nname: approved\nsteps:\n- {confirm: Go, by: compliance}\n" + strings.ReplaceAll(steps, "{{amount}}", "all") + "---\n"
	w := withGit(ct.NewWorld(b, files))
	w.Env = append(w.Env, "CANVASS_AGENT=anthropic", "CANVASS_MAX_USD=1000")
	w.Connect(ct.Messages, func(task *ct.Task) ct.Answer {
		switch {
		case task.Role == "plan":
			return ct.Answer{Value: ct.Args{"name": "evals", "rules": []ct.Args{{"id": "eval", "severity": "high", "ask": "Is it input?", "select": []ct.Args{{"grep": `eval\(x`}}}}}}
		case task.Role != "workflow":
			return ct.Reviewer(task)
		case slices.Contains(task.Tools, "edit"):
			task.Call("edit", ct.Args{"path": ct.ModulePath(10), "old": "eval(x)", "new": "len(x)"})
		}
		return ct.Answer{Prose: "done"}
	})
	return w
}

// stopwatch fills a table that has a row for each command, and a column for each world.
type stopwatch struct {
	*ct.World
	client mcpClient
	rows   []string
	cells  map[string][]string
}

func (s *stopwatch) add(row, cell string) {
	if s.cells[row] == nil {
		s.rows = append(s.rows, row)
	}
	s.cells[row] = append(s.cells[row], cell)
}

// command times what its name says, up to a comma, with the arguments added.
func (s *stopwatch) command(name string, args ...string) ct.Result {
	command, remark, _ := strings.Cut(name, ", ")
	start, process := time.Now(), s.Start(append(strings.Fields(command), args...)...)
	result, megabytes := waitAndWeigh(process)
	s.add(strings.TrimSpace("`"+command+"` "+remark), fmt.Sprintf("%d ms, %d MB", time.Since(start).Milliseconds(), megabytes))
	return result
}

func (s *stopwatch) tool(name string, args ct.Args) (answer mcpAnswer) {
	name, remark, _ := strings.Cut(name, ", ")
	start := time.Now()
	if result := s.client.Begin(name, args)(); result.IsError || json.Unmarshal(result.StructuredContent, &answer) != nil {
		s.T.Fatalf("%s: %s", name, result.Content)
	}
	s.add(strings.TrimSpace("MCP `"+name+"` "+remark), fmt.Sprintf("%.1f ms", time.Since(start).Seconds()*1e3))
	return answer
}

func (s *stopwatch) wantCommands(parent string, commands []*cli.Command) {
	for _, command := range commands {
		if name := parent + command.Name; len(command.Commands) > 0 {
			s.wantCommands(name+" ", command.Commands)
		} else if !slices.Contains([]string{"serve", "tui", "dashboard"}, name) { // which have benchmarks of their own
			s.wantRow("`" + name)
		}
	}
}

func (s *stopwatch) wantRow(start string) {
	if !slices.ContainsFunc(s.rows, func(row string) bool {
		return strings.HasPrefix(row, start+" ") || strings.HasPrefix(row+"`", start+"`")
	}) {
		s.T.Errorf("no row starts with %s", start)
	}
}

func runID(started ct.Result) string { return strings.TrimSpace(started.Want(0).Stdout) }

func (s *stopwatch) timeScans() {
	s.command("select files")
	s.command("select grep eval")
	s.command("select changed HEAD")
	s.command("plan", "Find input in eval")
	s.command("profile", "--output", filepath.Join(s.T.TempDir(), "profile.yaml"))
	s.command("scan --dry-run")
	first := s.command("scan, cold", "--format", "json").Report()
	s.command("scan, again")
	scan := first.Run.ID
	finding := first.Findings[slices.IndexFunc(first.Findings, func(f report.Finding) bool { return f.Path == ct.ModulePath(10) })].ID
	s.command("fix --dry-run")
	s.command("fix, of one finding", finding)
	s.Edit(ct.ModulePath(1), "+ 7", "+ 70")
	s.command("scan --base HEAD")
	s.command("scan --part 1/4")
	s.command("explain, a finding", finding)
	s.command("explain ., every site", "--run", scan)
	s.command("eval labels.csv")
	s.command("findings")
	s.tool("findings", ct.Args{})
	s.tool("explain", ct.Args{"subject": finding})
	s.tool("dismiss", ct.Args{"id": finding, "reason": "timed"})
	var all []string
	for _, f := range first.Findings {
		all = append(all, f.ID)
	}
	s.command("dismiss, of every finding", append(all, "--reason", "timed")...)
	s.command("runs report, as HTML", scan, "--format", "html")
	s.command("runs show", scan)
	s.command("runs show --ledger", scan)
	s.command("runs verify", scan)

	s.tool("select", ct.Args{"grep": "eval"})
	s.tool("workflow_wait", ct.Args{"runId": s.tool("scan", ct.Args{}).RunID})
	s.tool("workflow_status", ct.Args{"runId": scan})
	s.tool("workflow_results", ct.Args{"runId": scan})
	s.tool("workflow_dashboard", ct.Args{"runId": scan})
	s.command("runs delete", scan)
}

func (s *stopwatch) timeWorkflows() {
	s.command("run many.js")
	script := newestRun(s.World).ID
	s.command("run --resume, with nothing left", script)
	draft := runID(s.command("run many.js --review"))
	s.command("runs start", draft)
	s.command("runs wait, for that script", draft)
	s.command("run plan.yaml")

	s.Run("run", "gated.yaml", "--permission", "shell").Want(3, "blocked")
	accepted := newestRun(s.World).ID
	s.Run("run", "gated.yaml", "--permission", "shell").Want(3, "blocked")
	s.command("runs accept", accepted, "--reason", "timed")
	s.Write("passes", "")
	s.command("runs retry")
	s.command("runs verify --contract")

	s.tool("workflow_validate", ct.Args{"scriptPath": "many.js"})
	s.tool("workflow_update", ct.Args{"runId": s.tool("workflow", ct.Args{"scriptPath": "many.js", "review": true}).RunID, "args": ct.Args{}})
	s.tool("workflow_repair", ct.Args{"runId": script})
}

// timeHostedRuns works on a scan that waits for its host, and so stays live.
func (s *stopwatch) timeHostedRuns() {
	run := runID(s.command("scan --detach", "--agent", "host"))
	verdicts := func(task hostTask) string {
		answer, _ := json.Marshal(slowModel(0)(&ct.Task{Input: task.Input}).Value)
		return string(answer)
	}
	var task hostTask
	s.command("work next, for the first task", run, "--json").JSON(&task)
	s.command("work call", task.Task, "definition", `{"name": "quoted"}`)
	s.command("work submit", task.Task, verdicts(task))

	task = takeTask(s.World, run)
	s.tool("work_next", ct.Args{"runId": run})
	s.tool("work_call", ct.Args{"task": task.Task, "tool": "grep", "args": ct.Args{"pattern": "def quoted"}})
	s.tool("work_submit", ct.Args{"task": task.Task, "answer": verdicts(task)})

	s.command("runs pause", run)
	s.command("runs stop", run)
	s.command("runs resume", run)
	takeTask(s.World, run) // it is under way again
	for _, tool := range []string{"workflow_pause", "workflow_resume", "workflow_stop"} {
		s.tool(tool, ct.Args{"runId": run})
	}
}

func (s *stopwatch) timeFlows() {
	s.command("flow explain", "SKILL.md")
	s.Stdin = "5\n"
	s.command("run SKILL.md")
	s.command("flow answer", s.tool("flow", ct.Args{"skill": "SKILL.md"}).RunID)
	s.Stdin = "yes\n"
	waiting := s.client.call("flow", ct.Args{"skill": "approved"}).RunID
	s.command("flow approve", waiting)
	s.Run("runs", "wait", waiting).Want(0)
}

func (s *stopwatch) timeLoops() {
	s.command("loop add", "rescan", "--scan", "security", "--every", "1h")
	s.command("loop fire", "rescan")
	s.command("loop run, with one due", "--now", time.Now().Add(2*time.Hour).Format(time.RFC3339))
	s.command("loop list")
	s.command("loop show", "rescan")
	s.command("loop remove", "rescan")
}

func (s *stopwatch) timeUpkeep(size int) {
	for range size {
		s.addEmptyRun()
	}
	s.command("runs list, of as many runs")
	s.tool("workflow_status, listing as many runs", ct.Args{})
	s.command("init github")
	s.command("init gitlab")
	s.command("init workflow", "mine")
	s.command("skill install")
	s.command("completion bash")
	s.command("doctor")
	s.command("cache status")
	s.command("cache prune")
	s.command("cache clear")
}

func (s *stopwatch) addEmptyRun() {
	folder, err := journal.Runs(filepath.Join(s.State, "runs")).New()
	if err != nil {
		s.T.Fatal(err)
	}
	log, err := folder.Start(journal.Header{Kind: "script", Title: "empty", Repo: s.Dir})
	if err == nil {
		err = log.End(journal.Completed, "")
	}
	if err != nil {
		s.T.Fatal(err)
	}
}
