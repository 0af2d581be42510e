package anthropic

import (
	"encoding/json"
	"strings"
	"testing"

	"canvass/runtime/backend/loop"
)

// Whatever a server streams, a message that is taken can be sent back.
func FuzzStream(f *testing.F) {
	const end = `
{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}
{"type":"message_stop"}`
	f.Add(`{"type":"message_start","message":{"usage":{"input_tokens":1}}}
{"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"read","input":{}}}
{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"a\":"}}` + end)
	f.Add(`{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"a"}}
{"type":"content_block_start","content_block":{"type":"thinking"}}
{"type":"content_block_delta","index":1,"delta":{"thinking":"a","signature":"b"}}` + end)
	f.Add(`{"type":"error","error":{"type":"overloaded_error"}}`)
	f.Fuzz(func(t *testing.T, events string) {
		m := message{Stream: loop.Stream{Endpoint: &loop.Endpoint{}, Progress: func(int) {}}}
		for event := range strings.Lines(events) {
			if last, err := m.read([]byte(event)); err != nil {
				return
			} else if last {
				_, history := m.turn()
				if _, err := json.Marshal(history); err != nil {
					t.Error(err)
				}
				return
			}
		}
	})
}
