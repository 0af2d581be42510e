package fix

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"canvass/internal/inert"
	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/runtime/worktree"
	"canvass/scan/report"
	"canvass/selectq"
)

const (
	commandTime    = 30 * time.Minute
	shownFailure   = 600 // bytes from the end of a failed command's output
	maxSubject     = 72
	maxCommitBytes = 2000
)

// attempt has one group fixed, and lands the fix if it holds.
func (j *Job) attempt(ctx context.Context, run *runtime.Run, index int) error {
	findings := j.groups[index]
	if halted := run.Queue.Halted(); halted != nil {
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
	d, err := j.draftFor(ctx, run, tree, findings)
	if err != nil {
		return err
	}
	gone, err := j.prove(ctx, tree, d, findings)
	if err == nil {
		err = j.branch.land(ctx, fix{d.commit, message(gone, d.account), gone})
	}
	// A draft that twice gets no verdict from a run that goes on may never get one.
	if ctx.Err() == nil && (err == nil || isRejection(err) || d.takenUp && run.Queue.Halted() == nil) {
		d.discard()
	}
	return err
}

// prove returns the findings that a draft fixes, which are at least one.
func (j *Job) prove(ctx context.Context, tree *worktree.Tree, d *draft, findings []report.Finding) ([]report.Finding, error) {
	if slices.ContainsFunc(d.changed, func(path string) bool { return strings.HasPrefix(path, ".canvass/") }) {
		return nil, rejection("the agent changed what governs the scan, under .canvass/")
	}
	before, err := j.Snapshot(ctx, tree.Base)
	if err != nil {
		return nil, err
	}
	made, err := j.Snapshot(ctx, d.commit)
	if err != nil {
		return nil, err
	}
	renamed, err := renames(ctx, before, made)
	if err != nil {
		return nil, err
	}
	if what := gutted(editsOf(before, made, d.changed, renamed), withWaysIn(findings)); what != "" {
		return nil, rejection("the agent deleted or emptied " + what + "; if it is not needed, delete it yourself")
	}
	if err := j.try(ctx, tree.Dir, j.Check); err != nil {
		return nil, err
	}
	rescan, err := j.Rescan(ctx, tree.Base, d.commit, scope(findings), findings)
	if err != nil {
		return nil, err
	}
	return j.judge(findings, made, d.changed, renamed, rescan)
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
		if outcome.Exit != 0 {
			said := outcome.String()
			return rejection(fmt.Sprintf("`%s` fails: %s", line, strings.TrimSpace(source.Excerpt(said, len(said), shownFailure))))
		}
	}
	return nil
}

// renames maps the old path of each file that was moved to its new one. They are those that a rescan follows.
func renames(ctx context.Context, before, after *source.Tree) (map[string]string, error) {
	changes, err := selectq.Changes(ctx, before.Snapshot, after.Snapshot)
	renamed := map[string]string{}
	for _, c := range changes {
		if c.OldPath != "" && c.Path != "" && c.Path != c.OldPath {
			renamed[c.OldPath] = c.Path
		}
	}
	return renamed, err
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
