// Package child runs the programs that are agents: it finds them, talks to them
// a line at a time, and ends them with all that they started.
package child

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"canvass/internal/inert"
	"canvass/internal/proc"
	"canvass/runtime/agent"
)

const (
	maxLine   = 16 << 20
	tailBytes = 600

	// grace is how long a program gets to exit once its input is closed, and
	// how long its streams get to end once it has.
	grace = time.Second
)

// Process is a running program. Each of its streams has a goroutine, so that
// nothing it does or fails to do can block a task.
type Process struct {
	Name string

	tree *proc.Tree

	stdin, stdout, stderr *os.File

	written chan struct{} // closed when the last message sent has been written
	reading sync.Once
	lines   chan []byte
	readErr error // set before lines is closed

	tail     string // the end of standard error, set before tailRead is closed
	tailRead chan struct{}
}

// Start starts a command, whose streams it takes over. The caller must [Process.End] it.
func Start(cmd *exec.Cmd) (*Process, error) {
	c := &Process{Name: filepath.Base(cmd.Path), written: make(chan struct{}), lines: make(chan []byte), tailRead: make(chan struct{})}
	close(c.written)
	if err := c.launch(cmd); err != nil {
		c.closeStreams()
		if errors.Is(err, os.ErrNotExist) && isFile(cmd.Path) {
			return nil, agent.Errorf(agent.Other, "cannot start %s: the interpreter on its first line is missing, or that line ends in CRLF", cmd.Path)
		}
		return nil, agent.Errorf(agent.Other, "cannot start %s: %v", c.Name, err)
	}
	go c.readTail()
	return c, nil
}

func (c *Process) launch(cmd *exec.Cmd) (err error) {
	var stdin, stdout, stderr *os.File // the program's ends
	defer func() { closeAll(stdin, stdout, stderr) }()
	if stdin, c.stdin, err = os.Pipe(); err != nil {
		return err
	}
	if c.stdout, stdout, err = os.Pipe(); err != nil {
		return err
	}
	if c.stderr, stderr, err = os.Pipe(); err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	c.tree, err = proc.Start(cmd)
	return err
}

// Streams hands the program's input and output to a protocol's own library, in
// place of [Process.Send] and [Process.Receive].
func (c *Process) Streams() (io.Writer, io.Reader) {
	c.reading.Do(func() { close(c.lines) })
	return c.stdin, c.stdout
}

// Done is closed once the program has exited.
func (c *Process) Done() <-chan struct{} { return c.tree.Done() }

func (c *Process) output() <-chan []byte {
	c.reading.Do(func() { go c.readLines() })
	return c.lines
}

func (c *Process) readLines() {
	defer close(c.lines)
	scanner := bufio.NewScanner(c.stdout)
	scanner.Buffer(nil, maxLine)
	for scanner.Scan() {
		if line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff"))); len(line) > 0 {
			c.lines <- bytes.Clone(line)
		}
	}
	c.readErr = scanner.Err()
}

func (c *Process) readTail() {
	defer close(c.tailRead)
	said := proc.Ends{TailLimit: tailBytes}
	_, _ = io.Copy(&said, c.stderr) // It ends when the pipe is closed.
	c.tail = inert.Line(strings.Join(strings.Fields(string(said.Kept)), " "))
}

// Send queues a message. A program that will not read it is no error: what
// counts is what the program writes.
func (c *Process) Send(message any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		return agent.AsError(err)
	}
	earlier, written := c.written, make(chan struct{})
	c.written = written
	go func() {
		defer close(written)
		<-earlier
		_, _ = c.stdin.Write(line.Bytes())
	}()
	return nil
}

// Feed writes all of the program's input, and closes it.
func (c *Process) Feed(text string) {
	go func() {
		_, _ = io.WriteString(c.stdin, text)
		closeAll(c.stdin)
	}()
}

// Receive returns the program's next line, or [io.EOF]. Zero silence is no limit.
func (c *Process) Receive(ctx context.Context, silence time.Duration) ([]byte, error) {
	var stalled, abandoned <-chan time.Time
	if silence > 0 {
		stalled = time.After(silence)
	}
	for exited := c.tree.Done(); ctx.Err() == nil; {
		select {
		case line, open := <-c.output():
			switch {
			case open:
				return line, nil
			case errors.Is(c.readErr, bufio.ErrTooLong):
				return nil, agent.Errorf(agent.Invalid, "%s printed a line of more than %d MiB", c.Name, maxLine>>20)
			}
			return nil, io.EOF
		case <-exited: // A daemon that it started may hold its output open.
			exited, abandoned = nil, time.After(grace)
		case <-abandoned:
			return nil, io.EOF
		case <-stalled:
			return nil, agent.Errorf(agent.TimedOut, "%s was silent for %s; it must flush its output after each line", c.Name, silence)
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// Ending says how the program's output came to end, and its last words.
func (c *Process) Ending(ctx context.Context) string {
	ending := "closed its output"
	if c.exits(ctx) {
		ending = "ended with exit status 0"
		if err := c.tree.Wait(); err != nil {
			ending = "ended with " + err.Error()
		}
	}
	_ = c.tree.Stop() // End reports the same error.
	select {
	case <-c.tailRead:
		if c.tail != "" {
			ending += ": " + c.tail
		}
	case <-time.After(grace):
	}
	return ending
}

// exits closes the program's input, and reports whether it then exits in time.
func (c *Process) exits(ctx context.Context) bool {
	closeAll(c.stdin)
	select {
	case <-c.tree.Done():
		return true
	case <-time.After(grace):
	case <-ctx.Done():
	}
	return false
}

// End leaves no process and no goroutine behind, or says which process it left.
func (c *Process) End(ctx context.Context, gently bool) error {
	go func() {
		for range c.output() { // Nothing that it says now counts, but it must not block on it.
		}
	}()
	if gently {
		c.exits(ctx)
	}
	defer c.closeStreams()
	return c.tree.Stop()
}

// Output runs a command that takes no input and must succeed, and returns its lines.
func Output(ctx context.Context, cmd *exec.Cmd) (lines []string, err error) {
	c, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.End(ctx, false)) }()
	c.Feed("")
	for {
		line, err := c.Receive(ctx, time.Minute)
		switch {
		case err == nil:
			lines = append(lines, string(line))
		case !errors.Is(err, io.EOF):
			return nil, err
		case c.exits(ctx) && c.tree.Wait() == nil:
			return lines, nil
		default:
			return nil, agent.Errorf(agent.Other, "%s %s %s", c.Name, strings.Join(cmd.Args[1:], " "), c.Ending(ctx))
		}
	}
}

func (c *Process) closeStreams() { closeAll(c.stdin, c.stdout, c.stderr) }

// closeAll takes pipes that may be nil or closed already.
func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}
