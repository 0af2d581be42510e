package app

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/userdir"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/selectq"
)

// checkout takes snapshots of a repository, without what a run writes there or must not see.
type checkout struct {
	repo    *selectq.Repo
	project string   // the root under which what is worked out from its files is kept
	omitted []string // from the root
}

func memoDir() string {
	dir, _ := userdir.Local() // it has served to open the repository
	return filepath.Join(dir, "memo")
}

// pin takes the first snapshot of the work tree, and settles what every later one leaves out.
func (c *checkout) pin(ctx context.Context, settings Settings, outputs []string) (*source.Tree, error) {
	if settings.Policy != "" {
		if tracked, err := c.omitFolder(ctx, settings.Policy); err != nil || tracked {
			return nil, cmp.Or(err, fmt.Errorf("the repository tracks files in the policy %s, so a commit could weaken it; check the policy out in a folder of its own", settings.Policy))
		}
	}
	usualCache, _ := userdir.Cache()
	for _, dir := range []string{settings.Cache, usualCache} {
		if tracked, err := c.omitFolder(ctx, dir); err != nil || tracked {
			return nil, cmp.Or(err, fmt.Errorf("the repository tracks files in the cache folder %s, so a commit could plant results there; use a folder outside the work tree", dir))
		}
	}
	runs, _ := Runs()
	for _, path := range append(outputs, string(runs)) {
		if rel, err := c.repo.Rel(path); err == nil {
			c.omitted = append(c.omitted, rel)
		}
	}
	tree, err := c.workTree(ctx)
	if err != nil {
		return nil, err
	}
	if more := append(c.redirectedOutput(tree.Snapshot), c.cloudCredentials(tree.Snapshot)...); len(more) > 0 {
		c.omitted = append(c.omitted, more...)
		return c.workTree(ctx)
	}
	return tree, nil
}

// omitFolder leaves out a folder that the repository must have no hand in, and reports whether it has one.
func (c *checkout) omitFolder(ctx context.Context, dir string) (tracked bool, err error) {
	folder, err := c.repo.Rel(dir)
	if err != nil { // it lies outside, as it usually does
		return false, nil
	}
	c.omitted = append(c.omitted, folder)
	snapshot, err := c.repo.WorkTree(ctx)
	return err == nil && (folder == "" || slices.ContainsFunc(snapshot.Files(), func(file selectq.File) bool {
		return file.Tracked && (strings.HasPrefix(file.Path+"/", folder+"/") || strings.HasPrefix(folder, file.Path+"/"))
	})), err
}

func (c *checkout) workTree(ctx context.Context) (*source.Tree, error) {
	look := func(ctx context.Context) (*selectq.Snapshot, error) { return c.repo.WorkTree(ctx, c.omitted...) }
	snapshot, err := look(ctx)
	if err != nil {
		return nil, err
	}
	tree := source.New(snapshot, memoDir(), c.project)
	tree.Live = source.NewLive(tree, look)
	return tree, nil
}

// workdir is the work tree for a workflow's agents. It is pinned on first use.
func (c *checkout) workdir(settings Settings) *tools.Workdir {
	pinned := false // the workdir takes one snapshot at a time
	return tools.NewWorkdir(c.repo.Root(), func(ctx context.Context) (*source.Tree, error) {
		if pinned {
			return c.workTree(ctx)
		}
		tree, err := c.pin(ctx, settings, nil)
		pinned = err == nil
		return tree, err
	})
}

// openWorktree opens another work tree of the same repository.
func (c *checkout) openWorktree(dir string) (*tools.Workdir, func(), error) {
	repo, err := selectq.Open(dir, selectq.Options{MaxFileSize: source.MaxFileSize})
	if err != nil {
		return nil, nil, err
	}
	other := &checkout{repo: repo, project: c.project}
	return tools.NewWorkdir(repo.Root(), other.workTree), func() { _ = repo.Close() }, nil
}

// redirectedOutput finds the files that a shell has pointed this process's output at.
func (c *checkout) redirectedOutput(snapshot *selectq.Snapshot) (paths []string) {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		target, err := stream.Stat()
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for _, file := range snapshot.Files() {
			if file.Tracked && file.Size != target.Size() {
				continue
			}
			if info, err := os.Lstat(filepath.Join(c.repo.Root(), file.Path)); err == nil && os.SameFile(info, target) {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// cloudCredentials keeps from agents the file that Google's sign-in action leaves in the
// work tree. One that is committed is the repository's, and is scanned.
func (c *checkout) cloudCredentials(snapshot *selectq.Snapshot) []string {
	rel, _ := c.repo.Rel(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")) // one outside has no path in the snapshot
	if file, ok := snapshot.Lookup(rel); ok && !file.Tracked {
		return []string{rel}
	}
	return nil
}

// readUnpinned reads a plain file of the work tree, without the cost of a snapshot.
func (c *checkout) readUnpinned(name string) ([]byte, error) {
	root, err := os.OpenRoot(c.repo.Root())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.ReadFile(name)
}
