package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"canvass/cache"
	"canvass/internal/app"
	"canvass/internal/atomicfile"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/backend/host"
)

const taskWait = 20 * time.Second

type nextInput struct {
	RunID          string   `json:"runId,omitempty"`
	TimeoutSeconds *float64 `json:"timeoutSeconds,omitempty"`
	Cursor         string   `json:"cursor,omitempty" jsonschema:"for the rest of a task's text; takes no new task"`
}

// workOutput is a task, or a tool's answer, or why there is no task.
type workOutput struct {
	RunID   string         `json:"runId,omitempty"`
	Status  journal.Status `json:"status,omitempty"`
	Task    string         `json:"task,omitempty"`
	Role    agent.Role     `json:"role,omitempty"`
	Waiting int            `json:"waiting,omitempty"` // other tasks that can be taken now
	Text    string         `json:"text,omitempty"`
	Cursor  string         `json:"cursor,omitempty"`
	Next    string         `json:"next,omitempty"`
}

func (t taskTools) nextTask(ctx context.Context, in nextInput) (workOutput, error) {
	if in.Cursor != "" {
		return readOn(in.Cursor)
	}
	patience, done := t.waiting.patience(in.TimeoutSeconds, taskWait)
	defer done()
	work, err := app.NextTask(ctx, in.RunID, t.cwd, host.NextInput{Wait: patience})
	if err != nil {
		return workOutput{}, err
	}
	out := workOutput{RunID: work.Run, Status: work.Status}
	switch {
	case work.Task != nil:
		out.Task, out.Role, out.Waiting = work.ID, work.Role, work.Waiting
		err = out.show(work.ID, work.Text("Call these with work_call.", "Send it with work_submit, for the task "+work.ID+"."))
	case work.Status == journal.Running:
		out.Next = "No task is free just now; ask again."
	default:
		out.Next = nextStep(journal.Summary{ID: work.Run, Status: work.Status})
	}
	return out, err
}

// show gives the first page of a text that cannot be asked for twice. A long one is
// kept in the run's folder, so that any server can read on from the cursor
// TASK:NAME:OFFSET.
func (out *workOutput) show(task, text string) error {
	name := cache.Sum(text).String()[:16]
	if fitting(text, pageBytes) < len(text) {
		path, err := keptText(task, name)
		if err == nil {
			err = atomicfile.Write(path, []byte(text), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return out.turnTo(task, name, text, "")
}

func (out *workOutput) turnTo(task, name, text, at string) (err error) {
	out.Text, at, err = pageOfText(text, at)
	if at != "" {
		out.Cursor, out.Next = task+":"+name+":"+at, "The text goes on: call work_next with this cursor."
	}
	return err
}

func keptText(task, name string) (string, error) {
	id, _, _ := strings.Cut(task, ".")
	run, err := app.FindRun(id, "")
	return filepath.Join(run.Path("pages"), name), err
}

func readOn(cursor string) (out workOutput, err error) {
	parts := strings.Split(cursor, ":")
	if len(parts) != 3 || strings.Trim(parts[1], "0123456789abcdef") != "" {
		return out, errCursor(cursor)
	}
	path, err := keptText(parts[0], parts[1])
	if err != nil {
		return out, errCursor(cursor)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return out, errCursor(cursor)
	}
	out.Task = parts[0]
	err = out.turnTo(parts[0], parts[1], string(text), parts[2])
	return out, err
}

type callInput struct {
	Task string  `json:"task"`
	Tool string  `json:"tool"`
	Args payload `json:"args"`
}

func (t taskTools) callTool(ctx context.Context, in callInput) (out workOutput, err error) {
	text, err := app.CallTool(ctx, in.Task, host.CallInput{Tool: in.Tool, Args: json.RawMessage(in.Args)})
	if err == nil {
		err = out.show(in.Task, text)
	}
	return out, err
}

type submitInput struct {
	Task   string     `json:"task"`
	Answer answerText `json:"answer" jsonschema:"text, or JSON if the task has a schema"`
}

// answerText is an answer as the run takes it: text as it stands, and any other value as its JSON.
type answerText string

func (a *answerText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = answerText(data)
	}
	return nil
}

type submitOutput struct {
	Accepted bool   `json:"accepted"`
	Next     string `json:"next"`
}

func (t taskTools) submit(ctx context.Context, in submitInput) (submitOutput, error) {
	result, err := app.SubmitAnswer(ctx, in.Task, string(in.Answer))
	problems := strings.Join(result.Problems, "\n")
	switch {
	case err != nil:
		return submitOutput{}, err
	case result.Accepted:
		return submitOutput{true, "Take the next task with work_next."}, nil
	case result.GivenUp:
		return submitOutput{}, errors.New("not accepted, and there are no tries left, so take the next task:\n" + problems)
	}
	return submitOutput{}, errors.New("not accepted; mend this and submit again:\n" + problems)
}
