package rules

// A selector may name a language in place of globs, and a kind of secret in place
// of a pattern. Both come from the tables that the rest of canvass goes by: so a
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
