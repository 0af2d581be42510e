// Package workflow is the contract between whoever launches a workflow and the
// engine for its kind: scripts, task plans or flows.
//
// An engine only says which agents to call. The run that it is lent does the
// rest, so caps, the journal, viewers and MCP work alike for every kind.
package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/selectq"
)

// Program is a workflow that has been read and found valid, and has spent nothing.
type Program interface {
	Meta() Meta

	// Run carries the workflow out, once. When it returns, none of its agents is at work.
	Run(ctx context.Context, env Env) Outcome

	Close()
}

// Env is what an engine is lent.
type Env struct {
	Run     *runtime.Run
	Repo    *selectq.Repo
	Workdir *tools.Workdir // takes no snapshot until one is needed
	Folder  journal.Folder

	Args json.RawMessage // nil if none were given

	// Redo lists calls of earlier attempts at this run that the user wants made again.
	Redo []int

	// Reuse, if not nil, is another run whose results may be taken.
	Reuse *Reuse

	// MadeUp is set in a demo or a rehearsal. The answers mean nothing, so an
	// engine changes no file, runs no command and waits for no person.
	MadeUp bool

	// Real is the run that would spend: Run itself, or in a rehearsal one that is
	// never started and serves to look into the cache. It is nil in a demo.
	Real *runtime.Run

	// MaxAgents is the cap that the user gave, which unlike Run's may raise an
	// engine's own limit; 0 is none.
	MaxAgents int

	// Scan runs a whole scan on Run, within its caps.
	Scan func(context.Context, ScanOptions) (ScanResult, error)

	// OpenWorkdir opens another work tree, such as a git worktree.
	OpenWorkdir func(dir string) (workdir *tools.Workdir, closeWorkdir func(), err error)

	// Find reads a saved workflow, or a file of one.
	Find func(nameOrPath string) (Source, error)

	// WorktreeDir is where git worktrees go. It outlasts the run's folder.
	WorktreeDir string

	// LockDir holds the locks that runs share.
	LockDir string

	// OnLog, if not nil, is shown each line that the workflow logs.
	OnLog func(line string)

	// AgentDirs are the folders that may define agent types, the strongest first.
	AgentDirs []string
}

// Granted is the permission that the run has, or would have were it no rehearsal.
func (e Env) Granted() agent.Permission {
	if e.Real == nil {
		return agent.Read
	}
	return e.Real.Permission()
}

// Logf journals a line, and shows it.
func (e Env) Logf(format string, args ...any) {
	e.Run.Logf(format, args...)
	e.Show(fmt.Sprintf(format, args...))
}

// Show tells whoever is watching of something that the journal has in another form.
func (e Env) Show(line string) {
	if e.OnLog != nil {
		e.OnLog(line)
	}
}

// SitOutPause holds back a command as a paused run holds back its agents.
func (e Env) SitOutPause(ctx context.Context) {
	for e.Run.Journal().Summary().Status == journal.Paused && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
}

// ErrNoAgent is why a workflow's call fails in a run that has nobody to ask.
var ErrNoAgent = errors.New("there is no agent; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or choose one with --agent")

// Ask is [runtime.Run.Ask], which goes no further once answers cannot be kept.
func (e Env) Ask(ctx context.Context, call runtime.Call) (runtime.Result, error) {
	if !e.Run.HasAgent() {
		return runtime.Result{}, ErrNoAgent
	}
	if err := e.Run.Journal().Err(); err != nil {
		e.Run.Queue.Halt(agent.Errorf(agent.Stopped, "results can no longer be stored: %v", err))
	}
	return e.Run.Ask(ctx, call)
}

// Reuse names an earlier run to take results from.
type Reuse struct {
	Folder journal.Folder

	// Without lists calls of that run to make again, with all that builds on them.
	Without []int
}

// Fate says whether an earlier call's result is reused, or why not.
type Fate struct {
	Call   int    `json:"call"` // its number in the earlier run
	Label  string `json:"label"`
	Phase  string `json:"phase,omitempty"`
	Reused bool   `json:"reused"`
	Why    string `json:"why,omitempty"`
}

// ScanOptions are the flags of `canvass scan` that a workflow may give.
type ScanOptions struct {
	Scans  []string `json:"scans,omitempty"` // names, or files of the repository
	Goal   string   `json:"goal,omitempty"`
	Path   string   `json:"path,omitempty"` // from the root
	Base   string   `json:"base,omitempty"`
	All    bool     `json:"all,omitempty"`
	FailOn string   `json:"failOn,omitempty"`
}

// ScanResult is a finished scan.
type ScanResult struct {
	Report   json.RawMessage // as --format json gives it
	Complete bool
}

// Outcome is how a workflow ended.
type Outcome struct {
	Value   json.RawMessage `json:"value,omitempty"` // nil if it did not reach its end
	Status  journal.Status  `json:"status"`
	Message string          `json:"message,omitempty"`

	// Fates says what became of each call of the run in [Env.Reuse].
	Fates []Fate `json:"-"`
}

// Interrupted is the outcome of a workflow that was stopped.
func Interrupted() Outcome {
	return Outcome{Status: journal.Stopped, Message: "the run was interrupted; what it finished is kept"}
}
