package rules

import (
	"fmt"
	"slices"

	"canvass/internal/yamlfile"
)

// choices lists the ids that a scan can be narrowed to.
func (s *Scan) choices() []string {
	ids := s.RuleIDs()
	if s.Changes {
		ids = append(ids, ChangeRule)
	}
	if s.Skim != "" {
		ids = append(ids, SkimRule)
	}
	return ids
}

// Only returns copies of the scans with just these rules, less the scans that have
// none of them. With no id, it returns the scans as they are.
func Only(scans []*Scan, ids []string) ([]*Scan, error) {
	if len(ids) == 0 {
		return scans, nil
	}
	var known []string
	var narrowed []*Scan
	for _, s := range scans {
		known = append(known, s.choices()...)
		narrow := *s
		narrow.Rules = slices.DeleteFunc(slices.Clone(s.Rules), func(rule Rule) bool { return !slices.Contains(ids, rule.ID) })
		narrow.Changes = s.Changes && slices.Contains(ids, ChangeRule)
		if !slices.Contains(ids, SkimRule) {
			narrow.Skim = ""
		}
		if len(narrow.choices()) > 0 {
			narrowed = append(narrowed, &narrow)
		}
	}
	slices.Sort(known)
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("unknown rule %q; %s", id, yamlfile.Suggest(id, slices.Compact(known)))
		}
	}
	return narrowed, nil
}
