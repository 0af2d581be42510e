package fix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"canvass/cache"
	"canvass/runtime/worktree"
	"canvass/scan/report"
)

const trailer = "Canvass-Finding"

// branch is where fixes land. It is only ever moved by name, never checked out.
type branch struct {
	repo, ref string
	head      string // the user's
	start     string // what this run builds on
	dir       string // of its worktrees

	tree *worktree.Tree // once it is claimed

	mu     sync.Mutex
	tip    string // what ref points to, or "" while it does not exist
	landed []fix  // since start
}

// fix is a commit that has passed, and the findings that it closes.
type fix struct {
	commit, message string
	findings        []report.Finding
}

// openBranch continues a branch that has commits of its own, and otherwise starts from HEAD.
func openBranch(ctx context.Context, repo, name, parent string) (*branch, error) {
	b := &branch{repo: repo, ref: "refs/heads/" + name}
	b.dir = filepath.Join(parent, "fix-"+cache.Sum(b.repo, b.ref).String()[:12])
	var err error
	if b.head, err = worktree.Git(ctx, repo, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return nil, fmt.Errorf("fixing needs git on PATH, and a repository with a commit: %w", err)
	}
	if _, err := worktree.Git(ctx, repo, "check-ref-format", b.ref); err != nil || strings.HasPrefix(name, "-") {
		return nil, fmt.Errorf("%q is no name for a branch", name)
	}
	trees, err := worktree.Git(ctx, repo, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	} else if slices.Contains(strings.Split(trees, "\n"), "branch "+b.ref) {
		return nil, fmt.Errorf("the branch %s is checked out, and fixes never go into a work tree of yours; name another with --branch", name)
	}
	b.tip, _ = worktree.Git(ctx, repo, "rev-parse", "--quiet", "--verify", b.ref) // it may not exist
	b.start = b.head
	if b.tip != "" && !b.isAncestor(ctx, b.tip, b.head) {
		b.start = b.tip
	}
	return b, nil
}

func (b *branch) isAncestor(ctx context.Context, older, newer string) bool {
	_, err := worktree.Git(ctx, b.repo, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// fixes maps each finding that the branch fixes, and HEAD does not, to its commit.
func (b *branch) fixes(ctx context.Context) (map[string]string, error) {
	if b.tip == "" {
		return map[string]string{}, nil
	}
	log, err := worktree.Git(ctx, b.repo, "log", "--format=%H %(trailers:key="+trailer+",valueonly,separator=%x20)", b.head+".."+b.tip)
	return parseFixes(log), err
}

// parseFixes reads a line for each commit: its id, and then those of its findings.
func parseFixes(log string) map[string]string {
	fixes := map[string]string{}
	for line := range strings.Lines(log) {
		commit, ids, _ := strings.Cut(line, " ")
		for id := range strings.FieldsSeq(ids) {
			fixes[id] = commit
		}
	}
	return fixes
}

// claim takes the branch for this process, with whatever a killed one left.
func (b *branch) claim(ctx context.Context, findings []report.Finding) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(b.dir), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(b.dir + ".lock")
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, errors.Join(errors.New("another fix is at work on this branch; wait for it, or name another with --branch"), err)
	}
	if err := b.takeOver(ctx, findings); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	release = func() {
		b.clear()
		if len(b.landed) == 0 {
			_ = os.Remove(b.uncheckedFile()) // if it stays, the next run checks once more
		}
		_ = lock.Close()
	}
	b.clear()
	if b.tree, err = worktree.Add(ctx, b.repo, b.start, filepath.Join(b.dir, "branch")); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (b *branch) clear() {
	left, _ := os.ReadDir(b.dir) // as a rule there is no such folder
	for _, tree := range left {
		_, _ = worktree.Git(context.Background(), b.repo, "worktree", "remove", "--force", "--force", filepath.Join(b.dir, tree.Name()))
	}
	_ = os.RemoveAll(b.dir)
}

// land puts a fix on the branch at once, so that a kill loses none that has passed.
func (b *branch) land(ctx context.Context, f fix) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx = context.WithoutCancel(ctx)
	parent := b.start
	if len(b.landed) > 0 {
		parent = b.tip
	}
	tip, err := b.lay(ctx, parent, f)
	if err == nil {
		err = b.move(ctx, tip)
	}
	if err == nil {
		b.landed = append(b.landed, f)
	}
	return err
}

// lay commits a fix on top of parent, on no branch.
func (b *branch) lay(ctx context.Context, parent string, f fix) (commit string, err error) {
	if err := b.checkOut(ctx, parent); err != nil {
		return "", err
	}
	if _, err := gitAsAuthor(ctx, b.tree, "cherry-pick", "--no-commit", f.commit); err != nil {
		return "", rejection("it conflicts with another fix; run this again to fix it on top of that one")
	}
	if _, err := gitAsAuthor(ctx, b.tree, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "-m", f.message); err != nil {
		return "", err
	}
	return b.tree.Git(ctx, "rev-parse", "HEAD")
}

func (b *branch) checkOut(ctx context.Context, commit string) error {
	_, err := b.tree.Git(ctx, "reset", "--quiet", "--hard", commit)
	return err
}

// move fails if someone else has moved the branch meanwhile.
func (b *branch) move(ctx context.Context, to string) error {
	_, err := gitAsAuthor(ctx, b.tree, "update-ref", "-m", "canvass fix", b.ref, to, b.tip)
	if err == nil {
		b.tip = to
	}
	return err
}

// gitAsAuthor acts as the user, or as canvass where git knows no user, as in CI.
func gitAsAuthor(ctx context.Context, tree *worktree.Tree, args ...string) (string, error) {
	if _, err := tree.Git(ctx, "var", "GIT_COMMITTER_IDENT"); err != nil {
		args = append([]string{"-c", "user.name=canvass", "-c", "user.email=canvass@localhost"}, args...)
	}
	return tree.Git(ctx, args...)
}
