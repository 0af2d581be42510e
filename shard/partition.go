package shard

import (
	"cmp"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// An item is one member of a sequence to be partitioned.
type item struct {
	size int
	rank uint64 // of the boundary before it; the lowest is cut first
}

// rankOf orders boundaries by level, from 0 to 255, and then by the hash of key.
func rankOf(level int, key string) uint64 {
	return uint64(level)<<56 | xxhash.Sum64String(key)>>8
}

// offsets gives the total size of the items before each, and then of all.
func offsets(items []item) []int {
	before := make([]int, len(items)+1)
	for i, it := range items {
		before[i+1] = before[i] + it.size
	}
	return before
}

// partition yields the half-open ranges that result from cutting items at the
// lowest rank, again and again, until each part is within limit or one item.
//
// A boundary is cut exactly when the widest run in which it ranks lowest is over
// the limit, so one pass with a stack of rising ranks finds them all.
func partition(items []item, limit int) iter.Seq2[int, int] {
	before, cut := offsets(items), make([]bool, len(items))
	rising := []int{0}
	for i := 1; i <= len(items); i++ {
		for len(rising) > 1 && (i == len(items) || items[i].rank < items[rising[len(rising)-1]].rank) {
			top := rising[len(rising)-1]
			rising = rising[:len(rising)-1]
			cut[top] = before[i]-before[rising[len(rising)-1]] > limit
		}
		rising = append(rising, i)
	}
	return func(yield func(start, end int) bool) {
		for start, end := 0, 1; end <= len(items); end++ {
			if end == len(items) || cut[end] {
				if !yield(start, end) {
					return
				}
				start = end
			}
		}
	}
}

// pack is like [partition], but no two of its neighbouring ranges would fit in one, so
// there are over a third fewer. It takes the boundaries from the highest rank down, and
// removes each whose two sides fit together.
func pack(items []item, limit int) iter.Seq2[int, int] {
	before, otherEnd := offsets(items), make([]int, len(items)) // the second holds at a range's first and last item
	for i := range otherEnd {
		otherEnd[i] = i
	}
	boundaries := slices.Clone(otherEnd[min(1, len(items)):])
	slices.SortFunc(boundaries, func(a, b int) int { return cmp.Or(cmp.Compare(items[b].rank, items[a].rank), a-b) })
	for _, at := range boundaries {
		first, last := otherEnd[at-1], otherEnd[at]
		if before[last+1]-before[first] <= limit {
			otherEnd[first], otherEnd[last] = last, first
		}
	}
	return func(yield func(start, end int) bool) {
		for start := 0; start < len(items); start = otherEnd[start] + 1 {
			if !yield(start, otherEnd[start]+1) {
				return
			}
		}
	}
}
