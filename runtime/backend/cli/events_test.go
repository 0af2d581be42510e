package cli

import (
	"errors"
	"strings"
	"testing"

	"canvass/internal/inert"
	"canvass/runtime/agent"
)

func FuzzEvents(f *testing.F) {
	f.Add(`{"type":"system","subtype":"init","tools":["Bash"],"mcp_servers":[{"name":"canvass","status":"connected"}]}`)
	f.Add(`{"type":"system","subtype":"api_retry","attempt":2,"error_status":401}`)
	f.Add(`{"type":"result","subtype":"success","is_error":true,"result":"a\u001b","errors":["b"],"total_cost_usd":0.5,"usage":{"input_tokens":1}}`)
	f.Add(`{"type":"item.completed","item":{"type":"agent_message","text":"a"}}` + "\n" + `{"type":"turn.completed","usage":{"input_tokens":9,"cached_input_tokens":3}}`)
	f.Add(`{"type":"error","message":"status 500"}` + "\n" + `{"type":"turn.failed","error":{"message":"usage limit"}}`)
	f.Fuzz(func(t *testing.T, output string) {
		for _, program := range []dialect{&claude{}, &codex{}} {
			var said transcript
			for line := range strings.Lines(output) {
				err := program.read([]byte(line), &said)
				if failure, ok := errors.AsType[*agent.Error](err); err != nil && (!ok || failure.Message != inert.Line(failure.Message)) {
					t.Errorf("%T: %q is no failure that can be shown", program, err)
				}
			}
			if said.usage != nil && !said.over {
				t.Errorf("%T: usage came before the end", program)
			}
		}
	})
}
