package eval

import (
	"slices"

	"canvass/scan/report"
)

// Slack is how many lines a finding may stand from a label and still be that bug:
// a label may mark where input arrives, and a finding where it does harm.
const Slack = 3

// Score is how a scan did on one tree, or on several.
type Score struct {
	Repo   string `json:"repo,omitempty"`
	Commit string `json:"commit,omitempty"`

	Labels    int   `json:"labels"`   // known bugs: the labels of one advisory count once
	Selected  int   `json:"selected"` // those of which a site overlaps a label
	Sites     int   `json:"sites"`
	SiteBytes int64 `json:"siteBytes"`
	Prompts   int64 `json:"promptBytes"` // what a scan with no cache first sends

	Unselected []Label `json:"unselected,omitempty"`

	// Review is nil if no model was asked.
	Review *Review `json:"review,omitempty"`
}

// Review is how the findings compare with the labels.
type Review struct {
	Complete bool `json:"complete"`
	Found    int  `json:"found"`    // known bugs with a finding
	Findings int  `json:"findings"` // all that stand
	Labelled int  `json:"labelled"` // findings at a label

	Missed     []Label         `json:"missed,omitempty"`
	Unlabelled []Label         `json:"unlabelled,omitempty"`
	Usage      report.Spending `json:"usage"`
}

func (l Label) near(other Label, slack int) bool {
	return l.Path == other.Path && l.Line-slack <= other.EndLine && other.Line <= l.EndLine+slack
}

// count says how many bugs have a label near some place, and gives the first label of each other bug.
func count(labels, places []Label, slack int) (hit int, missed []Label) {
	var bugs [][]Label
	for _, label := range labels {
		at := slices.IndexFunc(bugs, func(bug []Label) bool { return label.Advisory != "" && bug[0].Advisory == label.Advisory })
		if at < 0 {
			at, bugs = len(bugs), append(bugs, nil)
		}
		bugs[at] = append(bugs[at], label)
	}
	isNear := func(label Label) bool {
		return slices.ContainsFunc(places, func(place Label) bool { return label.near(place, slack) })
	}
	for _, bug := range bugs {
		if slices.ContainsFunc(bug, isNear) {
			hit++
		} else {
			missed = append(missed, bug[0])
		}
	}
	return hit, missed
}

// Selection scores a scan's sites.
func Selection(labels []Label, dry *report.DryRun) Score {
	score := Score{Sites: len(dry.Sites), Prompts: dry.Estimate.PromptBytes}
	var places []Label
	for _, site := range dry.Sites {
		places = append(places, Label{Path: site.Path, Line: site.Line, EndLine: site.EndLine})
		score.SiteBytes += int64(site.Bytes)
	}
	score.Selected, score.Unselected = count(labels, places, 0)
	score.Labels = score.Selected + len(score.Unselected)
	return score
}

// Findings scores a scan's findings.
func Findings(labels []Label, r *report.Report) *Review {
	review := &Review{Complete: r.Complete, Findings: len(r.Findings), Usage: r.Usage}
	var places []Label
	for _, f := range r.Findings {
		place := Label{Path: f.Path, Line: f.Line, EndLine: f.EndLine}
		places = append(places, place)
		for _, folded := range f.SameCause {
			places = append(places, Label{Path: folded.Path, Line: folded.Line, EndLine: folded.Line})
		}
		if slices.ContainsFunc(labels, func(l Label) bool { return l.near(place, Slack) }) {
			review.Labelled++
		} else {
			review.Unlabelled = append(review.Unlabelled, place)
		}
	}
	review.Found, review.Missed = count(labels, places, Slack)
	return review
}

// Total adds scores up.
func Total(scores []Score) (total Score) {
	for _, s := range scores {
		total.Labels += s.Labels
		total.Selected += s.Selected
		total.Sites += s.Sites
		total.SiteBytes += s.SiteBytes
		total.Prompts += s.Prompts
		if s.Review == nil {
			continue
		}
		if total.Review == nil {
			total.Review = &Review{Complete: true, Usage: report.Spending{USD: new(0.0)}}
		}
		sum := total.Review
		sum.Complete = sum.Complete && s.Review.Complete
		sum.Found += s.Review.Found
		sum.Findings += s.Review.Findings
		sum.Labelled += s.Review.Labelled
		sum.Usage = sum.Usage.Plus(s.Review.Usage)
	}
	return total
}
