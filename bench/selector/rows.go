//go:build linux && (amd64 || arm64)

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A row is one question, asked of canvass and of its rivals.
type row struct {
	name    string
	args    []string // of canvass
	before  func()   // runs, untimed, ahead of each run of canvass
	prepare func()   // runs once, first
	rivals  []rival
	check   func(output string) // of canvass's last run
}

type rival struct {
	name    string
	command []string
	must    float64 // the ratio to reach
	aim     string  // the ratio to hope for, if any
}

func (b *bench) rows() []row {
	rg := func(must float64, aim string, args ...string) rival {
		return rival{"rg", slices.Concat([]string{b.rg, "--no-config", "--hidden", "--no-unicode", "-n", "--glob=!.git"}, args, []string{"."}), must, aim}
	}
	git := func(must float64, aim string, args ...string) rival {
		return rival{"git " + args[0], append([]string{b.git, "--no-optional-locks"}, args...), must, aim}
	}
	grep := func(name string, before func(), flags []string, rivals ...rival) row {
		return row{
			name: name, args: append([]string{"select", "grep"}, flags...), before: before, rivals: rivals,
			check: func(output string) { b.checkGrep(name, output, flags) },
		}
	}
	oneLiteral := func(name string, before func(), flags ...string) row {
		flags = append(flags, "-e", *literal)
		return grep(name, before, flags, rg(1.3, "1.6×", flags...), git(2.3, "", append([]string{"grep", "--untracked", "-In"}, flags...)...))
	}
	pack := []string{"--json", "-f", b.patterns}
	dryRun := []string{"scan", "--dry-run", "--agent", "none"}
	listing := []string{"ls-files", "-co", "--exclude-standard", "-z"}
	files := func(name string, before func()) row {
		return row{name: name, args: []string{"select", "files", "-z"}, before: before, rivals: []rival{git(1.5, "2×", listing...)},
			check: func(output string) {
				b.agree(name, fields(output, "\x00"), fields(b.output(b.git, listing...), "\x00"))
			}}
	}
	changed := func(name, rev string, before func()) row {
		return row{name: name, args: []string{"select", "changed", rev, "-z"}, before: before, rivals: []rival{git(1, "1.3×", "status", "--porcelain")},
			check: func(output string) {
				want := b.output(b.git, "--no-optional-locks", "diff", "--name-only", "--diff-filter=d", "-z", rev) + b.output(b.git, "ls-files", "-oz", "--exclude-standard")
				b.agree(name, fields(output, "\x00"), fields(want, "\x00"))
			}}
	}
	afterCommit := grep("Many patterns, after a commit of 20 files", b.commitEdits, pack, rg(15, "20×", "-f", b.patterns))
	changedByCommit := changed("`changed HEAD~1`, after a commit of 20 files", "HEAD~1", b.commitEdits)
	afterCommit.prepare, changedByCommit.prepare = b.moveToClone, b.moveToClone
	return []row{
		grep("Many patterns, empty cache", b.emptyCache, pack, rg(2.7, "4×", "-f", b.patterns)),
		grep("Many patterns, again", nil, pack, rg(15, "20×", "-f", b.patterns)),
		grep("One regex with no literal", b.emptyCache, []string{"-e", *noLiteral}, rg(2.5, "3.5×", "-e", *noLiteral)),
		oneLiteral("One literal, empty cache", b.emptyCache, "-F"),
		oneLiteral("One literal, `-i`, empty cache", b.emptyCache, "-F", "-i"),
		oneLiteral("One literal, folders' listings kept", nil, "-F"),
		oneLiteral("One literal, `-i`, folders' listings kept", nil, "-F", "-i"),
		files("`files`, empty cache", b.emptyCache),
		files("`files`, again", nil),
		changed("`changed HEAD`, empty cache", "HEAD", b.emptyCache),
		changed("`changed HEAD`, again", "HEAD", nil),
		{name: "`scan --dry-run`, again", args: dryRun, rivals: []rival{rg(3, "6×", "-f", b.patterns)}, check: func(output string) {
			b.emptyCache()
			b.agree("the dry run, against one with an empty cache", fields(output, "\n"), fields(b.output(b.canvass, dryRun...), "\n"))
		}},
		afterCommit, // these come last, since they leave the repository for a clone
		changedByCommit,
	}
}

func (b *bench) emptyCache() { b.fail(os.RemoveAll(b.home())) }

// moveToClone goes on in a checkout of the repository's HEAD, which borrows its objects.
func (b *bench) moveToClone() {
	clone := filepath.Join(b.scratch, "clone")
	if b.repo == clone {
		return
	}
	b.output(b.git, "-c", "checkout.workers=0", "clone", "--quiet", "--shared", ".", clone)
	b.repo = clone // even after an error, so that no commit can reach the original
	syscall.Sync() //nolint:errcheck // so that writing the files out does not slow the runs
}

// commitEdits adds a line to 20 regular files that are spread over the tree.
// It is one that the patterns match, so that a stale answer would be a wrong one.
func (b *bench) commitEdits() {
	const count = 20
	if b.matchingLine == "" {
		b.matchingLine, _, _ = strings.Cut(b.output(b.rg, "--no-config", "--no-unicode", "-NI", "-f", b.patterns, "."), "\n")
	}
	paths := fields(b.output(b.git, "ls-files", "-z"), "\x00")
	for i := range min(count, len(paths)) {
		path := filepath.Join(b.repo, paths[i*len(paths)/min(count, len(paths))])
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			content, err := os.ReadFile(path)
			b.fail(err)
			b.fail(os.WriteFile(path, fmt.Appendf(content, "\n%s\n", b.matchingLine), 0))
		}
	}
	b.output(b.git, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qanm", "bench")
}

// checkGrep compares the places that canvass found with those that ripgrep finds
// in git's list of files. Left to itself, ripgrep would pass over a tracked file
// that an ignore rule matches, and it has its own idea of what is binary.
func (b *bench) checkGrep(name, output string, flags []string) {
	var got []string
	for line := range strings.Lines(output) {
		if flags[0] == "--json" {
			var hit struct {
				File, Text string
				Line       int
			}
			b.fail(json.Unmarshal([]byte(line), &hit))
			line = fmt.Sprintf("%s:%d:%s\n", hit.File, hit.Line, hit.Text)
		}
		got = append(got, string([]rune(line))) // JSON has no other way to show bytes that are not UTF-8
	}
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "--json" })
	var want []string
	texts := slices.DeleteFunc(fields(b.output(b.git, "ls-files", "-coz", "--exclude-standard"), "\x00"), b.isNotText)
	for paths := range slices.Chunk(texts, 2000) {
		args := slices.Concat([]string{"--no-config", "--no-unicode", "--encoding=none", "--text", "-nH"}, flags, []string{"--"}, paths)
		for line := range strings.Lines(b.output(b.rg, args...)) {
			want = append(want, string([]rune(line)))
		}
	}
	b.agree(name, got, want)
}

func (b *bench) isNotText(path string) bool {
	path = filepath.Join(b.repo, path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	var start [8000]byte
	n, _ := file.Read(start[:]) // an empty file gives EOF
	return slices.Contains(start[:n], 0)
}

func (b *bench) agree(name string, got, want []string) {
	slices.Sort(got)
	slices.Sort(want)
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if same < max(len(got), len(want)) {
		b.fail(fmt.Errorf("%s: canvass has %d results and its rival %d; they part at %q and %q",
			name, len(got), len(want), got[same:min(same+1, len(got))], want[same:min(same+1, len(want))]))
	}
}

func fields(text, separator string) []string {
	return slices.DeleteFunc(strings.Split(text, separator), func(field string) bool { return field == "" })
}
