package planner

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/cespare/xxhash/v2"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/rules"
)

const landmarkCount = 64

// keptPlan is a plan in the cache. Unlike a verdict it is meant to outlive edits,
// since a new plan would make every shard a miss. It holds for any clone of the
// repository that it was made for, until that gains a language.
type keptPlan struct {
	YAML      string   `json:"yaml"`
	Languages []string `json:"languages"`

	// Landmarks are a sample of paths, by which the repository is known again.
	Landmarks []string `json:"landmarks"`

	// Repository is the digest of the identity of the one that was surveyed, whose
	// code the plan may tell of. A plan without it is known by its landmarks alone.
	Repository cache.Digest `json:"repository,omitzero"`
}

// keyOf leaves the agent out: a plan is data, and any model can follow it.
func keyOf(goal string) cache.Key {
	return cache.Key{Subject: cache.Sum("plan", goal)}
}

// Kept returns the newest plan for the goal that still suits the repository.
func Kept(store *cache.Store, tree *source.Tree, goal string) (*rules.Scan, bool) {
	languages := names(surveyOf(tree).languages)
	for _, entry := range slices.Backward(store.Get(keyOf(goal))) {
		var kept keptPlan
		if json.Unmarshal(entry.Result, &kept) != nil || slices.ContainsFunc(languages, func(name string) bool { return !slices.Contains(kept.Languages, name) }) {
			continue
		}
		if kept.Repository != (cache.Digest{}) && kept.Repository != cache.Sum(tree.Identity()) {
			continue
		}
		standing := 0
		for _, path := range kept.Landmarks {
			if _, ok := tree.Lookup(path); ok {
				standing++
			}
		}
		if scan, err := rules.Parse("the kept plan", []byte(kept.YAML), nil); err == nil && 2*standing > len(kept.Landmarks) {
			return scan, true
		}
	}
	return nil, false
}

func landmarks(tree *source.Tree) []string {
	paths := make([]string, len(tree.Files()))
	for i, file := range tree.Files() {
		paths[i] = file.Path
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(xxhash.Sum64String(a), xxhash.Sum64String(b)) })
	return paths[:min(len(paths), landmarkCount)]
}
