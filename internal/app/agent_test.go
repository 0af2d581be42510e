package app

import (
	"strings"
	"testing"
)

func TestAnAgentsNameTakesNoModel(t *testing.T) {
	t.Setenv("PATH", "")
	for _, name := range []string{"host:opus", "claude:opus", "none:x"} {
		if _, err := ChooseAgent(name); err == nil || !strings.Contains(err.Error(), "--model") {
			t.Errorf("--agent %s gave %v", name, err)
		}
	}
}
