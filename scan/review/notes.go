package review

import (
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"time"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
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

// note is a finding as it is remembered between reviews.
type note struct {
	Within string        `json:"within"`
	Claim  finding.Claim `json:"claim"`
}

// Notes holds one repository's notes, and reads those of a file once. A nil one
// has none and keeps none. It is safe for concurrent use.
type Notes struct {
	store *cache.Store
	owner func() cache.Digest // of the repository's identity
	files sync.Map            // a subject to func() map[string]*blockNotes, by the block's name
}

// blockNotes are the claims on the blocks of one name.
type blockNotes struct {
	claims  []finding.Claim  // oldest first
	byQuote map[string][]int // by the squeezed quote
	lengths []int            // of those keys
}

// NewNotes opens the notes of a repository.
func NewNotes(store *cache.Store, repo *selectq.Repo) *Notes {
	return &Notes{store: store, owner: sync.OnceValue(func() cache.Digest { return cache.Sum(repo.Identity()) })}
}

func (n *Notes) subject(scan, path string) cache.Digest {
	return cache.Sum("findings", n.owner().String(), scan, path)
}

// disowns reports whether a cached claim was carried over from other notes than these.
func (n *Notes) disowns(c finding.Claim) bool {
	return c.Earlier && (n == nil || c.NotedIn != n.owner())
}

// remember notes the findings that stand.
func (n *Notes) remember(run string, findings []*finding.Finding) {
	if n == nil {
		return
	}
	var entries []cache.Entry
	for _, f := range findings {
		if f.Status == report.Refuted || f.Removed {
			continue
		}
		result, _ := json.Marshal(note{f.Within, f.Claim}) // strings and numbers
		entries = append(entries, cache.Entry{
			Key:    cache.Key{Subject: n.subject(f.Scan, f.Path), Question: cache.Sum(f.Rule, f.Within, source.Squeeze(f.Quote), strconv.Itoa(f.Claim.Occurrence))},
			Result: result, Origin: cache.Origin{Run: run, Time: time.Now().UTC()},
		})
	}
	_ = n.store.PutNew(entries) // a lost note costs no paid work, and a full disk is told elsewhere
}

func (n *Notes) on(scan, path, within string) *blockNotes {
	subject := n.subject(scan, path)
	read, _ := n.files.LoadOrStore(subject, sync.OnceValue(func() map[string]*blockNotes { return indexNotes(n.store.About(subject)) }))
	return read.(func() map[string]*blockNotes)()[within]
}

func indexNotes(entries []cache.Entry) map[string]*blockNotes {
	blocks := map[string]*blockNotes{}
	for _, entry := range entries {
		var earlier note
		if json.Unmarshal(entry.Result, &earlier) != nil {
			continue
		}
		if blocks[earlier.Within] == nil {
			blocks[earlier.Within] = &blockNotes{byQuote: map[string][]int{}}
		}
		b, quote := blocks[earlier.Within], source.Squeeze(earlier.Claim.Quote)
		b.byQuote[quote], b.claims = append(b.byQuote[quote], len(b.claims)), append(b.claims, earlier.Claim)
		if !slices.Contains(b.lengths, len(quote)) {
			b.lengths = append(b.lengths, len(quote))
		}
	}
	return blocks
}

// quoting returns the claims whose quote is somewhere in text, oldest first. It does
// not try each, since thousands of sites may share a name, or have none.
func (b *blockNotes) quoting(text string) (claims []finding.Claim) {
	if b == nil {
		return nil
	}
	var found []int
	flat := source.Squeeze(text)
	for _, length := range b.lengths {
		for at := 0; at+length <= len(flat); at++ {
			found = append(found, b.byQuote[flat[at:at+length]]...)
		}
	}
	slices.Sort(found)
	for _, i := range slices.Compact(found) {
		claims = append(claims, b.claims[i])
	}
	return claims
}

// carryOver adds to a site's new verdict the findings that it left out, of those
// noted under the paths that its file has had.
func (n *Notes) carryOver(scan string, paths []string, s *site.Site, text string, claims []finding.Claim) []finding.Claim {
	if n == nil {
		return claims
	}
	for _, path := range slices.Compact(paths) {
		for _, earlier := range n.on(scan, path, s.Name).quoting(text) {
			place, stands := earlier.Place(text)
			if stands && slices.Contains(s.Asks, earlier.Rule) && !slices.ContainsFunc(claims, func(c finding.Claim) bool {
				other, ok := c.Place(text)
				return ok && !c.Removed && c.Rule == earlier.Rule && other.Overlaps(place)
			}) {
				earlier.Quote, earlier.Earlier, earlier.NotedIn = place.Of(text), true, n.owner()
				claims = append(claims, earlier)
			}
		}
	}
	return claims
}
