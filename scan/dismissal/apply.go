package dismissal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
)

// secretDigits is the length of [Entry.Secrets].
const secretDigits = 6

// Decisions are the dismissals and waivers that apply to one snapshot.
type Decisions struct {
	head, base *source.Tree
	change     *change.Change // nil with no base
	accept     bool

	// settled are the base's decisions, and proposed the snapshot's own. With no
	// base they are the same.
	settled, proposed indexed
}

type indexed struct {
	findings, sites Index
	entries         []Entry // of both kinds
}

// Read reads the decisions of a snapshot.
func Read(head *source.Tree) (d *Decisions, err error) {
	d = &Decisions{head: head}
	d.proposed, err = d.read(head)
	d.settled = d.proposed
	return d, err
}

// Since makes the base's decisions the ones that count. Those that the change adds
// pass the gate only if they are accepted. After an error, the base has none.
func (d *Decisions) Since(base *source.Tree, c *change.Change, accept bool) (err error) {
	d.base, d.change, d.accept = base, c, accept
	d.settled, err = d.read(base)
	return err
}

func (d *Decisions) read(from *source.Tree) (indexed, error) {
	data, err := from.Read(Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return indexed{}, err
	}
	file, err := Parse(Path, data)
	if err != nil {
		return indexed{}, err
	}
	return indexed{NewIndex(file.Findings, d.renamed), NewIndex(file.Sites, d.renamed), slices.Concat(file.Findings, file.Sites)}, nil
}

// renamed reports whether the file at path may be the one that was at from. A
// change knows its own renames; an earlier one shows only in that the file is gone.
func (d *Decisions) renamed(from, path string) bool {
	if _, exists := d.head.Lookup(from); exists || d.change == nil {
		return !exists
	}
	_, existed := d.base.Lookup(from)
	return d.change.OldPath(path) == from || !existed && d.change.OldPath(path) != ""
}

// names are the two ways in which a dismissals file may name a site or a finding:
// by its code, which is what is written, or by its text with the blank lines.
type names struct {
	byCode, byText Entry

	// These serve [Index.FindRemasked]. Plain is nil if the site has no text.
	plain  func() [2]string
	edited bool
}

func (n names) in(index Index) (Entry, bool) {
	if entry, ok := index.Find(n.byCode); ok {
		return entry, true
	}
	if entry, ok := index.Find(n.byText); ok || n.plain == nil || len(index.byPath[n.byCode.Path]) == 0 {
		return entry, ok
	}
	return index.FindRemasked(n.byCode, n.plain(), n.edited)
}

// namesFor names a site, or the finding in it that entry describes.
func (d *Decisions) namesFor(s *site.Site, entry Entry) names {
	n := names{byCode: entry, byText: entry, edited: d.change != nil && (s.Edit != nil || d.change.File(s.Path).Adds(s.Line, s.EndLine))}
	n.byCode.Code, n.byText.Code = s.Code(), s.Sum
	if s.Bytes > 0 {
		n.plain = func() [2]string {
			text := "" // of a file that cannot be read any more, which fits no entry
			if doc, err := d.head.Doc(s.Path); err == nil {
				text = doc.Unmasked[s.Offset(doc):][:s.Bytes]
			}
			return [2]string{cache.Sum(site.Dense(text)).String(), cache.Sum(text).String()}
		}
	}
	return n
}

// EntryFor is the entry that would dismiss a finding.
func (d *Decisions) EntryFor(f *finding.Finding) Entry { return d.namesOf(f).byCode }

func (d *Decisions) namesOf(f *finding.Finding) names {
	s := f.Site
	entry := Entry{ID: f.ID, Path: s.Path, Within: s.Name, Rule: f.Rule, Quote: f.Quote}
	unmasked := "" // the site's text, if it holds a secret
	if doc, err := d.head.Doc(f.Path); err == nil && !f.Removed {
		entry.Twins = doc.Twins(f.Line)
		if start := s.Offset(doc); doc.Unmasked[start:][:s.Bytes] != doc.Source()[start:][:s.Bytes] {
			unmasked = doc.Unmasked[start:][:s.Bytes]
		}
	}
	n := d.namesFor(s, entry)
	if unmasked != "" {
		n.byCode.Secrets, n.byText.Secrets = cache.Sum(site.Dense(unmasked)).String()[:secretDigits], cache.Sum(unmasked).String()[:secretDigits]
	}
	return n
}

// Waive marks the sites that a person has excused from review. A change cannot
// waive its own sites unless its dismissals are accepted.
func (d *Decisions) Waive(sites []*site.Site) {
	if len(d.settled.entries)+len(d.proposed.entries) == 0 {
		return
	}
	for _, s := range sites {
		n := d.namesFor(s, Entry{Path: s.Path, Within: s.Name})
		entry, waived := n.in(d.settled.sites)
		if !waived && d.accept {
			entry, waived = n.in(d.proposed.sites)
		}
		if waived {
			s.Waiver = &entry.Reason
		}
	}
}

// Dismiss marks the findings that a person has dismissed, in the file or inline.
func (d *Decisions) Dismiss(findings []*finding.Finding) {
	used := map[Entry]string{} // an entry serves one file
	for _, inFile := range finding.ByFile(finding.Filter(findings, (*finding.Finding).Stands)) {
		for _, f := range inFile {
			d.dismiss(f, used)
		}
	}
}

func (d *Decisions) dismiss(f *finding.Finding, used map[Entry]string) {
	target := d.namesOf(f)
	if entry, ok := target.in(d.settled.findings); ok && cmp.Or(used[entry], f.Path) == f.Path {
		used[entry] = f.Path
		f.Dismissal = &report.Dismissal{Reason: entry.Reason}
	} else if inline := d.inline(f); inline != nil {
		f.Dismissal = inline
	} else if entry, ok := target.in(d.proposed.findings); ok && d.change != nil {
		f.Dismissal = &report.Dismissal{Reason: entry.Reason, ByChange: true}
	}
	// What a person let stand was less grave than what the change has made of it.
	if f.Dismissal != nil && (f.Dismissal.ByChange || f.RoseFrom != "") {
		f.Dismissal.ByChange, f.Dismissal.Accepted = true, d.accept
	}
}

// Ahead returns a finding for each entry that the change adds for code which is
// not there. Such an entry would let a later change bring its bug in unseen.
func (d *Decisions) Ahead(scan string, sites []*site.Site) (ahead []*finding.Finding) {
	if d.change == nil || d.change.File(Path) == nil {
		return nil
	}
	present := map[string]bool{}
	for _, s := range sites {
		present[s.Sum], present[s.Code()] = true, true
	}
	for _, entry := range d.proposed.entries {
		if slices.ContainsFunc(d.settled.entries, entry.Same) {
			continue
		}
		if doc, err := d.head.Doc(entry.Path); err == nil { // it may be another scan's site
			for _, block := range doc.Blocks() {
				text := doc.Text(block.Start, block.End)
				present[cache.Sum(text).String()], present[cache.Sum(site.Dense(text)).String()] = true, true
			}
		}
		if present[entry.Code] {
			continue
		}
		f := &finding.Finding{Site: &site.Site{}, Finding: report.Finding{
			Scan: scan, Rule: rules.ChangeRule, Severity: rules.Critical, Status: report.Exact, New: true,
			Title: "Dismissal of code that is not there", Path: Path, Line: 1, EndLine: 1, Quote: "code: " + finding.Prose(entry.Code, finding.MaxTitleBytes),
			Detail:    fmt.Sprintf("The change adds an entry for %s that fits no site. Take it out, or dismiss the finding again.", finding.Prose(entry.Path, finding.MaxTitleBytes)),
			Dismissal: &report.Dismissal{Reason: finding.Prose(entry.Reason, finding.MaxProseBytes), ByChange: true, Accepted: d.accept},
		}}
		f.Identify(entry.Path+entry.Quote, entry.Twins)
		ahead = append(ahead, f)
	}
	return ahead
}
