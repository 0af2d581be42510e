package flow

import (
	"bytes"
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
	here = "here" // in a command's templates, the skill's folder

	maxArguments = 256 // of a command as it is written, and of a tool's inputs
)

// tool is an entry of the tools.yaml beside a skill. It has one of Run, Scan and Workflow.
type tool struct {
	Run      []template           `yaml:"run"` // a program and its arguments
	Stdin    template             `yaml:"stdin"`
	Env      map[string]template  `yaml:"env"`
	Scan     string               `yaml:"scan"`     // a scan's name or file
	Workflow string               `yaml:"workflow"` // a script or a task plan, whose args are the inputs
	Inputs   map[string]input     `yaml:"inputs"`
	Returns  map[string]valueType `yaml:"returns"` // the JSON object that it prints; without it the result is its text
	ReadOnly bool                 `yaml:"readOnly"`
	Timeout  time.Duration        `yaml:"timeout"`

	name, dir string
}

// input is written as a type, with "?" after it if it may be left out.
type input struct {
	kind     valueType
	optional bool
}

func (in *input) UnmarshalText(text []byte) error {
	text, in.optional = bytes.CutSuffix(text, []byte("?"))
	return in.kind.UnmarshalText(text)
}

func loadTools(dir, text string) (map[string]*tool, error) {
	tools := map[string]*tool{}
	top, err := yamlfile.Read(filepath.Join(dir, toolsFile), []byte(text), &tools)
	if err != nil {
		return nil, err
	}
	for _, name := range top.Keys() {
		t := cmp.Or(tools[name], &tool{}) // one with no value is refused below
		t.name, t.dir = name, dir
		for _, check := range []func(yamlfile.Place) error{t.checkForm, t.checkTypes, t.checkCommand} {
			if err := check(top.Key(name)); err != nil {
				return nil, err
			}
		}
		if t.Scan != "" {
			t.ReadOnly, t.Returns = true, map[string]valueType{"run": textType, "complete": yesNoType, "findings": listType}
		}
	}
	return tools, nil
}

func (t *tool) checkForm(at yamlfile.Place) error {
	switch {
	case len(present(at, "run", "scan", "workflow")) != 1 || len(t.Run)+len(t.Scan)+len(t.Workflow) == 0:
		return at.Errorf("the tool %s needs exactly one of run, scan and workflow", t.name)
	case t.Run == nil && len(present(at, "stdin", "env")) > 0:
		return at.Errorf("only a tool that has run takes stdin and env")
	case t.Timeout < 0:
		return at.Key("timeout").Errorf("a timeout cannot be negative")
	case max(len(t.Run), len(t.Inputs)) > maxArguments:
		return at.Errorf("a tool can have %d arguments and inputs at most; pass many as one list", maxArguments)
	case t.Scan != "" && t.Returns != nil:
		return at.Key("returns").Errorf("a scan always returns run, complete and findings; leave out returns")
	case len(t.Run) == 1 && strings.Contains(string(t.Run[0]), " ") && !slices.Contains(t.Run[0].paths(), here):
		return at.Key("run").Errorf("no shell splits a command; write it as a list, such as [git, push]")
	}
	return nil
}

func (t *tool) checkTypes(at yamlfile.Place) error {
	for _, name := range sortedKeys(t.Inputs) {
		at := at.Key("inputs").Key(name)
		switch kind := t.Inputs[name].kind; {
		case kind == "":
			return at.Errorf("%s needs a type, such as text", name)
		case name == here:
			return at.Errorf("{{here}} is the skill's folder; give the input another name")
		case kind == secretType && t.Run == nil:
			return at.Errorf("a scan or a workflow cannot take a secret, since its inputs are stored and reach prompts")
		case t.Scan != "" && (kind != textType || name != "path" && name != "base"):
			return at.Errorf("a scan's inputs are path and base, both text")
		}
		if err := checkName(name, at); err != nil {
			return err
		}
	}
	for _, name := range sortedKeys(t.Returns) {
		at := at.Key("returns").Key(name)
		switch t.Returns[name] {
		case "":
			return at.Errorf("%s needs a type, such as text", name)
		case secretType:
			return at.Errorf("a tool cannot return a secret, since results are stored")
		}
	}
	return nil
}

// checkCommand sees to it that a command gets each of its inputs, and only as data.
func (t *tool) checkCommand(at yamlfile.Place) error {
	type slot struct {
		text       template
		at         yamlfile.Place
		isArgument bool
		isCode     bool
	}
	var slots []slot
	var run []string
	for i, arg := range t.Run {
		run = append(run, string(arg))
		slots = append(slots, slot{arg, at.Key("run").Index(i), true, isCode(run, i)})
	}
	slots = append(slots, slot{t.Stdin, at.Key("stdin"), false, stdinIsCode(run)})
	for _, name := range sortedKeys(t.Env) {
		slots = append(slots, slot{text: t.Env[name], at: at.Key("env").Key(name)})
	}
	unused := maps.Clone(t.Inputs)
	for i, s := range slots {
		for _, name := range s.text.paths() {
			delete(unused, name)
			switch in, declared := t.Inputs[name]; {
			case name == here:
			case !declared:
				return s.at.Errorf("%s has no input %q; %s", t.name, name, yamlfile.Suggest(name, append(sortedKeys(t.Inputs), here)))
			case s.isArgument && in.kind == secretType:
				return s.at.Errorf("{{%s}} is a secret, and anyone can list a process's arguments; pass it by stdin or env", name)
			case i == 0:
				return s.at.Errorf("{{%s}} cannot choose the program", name)
			case s.isCode:
				return s.at.Errorf("{{%s}} %s", name, readAsCode)
			}
		}
	}
	if names := sortedKeys(unused); t.Run != nil && len(names) > 0 {
		return at.Key("inputs").Key(names[0]).Errorf("%s never gets {{%s}}; put it in run, stdin or env", t.name, names[0])
	}
	return nil
}

// programs are the command's own program, unless that is the system's, and the script that it hands to an interpreter.
func (t *tool) programs(root string) (files []string) {
	var run []string
	for _, arg := range t.Run {
		run = append(run, strings.ReplaceAll(string(arg), "{{"+here+"}}", t.dir))
	}
	add := func(dir, file string) {
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		files = append(files, filepath.Clean(file))
	}
	if filepath.Base(run[0]) != run[0] && !filepath.IsAbs(string(t.Run[0])) {
		add(t.dir, run[0])
	}
	for at, arg := range run {
		if code, inline := codeOf(run, at); codeFlags(arg) != "" && !inline && code < len(run) {
			add(root, run[code])
		}
	}
	return files
}

// commandLine is the tool as the user must see it before it may run.
func (t *tool) commandLine() string {
	if t.Scan != "" {
		return "the scan " + t.Scan
	} else if t.Workflow != "" {
		return "the workflow " + t.Workflow
	}
	quote := func(text template) string {
		word := strings.ReplaceAll(string(text), "{{"+here+"}}", t.dir)
		if word == "" || strings.ContainsAny(word, " \t\n\"'<") {
			return strconv.Quote(word)
		}
		return word
	}
	var words []string
	for _, name := range sortedKeys(t.Env) {
		words = append(words, quote(template(name))+"="+quote(t.Env[name]))
	}
	for _, arg := range t.Run {
		words = append(words, quote(arg))
	}
	if t.Stdin != "" {
		words = append(words, "<<<", quote(t.Stdin))
	}
	return strings.Join(words, " ")
}
