package fix

// A finding can be made to go quiet in many ways that fix nothing. This file
// tells those from a fix.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
)

// isFile reports whether a finding is of a file as such, for which a new name or
// deleting it may be the cure.
func isFile(f report.Finding) bool { return f.Quote == f.Path }

// holds reports whether a snapshot has a finding's code.
func holds(tree *source.Tree, f report.Finding) bool {
	if isFile(f) {
		_, ok := tree.Lookup(f.Path)
		return ok
	}
	doc, err := tree.Doc(f.Path)
	return err == nil && strings.Contains(doc.Source(), f.Quote)
}

// editsOf reads the changed files on both sides, a renamed one under each of its names.
func editsOf(before, after *source.Tree, changed []string, renamed map[string]string) (edits []edit) {
	for _, path := range changed {
		var e edit
		e.before, _ = before.Doc(path) // nil for what is no text
		e.after, _ = after.Doc(cmp.Or(renamed[path], path))
		edits = append(edits, e)
	}
	return edits
}

// unknown returns the findings of a rescan that the scan before the fix did not have,
// or had as less grave. A model may overlook one at the base, so being new there is not
// enough. One that the fix was not for is also known under another id, which it gets
// when its file or function is renamed, or its line edited.
func unknown(standing, known, fixing []report.Finding, renamed map[string]string, stays func(report.Finding) bool) (strange []report.Finding) {
	had := map[string]report.Finding{}
	for _, f := range known {
		had[f.ID] = f
	}
	accounted := map[string]bool{}
	for _, f := range slices.Concat(standing, fixing) {
		accounted[f.ID] = true
	}
	lost := slices.DeleteFunc(slices.Clone(known), func(f report.Finding) bool { return accounted[f.ID] })
	for _, f := range standing {
		old, ok := had[f.ID]
		if !ok {
			at := slices.IndexFunc(lost, func(old report.Finding) bool {
				old.Path = cmp.Or(renamed[old.Path], old.Path)
				return old.Rule == f.Rule && old.Path == f.Path && (source.Squeeze(old.Quote) == source.Squeeze(f.Quote) || old.Within == f.Within && !stays(old))
			})
			if at >= 0 {
				old, ok = lost[at], true
				lost = slices.Delete(lost, at, at+1)
			}
		}
		if !ok || f.New && f.Severity.Rank() > old.Severity.Rank() {
			strange = append(strange, f)
		}
	}
	return strange
}

// onlyMoved names the findings whose file went to another path with their code
// as it was, or whose file or way in went where the scan does not look.
func onlyMoved(made *source.Tree, findings []report.Finding, renamed map[string]string, skipped []report.Place) (moved []string) {
	outOfSight := func(old string) bool {
		return renamed[old] != "" && slices.ContainsFunc(skipped, func(file report.Place) bool { return file.Path == renamed[old] })
	}
	for _, f := range findings {
		if isFile(f) {
			continue
		}
		hidden := slices.ContainsFunc(scope([]report.Finding{f}), outOfSight)
		f.Path = renamed[f.Path]
		if hidden || f.Path != "" && holds(made, f) {
			moved = append(moved, f.ID)
		}
	}
	return moved
}

// judge returns the findings that a rescan no longer has, and notes why the others
// are not fixed. Neither a dismissal nor a claim of intent fixes anything.
func (j *Job) judge(findings []report.Finding, made *source.Tree, changed []string, renamed map[string]string, rescan *report.Report) (gone []report.Finding, err error) {
	if !rescan.Complete {
		reasons := rescan.Notices
		if gaps := rescan.Coverage.Unreviewed; len(gaps) > 0 {
			reasons = append([]string{gaps[0].Reason}, reasons...)
		}
		return nil, fmt.Errorf("the rescan is incomplete: %s", strings.Join(reasons, "; "))
	}
	standing := slices.Concat(rescan.Findings, rescan.Dismissed, rescan.Intended)
	strange := unknown(standing, j.Known, findings, renamed, func(f report.Finding) bool { return holds(made, f) })
	if at := slices.IndexFunc(strange, func(f report.Finding) bool { return f.New }); at >= 0 {
		return nil, rejection(fmt.Sprintf("the change brings a new finding in %s: %s", strange[at].Path, strange[at].Title))
	}
	moved := onlyMoved(made, findings, renamed, rescan.Coverage.Skipped)
	edited := func(path string) bool { return slices.Contains(changed, path) }
	const stays = rejection("a rescan still finds it")
	for _, f := range findings {
		// One that was only moved, given a comment or put under another rule is still there under another id.
		found := slices.Contains(ids(standing), f.ID) || slices.ContainsFunc(strange, func(other report.Finding) bool {
			sameCode := strings.Contains(source.Squeeze(other.Quote), source.Squeeze(f.Quote))
			alike := sameCode || other.Rule == f.Rule && other.Within == f.Within
			return alike && (other.Path == f.Path || edited(other.Path))
		})
		if found {
			j.refuse([]report.Finding{f}, stays)
		} else if slices.Contains(moved, f.ID) {
			j.refuse([]report.Finding{f}, rejection("its file was moved, with the code as it was or out of the scan's sight"))
		} else {
			gone = append(gone, f)
		}
	}
	if len(gone) == 0 {
		return nil, stays
	}
	return gone, nil
}
