package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
)

const (
	faulty = "def add(x):\n    return eval(x)\n"
	mended = "def add(x):\n    return eval(safe(x))\n"
)

// fixedOnce has a last commit that mends add.py and misses sub.py.
func fixedOnce(t *testing.T) *ct.World {
	t.Helper()
	w := ct.NewWorld(t, map[string]string{
		"add.py": faulty, "sub.py": "def sub(y):\n    return eval(y)\n", "safe.py": "def safe(x):\n    return escape(x)\n",
	})
	w.Write("add.py", mended)
	w.Commit("Escape what add evaluates")
	return w
}

func planOf(pattern string) ct.Args {
	return ct.Args{"name": "evals", "goal": "Find input that is run.", "rules": []ct.Args{
		{"id": "eval", "ask": "Is it input?", "select": []ct.Args{{"grep": pattern}}},
	}}
}

// planning has one brain for the planner, and the usual one for the rest.
func planning(plan func(*ct.Task) ct.Args) ct.Brain {
	return func(task *ct.Task) ct.Answer {
		if task.Role == "plan" {
			return ct.Answer{Value: plan(task)}
		}
		return ct.Reviewer(task)
	}
}

var plansEvals = planning(func(*ct.Task) ct.Args { return planOf(`eval\(`) })

func TestLikeFindsTheOtherPlace(t *testing.T) {
	t.Parallel()
	const key = "AKIA" + "Q7XJ4M2LZP9RTW3B"
	w := fixedOnce(t)
	w.Write("add.py", mended+"\nKEY = '"+key+"'\n")
	w.Git("commit", "-a", "--amend", "-m", "Escape what add evaluates\n\nSeen with "+key)
	w.Run("scan", "--like", "HEAD").Want(2, "needs an agent")
	agent := w.Connect(ct.Exec, planning(func(task *ct.Task) ct.Args {
		if text, _ := task.Call("read_before_fix", ct.Args{"path": "add.py"}); !strings.Contains(text, "eval(x)") {
			t.Errorf("before the fix: %s", text)
		}
		if !strings.Contains(task.Commit.Message, "Escape what") || !strings.Contains(task.Commit.Diff, "-    return eval(x)\n+    return eval(safe(x))") {
			t.Errorf("the commit is %+v", task.Commit)
		}
		return planOf(`eval\(`)
	}))
	w.Run("scan", "--like", "HEAD", "--dry-run").Want(2, "canvass plan --like")
	r := w.Scan(0, "--like", "HEAD")
	equal(t, "findings", places(r.Findings), []string{"sub.py:2"})
	if traffic := strings.Join(agent.Traffic(), ""); strings.Contains(traffic, key) || !strings.Contains(traffic, "Find input that is run.") {
		t.Errorf("the agents saw the key, or not the goal: %s", traffic)
	}
	agent.Take()

	fix := strings.TrimSpace(w.Git("rev-parse", "HEAD"))
	w.Write("notes.txt", "later\n")
	w.Commit("Take notes")
	withGit(new(*w)).Run("fix", "--dry-run").Want(0, "sub.py:2") // by the plan of what HEAD was
	w.Run("scan", "--like", "HEAD~1", "--dry-run").Want(0, "2 sites")
	equal(t, "findings", places(w.Scan(0, "--like", fix).Findings), []string{"sub.py:2"})
	wantNoCalls(t, agent)
	for name, text := range w.Stored() {
		if strings.Contains(text, key) || filepath.Base(name) == "request.json" && !strings.Contains(text, fix) {
			t.Errorf("%s holds the key, or a name that moves: %s", name, text)
		}
	}
}

func TestPlanLikeGuardsAgainstTheReturnOfABug(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	agent := w.Connect(ct.Messages, planning(func(task *ct.Task) ct.Args {
		if strings.Contains(task.Problems, "nothing that the fix changed is selected") {
			return planOf(`eval\(x\)`) // which no longer matches anywhere
		}
		return planOf(`eval\(y\)`)
	}))
	w.Run("plan", "--like", "HEAD", "Mind the calculator.", "--output", ".canvass/scans/evals.yaml").Want(0, "no rule selected any code")
	equal(t, "plans", len(agent.Take().Of("plan")), 1)
	if file := w.Read(".canvass/scans/evals.yaml"); !strings.Contains(file, "Mind the calculator.") || !strings.Contains(file, "Find input that is run.") {
		t.Errorf("the goal is incomplete in %s", file)
	}
	w.Write("add.py", faulty)
	equal(t, "findings", places(w.Scan(0, "--scan", "evals").Findings), []string{"add.py:2"})
}

func TestAPlanThatFailsItsTestGoesBack(t *testing.T) {
	t.Parallel()
	for problem, spoil := range map[string]func(*ct.Task){
		"found nothing wrong": func(task *ct.Task) {
			for i := range task.Sites {
				task.Sites[i].Text = ""
			}
		},
		"called that refuted": func(task *ct.Task) {
			for i := range task.Findings {
				task.Findings[i].Quote = "# decoy"
			}
		},
		"still reported": func(task *ct.Task) {
			for i := range task.Sites {
				task.Sites[i].Text = strings.ReplaceAll(task.Sites[i].Text, "safe(x))", "")
			}
			for i := range task.Findings {
				task.Findings[i].Quote = ""
			}
		},
	} {
		t.Run(problem, func(t *testing.T) {
			t.Parallel()
			w := fixedOnce(t)
			brain := func(learns bool) ct.Brain {
				return func(task *ct.Task) ct.Answer {
					plan := planOf(`eval\(`)
					if task.Role == "plan" && learns && strings.Contains(task.Prompt, problem) {
						plan["context"] = "Think harder."
					} else if !strings.Contains(task.Prompt, "Think harder.") {
						spoil(task)
					}
					return planning(func(*ct.Task) ct.Args { return plan })(task)
				}
			}
			agent := w.Connect(ct.Exec, brain(false))
			w.Run("scan", "--like", "HEAD", "--jobs", "1").Want(3, "none of 3 plans", problem)
			tasks := agent.Take()
			equal(t, "plans", len(tasks.Of("plan")), 3)
			if paths := strings.Join(tasks.Paths(), " "); strings.Contains(paths, "sub.py") {
				t.Errorf("a plan that failed was paid for: %s", paths)
			}
			agent.Use(brain(true))
			equal(t, "findings", places(w.Scan(0, "--like", "HEAD").Findings), []string{"sub.py:2"})
			equal(t, "plans", len(agent.Take().Of("plan")), 1)
		})
	}
}

func TestLikeOverMCP(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	w.Connect(ct.Exec, plansEvals)
	c := connectMCP(w, "serve")
	run := c.finish("scan", ct.Args{"like": "HEAD"})
	equal(t, "findings", fmt.Sprint(c.call("workflow_results", ct.Args{"runId": run.RunID}).Findings), "[{sub.py confirmed}]")
	if request := w.Stored(); !strings.Contains(fmt.Sprint(request), `"like":"`+strings.TrimSpace(w.Git("rev-parse", "HEAD"))) {
		t.Error("a resume would follow HEAD")
	}
}

func TestLikeGoesOnFromACap(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	agent := w.Connect(ct.Exec, plansEvals)
	w.Run("scan", "--like", "HEAD", "--max-agents", "2").Want(3, "could not be tested", "--max-agents")
	equal(t, "agents", len(agent.Take()), 2)
	equal(t, "findings", places(w.Scan(0, "--like", "HEAD").Findings), []string{"sub.py:2"})
	equal(t, "plans", len(agent.Take().Of("plan")), 0)
	w.Run("plan", "--like", "HEAD").Want(0)
	equal(t, "new plans", len(agent.Take().Of("plan")), 1)
}

func TestLikeOnOtherShapesOfFix(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"it missed a line of the same function": {"def add(x, y):\n    eval(x)\n    eval(y)\n", "def add(x, y):\n    eval(safe(x))\n    eval(y)\n", []string{"add.py:3"}},
		"it only adds a line above":             {"def add(x):\n    eval(x)  # unless GUARD\n", "@check(GUARD=1)\ndef add(x):\n    eval(x)  # unless GUARD\n", nil},
		"it deletes the code":                   {faulty + "\ndef one():\n    return 1\n", "def one():\n    return 1\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := ct.NewWorld(t, map[string]string{"add.py": c.before, "safe.py": "def safe(x):\n    return escape(x)\n"})
			w.Write("add.py", c.after)
			w.Commit("Fix")
			w.Connect(ct.Exec, plansEvals)
			equal(t, "findings", fmt.Sprint(places(w.Scan(0, "--like", "HEAD").Findings)), fmt.Sprint(c.want))
		})
	}
}

func TestLikeCountsOnTheSkimOnlyIfItIsOn(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role == "skim" {
			ratings := []ct.Args{}
			for _, block := range task.Blocks {
				ratings = append(ratings, ct.Args{"block": block.ID, "rating": 2 * strings.Count(block.Text, "eval(")})
			}
			return ct.Answer{Value: ct.Args{"ratings": ratings}}
		}
		plan := planOf(`escape\(`)
		plan["skim"] = "Code that runs text."
		return planning(func(*ct.Task) ct.Args { return plan })(task)
	})
	w.Run("scan", "--like", "HEAD").Want(3, "nothing that the fix changed is selected")
	equal(t, "findings", places(w.Scan(0, "--like", "HEAD", "--skim", "on").Findings), []string{"sub.py:2"})
	withGit(new(*w)).Run("fix", "--dry-run").Want(0, "sub.py:2")
	w.Run("scan", "--like", "HEAD").Want(3, "nothing that the fix changed is selected")
	w.Run("scan", "--like", "HEAD", "--skim", "on", "--dry-run").Want(0)
	w.Run("plan", "--like", "HEAD", "--skim", "on").Want(0, "Code that runs text.")
}

func TestLikeReadsMergesAndRanges(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	w.Git("branch", "topic")
	w.Git("reset", "--hard", "HEAD~1")
	w.Write("other.py", "unrelated = 1\n")
	w.Commit("Something unrelated")
	w.Git("merge", "--no-ff", "-m", "Merge the topic", "topic")
	w.Connect(ct.Exec, planning(func(task *ct.Task) ct.Args {
		if all := task.Commit.Message + task.Commit.Diff; !strings.Contains(all, "Escape what") || !strings.Contains(all, "safe(x)") || strings.Contains(all, "unrelated") {
			t.Errorf("the commit is %+v", task.Commit)
		}
		return planOf(`eval\(`)
	}))
	for _, rev := range []string{"HEAD", "HEAD~1..topic", "HEAD~1...topic", "HEAD~1.."} {
		equal(t, rev, places(w.Scan(0, "--like", rev).Findings), []string{"sub.py:2"})
	}
	w.Repo = w.Clone("--depth", "2", "--no-local", "--branch", "topic")
	w.Cold().Run("plan", "--like", "HEAD").Want(0, "2 sites")
}

func TestLikeRefusesWhatIsNoFix(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	agent := w.Connect(ct.Exec, planning(func(*ct.Task) ct.Args { return ct.Args{"noFix": "It adds a feature."} }))
	w.Run("scan", "--like", "HEAD").Want(3, "sees no fix", "It adds a feature.")
	agent.Take()
	for rev, message := range map[string]string{"": "is empty", "nowhere": "name a commit", "HEAD~1": "first commit", "HEAD..HEAD~1": "holds no commit"} {
		w.Run("scan", "--like", rev).Want(2, message)
	}
	w.Run("scan", "--like", "HEAD~1", "--like", "HEAD").Want(2, "once for each fix")
	w.Run("plan", "--like", "HEAD~1", "--like", "HEAD").Want(2, "once for each fix")
	w.Git("mv", "sub.py", "minus.py")
	w.Write("new.py", "x = 1\n")
	w.Commit("Move and add")
	w.Run("plan", "--like", "HEAD").Want(2, "changes no line")
	for i := range 301 {
		w.Write(fmt.Sprintf("many/%d.py", i), "x = 1\n")
	}
	w.Commit("Import much")
	w.Run("scan", "--like", "HEAD").Want(2, "301 files")
	w.Repo = w.Clone("--depth", "1", "--no-local")
	w.Run("scan", "--like", "HEAD").Want(2, "git fetch --depth 2")
	wantNoCalls(t, agent)
}

func TestLikeCutsALongDiffAfterTheCode(t *testing.T) {
	t.Parallel()
	w := fixedOnce(t)
	w.Write("a.lock", strings.Repeat("some package at some version\n", 10_000))
	w.Write("a_table.py", strings.Repeat("rows.append(None)\n", 10_000))
	w.Commit("Lock and generate")
	w.Connect(ct.Exec, planning(func(task *ct.Task) ct.Args {
		if diff := task.Commit.Diff; len(diff) > 50<<10 || !strings.Contains(diff, "safe(x)") {
			t.Errorf("the diff has %d bytes, and starts %.200s", len(diff), diff)
		}
		return planOf(`eval\(`)
	}))
	w.Run("plan", "--like", "HEAD~2..HEAD").Want(0)
}

func TestLikeMasksInTheMessageWhatTheDiffMasks(t *testing.T) {
	t.Parallel()
	const password = "f9Xk2LqPz81mWv0aTy"
	w := ct.NewWorld(t, map[string]string{"add.py": "password = '" + password + "'\n" + faulty})
	w.Write("add.py", "def add(x):\n    return float(x)\n")
	w.Commit("Drop " + password + " from add")
	agent := w.Connect(ct.Exec, plansEvals)
	w.Scan(0, "--like", "HEAD")
	if traffic := strings.Join(agent.Traffic(), ""); strings.Contains(traffic, password) || !strings.Contains(traffic, "* from add") {
		t.Errorf("the agents saw the password, or not the message: %s", traffic)
	}
}
