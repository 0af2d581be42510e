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

// Barred are the kinds of decision that do not count.
type Barred struct{ Findings, Sites, Comments bool }

// Decisions are the dismissals and waivers that apply to one snapshot.
type Decisions struct {
	head, base *source.Tree
	change     *change.Change // nil with no base
	accept     bool
	barred     Barred
	notices    []string

	// settled are the base's decisions, and proposed the snapshot's own. With no
	// base they are the same.
	settled, proposed indexed
}

type indexed struct {
	findings, sites Index   // those that hold today
	expired         Index   // of findings
	entries         []Entry // all of them
}

// Read reads the decisions of a snapshot.
func Read(head *source.Tree, barred Barred) (d *Decisions, err error) {
	d = &Decisions{head: head, barred: barred}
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
	if from == d.head {
		d.notices = d.passedOver(file)
	}
	if d.barred.Findings {
		file.Findings = nil
	}
	if d.barred.Sites {
		file.Sites = nil
	}
	index := func(entries []Entry, expired bool) Index {
		return NewIndex(slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool { return entry.expired() != expired }), d.renamed)
	}
	return indexed{index(file.Findings, false), index(file.Sites, false), index(file.Findings, true), slices.Concat(file.Findings, file.Sites)}, nil
}

// passedOver tells of the entries that do nothing, and that no finding will show as lapsed.
func (d *Decisions) passedOver(file *File) (notices []string) {
	if d.barred.Findings && len(file.Findings) > 0 {
		notices = append(notices, fmt.Sprintf("The policy does not allow dismissals, so those in %s do not count.", Path))
	}
	if d.barred.Sites && len(file.Sites) > 0 {
		return append(notices, fmt.Sprintf("The policy does not allow waivers, so the sites in %s are reviewed like any others.", Path))
	}
	for _, entry := range file.Sites {
		if entry.expired() {
			notices = append(notices, fmt.Sprintf("The waiver of a site in %s has lapsed: %s", entry.Path, entry.Dismissal().Lapse()))
		}
	}
	return notices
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

func (d *Decisions) target(s *site.Site, f *finding.Finding) target {
	t := target{Site: s, finding: f, edited: d.change != nil && (s.Edit != nil || d.change.File(s.Path).Adds(s.Line, s.EndLine))}
	if s.Bytes > 0 {
		t.doc, _ = d.head.Doc(s.Path) // one that cannot be read any more is known by its digest alone
	}
	return t
}

// EntryFor is the entry that would dismiss a finding.
func (d *Decisions) EntryFor(f *finding.Finding) Entry { return d.target(f.Site, f).entry() }

// Waive marks the sites that a person has excused from review. A change cannot
// waive its own sites unless its dismissals are accepted.
func (d *Decisions) Waive(sites []*site.Site) {
	indexes := []Index{d.settled.sites}
	if d.accept {
		indexes = append(indexes, d.proposed.sites)
	}
	for _, x := range indexes {
		for _, s := range sites {
			if s.Waiver != nil || len(x.byPath[s.Path])+len(x.byCode[s.Code()])+len(x.byCode[s.Sum]) == 0 { // which spares reading its file
				continue
			}
			t := d.target(s, nil)
			if entry, waived := t.in(x, t.isCoveredBy); waived {
				s.Waiver = &entry.Reason
			}
		}
	}
}

// Dismiss marks the findings that a person has dismissed, in the file or inline, and those whose
// dismissal has lapsed. It gives each its anchor, and returns them with any that it had to unfold.
func (d *Decisions) Dismiss(findings []*finding.Finding) []*finding.Finding {
	used := map[Entry]string{} // to the one file that the entry serves
	for _, inFile := range finding.ByFile(finding.Filter(findings, (*finding.Finding).Stands)) {
		all := finding.WithFolded(inFile)
		for _, f := range all {
			d.dismiss(f, used)
		}
		for _, f := range all { // only now is it known which entries are left
			if f.Dismissal == nil {
				d.dismissLike(f, used)
			}
		}
		for _, f := range inFile {
			own := f.Dismissal
			apart := share(f)
			findings = append(findings, apart...)
			inheritsAsNew := f.Dismissal != own && d.change != nil && f.New
			for _, one := range append(apart, f) {
				// What a person let stand was less than what the change has made of it.
				isMore := one.RoseFrom != "" || inheritsAsNew || one.HasNewWay()
				if one.Dismissal != nil && (one.Dismissal.ByChange || isMore) {
					one.Dismissal.ByChange, one.Dismissal.Accepted = true, d.accept
				}
			}
		}
	}
	return findings
}

func (d *Decisions) dismiss(f *finding.Finding, used map[Entry]string) {
	t := d.target(f.Site, f)
	f.Anchor = t.anchor()
	if entry, ok := t.in(d.settled.findings, t.isCoveredBy); ok && cmp.Or(used[entry], f.Path) == f.Path {
		used[entry] = f.Path
		f.Dismissal = entry.Dismissal()
	} else if inline := d.inline(f); inline != nil {
		f.Dismissal = inline
	} else if entry, ok := t.in(d.proposed.findings, t.isCoveredBy); ok && d.change != nil {
		used[entry] = f.Path
		f.Dismissal = entry.Dismissal()
		f.Dismissal.ByChange = true
	}
}

// share gives a finding the decision on any that is folded into it, since they tell of one fault in one site.
// A dismissal covers no graver telling: then each stands by itself, and the folded ones are returned.
func share(f *finding.Finding) (apart []*finding.Finding) {
	tellings := finding.WithFolded([]*finding.Finding{f})
	dismissed := finding.Filter(tellings, func(one *finding.Finding) bool { return one.Dismissal != nil })
	if at := slices.IndexFunc(dismissed, func(one *finding.Finding) bool { return one.OwnSeverity().Reaches(f.Severity) }); at >= 0 {
		f.Dismissal, f.Lapsed = dismissed[at].Dismissal, nil
		return nil
	} else if len(dismissed) > 0 {
		return f.Unfold()
	}
	for _, one := range tellings {
		f.Lapsed = cmp.Or(f.Lapsed, one.Lapsed)
	}
	return nil
}

// dismissLike looks among the entries that no finding has matched as they were written.
func (d *Decisions) dismissLike(f *finding.Finding, used map[Entry]string) {
	t := d.target(f.Site, f)
	for i, x := range []Index{d.settled.findings, d.proposed.findings} {
		if entry, ok := t.in(x, func(entry Entry) bool { return used[entry] == "" && t.isRestatedIn(entry) }); ok {
			used[entry], f.Dismissal = f.Path, entry.Dismissal()
			f.Dismissal.ByChange = i > 0
			return
		}
	}
	if entry, ok := t.in(d.settled.findings, func(entry Entry) bool { return used[entry] == "" && t.hasOutgrown(entry) }); ok {
		used[entry], f.Lapsed = f.Path, entry.Dismissal()
	} else if entry, ok := t.in(d.settled.expired, t.isCoveredBy); ok {
		f.Lapsed = entry.Dismissal()
	} else if entry, ok := t.in(d.settled.expired, func(entry Entry) bool { return t.isRestatedIn(entry) || t.hasOutgrown(entry) }); ok {
		f.Lapsed = entry.Dismissal()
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
