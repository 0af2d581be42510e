package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
)

// FuzzModelStaysAValue matters because a repository's settings may name the model.
func FuzzModelStaysAValue(f *testing.F) {
	f.Add("a\"\n  before_script: [evil] # \\ \u2028")
	f.Fuzz(func(t *testing.T, model string) {
		text, err := Jobs{Agent: "openai", Model: model}.Render(GitLab)
		if err != nil || !utf8.ValidString(model) {
			return
		}
		var jobs map[string]struct{ Variables map[string]string }
		if err := yaml.Unmarshal(text, &jobs); err != nil || jobs[".canvass"].Variables["CANVASS_MODEL"] != model {
			t.Errorf("%q reads as %q, %v", model, jobs[".canvass"].Variables, err)
		}
	})
}

// FuzzPlatform holds that only the remote's host counts, and not its user or its path.
func FuzzPlatform(f *testing.F) {
	f.Add("gitlab@gitlab/x:y")
	f.Fuzz(func(t *testing.T, path string) {
		p := Project{Root: t.TempDir(), GitDir: t.TempDir()}
		settings := "[remote \"origin\"]\nurl = https://gitlab@github.com/" + strings.Join(strings.Fields(path), "")
		if err := os.WriteFile(filepath.Join(p.GitDir, "config"), []byte(settings), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := p.Platform(); got != GitHub {
			t.Errorf("it is %s", got)
		}
	})
}
