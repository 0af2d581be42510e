// Package gitdir finds a repository, reads its settings, and starts git on it
// in a way that those settings cannot turn against the user.
package gitdir

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"canvass/selectq/internal/disk"
)

// Repository says where a repository's parts are. All paths are absolute.
type Repository struct {
	Root      string
	GitDir    string // "" for a plain folder
	CommonDir string // differs from GitDir in a linked work tree
	Bare      bool
	Config    Config
}

// Find returns the repository that holds dir, or else dir as a plain folder.
// dir must be absolute, with symlinks resolved.
func Find(dir string) (*Repository, error) {
	r, err := locate(dir)
	if err != nil {
		return nil, err
	}
	if r.Config, err = r.readConfig(); err != nil {
		return nil, err
	}
	if r.GitDir == "" || r.Bare || r.GitDir != r.CommonDir {
		return r, nil
	}
	r.Bare = r.Config.Bool("core.bare", false)
	// Following this setting would let a repository point a scan at any folder.
	if elsewhere := r.Config["core.worktree"]; elsewhere != "" && !sameFolder(Resolve(r.GitDir, elsewhere), r.Root) {
		return nil, fmt.Errorf("%s sets core.worktree to %q, which canvass does not follow; unset it, or use `git worktree add`", r.GitDir, elsewhere)
	}
	return r, nil
}

func locate(start string) (*Repository, error) {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for dir := start; ; {
		if gitDir, err := gitDirOf(dir); err != nil {
			return nil, err
		} else if gitDir != "" {
			return &Repository{Root: dir, GitDir: gitDir, CommonDir: commonDir(gitDir)}, nil
		}
		if isGitDir(dir) {
			return &Repository{Root: dir, GitDir: dir, CommonDir: commonDir(dir), Bare: true}, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.ContainsFunc(ceilings, func(ceiling string) bool { return sameFolder(ceiling, parent) }) {
			return &Repository{Root: start}, nil
		}
		dir = parent
	}
}

// IsRoot reports whether dir is the top of a work tree.
func IsRoot(dir string) bool {
	gitDir, _ := gitDirOf(dir) // git, too, takes a folder with a broken .git for a plain one
	return gitDir != ""
}

// gitDirOf follows dir/.git, which is a folder or a file that names one.
func gitDirOf(dir string) (string, error) {
	path := filepath.Join(dir, ".git")
	if named, ok := strings.CutPrefix(ReadText(path), "gitdir: "); ok {
		gitDir := Resolve(dir, strings.TrimRight(named, "\r\n"))
		if !isGitDir(gitDir) {
			return "", fmt.Errorf("%s points to %s, which is no git repository; make that folder available, or run `git worktree repair`", path, gitDir)
		}
		return gitDir, nil
	}
	if !isGitDir(path) {
		return "", nil
	}
	return Resolve(dir, ".git"), nil
}

func isGitDir(dir string) bool {
	head := strings.TrimSpace(ReadText(filepath.Join(dir, "HEAD")))
	isID := len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == ""
	if !isID && !strings.HasPrefix(head, "ref:") {
		return false
	}
	common := commonDir(dir)
	_, noObjects := os.Stat(filepath.Join(common, "objects"))
	_, noRefs := os.Stat(filepath.Join(common, "refs"))
	return noObjects == nil && noRefs == nil
}

func commonDir(gitDir string) string {
	if named := strings.TrimRight(ReadText(filepath.Join(gitDir, "commondir")), "\r\n"); named != "" {
		return Resolve(gitDir, named)
	}
	return gitDir
}

// Resolve makes a path absolute against base, and resolves its symlinks if it exists.
func Resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// MaxTextSize is the size above which a file of settings or rules is passed over, as in git.
const MaxTextSize = 100 << 20

// ReadText returns the content of an optional file. It is "" unless that is a
// readable regular file, so a setting that names a pipe or a device does no harm.
func ReadText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > MaxTextSize {
		return ""
	}
	content, err := os.ReadFile(path)
	_ = disk.Note(err)
	return string(content)
}

// ErrNoGit is the error for work that needs the git program where there is none.
var ErrNoGit = errors.New("git is not on PATH")

// Command returns a git command that cannot fetch, page, or start a monitor or
// a hook, whatever the repository's settings say. It is for plumbing that reads
// objects, refs and settings, and so runs no filter.
func (r *Repository) Command(args ...string) (*exec.Cmd, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, ErrNoGit
	}
	safe := []string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	if r.GitDir != "" {
		safe = append(safe, "--git-dir="+r.GitDir)
	}
	cmd := exec.Command(git, append(safe, args...)...)
	cmd.Dir = r.Root
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG_")
	})
	// A git too old for GIT_NO_LAZY_FETCH starts its fetch, and finds no protocol allowed.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=-", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	return cmd, nil
}

// Output runs a Command and returns what it printed.
func (r *Repository) Output(args ...string) (string, error) {
	cmd, err := r.Command(args...)
	if err != nil {
		return "", err
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}
