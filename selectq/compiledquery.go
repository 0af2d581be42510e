package selectq

import (
	"cmp"
	"slices"
	"sync"

	"canvass/selectq/internal/store"
	"canvass/selectq/match"
)

// A compiledQuery is what the goroutines of one Grep share: which patterns each file
// needs, what the store already knows, and the compiled sets for the rest.
type compiledQuery struct {
	storedResults
	query   Query
	groups  []group
	groupOf []int // for each pattern

	mu   sync.Mutex
	sets map[string]*patternSet // by groupSet
}

// A group is the patterns that want the same files, and that the store knows for the same blobs.
type group struct {
	globs    *Globs
	covered  store.Coverage
	patterns []int
}

// A groupSet has one bit for each group.
type groupSet []byte

func (s groupSet) has(group int) bool { return s[group/8]&(1<<(group%8)) != 0 }
func (s groupSet) add(group int)      { s[group/8] |= 1 << (group % 8) }
func (s groupSet) empty() bool        { return slices.Max(s) == 0 }

func (p *compiledQuery) newGroupSet() groupSet { return make(groupSet, len(p.groups)/8+1) }

// groupsFor returns the groups that want a file.
func (p *compiledQuery) groupsFor(path string) groupSet {
	wanted := p.newGroupSet()
	for i := range p.groups {
		if p.groups[i].globs.Match(path) {
			wanted.add(i)
		}
	}
	return wanted
}

// A patternSet is the patterns of some groups, compiled together.
type patternSet struct {
	number   int32
	patterns []int // ascending
	compiled func() *match.Set
}

func compileQuery(q Query, c storedResults) (*compiledQuery, error) {
	p := &compiledQuery{storedResults: c, query: q, sets: map[string]*patternSet{}}
	type groupKey struct {
		globs   string
		covered store.Coverage
	}
	groups := map[groupKey]int{}
	for i, pattern := range q.Patterns {
		if !c.known[i].Known() {
			if err := pattern.Check(); err != nil {
				return nil, err
			}
		}
		like := groupKey{covered: c.known[i].Covered}
		if pattern.Globs != nil {
			like.globs = pattern.Globs.key
		}
		number, ok := groups[like]
		if !ok {
			number, groups[like] = len(p.groups), len(p.groups)
			p.groups = append(p.groups, group{globs: pattern.Globs, covered: like.covered})
		}
		p.groups[number].patterns, p.groupOf = append(p.groups[number].patterns, i), append(p.groupOf, number)
	}
	return p, nil
}

// appendStored appends a blob's stored hits for the wanted groups, by line and then pattern.
func (p *compiledQuery) appendStored(hits []storedHit, blob int, wanted groupSet) []storedHit {
	for at := p.lastHit[blob]; at != 0; at = p.stored[at-1].previous {
		if hit := p.stored[at-1]; wanted.has(p.groupOf[hit.pattern]) {
			hits = append(hits, hit)
		}
	}
	slices.SortFunc(hits, func(a, b storedHit) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.pattern, b.pattern))
	})
	return hits
}

func (p *compiledQuery) setFor(groups groupSet) *patternSet {
	p.mu.Lock()
	defer p.mu.Unlock()
	if set := p.sets[string(groups)]; set != nil {
		return set
	}
	set := &patternSet{number: int32(len(p.sets))}
	var patterns []match.Pattern
	for i, pattern := range p.query.Patterns {
		if groups.has(p.groupOf[i]) {
			set.patterns, patterns = append(set.patterns, i), append(patterns, pattern.forMatcher())
		}
	}
	set.compiled = sync.OnceValue(func() *match.Set {
		compiled, err := match.Compile(patterns)
		if err != nil {
			panic(err) // each has passed Check, in this search or the one that stored it
		}
		return compiled
	})
	p.sets[string(groups)] = set
	return set
}

// addToStore adds what the searchers found in a snapshot.
func (p *compiledQuery) addToStore(s *Snapshot, toStore []store.Batch) {
	if p.blobs == nil {
		return
	}
	sets := make([][]int, len(p.sets))
	for _, set := range p.sets {
		sets[set.number] = set.patterns
	}
	s.repo.matches.Add(p.keys, sets, toStore, len(s.files))
}
