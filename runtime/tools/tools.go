// Package tools is all that an agent can see of a repository, or do to it.
// A [Set] is the read-only tools over a snapshot; a [Workdir] adds the ones that
// write, over a work tree.
//
// Each call of a read-only tool leaves evidence that can be replayed against another
// snapshot, to learn whether the agent would be told the same there. They never
// touch the file system, only the snapshot, so ignored files, .git and the far end
// of a symlink do not exist for them.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/runtime/source"
)

// Numbering says whether line numbers are part of the evidence.
type Numbering bool

const (
	// IgnoreLines is for results that hold no line numbers: moved code is a hit.
	IgnoreLines Numbering = false
	// KeepLines is for results that may hold them.
	KeepLines Numbering = true
)

// wholeSnapshot is the evidence of an agent whose reads cannot be observed.
const wholeSnapshot = "snapshot"

// Set serves the tools over one snapshot. It is safe for concurrent use.
type Set struct {
	tree      *source.Tree
	numbering Numbering
	hidden    []string
	replayed  sync.Map // evidence, as a string, to func() bool
}

// New returns the tools over a tree. They answer as if it lacked the hidden files.
func New(tree *source.Tree, numbering Numbering, hidden ...string) *Set {
	return &Set{tree: tree, numbering: numbering, hidden: hidden}
}

// Tree is the snapshot that the tools read.
func (b *Set) Tree() *source.Tree { return b.tree }

// query is a call's arguments, which also know how to answer themselves.
type query interface {
	// answer writes the reply. A [mistake] is a reply too.
	answer(ctx context.Context, tree *source.Tree, out *answer) error
	String() string
}

// mistake is an error that the agent can mend.
type mistake string

func (m mistake) Error() string { return string(m) }

func mistakef(format string, args ...any) error { return mistake(fmt.Sprintf(format, args...)) }

// Specs describes the tools, the narrowest first.
func Specs() []agent.Tool {
	return []agent.Tool{definitionSpec, callersSpec, readSpec, grepSpec, listSpec}
}

func parse(tool string, args json.RawMessage) (query, error) {
	var q query
	switch tool {
	case definitionSpec.Name:
		q = &definitionQuery{}
	case callersSpec.Name:
		q = &callersQuery{}
	case readSpec.Name:
		q = &readQuery{}
	case grepSpec.Name:
		q = &grepQuery{}
	case listSpec.Name:
		q = &listQuery{}
	default:
		return nil, mistakef("there is no tool %q; use definition, callers, read, grep or list", tool)
	}
	if len(args) == 0 {
		return q, nil
	}
	err := json.Unmarshal(args, q)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, mistakef("%s: %q cannot be a %s; see the tool's schema", tool, wrong.Field, wrong.Value)
	} else if err != nil {
		return nil, mistakef("%s takes a JSON object; see the tool's schema", tool)
	}
	return q, nil
}

// Reply is a tool's answer.
type Reply struct {
	Text     string
	Failed   bool            // Text says what was wrong with the call
	Wrote    bool            // the work tree may have changed
	Evidence *cache.Evidence // nil if the snapshot had no part in the answer
	Passages []Passage       // for [Set.Order]
}

// Call runs a tool. An error means that the snapshot could not give a true
// answer, so the agent's result cannot be trusted either.
func (b *Set) Call(ctx context.Context, tool string, args json.RawMessage) (Reply, error) {
	q, err := parse(tool, args)
	if err != nil {
		return Reply{Text: err.Error(), Failed: true}, nil
	}
	out, err := b.ask(ctx, q)
	if err != nil {
		return Reply{}, err
	}
	evidence := &cache.Evidence{Tool: tool, Answer: out.digest(b.numbering), Saw: out.saw}
	if out.anchored != nil && b.numbering == IgnoreLines {
		evidence.Tool = rereadTool
		evidence.Query, err = json.Marshal(out.anchored)
	} else {
		evidence.Query, err = json.Marshal(q)
	}
	for i := range out.passages {
		out.passages[i].tool = tool
	}
	return Reply{Text: out.shown.String(), Failed: out.failed, Evidence: evidence, Passages: out.passages}, err
}

func (b *Set) ask(ctx context.Context, q query) (*answer, error) {
	out := &answer{hidden: b.hidden}
	err := q.answer(ctx, b.tree, out)
	if m, ok := errors.AsType[mistake](err); ok {
		out = &answer{failed: true}
		out.say(string(m))
		return out, nil
	}
	return out, err
}

// Whole is evidence that holds only while nothing in the snapshot changes, nor
// in the work tree, if that holds other text which the agent could have read.
func (b *Set) Whole() cache.Evidence {
	digest := b.tree.Digest()
	if live := b.tree.Live; live != nil && live.Pinned() != digest {
		digest = cache.Sum(digest.String(), live.Pinned().String())
	}
	return cache.Evidence{Tool: wholeSnapshot, Answer: digest}
}

// IsWhole reports whether evidence came from [Set.Whole].
func IsWhole(evidence cache.Evidence) bool { return evidence.Tool == wholeSnapshot }

// Holds replays evidence, and reports whether the answer is still the same.
func (b *Set) Holds(ctx context.Context, evidence cache.Evidence) bool {
	key := evidence.Tool + string(evidence.Query) + string(evidence.Answer[:])
	replay, _ := b.replayed.LoadOrStore(key, sync.OnceValue(func() bool { return b.replay(ctx, evidence) }))
	holds := replay.(func() bool)()
	if ctx.Err() != nil { // a replay that was cut short says nothing to the next caller
		b.replayed.Delete(key)
	}
	return holds
}

func (b *Set) replay(ctx context.Context, evidence cache.Evidence) bool {
	switch evidence.Tool {
	case wholeSnapshot:
		return evidence.Answer == b.tree.Digest() || evidence.Answer == b.Whole().Answer
	case rereadTool:
		var anchor readAnchor
		return json.Unmarshal(evidence.Query, &anchor) == nil && anchor.finds(b.tree, evidence.Answer)
	case orderTool:
		var seen order
		if json.Unmarshal(evidence.Query, &seen) != nil {
			return false
		}
		doc, err := b.tree.Doc(seen.Path)
		return err == nil && seen.answer(doc) == evidence.Answer
	}
	q, err := parse(evidence.Tool, evidence.Query)
	if err != nil {
		return false
	}
	out, err := b.ask(ctx, q)
	return err == nil && out.digest(b.numbering) == evidence.Answer
}

// Describe puts evidence in words, such as `definition "escape" (lib/html.py)`.
func Describe(evidence cache.Evidence) string {
	var anchor readAnchor
	if evidence.Tool == rereadTool && json.Unmarshal(evidence.Query, &anchor) == nil {
		return anchor.String()
	}
	var seen order
	if evidence.Tool == orderTool && json.Unmarshal(evidence.Query, &seen) == nil {
		return seen.String()
	}
	q, err := parse(evidence.Tool, evidence.Query)
	if err != nil {
		return "the whole snapshot"
	}
	const most = 3
	switch saw := evidence.Saw; {
	case len(saw) == 0:
		return q.String() + " (nothing)"
	case len(saw) > most:
		return fmt.Sprintf("%s (%s and more)", q, strings.Join(saw[:most], ", "))
	default:
		return fmt.Sprintf("%s (%s)", q, strings.Join(saw, ", "))
	}
}
