// Package parallel runs a loop's rounds on several goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Cores is the number of workers for a loop that computes rather than waits.
// It has a bound because each worker holds files and tables of its own.
func Cores() int { return min(runtime.GOMAXPROCS(0), 16) }

// Each calls work for 0 to n-1, starting them in order, at most workers at once.
// It starts no more after an error or once ctx ends, and returns that error.
func Each(ctx context.Context, workers, n int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers, n) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
