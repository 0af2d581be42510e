// Package selectq says which files a repository has, which of their lines match
// a set of patterns, and which of them changed. Its answers are git's, but it
// never runs a program that the repository names, writes to the repository,
// fetches, or follows a symbolic link.
//
// [Open] gives a [Repo]. Its [Repo.WorkTree] and [Repo.Commit] give a
// [Snapshot], whose content is pinned; [Snapshot.Grep] searches one, and
// [Changes] compares two. The commands built on them have these equivalents:
//
//	files        git ls-files -co --exclude-standard, without duplicates or deleted files
//	grep         git grep -In over those files, or over a commit
//	changed REV  git diff --name-only --diff-filter=d REV, plus the untracked files
//
// Files are read in pieces, but the longest line must fit in memory. A scan, or a
// search of a commit, holds all of a file's hits, and the latter also its blob and
// any delta base. Each core keeps one file open for each level of folders, and up to
// 64 packs are open besides. Running out of descriptors is an error.
package selectq

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/gitdir"
	"canvass/selectq/internal/objects"
	"canvass/selectq/internal/store"
)

// ObjectID is a git object id in lower-case hexadecimal: SHA-1 or SHA-256.
type ObjectID string

// Options are the settings of [Open].
type Options struct {
	// StoreDir is a folder of this machine, used for nothing else, in which
	// matches are kept by pattern and blob id. With "", none are kept.
	StoreDir string
	// MaxFileSize is the size in bytes above which a file is skipped as TooLarge.
	// It is DefaultMaxFileSize if it is 0, or is more than that.
	MaxFileSize int64
}

// Repo is an open repository, or a plain folder. It is safe for concurrent use.
type Repo struct {
	history
	storeDir string
	matches  *store.Matches // nil without a store

	identity    func() string
	maxFileSize int64

	staging indexReader

	background sync.WaitGroup
	mu         sync.Mutex
	saveErr    error
}

// Open opens the repository that holds path, a file or a folder. A folder
// outside any repository opens too, as the root of a tree of untracked files.
func Open(path string, o Options) (*Repo, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	shortage := disk.Watch()
	git, err := gitdir.Find(dir)
	if err = cmp.Or(shortage(), err); err != nil {
		return nil, err
	}
	r := &Repo{history: history{git, objects.Open(git)}, storeDir: o.StoreDir, maxFileSize: min(cmp.Or(o.MaxFileSize, DefaultMaxFileSize), DefaultMaxFileSize)}
	r.staging.history = r.history
	r.identity = sync.OnceValue(func() string { return identityOf(git) })
	if o.StoreDir != "" {
		r.matches = store.OpenMatches(r.storeDir, cmp.Or(git.CommonDir, git.Root))
	}
	return r, nil
}

// Close writes the store. An error means only that the next run will be slower.
func (r *Repo) Close() (err error) {
	r.objects.Close()
	if r.matches != nil {
		err = r.matches.Save()
	}
	r.background.Wait()
	if err = cmp.Or(err, r.saveErr); err != nil {
		return fmt.Errorf("cannot keep matches for next time: %w", err)
	}
	return nil
}

// save writes a memo while the caller goes on.
func (r *Repo) save(memo *store.Memo) {
	r.background.Go(func() {
		err := memo.Save()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.saveErr = cmp.Or(r.saveErr, err)
	})
}

// Root returns the top folder: absolute, with symlinks resolved.
func (r *Repo) Root() string { return r.git.Root }

// GitDir returns the git folder that all work trees share, or "" for a plain folder.
func (r *Repo) GitDir() string { return r.git.CommonDir }

// Bare reports whether the repository has no work tree.
func (r *Repo) Bare() bool { return r.git.Bare }

// Rel returns the slash path from the root to an OS path, which need not
// exist. That is "" for the root, and an error for a path outside it.
func (r *Repo) Rel(osPath string) (string, error) {
	path, err := filepath.Abs(osPath)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Root(), resolveFolders(path))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository at %s", osPath, r.Root())
	}
	if rel == "." {
		return "", nil
	}
	return filepath.ToSlash(rel), nil
}

// resolveFolders resolves the symlinks among the folders of path that exist.
func resolveFolders(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() || filepath.Dir(path) == path {
		return gitdir.Resolve("", path)
	}
	return filepath.Join(resolveFolders(filepath.Dir(path)), filepath.Base(path))
}
