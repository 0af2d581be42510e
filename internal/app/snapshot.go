package app

import (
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

func (w *Workspace) pin(ctx context.Context, outputs []string) error {
	if err := w.omitPolicy(ctx); err != nil {
		return err
	}
	cacheDir, _ := userdir.Cache()
	runs, _ := Runs()
	snapshot, err := w.snapshot(ctx, []string{w.settings.given.Cache, cacheDir}, append(outputs, string(runs)))
	if err == nil {
		w.Head = w.workTree(snapshot, w.Repo, w.omitted)
	}
	return err
}

func memoDir() string {
	dir, _ := userdir.Local() // it has served to open the repository
	return filepath.Join(dir, "memo")
}

func (w *Workspace) tree(snapshot *selectq.Snapshot) *source.Tree {
	return source.New(snapshot, memoDir(), w.Repo.Root())
}

// workTree is tree for a snapshot of a repository's work tree.
func (w *Workspace) workTree(snapshot *selectq.Snapshot, repo *selectq.Repo, omitted []string) *source.Tree {
	tree := w.tree(snapshot)
	tree.Live = source.NewLive(tree, func(ctx context.Context) (*selectq.Snapshot, error) { return repo.WorkTree(ctx, omitted...) })
	return tree
}

func (w *Workspace) snapshot(ctx context.Context, caches, outputs []string) (*selectq.Snapshot, error) {
	for i, path := range slices.Concat(caches, outputs) {
		rel, err := w.Repo.Rel(path)
		if err != nil { // it lies outside, as it usually does
			continue
		}
		if i < len(caches) {
			if err := w.refuseTrackedCache(ctx, path, rel); err != nil {
				return nil, err
			}
		}
		w.omitted = append(w.omitted, rel)
	}
	snapshot, err := w.Repo.WorkTree(ctx, w.omitted...)
	if err != nil {
		return nil, err
	}
	if more := append(w.redirectedOutput(snapshot), w.cloudCredentials(snapshot)...); len(more) > 0 {
		w.omitted = append(w.omitted, more...)
		return w.Repo.WorkTree(ctx, w.omitted...)
	}
	return snapshot, nil
}

// refuseTrackedCache keeps a repository from planting "no findings" in the cache.
func (w *Workspace) refuseTrackedCache(ctx context.Context, dir, rel string) error {
	if tracked, err := w.tracksFilesIn(ctx, rel); err != nil || !tracked {
		return err
	}
	return fmt.Errorf("the repository tracks files in the cache folder %s, so a commit could plant results there; use a folder outside the work tree", dir)
}

func (w *Workspace) tracksFilesIn(ctx context.Context, folder string) (bool, error) {
	snapshot, err := w.Repo.WorkTree(ctx)
	return err == nil && (folder == "" || slices.ContainsFunc(snapshot.Files(), func(file selectq.File) bool {
		return file.Tracked && (strings.HasPrefix(file.Path+"/", folder+"/") || strings.HasPrefix(folder, file.Path+"/"))
	})), err
}

// redirectedOutput finds the files that a shell has pointed this process's output at.
func (w *Workspace) redirectedOutput(snapshot *selectq.Snapshot) (paths []string) {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		target, err := stream.Stat()
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for _, file := range snapshot.Files() {
			if file.Tracked && file.Size != target.Size() {
				continue
			}
			if info, err := os.Lstat(filepath.Join(w.Repo.Root(), file.Path)); err == nil && os.SameFile(info, target) {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// cloudCredentials keeps from agents the file that Google's sign-in action leaves in the
// work tree. One that is committed is the repository's, and is scanned.
func (w *Workspace) cloudCredentials(snapshot *selectq.Snapshot) []string {
	rel, _ := w.Repo.Rel(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")) // one outside has no path in the snapshot
	if file, ok := snapshot.Lookup(rel); ok && !file.Tracked {
		return []string{rel}
	}
	return nil
}

// readUnpinned reads a plain file of the work tree, without the cost of a snapshot.
func (w *Workspace) readUnpinned(name string) ([]byte, error) {
	root, err := os.OpenRoot(w.Repo.Root())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.ReadFile(name)
}

func (w *Workspace) repin(ctx context.Context, repo *selectq.Repo, omitted []string) (*source.Tree, error) {
	snapshot, err := repo.WorkTree(ctx, omitted...)
	if err != nil {
		return nil, err
	}
	return w.workTree(snapshot, repo, omitted), nil
}

func (w *Workspace) openWorkdir(dir string) (*tools.Workdir, func(), error) {
	repo, err := selectq.Open(dir, selectq.Options{MaxFileSize: source.MaxFileSize})
	if err != nil {
		return nil, nil, err
	}
	pin := func(ctx context.Context) (*source.Tree, error) { return w.repin(ctx, repo, nil) }
	return tools.NewWorkdir(repo.Root(), pin), func() { _ = repo.Close() }, nil
}
