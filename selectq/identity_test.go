package selectq

import (
	"os"
	"path/filepath"
	"testing"

	"canvass/internal/gittest"
)

func TestIdentity(t *testing.T) {
	identity := func(git *gittest.Repo) string {
		repo := must(Open(git.Dir, Options{}))
		defer repo.Close()
		return repo.Identity()
	}
	git := gittest.New(t)
	git.Write("a", "1")
	git.Commit("first")
	first := identity(git)
	git.Write("a", "2")
	git.Commit("second")
	shallow := git.At(t.TempDir())
	shallow.Git("clone", "-q", "--depth=1", "file://"+filepath.ToSlash(git.Dir), ".")
	for name, same := range map[string]*gittest.Repo{"a later commit": git, "a clone": git.Clone(), "a shallow clone": shallow} {
		if got := identity(same); got != first {
			t.Errorf("%s is %q, want %q", name, got, first)
		}
	}
	if err := os.RemoveAll(git.Path(".git")); err != nil {
		t.Fatal(err)
	}
	git.Git("init", "-q")
	git.Commit("another")
	if identity(git) == first {
		t.Error("another repository in the same folder has the same identity")
	}
	for _, remote := range []string{"git@example.com:Team/app.git", "https://ci:token@example.com/team/app/", "ssh://git@example.com:2222/team/app.git"} {
		git.Git("config", "remote.upstream.url", remote)
		if got := identity(git); got != "example.com/team/app" {
			t.Errorf("%s is %q", remote, got)
		}
	}
}
