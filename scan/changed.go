package scan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/secret"
	"canvass/selectq"
	"canvass/shard/outline"
)

func (p *Plan) openChange(ctx context.Context) (err error) {
	p.base = newSide(p.options.Base)
	if p.change, err = change.Between(ctx, p.base.tree, p.head.tree); err != nil {
		return err
	}
	if p.settled, err = p.readDecisions(p.base.tree); err != nil { // or the change that mends the file could never pass
		p.remarks = append(p.remarks, fmt.Sprintf("The base's dismissals were passed over: %v", err))
	}
	return nil
}

// addChange shards a sweep as a full scan would, gives the touched sites their
// diffs, and makes sites of what else changed.
func (p *Plan) addChange(ctx context.Context, w *sweep) error {
	w.oldPath, w.passedOver = p.change.OldPath, map[string]string{}
	inPlay := slices.DeleteFunc(slices.Clone(p.change.Files), func(f *change.File) bool { return !p.isInPlay(f.Name()) })
	if err := w.liftExclusions(ctx, inPlay); err != nil {
		return err
	}
	if err := p.selectAtBase(ctx, w); err != nil {
		return err
	}
	w.reviews = w.shardLiftedApart(w.reviewer, w.sites)
	selected := map[string][]*site{}
	for _, s := range w.sites {
		if p.change.File(s.Path) != nil {
			selected[s.Path] = append(selected[s.Path], s)
		}
	}
	var hunks []*site
	for _, file := range inPlay {
		hunks = append(hunks, w.addFile(ctx, file, selected[file.Path])...)
	}
	if w.scan.Changes {
		covers := func(path string) bool { return path != "" && p.isInPlay(path) && w.exclusionOf(path) == "" }
		hunks = append(hunks, w.factSites(slices.DeleteFunc(slices.Clone(p.change.Files), func(f *change.File) bool { return !covers(f.Path) && !covers(f.OldPath) }))...)
	}
	w.sites = append(w.sites, hunks...)
	w.reviews = append(w.reviews, w.reviewer.reviews(hunks)...)
	return nil
}

// exclusionOf says why a file's hunks are not reviewed, or "" if they are.
func (w *sweep) exclusionOf(path string) string {
	if glob, excluded := w.selectors.scan.Excluded(path); excluded {
		return "excluded by " + glob
	}
	if isLockFile(path) {
		return "a lock file"
	}
	return ""
}

// addFile gives a changed file's sites their diffs, and returns sites for the rest
// of its text. A rename that brings code into effect is reviewed as an addition, and
// one that takes it out of effect as a deletion.
func (w *sweep) addFile(ctx context.Context, file *change.File, selected []*site) (hunks []*site) {
	name, exclusion := file.Name(), w.exclusionOf(file.Name())
	onlyFacts := file.SameContent
	if file.Renamed() {
		was, is := w.exclusionOf(file.OldPath) == "", exclusion == ""
		onlyFacts = onlyFacts && was
		switch before, after := was && change.TakesEffect(file.Before), is && change.TakesEffect(file.After); {
		case file.After != nil && (is && !was || after && !before):
			file = change.Added(file.After)
		case file.Before != nil && w.scan.Changes && (was && !is || before && !after):
			deleted := change.Deleted(file.Before)
			hunks = w.hunkSites(deleted, nil, deleted.Removals())
		}
	}
	asked := slices.DeleteFunc(slices.Clone(selected), func(s *site) bool { return len(s.Asks) == 0 })
	var removals []change.Removal
	if file.Skip == "" {
		removals = touch(file, asked, file.Removals())
	}
	_, excluded := w.selectors.scan.Excluded(name)
	switch {
	case file.Skip != "" && !onlyFacts && !excluded && w.mayHideCode(ctx, file):
		w.cannotReview(name, file.Skip)
	case exclusion != "":
		w.passedOver[name] = exclusion
	case file.Path == "" && file.OldSkip == selectq.Missing && w.scan.Changes:
		w.cannotReview(name, file.OldSkip)
	case file.Skip != "" || file.Path == "" && file.OldSkip != "":
		reason := cmp.Or(file.Skip, file.OldSkip)
		if !w.scan.Changes || !onlyFacts && reason != selectq.Symlink {
			w.passedOver[name] = string(reason)
		}
	case w.scan.Changes:
		hunks = append(hunks, w.hunkSites(file, asked, removals)...)
	case !slices.ContainsFunc(selected, func(s *site) bool { return s.edit != nil || len(s.Exact) > 0 }):
		w.passedOver[name] = "no rule selects what changed"
	}
	return hunks
}

// selectAtBase finds the base's sites. Only the changed files need reading.
func (p *Plan) selectAtBase(ctx context.Context, w *sweep) error {
	for _, s := range w.sites {
		if p.change.File(s.Path) == nil {
			w.baseSites = append(w.baseSites, s)
		}
	}
	var files []selectq.File
	for _, changed := range p.change.Files {
		if file, ok := p.base.tree.Lookup(changed.OldPath); ok && (p.isInPlay(changed.OldPath) || p.isInPlay(changed.Name())) {
			files = append(files, file)
		}
	}
	selections, err := w.selectors.run(ctx, p.base.tree, files)
	for _, selected := range selections {
		for _, s := range selected.Sites {
			w.baseSites = append(w.baseSites, &s)
		}
	}
	w.baseReviewer = newReviewer(p.run, w.scan, p.base, w.notes)
	w.baseReviewer.atBase = true
	w.baseReviews = w.shardLiftedApart(w.baseReviewer, w.baseSites)
	return err
}

// mayHideCode reports whether a changed file that cannot be read as text may be
// code all the same: one NUL byte must not hide a bug.
func (w *sweep) mayHideCode(ctx context.Context, file *change.File) bool {
	switch file.Skip {
	case selectq.Binary, selectq.TooLarge, selectq.LFS:
	case selectq.Symlink, selectq.Submodule, source.OwnReport: // they hide code only by standing in for some
		return file.Before != nil
	default:
		return true
	}
	content, _ := w.side.tree.Read(file.Path) // with none, the name decides
	language := outline.Detect(file.Path, "")
	isCode := language.Source || language.Name == "config" || bytes.HasPrefix(content, []byte("#!")) || bytes.HasPrefix(content, []byte("<?php"))
	if file.Before != nil && file.Skip != selectq.LFS || w.scan.Changes && isCode {
		return true
	}
	query := selectq.Query{Binary: true, Only: func(path string) bool { return path == file.Path }}
	for _, by := range w.selectors.greps {
		if !secret.IsVague(by.secret) {
			query.Patterns = append(query.Patterns, by.pattern)
		}
	}
	for found, err := range w.side.tree.Grep(ctx, query) {
		// A file too large to search may match, so it counts as a match.
		if err != nil || len(found.Hits) > 0 || found.Skip == selectq.TooLarge {
			return true
		}
	}
	return slices.ContainsFunc(w.selectors.files, func(by selector) bool { return by.pattern.Globs.Match(file.Path) })
}

// isLockFile knows the files that package managers write. Their hunks are huge,
// and say nothing that the manifest beside them does not.
func isLockFile(path string) bool {
	return slices.ContainsFunc([]string{".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved"},
		func(suffix string) bool { return strings.HasSuffix(path, suffix) })
}
