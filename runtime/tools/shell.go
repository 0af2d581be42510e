package tools

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"canvass/runtime/agent"
)

const (
	defaultShellTime = 2 * time.Minute
	maxShellTime     = 10 * time.Minute
)

var shellSpec = agent.Tool{
	Name:        "shell",
	Description: "Run a command at the root of the work tree, and show its output and exit status. Whatever it starts ends with it.",
	Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"},` +
		`"seconds":{"type":"integer","description":"Its deadline: 120 unless given, 600 at most"}},"required":["command"]}`),
}

func (d *Workdir) shell(ctx context.Context, args json.RawMessage) (string, error) {
	var input struct {
		Command string
		Seconds int
	}
	if json.Unmarshal(args, &input) != nil || input.Command == "" {
		return "", errors.New(`shell takes {"command": "…"}`)
	}
	deadline := defaultShellTime
	if input.Seconds > 0 {
		deadline = time.Duration(min(input.Seconds, int(maxShellTime.Seconds()))) * time.Second
	}
	outcome, err := RunCommand(ctx, ShellCommand(d.dir, input.Command), deadline)
	return outcome.String(), err
}
