package cli

// Codex prints one event a line. These count:
//
//	{type: item.started|item.completed, item: {type, text}}
//	{type: error, message}          also for a request that it will send again
//	{type: turn.completed, usage}   input_tokens includes the cached ones
//	{type: turn.failed, error: {message}}

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
	"canvass/runtime/backend/openai"
	"canvass/runtime/backend/toolserver"
)

// codexFeatures give Codex tools of its own, or load what the task did not ask for.
const codexFeatures = "shell_tool unified_exec shell_snapshot view_image image_generation browser_use computer_use sleep_tool tool_suggest " +
	"code_mode js_repl plugins apps hooks multi_agent goals memories unbounded_connection_retries"

type codex struct {
	program

	mu          sync.Mutex
	confinement []string // arguments, once they are known
}

// NewCodex finds Codex. It starts nothing.
func NewCodex() (agent.Backend, error) {
	c := &codex{}
	c.Vendor = loop.Vendor{Name: "codex", Keys: []string{"CODEX_API_KEY"}, Login: "run `codex login`, or set CODEX_API_KEY"}
	if os.Getenv("OPENAI_BASE_URL") != "" {
		c.Keys = append(c.Keys, "OPENAI_API_KEY")
	}
	return c, c.find("@openai/codex")
}

func (c *codex) Info() agent.Info {
	return agent.Info{Kind: c.Name, Models: openai.Models(), HasSmallModel: true, OneRequest: true, LateUsage: true}
}

func (c *codex) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	task.Model = openai.Models().Resolve(task.Model)
	return c.run(ctx, c, task, session)
}

// command leaves out the user's config file, whose MCP servers would be tools
// that canvass cannot see. The login is kept elsewhere.
func (c *codex) command(ctx context.Context, task agent.Task, systemFile string, tools *toolserver.Server) (*exec.Cmd, error) {
	confinement, err := c.confine(ctx)
	if err != nil {
		return nil, err
	}
	config := []string{
		`approval_policy="never"`, `web_search="disabled"`, "project_doc_max_bytes=0", "analytics.enabled=false",
		"skills.include_instructions=false", "agents.enabled=false", "include_environment_context=false", "include_permissions_instructions=false",
		"tools.update_plan.enabled=false", "tools.experimental_request_user_input.enabled=false",
		"model_instructions_file=" + tomlString(systemFile),
		fmt.Sprintf(`mcp_servers.%s={url=%q,bearer_token_env_var=%q,required=true,default_tools_approval_mode="approve",tool_timeout_sec=%.0f}`,
			toolserver.Name, tools.URL, toolserver.TokenVariable, toolserver.CallTimeout.Seconds()),
	}
	if effort := openai.Effort(task.Model); effort != "" {
		config = append(config, fmt.Sprintf("model_reasoning_effort=%q", effort))
	}
	if baseURL := strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")); baseURL != "" {
		provider := `name="OPENAI_BASE_URL",request_max_retries=1,stream_max_retries=1,base_url=` + tomlString(baseURL)
		if at := slices.IndexFunc(c.Keys, func(variable string) bool { return os.Getenv(variable) != "" }); at >= 0 {
			provider += fmt.Sprintf(",env_key=%q", c.Keys[at])
		}
		config = append(config, `model_provider="canvass"`, "model_providers.canvass={"+provider+"}")
	}
	args := append([]string{
		"exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules", "--sandbox", "read-only", "--model", task.Model.Name,
	}, confinement...)
	for _, setting := range config {
		args = append(args, "-c", setting)
	}
	cmd, err := c.Command(c.path, append(args, "-")...)
	cmd.Env = append(cmd.Env, toolserver.TokenVariable+"="+tools.Token)
	return cmd, err
}

// tomlString relies on every JSON string's being a TOML string too.
func tomlString(text string) string { return string(loop.Quote(text)) }

// confine asks the program what it has to turn off, since it refuses the name
// of a feature that it lacks.
func (c *codex) confine(ctx context.Context) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.confinement != nil {
		return c.confinement, nil
	}
	features, err := c.output(ctx, "features", "list")
	if err != nil {
		return nil, err
	}
	var args []string
	for _, line := range features {
		if words := strings.Fields(line); slices.Contains(strings.Fields(codexFeatures), words[0]) && !slices.Contains(words, "removed") {
			args = append(args, "--disable", words[0])
		}
	}
	if !slices.Contains(args, "shell_tool") {
		return nil, errors.New("this version of codex cannot turn its shell off, so its reads cannot be confined; use --agent openai")
	}
	catalog, err := c.toollessCatalog(ctx)
	if err != nil {
		return nil, err
	}
	c.confinement = append(args, "-c", "model_catalog_json="+tomlString(catalog))
	return c.confinement, nil
}

// toollessCatalog writes the program's own list of models, less the tools that
// come with a model and that no flag turns off. One is apply_patch, whose errors
// tell what a file holds even where it may not write.
func (c *codex) toollessCatalog(ctx context.Context) (path string, err error) {
	lines, err := c.output(ctx, "debug", "models", "--bundled")
	if err != nil {
		return "", err
	}
	var catalog struct {
		Models []map[string]json.RawMessage `json:"models"`
	}
	if err := json.Unmarshal([]byte(strings.Join(lines, "\n")), &catalog); err != nil {
		return "", fmt.Errorf("codex's list of models cannot be read: %w", err)
	}
	for _, model := range catalog.Models {
		for field, off := range map[string]string{
			"shell_type": `"disabled"`, "apply_patch_tool_type": "null", "tool_mode": "null", "supports_search_tool": "false", "experimental_supported_tools": "[]",
		} {
			model[field] = json.RawMessage(off)
		}
	}
	data, _ := json.Marshal(catalog) // It has just been read.
	return c.Write("models-*.json", data)
}

func (c *codex) read(line []byte, into *transcript) error {
	event := gjson.ParseBytes(line)
	switch event.Get("type").Str {
	case "item.started", "item.completed":
		switch kind := event.Get("item.type").Str; kind {
		case "agent_message":
			into.text = event.Get("item.text").Str
		case "command_execution", "file_change", "web_search", "collab_tool_call":
			return agent.Errorf(agent.Other, "codex used a tool of its own (%s), so its reads cannot be confined; use --agent openai", kind)
		}
	case "error":
		if failure := c.Failure(0, event.Get("message").Str); failure.Kind == agent.Auth && !strings.Contains(strings.ToLower(string(line)), "websocket") {
			return failure
		}
	case "turn.failed":
		into.over = true
		return c.Failure(0, cmp.Or(event.Get("error.message").Str, "the turn failed"))
	case "turn.completed":
		into.over = true
		if used := event.Get("usage"); used.Get("input_tokens").Int() > 0 {
			read, written := used.Get("cached_input_tokens").Int(), used.Get("cache_write_input_tokens").Int()
			into.usage = &agent.Charge{Input: used.Get("input_tokens").Int() - read - written, CacheRead: read, CacheWrite: written, Output: used.Get("output_tokens").Int()}
		}
	}
	return nil
}
