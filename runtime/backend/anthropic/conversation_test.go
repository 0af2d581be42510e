package anthropic

import (
	"encoding/json"
	"strings"
	"testing"

	"canvass/runtime/backend/loop"
)

func TestOnlyAPromptThatWillBeSentAgainIsCached(t *testing.T) {
	for oneTurn, want := range map[bool]int{false: 1, true: 0} {
		c := (&backend{}).open(loop.Setup{System: "shared", OneTurn: oneTurn}).(*conversation)
		c.Add(nil, "the task")
		c.Add(nil, "a repair")
		messages, err := json.Marshal(c.params.Messages)
		if got := strings.Count(string(messages), "cache_control"); err != nil || got != want {
			t.Errorf("with OneTurn %t the messages have %d breakpoints, want %d (%v)", oneTurn, got, want, err)
		}
	}
}
