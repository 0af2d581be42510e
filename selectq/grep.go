package selectq

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"sync"

	"canvass/internal/parallel"
	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/store"
	"canvass/selectq/match"
)

// Pattern is a regular expression in Go's syntax, which is matched against each line.
type Pattern struct {
	Expr       string
	IgnoreCase bool
	Fixed      bool   // Expr is plain text
	Globs      *Globs // the files to search; nil for all
}

func (p Pattern) forMatcher() match.Pattern {
	return match.Pattern{Expr: p.Expr, IgnoreCase: p.IgnoreCase, Fixed: p.Fixed}
}

// Check says what is wrong with the pattern, and what to write instead.
func (p Pattern) Check() error { return match.Check(p.forMatcher()) }

// Query is a search for many patterns in one pass.
type Query struct {
	Patterns []Pattern
	// Only limits the files; nil is all. It is called concurrently.
	Only func(path string) bool
	// CleanLines matches and reports lines without a file's leading UTF-8 BOM or a line's trailing CR,
	// and searches UTF-16 as [Decode] gives it.
	CleanLines bool
	// Binary searches the bytes of every file that Sniff would skip.
	Binary bool
	// LFSPointers searches LFS pointers as the text that they are, as git does.
	LFSPointers bool
	// NoStore neither uses nor keeps matches, which is faster for a search that will not come again.
	NoStore bool
	// HoldsNoSecret lets the store keep the text of a file's hits, so that a repeat
	// need not open the file. With nil, no text is kept. It is called concurrently,
	// with the whole file and the hits in order, and must not hold on to either.
	HoldsNoSecret func(content []byte, hits []Span) bool
}

// keys name the patterns in the store.
func (q Query) keys() (keys []store.PatternKey) {
	for _, p := range q.Patterns {
		keys = append(keys, sha256.Sum256(fmt.Appendf(nil, "%t %t %t %s", q.CleanLines, p.IgnoreCase, p.Fixed, p.Expr)))
	}
	return keys
}

// wants returns the test of whether any pattern applies to a file.
func (q Query) wants() func(path string) bool {
	var all []*Globs
	for _, p := range q.Patterns {
		all = append(all, p.Globs)
	}
	if q.Only == nil && slices.ContainsFunc(all, (*Globs).matchesAll) {
		return func(string) bool { return true }
	}
	all = slices.Compact(all)
	return func(path string) bool {
		return (q.Only == nil || q.Only(path)) && slices.ContainsFunc(all, func(globs *Globs) bool { return globs.Match(path) })
	}
}

// skips reports whether content of a class from [Sniff] is left unsearched.
func (q Query) skips(class Reason) bool {
	return class != "" && !q.Binary && (class != LFS || !q.LFSPointers)
}

// Span is the bytes of a file from Start up to End.
type Span struct{ Start, End int }

// Hit is a line that matched.
type Hit struct {
	Line     int    // from 1
	Text     string // without the newline
	Patterns []int  // ascending places in the query's Patterns
}

// FileHits is a file's hits in order or, for one that some pattern wanted but
// that could not be searched, the reason.
type FileHits struct {
	Path string
	Hits []Hit
	Skip Reason
}

// Grep yields, in path order, each file with a hit or a Skip. An error,
// such as a bad pattern, comes last. The search runs only a few
// megabytes of hits ahead of the caller, and has ended when the loop does.
func (s *Snapshot) Grep(ctx context.Context, q Query) iter.Seq2[FileHits, error] {
	return s.grep(ctx, q, func() storedResults { return q.loadStored(s.repo.matches) })
}

func (s *Snapshot) grep(ctx context.Context, q Query, loadStored func() storedResults) iter.Seq2[FileHits, error] {
	return func(yield func(FileHits, error) bool) {
		shortage := disk.Watch()
		p, err := compileQuery(q, loadStored())
		if err != nil {
			yield(FileHits{}, err)
			return
		}
		workers := min(parallel.Cores(), len(s.files)/minBatch+1)
		out := newOrderer(len(s.files), workers)
		toStore := make([]store.Batch, workers)
		var running sync.WaitGroup
		for i := range workers {
			running.Go(func() {
				w := newSearcher(s, p, workers)
				defer w.close()
				out.produce(w.answerAll)
				toStore[i] = w.toStore.Batch
			})
		}
		release := context.AfterFunc(ctx, out.stop)
		defer func() {
			release()
			out.stop()
			running.Wait()
			if shortage() == nil {
				p.addToStore(s, toStore)
			}
		}()
		for result := range out.results {
			if ctx.Err() != nil || shortage() != nil {
				break
			}
			if !yield(result, nil) {
				return
			}
		}
		if err := cmp.Or(ctx.Err(), shortage()); err != nil {
			yield(FileHits{}, err)
		}
	}
}
