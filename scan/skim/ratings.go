package skim

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"sync"

	"canvass/cache"
	"canvass/internal/parallel"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/rules"
)

// Ratings are ordinary cache entries, so they are shared, merged and pruned with the
// rest. An entry holds what one agent said of the blocks in one folder, as a JSON
// object from each block's key to its rating. The folder is the entry's subject, and
// only serves to find it: a rating holds wherever in the tree its text stands.

// rating is an agent's answer for one block.
type rating struct {
	Rating int8   `json:"rating"`
	Why    string `json:"why,omitempty"`
}

// ratings are those that one question has had. They are safe for concurrent use.
type ratings struct {
	run    *runtime.Run
	system string
	asked  cache.Key // with no subject

	mu    sync.RWMutex
	marks map[key]int8
	whys  map[key]string // apart, since most blocks have none
}

// loadRatings reads the ratings that were made in any of a tree's folders.
func loadRatings(ctx context.Context, run *runtime.Run, scan *rules.Scan, tree *source.Tree) *ratings {
	r := &ratings{run: run, system: system(scan), marks: map[key]int8{}, whys: map[key]string{}}
	r.asked = run.Results.Key(cache.Digest{}, runtime.Call{Role: agent.Skim, System: r.system, Schema: json.RawMessage(schema)})
	seen := map[string]bool{}
	for _, file := range tree.Files() {
		seen[path.Dir(file.Path)] = true
	}
	folders := slices.Collect(maps.Keys(seen))
	_ = parallel.Each(context.WithoutCancel(ctx), run.Cache().Readers(), len(folders), func(i int) error {
		entries, _ := run.Results.Lookup(ctx, r.keyOf(folders[i]), nil) // with no evidence, none is stale
		for _, entry := range entries {
			var given map[key]rating
			if json.Unmarshal(entry.Result, &given) == nil {
				r.add(given)
			}
		}
		return nil
	})
	return r
}

func (r *ratings) keyOf(folder string) cache.Key {
	key := r.asked
	key.Subject = cache.Sum("ratings", folder)
	return key
}

// add keeps the higher of two ratings of one text, so that the order in which caches merge does not matter.
func (r *ratings) add(given map[key]rating) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for k, next := range given {
		if mark, known := r.marks[k]; known && (mark > next.Rating || mark == next.Rating && r.whys[k] >= next.Why) {
			continue
		}
		r.marks[k] = next.Rating
		if next.Why != "" {
			r.whys[k] = next.Why
		}
	}
}

// store keeps what one agent said of a folder's blocks.
func (r *ratings) store(folder string, given map[key]rating, result runtime.Result) (err error) {
	r.add(given)
	if result.Value, err = json.Marshal(given); err != nil {
		return err
	}
	return r.run.Results.Store(r.keyOf(folder), result)
}

func (r *ratings) get(k key) (rating, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	mark, known := r.marks[k]
	if mark < minPicked {
		return rating{Rating: mark}, known
	}
	return rating{mark, r.whys[k]}, true
}

func (r *ratings) isEmpty() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.marks) == 0
}
