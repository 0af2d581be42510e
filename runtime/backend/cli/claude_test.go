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

func TestAProgramThatIsCutOffHasStillSpent(t *testing.T) {
	var said transcript
	for _, event := range []string{
		`{"type":"message_start","message":{"usage":{"input_tokens":100}}}`,
		`{"type":"content_block_delta","delta":{"text":"abcd"}}`,
		`{"type":"message_delta","usage":{"output_tokens":50}}`,
		`{"type":"message_start","message":{"usage":{"input_tokens":20,"cache_read_input_tokens":100}}}`,
		`{"type":"content_block_delta","delta":{"thinking":"12345678"}}`,
	} {
		if err := new(claude).read([]byte(`{"type":"stream_event","event":`+event+`}`), &said); err != nil {
			t.Fatal(err)
		}
	}
	if used := said.usage; used == nil || used.Input != 120 || used.CacheRead != 100 || used.Output != 52 {
		t.Errorf("it used %+v", used)
	}
}
