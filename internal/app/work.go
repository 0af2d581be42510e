package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/backend/host"
	"canvass/runtime/control"
)

const endingTime = 300 * time.Millisecond

// Work is the answer to a host that asks for a task: one, or why there is none.
type Work struct {
	Run    string         `json:"run"`
	Status journal.Status `json:"status"`

	// ID names the task in later calls.
	ID string `json:"task,omitempty"`
	*host.Task
}

// Text is all that a host must know of its task. The two sentences say how its
// interface calls a tool, and how it sends the answer.
func (w Work) Text(howToCall, howToSend string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n# Tools\n\n%s\n\n", strings.TrimSpace(w.Prompt), howToCall)
	for _, tool := range w.Tools {
		fmt.Fprintf(&text, "- %s: %s\n  %s\n", tool.Name, tool.Description, tool.Schema)
	}
	if w.Permission == agent.Read {
		text.WriteString("\nThis task is read-only: change no file.\n")
	} else if w.Dir != "" {
		fmt.Fprintf(&text, "\nThis task has the permission %s, in %s only.\n", w.Permission, w.Dir)
	}
	fmt.Fprintf(&text, "\n# Answer\n\n%s\n", howToSend)
	if w.Schema != nil {
		fmt.Fprintf(&text, "It is JSON that fits this schema:\n%s\n", w.Schema)
	}
	return text.String()
}

// NextTask takes a task from the given run or, with no id, from the newest that
// waits for the host: this repository's if there is one.
func NextTask(ctx context.Context, id, dir string, input host.NextInput) (Work, error) {
	run, err := hostRun(id, dir)
	if err != nil {
		return Work{}, err
	}
	task, err := host.Next.Call(ctx, run, input)
	if task != nil {
		return Work{Run: run.ID(), Status: journal.Running, ID: fmt.Sprintf("%s.%d", run.ID()[strings.LastIndexByte(run.ID(), '-')+1:], task.Number), Task: task}, nil
	} else if err != nil && !errors.Is(err, control.ErrNotRunning) {
		return Work{}, err
	}
	// With no task, the run may be ending: its socket closes just before its journal.
	brief, cancel := context.WithTimeout(ctx, endingTime)
	defer cancel()
	summary, err := Wait(brief, run)
	return Work{Run: run.ID(), Status: summary.Status}, err
}

func hostRun(id, dir string) (journal.Folder, error) {
	if id != "" {
		return FindRun(id, dir)
	}
	runs, err := Runs()
	if err != nil {
		return "", err
	}
	root, _ := RepoRoot(dir) // outside a repository, any run will do
	var elsewhere, ended journal.Folder
	justEnded := false
	for folder, summary := range runs.List("") {
		switch {
		case summary.Agent != "host":
		case summary.Status.Live() && summary.Repo == root:
			return folder, nil
		case summary.Status.Live():
			elsewhere = cmp.Or(elsewhere, folder)
		case summary.Repo == root:
			ended, justEnded = cmp.Or(ended, folder), justEnded || time.Since(summary.Updated) < 5*time.Minute
		}
	}
	if justEnded { // a host that was working on it must hear so, not be handed another's task
		return ended, nil
	}
	if found := cmp.Or(elsewhere, ended); found != "" {
		return found, nil
	}
	return "", errors.New("no run waits for the host; start one with `canvass scan --agent host --detach`")
}

func findTask(id string) (journal.Folder, int, error) {
	part, digits, _ := strings.Cut(id, ".")
	number, err := strconv.Atoi(digits)
	if err != nil || part == "" {
		return "", 0, fmt.Errorf("%q is no task id; use the one that came with the task, such as 3f9a1c.2", id)
	}
	run, err := FindRun(part, "")
	return run, number, err
}

// CallTool calls one of a task's tools for the host.
func CallTool(ctx context.Context, id string, input host.CallInput) (string, error) {
	run, number, err := findTask(id)
	if err != nil {
		return "", err
	}
	input.Task = number
	return host.Call.Call(ctx, run, input)
}

// SubmitAnswer answers a task for the host.
func SubmitAnswer(ctx context.Context, id, answer string) (host.Submitted, error) {
	run, number, err := findTask(id)
	if err != nil {
		return host.Submitted{}, err
	}
	return host.Submit.Call(ctx, run, host.SubmitInput{Task: number, Answer: answer})
}
