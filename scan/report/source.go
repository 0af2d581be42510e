package report

import "canvass/internal/words"

// Source counts the bytes of the source that is not excluded: Bytes = Reviewed + Skimmed + Unread.
type Source struct {
	Bytes    int64 `json:"bytes"`
	Reviewed int64 `json:"reviewed"`
	Skimmed  int64 `json:"skimmed"`
	Unread   int64 `json:"unread"`

	// Skim is empty if none would serve: all that it would read is a site, no pattern picks
	// what agents review, or only some rules were asked for.
	Skim SkimState `json:"skim,omitempty"`

	// SmallSites were rated 0, and so reviewed by the skim's SmallModel.
	SmallSites int    `json:"smallSites,omitempty"`
	SmallModel string `json:"smallModel,omitempty"`

	// Security is set if the scan that lacks a skim looks for vulnerabilities.
	Security bool `json:"security,omitempty"`

	// Note is what the other formats say of a missing skim. It is filled in when JSON is written.
	Note string `json:"note,omitempty"`
}

// SkimState says whether a scan had a skim.
type SkimState string

// The states.
const (
	SkimOn   SkimState = "on"
	SkimOff  SkimState = "off"
	SkimNone SkimState = "none" // no scan asks for one
)

// Text says how much of the source was read, and how closely.
func (s Source) Text() string {
	if s.Bytes == 0 {
		return ""
	}
	part := func(bytes int64, how string) string {
		if bytes == 0 {
			return ""
		}
		return Share{Bytes: s.Bytes, SiteBytes: bytes}.percent() + " " + how
	}
	text := words.Size(s.Bytes) + ": " + join(", ", part(s.Reviewed, "reviewed"), part(s.Skimmed, "skimmed"), part(s.Unread, "unread"))
	if s.SmallSites > 0 {
		text += "; " + s.SmallModel + " reviewed " + words.Count(s.SmallSites, "site") + " rated 0"
	}
	return text
}

// Warning says what a scan with no skim leaves out, and how to get one.
func (s Source) Warning() string {
	warning := "No skim ran. "
	if s.Security {
		warning += "In real projects, about half of the known vulnerabilities lie outside the sites that selectors pick. "
	}
	switch {
	case s.Unread == 0:
	case s.Skim == SkimOff:
		return warning + "Give --skim on to have a small model read the rest."
	case s.Skim == SkimNone:
		return warning + `Say in the scan's file, under "skim", what deserves a review, and give --skim on to have a small model read the rest.`
	}
	return ""
}
