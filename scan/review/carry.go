package review

import (
	"slices"
	"strings"

	"canvass/scan/finding"
)

// carryOver adds to a site's new verdict the earlier findings that it left out, of
// those noted under the paths that its file has had. If the verdict makes one anew on a
// nearby line or under another rule, the two are tied, so that the finding keeps its id.
func (a answered) carryOver(claims []finding.Claim) []finding.Claim {
	if a.Notes == nil {
		return claims
	}
	paths := []string{a.site.Path}
	if a.OldPath != nil {
		paths = append(paths, a.OldPath(a.site.Path))
	}
	var missing []note
	known := make([]bool, len(claims)) // whether a note accounts for the claim
	for _, path := range slices.Compact(paths) {
		for _, earlier := range a.Notes.on(a.Scan.Name, path, a.site.Name).about(a.site, a.text) {
			same := func(c finding.Claim) bool { return c.Rule == earlier.Claim.Rule && a.sameLine(c, earlier.Claim) }
			if at := slices.IndexFunc(claims, same); at >= 0 {
				known[at] = true
			} else if a.stands(&earlier.Claim) && !slices.ContainsFunc(missing, func(other note) bool { return same(other.Claim) }) {
				missing = append(missing, earlier)
			}
		}
	}
	for _, earlier := range missing {
		c := earlier.Claim
		c.Earlier, c.NotedIn, c.Restated = true, a.Notes.owner(), 0
		for i := range known {
			if !known[i] && a.restates(claims[i], earlier) {
				known[i], c.Restated = true, i+1
				break
			}
		}
		claims = append(claims, c)
	}
	return claims
}

// stands reports whether a claim's code is still there, and gives it that code's layout.
func (a answered) stands(c *finding.Claim) bool {
	if !hasRule(a.Review, a.site, c.Rule) {
		return false
	}
	if c.Path != "" {
		_, err := finding.New(a.Scan, a.Tools.Tree(), a.site, *c)
		return err == nil
	}
	place, found := c.Place(a.text)
	c.Quote = place.Of(a.text)
	return found
}

func (a answered) sameLine(c, other finding.Claim) bool {
	if c.Removed || c.Path != "" || other.Path != "" {
		c.Rule = other.Rule
		return c.Same(other)
	}
	first, found := c.Place(a.text)
	second, alsoFound := other.Place(a.text)
	return found && alsoFound && first.Overlaps(second)
}

func (a answered) restates(c finding.Claim, earlier note) bool {
	if c.Removed || c.Path != earlier.Claim.Path || c.Within != earlier.Claim.Within {
		return false
	}
	if a.sameLine(c, earlier.Claim) {
		return c.Kind().SameOnLine(earlier.Claim.Kind())
	}
	first, _, _ := strings.Cut(c.Quote, "\n")
	isCopy := c.Occurrence > 1 || hashOf(c.Quote) == hashOf(earlier.Claim.Quote) // a new line may equal an old one
	return !isCopy && slices.Contains(earlier.Near, hashOf(first)) && c.Kind().SameNearby(earlier.Claim.Kind())
}
