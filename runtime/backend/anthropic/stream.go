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
	Message struct{ Usage *usage }
	Usage   *usage
	Block   json.RawMessage `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		PartialJSON               string         `json:"partial_json"`
		StopReason                sdk.StopReason `json:"stop_reason"`
		StopDetails               stopDetails    `json:"stop_details"`
	}
}

type stopDetails struct{ Category, Explanation string }

type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// merge takes in a later report, whose counts are cumulative or left out.
func (u *usage) merge(later *usage) *usage {
	switch {
	case u == nil:
		return later
	case later == nil:
		return u
	}
	return &usage{max(u.Input, later.Input), max(u.CacheRead, later.CacheRead), max(u.CacheWrite, later.CacheWrite), max(u.Output, later.Output)}
}

func (u *usage) total() *agent.Charge {
	if u == nil {
		return nil
	}
	return &agent.Charge{Input: u.Input, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}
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
	endpoint *loop.Endpoint
	progress func(int)

	thinking bool
	blocks   []*block
	usage    *usage
	stop     sdk.StopReason
	refusal  stopDetails
}

func (m *message) read(data []byte) (last bool, err error) {
	var event event
	if err := json.Unmarshal(data, &event); err != nil {
		return false, err
	}
	switch event.Type {
	case "error":
		return false, m.endpoint.StreamFailure(data)
	case "message_start":
		m.usage = event.Message.Usage
	case "ping": // A thought whose text is left out has only these.
		if m.thinking {
			m.progress(0)
		}
	case "content_block_stop":
		m.thinking = false
	case "content_block_start":
		m.progress(0)
		started := &block{start: event.Block}
		m.blocks = append(m.blocks, started)
		err = json.Unmarshal(event.Block, started)
		m.thinking = strings.HasSuffix(started.Type, "thinking")
		return false, err
	case "content_block_delta":
		added := event.Delta.Text + event.Delta.Thinking + event.Delta.PartialJSON
		m.progress(len(added))
		if event.Index < 0 || event.Index >= len(m.blocks) {
			return false, errors.New("a delta for a block that never started")
		}
		block := m.blocks[event.Index]
		block.added.WriteString(added)
		block.Signature += event.Delta.Signature
	case "message_delta":
		m.usage = m.usage.merge(event.Usage)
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
			m.usage = nil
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
	response = loop.Response{Usage: m.usage.total(), Paused: m.stop == sdk.StopReasonPauseTurn}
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
