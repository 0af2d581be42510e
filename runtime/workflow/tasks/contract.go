package tasks

// A contract stands in its plan, or in contracts/NAME.json (or .yaml):
//
//	repairs: 2                # how often owners are sent back; default: 2
//	checks:                   # like check tasks, but run only to judge the contract
//	  - {id: lint, command: go vet ./...}
//	criteria:
//	  - {id: builds, text: It builds and passes., checks: [unit, lint], owners: [port]}
//	  - {id: docs, text: The guide names the new client.}
//
// An auditor judges a criterion that has no checks. One that has no owners is
// owned by every work task.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/runtime/workflow"
)

const defaultRepairs, maxRepairs = 2, 20

type contract struct {
	Name        string       `yaml:"name"`
	Description string       `yaml:"description"`
	Repairs     *int         `yaml:"repairs"`
	Checks      []*Task      `yaml:"checks"`
	Criteria    []*criterion `yaml:"criteria"`

	covering []*Task // the checks that some criterion lists
}

// criterion is one demand of a contract. Its JSON is what the auditor is given.
type criterion struct {
	ID     string   `yaml:"id" json:"id"`
	Text   string   `yaml:"text" json:"text"`
	Checks []string `yaml:"checks" json:"-"`
	Owners []string `yaml:"owners" json:"-"`

	checks, owners []*Task
}

// Pin reads the contract that a plan names into its source, from the first of dirs
// that has it. From then on the file may change, and the plan will not see it.
// Faults in the plan itself are left for [Parse] to tell.
func Pin(source workflow.Source, dirs []string) (workflow.Source, error) {
	file, _, _ := readFile[any](source)
	name, _ := file.Contract.(string)
	name = strings.TrimSpace(name)
	if !isID(name) || pinned(source, name) != "" {
		return source, nil
	}
	for _, dir := range dirs {
		for _, path := range contractFiles(name) {
			text, err := readWithin(dir, path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return source, fmt.Errorf("the contract in %s cannot be read: %w", dir, err)
			}
			source.Includes = map[string]string{path: text}
			return source, nil
		}
	}
	return source, nil
}

func contractFiles(name string) []string {
	return []string{"contracts/" + name + ".json", "contracts/" + name + ".yaml", "contracts/" + name + ".yml"}
}

// pinned is the file that the source holds for a contract's name, or "".
func pinned(source workflow.Source, name string) string {
	for _, path := range contractFiles(name) {
		if _, ok := source.Includes[path]; ok {
			return path
		}
	}
	return ""
}

// readWithin follows no symlink out of dir.
func readWithin(dir, path string) (string, error) {
	file, err := os.OpenInRoot(dir, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return workflow.ReadText(path, file)
}

func (g *Graph) readContract(source workflow.Source, written any, place yamlfile.Place) error {
	name, isName := written.(string)
	if !isName {
		file, _, err := readFile[*contract](source)
		if err != nil {
			return err
		}
		g.contract = file.Contract
		return g.validateContract(place)
	}
	name = strings.TrimSpace(name)
	path := pinned(source, name)
	if !isID(name) {
		return place.Errorf("%.40q is no contract's name; the name NAME stands for contracts/NAME.json", name)
	} else if path == "" {
		return place.Errorf("there is no contracts/%s.json beside the plan, in .canvass or at the repository's root", name)
	}
	g.contract = &contract{}
	top, err := yamlfile.Read(path, []byte(source.Includes[path]), g.contract)
	if err != nil {
		return err
	}
	return g.validateContract(top)
}

func (g *Graph) validateContract(top yamlfile.Place) error {
	c := g.contract
	c.Repairs = cmp.Or(c.Repairs, new(defaultRepairs))
	if *c.Repairs < 0 || *c.Repairs > maxRepairs {
		return top.Key("repairs").Errorf(`"repairs" must be from 0 to %d`, maxRepairs)
	}
	if len(c.Criteria) == 0 {
		return top.Key("criteria").Errorf(`a contract needs "criteria", such as [{"id": "docs", "text": "…"}]`)
	}
	if err := g.declare(c.Checks, top.Key("checks")); err != nil {
		return err
	}
	workers := slices.DeleteFunc(slices.Clone(g.tasks), func(t *Task) bool { return t.Mode != workMode })
	ids := map[string]bool{}
	for i, criterion := range c.Criteria {
		place := top.Key("criteria").Index(i)
		if err := g.validateCriterion(criterion, place); err != nil {
			return err
		} else if ids[criterion.ID] {
			return place.Key("id").Errorf("two criteria have the id %q", criterion.ID)
		}
		ids[criterion.ID] = true
		if len(criterion.owners) == 0 {
			criterion.owners = workers
		}
		for _, check := range criterion.checks {
			if !slices.Contains(c.covering, check) {
				c.covering = append(c.covering, check)
			}
		}
	}
	for _, check := range c.Checks {
		if check.Kind != checkKind || len(check.Needs) > 0 {
			return check.place.Errorf(`%q needs a "command" or a "scan", and takes no "needs": a contract's checks run after every task`, check.ID)
		} else if !slices.Contains(c.covering, check) {
			return check.place.Errorf(`no criterion lists %q in its "checks", so it would never run`, check.ID)
		}
	}
	return nil
}

func (g *Graph) validateCriterion(c *criterion, place yamlfile.Place) (err error) {
	c.ID, c.Text = strings.TrimSpace(c.ID), strings.TrimSpace(c.Text)
	if err := checkID(c.ID, place.Key("id")); err != nil {
		return err
	}
	if c.Text == "" && len(c.Checks) == 0 {
		return place.Errorf(`the criterion %q needs "checks", or a "text" for the auditor to judge`, c.ID)
	}
	if c.checks, err = g.find(c.Checks, checkKind, place.Key("checks")); err != nil {
		return err
	}
	c.owners, err = g.find(c.Owners, agentKind, place.Key("owners"))
	return err
}

// digest stands for all that the contract demands.
func (c *contract) digest() string {
	var parts []string
	for _, criterion := range c.Criteria {
		parts = append(parts, criterion.ID, criterion.Text)
		for _, check := range criterion.checks {
			parts = append(parts, check.digest())
		}
	}
	return sum(parts...)
}
