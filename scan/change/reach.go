package change

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"canvass/internal/lazy"
	"canvass/internal/parallel"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

// MaxCalls is how far from a change its effects are reviewed. Past it they are only
// traced, to say what was left out.
const MaxCalls = 3

// Common names lead everywhere, so a trace ends once it has read so many files, or
// one step has so many names to follow.
const (
	maxTracedFiles = 5000
	maxNearNames   = 2000
	maxFarNames    = namesPerPattern
)

// isWorthFollowing is always true of the names that the change itself touches.
func isWorthFollowing(names, calls, filesRead int) bool {
	return calls == 1 || filesRead < maxTracedFiles && (names <= maxFarNames || calls <= MaxCalls && names <= maxNearNames)
}

// Reach is the code that depends on a change, going by names.
type Reach struct {
	change *Change
	uses   map[string][]use // by path

	// Untraced are the affected names whose users were not looked for, sorted.
	Untraced []string
}

// use is a line that uses an affected name.
type use struct {
	line  int // 0 if the name may be used anywhere in the file
	calls int // 1 if the change itself touches the name
}

// Trace follows what the change touches to its users, and on to theirs.
func (c *Change) Trace(ctx context.Context, head *source.Tree) (*Reach, error) {
	r := &Reach{change: c, uses: map[string][]use{}}
	seen, names, next := nameSet{}, nameSet{}, nameSet{}
	for _, f := range c.Files {
		names.add(f.Touched())
		for _, def := range definitions(f.After) {
			if def.Kind == outline.Function && f.mentionsTouchedValue(def.Start, def.End) {
				next.add([]outline.Definition{def})
			}
		}
	}
	for calls, read := 1, 0; len(names)+len(next) > 0 && isWorthFollowing(len(names), calls, read); calls++ {
		maps.Copy(seen, names)
		files, err := r.follow(ctx, head, names, next, calls)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(next, func(n name, _ bool) bool { return seen[n] })
		names, next, read = next, nameSet{}, read+files
	}
	r.Untraced = slices.Sorted(slices.Values(append(names.list(false), names.list(true)...)))
	return r, nil
}

var renamingImport = lazy.Regexp(`\b(import|use)\b.*\w as \w|^\s*\w+ as \w+,?\s*$|\w: *\w.*\brequire\(|= *require\(.*\)\.\w`)

// follow notes the uses of names, adds the definitions that hold them to users,
// and returns how many files it read.
func (r *Reach) follow(ctx context.Context, head *source.Tree, names, users nameSet, calls int) (int, error) {
	query := selectq.Query{CleanLines: true}
	var patterns []func() *regexp.Regexp
	for _, expr := range append(NamePatterns(names.list(false), ""), NamePatterns(names.list(true), `\s*\(`)...) {
		query.Patterns = append(query.Patterns, selectq.Pattern{Expr: expr})
		patterns = append(patterns, lazy.Regexp(expr))
	}
	if len(patterns) == 0 {
		return 0, nil
	}
	var files []selectq.FileHits
	for found, err := range head.Grep(ctx, query) {
		if err != nil {
			return 0, err
		}
		if len(found.Hits) > 0 {
			files = append(files, found)
		}
	}
	var mu sync.Mutex
	return len(files), parallel.Each(ctx, parallel.Cores(), len(files), func(i int) error {
		uses, holders := usesIn(head, files[i], patterns, calls)
		mu.Lock()
		defer mu.Unlock()
		r.uses[files[i].Path] = append(r.uses[files[i].Path], uses...)
		users.add(holders)
		return nil
	})
}

// usesIn returns the hits that are uses, and the definitions that pass their effect on.
func usesIn(head *source.Tree, found selectq.FileHits, patterns []func() *regexp.Regexp, calls int) (uses []use, holders []outline.Definition) {
	doc, err := head.Doc(found.Path)
	if err != nil { // it cannot be ruled out
		return []use{{0, calls}}, nil
	}
	for _, hit := range found.Hits {
		if !slices.ContainsFunc(hit.Patterns, func(i int) bool { return len(UsedOn(doc, hit.Line, patterns[i]())) > 0 }) {
			continue
		}
		line := hit.Line
		if renamingImport().MatchString(doc.Code(line)) {
			line = 0
		}
		uses = append(uses, use{line, calls})
	}
	if !doc.Language().Source || doc.IsTest() {
		return uses, nil
	}
	for _, def := range doc.Definitions() {
		if def.Kind != outline.Type && !isEntryPoint(def) && nearest(uses, def.Start, def.End) > 0 {
			def.Name = calledAs(def)
			holders = append(holders, def)
		}
	}
	return uses, holders
}

// isEntryPoint knows the functions that many files define and none calls.
func isEntryPoint(def outline.Definition) bool {
	return def.Qualified == "main" || def.Qualified == "_"
}

// nearest takes uses in the order of their calls.
func nearest(uses []use, start, end int) (calls int) {
	for _, u := range uses {
		if u.line == 0 || start <= u.line && u.line <= end {
			return u.calls
		}
	}
	return 0
}

// Calls is how many calls lie between a range of lines and the change, or 0 if
// none was found to lead there. Lines that the change edits count as one away.
func (r *Reach) Calls(path string, start, end int) int {
	if f := r.change.File(path); f != nil && f.After != nil && (f.Touches(start, end) || f.mentionsTouchedValue(start, end)) {
		return 1
	}
	return nearest(r.uses[path], start, end)
}
