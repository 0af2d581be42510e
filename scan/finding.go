package scan

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/secret"
	"canvass/selectq"
)

const (
	idDigits      = 12
	frameContext  = 2
	maxFrameLines = 12
	maxFrameBytes = 240
)

// finding is a [report.Finding] with where it came from.
type finding struct {
	report.Finding
	scan   *rules.Scan
	site   *site
	claim  claim
	review *review // nil for an exact finding
	column int     // where the quote starts in its line
}

// newFinding places a claim in its file. It is unverified until a check says more.
func (v *review) newFinding(s *site, c claim) (*finding, error) {
	text, err := v.side.text(s)
	if err != nil {
		return nil, err
	}
	place, ok := c.place(c.in(s, text))
	if !ok {
		return nil, errors.New("a cached finding's quote is not in its site; run `canvass cache clear`")
	}
	f := &finding{scan: v.scan, site: s, claim: c, review: v, Finding: report.Finding{
		Scan: v.scan.Name, Rule: c.Rule, Severity: c.Severity, Title: c.Title, Detail: c.Detail, Path: s.Path, Quote: c.Quote,
		Status: report.Unverified, New: true, Removed: c.Removed, Within: s.Name,
	}}
	if c.Removed {
		removal := s.edit.Removed[strings.Count(s.edit.RemovedText()[:place.start], "\n")]
		f.Path, f.Line, f.EndLine = cmp.Or(removal.Path, f.Path), removal.Near, removal.Near
		f.OfFile = removal.Path != ""
		f.ID = findingID(f, "removed "+s.ID, c.Occurrence)
		return f, nil
	}
	doc, err := v.side.tree.Doc(s.Path)
	if err != nil {
		return nil, err
	}
	f.locate(doc, span{s.offset(doc) + place.start, s.offset(doc) + place.end})
	return f, nil
}

// locate sets the lines and the id of a finding that quotes a place in a file.
func (f *finding) locate(doc *source.Doc, place span) {
	f.Line, f.EndLine = doc.LineAt(place.start), doc.LineAt(max(place.start, place.end-1))
	f.column = place.start - doc.Offset(f.Line)
	inLine := ""
	if line := doc.Text(f.Line, f.Line); len(line) > maxQuotedLine {
		inLine = strconv.Itoa(strings.Count(source.Squeeze(line[:f.column]), source.Squeeze(f.Quote)))
	}
	f.ID = findingID(f, inLine, doc.Twins(f.Line))
}

// findingID comes from the code alone, never from a model's words or a line number.
func findingID(f *finding, place string, occurrence int) string {
	return cache.Sum(f.Rule, f.Path, f.Within, source.Squeeze(f.Quote), place, strconv.Itoa(occurrence)).String()[:idDigits]
}

// merge keeps one of a scan's findings that share an id: the one that stands, and
// among those the gravest.
func merge(findings []*finding) []*finding {
	slices.SortStableFunc(findings, func(a, b *finding) int {
		return cmp.Or(byID(a, b), cmp.Compare(a.Scan, b.Scan), byStanding(a, b))
	})
	return slices.CompactFunc(findings, func(a, b *finding) bool { return a.Scan == b.Scan && sameFinding(a, b) })
}

// mergeScans keeps one of the findings that several scans share, once each scan has
// judged its own. It is the one that weighs most on the outcome, so adding a scan
// never turns a gate green.
func mergeScans(findings []*finding, fails func(*finding) bool) []*finding {
	weight := func(f *finding) int {
		stands := f.Status != report.Refuted && f.Dismissal == nil
		return slices.Index([]bool{fails(f), stands && f.Status == report.Unverified, stands && f.New, stands, true}, true)
	}
	slices.SortStableFunc(findings, func(a, b *finding) int { return cmp.Or(byID(a, b), weight(a)-weight(b), byStanding(a, b)) })
	return slices.CompactFunc(findings, sameFinding)
}

func byStanding(a, b *finding) int {
	order := []report.Status{report.Exact, report.Confirmed, report.Unverified, report.Refuted}
	return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), b.Severity.Rank()-a.Severity.Rank())
}

// sameFinding compares more than the ids, since a short id can be forged.
func sameFinding(a, b *finding) bool {
	return a.ID == b.ID && a.Path == b.Path && a.Line == b.Line && a.Quote == b.Quote
}

// byPlace orders findings as they stand in the repository.
func byPlace(a, b *finding) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.column-b.column, cmp.Compare(a.Rule, b.Rule), byID(a, b))
}

// byGravity is the order of findings before, or without, a reducer.
func byGravity(a, b *finding) int {
	return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), byPlace(a, b))
}

// byFile visits the findings of one file at a time, so that each file is read once.
func byFile(findings []*finding, visit func(path string, findings []*finding)) {
	sorted := slices.SortedFunc(slices.Values(findings), byPlace)
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n].Path == sorted[0].Path {
			n++
		}
		visit(sorted[0].Path, sorted[:n])
		sorted = sorted[n:]
	}
}

// frame adds the code around each finding, and GitHub's fingerprint of its line.
func frame(tree *source.Tree, findings []*finding) {
	byFile(findings, func(path string, findings []*finding) {
		doc, err := tree.Doc(path)
		if err != nil { // a deleted file has no code to show
			return
		}
		lines := make([]int, len(findings))
		for i, f := range findings {
			lines[i] = f.Line
			f.Frame.Line = max(1, f.Line-frameContext)
			for line := f.Frame.Line; line <= min(doc.Lines(), f.EndLine+frameContext, f.Frame.Line+maxFrameLines); line++ {
				at := 0
				if line == f.Line {
					at = f.column
				}
				f.Frame.Lines = append(f.Frame.Lines, strings.Clone(source.Excerpt(doc.Text(line, line), at, maxFrameBytes)))
			}
		}
		// GitHub hashes the file as it was saved. It is masked all the same, since
		// a short secret could be worked out from its hash.
		if saved, err := tree.Read(path); err == nil {
			text, _ := selectq.Decode(saved)
			for i, hash := range report.LineHashes(secret.Mask(string(text)), lines) {
				findings[i].LineHash = hash
			}
		}
	})
}
