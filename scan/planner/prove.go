package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"canvass/runtime"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/scan/skim"
)

const selectsNothing = "nothing that the fix changed is selected in the code as it stood before"

// test reviews the code that the fix changed, before and after, as any scan would.
// It says what is wrong with the plan, or "" if it passes.
func (r Request) test(ctx context.Context, run *runtime.Run, scan *rules.Scan) (problem string, err error) {
	before, after := r.Like.before, r.Like.after
	oldSites, err := before.pick(ctx, run, scan, r.Skim)
	if err != nil {
		return "", err
	}
	if oldSites = site.Filter(oldSites, before.changed); len(oldSites) == 0 {
		return selectsNothing, nil
	}
	was, err := before.review(ctx, run, scan, oldSites)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(was, stands) {
		if len(was) > 0 {
			return fmt.Sprintf("the code before the fix was reported as %s, but the verifier called that %s: %q", describe(was[0]), was[0].Status, was[0].Reason), nil
		}
		return fmt.Sprintf("the reviewer found nothing wrong in %q before the fix", oldSites[0].Path), nil
	}
	newSites, err := after.pick(ctx, run, scan, r.Skim)
	if err != nil {
		return "", err
	}
	remain, err := after.review(ctx, run, scan, site.Filter(newSites, func(s *site.Site) bool {
		return after.changed(s) || slices.ContainsFunc(oldSites, func(old *site.Site) bool {
			file := after.change.File(s.Path)
			return old.Path == after.change.OldPath(s.Path) && old.Line <= file.OldLine(s.EndLine) && file.OldLine(s.Line) <= old.EndLine
		})
	}))
	if err != nil {
		return "", err
	}
	if f := after.unmended(finding.Filter(was, stands), finding.Filter(remain, stands)); f != nil {
		return fmt.Sprintf("the fixed code was still reported as %s: %q", describe(f), f.Detail), nil
	}
	return "", nil
}

// checkSelects is the part of the test that is free: it applies if no skim could pick the code.
func (r Request) checkSelects(ctx context.Context, run *runtime.Run, scan *rules.Scan) []string {
	if r.Skim && scan.Skim != "" {
		return nil
	}
	sites, err := r.Like.before.pick(ctx, run, scan, false)
	if err != nil {
		return []string{err.Error()}
	} else if !slices.ContainsFunc(sites, r.Like.before.changed) {
		return []string{selectsNothing + "; widen a selector, or take out an exclude"}
	}
	return nil
}

func stands(f *finding.Finding) bool { return f.Status == report.Confirmed || f.Status == report.Exact }

func describe(f *finding.Finding) string {
	return fmt.Sprintf("%q, at %q in %q", f.Title, f.Quote, f.Path)
}

// unmended returns a finding by which the fixed code fails, or nil. One on a line that
// the fix left alone may be a place that it missed, provided that another is gone.
func (s fixSide) unmended(was, remain []*finding.Finding) *finding.Finding {
	var again *finding.Finding
	for _, f := range remain {
		file := s.change.File(f.Path)
		if file.Adds(f.Line, f.EndLine) {
			return f
		}
		same := func(old *finding.Finding) bool {
			return old.Path == s.change.OldPath(f.Path) && old.Line <= file.OldLine(f.EndLine) && file.OldLine(f.Line) <= old.EndLine
		}
		if slices.ContainsFunc(was, same) {
			again, was = f, slices.DeleteFunc(was, same)
		}
	}
	if len(was) > 0 {
		return nil
	}
	return again
}

// changed reports whether a site differs on the other side, or has code beside it there, such as a decorator.
func (s fixSide) changed(one *site.Site) bool {
	return s.change.File(one.Path).Borders(one.Line, one.EndLine)
}

// pick selects in the files that the fix changed.
func (s fixSide) pick(ctx context.Context, run *runtime.Run, scan *rules.Scan, skims bool) ([]*site.Site, error) {
	in := site.Input{Scan: scan, Tree: s.tree, Run: run, MayAsk: true}
	for _, changed := range s.change.Files {
		if file, ok := s.tree.Lookup(changed.Path); ok {
			in.Files = append(in.Files, file)
		}
	}
	selectors, err := selector.New(ctx, selector.Config{Scan: scan, Head: s.tree})
	if err != nil {
		return nil, err
	}
	selected, err := selectors.Select(ctx, in)
	if err != nil || !skims || scan.Skim == "" {
		return selected.Sites, err
	}
	in.Earlier, in.Skipped = selected.Sites, selected.Skipped
	skimmer := &skim.Source{Config: skim.Config{Head: s.tree, Change: s.change, Owns: func(int) bool { return true }, Portion: runtime.NewPortion(run, 1, true)}}
	skimmed, err := skimmer.Select(ctx, in)
	if at := slices.IndexFunc(skimmer.Files, func(f *skim.File) bool { return f.Gap != "" }); at >= 0 {
		err = cmp.Or(err, errors.New(skimmer.Files[at].Gap))
	}
	return append(selected.Sites, skimmed.Sites...), err
}

// review maps and verifies sites. An answer that is missing is an error, since it says nothing of the plan.
func (s fixSide) review(ctx context.Context, run *runtime.Run, scan *rules.Scan, sites []*site.Site) ([]*finding.Finding, error) {
	r := review.New(review.Config{Run: run, Scan: scan, Tools: prompt.Tools(s.tree), Phase: "Test"})
	r.AddSites(sites)
	var err error
	if r.Given, err = (finding.Exact{}).Find(ctx, finding.Input{Scan: scan, Tree: s.tree, Sites: sites}); err != nil {
		return nil, err
	}
	review.Recall(ctx, run, r)
	r.NoteReuse()
	review.Complete(ctx, run, r)
	if r.Unfinished() == 0 {
		return r.Findings(), nil
	} else if halt := run.Queue.Halted(); halt != nil {
		return nil, halt
	}
	return nil, errors.New("an agent gave no answer; `canvass runs show` says why, and the same command goes on from here")
}
