package shard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"canvass/shard"
)

func manySites(random *rand.Rand, n, maxBytes int) []shard.Site {
	sites := make([]shard.Site, n)
	for i := range sites {
		sites[i] = shard.Site{
			ID:   fmt.Sprint(i),
			Path: fmt.Sprintf("d%d/f%d.go", random.IntN(1+n/100), random.IntN(8)),
			Name: []string{"", fmt.Sprint("f", i)}[min(1, random.IntN(4))],
			Line: i + 1,
			Text: strings.Repeat("x", 1+random.IntN(maxBytes)),
		}
	}
	return sites
}

// groups returns the ids in each shard.
func groups(sites []shard.Site) []string {
	var all []string
	for _, s := range shard.Split(sites, shard.Site.Extent) {
		ids := ""
		for _, site := range s {
			ids += site.ID + " "
		}
		all = append(all, ids)
	}
	return all
}

func TestShardsAreBounded(t *testing.T) {
	for _, maxBytes := range []int{10, 1000, shard.MaxWindowBytes} {
		sites := manySites(rand.New(rand.NewPCG(1, 1)), 2000, maxBytes)
		seen, shards := map[string]int{}, shard.Split(sites, shard.Site.Extent)
		for _, s := range shards {
			size := 0
			for _, site := range s {
				size += len(site.Text)
				seen[site.ID]++
			}
			if size == 0 || size > shard.MaxShardBytes || len(s) > 40 {
				t.Fatalf("a shard has %d sites and %d bytes", len(s), size)
			}
		}
		if len(seen) != len(sites) || slices.ContainsFunc(sites, func(s shard.Site) bool { return seen[s.ID] != 1 }) {
			t.Error("a site is lost or repeated")
		}
		if len(shards) > len(sites)/3 {
			t.Errorf("%d sites are scattered over %d shards", len(sites), len(shards))
		}
	}
	if shards := shard.Split(nil, shard.Site.Extent); len(shards) != 0 {
		t.Errorf("no sites make %d shards", len(shards))
	}
}

func TestNoTwoNeighboursWouldFitInOneGroup(t *testing.T) {
	const limit = 10_000
	last := limit
	for _, group := range shard.Group(manySites(rand.New(rand.NewPCG(4, 4)), 2000, 3000), limit, shard.Site.Extent) {
		size := 0
		for _, site := range group {
			size += len(site.Text)
		}
		if last+size <= limit {
			t.Fatalf("a group of %d bytes follows one of %d", size, last)
		}
		last = size
	}
}

func TestBoundariesIgnoreOrderLinesAndText(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	sites := manySites(random, 1000, 2000)
	want := groups(sites)
	for i := range sites {
		sites[i].Line, sites[i].Text = 3*sites[i].Line+7, strings.ToUpper(sites[i].Text)
	}
	random.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
	if !slices.Equal(groups(sites), want) {
		t.Error("the shards changed")
	}
}

func TestAnEditMovesOnlyNearBoundaries(t *testing.T) {
	const edits = 200
	random := rand.New(rand.NewPCG(3, 3))
	sites := manySites(random, 600, 2000)
	before, changed := groups(sites), 0
	for range edits {
		i, edited := random.IntN(len(sites)), slices.Clone(sites)
		if random.IntN(2) == 0 {
			edited = slices.Delete(edited, i, i+1)
		} else {
			edited[i].Text = strings.Repeat("x", shard.MaxWindowBytes)
		}
		after := slices.DeleteFunc(groups(edited), func(ids string) bool { return slices.Contains(before, ids) })
		if changed += len(after); len(after) > 6 {
			t.Fatalf("one edit made %d new shards", len(after))
		}
	}
	if changed > edits*3/2 {
		t.Errorf("%d edits made %d new shards", edits, changed)
	}
}

func TestDirectoriesAreCutFirst(t *testing.T) {
	var sites []shard.Site
	for _, path := range []string{"a/1", "a/b/1", "a/b/2", "a/b/3", "a/c", "a/d"} {
		sites = append(sites, shard.Site{ID: path, Path: path, Text: strings.Repeat("x", shard.MaxWindowBytes)})
	}
	if got, want := groups(sites), []string{"a/1 a/c a/d ", "a/b/1 a/b/2 a/b/3 "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkSplit(b *testing.B) {
	sites := manySites(rand.New(rand.NewPCG(1, 1)), 100_000, 1000)
	for b.Loop() {
		shard.Split(sites, shard.Site.Extent)
	}
}
