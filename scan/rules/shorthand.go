package rules

// A selector may name a language in place of globs, and a function or a kind of secret
// in place of a pattern. Languages and secrets come from the tables that the rest of canvass goes by: so a
// rule covers the files that a report counts, and what it finds is masked.

import (
	"slices"

	"canvass/secret"
	"canvass/shard/outline"
)

// withLanguages returns the globs, and after them those of the languages.
func withLanguages(globs Globs, names []string) Globs {
	globs = slices.Clone(globs)
	for _, name := range names {
		for _, glob := range outline.Globs(name) {
			if !slices.Contains(globs, glob) {
				globs = append(globs, glob)
			}
		}
	}
	return slices.Clip(globs)
}

// functionPattern matches the line that starts a function whose whole name, in any
// case and after any underscores, matches a pattern. It goes by the line alone, so
// that a file which only calls the function need not be outlined.
func functionPattern(name string) string {
	const (
		keyword   = `\b(?:def|func|fn|fun|function|sub) +(?:\([^)]*\) *|self\.)?`
		modifier  = `^\s*(?:public|private|protected|internal|static|async|override)\s(?:[^=(;]*[\s*&])?`
		margin    = `^(?:\w+[ *:]+){0,5}`
		arguments = `[?!]? *(?:$|[(<\[](?:[^;]*$|.*(?:\{|=>))|= *(?:async|function|\(.*=>|\($))`
	)
	name = `_*(?i:` + name + `)`
	return `(?:` + keyword + `|` + modifier + `|` + margin + `)` + name + arguments + `|^\s+` + name + `\([^()]*\)(?::.*)? \{$`
}

// secretPattern returns "" for an unknown kind.
func secretPattern(id string) string {
	for _, kind := range secret.Kinds() {
		if kind.ID == id {
			return kind.Pattern
		}
	}
	return ""
}

func secretKinds() []string {
	var ids []string
	for _, kind := range secret.Kinds() {
		ids = append(ids, kind.ID)
	}
	return ids
}
