package runtime

import (
	"context"
	"slices"

	"canvass/cache"
	"canvass/runtime/tools"
)

// Results is the cache as one run's agent and models may use it.
type Results struct {
	store  *cache.Store
	models *Models

	warnOfUncached func()
}

// Key is the cache key of a call about a subject. The call's prompt must hold
// all that the agent would be told, but may leave out line numbers, and may give
// a text's digest in place of the text.
func (r *Results) Key(subject cache.Digest, call Call) cache.Key {
	return cache.Key{
		Subject:  subject,
		Question: cache.Sum(string(call.Role), call.System, call.Prompt, string(call.Schema)),
		Agent:    cache.Sum(r.models.info.Kind, r.models.info.Identity, r.models.of(call).Identity()),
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
func (r *Results) Lookup(ctx context.Context, key cache.Key, toolset *tools.Set) (valid []cache.Entry, stale []Stale) {
	if r.models.config.Backend == nil {
		return nil, nil
	}
	entries := r.store.Get(key)
	if _, named := r.models.fallback(); named {
		entries = append(entries, r.store.Get(r.fallbackKey(key))...)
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

// whyAbsent explains a key that has no entry, from its subject's other entries.
func (r *Results) whyAbsent(key cache.Key) Cause {
	cause := NewCode
	for _, entry := range r.store.About(key.Subject) {
		if entry.Key.Agent == key.Agent {
			return Rule
		}
		cause = OtherModel
	}
	return cause
}

// Store puts a result in the cache, unless it could be about other text than its evidence says.
func (r *Results) Store(key cache.Key, result Result) error {
	if result.unfounded {
		r.warnOfUncached()
		return nil
	}
	if result.fellBack {
		key = r.fallbackKey(key)
	}
	return r.store.Put(cache.Entry{Key: key, Result: result.Value, Evidence: result.Evidence, Usage: result.Usage, Origin: result.Origin})
}

// fallbackKey is where the fallback model's answer to a refused call is kept, so that
// only a run that names the same fallback takes it.
func (r *Results) fallbackKey(key cache.Key) cache.Key {
	model, _ := r.models.fallback()
	key.Agent = cache.Sum(key.Agent.String(), model.Identity())
	return key
}
