package gitdir

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"canvass/internal/gittest"
)

func TestSettingsEqualGitsWithoutGit(t *testing.T) {
	const everyday = `# comment
[User]
	name = Ávila "the  \"one\""   ; comment
[url "git@example.com:"]
	insteadOf = https://example.com/
[credential "https://example.com"]
	helper =
[alias]
	lg = log --pretty='%h\t%s' \
	     --graph
	x = "!f() { a \\; b; }; f"
[core]
	autocrlf
	excludesFile = C:\\Users\\me\\ignore
[branch "feature/a.b\"c"]
	remote = origin
[include]
	path = missing
[includeIf "onbranch:ma*"]
	path = ~/included
[includeIf "gitdir:nowhere/"]
	path = ~/.gitconfig
`
	for _, content := range []string{everyday, "\ufeff" + strings.ReplaceAll(everyday, "\n", "\r\n")} {
		r := gittest.New(t)
		r.At(r.Home).WriteAll(map[string]string{".gitconfig": content, "included": "[core]\nignoreCase = yes"})
		for name, value := range map[string]string{"HOME": r.Home, "PATH": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1"} {
			t.Setenv(name, value)
		}
		found, err := Find(r.Dir)
		if err != nil {
			t.Fatal(err)
		}
		want := parseListed(r.Git("config", "--list", "-z"))
		maps.DeleteFunc(want, func(name, _ string) bool {
			return !strings.HasPrefix(name, "core.") && !strings.HasPrefix(name, "branch.")
		})
		for name, value := range want {
			if got := found.Config[name]; got != value {
				t.Errorf("%s is %q, want %q", name, got, value)
			}
		}
	}
}

// FuzzConfig checks that no settings make the reader panic, and that git's listing of them reads back.
func FuzzConfig(f *testing.F) {
	f.Add("[core]\n\tbare\n[a \"B\"]\n\tc = \"d\\n\"\n", "gitdir/i:./x/")
	f.Add("\ufeff[core]\r\nautocrlf=input\r\n", "onbranch:a/**")
	path := filepath.Join(f.TempDir(), "config")
	f.Fuzz(func(t *testing.T, content, condition string) {
		if strings.Contains(strings.ToLower(content), "include") { // it could name any file of this machine
			return
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		reader := configReader{repository: &Repository{GitDir: filepath.Dir(path)}, config: Config{}}
		if reader.holds(condition, filepath.Dir(path)); reader.readFile(path, 0) != nil || strings.Contains(content, "\x00") {
			return
		}
		for name, value := range reader.config {
			if got := parseListed(name + "\n" + value + "\x00"); got[name] != value && !strings.Contains(name, "\n") {
				t.Fatalf("%q came back as %q", name, got)
			}
		}
	})
}
