package objects

import (
	"errors"
	"fmt"
	"slices"
	"sort"
)

// ErrNoMergeBase is the error for two commits whose best common ancestor is not in this clone.
var ErrNoMergeBase = errors.New("no merge base")

// MergeBase returns the best common ancestor of two commits; of several, the
// newest. It reads history only as far back as the two differ. Where a shallow
// clone could hide a better ancestor, it returns ErrNoMergeBase.
func (db *DB) MergeBase(a, b ID) (ID, error) {
	h := history{db: db, commits: map[ID]*Commit{}}
	p, err := h.paint(a, b)
	if err != nil {
		return "", err
	}
	best, err := h.best(p.common)
	if err != nil {
		return "", err
	}
	if best != "" && best != a && best != b && p.hides(best) {
		// The walk stops early, and may not yet have seen that a cut lies below best.
		if err := p.run(func() bool { return len(p.queue) > 0 }); err != nil {
			return "", err
		}
		if p.hides(best) {
			best = ""
		}
	}
	switch {
	case best != "":
		return best, nil
	case len(p.cut) > 0:
		return "", fmt.Errorf("%w of %.12s and %.12s in this shallow clone; run `git fetch --unshallow`", ErrNoMergeBase, a.Hex(), b.Hex())
	}
	return "", fmt.Errorf("%w: %.12s and %.12s share no history", ErrNoMergeBase, a.Hex(), b.Hex())
}

type history struct {
	db      *DB
	commits map[ID]*Commit
}

// best returns the newest candidate that is no ancestor of another. There is
// more than one after criss-cross merges, or where clocks were wrong.
func (h history) best(candidates []ID) (best ID, err error) {
	for _, candidate := range candidates {
		redundant := false
		for _, other := range candidates {
			if other != candidate && !redundant {
				p, err := h.paint(candidate, other)
				if err != nil {
					return "", err
				}
				redundant = p.marks[candidate]&fromB != 0
			}
		}
		if !redundant && (best == "" || h.commits[candidate].Time > h.commits[best].Time) {
			best = candidate
		}
	}
	return best, nil
}

type mark uint8

const (
	fromA mark = 1 << iota
	fromB
	stale // an ancestor of a common ancestor
	queued

	fromBoth = fromA | fromB
)

// A painting marks the ancestors of two commits, newest first.
type painting struct {
	history
	marks  map[ID]mark
	queue  []ID // newest first
	fresh  int  // queued commits that are not stale
	common []ID
	cut    []ID // commits with a parent that this clone lacks
}

func (h history) paint(a, b ID) (*painting, error) {
	p := &painting{history: h, marks: map[ID]mark{}}
	if err := errors.Join(p.add(a, fromA), p.add(b, fromB)); err != nil {
		return nil, err
	}
	err := p.run(func() bool { return p.fresh > 0 })
	p.common = slices.DeleteFunc(p.common, func(id ID) bool { return p.marks[id]&stale != 0 })
	return p, err
}

func (p *painting) run(more func() bool) error {
	for more() {
		id := p.queue[0]
		p.queue = p.queue[1:]
		marks := p.marks[id] &^ queued
		p.marks[id] = marks
		if marks&stale == 0 {
			p.fresh--
		}
		if marks == fromBoth {
			p.common, marks = append(p.common, id), marks|stale
		}
		for _, parent := range p.commits[id].Parents {
			if err := p.add(parent, marks); errors.Is(err, ErrMissing) {
				p.cut = append(p.cut, id)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *painting) add(id ID, marks mark) error {
	old := p.marks[id]
	if old&marks == marks {
		return nil
	}
	if p.commits[id] == nil {
		commit, err := p.db.Commit(id)
		if err != nil {
			return err
		}
		p.commits[id] = &commit
	}
	p.marks[id] = old | marks | queued
	if old&(queued|stale) == queued {
		p.fresh--
	}
	if (old|marks)&stale == 0 {
		p.fresh++
	}
	if old&queued == 0 {
		at := sort.Search(len(p.queue), func(i int) bool { return p.commits[p.queue[i]].Time < p.commits[id].Time })
		p.queue = slices.Insert(p.queue, at, id)
	}
	return nil
}

// hides reports whether the history behind a cut could hold a descendant of base.
func (p *painting) hides(base ID) bool {
	return slices.ContainsFunc(p.cut, func(id ID) bool {
		return p.marks[id]&fromBoth != fromBoth && p.commits[id].Time >= p.commits[base].Time
	})
}
