package script

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/workflow/script/sandbox"
)

func fanOut(n int) string {
	return fmt.Sprintf("return (await parallel(Array.from({ length: %d }, (_, i) => () => agent('item ' + i)))).filter(Boolean).length", n)
}

func TestACapOfTenStartsTen(t *testing.T) {
	w := newWorld(t)
	w.config.Caps = runtime.DefaultCaps.Set(runtime.Budget{Agents: new(10)})
	first := w.run(fanOut(50)).ends(journal.Incomplete, "40 of 50", "cap of 10 agents").gives("10")
	second := w.resume(first, fanOut(50)).gives("20")
	if len(first.asked) != 10 || len(second.asked) != 10 {
		t.Errorf("%d and %d agents started", len(first.asked), len(second.asked))
	}
	w.run("try { for (;;) await agent('a') } catch (e) { return e.name }").ends(journal.Incomplete).gives(`"WorkflowAgentCapError"`)
	w.run("for (;;) await agent('a').catch(() => {})").ends(journal.Incomplete, "every call is refused")
}

func TestCall1001Throws(t *testing.T) {
	w := newWorld(t)
	w.run(fanOut(1001)).ends(journal.Incomplete, "raise --max-agents").gives("1000")
	w.env.MaxAgents = 2000
	w.run(fanOut(1001)).ends(journal.Completed).gives("1001")
}

func TestTheTokenBudget(t *testing.T) {
	w := newWorld(t)
	w.config.OutputTokens, w.config.Jobs = 25, 1
	w.run(fanOut(9)).ends(journal.Incomplete, "25 output tokens").asks("item 0", "item 1", "item 2")
	w.run("while (budget.remaining() > 0) await agent('a'); return [budget.total, budget.spent(), await parallel([() => 1]).catch((e) => e.name)]").
		ends(journal.Completed).gives(`[25,30,"WorkflowBudgetExceededError"]`)
	w.run("for (;;) await agent('a')").ends(journal.Incomplete, "script.js:2:21: WorkflowBudgetExceededError")
}

func TestASpentQuotaStopsDispatch(t *testing.T) {
	w := newWorld(t)
	w.brain, w.config.Jobs = failing("item 2", agent.Quota), 1
	first := w.run(fanOut(100)).ends(journal.Incomplete, "quota").asks("item 0", "item 1", "item 2")
	w.brain = nil
	if second := w.resume(first, fanOut(100)).ends(journal.Completed).gives("100"); len(second.asked) != 98 {
		t.Errorf("the resume started %d agents", len(second.asked))
	}
}

func TestInvalidAnswersAreKept(t *testing.T) {
	w := newWorld(t)
	tries := 0
	w.brain = func(job) (any, error) {
		tries++
		return "junk", nil
	}
	const ask = "agent('a', { schema: { type: 'object' } })"
	r := w.run("return (await parallel([() => "+ask+"])).filter(Boolean)").ends(journal.Incomplete, "invalid answer").gives("[]")
	if raw := must(r.folder.Read(r.call("a").Answer)); tries != 5 || raw != `"junk"` {
		t.Errorf("%d tries left %q", tries, raw)
	}
	w.run("await "+ask).ends(journal.Incomplete, "script.js:2:12: Error: agent \"a\" gave no answer that fits")
}

func TestASilentAgentIsEnded(t *testing.T) {
	w := newWorld(t)
	w.config.Timeout = 500 * time.Millisecond
	w.brain = func(j job) (any, error) {
		if j.Prompt == "silent" {
			<-j.ctx.Done()
			return nil, j.ctx.Err()
		}
		return j.Prompt, nil
	}
	w.run("return [await agent('silent'), await agent('next')]").ends(journal.Incomplete, "time-out").gives(`[null,"next"]`)
	w.config.Timeout = 0
	w.run("return Promise.race([agent('silent'), agent('quick')])").ends(journal.Completed).gives(`"quick"`)
}

func TestPermissionsOnlyFall(t *testing.T) {
	w := newWorld(t)
	w.brain = func(j job) (any, error) { return j.Permission.String(), nil }
	for name, matter := range map[string]string{
		"reader": "description: a: b\r\ntools: Read, Grep", "runner": "tools:\n  - Read\n  - Bash", "editor": "tools: [Read, Edit, \"Bash(git diff:*)\"]",
		"banned": "DisallowedTools : Write, Edit", "planner": "permissionMode: Plan", "any": "# tools: Read",
	} {
		w.Write(".claude/agents/sub/"+name+"-file.md", "\uFEFF---\nname: "+name+"\n"+matter+"\n---\nYou are "+name+".")
	}
	const body = `return (await parallel([{}, { permission: 'shell' }, { permission: 'read' }, { disallowedTools: ['Bash'] },
		...['Explore', 'Plan', 'reader', 'runner', 'editor', 'banned', 'planner', 'plugin:any'].map((agentType) => ({ agentType })),
	].map((options) => () => agent('a', options)))).join(' ')`
	for granted, want := range []string{
		agent.Read:  "read read read read read read read read read read read read",
		agent.Edit:  "edit edit read edit read read read read edit read read edit",
		agent.Shell: "shell shell read edit read read read shell edit read read shell",
	} {
		w.config.Permission = agent.Permission(granted)
		w.run(body).gives(`"` + want + `"`)
	}
	w.run("export const meta = { description: 'd', permission: 'read' }\nreturn workflow({ script: `" + meta + "return agent('a')` })").gives(`"read"`)
	w.brain = func(j job) (any, error) { return strings.TrimPrefix(j.System, preamble), nil }
	w.run("return agent('a', { agentType: 'reader' })").gives(`"\n\nYou are reader."`)
}

func TestWorktrees(t *testing.T) {
	w := newWorld(t)
	w.Git("switch", "-c", "feature")
	w.Write("feature.txt", "here")
	head := w.Commit("feature")
	w.config.Permission = agent.Edit
	w.brain = func(j job) (any, error) {
		_, _ = writing(j)
		return w.At(j.Dir).Git("rev-parse", "HEAD"), nil
	}
	const body = "return parallel(['write', 'look'].map((p) => () => agent(p, { isolation: 'worktree' })))"
	first := w.run(body).gives(fmt.Sprintf("[%q,%q]", head, head)).logs(`the work of "write" is in the worktree`)
	w.resume(first, body).asks()
	kept := must(filepath.Glob(filepath.Join(w.state, "worktrees", "*")))
	if len(kept) != 1 || string(must(os.ReadFile(filepath.Join(kept[0], "write")))) != "new\n" || w.Git("status", "--porcelain") != "" {
		t.Errorf("the worktrees are %q, and the user's status is %q", kept, w.Git("status", "--porcelain"))
	}
}

func TestSelectAndShard(t *testing.T) {
	w := newWorld(t)
	token := "ghp_" + strings.Repeat("aB3x", 9)
	w.WriteAll(map[string]string{
		"lib/b.py": "\uFEFFdef g():\r\n    EVAL('" + token + "')\r\n", ".gitignore": "hidden.py\n", "hidden.py": "eval(1)", "many.txt": strings.Repeat("n\n", 4097),
		"long.js": strings.Repeat("a = 1; ", 2000) + "needle()",
	})
	w.run("return select({ grep: 'eval(', fixedString: true })").gives(`[{"file":"a.py","line":2,"text":"    return eval(x)"}]`)
	w.run("return [await select({ files: '**/*.py' }), await select({ changed: 'HEAD', glob: '*.py' }), await select({ files: 'none' })]").gives(`[["a.py","lib/b.py"],["lib/b.py"],[]]`)
	w.run("return select({ grep: '^n$' })").ends(journal.Failed, "more than 4096", "maxMatches")
	w.run("return [(await select({ grep: '^n$', maxMatches: 2 })).length, (await select({ grep: '^n$', maxMatches: 9999 })).length]").gives("[2,4097]").logs("left out")
	w.run("return select({ grep: 'a', globs: 'b' })").ends(journal.Failed, "script.js:2:14: TypeError", `"glob"`)
	w.run("return select({ grep: '(' })").ends(journal.Failed, "TypeError")
	w.run("return shard([{ file: 'hidden.py', line: 1 }])").ends(journal.Failed, "hidden.py")
	w.run("return (await shard(await select({ grep: 'needle' }))).some((s) => s.code.includes('needle()'))").gives("true")
	w.run("return (await shard(['a.py']))[0].code").gives("\"\\\"a.py\\\" from line 1:\\n```\\ndef f(x):\\n    return eval(x)\\n```\"")

	r := w.run("const found = await select({ grep: /eval\\(/i }); return [found, await shard(found)]").ends(journal.Completed)
	if text := string(r.Value); strings.Contains(text, token) || strings.Contains(text, `\r`) || !strings.Contains(text, `"files":["a.py","lib/b.py"]`) || !strings.Contains(text, "def g():") {
		t.Errorf("the script saw %s", text)
	}

	w.brain, w.config.Permission = writing, agent.Edit
	const body = "const before = await select({ files: 'write*' }); await agent('write'); return [before, await select({ files: 'write*' })]"
	if again := w.resume(w.run(body).gives(`[[],["write"]]`), body).gives(`[["write"],["write"]]`); slices.Contains(again.asked, "write") {
		t.Error("the writer ran again")
	}
}

func TestStallMsYieldsToTheUsersLimit(t *testing.T) {
	w := newWorld(t)
	w.unattended = true
	w.brain = func(j job) (any, error) { return j.FirstToken.String(), nil }
	const body = "return parallel([undefined, 1500, 600_000].map((stallMs) => () => agent('a', { stallMs })))"
	w.run(body).gives(`["3m0s","1.5s","10m0s"]`)
	w.config.FirstToken = time.Minute
	w.run(body).gives(`["1m0s","1.5s","1m0s"]`)
}

func FuzzAgentType(f *testing.F) {
	f.Add("name: a # b\ntools:\n  - Read\n  - 'Bash(git:*)'\ndescription: a: b", "Review.")
	f.Fuzz(func(t *testing.T, matter, body string) {
		_, kind, ok := parseAgentType("---\n" + matter + "\n---\n" + body)
		if !ok {
			t.Error("its front matter was not found")
		} else if got := allowedBy(agent.Read, kind.tools, kind.disallowed); got != agent.Read {
			t.Errorf("it raises the permission to %s", got)
		}
	})
}

func FuzzOptions(f *testing.F) {
	f.Add(`{"permission": "shell", "agentType": "x:Plan", "dependsOn": [], "disallowedTools": "Bash", "effort": "low", "stallMs": 1e300}`)
	f.Add(`{"schema": {"required": ["a"], "properties": {"a": {"minimum": 2, "maximum": 1}}}}`)
	f.Fuzz(func(t *testing.T, options string) {
		a := &attempt{agentTypes: builtinAgentTypes, schemas: map[string]checkedSchema{}}
		c, err := a.newCall(sandbox.Message{Text: "a", Input: []byte(options), Permission: agent.Shell})
		if err != nil && thrown(err).Name != "TypeError" {
			t.Errorf("the script would get a %s: %v", thrown(err).Name, err)
		} else if err == nil && (c.Permission != agent.Read || c.Silence < 0) {
			t.Errorf("the call has the permission %s, and may be silent for %s", c.Permission, c.Silence)
		}
	})
}
