//go:build linux && (amd64 || arm64)

// Command selector times `canvass select` against ripgrep and git on one
// repository, checks that their answers agree, and prints a Markdown table.
//
//	go run ./bench/selector [-patterns FILE] [-runs N] REPO
//
// Each figure is the best of N whole-process runs, taken in turns after one run
// that warms the page cache. REPO is only read: the row that needs commits makes
// them in a temporary clone, which takes as much room as the work tree.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

var (
	patternFile = flag.String("patterns", "bench/selector/patterns.txt", "the `file` of patterns for the one-pass rows")
	literal     = flag.String("literal", "get_random_bytes_wait", "the `text` of the literal rows")
	noLiteral   = flag.String("regex", `[A-Z]{3,}[0-9]{4,}[a-z]{2,}`, "the `pattern` of the row with no literal")
	runs        = flag.Int("runs", 6, "timed runs of each command")
	only        = flag.String("only", "", "time only the rows whose name matches this `regexp`")
	canvassFlag = flag.String("canvass", "", "the `binary` to time (default: built from this checkout)")
	baseline    = flag.String("baseline", "", "another `binary` of canvass, to time in turns with it")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 || *runs < 1 {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/selector [flags] REPO")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "selector:", err)
		os.Exit(1)
	}
}

func run(repo string) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "canvass-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := &bench{repo: repo, scratch: scratch, store: "home"}
	if err := b.findPrograms(); err != nil {
		return err
	}
	rgVersion, _, _ := strings.Cut(b.output(b.rg, "--version"), "\n")
	fmt.Printf("%d files; %d cores; %s; %s; best of %d runs.\n\n",
		strings.Count(b.output(b.git, "ls-files", "-z"), "\x00"), runtime.NumCPU(), rgVersion, strings.TrimSpace(b.output(b.git, "version")), *runs)
	fmt.Println("| Query | canvass ms (CPU) | Peak MB | Against | ms (CPU) | Ratio (CPU) | Baseline ms (CPU), change | Must reach | Aim |")
	fmt.Println("|---|--:|--:|---|--:|--:|--:|--:|--:|")
	for _, r := range b.rows() {
		if wanted.MatchString(r.name) && b.err == nil {
			b.measure(r)
		}
	}
	return b.err
}

func (b *bench) findPrograms() (err error) {
	if b.rg, err = exec.LookPath("rg"); err != nil {
		return fmt.Errorf("install ripgrep: %w", err)
	}
	if b.git, err = exec.LookPath("git"); err != nil {
		return err
	}
	if b.patterns, err = filepath.Abs(*patternFile); err != nil {
		return err
	}
	if *baseline != "" {
		if b.baseline, err = filepath.Abs(*baseline); err != nil {
			return err
		}
	}
	if *canvassFlag != "" {
		b.canvass, err = filepath.Abs(*canvassFlag)
		return err
	}
	b.canvass = filepath.Join(b.scratch, "canvass")
	build := exec.Command("go", "build", "-o", b.canvass, "canvass/cmd/canvass")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}
