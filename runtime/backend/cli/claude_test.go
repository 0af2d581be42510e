package cli

import "testing"

func TestTheDefaultModelHasItsFullName(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	t.Setenv("ANTHROPIC_MODEL", "opus")
	t.Setenv("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-9")
	if got := claudeModels().Default; got != "claude-opus-9" {
		t.Errorf("the default is %q", got)
	}
}
