package acp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"canvass/runtime/agent"
	"canvass/runtime/backend/toolserver"
	"canvass/runtime/tools"
)

// serve is what an agent may ask of canvass: only to hear it, and for permission.
func (p *process) serve(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	var news sdk.SessionNotification
	var request sdk.RequestPermissionRequest
	switch {
	case method == sdk.ClientMethodSessionUpdate && json.Unmarshal(params, &news) == nil:
		if c, ok := p.conversations.Load(news.SessionId); ok {
			c.(*conversation).hear(news.Update)
		}
		return nil, nil
	case method == sdk.ClientMethodSessionRequestPermission && json.Unmarshal(params, &request) == nil:
		return p.permit(request), nil
	}
	return nil, sdk.NewMethodNotFound(method)
}

// permit never says "always", which an agent would save for good.
func (p *process) permit(request sdk.RequestPermissionRequest) sdk.RequestPermissionResponse {
	want := sdk.PermissionOptionKindRejectOnce
	if c, ok := p.conversations.Load(request.SessionId); ok && c.(*conversation).allows(request.ToolCall) {
		want = sdk.PermissionOptionKindAllowOnce
	}
	for _, option := range request.Options {
		if option.Kind == want {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(option.OptionId)}
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
}

// toolCall is what is known of a call, which an agent may tell in several pieces.
type toolCall struct {
	kind        sdk.ToolKind
	name, title string
	locations   []sdk.ToolCallLocation
}

func (t toolCall) with(update sdk.ToolCallUpdate) toolCall {
	patch(&t.kind, update.Kind)
	patch(&t.name, update.Name)
	patch(&t.title, update.Title)
	patch(&t.locations, update.Locations)
	return t
}

func patch[T any](field *T, change sdk.Patch[T]) {
	if value, ok := change.Value(); ok {
		*field = value
	}
}

func (c *conversation) allows(update sdk.ToolCallUpdate) bool {
	c.heardMu.Lock()
	call := c.calls[update.ToolCallId].with(update)
	c.heardMu.Unlock()
	switch call.kind {
	case sdk.ToolKindThink:
		return true
	case sdk.ToolKindSwitchMode: // Another mode might not ask.
		return false
	case "", sdk.ToolKindOther:
		if c.isSessionTool(call.name) || c.isSessionTool(call.title) {
			return true
		}
	case sdk.ToolKindRead, sdk.ToolKindSearch:
		return !c.confined && c.staysInside(call.locations)
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		return !c.confined && c.task.Permission >= agent.Edit && c.staysInside(call.locations)
	}
	return !c.confined && c.task.Permission >= agent.Shell
}

// isSessionTool knows a tool by the ways in which agents name it, such as
// mcp__canvass__read, "canvass: read" and "read (canvass MCP Server)".
func (c *conversation) isSessionTool(title string) bool {
	words := func(text string) []string {
		all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(all)
		return slices.DeleteFunc(slices.Compact(all), func(word string) bool { return word == "mcp" || word == "server" })
	}
	return slices.ContainsFunc(c.session.Tools(), func(tool agent.Tool) bool { return slices.Equal(words(title), words(toolserver.Name+" "+tool.Name)) })
}

// staysInside reports whether a call names its files, and all of them are in the
// session's folder and out of .git, with links followed.
func (c *conversation) staysInside(locations []sdk.ToolCallLocation) bool {
	return len(locations) > 0 && !slices.ContainsFunc(locations, func(location sdk.ToolCallLocation) bool {
		path := location.Path
		if !filepath.IsAbs(path) {
			path = c.dir + string(filepath.Separator) + path
		}
		rel, err := filepath.Rel(resolve(c.dir), resolve(path))
		return err != nil || !filepath.IsLocal(rel) || slices.ContainsFunc(strings.Split(filepath.ToSlash(rel), "/"), tools.IsGitName)
	})
}

// resolve follows the links in the part of a path that exists. A link that leads
// nowhere yet resolves to nothing, which is inside no folder.
func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if _, err := os.Lstat(path); err == nil || dir == "" {
		return ""
	}
	if dir = resolve(dir); dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
