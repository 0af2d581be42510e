// Package loop repeats a scan, a workflow or an objective, within a budget that
// holds across its runs. Each of those is a run like any other.
//
// A loop is defined by flags, or by a YAML file within the limits of [yamlfile]:
//
//	name: nightly
//	scan: [security]          # or workflow: FILE|NAME, or objective: TEXT
//	goal: …                   # of a scan
//	args: {…}                 # of a workflow
//	path: src                 # from the repository's root
//	trigger: daily            # may be left out if one of the next four says it
//	every: 6h                 # interval; with min and max, where adaptive starts
//	daily: "02:30"
//	cron: "30 2 * * 1-5"
//	min: 15m                  # adaptive, with max
//	max: 24h
//	zone: Europe/Berlin       # of daily and cron; default: the machine's
//	budget: {usd: 5, tokens: 2000000, agents: 500}
//
// The file may be a repository's, so it grants nothing: it cannot name a permission
// or an agent, and its budget can only lower the user's. It is read once, when the
// loop is added.
package loop

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/runtime/workflow"
)

// Definition is a loop as it is written.
type Definition struct {
	Name string `yaml:"name"`

	Scans     []string `yaml:"scan"`
	Goal      string   `yaml:"goal"`
	Workflow  string   `yaml:"workflow"`
	Args      any      `yaml:"args"`
	Objective string   `yaml:"objective"`
	Path      string   `yaml:"path"`

	Trigger `yaml:",inline"`
	Budget  Budget `yaml:"budget"`
}

// Read reads a definition's file.
func Read(path string) (Definition, error) {
	text, err := workflow.ReadFile(path)
	if err != nil {
		return Definition{}, err
	}
	d, err := parse(path, []byte(text))
	d.Workflow = beside(path, d.Workflow)
	for i, scan := range d.Scans {
		d.Scans[i] = beside(path, scan)
	}
	return d, err
}

// beside reads a path as the definition's file means it, and leaves a name alone.
func beside(file, nameOrPath string) string {
	if !strings.ContainsAny(nameOrPath, `./\`) || filepath.IsAbs(nameOrPath) {
		return nameOrPath
	}
	return filepath.Join(filepath.Dir(file), nameOrPath)
}

func parse(path string, data []byte) (Definition, error) {
	var file struct {
		Definition `yaml:",inline"`
		Permission string `yaml:"permission"`
		Agent      string `yaml:"agent"`
	}
	top, err := yamlfile.Read(path, data, &file)
	switch b := file.Budget; {
	case err != nil:
	case file.Permission != "":
		err = top.Key("permission").Errorf("a file cannot grant a permission; give --permission to `canvass loop add`")
	case file.Agent != "":
		err = top.Key("agent").Errorf("a file cannot choose the agent; give --agent to `canvass loop add`")
	case b.USD != nil && *b.USD < 0 || b.Tokens != nil && *b.Tokens < 0 || b.Agents != nil && *b.Agents < 0:
		err = top.Key("budget").Errorf("a budget cannot be negative")
	}
	file.Name = cmp.Or(strings.TrimSpace(file.Name), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return file.Definition, err
}

func (d Definition) checkWork() error {
	works := []bool{len(d.Scans) > 0 || d.Goal != "", d.Workflow != "", strings.TrimSpace(d.Objective) != ""}
	switch {
	case d.Path != "" && !filepath.IsLocal(d.Path):
		return fmt.Errorf("%q is outside the repository; a loop's path starts at its root", d.Path)
	case len(slices.DeleteFunc(works, func(given bool) bool { return !given })) != 1:
		return errors.New("a loop does one thing: give it a scan, a workflow or an objective")
	case d.Args != nil && d.Workflow == "":
		return errors.New("only a workflow takes args")
	}
	return nil
}
