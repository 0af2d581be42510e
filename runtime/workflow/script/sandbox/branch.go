package sandbox

import (
	"slices"

	"canvass/cache"
)

// branch is one line of work: the script's top level, a member of parallel, an
// item of pipeline, or a nested workflow. Each keeps its own chain, so the order
// in which branches finish changes no key.
//
// Work that overlaps within one branch, as under Promise.all, has no order to
// chain by. From then on the branch is loose: its chain stands still, and its
// calls are told apart by their content.
type branch struct {
	chain   string
	written int
	loose   bool

	calls, waits int // under way: agents and fan-outs; look-ups and timers

	needs *needs // of the calls that start now
	ended []int  // calls that nothing has followed yet
}

// needs is a list of calls, shared by all that follow them.
type needs struct {
	calls []int
	join  int // its number, once it has been sent as a wide one
}

// begin notes the start of a call or a fan-out.
func (b *branch) begin() {
	b.loose = b.loose || b.calls > 0 || b.waits > 0
	b.calls++
	if len(b.ended) > 0 {
		b.needs, b.ended = &needs{calls: b.ended}, nil
	}
}

// end undoes begin. A chain of "" leaves the branch's as it is.
func (b *branch) end(chain string, written int, calls ...int) {
	b.calls--
	if chain != "" && !b.loose {
		b.chain = chain
	}
	b.written, b.ended = max(b.written, written), append(b.ended, calls...)
}

// wait notes the start of a look-up or a timer, and returns what notes its end.
func (b *branch) wait() (over func()) {
	b.loose = b.loose || b.calls > 0
	b.waits++
	return func() { b.waits-- }
}

// fan is a branch's split into others.
type fan struct {
	parent   *branch
	start    branch
	branches []*branch
}

func (b *branch) fork() *fan {
	b.begin()
	return &fan{parent: b, start: branch{chain: b.chain, written: b.written, needs: b.needs}}
}

// add starts a branch. Its place in the fan is no part of its chain, so that a
// new or moved item costs only itself.
func (f *fan) add() *branch {
	f.branches = append(f.branches, new(f.start))
	return f.branches[len(f.branches)-1]
}

// join folds the branches' ends into their parent.
func (f *fan) join() {
	var chains []string
	var ended []int
	written := 0
	for _, b := range f.branches {
		if b.chain != f.start.chain {
			chains = append(chains, b.chain)
		}
		written, ended = max(written, b.written), append(ended, b.ended...)
	}
	chain := ""
	if len(chains) > 0 {
		slices.Sort(chains)
		chain = cache.Sum(chains...).String()
	}
	f.parent.end(chain, written, ended...)
}
