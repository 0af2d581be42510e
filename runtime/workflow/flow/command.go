package flow

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"canvass/internal/proc"
	"canvass/runtime/tools"
	"canvass/secret"
)

const (
	maxOutputBytes = 1 << 20
	leftOut        = "[over 1 MB of output is left out]"
	shownErrorSize = 2 << 10
)

// fillCommand is the one place where a secret's text is used. The loader has kept it out of arguments.
func (a *attempt) fillCommand(c call, template string) string {
	return fill(template, func(name string) string {
		if s, ok := c.inputs[name].(sealed); ok {
			return a.secrets[s.Key]
		} else if name == here {
			return c.step.tool.dir
		}
		return show(c.inputs[name])
	})
}

// command is nil for a scan or a workflow.
func (a *attempt) command(c call) (cmd *exec.Cmd, err error) {
	t := c.step.tool
	if t.Run == nil {
		return nil, nil
	}
	var args []string
	for i, template := range t.Run {
		name, _ := alone(template)
		words, isList := c.inputs[name].([]string)
		if !isList {
			words = []string{a.fillCommand(c, template)}
		}
		for _, word := range words {
			if _, isNumber := c.inputs[name].(float64); strings.HasPrefix(word, "-") && !strings.HasPrefix(template, "-") && !isNumber && !slices.Contains(t.Run[:i], "--") {
				return nil, fmt.Errorf("the input %q would be read as an option; if it is none, put -- before it in %s", word, toolsFile)
			}
		}
		args = append(args, words...)
	}
	if args[0] == "canvass" {
		if cmd, err = a.program.Host.Self(args[1:]); err != nil {
			return nil, err
		}
	} else {
		if filepath.Base(args[0]) != args[0] && !filepath.IsAbs(args[0]) {
			args[0] = filepath.Join(t.dir, args[0])
		}
		if _, err := exec.LookPath(args[0]); err != nil {
			return nil, err
		}
		cmd = exec.Command(args[0], args[1:]...)
		cmd.Env = tools.EnvWithoutKeys()
	}
	cmd.Dir = a.Workdir.Dir()
	for _, name := range sortedKeys(t.Env) {
		cmd.Env = append(cmd.Env, name+"="+a.fillCommand(c, t.Env[name]))
	}
	return cmd, nil
}

// capture runs a command and returns its standard output. Its streams are pipes and are
// scrubbed whole, so neither a file nor a cut can keep a piece of a secret.
func (a *attempt) capture(ctx context.Context, cmd *exec.Cmd, stdin string) (string, error) {
	inReader, inWriter, inErr := os.Pipe()
	outReader, outWriter, outErr := os.Pipe()
	errReader, errWriter, errErr := os.Pipe()
	defer closeAll(inWriter, outReader, errReader)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inReader, outWriter, errWriter
	var tree *proc.Tree
	err := cmp.Or(inErr, outErr, errErr)
	if err == nil {
		tree, err = proc.Start(cmd)
	}
	closeAll(inReader, outWriter, errWriter)
	if err != nil {
		return "", fmt.Errorf("could not be started: %w", err)
	}
	go func() {
		_, _ = io.WriteString(inWriter, stdin) // it need not read
		closeAll(inWriter)
	}()
	var stdout, stderr string
	var reading sync.WaitGroup
	reading.Go(func() { stdout = a.drain(outReader) })
	reading.Go(func() { stderr = a.drain(errReader) })
	defer context.AfterFunc(ctx, func() { _ = tree.Stop() })()
	exit := tree.Wait()
	// A daemon that left the group may hold the pipes open for ever.
	defer time.AfterFunc(time.Second, func() { closeAll(outReader, errReader) }).Stop()
	reading.Wait()
	switch {
	case exit == nil:
		return stdout, nil
	case cmd.ProcessState == nil || !cmd.ProcessState.Exited():
		return stdout, errCutShort
	}
	both := strings.TrimSpace(stdout + "\n" + stderr)
	return stdout, fmt.Errorf("failed with %w: %s", exit, strings.ToValidUTF8(both[max(0, len(both)-shownErrorSize):], ""))
}

func (a *attempt) drain(stream io.Reader) string {
	data, _ := io.ReadAll(io.LimitReader(stream, maxOutputBytes))
	if more, _ := io.Copy(io.Discard, stream); more > 0 {
		return leftOut
	}
	return strings.ToValidUTF8(strings.TrimSpace(secret.Mask(a.scrub(string(data)))), "\uFFFD")
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close() // it may be nil, or closed already
	}
}
