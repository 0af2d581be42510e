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

	// How to connect it. In the user's, PROGRAM stands for this binary in a shell and "PROGRAM" in a file.
	// A project's settings are shared, so they never name a path of this machine.
	userSetup, projectSetup string
}

func clients() []Client {
	return []Client{{
		Name: "claude", Title: "Claude Code", home: ".claude", homeVar: "CLAUDE_CONFIG_DIR", project: ".claude",
		userSetup:    "claude mcp add --scope user canvass -- PROGRAM serve",
		projectSetup: "claude mcp add --scope project canvass -- canvass serve",
	}, {
		Name: "cursor", Title: "Cursor", home: ".cursor", project: ".cursor", takesRule: true,
		userSetup:    "add to ~/.cursor/mcp.json:\n" + `{"mcpServers": {"canvass": {"command": "PROGRAM", "args": ["serve"]}}}`,
		projectSetup: "add to .cursor/mcp.json:\n" + `{"mcpServers": {"canvass": {"command": "canvass", "args": ["serve"]}}}`,
	}, {
		Name: "codex", Title: "Codex", home: ".codex", homeVar: "CODEX_HOME", userSkills: ".agents", project: ".agents",
		userSetup:    "codex mcp add canvass -- PROGRAM serve",
		projectSetup: "add to .codex/config.toml:\n[mcp_servers.canvass]\ncommand = \"canvass\"\nargs = [\"serve\"]",
	}, {
		Name: "gemini", Title: "Gemini CLI", home: ".gemini", project: ".gemini",
		userSetup:    "gemini mcp add --scope user canvass PROGRAM serve",
		projectSetup: "gemini mcp add --scope project canvass canvass serve",
	}, {
		Name: "opencode", Title: "opencode", home: ".config/opencode", project: ".opencode",
		userSetup:    "add to ~/.config/opencode/opencode.json:\n" + `{"mcp": {"canvass": {"type": "local", "command": ["PROGRAM", "serve"]}}}`,
		projectSetup: "add to opencode.json:\n" + `{"mcp": {"canvass": {"type": "local", "command": ["canvass", "serve"]}}}`,
	}}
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
func (c Client) Setup(project bool) string {
	if project {
		return c.projectSetup
	}
	program := "canvass"
	if _, err := exec.LookPath(program); err != nil {
		self, _ := os.Executable()
		program = cmp.Or(self, program)
	}
	quoted, _ := json.Marshal(program) // a string cannot fail
	return strings.NewReplacer(`"PROGRAM"`, string(quoted), "PROGRAM", shellWord(program)).Replace(c.userSetup)
}

func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t\n'\"\\$`&;|<>()[]{}*?!#~") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
