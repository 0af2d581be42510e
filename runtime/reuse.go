package runtime

import (
	"context"
	"slices"

	"canvass/cache"
	"canvass/runtime/tools"
)

// Key is the cache key of a call about a subject. The call's prompt must hold
// all that the agent would be told, but may leave out line numbers, and may give
// a text's digest in place of the text.
func (r *Run) Key(subject cache.Digest, call Call) cache.Key {
	return cache.Key{
		Subject:  subject,
		Question: cache.Sum(string(call.Role), call.System, call.Prompt, string(call.Schema)),
		Agent:    cache.Sum(r.info.Kind, r.info.Identity, r.Model(call).Identity()),
	}
}

// Cause is why the cache could not answer.
type Cause string

// The causes of a miss.
const (
	NewCode    Cause = "new code"   // this code has never been reviewed
	Evidence   Cause = "evidence"   // something that the agent looked up has changed
	Rule       Cause = "rule"       // it was reviewed with another question
	OtherModel Cause = "model"      // or by another agent or model
	Unfinished Cause = "unfinished" // or only in part
)

// Stale is an entry whose evidence no longer holds.
type Stale struct {
	cache.Entry
	Broken cache.Evidence // the first call that now has another answer
}

// Lookup replays the evidence of a key's entries, and sorts them into those
// that may be reused and those that may not, oldest first.
func (r *Run) Lookup(ctx context.Context, key cache.Key, toolset *tools.Set) (valid []cache.Entry, stale []Stale) {
	if !r.HasAgent() {
		return nil, nil
	}
	entries := r.config.Cache.Get(key)
	if _, named := r.fallback(); named {
		entries = append(entries, r.config.Cache.Get(r.fallbackKey(key))...)
	}
	for _, entry := range entries {
		at := slices.IndexFunc(entry.Evidence, func(evidence cache.Evidence) bool { return !toolset.Holds(ctx, evidence) })
		if at < 0 {
			valid = append(valid, entry)
		} else {
			stale = append(stale, Stale{entry, entry.Evidence[at]})
		}
	}
	return valid, stale
}

// made reports whether an entry comes from this run, since it was last started.
func (r *Run) made(origin cache.Origin) bool {
	return r.journal != nil && origin.Run == r.journal.ID() && origin.Time.After(r.began)
}

// whyAbsent explains a key that has no entry, from its subject's other entries.
func (r *Run) whyAbsent(key cache.Key) Cause {
	cause := NewCode
	for _, entry := range r.config.Cache.About(key.Subject) {
		if entry.Key.Agent == key.Agent {
			return Rule
		}
		cause = OtherModel
	}
	return cause
}

// AskOnce is [Run.Ask] through the cache. It reports whether the result was reused.
func (r *Run) AskOnce(ctx context.Context, subject cache.Digest, call Call) (result Result, reused bool, err error) {
	key := r.Key(subject, call)
	if valid, _ := r.Lookup(ctx, key, call.Tools); len(valid) > 0 {
		entry := valid[0]
		result = Result{Value: entry.Result, Evidence: entry.Evidence, Origin: entry.Origin}
		result.Call = r.NoteReuse(call, entry.Origin, entry.Result)
		return result, true, nil
	}
	call.keep = func(result Result, answered bool) error {
		if !answered {
			return nil
		}
		return r.Store(key, result)
	}
	result, err = r.Ask(ctx, call)
	return result, false, err
}

// Store puts a result in the cache, unless it could be about other text than its evidence says.
func (r *Run) Store(key cache.Key, result Result) error {
	if result.unfounded {
		r.uncached.Do(func() {
			r.Warn("the work tree has changed under the run, and this agent reads it with tools of its own, so its answers are not cached")
		})
		return nil
	}
	if result.fellBack {
		key = r.fallbackKey(key)
	}
	return r.config.Cache.Put(cache.Entry{Key: key, Result: result.Value, Evidence: result.Evidence, Usage: result.Usage, Origin: result.Origin})
}
