package sandbox

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"
)

// The limits of a script. The system's limit on data is for a single allocation
// that would be over before the guard has looked.
const (
	maxMemory = 512 << 20
	maxData   = 4 * maxMemory
	maxStack  = 128 << 20
	maxDepth  = 5000 // of calls

	tick = 10 * time.Millisecond

	// grace is how long an interrupt gets to land, which tells where the script was.
	// A regular expression ignores interrupts, so it ends with the process: the engine's
	// own time-out for a match is an error that a script could catch.
	grace = time.Second
)

// What a script that runs away is told.
const (
	OutOfMemory = "the script used more than 512 MB of memory"
	TooDeep     = "the script ran out of stack: it recurses without end, or a value is cyclic or nested too deeply"
)

// guard ends a script that computes for too long or takes too much memory. It
// counts its own ticks, so a suspended laptop uses up no time.
type guard struct {
	working atomic.Bool
	ticks   atomic.Int64
	wake    chan struct{}

	mu       sync.Mutex
	runtimes map[*goja.Runtime]bool
}

// newGuard puts the limits in force. Exit must not return.
func newGuard(limit time.Duration, exit func(why string)) *guard {
	limitData(maxData)
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(maxMemory * 3 / 4) // so that garbage is collected before it counts
	g := &guard{wake: make(chan struct{}, 1), runtimes: map[*goja.Runtime]bool{}}
	go g.watch(limit, exit)
	return g
}

func (g *guard) busy() {
	g.working.Store(true)
	select {
	case g.wake <- struct{}{}:
	default:
	}
}

func (g *guard) idle() { g.working.Store(false) }

// forgive gives the script its time anew, for having made progress.
func (g *guard) forgive() { g.ticks.Store(0) }

// cover lets the guard interrupt a runtime, until the function that it returns is called.
func (g *guard) cover(vm *goja.Runtime) (uncover func()) {
	vm.SetMaxCallStackSize(maxDepth)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.runtimes[vm] = true
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.runtimes, vm)
	}
}

func (g *guard) watch(limit time.Duration, exit func(why string)) {
	tooLong := fmt.Sprintf("the script was busy for %s without a break: look for an endless loop, or a regular expression that backtracks", limit)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range g.wake {
		for time.Sleep(tick); ; time.Sleep(tick) {
			metrics.Read(heap)
			if heap[0].Value.Uint64() > maxMemory {
				exit(OutOfMemory)
			}
			if !g.working.Load() {
				break
			}
			if used := time.Duration(g.ticks.Add(1)) * tick; used > limit+grace {
				exit(tooLong)
			} else if used > limit {
				g.interrupt(tooLong)
			}
		}
	}
}

func (g *guard) interrupt(why string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for vm := range g.runtimes {
		vm.Interrupt(why)
	}
}
