package selectq

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"canvass/selectq/internal/objects"
)

// Past either bound, only exact renames are found, and the rest stay a deletion
// and an addition. git's own default is a million pairs.
const (
	maxRenamePairs  = 25_000_000
	maxRenamePieces = 2_000_000
)

// findRenames pairs what it can of the deleted and added files, and returns a Change for all.
func findRenames(ctx context.Context, base, head *Snapshot, deleted, added []*File) ([]Change, error) {
	var changes []Change
	paired := map[*File]bool{}
	take := func(candidates []rename) {
		slices.SortStableFunc(candidates, rename.compare)
		for _, c := range candidates {
			if !paired[c.from] && !paired[c.to] {
				paired[c.from], paired[c.to] = true, true
				changes = append(changes, Change{c.to.Path, c.from.Path})
			}
		}
		isPaired := func(f *File) bool { return paired[f] }
		deleted, added = slices.DeleteFunc(deleted, isPaired), slices.DeleteFunc(added, isPaired)
	}
	take(exactRenames(deleted, added, path.Base))
	take(exactRenames(deleted, added, func(string) string { return "" }))
	if pairs := int64(len(deleted)) * int64(len(added)); pairs > 0 && pairs <= maxRenamePairs {
		take(similarRenames(ctx, base, head, deleted, added))
	}
	for _, f := range deleted {
		changes = append(changes, Change{OldPath: f.Path})
	}
	for _, f := range added {
		changes = append(changes, Change{Path: f.Path})
	}
	return changes, ctx.Err()
}

type rename struct {
	from, to *File
	score    float64 // the share of the larger file that is in both
}

// compare puts the likelier rename first.
func (a rename) compare(b rename) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.nameScore(), a.nameScore()))
}

func (a rename) nameScore() int {
	if path.Base(a.from.Path) == path.Base(a.to.Path) {
		return 1
	}
	return 0
}

// exactRenames pairs files with the same content and the same label.
func exactRenames(deleted, added []*File, label func(path string) string) (found []rename) {
	type identity struct {
		id    objects.ID
		kind  objects.Mode
		label string
	}
	sources := map[identity][]*File{}
	for _, f := range deleted {
		if key := (identity{f.id(), f.kind(), label(f.Path)}); key.id != "" {
			sources[key] = append(sources[key], f)
		}
	}
	if len(sources) == 0 {
		return nil
	}
	for _, f := range added {
		key := identity{f.id(), f.kind(), label(f.Path)}
		if left := sources[key]; len(left) > 0 {
			found, sources[key] = append(found, rename{left[0], f, 1}), left[1:]
		}
	}
	return found
}

// similarRenames measures as git does: by the bytes of the pieces that two files share.
func similarRenames(ctx context.Context, base, head *Snapshot, deleted, added []*File) (found []rename) {
	const minScore, candidatesEach = 0.5, 4
	before, after := base.newReader(), head.newReader()
	defer before.close()
	defer after.close()
	type holder struct{ source, bytes int32 }
	holders, sizes, total := map[uint64][]holder{}, make([]int, len(deleted)), 0
	for i, f := range deleted {
		var pieces map[uint64]int32
		pieces, sizes[i] = before.pieces(f)
		if total += len(pieces); total > maxRenamePieces || ctx.Err() != nil {
			return nil
		}
		for piece, n := range pieces {
			holders[piece] = append(holders[piece], holder{int32(i), n})
		}
	}
	shared := make([]int32, len(deleted))
	for _, f := range added {
		if ctx.Err() != nil {
			return nil
		}
		pieces, size := after.pieces(f)
		clear(shared)
		for piece, n := range pieces {
			for _, h := range holders[piece] {
				shared[h.source] += min(n, h.bytes)
			}
		}
		var best []rename
		for i, n := range shared {
			if score := float64(n) / float64(max(size, sizes[i], 1)); score >= minScore {
				best = append(best, rename{deleted[i], f, score})
			}
		}
		slices.SortStableFunc(best, rename.compare)
		found = append(found, best[:min(len(best), candidatesEach)]...)
	}
	return found
}

// pieces cuts a file at newlines and every 64 bytes, and counts the bytes of
// each distinct piece. A file that cannot be read has none.
func (r reader) pieces(f *File) (pieces map[uint64]int32, size int) {
	content, _ := r.read(f)
	if Sniff(content) == "" && bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	pieces = map[uint64]int32{}
	for line := range bytes.Lines(content) {
		for piece := range slices.Chunk(line, 64) {
			pieces[xxhash.Sum64(piece)] += int32(len(piece))
		}
	}
	return pieces, len(content)
}
