// Command replay measures what rescans cost. It scans each of a repository's last
// commits in turn, through the canvass binary, with an agent that needs no model,
// and prints a Markdown table.
//
//	go run ./bench/replay [-commits N] [-skim off] [-peek] REPO
//
// Cost is the bytes of the prompts and tool replies that agents are sent, each
// counted once. Every commit is scanned three times: with --base and the cache as
// its parent left it, in full with that same cache, and in full with nothing kept.
// The last is the yardstick for cost, and for stale verdicts. REPO is only read.
//
// The exit status is 1 if a verdict was stale, which -peek brings about on purpose.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

type options struct {
	repo, canvass, skim string
	commits             int
	peek                bool
}

func main() {
	if ledger := os.Getenv(ledgerVariable); ledger != "" {
		exit(serveAgent(ledger))
	}
	var o options
	flag.IntVar(&o.commits, "commits", 100, "replay this many first-parent commits")
	flag.StringVar(&o.canvass, "canvass", "", "the `binary` to measure (default: built from this checkout)")
	flag.StringVar(&o.skim, "skim", "on", "`on` or off")
	flag.BoolVar(&o.peek, "peek", false, "let the agent read files without the tools, to show that the stale check can fail")
	flag.Parse()
	o.repo = flag.Arg(0)
	if flag.NArg() != 1 || o.commits < 1 {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/replay [flags] REPO")
		flag.PrintDefaults()
		os.Exit(2)
	}
	steps, err := replay(o, os.Stderr)
	if len(steps) > 0 {
		err = errors.Join(err, summarize(os.Stdout, steps))
	}
	exit(err)
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// replay returns a step for each commit, and logs each as it is done.
func replay(o options, log io.Writer) ([]step, error) {
	scratch, err := os.MkdirTemp("", "canvass-replay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if o.canvass == "" {
		o.canvass = filepath.Join(scratch, "canvass.exe") // Windows needs the suffix, and the others do not mind it
		if out, err := exec.Command("go", "build", "-o", o.canvass, "canvass/cmd/canvass").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("go build: %w\n%s", err, out)
		}
	}
	h, err := openHistory(o, scratch)
	if err != nil {
		return nil, err
	}
	var steps []step
	for i, commit := range h.commits[1:] {
		s, err := h.advance(h.commits[i], commit)
		if err != nil {
			return steps, fmt.Errorf("%.8s: %w", commit, err)
		}
		steps = append(steps, s)
		fmt.Fprintf(log, "%.8s full %v rescan %v base %v files %d stale %d\n", commit, s.full, s.rescan, s.base, s.files, s.stale)
	}
	return steps, nil
}
