package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"canvass/journal"
	"canvass/runtime/workflow/tasks"
	"canvass/scan/rules"
)

// TasksKind is the kind of a task plan.
const TasksKind = tasks.Kind

// pin takes the contract that a plan names into the request, so that what is
// reviewed, run and resumed is one and the same. Dir is a place in the repository.
func (r *WorkflowRequest) pin(dir string) (err error) {
	if r.Kind != TasksKind {
		return nil
	}
	var dirs []string
	if r.File != "" {
		dirs = append(dirs, filepath.Dir(r.File))
	}
	if root, err := RepoRoot(cmp.Or(dir, ".")); err == nil { // opening the run says what is wrong otherwise
		dirs = append(dirs, filepath.Join(root, ".canvass"), root)
	}
	r.Source, err = tasks.Pin(r.Source, dirs)
	return err
}

// ruleIDs lists the rules of a scan that a task names.
func (f *workflowJob) ruleIDs(name string) (ids []string, err error) {
	var scan *rules.Scan
	if filepath.Ext(name) == "" {
		scan, err = f.settings.sources(f.checkout.readUnpinned).Load(name)
	} else if data, readErr := f.checkout.readUnpinned(name); readErr != nil {
		err = fmt.Errorf("the scan %s is no file of the repository; its path starts at the root", name)
	} else {
		scan, err = f.settings.sources(f.checkout.readUnpinned).Parse(name, data)
	}
	if err != nil {
		return nil, err
	}
	for _, rule := range scan.Rules {
		ids = append(ids, rule.ID)
	}
	return ids, nil
}

// RetryRequest prepares a run that ended short to be carried out again: what is
// done stays done, interrupted tasks have their starts back, and a contract its repairs.
func RetryRequest(run journal.Folder, changes Changes) (Request, error) {
	request, err := ResumeRequest(run, changes)
	if err != nil {
		return request, err
	}
	log, err := run.Hold()
	if err != nil {
		return request, err
	}
	if log.Summary().Status == journal.Completed {
		err = fmt.Errorf("run %s has completed; there is nothing to retry", run.ID())
	} else if request.Workflow.Kind == TasksKind {
		tasks.Retry(log)
	}
	return request, errors.Join(err, log.Release())
}

// VerifyRequest is a request to judge a run's contract afresh, and do no task.
// Carry it out in the same run.
func VerifyRequest(run journal.Folder, changes Changes) (Request, error) {
	noContract := fmt.Errorf("run %s has no contract; without --contract, `runs verify` checks its journal", run.ID())
	if summary, err := run.Summary(); err != nil || summary.Kind != TasksKind {
		return Request{}, cmp.Or(err, noContract)
	}
	request, err := ResumeRequest(run, changes)
	if err != nil {
		return request, err
	}
	if graph, err := tasks.Parse(request.Workflow.Source); err != nil || !graph.HasContract() {
		return request, cmp.Or(err, noContract)
	}
	request.verifyOnly = true
	return request, nil
}

// Accept completes a blocked run on a person's word. The receipt holds the reason,
// and the digest of the work tree as it stands.
func Accept(ctx context.Context, run journal.Folder, reason string) error {
	if reason = strings.TrimSpace(reason); reason == "" {
		return errors.New("say with --reason why the work may stand though its contract does not pass")
	}
	log, err := run.Hold()
	if err != nil {
		return err
	}
	summary := log.Summary()
	var snapshot string
	if summary.Status != journal.Blocked {
		err = fmt.Errorf("run %s is not blocked, and only a blocked run can be accepted", run.ID())
	} else if snapshot, err = workTreeDigest(ctx, summary.Repo); err == nil {
		err = acceptResult(run, reason)
	}
	if err != nil {
		return errors.Join(err, log.Release())
	}
	log.Append(journal.Event{Type: journal.Noted, Entry: &journal.Entry{
		Kind: journal.Receipt, Title: "contract accepted", Detail: reason + "\nin spite of: " + summary.Message, Snapshot: snapshot,
	}})
	return log.End(journal.Completed, "accepted: "+reason)
}

// workTreeDigest is "" for a work tree that is gone, whose run must still be able to end.
func workTreeDigest(ctx context.Context, root string) (string, error) {
	w, err := openWorkspace(ctx, Request{Path: root, Settings: Settings{Agent: "none"}}, nil)
	if err != nil {
		return "", ctx.Err()
	}
	defer w.Close()
	return w.Head.Digest().String(), nil
}

func acceptResult(run journal.Folder, reason string) error {
	value, err := LoadResult(run)
	if err != nil {
		return err
	}
	var result tasks.Result
	if err := json.Unmarshal(value, &result); err != nil || result.Contract == nil {
		return err
	}
	result.Contract.Status, result.Contract.Reason = tasks.Accepted, reason
	return run.Save(ResultFile, result)
}
