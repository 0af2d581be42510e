// Package report holds a scan's outcome and writes it, one file a format.
//
// Paths, quotes and prose come from the scanned repository or from a model, so
// every format writes them as inert text. Secrets were masked long before.
package report

import (
	"slices"
	"strings"
	"time"

	"canvass/scan/rules"
)

// Version is the version of the JSON form, which is also the stored form.
const Version = 1

// Report is everything that any format shows.
type Report struct {
	Version int `json:"version"`

	// Complete: no site is unreviewed and no finding unverified.
	// Whole: complete, and nothing was left out of scope.
	Complete bool `json:"complete"`
	Whole    bool `json:"whole"`

	Summary   string    `json:"summary,omitempty"`
	Findings  []Finding `json:"findings"` // most important first
	Refuted   []Finding `json:"refuted"`
	Intended  []Finding `json:"intended"` // true, and by design
	Dismissed []Finding `json:"dismissed"`
	Fixed     []Finding `json:"fixed,omitempty"` // stood at the base, or else at the last scan, and is gone
	Chains    []Chain   `json:"chains"`
	Coverage  Coverage  `json:"coverage"`
	Usage     Spending  `json:"usage"`

	// Notices say why a run stopped or fell short, and how to mend that.
	Notices []string `json:"notices,omitempty"`

	Gate  Gate     `json:"gate"`
	Scope Scope    `json:"scope"`
	Scans []string `json:"scans"`
	Rules []Rule   `json:"rules"` // every rule that ran, sorted by scan and id
	Run   Run      `json:"run"`
}

// Lists returns every list of findings, for a caller that replaces them.
func (r *Report) Lists() []*[]Finding {
	return []*[]Finding{&r.Findings, &r.Dismissed, &r.Intended, &r.Refuted, &r.Fixed}
}

// All returns the findings in the scanned code, whatever came of them: the open ones first.
func (r *Report) All() []Finding {
	return slices.Concat(r.Findings, r.Dismissed, r.Intended, r.Refuted)
}

// Folded lists the findings that those of [Report.All] have as their SameCause.
func (r *Report) Folded() (folded []Finding) {
	for _, f := range r.All() {
		folded = append(folded, f.SameCause...)
	}
	return folded
}

// Status says how far a finding has been checked.
type Status string

// The statuses. Refuted and intended findings are only ever in their own lists.
const (
	Confirmed  Status = "confirmed"
	Unverified Status = "unverified"
	Exact      Status = "exact"
	Refuted    Status = "refuted"
	Intended   Status = "intended"
)

// Finding is one problem, anchored in code.
type Finding struct {
	ID       string         `json:"id"`
	Scan     string         `json:"scan"`
	Rule     string         `json:"rule"`
	Severity rules.Severity `json:"severity"`
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Path     string         `json:"path"`
	Line     int            `json:"line"`
	EndLine  int            `json:"endLine"`
	Quote    string         `json:"quote"`
	Status   Status         `json:"status"`

	// New is false for a finding that stands at the base too. With no base,
	// every finding is new.
	New bool `json:"new"`

	// State is against the earlier scans of the repository and branch, whatever the base.
	// ReopenedAt is when it last came back.
	State      State     `json:"state,omitempty"`
	FirstSeen  time.Time `json:"firstSeen,omitzero"`
	ReopenedAt time.Time `json:"reopenedAt,omitzero"`
	FixedAt    time.Time `json:"fixedAt,omitzero"`

	// RoseFrom is the severity at the base of a finding that is new only in that
	// it has risen to the gate's threshold.
	RoseFrom rules.Severity `json:"roseFrom,omitempty"`

	// Removed marks a quote that the change deleted; Line is the nearest one left.
	// With OfFile, the quote instead tells of a new name, mode or link target.
	Removed bool `json:"removed,omitempty"`
	OfFile  bool `json:"ofFile,omitempty"`

	// Within names the enclosing function or block, if it has a name.
	Within string `json:"within,omitempty"`

	// Tool names the scanner whose alert this is, or several with commas between.
	Tool string `json:"tool,omitempty"`

	// Reason is the verifier's, or why there was no verifier's answer.
	Reason string `json:"reason,omitempty"`

	// CWE is the finding's own, if its agent gave one; otherwise its rule's applies.
	CWE int `json:"cwe,omitempty"`

	// Trace leads from the input to the effect, and WaysIn are the sites whose
	// review led to the finding, which may itself stand in none of them.
	Trace  []Step  `json:"trace,omitempty"`
	WaysIn []WayIn `json:"waysIn,omitempty"`

	// Suggestion replaces the whole of the lines from Line to EndLine. It is as the
	// agent gave it, and may lack their indentation.
	Suggestion string `json:"suggestion,omitempty"`

	// Source is where the repository says that an intended finding is by design.
	Source *Step `json:"source,omitempty"`

	// Lapsed is a dismissal that covered the finding until its code changed or it expired.
	Lapsed *Dismissal `json:"lapsed,omitempty"`

	// Lessons are those that the verifier was told when it refuted the finding.
	Lessons []string `json:"lessons,omitempty"`

	// DuplicateOf is the id of a finding with the same cause.
	DuplicateOf string `json:"duplicateOf,omitempty"`

	// SameCause are the findings that a verifier took for this one. No list of the report has them.
	SameCause []Finding `json:"sameCause,omitempty"`

	Dismissal *Dismissal `json:"dismissal,omitempty"`
	Anchor    *Anchor    `json:"anchor,omitempty"`
	Frame     Frame      `json:"frame"`

	// LineHash is GitHub's fingerprint of Line, from [LineHashes].
	LineHash string `json:"lineHash,omitempty"`
}

// Step is a quote that canvass has found in the code.
type Step struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
	Note  string `json:"note"`
}

// WayIn is a site that leads to a finding.
type WayIn struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Within string `json:"within,omitempty"`
	New    bool   `json:"new,omitempty"` // the change under review opens it
}

// Frame is the code around a finding. Long lines are already cut.
type Frame struct {
	Line  int      `json:"line"` // of Lines[0]
	Lines []string `json:"lines"`
}

// Chain is several findings that together do more than each alone.
type Chain struct {
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Severity rules.Severity `json:"severity"`
	Findings []string       `json:"findings"` // ids, in the order of the attack
}

// Coverage accounts for every site and file:
// Sites = Reviewed + Cached + OutOfScope + len(Unreviewed).
type Coverage struct {
	Files      int     `json:"files"`
	Sites      int     `json:"sites"`
	Reviewed   int     `json:"reviewed"`
	Cached     int     `json:"cached"`
	OutOfScope int     `json:"outOfScope"`
	Unreviewed []Place `json:"unreviewed"` // riskiest first
	Skipped    []Place `json:"skipped"`

	// Source accounts for every byte, and Unrated are the files that the skim did not finish.
	Source  Source  `json:"source"`
	Unrated []Place `json:"unrated,omitempty"`

	// Alerts is nil unless the scan imported some file.
	Alerts *Alerts `json:"alerts,omitempty"`

	// Waived are the sites that a person excused from review. Sites leaves them out.
	Waived []Place `json:"waived,omitempty"`

	// With a base, ChangedNotReviewed are the changed files that were not reviewed, or
	// not all of them, and BeyondReach the sites out of scope that depend on the change.
	ChangedNotReviewed []Place `json:"changedNotReviewed,omitzero"`
	BeyondReach        []Place `json:"beyondReach,omitempty"`

	// Languages and Folders (top folders; "." for the root's own files) show
	// the blind spots, largest first.
	Languages []Share `json:"languages"`
	Folders   []Share `json:"folders"`
}

// Place is a site or a file that was not looked at, and why.
type Place struct {
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
	Rating *int   `json:"rating,omitempty"` // the skim's
}

// Share is how much of some source code lies inside sites.
type Share struct {
	Name       string `json:"name"`
	Files      int    `json:"files"`
	Bytes      int64  `json:"bytes"`
	SiteBytes  int64  `json:"siteBytes"`
	Sites      int    `json:"sites"`
	Unreviewed int    `json:"unreviewed"`
	Findings   int    `json:"findings"`

	// NoRule marks a language that has source, but no rule written for it.
	NoRule bool `json:"noRule,omitempty"`
}

// Spending is what this run spent; cached results cost nothing.
type Spending struct {
	Agents       int      `json:"agents"`
	InputTokens  int64    `json:"inputTokens"`
	OutputTokens int64    `json:"outputTokens"`
	USD          *float64 `json:"usd"` // nil when it is not known

	// Unreported counts the agents whose usage is not known, and so is
	// missing from the figures above.
	Unreported int `json:"unreported,omitempty"`
}

// Plus adds two runs' usage. If the cost of either is unknown, so is that of both.
func (u Spending) Plus(other Spending) Spending {
	sum := Spending{u.Agents + other.Agents, u.InputTokens + other.InputTokens, u.OutputTokens + other.OutputTokens, nil, u.Unreported + other.Unreported}
	if u.USD != nil && other.USD != nil {
		sum.USD = new(*u.USD + *other.USD)
	}
	return sum
}

// Gate is the decision on the findings.
type Gate struct {
	FailOn  rules.Severity `json:"failOn"`
	Failing []string       `json:"failing"` // ids of the findings that fail it

	// These say what a policy does not let count.
	NoDismissals bool `json:"noDismissals,omitempty"` // the dismissals file, and replies
	NoComments   bool `json:"noComments,omitempty"`   // canvass:ignore
}

// Rule describes a rule to readers of the report.
type Rule struct {
	Scan     string         `json:"scan"`
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Text     string         `json:"text"` // the question, or the exact message
	Severity rules.Severity `json:"severity"`
	CWE      int            `json:"cwe,omitempty"`
	Sites    int            `json:"sites"`
}

// Run says where a report came from.
type Run struct {
	ID      string    `json:"id"`
	Canvass string    `json:"canvass"` // the binary's version
	Agent   string    `json:"agent"`
	Model   string    `json:"model,omitempty"`
	Commit  string    `json:"commit,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`

	// ExactOnly is set if no agent was asked for, as against none being found.
	ExactOnly bool `json:"exactOnly,omitempty"`
}

// DryRun is what a scan would do.
type DryRun struct {
	Version      int      `json:"version"`
	Scope        Scope    `json:"scope,omitzero"`
	Sites        []Site   `json:"sites"`
	Shards       int      `json:"shards"`
	CachedShards int      `json:"cachedShards"`
	Estimate     Estimate `json:"estimate"`
	Coverage     Coverage `json:"coverage"`
	Rules        []Rule   `json:"rules"`
	Notices      []string `json:"notices,omitempty"`

	// Planned is set if an agent has just written the scan.
	Planned bool `json:"-"`
}

// Site is a site in a dry run.
type Site struct {
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	EndLine int      `json:"endLine"`
	Rules   []string `json:"rules"`
	Bytes   int      `json:"bytes"`
	Rating  *int     `json:"rating,omitempty"` // the skim's
}

// Estimate is the likely cost of the shards that the cache cannot answer.
type Estimate struct {
	Agent        string   `json:"agent"`
	Model        string   `json:"model,omitempty"`
	Agents       int      `json:"agents"`
	PromptBytes  int64    `json:"promptBytes"`
	InputTokens  int64    `json:"inputTokens"`
	OutputTokens int64    `json:"outputTokens"`
	USD          *float64 `json:"usd"`
	Misses       Misses   `json:"misses"`

	// Stages add up to the figures above. Map and verify include the review of
	// UnpickedBytes, a guess at the sites that the skim has yet to pick.
	Stages        []Stage `json:"stages,omitempty"`
	UnpickedBytes int64   `json:"unpickedBytes,omitempty"`

	Cap     string `json:"cap"` // in words, such as "$10.00"
	OverCap bool   `json:"overCap"`
}

// Stage is the likely cost of one stage.
type Stage struct {
	Name         string   `json:"name"`
	Model        string   `json:"model,omitempty"`
	Agents       int      `json:"agents"`
	InputTokens  int64    `json:"inputTokens"`
	OutputTokens int64    `json:"outputTokens"`
	USD          *float64 `json:"usd"`
}

// Misses counts the shards that must be reviewed, by cause.
type Misses struct {
	NewCode    int `json:"newCode"`
	Evidence   int `json:"evidence"`
	Rule       int `json:"rule"`
	Model      int `json:"model"`
	Unfinished int `json:"unfinished"` // an earlier run answered only some sites
}

// IsSlight reports whether the finding is refuted only as too slight to act on, and so is not fixed.
func (f *Finding) IsSlight() bool {
	return f.Status == Refuted && strings.HasPrefix(strings.ToLower(strings.TrimLeft(f.Reason, `*_" `)), "too slight")
}
