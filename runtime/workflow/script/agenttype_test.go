package script

import (
	"slices"
	"strings"
	"testing"
)

func TestAnAgentTypeBoundsTurnsAndNamesIgnoredKeys(t *testing.T) {
	w := newWorld(t)
	w.Write(".claude/agents/brief.md", "---\r\nname: brief\r\ndescription: >\r\n  note: short\r\nmaxTurns: '3' # few\r\nmcpServers:\r\n  - slack\r\n---\r\nBe curt.")
	w.Write(".claude/agents/greedy.md", "---\nmaxTurns: 500\n---\n")
	w.Write(".claude/agents/vague.md", "---\nmaxTurns: few\n---\n")
	var turns []int
	w.brain = func(j job) (any, error) {
		turns = append(turns, j.MaxTurns)
		return "done", nil
	}
	r := w.run("for (const agentType of ['brief', 'brief', 'greedy', 'vague']) await agent('Go.', {agentType})")
	if !slices.Equal(turns, []int{3, 3, 30}) || !strings.Contains(r.Message, "vague.md: maxTurns must be a whole number") {
		t.Errorf("turns %v, and the run ends with %q", turns, r.Message)
	}
	if logs := strings.Join(r.view.Logs, "\n") + "\n"; strings.Count(logs, "ignores") != 1 || !strings.Contains(logs, "ignores: mcpServers\n") {
		t.Errorf("the log is %q", logs)
	}
}
