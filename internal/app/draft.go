package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/backend/demo"
)

func errDraft(run journal.Folder) error {
	return fmt.Errorf("run %s is a draft; review it and start it with `canvass runs start %s`", run.ID(), run.ID())
}

// Digest stands for all that a stored request says.
func (r Request) Digest() string {
	encoded, _ := json.Marshal(r) // it was read from JSON
	return cache.Sum(string(encoded)).String()
}

// LoadAsSeen reads a draft's request, if it still has the [Request.Digest] of what was shown.
func LoadAsSeen(run journal.Folder, seen string) (Request, error) {
	request, err := LoadWorkflow(run)
	if err == nil && seen != request.Digest() {
		err = fmt.Errorf("draft %s has been edited since it was shown; review it again", run.ID())
	}
	return request, err
}

// NewDraft makes a run of a workflow that spends nothing until [StartDraft].
func NewDraft(ctx context.Context, request Request) (journal.Folder, error) {
	header, err := draftHeader(ctx, request)
	if err != nil {
		return "", err
	}
	run, err := request.Save("")
	if err != nil {
		return "", err
	}
	log, err := run.Hold()
	if err != nil {
		return "", err
	}
	return run, cmp.Or(request.Workflow.saveSource(run), log.Draft(header))
}

// DraftRepair makes a draft that reuses what it can of a run, which stays as it is.
func DraftRepair(ctx context.Context, run journal.Folder) (journal.Summary, error) {
	request, err := RepairRequest(run, nil)
	if err != nil {
		return journal.Summary{}, err
	}
	draft, err := NewDraft(ctx, request)
	if err != nil {
		return journal.Summary{}, err
	}
	return draft.Summary()
}

// UpdateDraft replaces a draft's request, if the new one is valid.
func UpdateDraft(ctx context.Context, run journal.Folder, request Request) error {
	header, err := draftHeader(ctx, request)
	if err != nil {
		return err
	}
	log, err := holdDraft(run)
	if err != nil {
		return err
	}
	_, err = request.Save(run)
	return cmp.Or(err, request.Workflow.saveSource(run), log.Draft(header))
}

// DiscardDraft deletes a draft, and never a run that has been started.
func DiscardDraft(run journal.Folder) error {
	log, err := holdDraft(run)
	if err != nil {
		return err
	}
	if err := log.End(journal.Stopped, "discarded"); err != nil { // so nobody starts it meanwhile
		return err
	}
	return run.Delete()
}

// Review is what a person was shown of a draft.
type Review struct {
	Digest string `json:"digest"` // the [Request.Digest]
	Terms  Terms  `json:"terms"`

	// Commands may then run. Give all of [Request.UnseenCommands], or of the meta's, or the start is refused.
	Commands []string `json:"commands"`
}

// TermsOf says on what terms a draft would run, if it were started from this process.
func TermsOf(ctx context.Context, draft Request) (Terms, error) {
	f, err := openWorkflow(ctx, draft.fromAnywhere())
	if err != nil {
		return Terms{}, err
	}
	defer f.Close()
	terms, _ := f.reviewTerms()
	return terms, nil
}

// StartDraft starts a draft in a process of its own, exactly as it was shown. It
// refuses if the draft has been edited since, or the settings give it other terms.
func StartDraft(run journal.Folder, shown Review) error {
	log, err := holdDraft(run)
	if err != nil {
		return err
	}
	header := log.Summary().Header
	request, err := LoadAsSeen(run, shown.Digest)
	if err == nil {
		approved := request
		approved.Workflow = new(*request.Workflow)
		approved.Workflow.Approve(shown.Commands)
		approved.Workflow.Shown = &shown.Terms
		_, err = approved.Save(run)
	}
	if err != nil {
		return errors.Join(err, log.Release())
	}
	// From here on it is no draft, so nothing can edit it.
	if err := log.End(journal.Stopped, "approved, and about to start"); err != nil {
		return err
	}
	if err = Detach(run, WholeCaps); err != nil {
		if log, holdErr := run.Hold(); holdErr == nil {
			_, saveErr := request.Save(run) // as it was shown
			err = errors.Join(err, saveErr, log.Draft(header))
		}
	}
	return err
}

// holdToShown refuses to begin on other terms than a review showed. The run then keeps
// that permission, so that no later change to a config file grants a resume more.
func (f *workflowJob) holdToShown() error {
	shown := f.request.Workflow.Shown
	if shown == nil {
		return nil
	}
	now, _ := f.reviewTerms()
	if file := changedUse(*shown, now); file != "" {
		return fmt.Errorf("nothing was started, because %s has changed since the draft was shown; review it again", file)
	}
	if now.Agent != shown.Agent || now.Model != shown.Model || now.Cap != shown.Cap || now.Permission != shown.Permission {
		return fmt.Errorf("nothing was started, because the settings have changed since the draft was shown; review it again. It would now get permission %s, %s", now.Permission, now)
	}
	f.request.Workflow.Shown, f.request.Settings.Permission = nil, &now.Permission
	return nil
}

func holdDraft(run journal.Folder) (*journal.Writer, error) {
	summary, err := run.Summary()
	if err == nil && summary.Status == journal.Draft {
		log, err := run.Hold()
		if err != nil || log.Summary().Status == journal.Draft {
			return log, err
		}
		_ = log.Release() // nothing was written
	}
	return nil, cmp.Or(err, fmt.Errorf("run %s is no draft: it has been started", run.ID()))
}

// draftHeader checks a request as starting it would, and takes into it the files that it names.
func draftHeader(ctx context.Context, request Request) (journal.Header, error) {
	if request.Workflow == nil {
		return journal.Header{}, errors.New("only a workflow can be a draft; `canvass scan --dry-run` shows what a scan would do")
	}
	if err := request.Workflow.pin(request.fromAnywhere().Path); err != nil { // an edit may name another contract
		return journal.Header{}, err
	}
	request.Workflow.Called, request.Workflow.Shown = nil, nil
	f, err := openWorkflow(ctx, request.fromAnywhere())
	if err != nil {
		return journal.Header{}, err
	}
	defer f.Close()
	header := f.header(request.Workflow.Kind, f.Meta.Name)
	if header.Demo {
		header.Agent = demo.Kind
	}
	request.Workflow.Called, err = f.readCalled(ctx)
	return header, err
}
