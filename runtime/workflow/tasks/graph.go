// Package tasks runs task plans: agents and checks in the order of their needs,
// until a contract says that the work is done.
//
// A plan is JSON or YAML, within the limits of [yamlfile]:
//
//	name: port                # default: the file's
//	objective: Move to the new client.
//	permission: edit          # the most that its work tasks ask for; default: edit
//	contract: release         # contracts/release.json, or a contract itself; optional
//	tasks:
//	  - {kind: agent, id: survey, mode: read, prompt: List the callers.}
//	  - {kind: agent, id: port, needs: [survey], prompt: Port them., model: opus}
//	  - {kind: check, id: unit, needs: [port], command: go test ./..., timeout: 5m}
//	  - {kind: check, id: gone, needs: [port], scan: clients, rule: old, path: src}
//
// An id has letters, digits, "-", "_" and ".".
//
// An agent's mode is work unless it says read. A task with no kind is a check if
// it has a command or a scan. All that a run knows of itself is in its journal.
package tasks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"canvass/internal/yamlfile"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// Kind is the kind of a task plan's run.
const Kind = "plan"

const (
	agentKind, checkKind = "agent", "check"
	readMode, workMode   = "read", "work"
)

// Graph is a task plan that has been found valid: its tasks, linked by their needs.
type Graph struct {
	name, objective string
	permission      agent.Permission
	tasks           []*Task
	contract        *contract // nil if it has none
	byID            map[string]*Task
}

// Task is an agent or a check.
type Task struct {
	Kind  string   `yaml:"kind"`
	ID    string   `yaml:"id"`
	Needs []string `yaml:"needs"`

	Prompt string `yaml:"prompt"`
	Mode   string `yaml:"mode"`
	Model  string `yaml:"model"`

	Command string        `yaml:"command"`
	Timeout time.Duration `yaml:"timeout"`

	Scan string `yaml:"scan"`
	Rule string `yaml:"rule"`
	Path string `yaml:"path"`

	place           yamlfile.Place
	model           agent.Model
	needs, neededBy []*Task
}

// file is a plan as it is written. Its contract is a name or a contract.
type file[Contract any] struct {
	Name       string           `yaml:"name"`
	Objective  string           `yaml:"objective"`
	Permission agent.Permission `yaml:"permission"`
	Tasks      []*Task          `yaml:"tasks"`
	Contract   Contract         `yaml:"contract"`
}

func readFile[Contract any](source workflow.Source) (file[Contract], yamlfile.Place, error) {
	written := file[Contract]{Permission: agent.Edit}
	top, err := yamlfile.Read(filepath.Base(cmp.Or(source.File, "plan")), []byte(source.Text), &written)
	return written, top, err
}

// Parse reads and validates a plan. A contract that it names must have been given
// to the source by [Pin].
func Parse(source workflow.Source) (*Graph, error) {
	file, top, err := readFile[any](source)
	if err != nil {
		return nil, err
	}
	g := &Graph{name: strings.TrimSpace(file.Name), objective: strings.TrimSpace(file.Objective), permission: file.Permission, tasks: file.Tasks, byID: map[string]*Task{}}
	if len(g.tasks) == 0 {
		return nil, top.Key("tasks").Errorf(`a plan needs "tasks", such as [{"kind": "agent", "id": "survey", "prompt": "…"}]`)
	}
	if err := g.declare(g.tasks, top.Key("tasks")); err != nil {
		return nil, err
	}
	if err := g.link(); err != nil {
		return nil, err
	}
	if file.Contract != nil {
		if err := g.readContract(source, file.Contract, top.Key("contract")); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Meta says what the plan is, and every command that it would run.
func (g *Graph) Meta() workflow.Meta {
	meta := workflow.Meta{Name: g.name, Description: g.objective, Phases: []workflow.Phase{{Title: tasksPhase}}}
	for _, t := range g.steps() {
		if t.Command != "" {
			meta.Commands = append(meta.Commands, t.Command)
		}
	}
	meta.Writes = len(meta.Commands) > 0 || g.AgentsWrite()
	slices.Sort(meta.Commands)
	meta.Commands = slices.Compact(meta.Commands)
	if g.contract != nil {
		meta.Phases = append(meta.Phases, workflow.Phase{Title: contractPhase})
	}
	return meta
}

// AgentsWrite reports whether the plan asks for any agent to do more than read.
func (g *Graph) AgentsWrite() bool {
	return g.permission > agent.Read && slices.ContainsFunc(g.tasks, func(t *Task) bool { return t.Mode == workMode })
}

// HasContract reports whether a contract decides when the plan is done.
func (g *Graph) HasContract() bool { return g.contract != nil }

// CheckScans has each scan that a check names looked up, so that a slip of the
// pen is found before any work is paid for. Rules gives the ids of a scan's rules.
func (g *Graph) CheckScans(rules func(scan string) ([]string, error)) error {
	for _, t := range g.steps() {
		if t.Scan == "" {
			continue
		}
		ids, err := rules(t.Scan)
		if err != nil {
			return t.place.Key("scan").Errorf("%w", err)
		} else if t.Rule != "" && !slices.Contains(ids, t.Rule) {
			return t.place.Key("rule").Errorf("the scan %s has no rule %q; %s", t.Scan, t.Rule, yamlfile.Suggest(t.Rule, ids))
		}
	}
	return nil
}

// Close does nothing: a plan holds no process.
func (*Graph) Close() {}

// steps are the tasks, and the contract's own checks.
func (g *Graph) steps() []*Task {
	if g.contract == nil {
		return g.tasks
	}
	return slices.Concat(g.tasks, g.contract.Checks)
}
