package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"canvass/internal/proc"
	"canvass/journal"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
	"canvass/secret"
)

const (
	defaultTimeout  = time.Hour
	maxOutputBytes  = 1 << 20
	leftOut         = "[over 1 MB of output is left out]"
	shownErrorBytes = 2 << 10
)

// Host runs those of a flow's tools that are canvass itself.
type Host interface {
	// Self is the command for a tool whose program is canvass, with this run's agent.
	Self(args []string) (*exec.Cmd, error)

	// Nest carries out a scan or a workflow as a run of its own, whose summary is zero
	// if it never began. A scan's value has run, complete and findings.
	Nest(context.Context, Nested) (run journal.Summary, value json.RawMessage, err error)
}

// Nested is a tool that is a scan or a workflow.
type Nested struct {
	Scan, Workflow string
	Dir            string // the skill's
	Inputs         json.RawMessage
	ReadOnly       bool
}

// runner runs tools, and records what they return.
type runner struct {
	env     workflow.Env
	host    Host
	history *history
	secrets *secrets
}

// errCutShort is wrapped when a tool was ended from outside, and so may have done anything.
var errCutShort = errors.New("was cut short")

// run makes a call at the end of a path, and records its result. Of a changing tool
// that is cut short it records only the beginning.
func (r *runner) run(ctx context.Context, c call, path []visit) error {
	t, log := c.tool, r.env.Run.Journal()
	cmd, err := r.command(c)
	r.env.SitOutPause(ctx)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return fmt.Errorf("%s was not run: %w", t.name, err)
	}
	if !t.ReadOnly {
		r.history.add(record{Kind: began, Key: c.key, Items: r.history.unlocked(path)}, t.name+" begins", c.String())
		if err := log.Sync(); err != nil {
			return fmt.Errorf("%s was not run, because that could not be recorded first: %w", t.name, err)
		}
	}
	r.env.Show("running " + t.name)
	number := log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Role: journal.CheckRole, Label: t.name, Prompt: log.Keep(c.String())}})
	log.Append(journal.Event{Type: journal.CallStarted, Call: number})
	bounded, cancel := context.WithTimeout(ctx, cmp.Or(t.Timeout, defaultTimeout))
	defer cancel()
	var output string
	if cmd != nil {
		output, err = r.capture(bounded, cmd)
	} else {
		output, err = r.nest(bounded, c, number)
	}
	if err != nil && bounded.Err() != nil {
		err = errCutShort
	}
	outcome := journal.Outcome{Answer: log.Keep(encode(output)), Wrote: !t.ReadOnly}
	if err != nil {
		err = fmt.Errorf("%s %w", t.name, err)
		outcome.Failure, outcome.Error = "tool", err.Error()
	}
	log.Append(journal.Event{Type: journal.CallEnded, Call: number, Outcome: &outcome})
	switch {
	case err != nil && t.ReadOnly:
		return err
	case errors.Is(err, errCutShort) && ctx.Err() != nil:
		return fmt.Errorf("%w, and it is not known whether it took effect", err)
	case !errors.Is(err, errCutShort):
		result := record{Kind: returned, Key: c.key, Digest: c.digest, Text: output, Failure: outcome.Error}
		r.history.add(result, cmp.Or(result.Failure, t.name+" has run"), c.String())
	}
	return nil
}

func (r *runner) nest(ctx context.Context, c call, number int) (string, error) {
	t := c.tool
	run, value, err := r.host.Nest(ctx, Nested{t.Scan, t.Workflow, t.dir, json.RawMessage(encode(c.inputs)), t.ReadOnly})
	if run.Status != "" {
		r.env.Run.Emit(journal.Event{Type: journal.CallSpent, Call: number, Usage: &run.Usage})
	}
	if run.Status != "" && run.Status != journal.Completed && run.Status != journal.Failed {
		return "", fmt.Errorf("did not finish: %w; %w", err, errIncomplete)
	} else if err != nil {
		return "", fmt.Errorf("failed: %w", err)
	}
	text := string(value)
	if c.fields() == nil {
		_ = json.Unmarshal(value, &text) // any other value stays JSON
	}
	return secret.Mask(text), nil
}

// fill is the one place where a secret's text is used. The loader has kept it out of arguments.
func (r *runner) fill(c call, text template) string {
	return text.fill(func(name string) string {
		if ref, ok := c.inputs[name].(secretRef); ok {
			return r.secrets.current[ref.Key]
		} else if name == here {
			return c.tool.dir
		}
		return show(c.inputs[name])
	})
}

// arguments gives one for each template, and one for each item of a list.
func (r *runner) arguments(c call) (args []string, err error) {
	for i, arg := range c.tool.Run {
		value := c.inputs[arg.onlyPath()]
		words, isList := value.([]string)
		if !isList {
			words = []string{r.fill(c, arg)}
		}
		_, isNumber := value.(float64)
		mayHaveDash := isNumber || strings.HasPrefix(string(arg), "-") || slices.Contains(c.tool.Run[:i], "--")
		for _, word := range words {
			if strings.HasPrefix(word, "-") && !mayHaveDash {
				return nil, fmt.Errorf("the input %q would be read as an option; if it is none, put -- before it in %s", word, toolsFile)
			}
		}
		args = append(args, words...)
	}
	return args, nil
}

// command is nil for a scan or a workflow.
func (r *runner) command(c call) (cmd *exec.Cmd, err error) {
	args, err := r.arguments(c)
	if args == nil {
		return nil, err
	}
	program := args[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(c.tool.dir, program)
	}
	if program == "canvass" {
		cmd, err = r.host.Self(args[1:])
	} else {
		_, err = exec.LookPath(program) // now, so that a tool that cannot start never counts as begun
		cmd = exec.Command(program, args[1:]...)
		cmd.Env = tools.EnvWithoutKeys()
	}
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Stdin = r.env.Workdir.Dir(), strings.NewReader(r.fill(c, c.tool.Stdin))
	for _, name := range sortedKeys(c.tool.Env) {
		cmd.Env = append(cmd.Env, name+"="+r.fill(c, c.tool.Env[name]))
	}
	return cmd, nil
}

// capture runs a command and returns its standard output. Its streams go to memory and
// are scrubbed whole, so neither a file nor a cut can keep a piece of a secret.
func (r *runner) capture(ctx context.Context, cmd *exec.Cmd) (string, error) {
	stdout, stderr := proc.Ends{HeadLimit: maxOutputBytes}, proc.Ends{HeadLimit: maxOutputBytes}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second // a daemon that it leaves may hold the streams open for ever
	tree, err := proc.Start(cmd)
	if err != nil {
		return "", fmt.Errorf("could not be started: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = tree.Stop() })()
	exit := tree.Wait()
	if cmd.ProcessState == nil { // it could not be killed, and may still be writing
		return "", errCutShort
	}
	output := r.clean(stdout)
	switch {
	case cmd.ProcessState.Success():
		return output, nil
	case !cmd.ProcessState.Exited():
		return output, errCutShort
	}
	both := strings.TrimSpace(output + "\n" + r.clean(stderr))
	return output, fmt.Errorf("failed with %w: %s", exit, strings.ToValidUTF8(both[max(0, len(both)-shownErrorBytes):], ""))
}

func (r *runner) clean(output proc.Ends) string {
	if output.Dropped > 0 {
		return leftOut
	}
	return strings.ToValidUTF8(strings.TrimSpace(secret.Mask(r.secrets.scrub(string(output.Kept)))), "\uFFFD")
}
