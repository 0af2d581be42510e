//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
)

// A bench keeps its first error, after which no further row is timed.
type bench struct {
	repo, scratch, patterns string
	canvass, baseline       string
	rg, git                 string
	store                   string // each build has its own
	matchingLine            string
	err                     error
}

func (b *bench) fail(err error) { b.err = cmp.Or(b.err, err) }
func (b *bench) home() string   { return filepath.Join(b.scratch, b.store) }

// A cost is the best wall and processor time of some runs, and their most memory.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

func (c *cost) add(run cost) {
	c.wall, c.cpu = min(cmp.Or(c.wall, run.wall), run.wall), min(cmp.Or(c.cpu, run.cpu), run.cpu)
	c.peakBytes = max(c.peakBytes, run.peakBytes)
}

func (c cost) String() string {
	return fmt.Sprintf("%d (%d)", c.wall.Milliseconds(), c.cpu.Milliseconds())
}

// run runs a program in an environment with no keys and no user settings.
func (b *bench) run(program string, args ...string) (output string, c cost) {
	stdout, err := os.CreateTemp(b.scratch, "") // to read a pipe would take a core from the program
	if err != nil {
		b.fail(err)
		return "", c
	}
	defer os.Remove(stdout.Name())
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.repo, stdout, &stderr
	cmd.Env = []string{"HOME=" + b.scratch, "CANVASS_HOME=" + b.home(), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1"}
	start := time.Now()
	err = cmd.Run()
	c.wall = time.Since(start)
	const noMatch = 1
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != noMatch) {
		b.fail(fmt.Errorf("%s %.80s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, &stderr))
		return "", c
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	c.peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	written, err := os.ReadFile(stdout.Name())
	b.fail(err)
	return string(written), c
}

func (b *bench) output(program string, args ...string) string {
	output, _ := b.run(program, args...)
	return output
}

func (b *bench) measure(r row) {
	if r.prepare != nil {
		r.prepare()
	}
	var output string
	var ours, baseline cost
	theirs := make([]cost, len(r.rivals))
	for turn := 0; turn <= *runs && b.err == nil; turn++ {
		if turn == 1 { // the first turn only warmed the caches
			ours, baseline = cost{}, cost{}
			clear(theirs)
		}
		if b.baseline != "" {
			b.store = "baseline"
			_, c := b.runRow(b.baseline, r)
			baseline.add(c)
		}
		b.store = "home"
		var c cost
		output, c = b.runRow(b.canvass, r)
		ours.add(c)
		for i, rival := range r.rivals {
			_, c = b.run(rival.command[0], rival.command[1:]...)
			theirs[i].add(c)
		}
	}
	if r.check != nil && b.err == nil {
		r.check(output)
	}
	change := ""
	if b.baseline != "" {
		change = fmt.Sprintf("%s, %+.0f%%", baseline, 100*(ours.wall.Seconds()/baseline.wall.Seconds()-1))
	}
	for i, rival := range r.rivals {
		if b.err == nil {
			fmt.Printf("| %s | %s | %d | %s | %s | %.2f× (%.1f×) | %s | %g× | %s |\n", r.name, ours, ours.peakBytes>>20, rival.name, theirs[i],
				theirs[i].wall.Seconds()/ours.wall.Seconds(), theirs[i].cpu.Seconds()/ours.cpu.Seconds(), change, rival.must, cmp.Or(rival.aim, "none"))
		}
	}
}

func (b *bench) runRow(canvass string, r row) (string, cost) {
	if r.before != nil {
		r.before()
	}
	forgetOwnPeak()
	return b.run(canvass, r.args...)
}

// forgetOwnPeak shrinks this process, because Linux starts a child's peak memory at its parent's.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, peaks read too high
}
