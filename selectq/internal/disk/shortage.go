package disk

import (
	"errors"
	"sync/atomic"
	"syscall"
)

// Git passes over many a file that it cannot open, and so do we. But a process
// that is short of descriptors cannot open any, and would give a wrong answer.
var shortages atomic.Int64

var errShortage = errors.New("too many files are open to read the repository; raise the limit, as with `ulimit -n 4096`")

// Note returns the error of opening a file, after showing it to [Watch].
func Note(err error) error {
	if err != nil && (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)) {
		shortages.Add(1)
	}
	return err
}

// Watch returns a check that fails if the process has been short of descriptors since.
func Watch() (check func() error) {
	before := shortages.Load()
	return func() error {
		if shortages.Load() != before {
			return errShortage
		}
		return nil
	}
}
