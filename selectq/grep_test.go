package selectq

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"canvass/internal/gittest"
	"canvass/selectq/internal/disk"
)

func describe(results iter.Seq2[FileHits, error]) (all []string) {
	for file, err := range results {
		if err != nil || file.Skip != "" {
			all = append(all, fmt.Sprint(file.Path, file.Skip, err))
		}
		for _, hit := range file.Hits {
			all = append(all, fmt.Sprint(file.Path, hit))
		}
	}
	return all
}

// slowGrep is Grep's meaning, with no store, chunks or goroutines.
func slowGrep(files []File, read func(path string) string, q Query) iter.Seq2[FileHits, error] {
	return func(yield func(FileHits, error) bool) {
		for _, f := range files {
			result, content := FileHits{Path: f.Path}, read(f.Path)
			wanted := make([]*regexp.Regexp, len(q.Patterns))
			for i, p := range q.Patterns {
				if p.Globs.Match(f.Path) {
					if wanted[i] = regexp.MustCompile(map[bool]string{true: "(?i)"}[p.IgnoreCase] + p.Expr); !q.Binary {
						result.Skip = Sniff([]byte(content))
					}
				}
			}
			if q.CleanLines && result.Skip == UTF16 {
				decoded, why := Decode([]byte(content))
				content, result.Skip = string(decoded), why
			}
			if q.CleanLines {
				content = strings.TrimPrefix(content, "\ufeff")
			}
			number := 0
			for line := range strings.Lines(content) {
				number++
				hit := Hit{Line: number, Text: strings.TrimSuffix(line, "\n")}
				if q.CleanLines {
					hit.Text = strings.TrimSuffix(hit.Text, "\r")
				}
				for i, re := range wanted {
					if re != nil && re.MatchString(hit.Text) {
						hit.Patterns = append(hit.Patterns, i)
					}
				}
				if hit.Patterns != nil && result.Skip == "" {
					result.Hits = append(result.Hits, hit)
				}
			}
			yield(result, nil)
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomText(random *rand.Rand) string {
	text := pick(random, "", "", "\ufeff")
	for range random.IntN(5) {
		text += pick(random, "foo", "bar", "FOO bar", "", "baz", "baz", pick(random, "\x00", "a\rb", strings.Repeat("-", 9000)))
		text += pick(random, "\n", "\n", "\n", "\r\n", "")
	}
	return text
}

func randomQuery(random *rand.Rand) Query {
	q := Query{CleanLines: random.IntN(2) == 0, Binary: random.IntN(5) == 0}
	if random.IntN(2) == 0 {
		q.HoldsNoSecret = func(content []byte, _ []Span) bool { return len(content)%4 != 0 }
	}
	for range 1 + random.IntN(5) {
		globs := pick(random, nil, nil, must(CompileGlobs("*.go")), must(CompileGlobs("d1/**", "*.py")))
		q.Patterns = append(q.Patterns, Pattern{Expr: pick(random, "foo", "^foo", "bar$", "^$", "a.b", "nothing"), IgnoreCase: random.IntN(4) == 0, Globs: globs})
	}
	return q
}

func TestTheStoreNeverChangesAnAnswer(t *testing.T) {
	for seed, autoCRLF := range []string{"false", "true"} {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		r, storeDir := gittest.New(t), t.TempDir()
		r.Git("config", "core.autocrlf", autoCRLF)
		for round := range 10 {
			for range 1 + 40/(1+round*round) {
				r.Write(fmt.Sprintf("d%d/f%d%s", random.IntN(3), random.IntN(5), pick(random, ".go", ".py", "")), randomText(random))
			}
			if round%3 != 2 {
				r.Commit("edits")
			}
			if round%2 == 0 {
				settle(r)
			}
			repo := open(t, r.Dir, storeDir)
			now, head := must(repo.WorkTree(t.Context())), must(repo.Commit(t.Context(), "HEAD"))
			onDisk := func(path string) string { return string(must(os.ReadFile(r.Path(path)))) }
			committed := func(path string) string {
				return string(must(repo.objects.Blob(must(head.find(path)).id(), DefaultMaxFileSize)))
			}
			var searches sync.WaitGroup
			for range 8 {
				q := randomQuery(random)
				searches.Go(func() {
					want := describe(slowGrep(now.Files(), onDisk, q))
					for range 2 {
						equal(t, "listing", describe(repo.Grep(t.Context(), q)), want)
						equal(t, "commit", describe(head.Grep(t.Context(), q)), describe(slowGrep(head.Files(), committed, q)))
						equal(t, "work tree", describe(now.Grep(t.Context(), q)), want)
					}
				})
			}
			searches.Wait()
			check(t, repo.Close())
		}
	}
}

func TestAFilterThatKeepsTheSizeIsNotMistakenForItsBlob(t *testing.T) {
	r := gittest.New(t)
	r.Git("config", "filter.upper.clean", "tr a-z A-Z")
	r.WriteAll(map[string]string{".gitattributes": "secret filter=upper\n", "secret": "needle\n"})
	r.Commit("first")
	settle(r)
	repo := open(t, r.Dir, t.TempDir())
	for range 2 {
		equal(t, "commit", lines(t, must(repo.Commit(t.Context(), "HEAD")).Grep(t.Context(), needle())), nil)
		equal(t, "work tree", lines(t, must(repo.WorkTree(t.Context())).Grep(t.Context(), needle())), []string{"secret:1:needle"})
	}
}

func TestAFilterThatWasDroppedDoesNotHideItsBlob(t *testing.T) {
	r := gittest.New(t)
	r.WriteAll(map[string]string{".gitattributes": "f ident\n", "f": "$Id$\n"})
	r.Commit("first")
	r.Remove("f")
	r.Git("checkout", "f")
	settle(r)
	r.Git("rm", "-q", ".gitattributes")
	r.Git("commit", "-qm", "second")
	repo, q := open(t, r.Dir, t.TempDir()), Query{Patterns: []Pattern{{Expr: `Id\$`}}}
	for range 2 {
		equal(t, "work tree", lines(t, must(repo.WorkTree(t.Context())).Grep(t.Context(), q)), nil)
		equal(t, "commit", lines(t, must(repo.Commit(t.Context(), "HEAD")).Grep(t.Context(), q)), []string{"f:1:$Id$"})
	}
}

func TestAListingHoldsFewOfAFilesHits(t *testing.T) {
	const total = 3 * maxHitsHeld
	r := gittest.New(t)
	r.Write("f", strings.Repeat("needle\n", total))
	r.Commit("first")
	settle(r)
	repo := open(t, r.Dir, t.TempDir())
	for range 2 { // the store must not take the last part for the whole
		line := 0
		for part := range repo.Grep(t.Context(), needle()) {
			if len(part.Hits) == total || len(part.Hits) > 0 && part.Hits[0].Line != line+1 {
				t.Fatalf("after line %d came %d hits", line, len(part.Hits))
			}
			line += len(part.Hits)
		}
		equal(t, "hits", []int{line}, []int{total})
	}
}

func TestChunksAndLongLines(t *testing.T) {
	r := gittest.New(t)
	for i, size := range []int{chunkSize - 8, chunkSize - 7, chunkSize - 6, chunkSize - 3, chunkSize, 3 * chunkSize, 9 * chunkSize} {
		r.Write(fmt.Sprint("lines", i), "\ufeffneedle\r\n"+strings.Repeat(strings.Repeat("-", 98)+"\r\n", size/100+1)[:size-12]+"\nneedle\n\ufeffneedle")
		r.Write(fmt.Sprint("long", i), strings.Repeat("-", size)+"needle\r\nneedle\n")
	}
	r.Commit("first")
	settle(r)
	repo := open(t, r.Dir, t.TempDir())
	s := must(repo.WorkTree(t.Context()))
	for _, clean := range []bool{false, true} {
		q := Query{Patterns: []Pattern{{Expr: "needle"}, {Expr: "^needle$"}}, CleanLines: clean}
		want := describe(slowGrep(s.Files(), func(path string) string { return string(must(s.Read(path))) }, q))
		equal(t, "searched", describe(s.Grep(t.Context(), q)), want)
		equal(t, "from the store", describe(s.Grep(t.Context(), q)), want)
	}
}

func TestSmallFilesThatAreNotAsTheIndexSays(t *testing.T) {
	r := gittest.New(t)
	for i := range 600 { // several runs, both by count and by bytes
		r.Write(fmt.Sprintf("d%d/f%03d", i%3, i), strings.Repeat("-\n", i%7*(i/300)*3000)+"needle\n")
	}
	r.Commit("first")
	settle(r)
	repo := open(t, r.Dir, t.TempDir())
	before := must(repo.WorkTree(t.Context()))
	committed := lines(t, must(open(t, r.Dir, "").WorkTree(t.Context())).Grep(t.Context(), needle()))
	r.WriteAll(map[string]string{"d0/f000": "needle\nneedle 2\n", "d0/f003": "-\n", "d0/f006": "noodle\n", "d0/f009": "needle\n!"})
	r.Remove("d1/f001")
	check(t, os.Rename(r.Path("d2"), r.Path("moved")))
	onDisk := func(path string) string {
		content, _ := os.ReadFile(r.Path(path))
		return string(content)
	}
	for range 2 {
		equal(t, "listing", describe(repo.Grep(t.Context(), needle())), describe(slowGrep(must(repo.Files(t.Context())), onDisk, needle())))
		equal(t, "snapshot", lines(t, before.Grep(t.Context(), needle())), committed)
		equal(t, "commit", lines(t, must(repo.Commit(t.Context(), "HEAD")).Grep(t.Context(), needle())), committed)
	}
}

func TestALowerSizeLimitHoldsWhateverIsStored(t *testing.T) {
	r, storeDir := gittest.New(t), t.TempDir()
	r.WriteAll(map[string]string{"fits": "needle\n", "hit": "needle!\n", "miss": "noodle!\n", "nul": "\x00needle!\n"})
	r.Commit("first")
	settle(r)
	limited := []string{"fits{1 needle [0]}", "hittoo large<nil>", "misstoo large<nil>", "nultoo large<nil>"}
	for _, limit := range []int64{7, 0, 7} {
		want := limited
		if limit == 0 {
			want = []string{"fits{1 needle [0]}", "hit{1 needle! [0]}", "nulbinary<nil>"}
		}
		repo := must(Open(r.Dir, Options{StoreDir: storeDir, MaxFileSize: limit}))
		equal(t, "listing", describe(repo.Grep(t.Context(), needle())), want)
		equal(t, "work tree", describe(must(repo.WorkTree(t.Context())).Grep(t.Context(), needle())), want)
		equal(t, "commit", describe(must(repo.Commit(t.Context(), "HEAD")).Grep(t.Context(), needle())), want)
		check(t, repo.Close())
	}
}

// readsOf takes untracked files away after pinning them, so that each one that a search must read shows as Changed.
func readsOf(t *testing.T, r *gittest.Repo, storeDir string, q Query) int {
	s := must(open(t, r.Dir, storeDir).WorkTree(t.Context()))
	check(t, os.Rename(r.Path("src"), r.Path("away")))
	defer func() { check(t, os.Rename(r.Path("away"), r.Path("src"))) }()
	return len(skips(t, s.Grep(t.Context(), q)))
}

func TestWhatTheStoreSparesAndHolds(t *testing.T) {
	r, storeDir := gittest.Folder(t), t.TempDir()
	r.WriteAll(map[string]string{"src/a.go": "a\n", "src/b.go": "b\n", "src/c.py": "c\n", "key": "key = swordfish\n"})
	query := func(forPython string) Query {
		return Query{Patterns: []Pattern{{Expr: "swordfish"}, {Expr: forPython, Globs: must(CompileGlobs("*.py"))},
			{Expr: "twice", Globs: must(CompileGlobs("a.*"))}, {Expr: "twice", Globs: must(CompileGlobs("b.*"))}}}
	}
	repo := open(t, r.Dir, storeDir)
	lines(t, must(repo.WorkTree(t.Context())).Grep(t.Context(), query("old")))
	check(t, repo.Close())
	equal(t, "files read again, and after editing one pattern", []int{readsOf(t, r, storeDir, query("old")), readsOf(t, r, storeDir, query("new"))}, []int{0, 1})

	name := must(filepath.Glob(filepath.Join(storeDir, "*.matches")))[0]
	stored := must(os.ReadFile(name))
	if strings.Contains(string(stored), "swordfish") {
		t.Error("the store holds a pattern or a line")
	}
	flipped := []byte(string(stored))
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{nil, stored[:len(stored)-1], flipped} {
		check(t, os.WriteFile(name, damaged, 0o600))
		equal(t, "files read with a damaged store", []int{readsOf(t, r, storeDir, query("old"))}, []int{3})
	}
}

func TestRememberedListingsAndIDsFollowEdits(t *testing.T) {
	r, storeDir := gittest.New(t), t.TempDir()
	if _, ok := disk.LocalDevice(r.Dir); !ok {
		t.Skip("nothing is remembered on this file system")
	}
	for i := range 100 {
		r.Write(fmt.Sprintf("d%d/sub/file", i), "needle\n")
	}
	settle(r)
	compare := func() {
		repo := open(t, r.Dir, storeDir)
		got, want := must(repo.WorkTree(t.Context())), must(open(t, r.Dir, "").WorkTree(t.Context()))
		if equal(t, "files", paths(got.Files()), paths(want.Files())); got.Digest() != want.Digest() {
			t.Error("the digests differ")
		}
		check(t, repo.Close())
	}
	compare()
	equal(t, "files in the store", []int{len(must(os.ReadDir(storeDir)))}, []int{2})
	folder, file := must(os.Stat(r.Path("d1/sub"))), must(os.Stat(r.Path("d2/sub/file")))
	r.WriteAll(map[string]string{"d1/sub/added": "", "d2/sub/file": "noodle\n", "d3/.gitignore": "file\n"})
	check(t, os.Chtimes(r.Path("d1/sub"), folder.ModTime(), folder.ModTime()))
	check(t, os.Chtimes(r.Path("d2/sub/file"), file.ModTime(), file.ModTime()))
	r.Remove("d4/sub/file")
	compare()
}

func TestStoppingEndsTheWork(t *testing.T) {
	const files = 400
	r := gittest.Folder(t)
	for i := range files {
		r.Write(fmt.Sprint(i), strings.Repeat("needle\n", 2000))
	}
	repo := open(t, r.Dir, "")
	var started atomic.Int64
	q := needle()
	q.Only = func(string) bool { return started.Add(1) > 0 }
	for range repo.Grep(t.Context(), q) {
		break
	}
	if started.Load() == files {
		t.Error("every file was searched, and its hits held")
	}
	if got := len(skips(t, repo.Grep(t.Context(), q))); got != 0 {
		t.Errorf("a search that must wait for its reader skipped %d files", got)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range repo.Grep(ctx, q) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("a cancelled search ended with %v", last)
	}
}

func TestABadPatternIsAnErrorEvenWithNoFile(t *testing.T) {
	s := must(open(t, gittest.Folder(t).Dir, "").WorkTree(t.Context()))
	if got := describe(s.Grep(t.Context(), Query{Patterns: []Pattern{{Expr: "(?<!x)y"}}})); len(got) != 1 || !strings.Contains(got[0], "(?<!x)y") {
		t.Errorf("got %q", got)
	}
	equal(t, "no patterns", describe(s.Grep(t.Context(), Query{})), nil)
}

// BenchmarkStoredPattern is the replay of an agent's search: one pattern that
// the store knows, on a snapshot that is already taken.
func BenchmarkStoredPattern(b *testing.B) {
	repo := must(Open(*benchRepo, Options{StoreDir: b.TempDir()}))
	s := must(repo.WorkTree(b.Context()))
	q := Query{Patterns: []Pattern{{Expr: `\bfunc (Open|Close)\(`}}, CleanLines: true}
	describe(s.Grep(b.Context(), q))
	for b.Loop() {
		for range s.Grep(b.Context(), q) {
		}
	}
}

var benchRepo = flag.String("repo", ".", "the `folder` that the benchmarks search")
