package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/backend/demo"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/flow"
	"canvass/runtime/workflow/tasks"
)

// ResultFile holds, in a run's folder, the value that it ended with.
const ResultFile = "result.json"

const demoPace = 600 * time.Millisecond

// WorkflowRequest is the part of a [Request] that only a workflow has.
type WorkflowRequest struct {
	Kind string `json:"kind"`
	workflow.Source

	Args         json.RawMessage `json:"args,omitempty"`
	OutputTokens int64           `json:"outputTokens,omitempty"` // a budget; 0 is none

	// Demo runs on made-up answers. It spends nothing, writes nothing, and
	// neither reads nor enters the cache.
	Demo bool `json:"demo,omitempty"`

	// Approved lists the commands of its text that the user has seen and allowed.
	Approved []string `json:"approved,omitempty"`

	// Called, if not nil, holds the only workflows that it may call, as a review showed them.
	Called []workflow.Source `json:"called,omitzero"`

	// Shown is the terms on which a draft was started, until its run has begun on them.
	Shown *Terms `json:"shown,omitempty"`

	// Redo lists this run's own calls that a resume makes again.
	Redo []int `json:"redo,omitempty"`

	// Repair, if not nil, names another run whose results are reused.
	Repair *Repair `json:"repair,omitempty"`
}

// Repair names an earlier run, and those of its calls that are not to be reused.
type Repair struct {
	Run     string `json:"run"`
	Without []int  `json:"without,omitempty"`
}

// workflowJob is a workflow that has been checked, and has spent nothing yet.
type workflowJob struct {
	*workspace
	Meta workflow.Meta

	program workflow.Program
	reuse   *workflow.Reuse
	scratch string // a folder that is removed at the end
}

// Run carries a workflow out and stores its value. The error is only for one that
// could not start, or that the handler stopped; how any other ended is in the outcome.
func Run(ctx context.Context, request Request, handle Handler) (outcome workflow.Outcome, err error) {
	f, err := openWorkflow(ctx, request)
	if err != nil {
		return outcome, err
	}
	defer f.Close()
	if err := f.holdToShown(); err != nil {
		return outcome, err
	}
	if request.Workflow.Demo {
		err = f.makeUp(demoPace)
	} else {
		err = f.refuseUnseenCommands()
	}
	if err != nil {
		return outcome, err
	}
	if ctx, err = f.announce(ctx, handle); err != nil {
		return outcome, err
	}
	if err := f.begin(ctx); err != nil {
		return outcome, err
	}
	outcome = f.execute(ctx)
	return outcome, f.events.refusal()
}

func openWorkflow(ctx context.Context, request Request) (*workflowJob, error) {
	f := &workflowJob{}
	var invalid, err error
	read := make(chan struct{})
	go func() { // a script's process starts while the repository is opened
		defer close(read)
		f.program, f.Meta, invalid = request.Workflow.open(ctx)
	}()
	opening := request
	if request.Workflow.Demo {
		opening.Settings.Agent = "none"
	}
	f.workspace, err = openUnpinned(opening)
	<-read
	if err = cmp.Or(invalid, err); err == nil {
		f.request = request
		f.ceiling = f.Meta.Budget.Budget
		err = f.configure(f.checkout.readUnpinned, false)
	}
	if err == nil {
		err = f.checkProgram()
	}
	if err == nil {
		f.reuse, err = request.Workflow.reuse()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// checkProgram does what needs both the workflow and the settings: it looks up the
// scans that a task plan names, and warns if agents may not do what is asked of them.
func (f *workflowJob) checkProgram() (err error) {
	agentsWrite := f.Meta.Writes && f.request.Workflow.Kind == ScriptKind
	if graph, ok := f.program.(*tasks.Graph); ok {
		agentsWrite, err = graph.AgentsWrite(), graph.CheckScans(f.ruleIDs)
	}
	if agentsWrite && f.Run.Permission() == agent.Read && !f.request.Workflow.Demo {
		f.Warnings = append(f.Warnings, "the workflow asks to write, and its agents may only read; grant more with --permission edit or shell")
	}
	return err
}

func (r WorkflowRequest) reuse() (*workflow.Reuse, error) {
	if r.Repair == nil {
		return nil, nil
	}
	folder, err := FindRun(r.Repair.Run, "")
	if err != nil {
		return nil, err
	}
	summary, err := folder.Summary()
	if err == nil && summary.Demo && !r.Demo {
		err = fmt.Errorf("run %s was a demo, so its answers are made up and cannot be reused", folder.ID())
	}
	return &workflow.Reuse{Folder: folder, Without: r.Repair.Without}, err
}

// makeUp swaps the run for one on made-up answers, with a cache of its own.
func (f *workflowJob) makeUp(pace time.Duration) (err error) {
	if f.scratch, err = os.MkdirTemp("", "canvass-"); err != nil {
		return err
	}
	f.closeAgent()
	f.Agent = Choice{Backend: demo.Backend{Pace: pace}, Name: demo.Kind, Why: "its answers are made up"}
	given := &f.settings.given
	given.Cache, given.remote, given.Permission = filepath.Join(f.scratch, "cache"), "", new(agent.Read)
	return f.buildRun()
}

// Close lets go of the workflow and its workspace.
func (f *workflowJob) Close() {
	if f.program != nil {
		f.program.Close()
	}
	if f.workspace != nil {
		f.workspace.Close()
	}
	if f.scratch != "" {
		_ = os.RemoveAll(f.scratch) // it lies among the system's temporary files
	}
}

// begin makes the workflow a run, and puts its request and source in the run's folder.
func (f *workflowJob) begin(ctx context.Context) error {
	err := f.goLive(f.request.Workflow.Kind, f.Meta.Name)
	if err != nil {
		return err
	}
	if program, ok := f.program.(*flow.Program); ok { // before anybody hears that the run is live
		program.Attach(&flowHost{run: f}, f.Control)
	}
	run := f.Run.Journal().Folder
	if f.request.Folder != "" { // only now, with the run's lock held
		_, err = f.request.Save(run)
	}
	if err = cmp.Or(err, f.request.Workflow.saveSource(run)); err != nil {
		return f.Fail(err)
	}
	if f.request.verifyOnly {
		tasks.VerifyOnly(f.Run.Journal())
	}
	f.events.follow(ctx, f.Run.Journal())
	return nil
}

// execute carries the workflow out, stores its value and ends the run.
func (f *workflowJob) execute(ctx context.Context) workflow.Outcome {
	if minutes := f.Meta.Budget.Minutes; minutes != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(min(*minutes, 1e7)*float64(time.Minute)))
		defer cancel()
	}
	env := f.env()
	if !env.MadeUp {
		env.Real = f.Run
	}
	outcome := f.program.Run(ctx, env)
	if outcome.Status == journal.Stopped && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		outcome.Status, outcome.Message = journal.Incomplete, fmt.Sprintf("the run reached its budget of %g minutes", *f.Meta.Budget.Minutes)
	}
	if halted := f.Run.Queue.Halted(); halted != nil && halted.Kind == agent.Capped && f.caps != f.settings.config(nil).Caps {
		outcome.Message += "; the workflow's own meta.budget lowers your caps, and no flag raises that"
	}
	var err error
	if outcome.Value != nil {
		err = env.Folder.Save(ResultFile, outcome.Value)
	}
	// The value has been paid for, so a run that cannot be stored still gives it.
	if err = cmp.Or(err, f.End(outcome.Status, outcome.Message)); err != nil {
		outcome.Status, outcome.Message = journal.Incomplete, fmt.Sprintf("the run could not be stored: %v", err)
	}
	return outcome
}

// LoadResult reads the value that a workflow ended with. If it has none, the
// error wraps [fs.ErrNotExist].
func LoadResult(run journal.Folder) (value json.RawMessage, err error) {
	if err := run.Load(ResultFile, &value); err != nil {
		return nil, fmt.Errorf("run %s has no result: %w", run.ID(), err)
	}
	return value, nil
}
