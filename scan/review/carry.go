package review

import (
	"cmp"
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
	known := make([]bool, len(claims)) // whether a note accounts for the claim
	missing := a.leftOut(claims, known)
	for m, earlier := range missing {
		missing[m].Claim.Earlier, missing[m].Claim.NotedIn, missing[m].Claim.Restated = true, a.Notes.owner(), 0
		for i := range known {
			if !known[i] && a.restates(claims[i], earlier) {
				known[i], missing[m].Claim.Restated = true, i+1
				break
			}
		}
	}
	for _, earlier := range missing {
		if earlier.Claim.Restated > 0 || a.stillLeadsTo(earlier, claims, known) {
			claims = append(claims, earlier.Claim)
		}
	}
	return claims
}

// leftOut returns the notes whose code stands and that no claim repeats, and marks the claims that repeat one.
func (a answered) leftOut(claims []finding.Claim, known []bool) (missing []note) {
	paths := []string{a.site.Path}
	if a.Change != nil {
		paths = append(paths, a.Change.OldPath(a.site.Path))
	}
	var own, others []note
	for _, path := range slices.Compact(paths) {
		own = append(own, a.Notes.on(a.Scan.Name, path, a.site.Name).about(a.site, a.text)...)
		others = append(others, a.Notes.beside(a.Scan.Name, path, a.site.Name, claims)...)
	}
	for _, earlier := range append(own, others...) {
		same := func(c finding.Claim) bool { return c.Rule == earlier.Claim.Rule && a.sameLine(c, earlier.Claim) }
		if at := slices.IndexFunc(claims, same); at >= 0 {
			known[at] = true
		} else if !slices.ContainsFunc(missing, func(other note) bool { return same(other.Claim) }) && a.stands(&earlier.Claim) {
			missing = append(missing, earlier)
		}
	}
	return missing
}

// stillLeadsTo reports whether the site may be a way in to an earlier finding. Once it has been
// edited, that takes a claim in the finding's function which no note accounts for. The verifier
// then sees both, and says whether they are one.
func (a answered) stillLeadsTo(earlier note, claims []finding.Claim, known []bool) bool {
	if earlier.Code == "" || earlier.Code == a.site.Code() {
		return true
	}
	for i := range known {
		if !known[i] && earlier.Within == a.site.Name && earlier.isBeside(claims[i]) {
			return true
		}
	}
	return false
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
	if c.Removed || !earlier.isBeside(c) {
		return false
	}
	if a.sameLine(c, earlier.Claim) {
		return c.Kind().SameOnLine(earlier.Claim.Kind())
	}
	first, _, _ := strings.Cut(c.Quote, "\n")
	isCopy := c.Occurrence > 1 || hashOf(c.Quote) == hashOf(earlier.Claim.Quote) // a new line may equal an old one
	kind := c.Kind()
	kind.Within = cmp.Or(c.Within, a.site.Name)
	return !isCopy && slices.Contains(earlier.Near, hashOf(first)) && kind.SameNearby(earlier.Claim.Kind())
}
