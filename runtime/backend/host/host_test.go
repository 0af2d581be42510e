package host

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"canvass/runtime/agent"
)

type accepting struct{ agent.Session }

func (accepting) Tools() []agent.Tool                      { return nil }
func (accepting) Submit(json.RawMessage) ([]string, error) { return nil, nil }

func TestOnlyATaskThatWasTakenCanBeAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, answer := New(), SubmitInput{Task: 1, Answer: "yes"}
		go func() { _ = b.Run(t.Context(), agent.Task{}, accepting{}) }()
		synctest.Wait()
		if got, err := b.submit(t.Context(), answer); err == nil || !strings.Contains(err.Error(), "never given") {
			t.Fatalf("before it is taken: %+v, %v", got, err)
		}
		_, _ = b.next(t.Context(), NextInput{})
		if got, err := b.submit(t.Context(), answer); err != nil || !got.Accepted {
			t.Errorf("once it is taken: %+v, %v", got, err)
		}
	})
}
