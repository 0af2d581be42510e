package tasks

import (
	"context"
	"encoding/json"
	"strings"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
)

// permission is the lowest of what the task, the plan and the user allow.
func (a *attempt) permission(t *Task) agent.Permission {
	if t.Mode != workMode {
		return agent.Read
	}
	return min(a.graph.permission, a.Run.Permission())
}

// describe is a task's call, less its prompt.
func (a *attempt) describe(t *Task) runtime.Call {
	call := runtime.Call{
		Role: agent.Workflow, Label: t.ID, Phase: a.phase, Key: t.ID, Content: t.digest(),
		Model: t.model, Workdir: a.Workdir, Permission: a.permission(t), Needs: a.callsOf(t.needs),
	}
	if t.Kind == checkKind {
		call.Role = journal.CheckRole
	}
	return call
}

func (a *attempt) noteReuse(call runtime.Call, r *record) int {
	value, _ := json.Marshal(r.text) // text
	return a.Run.NoteReuse(call, cache.Origin{Run: a.Folder.ID(), Call: r.call}, value)
}

// ask has an agent do a task, and records how that went.
func (a *attempt) ask(ctx context.Context, t *Task) {
	r, call := a.records[t.ID], a.describe(t)
	call.System, call.Prompt = a.graph.system(), a.prompt(t, r)
	var before snapshot
	release := func() {}
	defer func() { release() }()
	call.Begin = func(*runtime.Call) (err error) {
		if call.Permission > agent.Read {
			if release, err = a.tree.lock(ctx, alone); err != nil {
				return err
			}
			a.Workdir.Touch() // another run may have had it meanwhile
		}
		before, err = a.tree.current(ctx)
		return err
	}
	result, err := a.Ask(ctx, call)
	if err != nil {
		r.status, r.problem, r.call = Unfinished, err.Error(), 0
		return
	}
	*r = record{status: Done, call: result.Call, shown: result.Call, content: call.Content, permission: call.Permission, text: textOf(result.Value)}
	receipt := journal.Entry{Kind: journal.Receipt, Title: "task " + t.ID + " done", Snapshot: before.digest}
	if result.Wrote {
		after, _ := a.tree.current(context.WithoutCancel(ctx)) // without one, the receipt names none
		receipt.Snapshot = after.digest
		if after.tree != nil {
			receipt.Detail = strings.TrimSuffix("changed "+before.changes(after), "changed ")
		}
	}
	a.Run.Emit(journal.Event{Type: journal.Noted, Entry: &receipt})
}
