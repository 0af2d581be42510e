package selectq

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"canvass/internal/gittest"
)

// The tests run with no settings and no git on PATH, unless they ask for it.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "TMPDIR" && name != "GOCOVERDIR" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

func withGit(t *testing.T) { t.Setenv("PATH", filepath.Dir(gittest.Binary)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %.200q\nwant %.200q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func open(t *testing.T, dir, storeDir string) *Repo {
	t.Helper()
	return openWith(t, dir, Options{StoreDir: storeDir})
}

func openWith(t *testing.T, dir string, o Options) *Repo {
	t.Helper()
	repo, err := Open(dir, o)
	check(t, err)
	t.Cleanup(func() { check(t, repo.Close()) })
	return repo
}

// settle makes the files old enough for their stat fields to be trusted, as most are outside tests.
func settle(r *gittest.Repo) {
	time.Sleep(60 * time.Millisecond)
	_, _ = r.Try("update-index", "-q", "--really-refresh", "--force-write-index") // it fails if there are edits
}

func needle() Query { return Query{Patterns: []Pattern{{Expr: "needle"}}, LFSPointers: true} }

// lines returns a search's hits as git grep prints them, sorted.
func lines(t *testing.T, results iter.Seq2[FileHits, error]) (found []string) {
	t.Helper()
	previous := ""
	for file, err := range results {
		check(t, err)
		if file.Path <= previous {
			t.Errorf("%q came after %q", file.Path, previous)
		}
		previous = file.Path
		for _, hit := range file.Hits {
			found = append(found, fmt.Sprintf("%s:%d:%s", file.Path, hit.Line, hit.Text))
		}
	}
	slices.Sort(found)
	return found
}

func paths(files []File) (names []string) {
	for _, f := range files {
		if f.Skip == Submodule && !f.Tracked {
			f.Path += "/"
		} else if f.Skip == Unreadable && !f.Tracked {
			continue // git, too, only warns of it
		}
		names = append(names, f.Path)
	}
	return names
}

func split(text, separator string) []string {
	parts := slices.DeleteFunc(strings.Split(text, separator), func(part string) bool { return part == "" })
	slices.Sort(parts)
	return slices.Compact(parts)
}

func gitGrep(r *gittest.Repo, args ...string) string {
	out, _ := r.Try(append([]string{"grep", "-Inz", "-e", "needle"}, args...)...) // no match is an error
	return strings.ReplaceAll(out, "\x00", ":")
}

// compareWithGit asks every question of canvass and of git: with no store, an empty one and a full one.
func compareWithGit(t *testing.T, r *gittest.Repo, revs ...string) {
	t.Helper()
	t.Setenv("HOME", r.Home)
	type answers struct{ files, grep []string }
	ours := map[string][]answers{}
	storeDir := t.TempDir()
	for _, dir := range []string{"", storeDir, storeDir} {
		repo := open(t, r.Dir, dir)
		snapshot := must(repo.WorkTree(t.Context()))
		ours[""] = append(ours[""],
			answers{paths(must(repo.Files(t.Context()))), lines(t, repo.Grep(t.Context(), needle()))},
			answers{paths(snapshot.Files()), lines(t, snapshot.Grep(t.Context(), needle()))})
		for _, rev := range revs {
			commit := must(repo.Commit(t.Context(), rev))
			ours[rev] = append(ours[rev], answers{paths(commit.Files()), lines(t, commit.Grep(t.Context(), needle()))})
		}
		check(t, repo.Close())

		lister, searcher := open(t, r.Dir, dir), open(t, r.Dir, dir)
		ours[""] = append(ours[""], answers{paths(must(lister.Files(t.Context()))), lines(t, searcher.Grep(t.Context(), needle()))})
	}
	compare := func(rev string, want answers) {
		t.Helper()
		for i, got := range ours[rev] {
			equal(t, fmt.Sprintf("files of %q, try %d", rev, i), got.files, want.files)
			equal(t, fmt.Sprintf("grep of %q, try %d", rev, i), got.grep, want.grep)
		}
	}
	repo := open(t, r.Dir, "")
	changed := map[string][]string{}
	for _, rev := range revs { // before git refreshes the index
		changed[rev] = paths(must(repo.ChangedSince(t.Context(), rev)))
	}
	for _, rev := range revs {
		want := answers{split(r.Git("ls-tree", "-rz", "--name-only", rev), "\x00"), split(strings.ReplaceAll("\n"+gitGrep(r, rev), "\n"+rev+":", "\n"), "\n")}
		if compare(rev, want); repo.Bare() && rev == "HEAD" {
			compare("", want)
		}
	}
	if repo.Bare() {
		return
	}

	sparse := split(r.Git("ls-files", "-tz"), "\x00")
	onDisk := slices.DeleteFunc(split(r.Git("ls-files", "-coz", "--exclude-standard"), "\x00"), func(path string) bool {
		return !slices.Contains(sparse, "S "+path) && isDeleted(r, path)
	})
	// --untracked passes over tracked files that an ignore rule matches. Without
	// it, git searches the staged text of an assume-unchanged file, and not the file.
	tracked := slices.DeleteFunc(split(gitGrep(r), "\n"), func(line string) bool { return strings.HasPrefix(line, "assumed") })
	// And unlike git's other commands, it overlooks a .gitignore that is only in the index.
	hits := slices.DeleteFunc(split(gitGrep(r, "--untracked")+strings.Join(tracked, "\n"), "\n"), func(line string) bool {
		return !slices.Contains(onDisk, line[:strings.IndexByte(line, ':')])
	})
	compare("", answers{onDisk, hits})
	for _, rev := range revs {
		want := r.Git("diff", "--name-only", "--no-renames", "--diff-filter=d", "-z", rev, "--") + r.Git("ls-files", "-oz", "--exclude-standard")
		equal(t, "changed since "+rev, changed[rev], split(want, "\x00"))
	}
}

// isDeleted is true of a tracked file that is gone, or is now a folder or behind a symlink.
func isDeleted(r *gittest.Repo, path string) bool {
	info, err := os.Lstat(r.Path(path))
	folder, _ := filepath.EvalSymlinks(filepath.Dir(r.Path(path)))
	if err != nil || folder != filepath.Dir(r.Path(path)) {
		return true
	}
	return info.IsDir() && strings.HasPrefix(r.Git("ls-files", "--stage", path), "100")
}

// project makes two commits, of files with awkward names and content.
func project(t *testing.T, initArgs ...string) *gittest.Repo {
	r := gittest.New(t, initArgs...)
	r.WriteAll(map[string]string{
		".gitignore": "*.log\n/build/\n", "a.txt": "needle 1\nhay\n", "a-b": "no newline needle", "a/b/c.go": "hay\n\nneedle 2\n",
		"a.b/x": "needle\n", "Ávila/pay me.py": "\ufeffneedle\r\nhay\r\n", "latin1.c": "caf\xe9 needle\n", "empty": "", "noext": "needle\n",
		"image.bin": "needle\x00", "lib/one.c": "needle one\n", "lib/two.c": "needle two\n", "lib/deep/three.c": "hay\n", "new\nline": "hay\n",
	})
	r.Symlink("a.txt", "link")
	r.Commit("first")
	r.WriteAll(map[string]string{"lib/one.c": "hay\nneedle one again\n", "docs/added.md": "needle\n", "kept.log": "needle\n", "build/kept": "needle\n"})
	r.Remove("a.b")
	r.Git("add", "-f", "kept.log", "build/kept")
	r.Commit("second")
	return r
}

// edit makes each kind of uncommitted change.
func edit(t *testing.T, r *gittest.Repo) {
	r.WriteAll(map[string]string{
		"a.txt": "hay\nneedle edited\n", "staged": "needle\n", "a/b/untracked.go": "needle\n", "fresh/in/here": "needle\n", "a0": "needle\n",
		"ignored.log": "needle\n", "build/ignored": "needle\n", "a-b": "no newline needle",
	})
	r.Git("add", "staged")
	r.Remove("latin1.c")
	check(t, os.Chmod(r.Path("noext"), 0o755))
}

func TestAnswersEqualGits(t *testing.T) {
	type repo = *gittest.Repo
	run := func(commands ...string) func(*testing.T, repo) repo {
		return func(_ *testing.T, r repo) repo {
			for _, command := range commands {
				r.Git(strings.Fields(command)...)
			}
			return r
		}
	}
	for name, c := range map[string]struct {
		init     []string
		minor    int // of git 2
		needsGit bool
		revs     []string
		setUp    func(*testing.T, repo) repo
	}{
		"loose objects":               {setUp: run()},
		"packed":                      {setUp: run("tag -am v1 v1 HEAD~", "gc -q"), revs: []string{"v1", "main"}},
		"index version 4":             {setUp: run("update-index --index-version 4")},
		"split index":                 {setUp: run("config splitIndex.maxPercentChange 100", "update-index --split-index", "rm -q lib/two.c")},
		"skipHash":                    {minor: 40, setUp: run("config feature.manyFiles true", "update-index --force-write-index")},
		"sparse checkout":             {setUp: run("sparse-checkout set a")},
		"sparse index":                {setUp: run("sparse-checkout set --sparse-index a")},
		"untracked cache":             {setUp: run("update-index --untracked-cache", "status")},
		"no file modes":               {setUp: run("config core.fileMode false", "update-index --chmod=+x lib/two.c")},
		"staged mode":                 {setUp: run("update-index --chmod=+x lib/two.c", "commit -qm mode")},
		"removed from the index only": {setUp: run("rm -q --cached lib/two.c kept.log")},
		"loose-*.pack":                {needsGit: true, setUp: run("maintenance run --task=loose-objects", "prune-packed")},
		"SHA-256":                     {init: []string{"--object-format=sha256"}, needsGit: true, setUp: run()},
		"reftable":                    {minor: 45, init: []string{"--ref-format=reftable"}, needsGit: true, setUp: run()},
		"shallow clone":               {revs: []string{"HEAD"}, setUp: func(_ *testing.T, r repo) repo { return r.Clone("--depth=1") }},
		"bare":                        {setUp: func(_ *testing.T, r repo) repo { return r.Clone("--bare") }},
		"partial clone": {revs: []string{"HEAD"}, setUp: func(_ *testing.T, r repo) repo {
			r.Git("config", "uploadpack.allowFilter", "true")
			return r.Clone("--filter=tree:0")
		}},
		"alternates": {setUp: func(t *testing.T, r repo) repo {
			clone := r.At(gittest.Folder(t).Dir)
			clone.Git("clone", "-q", "--shared", r.Dir, ".")
			return clone
		}},
		"linked work tree": {revs: []string{"HEAD", "main"}, setUp: func(t *testing.T, r repo) repo {
			linked := r.At(gittest.Folder(t).Dir)
			r.Git("worktree", "add", "-q", linked.Dir, "HEAD~")
			r.Write(".git/info/exclude", "a0\n")
			return linked
		}},
		"relative work tree of a bare repository": {minor: 48, setUp: func(t *testing.T, r repo) repo {
			linked := r.At(gittest.Folder(t).Dir)
			r.Clone("--bare").Git("worktree", "add", "-q", "--relative-paths", linked.Dir, "main")
			return linked
		}},
		"submodules and nested repositories": {setUp: func(t *testing.T, r repo) repo {
			inner := project(t)
			for _, name := range []string{"same", "moved", "edited", "littered", "absent", "staged"} {
				r.Git("submodule", "add", "-q", inner.Dir, "subs/"+name)
			}
			r.Commit("submodules")
			r.At(r.Path("subs/moved")).Git("checkout", "-q", "HEAD~")
			r.WriteAll(map[string]string{"subs/edited/a.txt": "x", "subs/littered/x": "needle", "nested/x": "hay", "fake/.git/x": "hay", "fake/y": "needle"})
			r.Git("submodule", "deinit", "-q", "subs/absent")
			r.Git("init", "-q", "nested")
			r.Git("init", "-q", "lib")
			r.At(r.Path("subs/staged")).Git("update-index", "--chmod=+x", "a.txt")
			return r
		}},
		"a folder that cannot be listed": {setUp: func(t *testing.T, r repo) repo {
			if os.Getuid() <= 0 {
				t.Skip("every folder can be listed")
			}
			r.WriteAll(map[string]string{"dark/x": "needle\n", "dark/in/y": "needle\n", "dark/gone": ""})
			r.Commit("dark")
			r.Remove("dark/gone")
			check(t, os.Chmod(r.Path("dark"), 0o111))
			t.Cleanup(func() { check(t, os.Chmod(r.Path("dark"), 0o755)) })
			return r
		}},
		"inside a submodule": {setUp: func(t *testing.T, r repo) repo {
			outer := gittest.New(t)
			outer.Git("submodule", "add", "-q", r.Dir, "sub")
			return outer.At(outer.Path("sub"))
		}},
		"unborn branch": {revs: []string{}, setUp: run("checkout -q --orphan unborn")},
		"no index":      {setUp: func(_ *testing.T, r repo) repo { r.Remove(".git/index"); return r }},
		"merge conflict": {setUp: func(t *testing.T, r repo) repo {
			r.Git("checkout", "-qb", "side", "HEAD~")
			r.WriteAll(map[string]string{"lib/one.c": "needle side\n", "a.b/x": "needle kept\n"})
			r.Commit("side")
			if _, err := r.Try("merge", "main"); err == nil {
				t.Fatal("no conflict")
			}
			return r
		}},
		"intent to add": {setUp: func(_ *testing.T, r repo) repo {
			r.WriteAll(map[string]string{"soon": "needle\n", "soon empty": ""})
			r.Git("add", "-N", "soon", "soon empty")
			return r
		}},
		"assume-unchanged and skip-worktree": {setUp: func(_ *testing.T, r repo) repo {
			r.Write("assumed", "needle old\n")
			r.Commit("third")
			r.Git("update-index", "--assume-unchanged", "assumed")
			r.Git("update-index", "--skip-worktree", "lib/two.c", ".gitignore")
			r.WriteAll(map[string]string{"assumed": "needle newer\n", "lib/two.c": "needle skipped\n"})
			r.Remove(".gitignore")
			return r
		}},
		"autocrlf": {setUp: func(_ *testing.T, r repo) repo {
			clone := r.Clone("-c", "core.autocrlf=true")
			settle(clone)
			clone.WriteAll(map[string]string{"lib/two.c": "needle two\r\n", "Ávila/pay me.py": "\ufeffneedle\r\nhay\r\n"})
			return clone
		}},
		"CRLF with no conversion": {setUp: func(_ *testing.T, r repo) repo { r.Write("lib/two.c", "needle two\r\n"); return r }},
		"attributes": {setUp: func(_ *testing.T, r repo) repo {
			r.WriteAll(map[string]string{
				".gitattributes": "[attr]dos text eol=crlf\n*.c dos\n\"id *\" ident\n", "lib/deep/.gitattributes": "* !eol -text\n", "id file": "needle $Id$\n",
			})
			r.Commit("attributes")
			clone := r.Clone()
			settle(clone)
			clone.WriteAll(map[string]string{"lib/two.c": "needle two\r\n", "lib/deep/three.c": "hay\r\n", "id file": string(must(os.ReadFile(clone.Path("id file"))))})
			return clone
		}},
		"ignore files": {setUp: func(_ *testing.T, r repo) repo {
			home := r.At(r.Home)
			home.WriteAll(map[string]string{
				".gitconfig": "[alias]\n\tx = \"!f() { echo \\\"a;b\\\"; }; f\"\n[includeIf \"gitdir:" + r.Dir + "/\"]\n\tpath = more\n[includeIf \"onbranch:other\"]\n\tpath = wrong\n",
				"more":       "[core]\n\texcludesFile = ~/ignore # comment\n", "wrong": "[core]\nexcludesFile = none\n", "ignore": "*.user\n*.tmp\n",
			})
			r.WriteAll(map[string]string{
				".git/info/exclude": "*.local\n!kept.user\n", "lib/.gitignore": "!*.log\n/gen\n!*.tmp\n", "own/.gitignore": "*\n", "build/.gitignore": "!*\n", "rules": "*\n",
			})
			r.Symlink("../rules", "linked/.gitignore")
			for _, name := range strings.Fields("x.user kept.user x.local x.tmp lib/x.tmp lib/x.log lib/deep/x.log lib/gen/x lib/deep/gen/x own/x build/x linked/x") {
				r.Write(name, "needle\n")
			}
			return r
		}},
		"default excludes file": {setUp: func(_ *testing.T, r repo) repo { r.At(r.Home).Write(".config/git/ignore", "fresh/\n"); return r }},
		"settings that only git can read": {needsGit: true, setUp: func(_ *testing.T, r repo) repo {
			r.At(r.Home).WriteAll(map[string]string{".gitconfig": "[old.style]\nx\n[core] excludesFile = ~/ignore\n", "ignore": "a0\n"})
			return r
		}},
		"files, folders and links in each other's places": {setUp: func(_ *testing.T, r repo) repo {
			for _, name := range []string{"empty", "docs", "link", "lib/two.c", "lib/deep"} {
				r.Remove(name)
			}
			r.WriteAll(map[string]string{"empty/inside": "needle\n", "docs": "needle\n", "link": "a.txt"})
			r.Symlink("one.c", "lib/two.c")
			r.Symlink("../a", "lib/deep")
			return r
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if gittest.Need(t, 2, cmp.Or(c.minor, 34)); c.needsGit {
				withGit(t)
			}
			if c.revs == nil {
				c.revs = []string{"HEAD", "HEAD~1"}
			}
			r := project(t, c.init...)
			settle(r)
			r = c.setUp(t, r)
			if r.Git("rev-parse", "--is-bare-repository") == "false" {
				edit(t, r)
			}
			compareWithGit(t, r, c.revs...)
		})
	}
}

func TestSameSizeEditWithinTheIndexsSecond(t *testing.T) {
	r, storeDir := gittest.New(t), t.TempDir()
	r.Write("a", "needle 0\n")
	r.Commit("first")
	for i := 1; i < 10; i++ {
		r.Git("add", "a")
		repo := open(t, r.Dir, storeDir)
		lines(t, repo.Grep(t.Context(), needle()))
		before := must(os.Stat(r.Path("a")))
		text := []string{"needle %d", "noodle %d"}[i%2]
		r.Write("a", fmt.Sprintf(text+"\n", i))
		check(t, os.Chtimes(r.Path("a"), before.ModTime(), before.ModTime()))
		want := split(gitGrep(r), "\n")
		equal(t, "listing", lines(t, repo.Grep(t.Context(), needle())), want)
		equal(t, "snapshot", lines(t, must(repo.WorkTree(t.Context())).Grep(t.Context(), needle())), want)
		equal(t, "changed", paths(must(repo.ChangedSince(t.Context(), "HEAD"))), []string{"a"})
		check(t, repo.Close())
	}
}

func TestGlobsEqualGits(t *testing.T) {
	r := gittest.New(t)
	all := strings.Fields("a.py src/a.py src/a_test.go src/test/x.js src/test.js test/y.ts lib/test app/[id]/p.tsx app/i/p.tsx Makefile src/Makefile .env src/.py a.tar.gz")
	for _, name := range all {
		r.Write(name, "")
	}
	r.Commit("first")
	slices.Sort(all)
	asGit := map[string]string{
		"*.py": "*.py", "*_test.go": "*_test.go", "*.tar.gz": "*.tar.gz", "Makefile": ":(glob)**/Makefile", "a*": ":(glob)**/a*", ".": ".",
		"**/*.{js,ts}": "*.js *.ts", "{src,lib}/{test,Make{file,x}}": "src/test lib/test src/Makefile", "/a.py": "a.py", "./src": "src",
	}
	for _, glob := range strings.Fields("**/*.py **/test/** src/** src/* src src/ src/test app/[id]/p.tsx src/**/*.js */a.py **/test/*.js **/t*/** ** **/* **/.* src/?.py src/[!a]* nothing/** " +
		"src//test src/./test lib/../src/*.py **/[[:upper:]]* src/[![:upper:][:punct:]]* src/a[[:punct:]]* src/[:a:].py src/[^a]* src/test[!a]x.js") {
		asGit[glob] = ":(glob)" + glob
	}
	for glob, pathspecs := range asGit {
		g := must(CompileGlobs(glob))
		want := split(r.Git(append([]string{"ls-files", "-z", "--"}, strings.Fields(pathspecs)...)...), "\x00")
		equal(t, glob, slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !g.Match(path) }), want)
	}
	for _, bad := range []string{"", "[a", "{a,b", "!*.py", ":!src", "../src", strings.Repeat("{a,b}", 40)} {
		if _, err := CompileGlobs(bad); err == nil {
			t.Errorf("%q compiled", bad)
		}
	}
}
