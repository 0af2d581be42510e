// Package canvass reviews a whole repository with LLM agents, and on the next
// commit pays only for what that commit could have changed.
//
// [Scan] reviews a repository or a change to it, [DryRun] says what that would
// cost, and [Run] carries out a workflow. They do what the commands of the same
// names do: they read the user's and the repository's config files, find an agent
// if none is named, and share the cache and the runs with the command line.
package canvass

import (
	"context"
	"encoding/json"
	"fmt"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/scan/report"
)

// Init must come first in the main, or TestMain, of a program that runs scripts or
// uses an ACP agent. Those start a copy of the program as a helper process, and in that
// copy Init does the helper's work and exits. Otherwise it returns at once.
func Init() { app.ServeHelpers() }

// Settings choose the agent, the models, the cache and the caps. They are those
// of the config file with a capital letter, such as Agent, Model, Cache, Scans, FailOn
// and Jobs, and a zero field leaves the choice to that file. A cap is a pointer, as
// in MaxUSD: new(2.5).
type Settings = app.Settings

// Duration is a [time.Duration] in [Settings].
type Duration = app.Duration

// Event is something that happens to a scan or a workflow. Its Kind says which
// of its other fields are set: Terms, Text, Estimate (a [report.Estimate]) or Run
// (a [journal.Summary]).
type Event = app.Event

// EventKind says what an [Event] tells.
type EventKind = app.EventKind

// Terms are what a run may use: its Agent, Model, Cap and Permission, with any
// Warnings about settings.
type Terms = app.Terms

// ErrNoPlan is the error of a [DryRun] whose goal no scan has planned yet.
var ErrNoPlan = app.ErrNoPlan

// The kinds of [Event].
const (
	Opened    = app.Opened    // the options are valid, and Terms says what the run may use
	Notice    = app.Notice    // Text is a warning, or a line that a workflow logs
	Estimated = app.Estimated // a scan is about to spend what Estimate says
	Started   = app.Started   // Run is live
	Progress  = app.Progress  // Run is how it stands, several times a second
	Ended     = app.Ended     // Run is over, and nothing follows
)

// ScanOptions say what to scan. The zero value runs the default scan on the
// repository that holds the current folder.
type ScanOptions struct {
	Settings

	// Path picks the repository, and limits the sites to that folder or file.
	Path string

	// These narrow the scan, so that its report is not Whole.
	Paths   []string // several folders or files, as seen from Path
	Rules   []string // only the rules with these ids
	Exclude []string // globs of files to leave out

	Goal string // has an agent plan a scan for this question
	Like string // has an agent plan a scan for the mistake that this commit or range fixed
	Base string // reviews only the change since this revision
	Rev  string // scans this commit, in place of the work tree
	Part string // reviews only the share "I/N" of the shards, into the cache
	All  bool   // makes every block of source a site

	// Imports are SARIF files whose alerts are verified. No default scan runs beside them.
	Imports []string

	// AcceptDismissals lets a change's own dismissals pass the gate.
	AcceptDismissals bool

	// OnEvent, if not nil, is told of events, one at a time. An error stops the
	// run and is returned. One that answers [Estimated] does so before that money is spent.
	OnEvent func(Event) error
}

func (o ScanOptions) request() app.Request {
	return app.Request{Path: o.Path, Settings: o.Settings, Scan: &app.ScanRequest{
		Goal: o.Goal, Like: o.Like, Base: o.Base, Rev: o.Rev, Part: o.Part, All: o.All, AcceptDismissals: o.AcceptDismissals,
		Paths: o.Paths, Rules: o.Rules, Exclude: o.Exclude, Imports: o.Imports,
	}}
}

// Scan runs a scan. Findings are no error, and neither is a scan that stopped
// early: look at the report's Gate and Complete. [report.Write] writes it in any format.
func Scan(ctx context.Context, options ScanOptions) (*report.Report, error) {
	return app.Scan(ctx, options.request(), options.OnEvent)
}

// DryRun says what [Scan] would review and what that would cost. It asks no agent.
func DryRun(ctx context.Context, options ScanOptions) (*report.DryRun, error) {
	return app.DryRun(ctx, options.request(), options.OnEvent)
}

// RunOptions say which workflow to run.
type RunOptions struct {
	Settings

	// Path is a folder of the repository to work on; "" is the current one.
	Path string

	// Workflow is the file of a script, a task plan or a flow, as seen from Path,
	// or the name of a saved workflow.
	Workflow string
	Args     json.RawMessage

	// OnEvent is as in [ScanOptions].
	OnEvent func(Event) error
}

// Run carries out a workflow and returns its value. One that does not complete
// gives an error that names its run, and may give a value too.
func Run(ctx context.Context, options RunOptions) (json.RawMessage, error) {
	source, err := app.ResolveWorkflow(app.WorkflowRef{Path: options.Workflow}, options.Path)
	if err != nil {
		return nil, err
	}
	source.Args = options.Args
	var id string
	outcome, err := app.Run(ctx, app.Request{Path: options.Path, Settings: options.Settings, Workflow: source}, func(event Event) error {
		if event.Kind == Started {
			id = event.Run.ID
		}
		if options.OnEvent == nil {
			return nil
		}
		return options.OnEvent(event)
	})
	if err == nil && outcome.Status != journal.Completed {
		err = fmt.Errorf("run %s did not complete (%s): %s", id, outcome.Status, outcome.Message)
	}
	return outcome.Value, err
}
