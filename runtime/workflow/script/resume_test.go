package script

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/script/sandbox"
)

// inReverse is a brain under which item 2 does both stages before item 1 does any, and so on.
func inReverse() func(job) (any, error) {
	finished := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	close(finished[3])
	return func(j job) (any, error) {
		if len(j.Prompt) == 2 {
			item := j.Prompt[1] - '0'
			if <-finished[item+1]; j.Prompt[0] == 'b' {
				close(finished[item])
			}
		}
		return j.Prompt, nil
	}
}

func TestCompletionOrderDoesNotMatter(t *testing.T) {
	const both = "async (i) => { await agent('a' + i); return agent('b' + i) }"
	for _, fanOut := range []string{
		"pipeline([0, 1, 2], (i) => agent('a' + i), (_, i) => agent('b' + i))",
		"parallel([0, 1, 2].map((i) => () => (" + both + ")(i)))",
		"parallel([0, 1, 2].map((i) => () => parallel([() => agent('a' + i)]).then(() => agent('b' + i))))",
		"Promise.all([0, 1, 2].map(" + both + "))",
		"Promise.all([0, 1, 2].map((i) => new Promise((r) => setTimeout(r, 20 * i, i)).then(" + both + ")))",
		"Promise.all([0, 1, 2].map((i) => select({ files: '*' }).then(() => i).then(" + both + ")))",
	} {
		t.Run(fanOut, func(t *testing.T) {
			w := newWorld(t)
			w.brain = inReverse()
			body := "await agent('first'); const all = await " + fanOut + "; await agent('last'); return all"
			first := w.run(body).gives(`["b0","b1","b2"]`)
			w.brain = nil
			w.resume(w.resume(first, body).asks(), body).asks().gives(`["b0","b1","b2"]`)
		})
	}
}

func TestAFailedCallCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	for _, body := range []string{
		"return parallel([0, 1, 2, 3, 4].map((i) => () => agent('item ' + i)))",
		"const all = []; for (const i of [0, 1, 2, 3, 4]) all.push(await agent('item ' + i)); return all",
	} {
		w.brain = failing("item 1", agent.Other)
		first := w.run(body).ends(journal.Incomplete, "1 of 5 agents", "it broke").gives(`["item 0",null,"item 2","item 3","item 4"]`)
		w.brain = nil
		second := w.resume(first, body).ends(journal.Completed).asks("item 1")
		w.resume(second, body).asks() // the call that was made again has the same key
	}
}

func TestAnEditCostsWhatFollowsIt(t *testing.T) {
	w := newWorld(t)
	const body = "await agent('first'); await pipeline(['x', 'y'], (v) => agent('a ' + v), (_, v) => agent('b ' + v)); await agent('last')"
	r := w.run(body)
	w.resume(r, strings.Replace(body, "'first'", "'first', { label: 'new', phase: 'P' }", 1)).asks()
	w.resume(r, strings.Replace(body, "['x', 'y']", "['y', 'x']", 1)).asks()
	w.resume(r, strings.Replace(body, "['x', 'y']", "['n', 'x', 'y']", 1)).asks("a n", "b n", "last")
	w.resume(r, strings.Replace(body, "'a ' + v", "'a ' + v, v === 'y' ? { model: 'haiku' } : {}", 1)).asks("a y", "b y", "last")
	w.resume(r, strings.Replace(body, "'first'", "'other'", 1)).asks("other", "a x", "a y", "b x", "b y", "last")
	w.run(body).asks("first", "a x", "a y", "b x", "b y", "last")
}

func TestIndependentCallsUseTheCache(t *testing.T) {
	w := newWorld(t)
	var count atomic.Int32
	w.brain = func(j job) (any, error) {
		if j.Prompt == "reads" {
			j.tool("read", `{"path": "a.py"}`)
		}
		return fmt.Sprint(count.Add(1)), nil
	}
	const body = "return parallel(['vote', 'vote', 'vote', 'reads'].map((p) => () => agent(p, { cacheMode: 'independent' })))"
	first := w.run(body).asks("vote", "vote", "vote", "reads")
	w.Write("other.txt", "new")
	second := w.run("await agent('before')\n" + body).asks("before").gives(string(first.Value))
	if from := second.call("reads").FromRun; from != first.folder.ID() {
		t.Errorf("the result is from run %q", from)
	}
	w.Write("a.py", "\n"+string(must(os.ReadFile(w.Path("a.py")))))
	w.resume(first, body).asks("reads") // its lines have moved
}

func TestAWriterRunsOnce(t *testing.T) {
	w := newWorld(t)
	w.brain, w.config.Permission = writing, agent.Edit
	const body = "await agent('plan'); await agent('write 1'); await agent('write 2', { cacheMode: 'independent' }); return agent('test')"
	first := w.run(body).ends(journal.Completed)
	w.resume(first, body).asks()
	w.resume(first, strings.Replace(body, "'plan'", "'new plan'", 1)).asks("new plan", "test")
	if w.cacheEntries() != 0 {
		t.Error("a writer's result is in the cache")
	}
	w.env.Redo = []int{first.call("write 1").Number}
	w.resume(w.resume(first, body).asks("write 1", "test"), body).asks()

	w.env.Redo, w.env.Reuse = nil, &workflow.Reuse{Folder: first.folder}
	w.run(body).asks("write 1", "write 2", "test")
}

func TestAWriteDoesNotUndoWhatItBuildsOn(t *testing.T) {
	w := newWorld(t)
	w.config.Permission = agent.Edit
	w.brain = func(j job) (any, error) {
		if strings.HasPrefix(j.Prompt, "fix") {
			return j.tool("write", `{"path": "a.py", "content": "fixed\n"}`), nil
		}
		return j.tool("read", `{"path": "a.py"}`), nil
	}
	body := fmt.Sprintf(`const study = (name) => agent(name, { cacheMode: 'independent', permission: 'read' })
		const plans = await parallel(Array.from({ length: %d }, (_, i) => () => study('study ' + i)))
		await parallel([() => study('aside'), () => agent('fix ' + plans)])`, sandbox.WideJoin+2)
	w.config.Jobs = 1 // so that the aside reads before the fix
	first := w.run(body).ends(journal.Completed)
	w.resume(w.resume(first, body).asks("aside"), body).asks()
}

func TestAnIndependentCallWithAShellIsKeptByItsRunAlone(t *testing.T) {
	w := newWorld(t)
	w.config.Permission = agent.Shell
	const body = "return agent('look', { cacheMode: 'independent' })"
	w.resume(w.run(body).asks("look"), body).asks()
	w.run(body).asks("look")
}

func TestWhatFollowsANewWriteIsNotReused(t *testing.T) {
	w := newWorld(t)
	w.brain, w.config.Permission = failing("write", agent.Other), agent.Edit
	const body = "await parallel([() => agent('write'), () => agent('aside', { permission: 'read' })]); return agent('test')"
	first := w.run(body).ends(journal.Incomplete)
	w.brain = writing
	w.resume(w.resume(first, body).asks("write", "test"), body).asks()
}

func TestAnUnfinishedWriterIsHeld(t *testing.T) {
	for name, cutShort := range map[string]func(*world) ran{
		"it failed": func(w *world) ran {
			w.brain = func(j job) (any, error) {
				_, _ = writing(j)
				return nil, agent.Errorf(agent.Other, "it broke")
			}
			return w.run("return agent('write')")
		},
		"its run was killed": func(w *world) ran {
			killed := filepath.Join(w.state, "killed")
			w.brain = func(job) (any, error) { // the journal as it stands while the agent works
				journals := must(filepath.Glob(filepath.Join(w.state, "runs", "*", "journal.jsonl")))
				return "", os.WriteFile(killed, must(os.ReadFile(journals[0])), 0o600)
			}
			r := w.run("return agent('write')")
			if err := os.Rename(killed, r.folder.Path("journal.jsonl")); err != nil {
				w.t.Fatal(err)
			}
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.config.Permission = agent.Edit
			first := cutShort(w)
			w.brain = writing
			w.resume(first, "return agent('write')").ends(journal.Incomplete, "--redo 1").asks().gives("null")
			w.env.Redo = []int{1}
			w.resume(first, "return agent('write')").ends(journal.Completed).asks("write")
		})
	}
}

func TestAHigherPermissionAsksAgain(t *testing.T) {
	w := newWorld(t)
	w.brain = writing
	first := w.run("return agent('write')")
	w.config.Permission = agent.Edit
	w.resume(w.resume(first, "return agent('write')").asks("write"), "return agent('write')").asks()
}

func TestAStopRunsNoCatch(t *testing.T) {
	w := newWorld(t)
	ctx, stop := context.WithCancel(t.Context())
	w.brain = func(j job) (any, error) {
		if j.Prompt == "slow" {
			stop()
			<-j.ctx.Done()
		}
		return j.Prompt, j.ctx.Err()
	}
	const body = "await agent('quick'); try { await agent('slow') } finally { await agent('after') }"
	first := w.attempt(ctx, "", body).ends(journal.Stopped).asks("quick", "slow")
	w.brain = nil
	w.resume(first, body).ends(journal.Completed).asks("slow", "after")
}

func TestNeeds(t *testing.T) {
	w := newWorld(t)
	r := w.run(`await agent('first')
		await pipeline(['x', 'y'], (v) => agent('a' + v), (_, v) => agent('b' + v, { cacheMode: 'independent' }))
		await agent('last', { dependsOn: 'first' })`)
	for label, want := range map[string][]string{"first": nil, "ax": {"first"}, "ay": {"first"}, "bx": {"ax"}, "by": {"ay"}, "last": {"bx", "by", "first"}} {
		var got []string
		for _, number := range r.call(label).Needs {
			got = append(got, r.view.List[number-1].Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s needs %q, want %q", label, got, want)
		}
	}
}

func TestAWideJoinIsWrittenOnce(t *testing.T) {
	w := newWorld(t)
	const body = "for (const stage of 'ab') await parallel(Array.from({ length: 40 }, (_, i) => () => agent(stage + i)))"
	first := w.run(body)
	if wide, short := first.call("b0"), first.call("b39"); len(wide.Needs) != 40 || len(short.Needs) >= 40 || short.NeedsAs != wide.Number {
		t.Fatalf("b0 has %+v, and b39 %+v", wide.Task, short.Task)
	}
	w.env.Reuse = &workflow.Reuse{Folder: first.folder, Without: []int{first.call("a39").Number}}
	if asked := w.run(body).asked; len(asked) != 41 {
		t.Errorf("agents were asked %q, want a39 and every b", asked)
	}
}

func TestRepair(t *testing.T) {
	w := newWorld(t)
	w.brain = failing("fails", agent.Other)
	body := func(edited, extra string) string {
		return `await pipeline(['kept', 'unticked', 'edited'], (v) => agent(v === 'edited' ? '` + edited + `' : v, { label: v }), (_, v) => agent('after ' + v))
			await parallel([() => agent('fails'), () => agent('cached', { cacheMode: 'independent' }), ` + extra + `])`
	}
	first := w.run(body("old", "() => agent('gone', { cacheMode: 'independent' })"))
	fates := map[string]string{}
	w.brain, w.env.Reuse = nil, &workflow.Reuse{Folder: first.folder, Without: []int{first.call("unticked").Number}}
	second := w.run(body("new", "")).asks("unticked", "after unticked", "new", "after edited", "fails", "cached")
	for _, fate := range second.Fates {
		fates[fate.Label] = fmt.Sprint(fate.Reused, " ", fate.Why)
	}
	for label, want := range map[string]string{
		"kept": "true", "after kept": "true", "unticked": "false it is unticked", "after unticked": "false it builds on", "cached": "false it builds on",
		"edited": "false its prompt", "after edited": "false a call before it", "fails": "false it failed", "gone": "false",
	} {
		if !strings.HasPrefix(fates[label], want) {
			t.Errorf("%s: %q, want %q", label, fates[label], want)
		}
	}
	w.env.Reuse = &workflow.Reuse{Folder: second.folder}
	if third := w.run(body("new", "")).asks(); third.call("kept").FromRun != first.folder.ID() || third.view.Usage.Tokens() != 0 {
		t.Errorf("a result that is reused twice has %+v, and the run used %+v", third.call("kept").Outcome, third.view.Usage)
	}
}
