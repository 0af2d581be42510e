package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

func TestAFeeIsNotTheCost(t *testing.T) {
	for fields, want := range map[string]float64{
		`"cost":1,"cost_details":{"upstream_inference_cost":1}`:                 1,
		`"cost":1,"is_byok":true,"cost_details":{"upstream_inference_cost":20}`: 21,
		`"cost":1,"is_byok":true`:                                               0, // which leaves it to the table
	} {
		var chat chatStream
		if _, err := chat.read([]byte(`{"usage":{` + fields + `}}`)); err != nil || *cmp.Or(chat.Turn.Usage.USD, new(0.0)) != want {
			t.Errorf("%s: %+v, %v", fields, chat.Turn.Usage, err)
		}
	}
}

func TestWhatCompatibleServersStream(t *testing.T) {
	stream := chatStream{Stream: loop.Stream{Progress: func(int) {}}}
	for _, delta := range []string{
		`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"a"}]}`,
		`{"content":null,"tool_calls":[{"function":{"name":"read","arguments":null}}]}`,
		`{"content":"b","tool_calls":[{"function":{"arguments":{"path":"c"}}}]}`,
	} {
		if _, err := stream.read([]byte(`{"choices":[{"delta":` + delta + `}],"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":115}}`)); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := stream.turn(0); got.Text != "ab" || len(got.Calls) != 1 || got.Calls[0].Args != `{"path":"c"}` || got.Usage.Output != 105 {
		t.Errorf("got %+v and %+v", got, got.Usage)
	}
	for finish, want := range map[string]agent.Failure{
		"content_filter: PROHIBITED_CONTENT":            agent.Refusal,
		"function_call_filter: MALFORMED_FUNCTION_CALL": agent.Transient,
		"abort":      agent.Transient,
		"repetition": agent.TooLong,
	} {
		if err := (&chatStream{finish: finish}).failure(); err == nil || agent.AsError(err).Kind != want {
			t.Errorf("%s: %v", finish, err)
		}
	}
}

// Whatever a server streams, a turn that is taken can be sent back.
func FuzzStreams(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"a","reasoning_details":[{"type":"reasoning.text","text":"b"}]}}]}
{"choices":[{"delta":{"tool_calls":[{"function":{"name":"read","arguments":"{"},"extra_content":{}}]},"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}
[DONE]`)
	f.Add(`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"read","arguments":"{}"}}
{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"a"}]}}
{"type":"response.completed","response":{"usage":{"input_tokens":1,"input_tokens_details":{"cached_tokens":2}}}}`)
	f.Add(`{"type":"error","error":{"code":429}}`)
	f.Fuzz(func(t *testing.T, events string) {
		whole := func(read func([]byte) (bool, error)) bool {
			for event := range strings.Lines(events) {
				if last, err := read([]byte(event)); last || err != nil {
					return err == nil
				}
			}
			return false
		}
		if chat := (chatStream{Stream: loop.Stream{Endpoint: &loop.Endpoint{}, Progress: func(int) {}}}); whole(chat.read) {
			_, message := chat.turn(0)
			_, err := json.Marshal(message)
			if err != nil || slices.ContainsFunc(message.Calls, func(call toolCall) bool { return call.ID == "" || !json.Valid([]byte(call.Function.Arguments)) }) {
				t.Errorf("the history gets %+v, %v", message, err)
			}
		}
		if stream := (responseStream{Stream: loop.Stream{Endpoint: &loop.Endpoint{}, Progress: func(int) {}}}); whole(stream.read) {
			if _, err := json.Marshal(stream.items); err != nil {
				t.Error(err)
			}
		}
	})
}
