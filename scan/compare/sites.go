package compare

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard/outline"
)

// Select gives the earlier sources' sites their diffs, and makes sites of what else changed.
func (s *Scan) Select(ctx context.Context, in site.Input) (site.Selection, error) {
	selected := map[string][]*site.Site{}
	for _, one := range in.Earlier {
		if s.File(one.Path) != nil {
			selected[one.Path] = append(selected[one.Path], one)
		}
	}
	var sites []*site.Site
	for _, file := range s.filesInPlay() {
		slices.SortStableFunc(selected[file.Path], site.ByPlace)
		sites = append(sites, s.sitesOf(ctx, file, selected[file.Path])...)
	}
	if s.Selectors.Scan.Changes {
		covers := func(path string) bool { return path != "" && s.inPlay(path) && s.exclusionOf(path) == "" }
		files := slices.DeleteFunc(slices.Clone(s.Files), func(f *change.File) bool { return !covers(f.Path) && !covers(f.OldPath) })
		sites = append(sites, factSites(s.Selectors.Scan, in.Tree, files)...)
	}
	return site.Selection{Sites: sites}, nil
}

// exclusionOf says why a file's hunks are not reviewed, or "" if they are.
func (s *Scan) exclusionOf(path string) string {
	if glob, excluded := s.Selectors.Scan.Excluded(path); excluded {
		return "excluded by " + glob
	}
	if isLockFile(path) {
		return "a lock file"
	}
	return ""
}

// sitesOf gives a changed file's sites their diffs, and returns sites for the rest
// of its text. A rename that brings code into effect is reviewed as an addition, and
// one that takes it out of effect as a deletion.
func (s *Scan) sitesOf(ctx context.Context, file *change.File, selected []*site.Site) (added []*site.Site) {
	scan, name := s.Selectors.Scan, file.Name()
	exclusion, onlyFacts := s.exclusionOf(name), file.SameContent
	if file.Renamed() {
		was, is := s.exclusionOf(file.OldPath) == "", exclusion == ""
		onlyFacts = onlyFacts && was
		switch before, after := was && change.TakesEffect(file.Before), is && change.TakesEffect(file.After); {
		case file.After != nil && (is && !was || after && !before):
			file = change.Added(file.After)
		case file.Before != nil && scan.Changes && (was && !is || before && !after):
			deleted := change.Deleted(file.Before)
			added = hunkSites(scan, deleted, nil, deleted.Removals())
		}
	}
	asked := site.Filter(selected, (*site.Site).NeedsAgent)
	var removals []change.Removal
	if file.Skip == "" {
		removals = touch(file, asked, file.Removals())
	}
	switch {
	case file.Skip != "" && !onlyFacts && scan.Includes(name) && s.mayHideCode(ctx, file):
		added = append(added, site.Unreadable(s.Head.Tree(), name, file.Skip))
	case exclusion != "":
		s.passedOver[name] = exclusion
	case file.Path == "" && file.OldSkip == selectq.Missing && scan.Changes:
		added = append(added, site.Unreadable(s.Head.Tree(), name, file.OldSkip))
	case file.Skip != "" || file.Path == "" && file.OldSkip != "":
		reason := cmp.Or(file.Skip, file.OldSkip)
		if !scan.Changes || !onlyFacts && reason != selectq.Symlink {
			s.passedOver[name] = string(reason)
		}
	case scan.Changes:
		added = append(added, hunkSites(scan, file, asked, removals)...)
	case !slices.ContainsFunc(selected, func(one *site.Site) bool { return one.Edit != nil || len(one.Exact) > 0 }):
		s.passedOver[name] = "no rule selects what changed"
	}
	return added
}

// mayHideCode reports whether a changed file that cannot be read as text may be
// code all the same: one NUL byte must not hide a bug.
func (s *Scan) mayHideCode(ctx context.Context, file *change.File) bool {
	switch file.Skip {
	case selectq.Binary, selectq.TooLarge, selectq.LFS:
	case selectq.Symlink, selectq.Submodule, source.OwnReport: // they hide code only by standing in for some
		return file.Before != nil
	default:
		return true
	}
	content, _ := s.Head.Tree().Read(file.Path) // with none, the name decides
	language := outline.Detect(file.Path, "")
	isCode := language.Source || language.Name == "config" || bytes.HasPrefix(content, []byte("#!")) || bytes.HasPrefix(content, []byte("<?php"))
	return file.Before != nil && file.Skip != selectq.LFS || s.Selectors.Scan.Changes && isCode || s.Selectors.MightMatch(ctx, s.Head.Tree(), file.Path)
}

// isLockFile knows the files that package managers write. Their hunks are huge,
// and say nothing that the manifest beside them does not.
func isLockFile(path string) bool {
	return slices.ContainsFunc([]string{".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved"},
		func(suffix string) bool { return strings.HasSuffix(path, suffix) })
}
