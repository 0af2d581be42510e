package app

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/runtime/agent"
	"canvass/runtime/backend/acp"
	"canvass/runtime/backend/anthropic"
	"canvass/runtime/backend/child"
	"canvass/runtime/backend/cli"
	"canvass/runtime/backend/exec"
	"canvass/runtime/backend/host"
	"canvass/runtime/backend/openai"
	"canvass/selectq"
)

const noAgentNotice = "No agent was found, so only the exact rules ran. To ask for no more than that, give --agent none."

// Choice is the agent that a run will use, and why.
type Choice struct {
	Backend agent.Backend // nil for none
	Name    string
	Why     string // "" if the user named it

	// NotFound is set when nobody asked for none, and yet there is no agent.
	NotFound bool
}

// ChooseAgent connects the named agent or, with no name, the first that is there.
// It sends nothing.
func ChooseAgent(name string) (Choice, error) { return chooseAgentIn("", name) }

// chooseAgentIn is [ChooseAgent] for a name that was given in dir.
func chooseAgentIn(dir, name string) (choice Choice, err error) {
	choice.Name = name
	if name == "" {
		choice.Name, choice.Why = detectAgent()
		choice.NotFound = choice.Name == "none"
	}
	kind, command, _ := strings.Cut(choice.Name, ":")
	if command != "" && kind != "acp" && kind != "exec" {
		return choice, fmt.Errorf("unknown agent %q; only acp: and exec: take a command, and a model is given with --model", kind+":…")
	}
	switch kind {
	case "none":
	case "anthropic":
		choice.Backend, err = anthropic.New(anthropic.Config{
			APIKey: os.Getenv("ANTHROPIC_API_KEY"), BaseURL: os.Getenv("ANTHROPIC_BASE_URL"),
			Workspace: os.Getenv("ANTHROPIC_WORKSPACE_ID"), Headers: os.Getenv("ANTHROPIC_CUSTOM_HEADERS"),
		})
	case "openai":
		choice.Backend, err = openai.New(openai.Config{APIKey: os.Getenv("OPENAI_API_KEY"), BaseURL: os.Getenv("OPENAI_BASE_URL"), API: os.Getenv("CANVASS_OPENAI_API")})
	case "bedrock":
		choice.Backend, err = anthropic.NewBedrock()
	case "vertex":
		choice.Backend, err = anthropic.NewVertex()
	case "azure":
		choice.Backend, err = openai.NewAzure(openai.Config{APIKey: os.Getenv("AZURE_OPENAI_API_KEY"), BaseURL: os.Getenv("AZURE_OPENAI_ENDPOINT"), API: os.Getenv("CANVASS_OPENAI_API")})
	case "gemini-api":
		choice.Backend, err = openai.NewGemini(openai.Config{APIKey: os.Getenv("GEMINI_API_KEY"), BaseURL: os.Getenv("GEMINI_BASE_URL")})
	case "claude":
		choice.Backend, err = cli.NewClaude()
	case "codex":
		choice.Backend, err = cli.NewCodex()
	case "acp":
		choice.Backend, err = acp.New(dir, command)
	case "host":
		choice.Backend = host.New()
	case "exec":
		choice.Backend, err = exec.New(dir, command)
	default:
		if slices.Contains(acp.Names(), kind) {
			choice.Backend, err = acp.New("", kind)
			break
		}
		names := []string{"anthropic", "openai", "claude", "codex", "bedrock", "vertex", "azure", "gemini-api", "acp:COMMAND", "exec:COMMAND", "host", "none"}
		err = fmt.Errorf("unknown agent %q; %s", kind, yamlfile.Suggest(kind, slices.Insert(names, 4, acp.Names()...)))
	}
	return choice, err
}

// Unconfined reports whether the agent has tools of its own that a hostile change
// could turn on the machine. A host agent is in the repository already.
func (c Choice) Unconfined() bool {
	return c.Backend != nil && c.Backend.Info().UnseenReads && !c.Backend.Info().Attended
}

// mayReviewChange refuses to show an unconfined agent what may be a stranger's change.
func (c Choice) mayReviewChange(trusted bool) error {
	if !c.Unconfined() || trusted {
		return nil
	}
	return fmt.Errorf("the agent %s has tools of its own, so a hostile change could make it read files outside the repository; "+
		"choose another with --agent, or give --trust-repo if you trust everyone who can propose a change", c.Name)
}

// refusePlanted keeps a repository whose folder is on PATH, as node_modules/.bin
// may be, from supplying the agent that nobody named.
func (c Choice) refusePlanted(repo *selectq.Repo) error {
	path, found := child.Find(c.Name)
	if c.Why == "" || !found || repo.GitDir() == "" {
		return nil
	}
	if _, err := repo.Rel(path); err != nil {
		return nil
	}
	return fmt.Errorf("the %s on PATH is a file in this repository; if you trust it, name it with --agent %s", c.Name, c.Name)
}

func detectAgent() (name, why string) {
	for _, key := range []struct{ variable, agent string }{{"ANTHROPIC_API_KEY", "anthropic"}, {"OPENAI_API_KEY", "openai"}} {
		if os.Getenv(key.variable) != "" {
			return key.agent, key.variable + " is set"
		}
	}
	for _, program := range []string{"claude", "codex"} {
		if _, found := child.Find(program); found {
			return program, program + " is on PATH"
		}
	}
	if os.Getenv("CURSOR_API_KEY") != "" {
		return "cursor", "CURSOR_API_KEY is set"
	}
	return "none", "no key and no agent CLI was found"
}
