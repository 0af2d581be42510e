package selector

import (
	"path"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/rules"
)

// withoutDefinitions drops the matches in a scan file, whose patterns and questions
// name the very things that rules look for. A rule that applies everywhere, as one
// for secrets does, still applies to a file that does not name it.
func withoutDefinitions(doc *source.Doc, repo rules.Files, matches []match) []match {
	if len(matches) == 0 || !isScanFile(doc, repo) {
		return matches
	}
	return slices.DeleteFunc(matches, func(m match) bool {
		return !m.selector.rule.Everywhere || strings.Contains(doc.Unmasked, m.selector.rule.ID)
	})
}

// isScanFile knows a scan by its folder, or else by its being valid, which no other
// program's settings are: every key must be one of a scan's.
func isScanFile(doc *source.Doc, repo rules.Files) bool {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(doc.Path)) {
		return false
	}
	if strings.HasSuffix("/"+path.Dir(doc.Path), "/"+rules.Folder) || doc.Path == rules.ProfilePath {
		return true
	}
	if !slices.ContainsFunc([]string{"goal", "extend", "select"}, func(key string) bool { return strings.Contains(doc.Unmasked, key) }) {
		return false // which spares parsing most files
	}
	_, err := rules.Parse(doc.Path, []byte(doc.Unmasked), repo)
	return err == nil
}
