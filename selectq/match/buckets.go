package match

import (
	"cmp"
	"math"
	"slices"
)

// A framed is a trigger laid over a frame.
type framed struct {
	*trigger
	start  int // where the literal starts in the frame; negative if before it
	bucket int
	passes load
}

// at returns the class of the frame's byte i, or nil if any byte will do.
func (l *framed) at(i int) *class {
	if i -= l.start; i >= 0 && i < l.length {
		return l.classes[i]
	}
	return nil
}

// entries is how many folded trigrams l allows as the frame's trigram k.
func (l *framed) entries(k int) int {
	return len(foldedValues(l.at(k))) * len(foldedValues(l.at(k+1))) * len(foldedValues(l.at(k+2)))
}

// dependence is how much more often a real trigram occurs than its bytes suggest.
const dependence = 3

// frame picks the rarest stretch of a long literal. A short one starts at byte 1,
// so that its first two bytes count in the even trigrams too.
func frame(t *trigger) *framed {
	l := &framed{trigger: t, start: 1}
	best := math.Inf(1)
	for skip := 0; skip+frameSize <= t.length; skip++ {
		rate := 1.0
		for _, c := range t.classes[skip : skip+frameSize] {
			rate *= c.rate
		}
		if rate < best {
			l.start, best = -skip, rate
		}
	}
	for k := range l.passes {
		// Text passes by holding the trigram, or another with the same hash.
		share := 1.0
		for i := k; i < k+3; i++ {
			if c := l.at(i); c != nil {
				share *= c.share
			}
		}
		l.passes[k] = atMostOne(share*dependence + float64(l.entries(k))/tableSize)
	}
	return l
}

// anyFolded holds every value of b&foldMask.
const anyFolded = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f" +
	"\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f" +
	`@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`

func foldedValues(c *class) string {
	if c == nil {
		return anyFolded
	}
	return c.folded
}

// A load estimates, for each trigram of a frame, how often text passes it.
type load [frameTrigrams]float64

// A bucket is literals that share a bit of the trigram table.
type bucket struct {
	literals []*framed
	size     int
	load     load
}

func (b *bucket) add(l *framed, times int) {
	b.size += times
	for k, passes := range &l.passes {
		b.load[k] += float64(times) * passes
	}
}

// cost estimates the checks for each byte of text, were extra added to the load.
// A check takes longer in a large bucket.
func (b *bucket) cost(extra *load, size int) float64 {
	even, odd := 1.0, 1.0
	for k := 0; k < frameTrigrams; k += 2 {
		even *= atMostOne(b.load[k] + extra[k])
		odd *= atMostOne(b.load[k+1] + extra[k+1])
	}
	return (even + odd) / 2 * (1 + float64(size)/256)
}

func (b *bucket) ownCost() float64 { return b.cost(&load{}, b.size) }

// atMostOne is several times faster than min, which must mind NaN.
func atMostOne(x float64) float64 {
	if x > 1 {
		return 1
	}
	return x
}

const (
	// filterCost is what one more trigram filter costs, in a bucket's terms.
	filterCost = 0.1

	maxBuckets = 4 * bucketsPerFilter
)

// fillBuckets spreads triggers over the buckets of as many filters as pay, and
// returns them by rising cost, so that few filters need their odd trigrams.
func fillBuckets(triggers []*trigger) []bucket {
	// Start with a bucket for each length, since a short literal spoils the
	// trigrams that it lacks for its whole bucket.
	literals, buckets := make([]*framed, len(triggers)), make([]bucket, bucketsPerFilter)
	for i, t := range triggers {
		l := frame(t)
		l.bucket = min(max(l.length-minLiteral, 0), bucketsPerFilter-1)
		buckets[l.bucket].add(l, 1)
		literals[i] = l
	}
	// Doubling the buckets saves about two thirds of the checks.
	for rebalance(literals, buckets)*2/3 > filterCost*float64(len(buckets)/bucketsPerFilter) && len(buckets) < maxBuckets {
		buckets = append(buckets, make([]bucket, bucketsPerFilter)...)
	}

	for _, l := range literals {
		buckets[l.bucket].literals = append(buckets[l.bucket].literals, l)
	}
	buckets = slices.DeleteFunc(buckets, func(b bucket) bool { return b.size == 0 })
	slices.SortStableFunc(buckets, func(a, b bucket) int { return cmp.Compare(a.ownCost(), b.ownCost()) })
	return buckets
}

// rebalance moves each literal to where it adds the least cost, twice over, and
// returns the cost of all buckets.
func rebalance(literals []*framed, buckets []bucket) (total float64) {
	costs := make([]float64, len(buckets))
	for i := range buckets {
		costs[i] = buckets[i].ownCost()
	}
	move := func(l *framed, times int) {
		buckets[l.bucket].add(l, times)
		costs[l.bucket] = buckets[l.bucket].ownCost()
	}
	for range 2 {
		for _, l := range literals {
			move(l, -1)
			best := math.Inf(1)
			for i := range buckets {
				if added := buckets[i].cost(&l.passes, buckets[i].size+1) - costs[i]; added < best {
					l.bucket, best = i, added
				}
			}
			move(l, 1)
		}
	}
	for _, cost := range costs {
		total += cost
	}
	return total
}
