package runtime

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"os"
	"sync"

	"canvass/internal/atomicfile"
	"canvass/runtime/agent"
)

const (
	// A run with this many calls of a kind replaces what was known of that kind. A
	// smaller one is made up to this many with earlier calls.
	historyCalls = 10

	// schemaBytes is what the tools' and the answer's schemas add to a prompt.
	schemaBytes = 2500
)

// History is what the agents of one repository's scans have lately used. Its file is
// a [usedLately] as JSON. It only improves estimates, so one that cannot be read is
// as good as none.
type History struct {
	Path string // with none, nothing is kept

	read    sync.Once
	earlier usedLately

	mu  sync.Mutex
	now usedLately
}

type usedLately struct {
	Tallies                     map[string]tally // by role and model
	Maps, Verifies, VerifyBytes float64
}

// tally sums some calls that were answered. Its numbers are weighted, so need not be whole.
type tally struct {
	Calls, Bytes, Requests               float64
	FirstPrompts                         float64 // the tokens sent in each call's first request
	Input, CacheRead, CacheWrite, Output float64
	USD                                  float64 // if the backend reported it
}

func (t tally) plus(u tally, weight float64) tally {
	return tally{
		t.Calls + weight*u.Calls, t.Bytes + weight*u.Bytes, t.Requests + weight*u.Requests, t.FirstPrompts + weight*u.FirstPrompts,
		t.Input + weight*u.Input, t.CacheRead + weight*u.CacheRead, t.CacheWrite + weight*u.CacheWrite, t.Output + weight*u.Output, t.USD + weight*u.USD,
	}
}

// addRequest adds to the tally of one call.
func (t *tally) addRequest(used agent.Charge) {
	request := tally{
		Requests: 1, Input: float64(used.Input), CacheRead: float64(used.CacheRead), CacheWrite: float64(used.CacheWrite),
		Output: float64(used.Output), USD: *cmp.Or(used.USD, new(0.0)),
	}
	if t.Requests == 0 {
		request.FirstPrompts = request.Input + request.CacheRead + request.CacheWrite
	}
	*t = t.plus(request, 1)
}

// resized is the tally of like calls with other prompts. What a prompt has more, or
// less, is sent once, and again with each later request.
func (t tally) resized(bytes, calls float64) tally {
	// A program reports all its requests as one, which must not pass for a dense prompt.
	tokensPerByte := min(t.FirstPrompts/(t.Bytes+t.Calls*schemaBytes), 0.5)
	like := tally{}.plus(t, calls/t.Calls)
	more := (bytes - like.Bytes) * tokensPerByte
	first, again := &like.Input, &like.Input
	if t.CacheWrite > t.Input {
		first = &like.CacheWrite
	}
	if t.CacheRead > (t.Input+t.CacheRead+t.CacheWrite-t.FirstPrompts)/2 {
		again = &like.CacheRead
	}
	*first = max(0, *first+more)
	*again = max(0, *again+more*(t.Requests/t.Calls-1))
	like.FirstPrompts += more
	return like
}

func (t tally) charge() agent.Charge {
	whole := func(tokens float64) int64 { return int64(math.Round(tokens)) }
	return agent.Charge{Input: whole(t.Input), CacheRead: whole(t.CacheRead), CacheWrite: whole(t.CacheWrite), Output: whole(t.Output)}
}

func historyKey(backend agent.Info, role agent.Role, model agent.Model) string {
	model.Name = cmp.Or(model.Name, backend.Kind)
	return string(role) + " " + model.Identity()
}

// past is what earlier runs have used.
func (h *History) past() usedLately {
	h.read.Do(func() {
		data, _ := os.ReadFile(h.Path)
		if json.Unmarshal(data, &h.earlier) != nil {
			h.earlier = usedLately{}
		}
	})
	return h.earlier
}

// add notes a call that was answered. One workflow's agents say nothing of another's.
func (h *History) add(call Call, key string, used tally) {
	if call.Role == agent.Workflow || used.FirstPrompts+used.Output == 0 {
		return
	}
	used.Calls, used.Bytes = 1, float64(len(call.System)+len(call.Prompt))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.now.Tallies == nil {
		h.now.Tallies = map[string]tally{}
	}
	h.now.Tallies[key] = h.now.Tallies[key].plus(used, 1)
	switch call.Role {
	case agent.Map:
		h.now.Maps++
	case agent.Verify:
		h.now.Verifies++
		h.now.VerifyBytes += used.Bytes
	}
}

// Save keeps what this run has used, for the estimates of the next.
func (h *History) Save() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.Path == "" || len(h.now.Tallies) == 0 {
		return nil
	}
	weightOfEarlier := func(earlier, now float64) float64 { return min(1, max(0, historyCalls-now)/max(1, earlier)) }
	past := h.past()
	weight := weightOfEarlier(past.Maps, h.now.Maps)
	next := usedLately{
		Tallies: map[string]tally{}, Maps: h.now.Maps + weight*past.Maps,
		Verifies: h.now.Verifies + weight*past.Verifies, VerifyBytes: h.now.VerifyBytes + weight*past.VerifyBytes,
	}
	if h.now.Maps == 0 { // Its verifiers followed shards that it did not count.
		next.Maps, next.Verifies, next.VerifyBytes = past.Maps, past.Verifies, past.VerifyBytes
	}
	maps.Copy(next.Tallies, past.Tallies)
	for key, now := range h.now.Tallies {
		next.Tallies[key] = now.plus(past.Tallies[key], weightOfEarlier(past.Tallies[key].Calls, now.Calls))
	}
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	return atomicfile.Write(h.Path, data, 0o600)
}
