package dismissal

import (
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/site"
)

const (
	// secretDigits is the length of [Entry.Secrets].
	secretDigits = 6

	// maxWindowBytes is the most that a site held while long functions were cut to windows.
	maxWindowBytes = 4 << 10
)

// Index finds the entries for a finding or a site.
type Index struct {
	byCode, byPath map[string][]Entry
	renamed        func(from, path string) bool
}

// NewIndex indexes entries. Renamed says whether a file may be one that had another path.
func NewIndex(entries []Entry, renamed func(from, path string) bool) Index {
	index := Index{byCode: map[string][]Entry{}, byPath: map[string][]Entry{}, renamed: renamed}
	for _, entry := range entries {
		index.byCode[entry.Code] = append(index.byCode[entry.Code], entry)
		index.byPath[entry.Path] = append(index.byPath[entry.Path], entry)
	}
	return index
}

// Find returns the entry that is just like another, but for its reason, and has not expired.
func (x Index) Find(like Entry) (Entry, bool) {
	return first(x.entries(like.Path, like.Code), func(entry Entry) bool { return like.sameCode(entry) && !entry.expired() })
}

// entries lists those for a path, and then those with these codes that a rename has
// brought there. So a rename keeps a dismissal, and a copy does not get it.
func (x Index) entries(path string, codes ...string) []Entry {
	entries := slices.Clip(x.byPath[path])
	for _, code := range slices.Compact(codes) {
		for _, entry := range x.byCode[code] {
			if entry.Path != path && x.renamed(entry.Path, path) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func first(entries []Entry, suits func(Entry) bool) (Entry, bool) {
	if at := slices.IndexFunc(entries, suits); at >= 0 {
		return entries[at], true
	}
	return Entry{}, false
}

// target is a site, or a finding in one, that an entry may be for.
type target struct {
	*site.Site
	finding *finding.Finding // nil for the site itself
	doc     *source.Doc      // nil if the site has no text
	edited  bool             // by the change under review
}

func (t target) in(x Index, suits func(Entry) bool) (Entry, bool) {
	return first(x.entries(t.Path, t.Code(), t.Sum), suits)
}

// all lists the entries that may be for the target: those of its file, or of its code before a rename.
func (t target) all(indexes ...Index) (entries []Entry) {
	for _, x := range indexes {
		entries = append(entries, x.entries(t.Path, t.Code(), t.Sum)...)
	}
	return entries
}

func (t target) span() finding.Span {
	return finding.Span{Start: t.Offset(t.doc), End: t.Offset(t.doc) + t.Bytes}
}

// entry is what `canvass dismiss` writes for the target.
func (t target) entry() Entry {
	entry := Entry{Path: t.Path, Within: t.Name, Code: t.Code()}
	if f := t.finding; f != nil {
		entry.ID, entry.Rule, entry.Quote, entry.Twins = f.ID, f.FirstRule(), f.Quote, t.twins()
		entry.Title, entry.CWE = f.Title, f.CWE
		if t.doc != nil && !f.Removed && t.span().Of(t.doc.Unmasked) != t.span().Of(t.doc.Source()) {
			entry.Secrets = secretsIn(t.doc, t.span())
		}
	}
	return entry
}

func (t target) twins() int {
	if t.doc == nil || t.finding.Removed {
		return 0
	}
	return t.doc.Twins(t.finding.Line)
}

// isCoveredBy reports whether an entry names the target, and its code is as it was.
func (t target) isCoveredBy(entry Entry) bool {
	if f := t.finding; f != nil && (!t.hasRule(entry) || !sameQuote(entry.Quote, f.Quote) || entry.Twins != t.twins()) {
		return false
	}
	return entry.Within == t.Name && t.isAsItWas(entry) || t.hadWindow(entry)
}

// isRestatedIn reports whether an entry is for the same fault in the same code, which
// a review has since quoted on another line or put under another rule.
func (t target) isRestatedIn(entry Entry) bool {
	return len(t.finding.Ways) > 0 && t.isLike(entry, entry.Quote) && source.Squeeze(entry.Quote) != "" && t.isAsItWas(entry) &&
		(!sameQuote(entry.Quote, t.finding.Quote) || entry.Twins == t.twins())
}

// hasOutgrown reports whether an entry is for the same fault, in code that has changed since.
func (t target) hasOutgrown(entry Entry) bool { return t.isLike(entry, "") && !t.isAsItWas(entry) }

// isLike reports whether an entry tells of the target's fault, whatever has become of the code.
// Standing is the entry's quote if that line is known to be there still, or "".
func (t target) isLike(entry Entry, standing string) bool {
	kind := entry.told()
	kind.Quote = standing
	switch {
	case entry.Within != t.Name:
		return false
	case t.finding.Restates(entry.told()):
		return true
	case sameQuote(entry.Quote, t.finding.Quote):
		return t.hasRule(entry) || t.finding.Kind().SameOnLine(kind)
	}
	return len(t.finding.Ways) > 0 && t.finding.Kind().SameNearby(kind)
}

func (t target) hasRule(entry Entry) bool {
	return entry.Rule == t.finding.Rule || entry.Rule == t.finding.FirstRule()
}

// sameQuote allows for other parts of the line having been masked.
func sameQuote(a, b string) bool {
	return source.Squeeze(a) == source.Squeeze(b) ||
		slices.EqualFunc([]byte(strings.TrimSpace(a)), []byte(strings.TrimSpace(b)), func(x, y byte) bool { return x == y || x == '*' || y == '*' })
}

func (t target) isAsItWas(entry Entry) bool {
	if t.doc == nil || t.finding != nil && t.finding.Removed {
		return entry.Code == t.Code() || entry.Code == t.Sum
	}
	// Secrets is short enough to forge, so it counts by itself only for a site that is unedited.
	return t.wasWrittenFor(entry, t.span(), !t.edited)
}

// wasWrittenFor reports whether an entry's digests are of a part of the file, with or
// without its blank lines. They may date from when other values in it were masked.
func (t target) wasWrittenFor(entry Entry, part finding.Span, secretsSuffice bool) bool {
	masked, plain := part.Of(t.doc.Source()), part.Of(t.doc.Unmasked)
	for _, form := range []func(string) string{site.Dense, strings.Clone} {
		code := cache.Sum(form(plain)).String()
		sameSecrets := entry.Secrets == code[:secretDigits]
		if entry.Code == code || sameSecrets && secretsSuffice {
			return true
		}
		if masked != plain && (sameSecrets || t.finding == nil) && entry.Code == cache.Sum(form(masked)).String() {
			return true
		}
	}
	return false
}

// hadWindow reports whether an entry was written for a site with other bounds, whose
// text is still there. A short function has always been a site of its own, so a line
// that is added to one makes its entries lapse.
func (t target) hadWindow(entry Entry) bool {
	if t.doc == nil || entry.Path != t.Path || t.finding != nil && t.finding.Removed {
		return false
	}
	block, _ := t.doc.BlockAt(t.Line)
	isLong := len(t.doc.Text(t.Block[0], t.Block[1])) > maxWindowBytes
	if t.finding == nil { // the window may be any in the site
		for line := t.Line; isLong && entry.Within == t.Name && line <= t.EndLine; line++ {
			if t.hadWindowFrom(entry, line, line) {
				return true
			}
		}
		return false
	}
	if block.Function && !isLong && entry.Within == t.Name {
		return false
	}
	for first := t.finding.Line; first >= 1 && len(t.doc.Text(first, t.finding.Line)) <= maxWindowBytes; first-- {
		if t.hadWindowFrom(entry, first, t.finding.Line) {
			return true
		}
	}
	return false
}

func (t target) hadWindowFrom(entry Entry, first, atLeast int) bool {
	for last := atLeast; !t.doc.Blank(first) && last <= t.doc.Lines(); last++ {
		size := len(t.doc.Text(first, last))
		if size > maxWindowBytes {
			break
		}
		if !t.doc.Blank(last) && t.wasWrittenFor(entry, finding.Span{Start: t.doc.Offset(first), End: t.doc.Offset(first) + size}, false) {
			return true
		}
	}
	return false
}
