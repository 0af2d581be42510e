// Package here opens the repository that `canvass select` is asked about.
//
// Go sets up every linked library before main, on one core, and that takes longer than
// reading a large index. This package needs few of them, so it can begin on another.
package here

import (
	"os"
	"sync"

	"canvass/internal/userdir"
	"canvass/selectq"
)

// Repo returns the repository around the current folder, for one question.
var Repo = sync.OnceValues(func() (*selectq.Repo, error) {
	store, _ := userdir.Matches() // with no home, it only runs slower
	repo, err := selectq.Open(".", selectq.Options{StoreDir: store, OneQuestion: true})
	if err == nil && len(os.Args) > 2 && os.Args[2] == "grep" {
		repo.Preload() // the flags, which are not yet parsed, may leave that unused
	}
	return repo, err
})

func init() {
	if len(os.Args) > 2 && os.Args[1] == "select" {
		go Repo() //nolint:errcheck // the command gets the same error
	}
}
