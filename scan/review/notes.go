package review

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
)

// A model that is asked twice does not always answer alike. So that a finding
// cannot vanish because a neighbour was edited, each one that stands is noted in
// the cache under its repository and file. When its site is reviewed again, it is
// added to the new verdict if its code is still there, and the verifier decides.
//
// No evidence backs a note, and it may tell of any code in its repository. So it
// never reaches another, not even as part of a cached verdict.

// nearLines is how far from a finding a later review may quote, and still mean that finding.
const nearLines = 15

// note is a finding as it is remembered between reviews, under the site that led to it.
type note struct {
	Within string        `json:"within"`
	Claim  finding.Claim `json:"claim"`

	// Near has a hash of each line around the finding. A line that came later holds another bug.
	Near []uint32 `json:"near,omitempty"`

	// Code is set if the finding stands outside the site, which may have ceased to lead there once that has changed.
	Code string `json:"code,omitempty"`

	// Skimmed is the site's code, if only the skim picked it.
	Skimmed string `json:"skimmedCode,omitempty"`

	written time.Time
}

// isBeside reports whether a claim stands where the note's does: in the site, or in one function outside it.
func (n note) isBeside(c finding.Claim) bool {
	return c.Path == n.Claim.Path && c.Within == n.Claim.Within
}

func hashOf(line string) uint32 { return uint32(xxhash.Sum64String(source.Squeeze(line))) }

// Notes holds one repository's notes, and reads those of a file once. A nil one
// has none and keeps none. It is safe for concurrent use.
type Notes struct {
	store *cache.Store
	owner func() cache.Digest // of the repository's identity
	files sync.Map            // a subject to func() map[string]*blockNotes, by the block's name
}

// blockNotes are the notes on the blocks of one name.
type blockNotes struct {
	notes   []note           // oldest first
	byQuote map[string][]int // by the squeezed quote, for those inside the site
	lengths []int            // of those keys
	byCode  map[string][]int // for the others
}

// NewNotes opens the notes of a repository.
func NewNotes(store *cache.Store, repo *selectq.Repo) *Notes {
	return &Notes{store: store, owner: sync.OnceValue(func() cache.Digest { return cache.Sum(repo.Identity()) })}
}

func (n *Notes) subject(scan, path string) cache.Digest {
	return cache.Sum("findings", n.owner().String(), scan, path)
}

// resolve returns the claims of a verdict that count in this repository. One that
// restates an earlier claim gets that claim's place and rule, and so its id, if mayTie allows.
func (n *Notes) resolve(claims []finding.Claim, mayTie func(c, earlier finding.Claim) bool) (kept []finding.Claim) {
	kept = slices.DeleteFunc(slices.Clone(claims), func(c finding.Claim) bool { return c.Earlier })
	for _, earlier := range claims {
		switch {
		case !earlier.Earlier || n == nil || earlier.NotedIn != n.owner():
		case earlier.Restated < 1 || earlier.Restated > len(kept) || !mayTie(kept[earlier.Restated-1], earlier):
			kept = append(kept, earlier)
		default:
			c := &kept[earlier.Restated-1]
			if c.Quote != earlier.Quote {
				c.Suggestion = ""
			}
			c.Rule, c.Quote, c.Occurrence = earlier.Rule, earlier.Quote, earlier.Occurrence
		}
	}
	return kept
}

// remember notes the findings that no verifier has refuted.
func (n *Notes) remember(run string, tree *source.Tree, findings []*finding.Finding) {
	if n == nil {
		return
	}
	var entries []cache.Entry
	origin := cache.Origin{Run: run, Time: time.Now().UTC()}
	for path, inFile := range finding.ByFile(findings) {
		doc, err := tree.Doc(path)
		for _, f := range inFile {
			if err != nil || f.Status == report.Refuted || f.Removed {
				continue
			}
			for i, way := range f.Ways {
				if i == 0 || f.Claim.Path != "" { // such a claim holds for any way in
					entries = append(entries, n.entry(origin, doc, f, way.Site))
				}
			}
		}
	}
	_ = n.store.PutNew(entries) // a lost note costs no paid work, and a full disk is told elsewhere
}

func (n *Notes) entry(origin cache.Origin, doc *source.Doc, f *finding.Finding, from *site.Site) cache.Entry {
	kept := note{Within: from.Name, Claim: f.Claim}
	if from != f.Ways[0].Site { // the trace starts in the first
		kept.Claim.Trace = nil
	}
	if slices.Contains(from.Asks, rules.SkimRule) {
		kept.Skimmed = from.Code()
	}
	if from != f.Site {
		kept.Code = from.Code()
	}
	for line := max(f.Site.Line, f.Line-nearLines); line <= min(f.Site.EndLine, f.EndLine+nearLines); line++ {
		kept.Near = append(kept.Near, hashOf(doc.Text(line, line)))
	}
	result, _ := json.Marshal(kept) // strings and numbers
	question := cache.Sum(f.Claim.Rule, from.Name, source.Squeeze(f.Quote), strconv.Itoa(f.Claim.Occurrence), f.Claim.Path, kept.Code)
	return cache.Entry{Key: cache.Key{Subject: n.subject(f.Scan, from.Path), Question: question}, Result: result, Origin: origin}
}

// Skimmed returns a test for the sites of a file that still hold a finding to which the
// skim once led, or nil if the file has had none. While the site that held one is among
// the file's sites unchanged, another of its name that has the same line does not count.
func (n *Notes) Skimmed(scan, path string) func(s *site.Site, text string, all []site.Site) bool {
	isSkimmed := func(earlier note) bool { return earlier.Skimmed != "" }
	for _, b := range n.inFile(scan, path) {
		if slices.ContainsFunc(b.notes, isSkimmed) {
			return func(s *site.Site, text string, all []site.Site) bool {
				return slices.ContainsFunc(n.on(scan, path, s.Name).about(s, text), func(earlier note) bool {
					held := func(other site.Site) bool { return other.Code() == earlier.Skimmed }
					return isSkimmed(earlier) && (held(*s) || !slices.ContainsFunc(all, held))
				})
			}
		}
	}
	return nil
}

// since is when a finding outside its site was first noted in that site's file, or else later than any note.
func (n *Notes) since(f *finding.Finding) int64 {
	first := int64(math.MaxInt64)
	if n == nil {
		return first
	}
	for _, b := range n.inFile(f.Scan, f.Ways[0].Path) {
		for _, earlier := range b.notes {
			if earlier.Claim.Same(f.Claim) {
				first = min(first, earlier.written.UnixNano())
			}
		}
	}
	return first
}

func (n *Notes) on(scan, path, within string) *blockNotes { return n.inFile(scan, path)[within] }

// beside returns the notes on the functions outside a site in which its claims stand, whichever
// of the file's sites led there and whatever its code was. Those of the site's name come first.
func (n *Notes) beside(scan, path, within string, claims []finding.Claim) (notes []note) {
	outside := slices.DeleteFunc(slices.Clone(claims), func(c finding.Claim) bool { return c.Path == "" })
	if len(outside) == 0 {
		return nil
	}
	blocks := n.inFile(scan, path)
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		found := slices.DeleteFunc(slices.Clone(blocks[name].notes), func(earlier note) bool { return !slices.ContainsFunc(outside, earlier.isBeside) })
		if name == within {
			notes = append(found, notes...)
		} else {
			notes = append(notes, found...)
		}
	}
	return notes
}

func (n *Notes) inFile(scan, path string) map[string]*blockNotes {
	subject := n.subject(scan, path)
	read, _ := n.files.LoadOrStore(subject, sync.OnceValue(func() map[string]*blockNotes { return indexNotes(n.store.About(subject)) }))
	return read.(func() map[string]*blockNotes)()
}

func indexNotes(entries []cache.Entry) map[string]*blockNotes {
	blocks := map[string]*blockNotes{}
	for _, entry := range entries {
		earlier := note{written: entry.Origin.Time}
		if json.Unmarshal(entry.Result, &earlier) != nil {
			continue
		}
		if blocks[earlier.Within] == nil {
			blocks[earlier.Within] = &blockNotes{byQuote: map[string][]int{}, byCode: map[string][]int{}}
		}
		b, quote := blocks[earlier.Within], source.Squeeze(earlier.Claim.Quote)
		b.notes = append(b.notes, earlier)
		if earlier.Code != "" {
			b.byCode[earlier.Code] = append(b.byCode[earlier.Code], len(b.notes)-1)
			continue
		}
		b.byQuote[quote] = append(b.byQuote[quote], len(b.notes)-1)
		if !slices.Contains(b.lengths, len(quote)) {
			b.lengths = append(b.lengths, len(quote))
		}
	}
	return blocks
}

// about returns the notes that may bear on a site, oldest first. It does
// not try each, since thousands of sites may share a name, or have none.
func (b *blockNotes) about(s *site.Site, text string) (notes []note) {
	if b == nil {
		return nil
	}
	found := slices.Clone(b.byCode[s.Code()])
	flat := source.Squeeze(text)
	for _, length := range b.lengths {
		for at := 0; at+length <= len(flat); at++ {
			found = append(found, b.byQuote[flat[at:at+length]]...)
		}
	}
	slices.Sort(found)
	for _, i := range slices.Compact(found) {
		notes = append(notes, b.notes[i])
	}
	return notes
}
