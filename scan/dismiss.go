package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/dismissal"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// secretDigits is the length of [dismissal.Entry.Secrets].
const secretDigits = 6

// decisions are the dismissals and waivers that one snapshot holds.
type decisions struct {
	findings, sites dismissal.Index
	entries         []dismissal.Entry // of both kinds
}

// readDecisions reads them from one snapshot, to be applied to the one under review.
func (p *Plan) readDecisions(from *source.Tree) (decisions, error) {
	data, err := from.Read(dismissal.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return decisions{}, err
	}
	file, err := dismissal.Parse(dismissal.Path, data)
	if err != nil {
		return decisions{}, err
	}
	return decisions{dismissal.NewIndex(file.Findings, p.renamed), dismissal.NewIndex(file.Sites, p.renamed), slices.Concat(file.Findings, file.Sites)}, nil
}

// renamed reports whether the file at path may be the one that was at from. A
// change knows its own renames; an earlier one shows only in that the file is gone.
func (p *Plan) renamed(from, path string) bool {
	if _, exists := p.head.tree.Lookup(from); exists || p.change == nil {
		return !exists
	}
	_, existed := p.base.tree.Lookup(from)
	return p.change.OldPath(path) == from || !existed && p.change.OldPath(path) != ""
}

// withoutBlankLines is as much of a site as a person's decision rests on.
func withoutBlankLines(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimFunc(line, source.IsSpace) == "" }), "\n")
}

// names are the two ways in which a dismissals file may name a site or a finding:
// by its code, which is what is written, or by its text with the blank lines.
type names struct{ byCode, byText dismissal.Entry }

func (n names) in(index dismissal.Index) (dismissal.Entry, bool) {
	if entry, ok := index.Find(n.byCode); ok {
		return entry, true
	}
	return index.Find(n.byText)
}

func (s *site) names() names {
	return names{dismissal.Entry{Path: s.Path, Within: s.Name, Code: s.code()}, dismissal.Entry{Path: s.Path, Within: s.Name, Code: s.Sum}}
}

func (p *Plan) namesOf(f *finding) names {
	entry := dismissal.Entry{ID: f.ID, Path: f.site.Path, Within: f.site.Name, Rule: f.Rule, Quote: f.Quote}
	unmasked := "" // the site's text, if it holds a secret
	if doc, err := p.head.tree.Doc(f.Path); err == nil && !f.Removed {
		entry.Twins = doc.Twins(f.Line)
		if start := f.site.offset(doc); doc.Unmasked[start:][:f.site.Bytes] != doc.Source()[start:][:f.site.Bytes] {
			unmasked = doc.Unmasked[start:][:f.site.Bytes]
		}
	}
	n := names{entry, entry}
	n.byCode.Code, n.byText.Code = f.site.code(), f.site.Sum
	if unmasked != "" {
		n.byCode.Secrets, n.byText.Secrets = cache.Sum(withoutBlankLines(unmasked)).String()[:secretDigits], cache.Sum(unmasked).String()[:secretDigits]
	}
	return n
}

// waiver returns the reason why a site need not be reviewed, if a person gave one.
// A change cannot waive its own sites unless its dismissals are accepted.
func (p *Plan) waiver(s *site) (reason string, waived bool) {
	entry, waived := s.names().in(p.settled.sites)
	if !waived && p.options.AcceptDismissals {
		entry, waived = s.names().in(p.proposed.sites)
	}
	return entry.Reason, waived
}

func (p *Plan) dropWaived(v *review) {
	v.wanted = slices.DeleteFunc(v.wanted, func(id string) bool { _, waived := p.waiver(v.site(id)); return waived })
}

// dismiss marks a finding that a person has dismissed, in the file or inline. An
// entry serves one file, which used keeps track of.
func (p *Plan) dismiss(f *finding, used map[dismissal.Entry]string) {
	target := p.namesOf(f)
	inline := p.inlineDismissal(f)
	if entry, ok := target.in(p.settled.findings); ok && cmp.Or(used[entry], f.Path) == f.Path {
		used[entry] = f.Path
		f.Dismissal = &report.Dismissal{Reason: entry.Reason}
	} else if inline != nil {
		f.Dismissal = inline
	} else if entry, ok := target.in(p.proposed.findings); ok && p.change != nil {
		f.Dismissal = &report.Dismissal{Reason: entry.Reason, ByChange: true}
	}
	// What a person let stand was less grave than what the change has made of it.
	if f.Dismissal != nil && (f.Dismissal.ByChange || f.RoseFrom != "") {
		f.Dismissal.ByChange, f.Dismissal.Accepted = true, p.options.AcceptDismissals
	}
}

// dismissedAhead returns a finding for each entry that the change adds for code
// which is not there. Such an entry would let a later change bring its bug in unseen.
func (p *Plan) dismissedAhead() (ahead []*finding) {
	if p.change.File(dismissal.Path) == nil {
		return nil
	}
	present := map[string]bool{}
	p.eachSite(func(s *site, _ fate, _ string) { present[s.Sum], present[s.code()] = true, true })
	for _, entry := range p.proposed.entries {
		if slices.ContainsFunc(p.settled.entries, entry.Same) {
			continue
		}
		if doc, err := p.head.tree.Doc(entry.Path); err == nil { // it may be another scan's site
			for _, block := range doc.Blocks() {
				text := doc.Text(block.Start, block.End)
				present[cache.Sum(text).String()], present[cache.Sum(withoutBlankLines(text)).String()] = true, true
			}
		}
		if present[entry.Code] {
			continue
		}
		f := &finding{scan: p.strictest(), site: &site{}, Finding: report.Finding{
			Scan: p.strictest().Name, Rule: rules.ChangeRule, Severity: rules.Critical, Status: report.Exact, New: true,
			Title: "Dismissal of code that is not there", Path: dismissal.Path, Line: 1, EndLine: 1, Quote: "code: " + prose(entry.Code, maxTitleBytes),
			Detail:    fmt.Sprintf("The change adds an entry for %s that fits no site. Take it out, or dismiss the finding again.", prose(entry.Path, maxTitleBytes)),
			Dismissal: &report.Dismissal{Reason: prose(entry.Reason, maxProseBytes), ByChange: true, Accepted: p.options.AcceptDismissals},
		}}
		f.ID = findingID(f, entry.Path+entry.Quote, entry.Twins)
		ahead = append(ahead, f)
	}
	return ahead
}

// inlineDismissal looks on the finding's own lines, and on a line above that
// holds nothing but the comment.
func (p *Plan) inlineDismissal(f *finding) *report.Dismissal {
	doc, err := p.head.tree.Doc(f.Path)
	if err != nil {
		return nil
	}
	for line := max(1, f.Line-1); line <= min(f.EndLine, doc.Lines()); line++ {
		text := doc.Text(line, line)
		reason, found := dismissal.Inline(text, f.Rule)
		if before, _, _ := strings.Cut(text, "canvass:ignore"); !found || line < f.Line && strings.Trim(before, " \t/*#;<!-{%'\"") != "" {
			continue
		}
		// An old comment does not cover a line that the change slips in under it.
		byChange := p.change != nil && (f.Removed || p.change.File(f.Path).Adds(min(line, f.Line), f.EndLine))
		return &report.Dismissal{Reason: cmp.Or(reason, "no reason given"), Inline: true, ByChange: byChange}
	}
	return nil
}
