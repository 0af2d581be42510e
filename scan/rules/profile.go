package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"canvass/internal/yamlfile"
)

// ProfilePath is where a repository commits its profile.
const ProfilePath = ".canvass/profile.yaml"

// Exposure says how near to outsiders code stands, from 0 to MaxExposure.
const (
	MaxExposure   = 3
	usualExposure = 2
)

// Exposure is what the profile gives the nearest folder around a path, or else a
// middle value. It orders work, and never leaves any out.
func (s *Scan) Exposure(file string) int {
	for at := file; len(s.exposure) > 0; at = path.Dir(at) {
		if level, ok := s.exposure[at]; ok {
			return level
		}
		if at == path.Dir(at) {
			break
		}
	}
	return usualExposure
}

// Profiled returns a copy of the scan with all that a profile can give it. Of the
// additions only the selectors count, and only for rules that ask an agent: so a
// profile adds sites, and can neither take one away nor make a finding.
func (s *Scan) Profiled(brief string, exposure map[string]int, additions []Rule) *Scan {
	wider := *s
	wider.Brief, wider.exposure, wider.Rules = brief, exposure, slices.Clone(s.Rules)
	for _, added := range additions {
		if i := s.ruleIndex(added.ID); i >= 0 && s.Rules[i].Exact == "" && !s.Imported {
			wider.Rules[i].Select = slices.Concat(wider.Rules[i].Select, added.Select)
		}
	}
	return &wider
}

// Addition is more selectors for a rule, as a profile's file has them.
type Addition struct {
	ID     string         `yaml:"id"`
	Select []selectorFile `yaml:"select"`
}

// ReadAdditions checks the selectors as a scan file's are checked.
func ReadAdditions(at yamlfile.Place, list []Addition) (additions []Rule, err error) {
	var c checker
	for i, added := range list {
		if !IsID(added.ID) {
			c.fault(at.Index(i), `selectors need the "id" of the rule that they are for, such as entry-point`)
		}
		rule := Rule{ID: added.ID}
		for j, selector := range added.Select {
			c.selector(at.Index(i).Key("select").Index(j), selector)
			rule.Select = selector.appendTo(rule.Select, nil)
		}
		additions = append(additions, rule)
	}
	return additions, errors.Join(c.faults...)
}

// WriteAdditions writes the items of a list that [ReadAdditions] reads.
func WriteAdditions(additions []Rule) string {
	var w writer
	for _, added := range additions {
		fmt.Fprintf(&w, "  - id: %s\n    select:\n", yamlfile.Quote(added.ID))
		for _, selector := range added.Select {
			w.selector(selector)
		}
	}
	return w.String()
}
