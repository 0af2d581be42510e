package compare

import (
	"path"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/finding"
	"canvass/scan/site"
)

// addsCall reports whether the change gives code of a site's name more calls of a finding's function than
// led to it at the base, as a new overload does, or a new route in the function that lists them all.
func (c *Change) addsCall(s *site.Site, f *finding.Finding, atBase []*finding.Finding) bool {
	file := c.File(s.Path)
	if s.Name == "" || f.Within == "" || file == nil || file.Before == nil || !file.Adds(s.Line, s.EndLine) {
		return false
	}
	count := func(doc *source.Doc, findings ...*finding.Finding) (calls int) {
		counted := map[[2]int]bool{}
		for _, one := range findings {
			for _, way := range one.Ways {
				if way.Bytes > 0 && way.Path == doc.Path && way.Name == s.Name && !counted[way.Block] {
					counted[way.Block], calls = true, calls+max(1, callsOf(f, doc, way.Block))
				}
			}
		}
		return calls
	}
	before := count(file.Before, atBase...)
	return before > 0 && count(file.After, f) > before
}

// callsOf counts the calls of a finding's function in some lines. A qualifier must
// name its type, file or folder, since `subprocess.run` is no call of a helper named run.
func callsOf(f *finding.Finding, doc *source.Doc, lines [2]int) (calls int) {
	owners := append(source.Words(f.Within+" "+path.Base(f.Path)+" "+path.Base(path.Dir(f.Path))), "self", "this", "$this")
	for _, written := range tools.Calls(doc, f.Function(), lines[0], lines[1]) {
		if len(written) == 1 || slices.ContainsFunc(owners, func(owner string) bool { return strings.EqualFold(owner, written[len(written)-2]) }) {
			calls++
		}
	}
	return calls
}
