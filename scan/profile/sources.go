package profile

import (
	"fmt"
	"slices"
	"strings"

	"canvass/internal/words"
	"canvass/internal/yamlfile"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/secret"
)

// standsIn reports whether the fact's quote is in its file. White space is not compared.
func (f fact) standsIn(tree *source.Tree) bool {
	doc, err := tree.Doc(f.Path)
	if err != nil {
		return false
	}
	text := source.Squeeze(oneLine(doc.Text(1, doc.Lines())))
	return strings.Contains(text, source.Squeeze(f.Quote)) || strings.Contains(text, source.Squeeze(secret.Mask(f.Quote)))
}

// missingFrom lists the facts whose sources a tree lacks.
func (p *Profile) missingFrom(tree *source.Tree) (missing []fact) {
	for _, s := range p.sections() {
		for _, f := range *s.list {
			if !f.standsIn(tree) {
				missing = append(missing, f)
			}
		}
	}
	return missing
}

// Remarks says what in the profile no longer fits the code or the scans. It is used
// as it is even so, since to drop a line would have every shard reviewed again.
func (p *Profile) Remarks(tree *source.Tree, scans []*rules.Scan) (remarks []string) {
	if missing := p.missingFrom(tree); len(missing) > 0 {
		remarks = append(remarks, fmt.Sprintf("The code no longer has %s of the profile, the first in %s. `canvass profile` makes it anew, and then every site is reviewed again.",
			words.Count(len(missing), "quote"), missing[0].Path))
	}
	var ids []string
	for _, scan := range scans {
		for _, rule := range scan.Rules {
			ids = append(ids, rule.ID)
		}
	}
	for _, added := range p.additions {
		// An id that is like none of these is another scan's.
		if meant := yamlfile.Nearest(added.ID, ids); meant != "" && !slices.Contains(ids, added.ID) {
			remarks = append(remarks, fmt.Sprintf("The profile's selectors for %q were not used, as no rule has that id. Did you mean %q?", added.ID, meant))
		}
	}
	return remarks
}
