package tools

import (
	"context"
	"encoding/json"
	"sync"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/runtime/source"
)

// Workdir is a work tree that may be changing: where a workflow's agents read, and
// write if they are allowed to. It is safe for concurrent use.
type Workdir struct {
	dir string
	pin func(context.Context) (*source.Tree, error)

	mu      sync.Mutex
	toolset *Set // nil once the work tree may have changed

	writing sync.Mutex // an edit reads, changes and writes a file as one step
}

// NewWorkdir returns the workdir for the work tree in dir, of which pin takes a snapshot.
func NewWorkdir(dir string, pin func(context.Context) (*source.Tree, error)) *Workdir {
	return &Workdir{dir: dir, pin: pin}
}

// Dir is the root of the work tree.
func (d *Workdir) Dir() string { return d.dir }

// Touch says that the work tree may have changed.
func (d *Workdir) Touch() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.toolset = nil
}

// Set returns the read-only tools over a snapshot no older than the last [Workdir.Touch].
func (d *Workdir) Set(ctx context.Context) (*Set, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.toolset == nil {
		tree, err := d.pin(ctx)
		if err != nil {
			return nil, err
		}
		d.toolset = New(tree, KeepLines)
	}
	return d.toolset, nil
}

// Digest takes a new snapshot, and returns the digest of all that it holds.
func (d *Workdir) Digest(ctx context.Context) (cache.Digest, error) {
	d.Touch()
	toolset, err := d.Set(ctx)
	if err != nil {
		return cache.Digest{}, err
	}
	return toolset.tree.Digest(), nil
}

// WriteSpecs describes the tools that a permission adds to those of a [Set].
func WriteSpecs(permission agent.Permission) []agent.Tool {
	return [][]agent.Tool{agent.Read: nil, agent.Edit: {editSpec, writeSpec}, agent.Shell: {editSpec, writeSpec, shellSpec}}[permission]
}

// Call runs any tool that the permission allows. Its reply is no evidence.
func (d *Workdir) Call(ctx context.Context, permission agent.Permission, tool string, args json.RawMessage) (Reply, error) {
	var write func(context.Context, json.RawMessage) (string, error)
	switch {
	case tool == editSpec.Name && permission >= agent.Edit:
		write = d.edit
	case tool == writeSpec.Name && permission >= agent.Edit:
		write = d.write
	case tool == shellSpec.Name && permission >= agent.Shell:
		write = d.shell
	default:
		return d.read(ctx, tool, args)
	}
	defer d.Touch()
	text, err := write(ctx, args)
	if err != nil {
		return Reply{Text: err.Error(), Failed: true}, nil
	}
	return Reply{Text: text, Wrote: true}, nil
}

// read looks again if someone else changes a file under the snapshot.
func (d *Workdir) read(ctx context.Context, tool string, args json.RawMessage) (Reply, error) {
	const tries = 3
	for try := 1; ; try++ {
		toolset, err := d.Set(ctx)
		if err != nil {
			return Reply{}, err
		}
		reply, err := toolset.Call(ctx, tool, args)
		reply.Evidence, reply.Passages = nil, nil
		switch {
		case !source.Unstable(err):
			return reply, err
		case try == tries:
			return Reply{Text: err.Error(), Failed: true}, nil
		}
		d.Touch()
	}
}
