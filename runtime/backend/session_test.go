package backend

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"canvass/runtime/agent"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "act" {
		act(os.Args[2])
		return
	}
	if play := fakePrograms()[strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")]; play != nil {
		play()
		return
	}
	os.Clearenv()
	// Under the race detector, a child would otherwise linger for a second.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	m.Run()
}

// session accepts any JSON without "wrong" in it, within three tries. It never
// sends a request twice unless it has retries left.
type session struct {
	retries int
	refusal error

	requests  int
	calls     []string
	submitted []string
	spent     []agent.Charge
}

var errTries = agent.Errorf(agent.Invalid, "out of tries")

func (s *session) Tools() []agent.Tool {
	return []agent.Tool{{Name: "read", Description: "Read a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}}
}

func (s *session) Call(_ context.Context, tool string, args json.RawMessage) (string, error) {
	var file struct{ Path string }
	if err := json.Unmarshal(args, &file); err != nil {
		return "", err
	}
	s.calls = append(s.calls, tool+" "+file.Path)
	switch file.Path {
	case "missing":
		return "", errors.New("no such file")
	case "empty":
		return "", nil
	}
	return "text of " + file.Path, nil
}

func (s *session) Submit(value json.RawMessage) ([]string, error) {
	s.submitted = append(s.submitted, string(value))
	switch {
	case json.Valid(value) && !strings.Contains(string(value), "wrong"):
		return nil, nil
	case len(s.submitted) == 3:
		return nil, errTries
	}
	return []string{"that is not it"}, nil
}

func (s *session) Request(ctx context.Context, send func(context.Context) error) error {
	for s.refusal == nil {
		s.requests++
		err := send(ctx)
		if err == nil || s.retries == 0 || agent.AsError(err).Kind != agent.Transient {
			return err
		}
		s.retries--
	}
	return s.refusal
}

func (s *session) Spend(usage agent.Charge) { s.spent = append(s.spent, usage) }

func newTask() agent.Task {
	return agent.Task{
		Role:     agent.Map,
		System:   "You review code for what could go amiss.",
		Prompt:   "Review Ávila/pay me.py: a < b && c",
		Schema:   json.RawMessage(`{"type":"object","properties":{"ok":{"type":"boolean"}}}`),
		MaxTurns: 6,
	}
}

func wantFailure(t *testing.T, err error, kind agent.Failure, words string) agent.Error {
	t.Helper()
	failure, ok := errors.AsType[*agent.Error](err)
	if !ok || failure.Kind != kind || !strings.Contains(failure.Message, words) {
		t.Fatalf("got error %v, want one of kind %q that says %q", err, kind, words)
	}
	return *failure
}
