package web

import (
	"context"
	"slices"
	"strings"
	"sync"

	"canvass/internal/app/triage"
	"canvass/journal"
)

// How many runs and lists of findings stay in memory, so that neither a click nor a filter reads a file again.
const keptRuns, keptLists = 8, 4

// recent keeps a value for each of the keys that were last used.
type recent[Key comparable, Value any] struct {
	most int

	mu    sync.Mutex
	slots []*slot[Key, Value] // the latest last
}

// slot holds a key's value, which is nil at first. Its user must lock it.
type slot[Key comparable, Value any] struct {
	sync.Mutex
	key   Key
	value *Value
}

func (r *recent[Key, Value]) of(key Key) *slot[Key, Value] {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := &slot[Key, Value]{key: key}
	if at := slices.IndexFunc(r.slots, func(s *slot[Key, Value]) bool { return s.key == key }); at >= 0 {
		found = r.slots[at]
		r.slots = slices.Delete(r.slots, at, at+1)
	} else if len(r.slots) == r.most {
		r.slots = slices.Delete(r.slots, 0, 1)
	}
	r.slots = append(r.slots, found)
	return found
}

// look calls see with a run's view as it is now. The view must not be kept.
func (s *Server) look(run journal.Folder, see func(*journal.View)) error {
	reader := s.readers.of(run)
	reader.Lock()
	defer reader.Unlock()
	if reader.value == nil {
		reader.value = run.Follow()
	}
	_, err := reader.value.Update()
	if err == nil {
		see(&reader.value.View)
	}
	return err
}

// findings lists, as they are now, the findings of a run, of the dashboard's repository or of all.
func (s *Server) findings(r request) (_ *triage.List, err error) {
	source := triage.Source{Run: r.run}
	if strings.Contains(r.Pattern, "/findings/here") {
		source.Root = s.repo
	}
	list := s.lists.of(source)
	list.Lock()
	defer list.Unlock()
	if list.value == nil || list.value.Stale() {
		list.value, err = source.Open(context.WithoutCancel(r.Context())) // the next key's request wants it too
	}
	return list.value, err
}
