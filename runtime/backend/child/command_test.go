package child

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// A command is refused, or names a program by a path that holds anywhere.
func FuzzParse(f *testing.F) {
	for _, command := range []string{`./sh -u "my agent.py"`, `./sh A=b ~/x 'y`, `"" | x`, `./sh $(x) \`} {
		f.Add(command)
	}
	dir := f.TempDir()
	for _, name := range []string{"sh", "my agent.py"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
			f.Fatal(err)
		}
	}
	f.Setenv("PATH", "")
	f.Fuzz(func(t *testing.T, command string) {
		parsed, err := Parse(dir, command)
		if err == nil && (!filepath.IsAbs(parsed.Words[0]) || slices.Contains(parsed.Words, "my agent.py")) {
			t.Errorf("the words are %q", parsed.Words)
		}
	})
}
