package script

import (
	"context"
	"fmt"
	"path/filepath"

	"canvass/runtime/tools"
	"canvass/runtime/worktree"
)

// isolate gives a call a worktree. Leave removes it if it is untouched, and
// otherwise says where it is kept.
func (a *attempt) isolate(ctx context.Context, c *call) (workdir *tools.Workdir, leave func(), err error) {
	head, err := a.head()
	if err != nil {
		return nil, func() {}, fmt.Errorf("a worktree needs a repository with a commit: %w", err)
	}
	tree, err := worktree.Add(ctx, a.Repo.Root(), head, filepath.Join(a.WorktreeDir, fmt.Sprintf("%s-%d", a.Folder.ID(), c.number)))
	if err != nil {
		return nil, func() {}, err
	}
	tidy := func() {
		if touched, _ := tree.Touched(context.WithoutCancel(ctx)); touched || tree.Remove() != nil { // when in doubt, it stays
			a.Logf("the work of %q is in the worktree %s", c.Label, tree.Dir)
		}
	}
	workdir, closeWorkdir, err := a.OpenWorkdir(tree.Dir)
	if err != nil {
		return nil, tidy, err
	}
	return workdir, func() {
		closeWorkdir()
		tidy()
	}, nil
}
