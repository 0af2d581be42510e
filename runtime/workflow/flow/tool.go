package flow

// tools.yaml lies beside a skill, and maps each tool's name to:
//
//	run       a program and its arguments, with {{input}} and {{here}}, the skill's folder
//	stdin     what the program reads, with {{input}}
//	env       variables for it, with {{input}}
//	scan      instead of run: a scan's name or file
//	workflow  instead of run: a script or a task plan, whose args are the inputs
//	inputs    name: type, with "?" after a type that may be left out
//	returns   field: type, of the JSON object that it prints; without it the result is its text
//	readOnly  true if it changes nothing
//	timeout   such as 90s

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"canvass/internal/yamlfile"
)

const (
	here = "here"

	maxArguments = 256 // of a command as it is written, and of a tool's inputs
)

type tool struct {
	Run      []string          `yaml:"run"`
	Stdin    string            `yaml:"stdin"`
	Env      map[string]string `yaml:"env"`
	Scan     string            `yaml:"scan"`
	Workflow string            `yaml:"workflow"`
	Inputs   map[string]string `yaml:"inputs"`
	Returns  map[string]string `yaml:"returns"`
	ReadOnly bool              `yaml:"readOnly"`
	Timeout  time.Duration     `yaml:"timeout"`

	name, dir string
	inputs    []input         // by name
	fields    map[string]Kind // nil if its result is text
}

type input struct {
	name     string
	kind     Kind
	optional bool
}

func sortedKeys[V any](of map[string]V) []string { return slices.Sorted(maps.Keys(of)) }

func loadTools(dir, text string) (map[string]*tool, error) {
	declared := map[string]tool{}
	top, err := yamlfile.Read(filepath.Join(dir, toolsFile), []byte(text), &declared)
	if err != nil {
		return nil, err
	}
	tools := map[string]*tool{}
	for _, name := range sortedKeys(declared) {
		t := declared[name]
		t.name, t.dir, tools[name] = name, dir, &t
		if err := t.load(top.Key(name)); err != nil {
			return nil, err
		}
	}
	return tools, nil
}

func (t *tool) load(at yamlfile.Place) error {
	if sorts := present(at, "run", "scan", "workflow"); len(sorts) != 1 || len(t.Run)+len(t.Scan)+len(t.Workflow) == 0 {
		return at.Errorf("the tool %s needs exactly one of run, scan and workflow", t.name)
	} else if t.Run == nil && len(present(at, "stdin", "env")) > 0 {
		return at.Errorf("only a tool that has run takes stdin and env")
	} else if t.Timeout < 0 {
		return at.Key("timeout").Errorf("a timeout cannot be negative")
	} else if max(len(t.Run), len(t.Inputs)) > maxArguments {
		return at.Errorf("a tool can have %d arguments and inputs at most; pass many as one list", maxArguments)
	}
	for _, name := range sortedKeys(t.Inputs) {
		at := at.Key("inputs").Key(name)
		word, optional := strings.CutSuffix(t.Inputs[name], "?")
		kind, err := typeNamed(word)
		switch {
		case err != nil:
			return at.Errorf("%w", err)
		case name == here:
			return at.Errorf("{{here}} is the skill's folder; give the input another name")
		case kind == Secret && t.Run == nil:
			return at.Errorf("a scan or a workflow cannot take a secret, since its inputs are stored and reach prompts")
		case t.Scan != "" && (kind != Text || name != "path" && name != "base"):
			return at.Errorf("a scan's inputs are path and base, both text")
		}
		if err := checkName(name, at); err != nil {
			return err
		}
		t.inputs = append(t.inputs, input{name, kind, optional})
	}
	if t.Scan != "" {
		if t.Returns != nil {
			return at.Key("returns").Errorf("a scan always returns run, complete and findings; leave out returns")
		}
		t.ReadOnly, t.fields = true, map[string]Kind{"run": Text, "complete": YesNo, "findings": List}
	} else if len(t.Returns) > 0 {
		t.fields = map[string]Kind{}
	}
	for _, name := range sortedKeys(t.Returns) {
		kind, err := typeNamed(t.Returns[name])
		if err != nil {
			return at.Key("returns").Key(name).Errorf("%w", err)
		} else if kind == Secret {
			return at.Key("returns").Key(name).Errorf("a tool cannot return a secret, since results are stored")
		}
		t.fields[name] = kind
	}
	if t.Run == nil {
		return nil
	}
	return t.checkCommand(at)
}

func (t *tool) checkCommand(at yamlfile.Place) error {
	if len(t.Run) == 1 && strings.Contains(t.Run[0], " ") && !strings.Contains(t.Run[0], "{{"+here+"}}") {
		return at.Key("run").Errorf("no shell splits a command; write it as a list, such as [git, push]")
	}
	used := map[string]bool{}
	use := func(template string, at yamlfile.Place, refuse func(input) string) error {
		if err := checkBraces(template); err != nil {
			return at.Errorf("%w", err)
		}
		for _, name := range placeholders(template) {
			i := slices.IndexFunc(t.inputs, func(in input) bool { return in.name == name })
			used[name] = true
			if name == here {
				continue
			} else if i < 0 {
				return at.Errorf("%s has no input %q; %s", t.name, name, yamlfile.Suggest(name, append(sortedKeys(t.Inputs), here)))
			} else if why := refuse(t.inputs[i]); why != "" {
				return at.Errorf("{{%s}} %s", name, why)
			}
		}
		return nil
	}
	var err error
	for i, arg := range t.Run {
		err = cmp.Or(err, use(arg, at.Key("run").Index(i), func(in input) string {
			switch {
			case in.kind == Secret:
				return "is a secret, and anyone can list a process's arguments; pass it by stdin or env"
			case i == 0:
				return "cannot choose the program"
			case isCode(t.Run, i):
				return readAsCode
			}
			return ""
		}))
	}
	err = cmp.Or(err, use(t.Stdin, at.Key("stdin"), func(input) string {
		if stdinIsCode(t.Run) {
			return readAsCode
		}
		return ""
	}))
	anything := func(input) string { return "" }
	for _, name := range sortedKeys(t.Env) {
		err = cmp.Or(err, use(t.Env[name], at.Key("env").Key(name), anything))
	}
	for _, in := range t.inputs {
		if err == nil && !used[in.name] {
			err = at.Key("inputs").Key(in.name).Errorf("%s never gets {{%s}}; put it in run, stdin or env", t.name, in.name)
		}
	}
	return err
}

// present lists those of the keys that a mapping has, even with no value.
func present(at yamlfile.Place, keys ...string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return at.Key(key) == at })
}

// commandLine is the tool as the user must see it before it may run.
func (t *tool) commandLine() string {
	if t.Scan != "" {
		return "the scan " + t.Scan
	} else if t.Workflow != "" {
		return "the workflow " + t.Workflow
	}
	quote := func(word string) string {
		word = strings.ReplaceAll(word, "{{"+here+"}}", t.dir)
		if word == "" || strings.ContainsAny(word, " \t\n\"'<") {
			return strconv.Quote(word)
		}
		return word
	}
	var words []string
	for _, name := range sortedKeys(t.Env) {
		words = append(words, quote(name)+"="+quote(t.Env[name]))
	}
	for _, arg := range t.Run {
		words = append(words, quote(arg))
	}
	if t.Stdin != "" {
		words = append(words, "<<<", quote(t.Stdin))
	}
	return strings.Join(words, " ")
}
