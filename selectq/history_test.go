package selectq

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"canvass/internal/gittest"
	"canvass/selectq/internal/convert"
)

func TestResolveEqualsGit(t *testing.T) {
	origin := project(t)
	origin.Git("tag", "-am", "inner", "inner", "HEAD~")
	origin.Git("tag", "-am", "outer", "outer", "inner")
	origin.Git("tag", "tree", "HEAD^{tree}")
	r := origin.Clone()
	r.Git("branch", "config", "HEAD~")
	r.Git("branch", "inner")
	r.Git("merge", "-q", "--no-ff", r.Git("commit-tree", "-m", "side", "-p", "HEAD~", "HEAD~^{tree}"))
	r.Git("fetch", "-q")
	head := r.Git("rev-parse", "HEAD")
	compare := func(revs ...string) {
		repo := open(t, r.Dir, "")
		for _, rev := range revs {
			want, gitErr := r.Try("rev-parse", "--verify", "-q", "--end-of-options", rev+"^{commit}")
			got, err := repo.Resolve(rev)
			if gitErr == nil && string(got) != strings.TrimSpace(want) || errors.Is(err, ErrUnknownRevision) != (gitErr != nil) {
				t.Errorf("%q: got %q, %v; want %q", rev, got, err, want)
			}
		}
	}
	plain := []string{
		"HEAD", "@", "main", "heads/main", "refs/heads/main", "origin", "origin/HEAD", "origin/main~1", "HEAD^", "HEAD^2", "HEAD^^", "HEAD^0", "HEAD~~", "HEAD^2~1",
		"inner", "outer", "outer^{}", "config", "FETCH_HEAD", "ORIG_HEAD", head, head[:7], head[:8], strings.ToUpper(head[:9]),
		"", "nope", "tree", "HEAD^3", "HEAD~9", "HEAD~99999999999999999999", "HEAD~x", "index", "refs/heads", "../HEAD", "main..HEAD", "--all", strings.Repeat("1", 40),
	}
	compare(plain...)
	if _, err := open(t, r.Dir, "").Resolve("@{upstream}"); err == nil || !strings.Contains(err.Error(), "git is not on PATH") {
		t.Errorf("without git: %v", err)
	}
	withGit(t)
	r.Git("pack-refs", "--all")
	compare(append(plain, "@{upstream}", "HEAD@{1}", "HEAD^{/first}", "HEAD:a.txt")...)
}

// randomHistory makes the branches b0, b1 and so on, each a commit on one or two earlier ones.
func randomHistory(t *testing.T, random *rand.Rand, commits int, date func(i int) int) *gittest.Repo {
	r := gittest.New(t)
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/b%d\nmark :%d\ncommitter t <t@example.com> %d +0000\ndata 4\n%04d\n", i, i+1, 1e9+date(i), i)
		for _, how := range []string{"from", "merge"} {
			if i == 0 || how == "merge" && random.IntN(3) > 0 {
				break
			}
			fmt.Fprintf(&script, "%s :%d\n", how, i-random.IntN(min(i, 6)))
		}
	}
	cmd := exec.Command(gittest.Binary, "fast-import", "--quiet")
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, r.Env(), strings.NewReader(script.String())
	check(t, cmd.Run())
	return r
}

func TestMergeBaseEqualsGitsOrIsAnError(t *testing.T) {
	const commits = 40
	random := rand.New(rand.NewPCG(3, 4))
	for name, date := range map[string]func(int) int{
		"rising dates": func(i int) int { return i }, "one date": func(int) int { return 0 }, "wrong clocks": func(int) int { return random.IntN(50) },
	} {
		t.Run(name, func(t *testing.T) {
			r := randomHistory(t, random, commits, date)
			full, found, refused := open(t, r.Dir, ""), 0, 0
			for range 25 {
				nameA, nameB := fmt.Sprint("b", random.IntN(commits)), fmt.Sprint("b", random.IntN(commits))
				a, b := must(full.Resolve(nameA)), must(full.Resolve(nameB))
				best := strings.Fields(r.Git("merge-base", "--all", nameA, nameB))
				if got, err := full.MergeBase(a, b); !slices.Contains(best, string(got)) {
					t.Errorf("%s and %s: got %s, %v; want one of %s", nameA, nameB, got, err, best)
				}
				if name == "wrong clocks" {
					continue
				}
				shallow := gittest.New(t)
				shallow.Git("fetch", "-q", fmt.Sprint("--depth=", 2+random.IntN(6)), "file://"+r.Dir, nameA, nameB)
				switch got, err := open(t, shallow.Dir, "").MergeBase(a, b); {
				case errors.Is(err, ErrNoMergeBase) && strings.Contains(err.Error(), "--unshallow"):
					refused++
				case slices.Contains(best, string(got)):
					found++
				default:
					t.Errorf("%s and %s, shallow: got %s, %v; want one of %s", nameA, nameB, got, err, best)
				}
			}
			if name != "wrong clocks" && (found == 0 || refused == 0) {
				t.Errorf("shallow clones gave %d answers and %d errors; want some of each", found, refused)
			}
		})
	}
}

func TestMergeCommitOfAPullRequest(t *testing.T) {
	r := project(t)
	target := ObjectID(r.Git("rev-parse", "HEAD"))
	topic := ObjectID(r.Git("commit-tree", "-m", "topic", "-p", "HEAD~", "HEAD~^{tree}"))
	unrelated := ObjectID(r.Git("commit-tree", "-m", "unrelated", "HEAD^{tree}"))
	r.Git("merge", "-q", "--no-ff", string(topic))
	merge := ObjectID(r.Git("rev-parse", "HEAD"))

	equal(t, "parents at the boundary", must(open(t, r.Clone("--depth=1").Dir, "").Parents(merge)), []ObjectID{target, topic})
	if got, err := open(t, r.Clone("--depth=2").Dir, "").MergeBase(target, merge); got != target {
		t.Errorf("got %s, %v; want %s", got, err, target)
	}
	if _, err := open(t, r.Dir, "").MergeBase(unrelated, merge); !errors.Is(err, ErrNoMergeBase) {
		t.Errorf("unrelated commits: %v", err)
	}
}

func numbered(word string, from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%s line number %03d\n", word, i)
	}
	return text.String()
}

func TestChangesEqualGits(t *testing.T) {
	r := project(t)
	r.WriteAll(map[string]string{
		"old/exact": numbered("exact", 0, 20), "old/close": numbered("close", 0, 20), "old/far": numbered("far", 0, 20),
		"old/twin1": numbered("twin", 0, 9), "old/twin2": numbered("twin", 0, 9), "old/one": numbered("one", 0, 20),
	})
	r.Commit("base")
	r.Remove("old")
	r.Remove("link")
	r.WriteAll(map[string]string{
		"new/moved": numbered("exact", 0, 20), "new/edited": numbered("close", 9, 29), "new/rewritten": numbered("far", 11, 31),
		"x/twin2": numbered("twin", 0, 9), "y/twin1": numbered("twin", 0, 9), "new/worse": numbered("one", 5, 25), "new/better": numbered("one", 1, 21),
		"a.txt": "edited\n", "link": "a.txt",
	})
	repo := open(t, r.Dir, "")
	base := must(repo.Commit(t.Context(), "HEAD"))
	uncommitted := must(Changes(t.Context(), base, must(repo.WorkTree(t.Context()))))
	r.Commit("head")
	var want []Change
	for line := range strings.Lines(r.Git("diff", "--name-status", "-M", "HEAD~", "HEAD")) {
		switch fields := strings.Fields(line); line[0] {
		case 'A':
			want = append(want, Change{Path: fields[1]})
		case 'D':
			want = append(want, Change{OldPath: fields[1]})
		default:
			want = append(want, Change{fields[len(fields)-1], fields[1]})
		}
	}
	equal(t, "work tree", uncommitted, want)
	equal(t, "commit", must(Changes(t.Context(), base, must(repo.Commit(t.Context(), "HEAD")))), want)
}

func TestWhatIsNoChange(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824\nsize 5\n"
	origin := project(t)
	origin.WriteAll(map[string]string{".gitattributes": "*.big filter=lfs -text\n", "x.big": pointer})
	origin.Commit("third")
	r := origin.Clone("-c", "core.autocrlf=true")
	r.WriteAll(map[string]string{"a.txt": "needle 1\r\nhay\r\n", "x.big": "hello", "out/report.json": "{}"})
	repo := open(t, r.Dir, "")
	head := must(repo.Commit(t.Context(), "HEAD"))
	equal(t, "changes", must(Changes(t.Context(), head, must(repo.WorkTree(t.Context(), "out/", "lib/one.c")))), nil)
	if head.Digest() != must(repo.WorkTree(t.Context(), "out")).Digest() {
		t.Error("a clean work tree's digest is not its commit's")
	}
	if head.Digest() == must(repo.WorkTree(t.Context())).Digest() {
		t.Error("an untracked file left the digest alone")
	}
}

func TestConversionsHoldForFilesTooLargeToRead(t *testing.T) {
	const lfsSize = DefaultMaxFileSize + 1
	r := gittest.New(t)
	r.WriteAll(map[string]string{
		".gitattributes": "*.txt text=auto ident\n*.bin filter=lfs\n",
		"lines.txt":      strings.Repeat("some $Id: old $ text\r\n", 20_000),
		"line.txt":       strings.Repeat("-", 4<<20-1) + "\r\n$Id: old $\r\n", // a piece ends at the CR
		"edited.txt":     "before\r\n",
		"model.bin":      fmt.Sprintf("%s\noid sha256:%x\nsize %d\n", convert.LFSHeader, sha256.Sum256(make([]byte, lfsSize)), lfsSize),
	})
	r.Commit("first")
	r.WriteAll(map[string]string{"edited.txt": "behind\r\n", "model.bin": ""})
	check(t, os.Truncate(r.Path("model.bin"), lfsSize))
	for _, name := range []string{"lines.txt", "line.txt"} {
		check(t, os.Chtimes(r.Path(name), time.Now(), time.Now().Add(-time.Hour)))
	}
	repo := must(Open(r.Dir, Options{MaxFileSize: 4}))
	defer repo.Close()
	equal(t, "changed", paths(must(repo.ChangedSince(t.Context(), "HEAD"))), []string{"edited.txt"})
}

func TestLooseObjectsAreNotLeftOpen(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts descriptors in /proc")
	}
	const count = 200
	r := gittest.New(t)
	for i := range count {
		r.Write(fmt.Sprint("d/", i), fmt.Sprintln("needle", i))
	}
	r.Commit("first")
	r.Git("rm", "-rq", "d")
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would close them
	before := len(must(os.ReadDir("/proc/self/fd")))
	hits := lines(t, must(open(t, r.Dir, "").Commit(t.Context(), "HEAD")).Grep(t.Context(), needle()))
	if left := len(must(os.ReadDir("/proc/self/fd"))) - before; len(hits) != count || left > count/4 {
		t.Errorf("%d hits left %d descriptors open", len(hits), left)
	}
}
