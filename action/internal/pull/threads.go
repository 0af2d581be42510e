package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/dismissal"
	"canvass/scan/report"
	"canvass/selectq"
)

const (
	// maxDrafts keeps a review within the platforms' limits on new content. The next run starts the rest.
	maxDrafts = 50

	// maxBody is GitHub's limit, above which one comment would fail the whole review.
	maxBody = 65536
)

// discussion brings the threads of one pull request up to date with one report.
type discussion struct {
	*Job
	request *Request
	report  *report.Report
	diff
}

// Discuss starts a thread for each new finding that has none, and updates the others.
// It returns the pull request, or nil if that cannot be read or has moved on.
func (j *Job) Discuss(ctx context.Context, r *report.Report) (_ *Request, notes []string) {
	if r == nil || j.Head == "" {
		return j.ReadIfCurrent(ctx), nil
	}
	// The diff is read first, so that a push in between shows in the head.
	files, err := j.Platform.Diff(ctx, j.Number)
	d := &discussion{Job: j, report: r, request: j.ReadIfCurrent(ctx), diff: diff{lines: parseDiff(files)}}
	if d.request == nil {
		return nil, nil
	}
	if err == nil {
		notes, err = d.inCheckout(ctx)
	}
	if err != nil {
		j.Warn("The threads could not be brought up to date; the summary has every finding: " + err.Error())
	}
	return d.request, notes
}

// ReadIfCurrent is [Job.Read], unless a later push has made the job's commit an old one.
func (j *Job) ReadIfCurrent(ctx context.Context) *Request {
	if j.Head == "" || ctx.Err() != nil {
		return nil
	}
	if r := j.Read(ctx); r != nil && r.Head == j.Head {
		return r
	}
	return nil
}

func (d *discussion) inCheckout(ctx context.Context) (notes []string, err error) {
	repo, err := selectq.Open(".", selectq.Options{})
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	head, err := repo.Commit(ctx, d.Head)
	if err != nil {
		return nil, fmt.Errorf("the pull request's head is not in the clone, which needs a depth of 2: %w", err)
	}
	var omit []string
	if cache, err := repo.Rel(d.Cache); err == nil {
		omit = append(omit, cache)
	}
	scanned, err := repo.WorkTree(ctx, omit...)
	if err != nil {
		return nil, err
	}
	d.scanned = source.New(scanned, "", "")
	if d.merge, err = change.Between(ctx, source.New(head, "", ""), d.scanned); err != nil {
		return nil, err
	}
	return d.update(ctx)
}

func (d *discussion) update(ctx context.Context) (notes []string, err error) {
	threads, findings := d.threads(d.request), d.report.All()
	paired := pair(threads, findings)
	var drafts []Draft
	var inThreads, left int
	for i := range findings {
		switch f := &findings[i]; {
		case !needsAnswer(f):
		case slices.Contains(paired, f):
			inThreads++
		default:
			if draft, ok := d.draft(f); ok && len(drafts) < maxDrafts {
				drafts = append(drafts, draft)
			} else {
				left++
			}
		}
	}
	if len(drafts) > 0 {
		slices.SortStableFunc(drafts, func(a, b Draft) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.New-b.New) })
		if err = d.Platform.Review(ctx, d.request, drafts); err == nil {
			inThreads += len(drafts)
		}
	}
	last := err
	for i, t := range threads {
		if _, limited := rateLimit(nil, last); limited { // a platform bans a token that goes on
			break
		}
		last = d.revise(ctx, t, paired[i])
		err = errors.Join(err, last)
	}
	return d.threadNotes(inThreads, left), err
}

func (d *discussion) threadNotes(inThreads, left int) (notes []string) {
	if inThreads > 0 && !d.report.Gate.NoDismissals {
		notes = append(notes, "Someone who can push may dismiss a finding by replying `"+command+" REASON` in its thread.")
	}
	if left > 0 {
		notes = append(notes, fmt.Sprintf("The findings that have no thread (%d) lie outside the diff, or did not fit in one review.", left))
	}
	return notes
}

// needsAnswer reports whether a finding is the change's, and nobody has let it stand.
func needsAnswer(f *report.Finding) bool {
	return f.New && !f.Dismissal.Holds() && f.Status != report.Refuted && f.Status != report.Intended
}

// pair returns each thread's finding, or nil. A finding gets another id when its line is
// edited, or its function or file is renamed, and is then known by the other two of these.
func pair(threads []*thread, findings []report.Finding) []*report.Finding {
	paired := make([]*report.Finding, len(threads))
	same := func(t *thread, f *report.Finding) bool { return t.current().ID == f.ID }
	alike := func(t *thread, f *report.Finding) bool {
		was := t.current()
		return t.State != fixed && f.New && f.Anchor != nil && (was.Rule == f.Anchor.Rule || was.Title == f.Title) &&
			rank(was.Path == f.Path)+rank(was.Within == f.Anchor.Site)+rank(source.Squeeze(was.Quote) == source.Squeeze(f.Quote)) >= 2
	}
	for _, suits := range []func(*thread, *report.Finding) bool{same, alike} {
		for i, t := range threads {
			for at := range findings {
				if f := &findings[at]; paired[i] == nil && suits(t, f) && !slices.Contains(paired, f) {
					paired[i] = f
				}
			}
		}
	}
	return paired
}

func (d *discussion) draft(f *report.Finding) (Draft, bool) {
	place, ok := d.place(f)
	if !ok {
		return Draft{}, false
	}
	t := &thread{record: record{Version: recordVersion, State: open, Lines: place.Lines, Elsewhere: place.elsewhere, Shown: []showing{{Grant: d.grantFor(f)}}}}
	d.describe(t, f)
	body := d.body(t)
	return Draft{Place: place, Body: body, job: d.threadMarker()}, len(body) <= maxBody
}

// grantFor is what a reply would dismiss. For a finding that has no code to tie one to, it only names the finding.
func (d *discussion) grantFor(f *report.Finding) dismissal.Grant {
	grant, err := dismissal.GrantFor(*f, d.scanned)
	if err != nil {
		grant.ID, grant.Path = f.ID, f.Path
	}
	return grant
}

// describe writes a finding into its thread.
func (d *discussion) describe(t *thread, f *report.Finding) {
	t.Scan, t.Line = f.Scan, f.Line
	if f.Removed || len(f.WaysIn) == 0 { // no review would find it again
		t.Line = 0
	}
	var language string
	if t.Lines == f.EndLine-f.Line+1 {
		language = d.Platform.Suggestion(t.Lines)
	}
	text := report.MarkdownThread(f, language)
	if t.Elsewhere {
		text = "This line leads to a finding outside the diff.\n\n" + text
	}
	if t.current().Code != "" && !d.report.Gate.NoDismissals {
		text += "\n\n" + howTo
	}
	t.finding = text
}

// revise writes into a thread what has become of its finding. It resolves or reopens
// one only when that has changed, and so leaves alone what a person has done to it.
func (d *discussion) revise(ctx context.Context, t *thread, f *report.Finding) error {
	was := t.State
	if f != nil && f.Anchor != nil {
		d.follow(t, f)
	}
	replied, err := d.weigh(ctx, t)
	if err != nil {
		return err
	}
	switch {
	case f != nil && needsAnswer(f):
		t.State, t.status = open, whyOpen(t, replied)
	case f != nil:
		t.State, t.status = settled, whySettled(f)
	case was != fixed && d.wouldHaveFound(t):
		t.State, t.status = fixed, fmt.Sprintf("**Fixed.** The review of %.12s no longer finds this.", d.Head)
	}
	if resolved := t.State != open; resolved != (was != open) && resolved != t.Resolved && !d.cannotResolve {
		err = d.Platform.Resolve(ctx, d.request, t.Thread, resolved)
		if d.cannotResolve = refusedWith(err, http.StatusForbidden); d.cannotResolve {
			err = nil // the edit says it
		}
	}
	if body := d.body(t); body != t.Comments[0].text() {
		err = errors.Join(err, d.Platform.Edit(ctx, d.request, t.Thread, body))
	}
	return err
}

// follow has a thread show its finding anew, if a reply would now dismiss something else.
func (d *discussion) follow(t *thread, f *report.Finding) {
	now := d.grantFor(f)
	if now.ID != t.current().ID { // the thread's lines may no longer be the finding's
		t.Lines = 0
	} else if t.current().Covers(now) {
		return
	}
	t.show(now, d.request.Updated)
	d.describe(t, f)
}

func whyOpen(t *thread, replied replies) string {
	covers := func(grant dismissal.Grant) bool { return grant.Covers(t.current().Grant) }
	switch {
	case slices.ContainsFunc(replied.grants, covers):
		return "This run did not apply the reply: it came after the scan had started, or the policy allows no dismissals."
	case replied.refused == "" && len(replied.grants) > 0:
		return "**Open again.** The finding or its code has changed since it was dismissed, so it takes a new reply."
	}
	return replied.refused
}

func whySettled(f *report.Finding) string {
	switch {
	case f.Dismissal != nil:
		return "**Dismissed:** " + report.MarkdownLine(f.Dismissal.String())
	case f.Status == report.Refuted || f.Status == report.Intended:
		return "**Withdrawn.** The verifier now calls this " + string(f.Status) + ": " + report.MarkdownLine(f.Reason)
	}
	return "**Not new.** The base has this finding too."
}

// wouldHaveFound reports whether a finding that the report lacks is gone, and not merely unreviewed.
func (d *discussion) wouldHaveFound(t *thread) bool {
	r, was := d.report, t.current()
	if t.Scan != "" && !slices.Contains(r.Scans, t.Scan) || r.Coverage.Alerts != nil && !r.Complete { // as when a scanner has failed
		return false
	}
	if r.Scope.Partial() != "" || !report.IsUnder(was.Path, r.Scope.Path) {
		return false
	}
	if slices.ContainsFunc(r.Folded(), func(f report.Finding) bool { return f.ID == was.ID }) {
		return false
	}
	paths := []string{was.Path}
	for _, way := range was.Ways {
		paths = append(paths, way.Path)
	}
	gaps := slices.Concat(r.Coverage.Unreviewed, r.Coverage.Waived, r.Coverage.Unrated)
	return !slices.ContainsFunc(paths, func(path string) bool {
		_, there := d.scanned.Lookup(path)
		return !there && !r.Complete || // it may have been renamed
			slices.ContainsFunc(gaps, func(gap report.Place) bool { return gap.Path == path })
	})
}
