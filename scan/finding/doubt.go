package finding

import (
	"slices"

	"canvass/scan/report"
)

// Doubt is a finding with the earlier ones that it may tell of again, in other words on another line.
type Doubt struct {
	*Finding
	Earlier []Kind
	Unpaid  bool // only the cache is asked, since the finding is out of scope
}

// MayRestate reports whether it is worth asking if the finding is an earlier one. Only
// a mapping agent chooses a finding's line and words.
func (f *Finding) MayRestate() bool {
	return len(f.Ways) > 0 && f.Status == report.Confirmed && !f.Removed
}

// Restates reports whether a verifier has said that the finding is that earlier one.
func (f *Finding) Restates(earlier Kind) bool { return slices.Contains(f.Restated, earlier) }
