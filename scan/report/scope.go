package report

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Scope says what a scan was limited to.
type Scope struct {
	Path string `json:"path,omitempty"` // a subfolder or file
	Rev  string `json:"rev,omitempty"`  // the commit that was scanned in place of the work tree
	Base string `json:"base,omitempty"` // the commit that the change is measured from
	Part string `json:"part,omitempty"` // I/N

	// A scan that has any of these, each sorted, is narrowed and never whole.
	Paths   []string `json:"paths,omitempty"` // several, in place of Path
	Rules   []string `json:"rules,omitempty"`
	Exclude []string `json:"exclude,omitempty"`

	// Filter says which findings a [Filter] has kept. No stored report has it.
	Filter string `json:"filter,omitempty"`
}

// Narrowing says how the scan was narrowed, or is "" if it was not.
func (s Scope) Narrowing() string {
	return join("; ", prefixed("only in ", strings.Join(s.Paths, ", ")), prefixed("only for ", strings.Join(s.Rules, ", ")), prefixed("without ", strings.Join(s.Exclude, ", ")))
}

// narrowingID is the same only for scans that were narrowed alike, and "" for none.
func (s Scope) narrowingID() string {
	if s.Narrowing() == "" {
		return ""
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", s.Paths, s.Rules, s.Exclude))
	return fmt.Sprintf("%x", digest[:6])
}

// Partial says what a filtered report, or that of one part or of a narrowed scan, lacks.
// It is "" for any other.
func (s Scope) Partial() string {
	part, narrowed := prefixed("This report is partial: it has only the findings ", s.Filter), ""
	if s.Part != "" {
		part = "This report is partial: it is of part " + s.Part + " alone. The same scan without --part, over the parts' caches, gives the whole."
	}
	if how := s.Narrowing(); how != "" {
		narrowed = "This scan was narrowed (" + how + "), and says nothing of the rest."
	}
	return join(" ", narrowed, part)
}
