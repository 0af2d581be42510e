// Package ignore applies git's ignore rules.
//
// A rule is a line of a file. Blank lines and those that start with # are
// none, and spaces at the end are dropped unless a backslash keeps them. A
// leading ! takes a path back in. The last rule that matches decides, deeper
// files before shallower ones, and nothing under an ignored folder comes back.
package ignore

import (
	"slices"
	"strings"
	"sync"
)

type rule struct {
	Pattern
	negated bool
}

func parse(content string, foldCase bool) (rules []rule) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		line, _, _ = strings.Cut(line, "\x00")
		if line = trimSpaces(line); line == "" || line[0] == '#' {
			continue
		}
		text, negated := strings.CutPrefix(line, "!")
		rules = append(rules, rule{NewPattern(text, foldCase), negated})
	}
	return rules
}

func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

// Folder holds the rules in force in one folder. They are read when a path is
// first asked about, so a folder with only tracked files costs nothing. It is
// safe for concurrent use.
type Folder struct {
	parent   *Folder
	path     string // "", or ends in a slash
	read     func() string
	foldCase bool

	once    sync.Once
	rules   []rule
	ignored bool
}

// Outer returns the rules that come from outside the tree, and yield to all
// those inside it. It stands as the parent of the root.
func Outer(read func() string, foldCase bool) *Folder {
	return &Folder{read: read, foldCase: foldCase}
}

// Enter returns the folder at path, which is "" for the root or else ends in a
// slash. read returns its .gitignore, and is nil if there is none.
func (f *Folder) Enter(path string, read func() string) *Folder {
	return &Folder{parent: f, path: path, read: read, foldCase: f.foldCase}
}

// Ignores reports whether an entry of this folder, named by its path from the root, is ignored.
func (f *Folder) Ignores(path string, isFolder bool) bool {
	f.load()
	if f.ignored {
		return true
	}
	for ; f != nil; f = f.parent {
		for i := range slices.Backward(f.rules) {
			if r := &f.rules[i]; r.Match(path[len(f.path):], isFolder) {
				return !r.negated
			}
		}
	}
	return false
}

func (f *Folder) load() {
	f.once.Do(func() {
		if f.path != "" {
			f.ignored = f.parent.Ignores(strings.TrimSuffix(f.path, "/"), true)
		} else if f.parent != nil {
			f.parent.load()
		}
		if f.read != nil && !f.ignored {
			f.rules = parse(f.read(), f.foldCase)
		}
	})
}
