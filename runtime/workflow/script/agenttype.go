package script

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"canvass/internal/inert"
	"canvass/internal/textfile"
	"canvass/internal/yamlfile"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/secret"
)

// agentType is a named kind of agent. Its file is Markdown, as Claude Code has it:
//
//	---
//	name: reviewer
//	tools: Read, Grep, Glob
//	model: sonnet
//	---
//	The instructions.
//
// Also read are disallowedTools, effort, isolation, maxTurns and permissionMode. The front
// matter is read line by line, since its descriptions are often not valid YAML.
type agentType struct {
	file                     string // "" if it is built in
	instructions             string
	model, effort, isolation string
	tools, disallowed        []string // no tools means all
	maxTurns                 int
	ignored                  []string // keys
	unreadable               error    // told only to a script that asks for this type
}

const maxAgentTypeBytes = 1 << 20

func builtinAgentTypes() map[string]agentType {
	readOnly := []string{"Read"}
	return map[string]agentType{
		"general-purpose": {},
		"claude":          {},
		"Explore":         {tools: readOnly, instructions: "You explore code and change nothing. Search widely, and report what you found with its paths and lines."},
		"Plan":            {tools: readOnly, instructions: "You plan and change nothing. Study the code, and give the steps in order, with the files that each touches."},
	}
}

func (a *attempt) agentType(name string) (agentType, error) {
	if name == "" {
		return agentType{}, nil
	}
	types := a.agentTypes()
	for _, candidate := range []string{name, name[strings.LastIndexByte(name, ':')+1:]} { // a plugin's is PLUGIN:NAME
		if kind, ok := types[candidate]; kind.unreadable != nil {
			return agentType{}, typeErrorf("agent(): %v", kind.unreadable)
		} else if ok {
			if len(kind.ignored) > 0 {
				a.Run.Warn(inert.Line(fmt.Sprintf("the agentType %q has keys that canvass ignores: %.200s", candidate, strings.Join(kind.ignored, ", "))))
				kind.ignored = nil // It is said once.
				types[candidate] = kind
			}
			return kind, nil
		}
	}
	return agentType{}, typeErrorf("agent(): no file in .claude/agents or .canvass/agents defines the agentType %q; %s",
		name, yamlfile.Suggest(name, slices.Sorted(maps.Keys(types))))
}

// AgentTypeFiles lists the files that define the agent types which a script can ask for.
func AgentTypeFiles(dirs []string) (files []string) {
	for _, kind := range readAgentTypes(dirs) {
		if kind.file != "" {
			files = append(files, kind.file)
		}
	}
	return files
}

// readAgentTypes reads the folders, of which the first is the strongest.
func readAgentTypes(dirs []string) map[string]agentType {
	types := builtinAgentTypes()
	for _, dir := range slices.Backward(dirs) {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error { // most do not exist
			path = filepath.Join(dir, path)
			if info, err := os.Stat(path); err != nil || filepath.Ext(path) != ".md" || !info.Mode().IsRegular() || info.Size() > maxAgentTypeBytes {
				return nil
			}
			data, _ := os.ReadFile(path)
			text, unreadable := textfile.Decode(path, data)
			if unreadable != nil {
				text = source.Clean(data) // only to learn which type it is
			}
			if name, kind, ok := parseAgentType(text); ok {
				if kind.unreadable != nil {
					kind.unreadable = fmt.Errorf("%s: %w", path, kind.unreadable)
				}
				kind.file, kind.unreadable = path, cmp.Or(unreadable, kind.unreadable)
				types[cmp.Or(name, strings.TrimSuffix(filepath.Base(path), ".md"))] = kind
			}
			return nil
		})
	}
	return types
}

func parseAgentType(text string) (name string, kind agentType, ok bool) {
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "---")
	matter, body, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return "", kind, false
	}
	fields, key := map[string]string{}, "" // by lower case, since a list of tools that is missed allows them all
	known := []string{"", "name", "description", "tools", "disallowedtools", "model", "effort", "isolation", "maxturns", "permissionmode"}
	var ignored []string
	for line := range strings.Lines(matter) {
		line, _, _ = strings.Cut(" "+line, " #")
		line = strings.TrimPrefix(line, " ")
		if before, after, found := strings.Cut(line, ":"); found && !strings.ContainsAny(strings.TrimRight(before, " \t"), " \t") {
			key, line = strings.ToLower(strings.TrimSpace(before)), after
			if !slices.Contains(known, key) {
				ignored = append(ignored, strings.TrimSpace(before))
			}
		}
		fields[key] += " " + line
	}
	word := func(key string) string { return strings.Trim(fields[key], " \t\n'\"") }
	list := func(key string) []string {
		return strings.FieldsFunc(fields[key], func(r rune) bool { return strings.ContainsRune(" \t\n,[]'\"", r) })
	}
	kind = agentType{
		instructions: secret.Mask(strings.TrimSpace(body)), model: word("model"), effort: word("effort"), isolation: word("isolation"),
		tools: list("tools"), disallowed: list("disallowedtools"), ignored: ignored,
	}
	if turns := strings.TrimSpace(word("maxturns")); turns != "" {
		if kind.maxTurns, _ = strconv.Atoi(turns); kind.maxTurns < 1 {
			kind.unreadable = fmt.Errorf("maxTurns must be a whole number above 0, not %.40q", turns)
		}
	}
	if strings.EqualFold(word("permissionmode"), "plan") || word("tools") == "[]" {
		kind.tools = []string{"Read"}
	}
	return word("name"), kind, true
}

// allowedBy lowers a permission to what lists of Claude Code's tools allow. A
// shell that is narrowed, as in Bash(git diff:*), counts as none.
func allowedBy(permission agent.Permission, tools, disallowed []string) agent.Permission {
	names := func(list []string, wanted ...string) bool {
		return slices.ContainsFunc(list, func(tool string) bool { return slices.Contains(wanted, strings.ToLower(tool)) })
	}
	has := func(wanted ...string) bool { return len(tools) == 0 || names(tools, append(wanted, "*")...) }
	writers := []string{"edit", "write", "multiedit"}
	shellBanned := slices.ContainsFunc(disallowed, func(tool string) bool { return strings.HasPrefix(strings.ToLower(tool), "bash") })
	switch {
	case names(disallowed, writers...):
		return agent.Read
	case permission == agent.Shell && has("bash") && !shellBanned:
		return agent.Shell
	case has(writers...):
		return min(permission, agent.Edit)
	}
	return agent.Read
}
