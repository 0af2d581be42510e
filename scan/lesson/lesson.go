// Package lesson holds what people have taught about kinds of findings that are
// harmless. Only the verifier is told, so a new lesson re-runs no map.
//
// A lessons file is YAML:
//
//	version: 1
//	lessons:
//	  - text: TEXT           what makes such a finding harmless
//	    rule: ID             the rule that it is for; all if left out
//	    glob: GLOB or […]    the files that it is for; all if left out
//	    until: DATE          the last day on which it applies
//	    author, date         for readers
package lesson

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/secret"
	"canvass/selectq"
)

// FileName is the name of a lessons file, and Path is where a repository keeps its own.
const (
	FileName = "lessons.yaml"
	Path     = ".canvass/" + FileName
)

// Version is the version of that file.
const Version = 1

// maxTextBytes keeps a lesson from crowding out the code that it is about.
const maxTextBytes = 2000

// Lesson says what makes the findings of a rule harmless in some files.
type Lesson struct {
	Text   string        `yaml:"text"`
	Rule   string        `yaml:"rule"`
	Glob   []string      `yaml:"glob"`
	Until  yamlfile.Date `yaml:"until"`
	Author string        `yaml:"author"`
	Date   yamlfile.Date `yaml:"date"`

	files *selectq.Globs
}

// Checked returns the lesson ready for use, or says what is wrong with it.
func (l Lesson) Checked() (_ Lesson, err error) {
	l.Text, l.Rule = strings.TrimSpace(l.Text), strings.TrimSpace(l.Rule)
	switch {
	case l.Text == "":
		return l, errors.New(`a lesson needs a "text" that says what makes such findings harmless`)
	case strings.ContainsFunc(l.Rule, func(r rune) bool { return r <= ' ' || r > '~' || r == ',' }):
		return l, fmt.Errorf("%q is no rule's id; give one id, as a report shows it", l.Rule)
	case len(l.Text) > maxTextBytes:
		return l, fmt.Errorf("a lesson's text may have %d bytes; shorten it, or make two lessons", maxTextBytes)
	}
	l.files, err = selectq.CompileGlobs(l.Glob...)
	return l, err
}

// Covers reports whether the lesson is for a finding of that rule in that file.
func (l Lesson) Covers(rule, path string) bool {
	return (l.Rule == "" || strings.EqualFold(l.Rule, rule)) && l.files.Match(path)
}

// Same reports whether two lessons say the same of the same findings, for as long.
func (l Lesson) Same(other Lesson) bool {
	return l.Text == other.Text && l.Rule == other.Rule && l.Until == other.Until && slices.Equal(l.Glob, other.Glob)
}

// List is the lessons of one file or of several.
type List []Lesson

// Read reads a lessons file, which may be missing.
func Read(name string, read func(string) ([]byte, error)) (List, error) {
	data, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Version int  `yaml:"version"`
		Lessons List `yaml:"lessons"`
	}
	at, err := yamlfile.Read(name, data, &file)
	if file.Version > Version { // which explains any key that is unknown
		return nil, fmt.Errorf("%s was written by a newer canvass (version %d); upgrade to read it", name, file.Version)
	} else if err != nil {
		return nil, err
	}
	for i, l := range file.Lessons {
		if file.Lessons[i], err = l.Checked(); err != nil {
			return nil, at.Key("lessons").Index(i).Errorf("%w", err)
		}
	}
	return file.Lessons, nil
}

// For returns the texts that apply today to a finding. They are sorted, so that
// the order of a file is no part of a cache key.
func (list List) For(rule, path string) (texts []string) {
	for _, l := range list {
		if l.Covers(rule, path) && !l.Until.Passed() {
			texts = append(texts, secret.Mask(l.Text))
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
