package fix

// A finding can be made to go quiet in many ways that fix nothing. This file
// tells those from a fix.

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// isFile reports whether a finding is of a file as such, for which a new name or
// deleting it may be the cure.
func isFile(f report.Finding) bool { return f.Quote == f.Path }

// wipedOut returns a file with a finding of which the agent left nothing in dir, or "".
func wipedOut(dir string, findings []report.Finding, changed []string, renamed map[string]string) string {
	for _, path := range paths(findings) {
		if !slices.Contains(changed, path) || renamed[path] != "" || slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Path == path && isFile(f) }) {
			continue
		}
		file := filepath.Join(dir, path)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			return path
		}
		if content, err := os.ReadFile(file); err != nil || len(bytes.TrimSpace(content)) == 0 {
			return path
		}
	}
	return ""
}

// onlyMoved names the findings whose file went to another path with their code
// as it was, or to one where the scan does not look.
func (j *Job) onlyMoved(ctx context.Context, made string, findings []report.Finding, renamed map[string]string, skipped []report.Place) (moved []string) {
	for _, f := range findings {
		if renamed[f.Path] == "" || isFile(f) {
			continue
		}
		f.Path = renamed[f.Path]
		if j.Holds(ctx, made, f) || slices.ContainsFunc(skipped, func(file report.Place) bool { return file.Path == f.Path }) {
			moved = append(moved, f.ID)
		}
	}
	return moved
}

// judge returns the findings that a rescan no longer has, and notes why the others
// are not fixed. A dismissal fixes nothing.
func (j *Job) judge(findings []report.Finding, changed, moved []string, rescan *report.Report) (gone []report.Finding, err error) {
	if !rescan.Complete {
		reasons := rescan.Notices
		if gaps := rescan.Coverage.Unreviewed; len(gaps) > 0 {
			reasons = append([]string{gaps[0].Reason}, reasons...)
		}
		return nil, fmt.Errorf("the rescan is incomplete: %s", strings.Join(reasons, "; "))
	}
	standing := slices.Concat(rescan.Findings, rescan.Dismissed)
	if at := slices.IndexFunc(standing, func(f report.Finding) bool { return f.New }); at >= 0 {
		return nil, rejection(fmt.Sprintf("the change brings a new finding in %s: %s", standing[at].Path, standing[at].Title))
	}
	const stays = rejection("a rescan still finds it")
	for _, f := range findings {
		// One that was only moved, or given a comment, is still there under another id.
		found := slices.ContainsFunc(standing, func(other report.Finding) bool {
			alike := other.Within == f.Within || strings.Contains(source.Squeeze(other.Quote), source.Squeeze(f.Quote))
			return other.ID == f.ID || other.Rule == f.Rule && alike && slices.Contains(changed, other.Path) && !slices.Contains(j.Known, other.ID)
		})
		// No selector leads back to a hunk, so only a change to its file has it reviewed.
		if found || f.Rule == rules.ChangeRule && !slices.Contains(changed, f.Path) {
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
