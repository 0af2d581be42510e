package skill

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

// Client is a coding agent that can be taught to use canvass.
type Client struct {
	Name  string // which is its program's too
	Title string

	home       string // its folder, under the user's
	homeVar    string // the variable that moves that folder, if there is one
	userSkills string // under the user's folder, if not in its own
	project    string // its folder in a project
	takesRule  bool
	setup      func(program string, project bool) string
}

func clients() []Client {
	return []Client{
		{Name: "claude", Title: "Claude Code", home: ".claude", homeVar: "CLAUDE_CONFIG_DIR", project: ".claude", setup: func(program string, project bool) string {
			return fmt.Sprintf("claude mcp add --scope %s canvass -- %s serve", scope(project), shellWord(program))
		}},
		{Name: "cursor", Title: "Cursor", home: ".cursor", project: ".cursor", takesRule: true, setup: func(program string, project bool) string {
			return addTo(project, ".cursor/mcp.json", "~/.cursor/mcp.json", `{"mcpServers": {"canvass": {"command": %s, "args": ["serve"]}}}`, program)
		}},
		{Name: "codex", Title: "Codex", home: ".codex", homeVar: "CODEX_HOME", userSkills: ".agents", project: ".agents", setup: func(program string, project bool) string {
			if project {
				return addTo(true, ".codex/config.toml", "", "[mcp_servers.canvass]\ncommand = %s\nargs = [\"serve\"]", program)
			}
			return fmt.Sprintf("codex mcp add canvass -- %s serve", shellWord(program))
		}},
		{Name: "gemini", Title: "Gemini CLI", home: ".gemini", project: ".gemini", setup: func(program string, project bool) string {
			return fmt.Sprintf("gemini mcp add --scope %s canvass %s serve", scope(project), shellWord(program))
		}},
		{Name: "opencode", Title: "opencode", home: ".config/opencode", project: ".opencode", setup: func(program string, project bool) string {
			return addTo(project, "opencode.json", "~/.config/opencode/opencode.json", `{"mcp": {"canvass": {"type": "local", "command": [%s, "serve"]}}}`, program)
		}},
	}
}

// Choose returns the named clients. With no names, it is those that the user has or, if none shows, all.
func Choose(names []string) (chosen []Client, err error) {
	all := clients()
	var known []string
	for _, c := range all {
		known = append(known, c.Name)
	}
	wanted := map[string]bool{}
	for _, written := range names {
		name := strings.ToLower(strings.TrimSpace(written))
		name = strings.TrimSuffix(strings.TrimSuffix(name, "-code"), "-cli")
		wanted[name] = true
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown agent %q; %s", written, yamlfile.Suggest(name, known))
		}
	}
	for _, c := range all {
		if wanted[c.Name] || len(names) == 0 && c.present() {
			chosen = append(chosen, c)
		}
	}
	if chosen == nil {
		return all, nil
	}
	return chosen, nil
}

func (c Client) present() bool {
	dir, _ := c.ownDir() // with no home, its program may still show
	_, noDir := os.Stat(dir)
	_, noProgram := exec.LookPath(c.Name)
	return noDir == nil || noProgram == nil
}

func (c Client) ownDir() (string, error) {
	if moved := os.Getenv(c.homeVar); moved != "" {
		return moved, nil
	}
	if rest, ok := strings.CutPrefix(c.home, ".config/"); ok && filepath.IsAbs(os.Getenv("XDG_CONFIG_HOME")) {
		return filepath.Join(os.Getenv("XDG_CONFIG_HOME"), rest), nil
	}
	return underHome(c.home)
}

func underHome(name string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; install into this project with --project", err)
	}
	return filepath.Join(home, name), nil
}

// Setup says how to connect the client to the server, for one project or for the user.
func (c Client) Setup(project bool) string { return c.setup(program(project), project) }

// program is how a client can start this binary. A project's settings are shared,
// so they never name a path of this machine.
func program(project bool) string {
	if _, err := exec.LookPath("canvass"); err == nil || project {
		return "canvass"
	}
	self, _ := os.Executable()
	return cmp.Or(self, "canvass")
}

func scope(project bool) string {
	if project {
		return "project"
	}
	return "user"
}

func addTo(project bool, projectFile, userFile, settings, program string) string {
	if project {
		userFile = projectFile
	}
	quoted, _ := json.Marshal(program) // which is a TOML string too
	return fmt.Sprintf("add to %s:\n"+settings, userFile, quoted)
}

func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t\n'\"\\$`&;|<>()[]{}*?!#~") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
