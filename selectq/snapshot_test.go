package selectq

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"canvass/internal/gittest"
	"canvass/selectq/internal/disk"
)

func skips(t *testing.T, results iter.Seq2[FileHits, error]) map[string]Reason {
	t.Helper()
	reasons := map[string]Reason{}
	for file, err := range results {
		if check(t, err); file.Skip != "" {
			reasons[file.Path] = file.Skip
		}
	}
	return reasons
}

func TestContentIsPinned(t *testing.T) {
	for _, settled := range []bool{false, true} {
		r, outside := gittest.New(t), gittest.Folder(t)
		r.WriteAll(map[string]string{"clean": "needle a\n", "gone": "needle b\n", "dir/file": "needle c\n", "dirty": "old\n", "linked": "needle d\n"})
		r.Commit("first")
		r.WriteAll(map[string]string{"dirty": "needle e\n", "loose/file": "needle f\n", "touched": "needle g\n"})
		if settled {
			settle(r)
		}
		repo := open(t, r.Dir, t.TempDir())
		s := must(repo.WorkTree(t.Context()))
		digest := s.Digest()
		if settled {
			lines(t, s.Grep(t.Context(), needle())) // so that the next search starts from the store
		}

		outside.Write("file", "needle s\n")
		r.WriteAll(map[string]string{"clean": "needle A\n", "dirty": "needle E\n", "touched": "needle g\n", "late": "needle\n"})
		for _, name := range []string{"gone", "dir", "loose", "linked"} {
			r.Remove(name)
		}
		r.Symlink(outside.Dir, "dir")
		r.Symlink(outside.Dir, "loose")
		r.Symlink(outside.Path("file"), "linked")

		want := []string{"clean:1:needle a", "dir/file:1:needle c", "gone:1:needle b", "linked:1:needle d", "touched:1:needle g"}
		equal(t, "hits", lines(t, s.Grep(t.Context(), needle())), want)
		if got := skips(t, s.Grep(t.Context(), needle())); !maps.Equal(got, map[string]Reason{"dirty": Changed, "loose/file": Changed}) {
			t.Errorf("skips: %v", got)
		}
		for _, hit := range want {
			path, text, _ := strings.Cut(hit, ":1:")
			if got, err := s.Read(path); string(got) != text+"\n" {
				t.Errorf("Read(%q) = %q, %v", path, got, err)
			}
		}
		for _, path := range []string{"dirty", "loose/file"} {
			_, err := s.Read(path)
			if skip, ok := errors.AsType[*SkipError](err); !ok || skip.Reason != Changed {
				t.Errorf("Read(%q): %v", path, err)
			}
		}
		for _, path := range []string{"late", ".git/config", "../" + filepath.Base(outside.Dir) + "/file", "./clean", ""} {
			if _, err := s.Read(path); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("Read(%q): %v", path, err)
			}
		}
		if s.Digest() != digest {
			t.Error("the digest moved")
		}
	}
}

func TestEverySkippedFileHasItsReason(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"
	r := gittest.New(t)
	r.WriteAll(map[string]string{
		".gitattributes": "* binary\n*.c -diff export-ignore linguist-generated\n", "hidden.c": "needle\n",
		"binary": "needle\x00", "utf16": "\xff\xfen\x00", "pointer": pointer, "disguised": pointer + "run needle\n", "sparse": "needle\n",
		"late NUL": strings.Repeat("\n", 8000) + "needle\x00\n",
	})
	r.Symlink("hidden.c", "link")
	r.Commit("first")
	r.Git("update-index", "--skip-worktree", "sparse")
	r.Remove("sparse")
	r.Git("init", "-q", "nested")
	r.Write("huge", "needle\n")
	check(t, os.Truncate(r.Path("huge"), DefaultMaxFileSize+1))
	want := map[string]Reason{"binary": Binary, "utf16": UTF16, "pointer": LFS, "sparse": Sparse, "link": Symlink, "nested": Submodule, "huge": TooLarge}
	if os.Getuid() > 0 {
		r.WriteAll(map[string]string{"locked": "needle\n", "vault/x": "needle\n"})
		check(t, errors.Join(os.Chmod(r.Path("locked"), 0), os.Chmod(r.Path("vault"), 0)))
		t.Cleanup(func() { check(t, os.Chmod(r.Path("vault"), 0o755)) })
		want["locked"], want["vault"] = Unreadable, Unreadable
	}
	settle(r)

	storeDir, q := t.TempDir(), Query{Patterns: needle().Patterns}
	for range 2 {
		repo := open(t, r.Dir, storeDir)
		s := must(repo.WorkTree(t.Context()))
		for _, grep := range []func(context.Context, Query) iter.Seq2[FileHits, error]{s.Grep, repo.Grep} {
			if got := skips(t, grep(t.Context(), q)); !maps.Equal(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
			equal(t, "hits", lines(t, grep(t.Context(), q)), []string{"disguised:4:run needle", "hidden.c:1:needle", "late NUL:8001:needle\x00"})
		}
		binary := Query{Patterns: q.Patterns, Binary: true, Only: func(path string) bool { return path == "binary" }}
		equal(t, "binary hits", lines(t, s.Grep(t.Context(), binary)), []string{"binary:1:needle\x00"})
		check(t, repo.Close())
	}
	s := must(open(t, r.Dir, "").WorkTree(t.Context()))
	for _, path := range []string{"huge", "binary"} {
		if got, want := must(s.BlobID(path)), r.Git("hash-object", path); string(got) != want {
			t.Errorf("BlobID(%q) = %s, want %s", path, got, want)
		}
	}
}

func TestPlainFolder(t *testing.T) {
	r := gittest.Folder(t)
	r.WriteAll(map[string]string{".gitignore": ".env\n", ".env": "needle\n", "src/a": "needle\n"})
	repo := open(t, r.Dir, "")
	s := must(repo.WorkTree(t.Context()))
	equal(t, "files", paths(s.Files()), []string{".gitignore", "src/a"})
	equal(t, "hits", lines(t, s.Grep(t.Context(), needle())), []string{"src/a:1:needle"})
	if _, err := repo.Commit(t.Context(), "HEAD"); !errors.Is(err, ErrUnknownRevision) || repo.GitDir() != "" {
		t.Errorf("GitDir is %q, and Commit gives %v", repo.GitDir(), err)
	}
}

func TestOpenAndRel(t *testing.T) {
	r, beside := project(t), gittest.Folder(t)
	beside.Symlink(r.Path("lib"), "alias")
	repo := open(t, beside.Path("alias/one.c"), "")
	if repo.Root() != r.Dir || repo.GitDir() != r.Path(".git") {
		t.Errorf("opened %s with %s", repo.Root(), repo.GitDir())
	}
	for path, want := range map[string]string{r.Dir: "", r.Path("link"): "link", beside.Path("alias"): "lib", beside.Path("alias/not/yet"): "lib/not/yet"} {
		if got, err := repo.Rel(path); got != want || err != nil {
			t.Errorf("Rel(%q) = %q, %v", path, got, err)
		}
	}
	if got, err := repo.Rel(beside.Dir); err == nil {
		t.Errorf("a path outside gave %q", got)
	}
	beside.Write("broken/.git", "gitdir: ../nowhere\n")
	r.Git("config", "core.worktree", beside.Dir)
	for path, want := range map[string]string{beside.Path("broken"): "worktree repair", beside.Path("nope"): "no such file", r.Dir: "core.worktree"} {
		if _, err := Open(path, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%q): %v", path, err)
		}
	}
}

func TestSettingsCannotRunAProgram(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		withGit(t)
		origin := project(t, "--object-format="+format)
		origin.Write(".gitattributes", "* filter=trap diff=trap\n")
		origin.Commit("third")
		origin.Git("config", "uploadpack.allowFilter", "true")
		r, trap := origin.Clone("--filter=blob:none"), gittest.Folder(t)
		r.Write("a.txt", "needle edited\n")
		trap.Write("run", fmt.Sprintf("#!/bin/sh\n: > '%s'\nexit 1\n", trap.Path("ran")))
		check(t, os.Chmod(trap.Path("run"), 0o755))
		r.Git("config", "protocol.file.allow", "always")
		for _, name := range strings.Fields(`remote.origin.uploadpack core.fsmonitor core.pager pager.cat-file pager.rev-parse core.alternateRefsCommand
			filter.trap.clean filter.trap.smudge filter.trap.process diff.trap.textconv diff.external`) {
			r.Git("config", name, trap.Path("run"))
		}

		repo := open(t, r.Dir, "")
		old, now := must(repo.Commit(t.Context(), "@{upstream}~2")), must(repo.WorkTree(t.Context()))
		if got := skips(t, old.Grep(t.Context(), needle())); got["lib/one.c"] != Missing || got["a.txt"] != "" {
			t.Errorf("skips: %v", got)
		}
		must(Changes(t.Context(), old, now))
		equal(t, "changed", paths(must(repo.ChangedSince(t.Context(), "HEAD"))), []string{"a.txt"})
		for _, rev := range []string{":a.txt", "HEAD~2:lib/one.c", strings.Repeat("1", len(must(repo.Resolve("HEAD"))))} {
			if _, err := repo.Resolve(rev); !errors.Is(err, ErrUnknownRevision) {
				t.Errorf("Resolve(%q): %v", rev, err)
			}
		}
		if _, err := os.Stat(trap.Path("ran")); err == nil {
			t.Fatal("the repository's program ran")
		}
		_, _ = r.Try("cat-file", "blob", "HEAD~2:lib/one.c")
		if _, err := os.Stat(trap.Path("ran")); err != nil {
			t.Fatal("plain git does not spring the trap, so it shows nothing")
		}
	}
}

func TestMissingTreesAreAnError(t *testing.T) {
	origin := project(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	repo := open(t, origin.Clone("--filter=tree:0").Dir, "")
	if _, err := repo.ChangedSince(t.Context(), "HEAD~"); err == nil || !strings.Contains(err.Error(), "not in this clone") {
		t.Errorf("got %v", err)
	}
}

func TestLargeBlobs(t *testing.T) {
	r := gittest.New(t)
	r.WriteAll(map[string]string{"large": strings.Repeat("-", 9<<20) + "\nneedle\n", "huge": "needle\n"})
	check(t, os.Truncate(r.Path("huge"), DefaultMaxFileSize+1))
	r.Commit("first")
	r.Git("rm", "-q", "large", "huge")
	s := must(open(t, r.Dir, "").Commit(t.Context(), "HEAD"))
	equal(t, "results", describe(s.Grep(t.Context(), needle())), []string{"hugetoo large<nil>", "large{2 needle [0]}"})
}

func TestChainsOfLargeDeltas(t *testing.T) {
	r, parts := gittest.New(t), make([]string, 9)
	r.Git("config", "core.compression", "0")
	var versions []string
	for i := range len(parts) + 3 {
		part := make([]byte, 1<<19)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(part)
		if parts = append([]string{string(part)}, parts[:len(parts)-1]...); i >= len(parts)-1 {
			versions = append(versions, strings.Join(parts, ""))
			r.Write("large", versions[len(versions)-1])
			r.Commit("edit")
		}
	}
	r.Remove("large")
	r.Git("repack", "-adq")
	if stats := r.Git("verify-pack", "-s", must(filepath.Glob(r.Path(".git/objects/pack/*.idx")))[0]); !strings.Contains(stats, "chain length = 2") {
		t.Fatalf("git made no chain:\n%s", stats)
	}
	repo := open(t, r.Dir, "")
	for i, want := range versions {
		if got := must(must(repo.Commit(t.Context(), fmt.Sprint("HEAD~", len(versions)-1-i))).Read("large")); string(got) != want {
			t.Errorf("version %d differs", i)
		}
	}
}

func TestARepositoryInATrackedFilesPlaceIsTracked(t *testing.T) {
	r := gittest.New(t)
	r.Write("top", "x\n")
	r.Commit("first")
	r.Remove("top")
	r.Git("init", "-q", "top")
	r.At(r.Path("top")).Git("commit", "-q", "--allow-empty", "-m", "inner")
	repo := open(t, r.Dir, "")
	equal(t, "files", paths(must(repo.Files(t.Context()))), split(r.Git("ls-files", "-coz", "--exclude-standard"), "\x00"))
	equal(t, "changed", paths(must(repo.ChangedSince(t.Context(), "HEAD"))), split(r.Git("diff", "--name-only", "-z", "HEAD"), "\x00"))
}

func TestSnapshotsShareAnIndexUntilGitChangesIt(t *testing.T) {
	r := gittest.New(t)
	r.WriteAll(map[string]string{".gitignore": "forced\n", "forced": ""})
	r.Commit("first")
	time.Sleep(60 * time.Millisecond) // for the index to settle
	repo := open(t, r.Dir, "")
	first, second := must(repo.WorkTree(t.Context())), must(repo.WorkTree(t.Context()))
	if _, ok := disk.LocalDevice(r.Dir); ok && first.index != second.index {
		t.Error("the index was read twice")
	}
	r.Git("add", "-f", "forced")
	equal(t, "files", paths(must(repo.WorkTree(t.Context())).Files()), []string{".gitignore", "forced"})
}
