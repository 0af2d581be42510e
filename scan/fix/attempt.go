package fix

import (
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"canvass/internal/inert"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/runtime/worktree"
	"canvass/scan/report"
	"canvass/secret"
)

//go:embed fix.md
var systemPrompt string

const (
	commandTime    = 30 * time.Minute
	shownFailure   = 600 // bytes from the end of a failed command's output
	maxSubject     = 72
	maxCommitBytes = 2000
)

// attempt has one group fixed, and lands the fix if it holds.
func (j *Job) attempt(ctx context.Context, run *runtime.Run, index int) error {
	findings := j.groups[index]
	if halted := run.Halted(); halted != nil {
		return halted
	}
	tree, err := worktree.Add(ctx, j.Repo, j.branch.start, filepath.Join(j.branch.dir, strconv.Itoa(index)))
	if err != nil {
		return err
	}
	defer tree.Remove() //nolint:errcheck // what is left is cleared when the branch is released
	if err := j.try(ctx, tree.Dir, j.Setup); err != nil {
		return err
	}
	account, changed, err := j.edit(ctx, run, tree, findings)
	switch {
	case err != nil:
		return err
	case len(changed) == 0:
		return rejection("the agent changed nothing: " + source.Excerpt(account, 0, shownFailure))
	case slices.ContainsFunc(changed, func(path string) bool { return strings.HasPrefix(path, ".canvass/") }):
		return rejection("the agent changed what governs the scan, under .canvass/")
	}
	made, err := commit(ctx, tree, changed)
	if err != nil {
		return err
	}
	renamed, err := renames(ctx, tree, made)
	if err != nil {
		return err
	}
	if path := wipedOut(tree.Dir, findings, changed, renamed); path != "" {
		return rejection("the agent deleted or emptied " + path + "; if it is not needed, delete it yourself")
	}
	if err := j.try(ctx, tree.Dir, j.Check); err != nil {
		return err
	}
	rescan, err := j.Rescan(ctx, tree.Base, made, paths(findings))
	if err != nil {
		return err
	}
	gone, err := j.judge(findings, changed, j.onlyMoved(ctx, made, findings, renamed), rescan)
	if err != nil {
		return err
	}
	return j.branch.land(ctx, fix{made, message(gone, account), gone})
}

// try runs the user's commands in turn. The first that fails is a [rejection].
func (j *Job) try(ctx context.Context, dir string, lines ...string) error {
	j.commands.Lock()
	defer j.commands.Unlock()
	for _, line := range lines {
		if line == "" {
			continue
		}
		outcome, err := tools.RunCommand(ctx, tools.ShellCommand(dir, line), commandTime)
		if err != nil {
			return err
		}
		if said := outcome.String(); outcome.Exit != 0 {
			return rejection(fmt.Sprintf("`%s` fails: %s", line, strings.TrimSpace(source.Excerpt(said, len(said), shownFailure))))
		}
	}
	return nil
}

// edit sets the agent to work, and returns its account and the files that it
// changed. What the set-up left in the tree is not among them.
func (j *Job) edit(ctx context.Context, run *runtime.Run, tree *worktree.Tree, findings []report.Finding) (account string, changed []string, err error) {
	before, err := treeObject(ctx, tree)
	if err != nil {
		return "", nil, err
	}
	desk, done, err := j.OpenDesk(tree.Dir)
	if err != nil {
		return "", nil, err
	}
	defer done()
	input, err := json.MarshalIndent(map[string][]task{"findings": tasks(findings)}, "", " ")
	if err != nil {
		return "", nil, err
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
		System: systemPrompt, Prompt: prompt, Input: input, Desk: desk, Permission: agent.Shell,
	})
	if err == nil {
		err = json.Unmarshal(result.Value, &account)
	}
	if err != nil {
		return "", nil, err
	}
	after, err := treeObject(ctx, tree)
	if err != nil {
		return "", nil, err
	}
	names, err := tree.Git(ctx, "diff-tree", "-r", "--name-only", "-z", before, after)
	return secret.Mask(strings.TrimSpace(account)), fields(names), err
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
}

func tasks(findings []report.Finding) (list []task) {
	for _, f := range findings {
		list = append(list, task{f.ID, f.Path, f.Line, f.Rule, f.Title, f.Detail, f.Quote})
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

// renames maps the old path of each file that a commit moves to its new one.
func renames(ctx context.Context, tree *worktree.Tree, made string) (map[string]string, error) {
	listed, err := tree.Git(ctx, "diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", "-z", tree.Base, made)
	renamed := map[string]string{}
	for rename := range slices.Chunk(fields(listed), 3) { // its score, the old path and the new
		renamed[rename[1]] = rename[2]
	}
	return renamed, err
}

// fields splits what git prints with -z.
func fields(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

// message is a fix's commit message. Its trailers are how a later run knows what
// the branch fixes; they have the last paragraph to themselves.
func message(findings []report.Finding, account string) string {
	subject := "Fix: " + findings[0].Title
	if len(findings) > 1 {
		subject = fmt.Sprintf("Fix %d findings in %s", len(findings), strings.Join(paths(findings), ", "))
	}
	text := inert.Line(source.Excerpt(subject, 0, maxSubject)) + "\n\n" + inert.Text(source.Excerpt(account, 0, maxCommitBytes)) + "\n\n"
	for _, f := range findings {
		text += trailer + ": " + f.ID + "\n"
	}
	return text
}
