package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/scan/review"
)

// Part is one machine's share of a scan: the I-th of N, from 1. The zero value is all of it.
type Part struct{ I, N int }

// ParsePart reads I/N.
func ParsePart(text string) (Part, error) {
	before, after, _ := strings.Cut(text, "/")
	i, _ := strconv.Atoi(strings.TrimSpace(before))
	n, _ := strconv.Atoi(strings.TrimSpace(after))
	if i < 1 || i > n || n > 10_000 {
		return Part{}, fmt.Errorf("%q is no part; write 2/4 for the second of four, counting from 1", text)
	}
	return Part{i, n}, nil
}

func (p Part) String() string {
	if p.N == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", p.I, p.N)
}

// owns reports whether one of the skim's regions is this part's to skim and review.
func (p Part) owns(region int) bool { return p.N == 0 || (region-1)%p.N == p.I-1 }

// deal leaves to other machines the shards that are not this part's. Each shard,
// the largest first, goes to the part with the fewest bytes so far. The cache has
// no say, so every machine deals alike. The skim's shards go with their region.
func (p Part) deal(shards []*review.Shard) {
	if p.N == 0 {
		return
	}
	sizes := make(map[*review.Shard]int, len(shards))
	for _, shard := range shards {
		if region := shard.Sites[0].Region; region == 0 {
			sizes[shard] = shard.PromptBytes()
		} else if !p.owns(region) {
			shard.Leave()
		}
	}
	shards = slices.DeleteFunc(shards, func(shard *review.Shard) bool { return shard.Sites[0].Region != 0 })
	loads := make([]int, p.N)
	for _, shard := range slices.SortedStableFunc(slices.Values(shards), func(a, b *review.Shard) int { return cmp.Compare(sizes[b], sizes[a]) }) {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += sizes[shard]
		if lightest != p.I-1 {
			shard.Leave()
		}
	}
}
