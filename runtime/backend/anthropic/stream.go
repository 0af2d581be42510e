package anthropic

// A response is this stream of events, with pings anywhere, and it may stop
// at an error event:
//
//	message_start        {message: {usage}}
//	content_block_start  {index, content_block}   for each block
//	content_block_delta  {index, delta}           many
//	content_block_stop
//	message_delta        {delta: {stop_reason}, usage}
//	message_stop

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

type event struct {
	Type    string
	Index   int
	Message struct{ Usage *Usage }
	Usage   *Usage
	Block   json.RawMessage `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		PartialJSON               string         `json:"partial_json"`
		StopReason                sdk.StopReason `json:"stop_reason"`
		StopDetails               stopDetails    `json:"stop_details"`
	}
}

type stopDetails struct{ Category, Explanation string }

// Usage is the counts of the Messages API, as it and Claude Code write them.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// Over lays the counts, which are cumulative or left out, over earlier ones. Either may be nil.
func (u *Usage) Over(earlier *agent.Charge) *agent.Charge {
	if u == nil {
		return earlier
	}
	was := cmp.Or(earlier, &agent.Charge{})
	return &agent.Charge{Input: max(was.Input, u.Input), CacheRead: max(was.CacheRead, u.CacheRead), CacheWrite: max(was.CacheWrite, u.CacheWrite), Output: max(was.Output, u.Output)}
}

// block is a content block as it started, and what its deltas have added.
type block struct {
	Type, ID, Name            string
	Text, Thinking, Signature string
	Input                     json.RawMessage

	start json.RawMessage
	added strings.Builder
}

// message gathers a stream.
type message struct {
	loop.Stream
	blocks  []*block
	stop    sdk.StopReason
	refusal stopDetails
}

func (m *message) read(data []byte) (last bool, err error) {
	var event event
	if err := json.Unmarshal(data, &event); err != nil {
		return false, err
	}
	switch event.Type {
	case "error":
		return false, m.Failure(data)
	case "message_start":
		m.Turn.Usage = event.Message.Usage.Over(nil)
	case "content_block_stop":
		m.Thinking = false
	case "content_block_start":
		m.Progress(0)
		started := &block{start: event.Block}
		m.blocks = append(m.blocks, started)
		err = json.Unmarshal(event.Block, started)
		m.Thinking = strings.HasSuffix(started.Type, "thinking")
		return false, err
	case "content_block_delta":
		added := event.Delta.Text + event.Delta.Thinking + event.Delta.PartialJSON
		m.Progress(len(added))
		if event.Index < 0 || event.Index >= len(m.blocks) {
			return false, errors.New("a delta for a block that never started")
		}
		block := m.blocks[event.Index]
		block.added.WriteString(added)
		block.Signature += event.Delta.Signature
	case "message_delta":
		m.Turn.Usage = event.Usage.Over(m.Turn.Usage)
		if event.Delta.StopReason != "" {
			m.stop, m.refusal = event.Delta.StopReason, event.Delta.StopDetails
		}
	case "message_stop":
		return true, m.failure()
	}
	return false, nil
}

func (m *message) failure() error {
	switch m.stop {
	case "":
		return errors.New("the message ended with no stop reason")
	case sdk.StopReasonRefusal:
		if !m.refusalIsBilled() {
			m.Turn.Usage = nil
		}
		return loop.Refused(cmp.Or(m.refusal.Explanation, m.refusal.Category))
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		return loop.OutOfTokens(string(m.stop))
	}
	return nil
}

// refusalIsBilled follows Anthropic's rule, since a refusal reports its tokens either way.
func (m *message) refusalIsBilled() bool {
	return len(m.blocks) > 0 || slices.Contains([]string{"bio", "frontier_llm", "reasoning_extraction"}, m.refusal.Category)
}

// turn returns a whole message as the loop sees it, and as the history keeps it.
func (m *message) turn() (response loop.Response, history []sdk.ContentBlockParamUnion) {
	response = loop.Response{Usage: m.Turn.Usage, Taken: m.Turn.Taken, Paused: m.stop == sdk.StopReasonPauseTurn}
	for _, block := range m.blocks {
		added := block.added.String()
		switch block.Type {
		case "text":
			text := block.Text + added
			response.Text += text
			if strings.TrimSpace(text) != "" {
				history = append(history, sdk.NewTextBlock(text))
			}
		case "thinking":
			history = append(history, sdk.NewThinkingBlock(block.Signature, block.Thinking+added))
		case "tool_use":
			if added == "" {
				added = string(block.Input)
			}
			call := loop.Call{ID: block.ID, Tool: block.Name, Args: added}
			response.Calls = append(response.Calls, call)
			input, _ := call.Object()
			history = append(history, sdk.NewToolUseBlock(call.ID, input, call.Tool))
		default: // such as redacted_thinking, which comes whole
			history = append(history, param.Override[sdk.ContentBlockParamUnion](block.start))
		}
	}
	return response, history
}
