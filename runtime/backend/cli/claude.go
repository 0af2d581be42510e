package cli

// Claude Code prints one event a line. These count:
//
//	{type: system, subtype: init, tools, mcp_servers: [{name, status}]}
//	{type: system, subtype: api_retry, attempt, error_status, error}
//	{type: stream_event, event}   an event of the Messages API
//	{type: result, subtype, is_error, api_error_status, stop_reason, result, errors, usage, total_cost_usd}
//
// A failure may have the subtype "success", so only is_error tells.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
	"canvass/runtime/backend/loop"
	"canvass/runtime/backend/toolserver"
)

const claudeTools = "mcp__" + toolserver.Name

type claude struct {
	program
	models agent.Models
}

// NewClaude finds Claude Code. It starts nothing.
func NewClaude() (agent.Backend, error) {
	c := &claude{models: claudeModels()}
	c.Vendor = loop.Vendor{Name: "claude", Keys: []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"}, Login: "run `claude auth login`"}
	return c, c.find("@anthropic-ai/claude-code")
}

// claudeModels are full names, so that a new release of the program cannot put
// another model behind a cache key. On a cloud only the program knows the names.
func claudeModels() agent.Models {
	home, _ := os.UserHomeDir()
	home = cmp.Or(home, string(filepath.Separator)) // never a path in the repository
	dir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	settings, _ := os.ReadFile(filepath.Join(dir, "settings.json")) // Many have none.
	variable := func(name string) string {
		return cmp.Or(gjson.GetBytes(settings, "env."+name).String(), os.Getenv(name))
	}
	models := anthropic.Models("")
	for _, cloud := range []string{"BEDROCK", "VERTEX", "FOUNDRY"} {
		if on, _ := strconv.ParseBool(variable("CLAUDE_CODE_USE_" + cloud)); on {
			models = agent.Models{Large: "opus", Middle: "sonnet", Small: "haiku"}
		}
	}
	models.Large = cmp.Or(variable("ANTHROPIC_DEFAULT_OPUS_MODEL"), models.Large)
	models.Middle = cmp.Or(variable("ANTHROPIC_DEFAULT_SONNET_MODEL"), models.Middle)
	models.Small = cmp.Or(variable("ANTHROPIC_DEFAULT_HAIKU_MODEL"), models.Small)
	models.Default = models.Resolve(agent.Model{Name: cmp.Or(variable("ANTHROPIC_MODEL"), "sonnet")}).Name
	return models
}

func (c *claude) Info() agent.Info {
	return agent.Info{Kind: c.Name, Models: c.models, HasSmallModel: true, OneRequest: true, LateUsage: true, OwnPrices: true}
}

func (c *claude) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	task.Model = c.models.Resolve(task.Model)
	return c.run(ctx, c, task, session)
}

// command keeps the user's settings, which may name a provider, but not their
// hooks. --bare would lose a subscriber's login, and --safe-mode the tools.
func (c *claude) command(_ context.Context, task agent.Task, systemFile string, tools *toolserver.Server) (*exec.Cmd, error) {
	type object = map[string]any
	env := map[string]string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS":          "1", // or "@../file" in source text would send that file
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS":           "1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",
		"CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO":     "1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		"CLAUDE_CODE_NO_MODEL_FALLBACK":            "1", // The model is part of the cache key.
		"CLAUDE_CODE_MAX_RETRIES":                  "2", // The run's limiter does the rest.
		"MCP_TOOL_TIMEOUT":                         fmt.Sprint(toolserver.CallTimeout.Milliseconds()),
	}
	settings := object{"disableAllHooks": true, "env": env}
	if task.Model.Thinking != "" {
		settings["alwaysThinkingEnabled"] = task.Model.Thinking == "true"
	}
	server := object{"type": "http", "url": tools.URL, "headers": object{"Authorization": "Bearer " + tools.Token}}

	model := task.Model.Name
	if task.Model.Context == "1m" {
		model = strings.TrimSuffix(model, "[1m]") + "[1m]"
	}
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--no-session-persistence",
		"--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands",
		"--tools", "", "--permission-mode", "dontAsk", "--allowedTools", claudeTools,
		"--system-prompt-file", systemFile, "--model", model, "--max-turns", strconv.Itoa(task.MaxTurns),
	}
	for _, file := range []struct {
		flag  string
		value object
	}{{"--settings", settings}, {"--mcp-config", object{"mcpServers": object{toolserver.Name: server}}}} {
		data, _ := json.Marshal(file.value) // It holds only plain values.
		path, err := c.Write("*.json", data)
		if err != nil {
			return nil, err
		}
		args = append(args, file.flag, path)
	}
	if task.Model.Effort != "" {
		args = append(args, "--effort", task.Model.Effort)
	}
	cmd, err := c.Command(c.path, args...)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd, err
}

type claudeEvent struct {
	Type, Subtype string

	Tools   []string
	Servers []struct{ Name, Status string } `json:"mcp_servers"`

	Attempt     int
	RetryStatus int `json:"error_status"`

	IsError    bool   `json:"is_error"`
	Status     int    `json:"api_error_status"`
	StopReason string `json:"stop_reason"`
	Result     string
	Errors     []string
	USD        float64 `json:"total_cost_usd"`
	Usage      anthropic.Usage
}

func (c *claude) read(line []byte, into *transcript) error {
	kind := gjson.GetBytes(line, "type").Str
	if kind == "stream_event" {
		countStream(gjson.GetBytes(line, "event"), into)
	}
	if kind == "system" {
		kind = gjson.GetBytes(line, "subtype").Str
	}
	if kind != "init" && kind != "api_retry" && kind != "result" {
		return nil
	}
	var event claudeEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return agent.Errorf(agent.Other, "claude printed an event that cannot be read: %v", err)
	}
	switch {
	case kind == "init":
		return checkConfined(event)
	case kind == "result":
		return c.result(event, into)
	case event.RetryStatus == http.StatusUnauthorized && event.Attempt > 1: // The first may only renew a login.
		return c.Failure(event.RetryStatus, "")
	}
	return nil
}

// countStream keeps the usage so far, which stands if the program never gives its own total.
func countStream(event gjson.Result, into *transcript) {
	used := cmp.Or(into.usage, &agent.Charge{})
	switch event.Get("type").Str {
	case "message_start":
		counts := event.Get("message.usage")
		used.Input += counts.Get("input_tokens").Int()
		used.CacheRead += counts.Get("cache_read_input_tokens").Int()
		used.CacheWrite += counts.Get("cache_creation_input_tokens").Int()
		into.earlierOutput, into.streamed = used.Output, 0
	case "content_block_delta":
		into.streamed += int64(len(event.Get("delta.text").Str) + len(event.Get("delta.thinking").Str) + len(event.Get("delta.partial_json").Str))
		used.Output = into.earlierOutput + loop.Tokens(into.streamed)
	case "message_delta":
		used.Output = into.earlierOutput + event.Get("usage.output_tokens").Int()
	}
	if *used != (agent.Charge{}) {
		into.usage = used
	}
}

// checkConfined holds the program to its flags, whose meaning a release or an
// organisation's policy may change.
func checkConfined(init claudeEvent) error {
	if own := slices.DeleteFunc(init.Tools, func(tool string) bool { return strings.HasPrefix(tool, claudeTools+"__") }); len(own) > 0 {
		return agent.Errorf(agent.Other, "claude kept tools of its own (%.200q), so its reads cannot be confined; use --agent anthropic", strings.Join(own, ", "))
	}
	if !slices.Contains(init.Servers, struct{ Name, Status string }{toolserver.Name, "connected"}) {
		return agent.Errorf(agent.Other, "claude did not connect to canvass's tools; check that no policy or safe mode forbids it MCP servers")
	}
	return nil
}

func (c *claude) result(event claudeEvent, into *transcript) error {
	into.over, into.text = true, event.Result
	// The program prints zeros for what it was not told, and zeros would reach no cap.
	if event.Usage != (anthropic.Usage{}) {
		into.usage = event.Usage.Over(nil)
		if event.USD > 0 {
			into.usage.USD = &event.USD
		}
	}
	switch {
	case event.StopReason == "max_tokens", event.StopReason == "model_context_window_exceeded":
		return loop.OutOfTokens(event.StopReason)
	case event.StopReason == "refusal":
		return loop.Refused(event.Result)
	case event.Subtype == "error_max_turns":
		return agent.Errorf(agent.TooLong, "claude used up its turns without an answer (--max-turns)")
	case event.IsError || event.Subtype != "success":
		return c.Failure(event.Status, cmp.Or(event.Result, strings.Join(event.Errors, "; "), event.Subtype))
	}
	return nil
}
