// Package fix closes findings on a branch of its own.
//
// Each group of files gets one writing agent in its own worktree. Its change
// counts only if the user's check passes and a rescan no longer has the finding,
// and has no new one. The user's work tree, index and branch are never touched.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"canvass/internal/parallel"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/report"
)

// DefaultBranch is where fixes go unless the user names another branch.
const DefaultBranch = "canvass/fix"

// maxWorktrees bounds the checkouts on the disk at one time.
const maxWorktrees = 8

// Options say what to fix, and how to know that it is.
type Options struct {
	Repo     string // the root of the user's work tree
	Branch   string
	Findings []report.Finding
	Known    []report.Finding // all the scan's findings

	Instructions string
	Setup, Check string // command lines; either may be ""

	// Dir is a folder outside the repository, for worktrees.
	Dir         string
	OpenWorkdir func(dir string) (workdir *tools.Workdir, done func(), err error)

	// Snapshot opens a commit. Several goroutines may call it.
	Snapshot func(ctx context.Context, commit string) (*source.Tree, error)

	// Rescan reviews the change between two commits, and whatever it touches, those files and those findings' code.
	Rescan func(ctx context.Context, base, head string, paths []string, findings []report.Finding) (*report.Report, error)
}

// Result is what came of the findings.
type Result struct {
	Branch  string    `json:"branch"`
	Fixed   []Outcome `json:"fixed"`
	Unfixed []Outcome `json:"unfixed"`

	// Groups are the findings that each agent gets, by id.
	Groups [][]string `json:"groups"`

	// Complete is false if an agent or a rescan gave no answer.
	Complete bool `json:"complete"`
}

// Outcome is what came of one finding.
type Outcome struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Title  string `json:"title"`
	Commit string `json:"commit,omitempty"` // that fixes it
	Reason string `json:"reason,omitempty"` // why it is not fixed
}

// ErrBaseFails means that the check fails before anything was changed.
var ErrBaseFails = errors.New("it fails before any fix, so it could not tell a good one from a bad one")

// Job is a fix that has been laid out.
type Job struct {
	Options
	branch *branch
	groups [][]report.Finding

	mu         sync.Mutex
	reasons    map[string]string // why a finding is not fixed
	unanswered bool

	commands sync.Mutex // checks may share ports and caches, so they take turns
}

// Prepare groups the findings that the branch does not fix yet. It changes nothing.
func Prepare(ctx context.Context, options Options) (*Job, error) {
	j := &Job{Options: options, reasons: map[string]string{}}
	var err error
	if j.branch, err = openBranch(ctx, options.Repo, options.Branch, options.Dir); err != nil {
		return nil, err
	}
	done, err := j.branch.fixes(ctx)
	if err != nil {
		return nil, err
	}
	start, err := options.Snapshot(ctx, j.branch.start)
	if err != nil {
		return nil, err
	}
	head, err := options.Snapshot(ctx, j.branch.head)
	if err != nil {
		return nil, err
	}
	var open []report.Finding
	for _, f := range options.Findings {
		if done[f.ID] != "" {
			continue
		} else if !f.Removed && !holds(start, f) {
			j.reasons[f.ID] = "its code is not in the commit that the branch starts from; commit it, or scan again"
			if holds(head, f) {
				j.reasons[f.ID] = "its code is in HEAD, but not on " + options.Branch + "; merge or delete that branch, or name another with --branch"
			}
			continue
		}
		open = append(open, f)
	}
	j.groups = group(open)
	return j, nil
}

// group puts together the findings of a file, and the files that share a cause.
func group(findings []report.Finding) [][]report.Finding {
	joined := map[string]string{}
	var root func(path string) string
	root = func(path string) string {
		if joined[path] == "" {
			return path
		}
		return root(joined[path])
	}
	pathOf := map[string]string{}
	for _, f := range findings {
		pathOf[f.ID] = f.Path
	}
	for _, f := range findings {
		if a, b := root(f.Path), root(cmp.Or(pathOf[f.DuplicateOf], f.Path)); a != b {
			joined[a] = b
		}
	}
	var groups [][]report.Finding
	index := map[string]int{}
	for _, f := range findings {
		at, ok := index[root(f.Path)]
		if !ok {
			at, index[root(f.Path)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], f)
	}
	return groups
}

// Run has each group fixed, and leaves the fixes that hold on the branch.
func (j *Job) Run(ctx context.Context, run *runtime.Run) error {
	if len(j.groups) == 0 && !j.branch.wasCutShort() {
		return nil
	}
	release, err := j.branch.claim(ctx, j.Findings)
	if err != nil {
		return err
	}
	defer release()
	run.Emit(journal.Event{Type: journal.Phase, Message: "Check"})
	if err := j.check(ctx, j.branch.start); isRejection(err) {
		return fmt.Errorf("%w: %w", ErrBaseFails, err)
	} else if err != nil {
		return err
	}
	if err := j.checkTogether(ctx); err != nil { // those that a killed run left
		return err
	}
	run.Emit(journal.Event{Type: journal.Phase, Message: "Fix"})
	_ = parallel.Each(context.WithoutCancel(ctx), min(run.Jobs(), maxWorktrees), len(j.groups), func(i int) error {
		if err := j.attempt(ctx, run, i); err != nil {
			j.refuse(j.groups[i], err)
		}
		return nil
	})
	run.Emit(journal.Event{Type: journal.Phase, Message: "Check"})
	return j.checkTogether(ctx)
}

// rejection is why a fix that was made does not count.
type rejection string

func (r rejection) Error() string { return string(r) }

func isRejection(err error) bool {
	_, is := errors.AsType[rejection](err)
	return is
}

func (j *Job) refuse(findings []report.Finding, why error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unanswered = j.unanswered || !isRejection(why)
	for _, f := range findings {
		j.reasons[f.ID] = cmp.Or(j.reasons[f.ID], why.Error())
	}
}

// check runs the set-up and the check on a commit.
func (j *Job) check(ctx context.Context, commit string) error {
	if err := j.branch.checkOut(ctx, commit); err != nil {
		return err
	}
	return j.try(ctx, j.branch.tree.Dir, j.Setup, j.Check)
}

// checkTogether runs the check on the branch. If fixes that passed alone fail
// together, they are laid again one by one, without those that break it.
func (j *Job) checkTogether(ctx context.Context) error {
	if len(j.branch.landed) == 0 {
		return nil
	}
	err := j.check(ctx, j.branch.tip)
	if isRejection(err) {
		err = j.layAgain(ctx)
	}
	if err == nil {
		j.branch.settle()
	}
	return err
}

// layAgain moves the branch only when it is done, so until then every fix is still
// on it for the run after an interruption.
func (j *Job) layAgain(ctx context.Context) error {
	tip := j.branch.start
	for _, fix := range j.branch.landed {
		laid, err := j.branch.lay(ctx, tip, fix)
		if err == nil {
			if err = j.check(ctx, laid); isRejection(err) {
				err = fmt.Errorf("together with the other fixes, %w", err)
			}
		}
		switch {
		case ctx.Err() != nil: // which may be why the fix could not be laid
			return ctx.Err()
		case isRejection(err):
			j.refuse(fix.findings, err)
		case err != nil:
			return err
		default:
			tip = laid
		}
	}
	return j.branch.move(ctx, tip)
}

// Result reads from the branch itself what it fixes.
func (j *Job) Result(ctx context.Context) (*Result, error) {
	done, err := j.branch.fixes(ctx)
	result := &Result{Branch: j.Branch, Fixed: []Outcome{}, Unfixed: []Outcome{}, Groups: [][]string{}, Complete: !j.unanswered}
	for _, f := range j.Findings {
		outcome := Outcome{ID: f.ID, Path: f.Path, Line: f.Line, Title: f.Title, Commit: done[f.ID]}
		if outcome.Commit != "" {
			result.Fixed = append(result.Fixed, outcome)
		} else {
			outcome.Reason = j.reasons[f.ID]
			result.Unfixed = append(result.Unfixed, outcome)
		}
	}
	for _, findings := range j.groups {
		result.Groups = append(result.Groups, ids(findings))
	}
	return result, err
}

func ids(findings []report.Finding) (list []string) {
	for _, f := range findings {
		list = append(list, f.ID)
	}
	return list
}

func paths(findings []report.Finding) (list []string) {
	for _, f := range findings {
		list = append(list, f.Path)
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// scope lists the files that a rescan must review to meet some findings again. One
// that stands outside any site is only met through its ways in.
func scope(findings []report.Finding) []string {
	files := paths(findings)
	for _, f := range findings {
		for _, way := range f.WaysIn {
			files = append(files, way.Path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
