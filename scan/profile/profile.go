// Package profile has one agent work out what each reviewer would otherwise look up
// again: what the program is, who its outsiders are, and where its routes and guards stand.
//
// A profile's file is YAML, in which every key is optional:
//
//	program, outsiders, intended:   [{text, path, quote}, …]
//	routes, guards:                 [{name, path, quote}, …]
//	exposure:                       [{path: FOLDER, level: 0 to 3}, …]
//	rules:                          [{id, select: [as in a scan file]}, …]
//
// It has no way to exclude a file or to change what a rule asks.
package profile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/scan/rules"
	"canvass/secret"
)

// maxBriefBytes bounds what a file may add to every prompt.
const maxBriefBytes = 32 << 10

// Profile describes one repository.
type Profile struct {
	facts
	exposure  []folder
	additions []rules.Rule
}

// facts are the part of a profile that agents are shown.
type facts struct {
	Program, Outsiders, Intended []fact
	Routes, Guards               []fact
}

// fact is a statement, which has Text, or a pointer, which has only a Name from its
// quote and so has no room for a conclusion.
type fact struct {
	Text  string `yaml:"text"`
	Name  string `yaml:"name"`
	Path  string `yaml:"path"`
	Quote string `yaml:"quote"`
}

type folder struct {
	Path  string `yaml:"path"`
	Level *int   `yaml:"level"`
}

type section struct {
	key      string
	list     *[]fact
	pointers bool
}

func (f *facts) sections() []section {
	return []section{
		{"program", &f.Program, false}, {"outsiders", &f.Outsiders, false}, {"intended", &f.Intended, false},
		{"routes", &f.Routes, true}, {"guards", &f.Guards, true},
	}
}

// tidy gives a fact one spelling, so that the way it was typed is no part of a key.
func (f fact) tidy() fact {
	return fact{Text: oneLine(f.Text), Name: oneLine(f.Name), Path: cleanPath(f.Path), Quote: oneLine(f.Quote)}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func cleanPath(typed string) string {
	if typed = strings.TrimSpace(typed); typed == "" {
		return ""
	}
	return path.Clean(strings.TrimLeft(strings.ReplaceAll(typed, `\`, "/"), "/"))
}

func (f folder) check() error {
	switch {
	case f.Level == nil || *f.Level < 0 || *f.Level > rules.MaxExposure:
		return fmt.Errorf(`the exposure of %q needs a "level" from 0 to %d`, f.Path, rules.MaxExposure)
	case f.Path == "":
		return errors.New(`an exposure needs the "path" of a folder; the root is "."`)
	}
	return nil
}

// Parse reads a profile's file. The name is for errors.
func Parse(name string, data []byte) (*Profile, error) {
	var file struct {
		Program   []fact           `yaml:"program"`
		Outsiders []fact           `yaml:"outsiders"`
		Intended  []fact           `yaml:"intended"`
		Routes    []fact           `yaml:"routes"`
		Guards    []fact           `yaml:"guards"`
		Exposure  []folder         `yaml:"exposure"`
		Rules     []rules.Addition `yaml:"rules"`
	}
	at, err := yamlfile.Read(name, data, &file)
	if err != nil {
		return nil, err
	}
	p := &Profile{facts: facts{file.Program, file.Outsiders, file.Intended, file.Routes, file.Guards}}
	for _, s := range p.sections() {
		for i, f := range *s.list {
			(*s.list)[i] = f.tidy()
			if err := s.checkShape(f.tidy()); err != nil {
				return nil, at.Key(s.key).Index(i).Errorf("%w", err)
			}
		}
	}
	if size := len(p.brief()); size > maxBriefBytes {
		return nil, at.Errorf("it would add %d KB to every prompt; shorten it to %d KB", size>>10, maxBriefBytes>>10)
	}
	for i, f := range file.Exposure {
		f.Path = cleanPath(f.Path)
		if err := f.check(); err != nil {
			return nil, at.Key("exposure").Index(i).Errorf("%w", err)
		}
		p.exposure = append(p.exposure, f)
	}
	if p.additions, err = rules.ReadAdditions(at.Key("rules"), file.Rules); err != nil {
		return nil, err
	}
	return p, nil
}

func (s section) checkShape(f fact) error {
	switch {
	case f.Path == "" || f.Quote == "":
		return errors.New(`each item needs its source: the "path" of a file, and a "quote" from it`)
	case s.pointers && (f.Name == "" || f.Text != ""):
		return fmt.Errorf(`an item of %q takes a "name" and no "text": it only says where to look`, s.key)
	case !s.pointers && (f.Text == "" || f.Name != ""):
		return fmt.Errorf(`an item of %q takes a "text" and no "name"`, s.key)
	}
	return nil
}

// YAML writes the profile for people to edit, and for [Parse] to read back.
func (p *Profile) YAML() []byte {
	var text strings.Builder
	text.WriteString("# What canvass tells its reviewers about this repository. Correct it, and commit it.\n" + p.yaml())
	if len(p.exposure) > 0 {
		text.WriteString("exposure: # from 0, out of outsiders' reach, to 3, where their input arrives\n")
	}
	for _, f := range p.exposure {
		fmt.Fprintf(&text, "  - path: %s\n    level: %d\n", yamlfile.Quote(f.Path), *f.Level)
	}
	if len(p.additions) > 0 {
		text.WriteString("rules:\n" + rules.WriteAdditions(p.additions))
	}
	return []byte(text.String())
}

func (f *facts) yaml() string {
	var text strings.Builder
	for _, s := range f.sections() {
		if len(*s.list) > 0 {
			text.WriteString(s.key + ":\n")
		}
		key := "text"
		if s.pointers {
			key = "name"
		}
		for _, item := range *s.list {
			fmt.Fprintf(&text, "  - %s: %s\n    path: %s\n    quote: %s\n",
				key, yamlfile.Quote(cmp.Or(item.Text, item.Name)), yamlfile.Quote(item.Path), yamlfile.Quote(item.Quote))
		}
	}
	return text.String()
}

// Apply returns a copy of the scan that has the profile.
func (p *Profile) Apply(scan *rules.Scan) *rules.Scan {
	exposure := map[string]int{}
	for _, f := range p.exposure {
		exposure[f.Path] = *f.Level
	}
	return scan.Profiled(p.brief(), exposure, p.additions)
}

// brief is what agents are shown: each fact on one line, so that none can pass for a heading
// of a prompt. Quotes only prove the facts, and would double what every agent pays to read.
func (f *facts) brief() string {
	var text strings.Builder
	for _, s := range f.sections() {
		if len(*s.list) > 0 {
			text.WriteString(s.key + ":\n")
		}
		for _, item := range *s.list {
			said := secret.Mask(cmp.Or(item.Text, item.Name)) // a person may have pasted it
			fmt.Fprintf(&text, "- %s: %s\n", yamlfile.Quote(item.Path), yamlfile.Quote(said))
		}
	}
	return text.String()
}
