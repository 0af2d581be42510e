package fix

// An agent's edit is paid for long before it has passed the check and the rescan.
// Meanwhile a file beside the worktrees holds its commit, a line break and the
// agent's account, so that the run after a kill or a cap need not ask again.

import (
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/internal/atomicfile"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/worktree"
	"canvass/scan/report"
	"canvass/secret"
)

//go:embed fix.md
var systemPrompt string

// draft is an agent's edit that has yet to prove itself.
type draft struct {
	commit  string   // on no branch
	changed []string // what the set-up left in the tree is not among them
	account string

	file    string
	takenUp bool // an earlier run paid for it
}

// draftFor edits the tree: as an earlier run's agent did if that still applies,
// and otherwise with a new one.
func (j *Job) draftFor(ctx context.Context, run *runtime.Run, tree *worktree.Tree, findings []report.Finding) (*draft, error) {
	before, err := treeObject(ctx, tree)
	if err != nil {
		return nil, err
	}
	key := cache.Sum(append(slices.Sorted(slices.Values(ids(findings))), j.Instructions)...)
	d := &draft{file: j.branch.dir + ".draft-" + key.String()[:12]}
	if err := d.takeUp(ctx, tree, before); err != nil {
		return nil, err
	}
	if !d.takenUp {
		if d.account, err = j.ask(ctx, run, tree, findings); err != nil {
			return nil, err
		}
	}
	ctx = context.WithoutCancel(ctx)
	after, err := treeObject(ctx, tree)
	if err != nil {
		return nil, err
	}
	names, err := tree.Git(ctx, "diff-tree", "-r", "--name-only", "-z", before, after)
	if err != nil {
		return nil, err
	}
	d.changed = strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
	if len(d.changed) == 0 {
		d.discard()
		return nil, rejection("the agent changed nothing: " + source.Excerpt(d.account, 0, shownFailure))
	}
	if d.commit, err = commit(ctx, tree, d.changed); err != nil {
		return nil, err
	}
	return d, atomicfile.Write(d.file, []byte(d.commit+"\n"+d.account), 0o600)
}

// takeUp applies the kept edit. If there is none, or it conflicts, the tree is left as it was before.
func (d *draft) takeUp(ctx context.Context, tree *worktree.Tree, before string) error {
	kept, _ := os.ReadFile(d.file) // as a rule there is no such file
	commit, account, found := strings.Cut(string(kept), "\n")
	if !found {
		return nil
	}
	if _, err := gitAsAuthor(ctx, tree, "cherry-pick", "--no-commit", commit); err != nil {
		_, err = tree.Git(ctx, "read-tree", "--reset", "-u", before)
		return err
	}
	d.account, d.takenUp = account, true
	return nil
}

func (d *draft) discard() { _ = os.Remove(d.file) } // if it stays, it is judged once more

// ask sets an agent to work in the tree, and returns its account.
func (j *Job) ask(ctx context.Context, run *runtime.Run, tree *worktree.Tree, findings []report.Finding) (account string, err error) {
	workdir, done, err := j.OpenWorkdir(tree.Dir)
	if err != nil {
		return "", err
	}
	defer done()
	input, err := json.MarshalIndent(map[string][]task{"findings": tasks(findings)}, "", " ")
	if err != nil {
		return "", err
	}
	prompt := fmt.Sprintf("# Findings\n\n%s\n", input)
	if j.Instructions != "" {
		prompt += fmt.Sprintf("\n# The user's instructions\n\n%s\n", j.Instructions)
	}
	if j.Check != "" {
		prompt += fmt.Sprintf("\nThis command must still pass afterwards: %s\n", j.Check)
	}
	result, err := run.Ask(ctx, runtime.Call{
		Role: agent.Workflow, Label: strings.Join(paths(findings), ", "), Phase: "Fix",
		System: systemPrompt, Prompt: prompt, Input: input, Workdir: workdir, Permission: agent.Shell,
	})
	if err == nil {
		err = json.Unmarshal(result.Value, &account)
	}
	return secret.Mask(strings.TrimSpace(account)), err
}

// task is a finding as a fixer gets it.
type task struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Rule   string `json:"rule"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Quote  string `json:"quote"`

	Trace      []report.Step  `json:"trace,omitempty"`
	WaysIn     []report.WayIn `json:"waysIn,omitempty"`
	Suggestion string         `json:"suggestion,omitempty"`
	Reason     string         `json:"reason,omitempty"` // the verifier's
}

func tasks(findings []report.Finding) (list []task) {
	for _, f := range findings {
		if f.Status == report.Unverified {
			f.Reason = "" // it only says why there was no verifier
		}
		list = append(list, task{f.ID, f.Path, f.Line, f.Rule, f.Title, f.Detail, f.Quote, f.Trace, f.NotableWaysIn(), f.Replacement(), f.Reason})
	}
	return list
}

func treeObject(ctx context.Context, tree *worktree.Tree) (string, error) {
	if _, err := tree.Git(ctx, "add", "--all"); err != nil {
		return "", err
	}
	return tree.Git(ctx, "write-tree")
}

// commit makes a commit of some files on the tree's base, on no branch.
func commit(ctx context.Context, tree *worktree.Tree, files []string) (string, error) {
	if _, err := tree.Git(ctx, "read-tree", tree.Base); err != nil {
		return "", err
	}
	for some := range slices.Chunk(files, 200) {
		if _, err := tree.Git(ctx, append([]string{"update-index", "--add", "--remove", "--replace", "--"}, some...)...); err != nil {
			return "", err
		}
	}
	object, err := tree.Git(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return gitAsAuthor(ctx, tree, "commit-tree", "-p", tree.Base, "-m", "A fix to be checked", object)
}
