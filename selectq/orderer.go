package selectq

import (
	"sync"
	"sync/atomic"
)

// An orderer hands out files in batches of neighbours, which share open folders,
// and puts the results back in order.
type orderer struct {
	files, batchSize int
	next             atomic.Int64
	stopped          atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	batches []batch
	head    int // the batch that the consumer is at
	held    int // bytes of results that it has not yet dealt with
}

type batch struct {
	results []FileHits
	size    int
	done    bool
}

const (
	minBatch, maxBatch = 8, 256
	maxHeld            = 8 << 20
)

func newOrderer(files, workers int) *orderer {
	size := min(max(files/(8*workers), minBatch), maxBatch)
	o := &orderer{files: files, batchSize: size, batches: make([]batch, (files+size-1)/size)}
	o.changed.L = &o.mu
	return o
}

func (o *orderer) stop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopped.Store(true)
	o.changed.Broadcast()
}

// produce answers for files until none is left. Its emit takes a result,
// and reports whether more are wanted.
func (o *orderer) produce(answer func(first, end int, emit func(FileHits) bool)) {
	for !o.stopped.Load() {
		number := int(o.next.Add(1) - 1)
		if number >= len(o.batches) {
			return
		}
		answer(number*o.batchSize, min((number+1)*o.batchSize, o.files), func(result FileHits) bool {
			if result.Path != "" {
				o.add(number, result)
			}
			return !o.stopped.Load()
		})
		o.finish(number)
	}
}

// add waits while too much is held, unless the consumer is waiting for this very batch.
func (o *orderer) add(number int, result FileHits) {
	const overhead = 64
	size := overhead
	for _, hit := range result.Hits {
		size += overhead + len(hit.Text)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	b := &o.batches[number]
	b.results, b.size, o.held = append(b.results, result), b.size+size, o.held+size
	if o.held > maxHeld {
		o.changed.Broadcast()
	}
	for o.held > maxHeld && (number != o.head || b.size > 0) && !o.stopped.Load() {
		o.changed.Wait()
	}
}

func (o *orderer) finish(number int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.batches[number].done = true
	if number == o.head {
		o.changed.Broadcast()
	}
}

func (o *orderer) results(yield func(FileHits) bool) {
	o.mu.Lock()
	for o.head < len(o.batches) && !o.stopped.Load() {
		switch b := &o.batches[o.head]; {
		case b.size > 0:
			results, size := b.results, b.size
			b.results = nil
			o.mu.Unlock()
			for _, result := range results {
				if !yield(result) {
					return
				}
			}
			o.mu.Lock()
			b.size, o.held = b.size-size, o.held-size
			o.changed.Broadcast()
		case b.done:
			o.head++
			o.changed.Broadcast()
		default:
			o.changed.Wait()
		}
	}
	o.mu.Unlock()
}
