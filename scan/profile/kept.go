package profile

import (
	"slices"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/planner"
)

// keyOf leaves out the agent and the scans: any of them can use a repository's profile.
func keyOf(tree *source.Tree) cache.Key {
	return cache.Key{Subject: cache.Sum("profile", tree.Identity())}
}

// Kept returns the newest profile that still suits the base, or nil. It passes over
// one that quotes what the change to head brings, which must not steer its own
// review. With no change, both trees are the same.
func Kept(store *cache.Store, base, head *source.Tree) *Profile {
	for text := range planner.Recall(store, keyOf(base), base) {
		p, err := Parse("the kept profile", text)
		if err == nil && (base == head || !slices.ContainsFunc(p.missingFrom(base), func(f fact) bool { return f.standsIn(head) })) {
			return p
		}
	}
	return nil
}

// forgoneKey names the reviewer as its results' keys do, for it is those that are at stake.
func forgoneKey(run *runtime.Run, tree *source.Tree) cache.Key {
	info, model := run.Agent(), run.Models.For(agent.Map)
	return cache.Key{Subject: cache.Sum("no profile", tree.Identity(), info.Kind, info.Identity, model.String())}
}

// Forgo notes that this agent reviews the repository with no profile. A later scan
// that made one unasked would pay for all of those reviews again.
func Forgo(run *runtime.Run, tree *source.Tree) error {
	return planner.Keep(run.Cache(), forgoneKey(run, tree), tree, nil, runtime.Result{})
}

// Forgone reports whether a note of [Forgo] holds, which it does as long as a profile would.
func Forgone(run *runtime.Run, tree *source.Tree) bool {
	for range planner.Recall(run.Cache(), forgoneKey(run, tree), tree) {
		return true
	}
	return false
}
