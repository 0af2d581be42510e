package scan

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"canvass/cache"
	"canvass/internal/parallel"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/selectq"
)

// narrowScope leaves a change to pay only for itself. A shard that the cache
// cannot answer stays in scope if the base does not have it, if the change broke
// the evidence of an earlier answer, or if it uses something that the change
// edits. The last makes the gate the same with a cold cache as with a warm one.
func (p *Plan) narrowScope(ctx context.Context) error {
	var unrelated []*review
	for _, w := range p.sweeps {
		atBase := map[cache.Digest]bool{}
		for _, v := range w.baseReviews {
			atBase[subjectOf(v.sites)] = true
		}
		for _, v := range w.reviews {
			called := slices.ContainsFunc(v.sites, func(s *site) bool {
				return len(s.Uses) > 0 && w.scan.FollowsChange() || slices.Contains(p.options.Insist, s.Path)
			})
			if !v.done() && atBase[subjectOf(v.sites)] && !called {
				unrelated = append(unrelated, v)
			}
		}
	}
	uses, err := p.findUses(ctx, unrelated)
	if err != nil {
		return err
	}
	isAffected := onceForEachBlock(func(s *site) bool { return p.nearChange(s) || uses.within(s) })
	return parallel.Each(ctx, parallel.Cores(), len(unrelated), func(i int) error {
		v := unrelated[i]
		if !p.brokeEvidence(ctx, v) && !slices.ContainsFunc(v.sites, isAffected) {
			v.wanted = nil
		}
		return nil
	})
}

// onceForEachBlock is for a test of a site's block, which may have thousands of sites.
func onceForEachBlock(test func(*site) bool) func(*site) bool {
	type block struct {
		path  string
		lines [2]int
	}
	var mu sync.Mutex
	tests := map[block]func() bool{}
	return func(s *site) bool {
		key := block{s.Path, s.Block}
		mu.Lock()
		once, known := tests[key]
		if !known {
			once = sync.OnceValue(func() bool { return test(s) })
			tests[key] = once
		}
		mu.Unlock()
		return once()
	}
}

// nearChange reports whether the change edits the rest of a site's function, or
// something of the same file that the function mentions.
func (p *Plan) nearChange(s *site) bool {
	file := p.change.File(s.Path)
	if file == nil || file.After == nil {
		return false
	}
	if file.Touches(s.Block[0], s.Block[1]) {
		return true
	}
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(file.After.Text(s.Block[0], s.Block[1]), isSeparator) {
		if file.TouchesValue(word) {
			return true
		}
	}
	return false
}

// brokeEvidence reports whether some earlier agent on this shard would be told at
// the base what it was told then, and something else now.
func (p *Plan) brokeEvidence(ctx context.Context, v *review) bool {
	for _, stale := range v.stale() {
		for _, evidence := range stale.Evidence {
			if !tools.IsWhole(evidence) && !p.head.tools.Holds(ctx, evidence) && p.base.tools.Holds(ctx, evidence) {
				return true
			}
		}
	}
	return false
}

// uses holds the lines that mention a changed name.
type uses struct {
	tree     *source.Tree
	patterns []func() *regexp.Regexp
	hits     map[string][]selectq.Hit
}

func (p *Plan) findUses(ctx context.Context, reviews []*review) (uses, error) {
	u := uses{tree: p.head.tree, hits: map[string][]selectq.Hit{}}
	paths := map[string]bool{}
	for _, v := range reviews {
		for _, s := range v.sites {
			paths[s.Path] = true
		}
	}
	query := selectq.Query{CleanLines: true, Only: func(path string) bool { return paths[path] }}
	mentioned, called := p.change.Touched()
	for _, expr := range append(namePatterns(mentioned, ""), namePatterns(called, `\s*\(`)...) {
		query.Patterns = append(query.Patterns, selectq.Pattern{Expr: expr})
		u.patterns = append(u.patterns, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) }))
	}
	if len(paths) == 0 || len(query.Patterns) == 0 {
		return u, nil
	}
	for found, err := range u.tree.Grep(ctx, query) {
		if err != nil {
			return u, err
		}
		u.hits[found.Path] = found.Hits
	}
	return u, nil
}

var renamingImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(import|use)\b.*\w as \w|^\s*\w+ as \w+,?\s*$|\w: *\w.*\brequire\(|= *require\(.*\)\.\w`)
})

// within reports whether a site's function or block uses a changed name.
func (u uses) within(s *site) bool {
	for _, hit := range u.hits[s.Path] {
		// A name that is imported under another may be used anywhere in the file.
		if (hit.Line < s.Block[0] || hit.Line > s.Block[1]) && !renamingImport().MatchString(hit.Text) {
			continue
		}
		doc, err := u.tree.Doc(s.Path)
		if err != nil || slices.ContainsFunc(hit.Patterns, func(index int) bool { return len(usedOn(doc, hit.Line, u.patterns[index]())) > 0 }) {
			return true
		}
	}
	return false
}
