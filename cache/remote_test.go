package cache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

type memoryRemote struct {
	sync.Mutex
	files    map[string][]byte
	down     bool
	requests int
}

func (m *memoryRemote) do(request func()) error {
	m.Lock()
	defer m.Unlock()
	if m.requests++; m.down {
		return errors.New("no route")
	}
	request()
	return nil
}

func (m *memoryRemote) List(_ context.Context, prefix string) (files []RemoteFile, err error) {
	err = m.do(func() {
		for name, data := range m.files {
			if strings.HasPrefix(name, prefix) {
				files = append(files, RemoteFile{name, int64(len(data))})
			}
		}
	})
	return files, err
}

func (m *memoryRemote) Get(_ context.Context, name string) (data []byte, err error) {
	err = m.do(func() { data = m.files[name] })
	return data, err
}

func (m *memoryRemote) Put(_ context.Context, name string, data []byte) error {
	return m.do(func() { m.files[name] = data })
}

func behind(dir string, remote Remote, readOnly bool) *Store {
	s := Open(dir)
	s.Behind(remote, readOnly)
	return s
}

func TestRemoteSharesEntries(t *testing.T) {
	remote := &memoryRemote{files: map[string][]byte{}}
	put(t, behind(t.TempDir(), remote, false), key("a"), "1", 0)
	reader := behind(t.TempDir(), remote, true)
	put(t, reader, key("a"), "2", 0)
	if got := results(reader.Get(key("a"))); got != "12" || len(remote.files) != 1 || reader.RemoteTrouble() != nil {
		t.Errorf("the reader has %q, and the remote %d files", got, len(remote.files))
	}
}

func TestDamagedRemoteEntryIsAMissAndIsRepaired(t *testing.T) {
	remote, intact := &memoryRemote{files: map[string][]byte{}}, t.TempDir()
	put(t, behind(intact, remote, false), key("a"), "1", 0)
	name, stray := slices.Collect(maps.Keys(remote.files))[0], remoteFolder(Sum("code"))+"../../../x"
	sound := string(remote.files[name])
	damaged := strings.Replace(sound, `"result":1`, `"result":7`, 1)
	remote.files[name], remote.files[stray] = []byte(damaged), []byte(sound)

	for _, step := range []struct {
		machine          string
		store            *Store
		results, remains string
		warns            bool
	}{
		{"a read-only one", behind(t.TempDir(), remote, true), "", damaged, true},
		{"the first that may write", behind(t.TempDir(), remote, false), "", "", true},
		{"the next", behind(t.TempDir(), remote, false), "", "", false},
		{"one that has the entry", behind(intact, remote, false), "1", sound, false},
		{"the last", behind(t.TempDir(), remote, false), "1", sound, false},
	} {
		got, trouble := results(step.store.Get(key("a"))), step.store.RemoteTrouble()
		if got != step.results || string(remote.files[name]) != step.remains || (trouble != nil) != step.warns || step.warns && !strings.Contains(trouble.Error(), name) {
			t.Errorf("%s has %q and says %v, and leaves %q", step.machine, got, trouble, remote.files[name])
		}
	}
	if string(remote.files[stray]) != sound {
		t.Error("a file that is no entry was changed")
	}
}

// shortRemote loses the end of what it is asked for.
type shortRemote struct{ *memoryRemote }

func (s shortRemote) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := s.memoryRemote.Get(ctx, name)
	return data[:len(data)/2], err
}

func TestAnEntryThatWasCutOnItsWayIsKept(t *testing.T) {
	remote := &memoryRemote{files: map[string][]byte{}}
	put(t, behind(t.TempDir(), remote, false), key("a"), "1", 0)
	cut := results(behind(t.TempDir(), shortRemote{remote}, false).Get(key("a")))
	if whole := results(behind(t.TempDir(), remote, false).Get(key("a"))); cut != "" || whole != "1" {
		t.Errorf("%q, and then %q", cut, whole)
	}
}

func TestRemoteThatIsDownIsLeftAloneAndCaughtUp(t *testing.T) {
	remote, dir := &memoryRemote{files: map[string][]byte{}, down: true}, t.TempDir()
	s := behind(dir, remote, false)
	for _, question := range strings.Split("abcdefgh", "") {
		put(t, s, key(question), "1", 0)
	}
	if len(s.Get(key("h"))) != 1 || s.RemoteTrouble() == nil || remote.requests != remoteFailures {
		t.Errorf("%d requests, %v", remote.requests, s.RemoteTrouble())
	}
	remote.down = false
	if behind(dir, remote, false).Get(key("a")); len(remote.files) != 8 {
		t.Errorf("the remote has %d of 8 entries", len(remote.files))
	}
}
