package source

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"canvass/internal/gittest"
	"canvass/selectq"
)

func TestLiveSeesAChangeAndItsUndoing(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write("a.py", "one\n")
	repo, err := selectq.Open(folder.Dir, selectq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	look := func(ctx context.Context) (*selectq.Snapshot, error) { return repo.WorkTree(ctx) }
	pinned, err := look(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	live := NewLive(New(pinned, "", ""), look)
	for _, text := range []string{"one\n", "two\n", "one\n"} {
		if folder.Write("a.py", text); live.Unchanged(t.Context()) != (text == "one\n") {
			t.Errorf("with %q, it is wrong about a change", text)
		}
	}
}

func TestCallersThatWaitShareTheNextLook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		proceed, looks := make(chan struct{}), 0
		live := NewLive(New(&selectq.Snapshot{}, "", ""), func(context.Context) (*selectq.Snapshot, error) {
			if looks++; looks > 1 {
				return &selectq.Snapshot{}, nil
			}
			<-proceed
			return nil, context.Canceled
		})
		var callers sync.WaitGroup
		call := func(want bool) {
			callers.Go(func() {
				if live.Unchanged(t.Context()) != want {
					t.Errorf("a caller was not told %t", want)
				}
			})
			synctest.Wait()
		}
		call(false)
		for range 100 {
			call(true)
		}
		close(proceed)
		if callers.Wait(); looks != 2 {
			t.Errorf("there were %d looks", looks)
		}
	})
}
