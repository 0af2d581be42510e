// Package flow runs workflows whose rules are in a file and not in a prompt. A
// model only fills typed fields; the file decides what is asked and what runs.
//
// Loading parses a skill and its tools (skill.go, tool.go), resolves their names
// (load.go), and proves that no path reaches a changing tool without a yes (gate.go).
// It also refuses a value read before it is asked, a required input that can be skipped,
// a comparison with the wrong type or with something outside the choices, a secret in
// text, a condition or an argument, and an input in an interpreter's code.
//
// Running keeps every answer, yes and result in the run's journal (history.go). After
// each reply the engine replays the steps from the top against that history (run.go),
// and waits at the first that needs somebody. So a correction only has to drop a
// record, and a resume takes no code of its own.
package flow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/internal/lazy"
	"canvass/runtime/workflow"
)

const (
	skillFile = "SKILL.md"
	toolsFile = "tools.yaml"

	maxSkills = 200
)

// Program is one skill, or a folder of them, found valid.
type Program struct {
	source workflow.Source
	skills []*skill
	steps  []*step // of all the skills
	host   Host
	inbox  *inbox
}

// At reports whether a path is a skill's file, or a folder that holds skills.
func At(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".md") || exists(filepath.Join(path, skillFile)) || len(skillsIn(path)) > 0
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func skillsIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // what is no folder holds none
	for _, entry := range entries {
		if exists(filepath.Join(dir, entry.Name(), skillFile)) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Read takes in every file of the flow at an absolute path, so that what is
// reviewed, run and resumed is one and the same. A folder's text lists its skills.
func Read(at string) (found workflow.Source, err error) {
	if file := filepath.Join(at, skillFile); exists(file) {
		at = file
	}
	found = workflow.Source{Name: filepath.Base(at), File: at, Includes: map[string]string{}}
	dir, included := at, []string{}
	switch names := skillsIn(at); {
	case len(names) > maxSkills:
		return found, fmt.Errorf("%s holds over %d skills; name one, or a smaller folder", at, maxSkills)
	case len(names) > 0:
		for _, name := range names {
			found.Text += name + "\n"
			included = append(included, path.Join(name, skillFile), path.Join(name, toolsFile))
		}
	default:
		found.Text, err = readFile(at)
		if err != nil {
			return found, err
		}
		dir, included = filepath.Dir(at), []string{toolsFile}
	}
	for _, name := range included {
		if text, err := readFile(filepath.Join(dir, name)); err == nil {
			found.Includes[name] = text
		} else if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return found, nil
}

func readFile(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s must be a plain file", path)
	}
	return workflow.ReadFile(path)
}

// Open validates what [Read] returned. It runs nothing.
func Open(from workflow.Source) (*Program, error) {
	p := &Program{source: from, inbox: newInbox()}
	if !p.isFolder() {
		s, err := loadSkill(cmp.Or(from.File, skillFile), from.Text, from.Includes[toolsFile])
		if err != nil {
			return nil, err
		}
		p.skills, p.steps = []*skill{s}, s.all
		return p, nil
	}
	for line := range strings.Lines(from.Text) {
		name := strings.TrimSuffix(line, "\n")
		text := from.Includes[path.Join(name, skillFile)]
		s, err := loadSkill(filepath.Join(from.File, name, skillFile), text, from.Includes[path.Join(name, toolsFile)])
		beforeExamples, _, _ := strings.Cut(text, "```")
		switch {
		case err != nil && !stepLine().MatchString(beforeExamples): // a skill of prose, for other readers
		case err != nil:
			return nil, err
		case p.skill(s.Name) != nil:
			return nil, fmt.Errorf("%s holds two skills named %s; rename one", from.File, s.Name)
		default:
			p.skills, p.steps = append(p.skills, s), append(p.steps, s.all...)
		}
	}
	if len(p.skills) == 0 {
		return nil, fmt.Errorf("no skill in %s has steps", from.File)
	}
	return p, nil
}

// stepLine shows that a skill is meant to be a flow, however wrong the rest of it is.
var stepLine = lazy.Regexp(`(?m)^["']?steps["']? *:|^\s*- +\{? *(ask|say|do|confirm|chat|repeat):`)

func (p *Program) isFolder() bool {
	return slices.ContainsFunc(sortedKeys(p.source.Includes), func(name string) bool { return strings.Contains(name, "/") })
}

func (p *Program) skill(name string) *skill {
	if at := slices.IndexFunc(p.skills, func(s *skill) bool { return s.Name == name }); at >= 0 {
		return p.skills[at]
	}
	return nil
}

// Digest stands for all that a flow's files say.
func Digest(of workflow.Source) string { return digest(of.Text, of.Includes) }

func digest(parts ...any) string { return cache.Sum(encode(parts)).String() }

// Meta lists every command, read-only or not: a file's word for it is no proof.
func (p *Program) Meta() workflow.Meta {
	meta := workflow.Meta{Name: p.skills[0].Name, Description: p.skills[0].Description}
	if p.isFolder() {
		var names []string
		for _, s := range p.skills {
			names = append(names, s.Name)
		}
		meta.Name, meta.Description = p.source.Name, "Whichever of these skills fits the message: "+strings.Join(names, ", ")
	}
	for _, s := range p.steps {
		if s.tool != nil && s.tool.Run != nil {
			meta.Commands = append(meta.Commands, s.tool.commandLine())
		}
	}
	meta.Commands, meta.Writes = distinct(meta.Commands), meta.Commands != nil || slices.ContainsFunc(p.steps, (*step).changes)
	return meta
}

// Workflows lists the tools that are workflows.
func (p *Program) Workflows() (tools []Nested) {
	for _, s := range p.steps {
		if s.tool != nil && s.tool.Workflow != "" {
			tools = append(tools, Nested{Workflow: s.tool.Workflow, Dir: s.tool.dir})
		}
	}
	return tools
}

// Programs lists the files that the tools' commands would run, from a repository with that root.
func (p *Program) Programs(root string) (files []string) {
	for _, s := range p.steps {
		if s.tool != nil && s.tool.Run != nil {
			files = append(files, s.tool.programs(root)...)
		}
	}
	return files
}

// ParseArgs reads a flow's args, which are the user's opening message or nil.
func ParseArgs(args json.RawMessage) (message string, err error) {
	if args != nil && json.Unmarshal(args, &message) != nil {
		return "", errors.New(`a flow's args are the user's message, as a JSON string such as '"send 50 to the gym"'`)
	}
	return message, nil
}

// Close does nothing, since a flow that is not running holds nothing.
func (p *Program) Close() {}
