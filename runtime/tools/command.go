package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"canvass/internal/proc"
	"canvass/secret"
)

const (
	// Of long output, the start and the end are shown: errors are at one or the other.
	shownOutputBytes = 12 << 10

	// More is kept until it has been masked, since half a secret does not look like one.
	keptOutputBytes = 2 * shownOutputBytes
)

// ShellCommand is a command line for the system's shell, to be run in dir with
// the user's environment, less the keys to models.
func ShellCommand(dir, line string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", line)
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", "/C", line)
	}
	cmd.Dir, cmd.Env = dir, EnvWithoutKeys()
	return cmd
}

// EnvWithoutKeys is this process's environment, less what gives access to a
// model, to a cloud that serves one, or to a shared cache.
func EnvWithoutKeys() []string {
	providers := []string{
		"ANTHROPIC_", "OPENAI_", "AZURE_", "AWS_", "GOOGLE_", "GEMINI_", "CLAUDE_", "CODEX_", "CURSOR_", "OPENROUTER_", "OPENCODE_", "MINIMAX_", "MINIO_",
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasSuffix(name, "_API_KEY") || strings.HasPrefix(name, "CANVASS_") && strings.HasSuffix(name, "TOKEN") ||
			slices.ContainsFunc(providers, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

// Outcome is how a command ended.
type Outcome struct {
	Output   string `json:"output"` // both streams, masked, the middle cut out if it is long
	Exit     int    `json:"exit"`   // -1 if it was killed
	TimedOut bool   `json:"timedOut,omitempty"`
}

func (o Outcome) String() string {
	if o.TimedOut {
		return o.Output + "\n[it was ended at its deadline]"
	}
	return fmt.Sprintf("%s\n[exit status %d]", o.Output, o.Exit)
}

// RunCommand runs a command in a process group of its own, and leaves nothing of
// it behind. An error means that it could not be started, or that ctx ended.
func RunCommand(ctx context.Context, cmd *exec.Cmd, deadline time.Duration) (Outcome, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return Outcome{}, err
	}
	defer reader.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	tree, err := proc.Start(cmd)
	_ = writer.Close()
	if err != nil {
		return Outcome{}, err
	}
	output := proc.Ends{HeadLimit: keptOutputBytes, TailLimit: keptOutputBytes}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(&output, reader)
	}()
	outcome := Outcome{Exit: -1}
	select {
	case <-tree.Done():
		outcome.Exit = cmd.ProcessState.ExitCode()
	case <-time.After(deadline):
		outcome.TimedOut = true
	case <-ctx.Done():
	}
	err = errors.Join(tree.Stop(), ctx.Err())
	// A daemon that left the group may hold the pipe open for ever.
	defer time.AfterFunc(time.Second, func() { _ = reader.Close() }).Stop()
	<-copied
	outcome.Output = shownOutput(output)
	return outcome, err
}

// shownOutput masks a command's output, and then cuts it.
func shownOutput(output proc.Ends) string {
	text := secret.Mask(string(output.Kept))
	if extra := len(text) - 2*shownOutputBytes; extra > 0 {
		text = fmt.Sprintf("%s\n[%d bytes are left out]\n%s", text[:shownOutputBytes], extra+output.Dropped, text[shownOutputBytes+extra:])
	}
	return strings.TrimRight(strings.ToValidUTF8(text, "\uFFFD"), "\n")
}
