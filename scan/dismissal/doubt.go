package dismissal

import (
	"slices"

	"canvass/scan/finding"
)

// Doubts lists the findings that no entry or grant tells of, where their function has
// some that tell of no finding. They are settled before [Decisions.Dismiss].
func (d *Decisions) Doubts(grants []Grant, findings []*finding.Finding) (doubts []finding.Doubt) {
	indexes := []Index{d.settled.findings, d.settled.expired}
	if d.change != nil && d.accept { // else the change's own words could sway the verifier
		indexes = append(indexes, d.proposed.findings)
	}
	if !d.barred.Findings {
		indexes = append(indexes, d.indexOf(grants))
	}
	if !slices.ContainsFunc(indexes, func(x Index) bool { return len(x.byPath) > 0 }) { // which spares reading the files
		return nil
	}
	for _, inFile := range finding.ByFile(finding.Filter(findings, (*finding.Finding).Stands)) {
		spare := map[*finding.Finding][]Entry{}
		matched := map[Entry]bool{}
		for _, f := range inFile {
			t := d.target(f.Site, f)
			entries, isKnown := t.all(indexes...), false
			for _, entry := range entries {
				if t.isCoveredBy(entry) || t.isRestatedIn(entry) || t.hasOutgrown(entry) {
					matched[entry], isKnown = true, true
				} else if entry.Within == t.Name && (t.Name != "" || t.isAsItWas(entry)) {
					spare[f] = append(spare[f], entry)
				}
			}
			for _, folded := range f.Folded { // their own entries are not left over for a neighbour
				for _, entry := range entries {
					matched[entry] = matched[entry] || isKnown && d.target(folded.Site, folded).isCoveredBy(entry)
				}
			}
			if isKnown || !f.MayRestate() {
				delete(spare, f)
			}
		}
		for _, f := range inFile {
			doubt := finding.Doubt{Finding: f}
			for _, entry := range slices.DeleteFunc(spare[f], func(entry Entry) bool { return matched[entry] }) {
				doubt.Earlier = append(doubt.Earlier, entry.told())
			}
			if len(doubt.Earlier) > 0 && d.inline(f) == nil {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}
