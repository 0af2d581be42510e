package planner

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/scan/rules"
)

const landmarkCount = 64

// keptPlan is a plan, or a profile, in the cache. Unlike a verdict it is meant to outlive edits,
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

// key leaves the agent out: a plan is data, and any model can follow it.
func (r Request) key() cache.Key {
	if r.Like != nil {
		return cache.Key{Subject: cache.Sum("plan", r.Goal, r.Like.Rev, strconv.FormatBool(r.Skim))}
	}
	return cache.Key{Subject: cache.Sum("plan", r.Goal)}
}

// Kept returns the newest plan for the request that still suits the repository.
func Kept(store *cache.Store, tree *source.Tree, r Request) (*rules.Scan, bool) {
	for text := range Recall(store, r.key(), tree) {
		if scan, err := rules.Parse("the kept plan", text, nil); err == nil {
			return scan, true
		}
	}
	return nil, false
}

func keepScan(store *cache.Store, key cache.Key, tree *source.Tree, scan *rules.Scan, made runtime.Result) error {
	written, err := scan.YAML()
	if err != nil {
		return err
	}
	return Keep(store, key, tree, written, made)
}

// Keep stores a file that an agent wrote about the tree's repository, for [Recall].
func Keep(store *cache.Store, key cache.Key, tree *source.Tree, text []byte, made runtime.Result) error {
	kept, err := json.Marshal(keptPlan{YAML: string(text), Languages: names(SurveyOf(tree).Languages), Landmarks: landmarks(tree), Repository: cache.Sum(tree.Identity())})
	if err != nil {
		return err
	}
	if made.Origin.Time.IsZero() {
		made.Origin.Time = time.Now().UTC()
	}
	return store.Put(cache.Entry{Key: key, Result: kept, Usage: made.Usage, Origin: made.Origin})
}

// Recall yields the files under a key that still suit the repository, the newest first.
func Recall(store *cache.Store, key cache.Key, tree *source.Tree) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		languages := sync.OnceValue(func() []string { return names(SurveyOf(tree).Languages) })
		for _, entry := range slices.Backward(store.Get(key)) {
			var kept keptPlan
			if json.Unmarshal(entry.Result, &kept) == nil && kept.suits(tree, languages()) && !yield([]byte(kept.YAML)) {
				return
			}
		}
	}
}

func (k keptPlan) suits(tree *source.Tree, languages []string) bool {
	if slices.ContainsFunc(languages, func(name string) bool { return !slices.Contains(k.Languages, name) }) {
		return false
	}
	if k.Repository != (cache.Digest{}) && k.Repository != cache.Sum(tree.Identity()) {
		return false
	}
	standing := 0
	for _, path := range k.Landmarks {
		if _, ok := tree.Lookup(path); ok {
			standing++
		}
	}
	return 2*standing > len(k.Landmarks)
}

func landmarks(tree *source.Tree) []string {
	paths := make([]string, len(tree.Files()))
	for i, file := range tree.Files() {
		paths[i] = file.Path
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(xxhash.Sum64String(a), xxhash.Sum64String(b)) })
	return paths[:min(len(paths), landmarkCount)]
}
