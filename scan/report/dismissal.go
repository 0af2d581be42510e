package report

import (
	"fmt"
	"slices"
	"strings"
)

// Dismissal is a person's decision that a finding may stand.
type Dismissal struct {
	Reason string        `json:"reason"`
	Kind   DismissalKind `json:"kind,omitempty"`
	Author string        `json:"author,omitempty"`
	Inline bool          `json:"inline,omitempty"` // a canvass:ignore comment
	Reply  bool          `json:"reply,omitempty"`  // on a pull request

	// Date is the day of the decision, and Until the last day on which it holds, as in 2027-03-31.
	Date  string `json:"date,omitempty"`
	Until string `json:"until,omitempty"`

	// Expired marks a dismissal that has lapsed by its date, and not by a change of code.
	Expired bool `json:"expired,omitempty"`

	// ByChange marks a dismissal that the change under review itself adds.
	// Unless it is Accepted, the finding still fails the gate.
	ByChange bool `json:"byChange,omitempty"`
	Accepted bool `json:"accepted,omitempty"`
}

// Holds reports whether there is a dismissal, and it awaits no approval. It may be nil.
func (d *Dismissal) Holds() bool { return d != nil && (!d.ByChange || d.Accepted) }

// DismissalKind says on what ground a finding may stand, or with "" does not say.
type DismissalKind string

// The kinds of dismissal.
const (
	FalsePositive DismissalKind = "false-positive"
	AcceptedRisk  DismissalKind = "accepted-risk"
	TestCode      DismissalKind = "test-code"
)

// UnmarshalText also takes capitals, and a space or an underscore for the hyphen.
func (k *DismissalKind) UnmarshalText(text []byte) error {
	*k = DismissalKind(strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(strings.TrimSpace(string(text)))))
	if !slices.Contains([]DismissalKind{"", FalsePositive, AcceptedRisk, TestCode}, *k) {
		return fmt.Errorf("%q is no kind of dismissal; use %s, %s or %s", text, FalsePositive, AcceptedRisk, TestCode)
	}
	return nil
}

// Anchor is what a dismissal of a finding is tied to. See package dismissal.
type Anchor struct {
	Rule  string `json:"rule"`           // before any verifier corrected it
	Site  string `json:"site,omitempty"` // its name
	Code  string `json:"code"`           // its digest
	Twins int    `json:"twins,omitempty"`

	// Column and Bytes are given for a site in which something is masked.
	Column int `json:"column,omitempty"`
	Bytes  int `json:"bytes,omitempty"`
}

// String is the reason, with all else that is known of the decision.
func (d *Dismissal) String() string {
	if d.Inline {
		return join(" ", d.Reason, "(canvass:ignore)")
	}
	name, _, _ := strings.Cut(d.Author, " <")
	about := join(", ", string(d.Kind), name, d.Date)
	if !d.Expired {
		about = join(", ", about, prefixed("until ", d.Until))
	}
	if about == "" {
		return d.Reason
	}
	return join(" ", d.Reason, "("+about+")")
}

// Lapse says why a dismissal no longer holds, and what it was.
func (d *Dismissal) Lapse() string {
	if d.Expired {
		return "it was dismissed until " + d.Until + prefixed(" as: ", d.String())
	}
	return "its code has changed since it was dismissed" + prefixed(" as: ", d.String())
}

const lapsed = "Dismissal lapsed"

func lapseText(f *Finding) string {
	if f.Lapsed == nil {
		return ""
	}
	return lapsed + ": " + f.Lapsed.Lapse()
}
