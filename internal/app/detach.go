package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"canvass/journal"
)

// ExecuteCommand is the hidden command by which a detached process calls
// [Execute]. It prints [StartedLine] once the run is live.
const (
	ExecuteCommand = "_execute"
	AllowanceFlag  = "allowance"
	StartedLine    = "started"
)

// Allowance is what one start of a run may spend.
type Allowance string

// The allowances.
const (
	WholeCaps  Allowance = ""
	WhatIsLeft Allowance = "left" // of its caps after its earlier attempts, for a start that no person asked for
	nothing    Allowance = "nothing"
)

const outputFile = "output"

// Detach saves the request, in the given run or else a new one, and starts it as
// [Detach] does. If it cannot start, a run keeps the request that it had.
func (r Request) Detach(run journal.Folder, allowance Allowance) (_ journal.Folder, err error) {
	if run == "" {
		if run, err = r.Save(""); err != nil {
			return "", err
		}
		return run, Detach(run, WholeCaps)
	}
	stored, err := LoadRequest(run)
	if err != nil {
		return run, err
	}
	if _, err := r.Save(run); err != nil {
		return run, err
	}
	if err := Detach(run, allowance); err != nil {
		_, unsaved := stored.Save(run)
		return run, errors.Join(err, unsaved)
	}
	return run, nil
}

// Detach starts or resumes a run, whose request has been saved, in a process that
// outlives this one. It returns once the run is live, or with the reason why it could not start.
func Detach(run journal.Folder, allowance Allowance) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	output, err := os.Create(run.Path(outputFile))
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command(self, ExecuteCommand, "--"+AllowanceFlag+"="+string(allowance), string(run))
	cmd.Stderr, cmd.SysProcAttr = output, detached()
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if line, _ := bufio.NewReader(ready).ReadString('\n'); strings.TrimSpace(line) == StartedLine {
		go func() { _ = cmd.Wait() }() // a server that lives long must not collect zombies
		return nil
	}
	ended := cmd.Wait()
	said, _ := os.ReadFile(output.Name())
	if _, err := run.Summary(); err != nil {
		_ = run.Delete() // it never became a run
	}
	if message := strings.TrimSpace(strings.TrimPrefix(string(said), "canvass: ")); message != "" {
		return errors.New(message)
	}
	return fmt.Errorf("the run's process ended before the run began: %w", ended)
}

// Wait returns the run's summary once it is no longer live, or as it stands when ctx ends.
func Wait(ctx context.Context, run journal.Folder) (journal.Summary, error) {
	for pause := 2 * time.Millisecond; ; pause = min(pause+pause/8, 100*time.Millisecond) { // so it is late by about an eighth at most
		summary, err := run.Summary()
		if err != nil || !summary.Status.Live() {
			return summary, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return summary, nil
		}
	}
}
