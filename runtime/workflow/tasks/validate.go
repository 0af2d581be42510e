package tasks

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"canvass/internal/yamlfile"
	"canvass/runtime/agent"
)

const maxIDBytes = 100

// isID allows what is safe as a file's name, and plain in a prompt.
func isID(id string) bool {
	return id != "" && len(id) <= maxIDBytes && id[0] != '.' && !strings.ContainsFunc(id, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	})
}

func checkID(id string, place yamlfile.Place) error {
	if isID(id) {
		return nil
	}
	return place.Errorf("%.40q cannot be an id; use 1 to %d letters, digits, '-', '_' or '.'", id, maxIDBytes)
}

// declare validates each task on its own, and gives it its id.
func (g *Graph) declare(tasks []*Task, list yamlfile.Place) error {
	for i, t := range tasks {
		t.place = list.Index(i)
		if err := t.validate(); err != nil {
			return err
		}
		if g.byID[t.ID] != nil {
			return t.place.Key("id").Errorf("the id %q is used twice", t.ID)
		}
		g.byID[t.ID] = t
	}
	return nil
}

func (t *Task) validate() error {
	for _, text := range []*string{&t.Kind, &t.ID, &t.Prompt, &t.Mode, &t.Model, &t.Command, &t.Scan, &t.Rule, &t.Path} {
		*text = strings.TrimSpace(*text)
	}
	if t.Kind == "" && t.Command+t.Scan != "" {
		t.Kind = checkKind
	}
	t.Kind, t.Mode = strings.ToLower(cmp.Or(t.Kind, agentKind)), strings.ToLower(t.Mode)
	if err := checkID(t.ID, t.place.Key("id")); err != nil {
		return err
	}
	switch {
	case t.Kind == agentKind:
		return t.validateAgent()
	case t.Kind != checkKind:
		return t.place.Key("kind").Errorf("unknown kind %q; %s", t.Kind, yamlfile.Suggest(t.Kind, []string{agentKind, checkKind}))
	case t.Command != "" && t.Timeout < 0:
		return t.place.Key("timeout").Errorf("a timeout cannot be negative")
	case t.Command != "":
		return t.allowOnly("a check with a command", "command", "timeout")
	case t.Scan == "":
		return t.place.Errorf(`the check %q needs a "command" or a "scan"`, t.ID)
	case t.Path != "" && !filepath.IsLocal(t.Path):
		return t.place.Key("path").Errorf("%q is outside the repository; a path starts at its root", t.Path)
	}
	return t.allowOnly("a check with a scan", "scan", "rule", "path")
}

func (t *Task) validateAgent() (err error) {
	if err := t.allowOnly("an agent", "prompt", "mode", "model"); err != nil {
		return err
	}
	t.Mode = cmp.Or(t.Mode, workMode)
	if t.Mode != readMode && t.Mode != workMode {
		return t.place.Key("mode").Errorf("unknown mode %q; %s", t.Mode, yamlfile.Suggest(t.Mode, []string{readMode, workMode}))
	}
	if t.Prompt == "" {
		return t.place.Errorf(`the agent %q needs a "prompt"`, t.ID)
	}
	if t.model, err = agent.ParseModel(t.Model); err != nil {
		return t.place.Key("model").Errorf("%w", err)
	}
	return nil
}

// allowOnly refuses the keys that belong to another sort of task.
func (t *Task) allowOnly(sort string, keys ...string) error {
	for _, field := range []struct {
		key string
		set bool
	}{
		{"prompt", t.Prompt != ""}, {"mode", t.Mode != ""}, {"model", t.Model != ""}, {"command", t.Command != ""},
		{"timeout", t.Timeout != 0}, {"scan", t.Scan != ""}, {"rule", t.Rule != ""}, {"path", t.Path != ""},
	} {
		if field.set && !slices.Contains(keys, field.key) {
			return t.place.Key(field.key).Errorf("%q is %s, which takes no %q", t.ID, sort, field.key)
		}
	}
	return nil
}

// find looks up ids, which must be of that kind unless it is "".
func (g *Graph) find(ids []string, kind string, list yamlfile.Place) ([]*Task, error) {
	var found []*Task
	seen := map[*Task]bool{}
	for i, id := range ids {
		switch t := g.byID[strings.TrimSpace(id)]; {
		case t == nil:
			return nil, list.Index(i).Errorf("there is no task %.40q; %.300s", id, yamlfile.Suggest(id, slices.Sorted(maps.Keys(g.byID))))
		case kind != "" && t.Kind != kind:
			return nil, list.Index(i).Errorf("%q is of the kind %s, and only the kind %s can stand here", id, t.Kind, kind)
		case !seen[t]:
			seen[t], found = true, append(found, t)
		}
	}
	return found, nil
}

// link resolves every task's needs, and refuses a cycle.
func (g *Graph) link() (err error) {
	for _, t := range g.tasks {
		if t.needs, err = g.find(t.Needs, "", t.place.Key("needs")); err != nil {
			return err
		}
		for _, need := range t.needs {
			need.neededBy = append(need.neededBy, t)
		}
	}
	var path []string
	onPath, cleared := map[*Task]bool{}, map[*Task]bool{}
	var visit func([]*Task) error
	visit = func(tasks []*Task) error {
		for _, t := range tasks {
			if cleared[t] {
				continue
			} else if onPath[t] {
				cycle := strings.Join(append(path[slices.Index(path, t.ID):], t.ID), " needs ")
				return t.place.Key("needs").Errorf("these tasks are in a cycle, so none could start: %.300s", cycle)
			}
			onPath[t], path = true, append(path, t.ID)
			if err := visit(t.needs); err != nil {
				return err
			}
			cleared[t], path = true, path[:len(path)-1]
		}
		return nil
	}
	return visit(g.tasks)
}
