package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/scan/change"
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
// diffs, and makes sites of the changed code that no selector matched.
func (p *Plan) addChange(ctx context.Context, w *sweep) error {
	w.oldPath = p.change.OldPath
	if err := p.selectAtBase(ctx, w); err != nil {
		return err
	}
	w.reviews = w.reviewer.reviews(w.sites)
	asked := map[string][]*site{}
	for _, s := range w.sites {
		if len(s.Asks) > 0 && p.change.File(s.Path) != nil {
			asked[s.Path] = append(asked[s.Path], s)
		}
	}
	var hunks []*site
	for _, file := range p.change.Files {
		_, excluded := w.scan.Excluded(file.Name())
		if !p.isInPlay(file.Name()) {
			continue
		}
		if file.Skip != "" {
			if !excluded && w.mayHideCode(ctx, file) {
				w.cannotReview(file.Path, file.Skip)
			}
			continue
		}
		removals := touch(file, asked[file.Path], file.Removals())
		if w.scan.Changes && !excluded && !isLockFile(file.Name()) {
			hunks = append(hunks, w.hunkSites(file, asked[file.Path], removals)...)
		}
	}
	w.sites = append(w.sites, hunks...)
	w.reviews = append(w.reviews, w.reviewer.reviews(hunks)...)
	return nil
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
	w.baseReviewer = newReviewer(p.run, w.scan, p.base)
	w.baseReviewer.atBase = true
	w.baseReviews = w.baseReviewer.reviews(w.baseSites)
	return err
}

// mayHideCode reports whether a changed file that cannot be read as text may be
// code all the same: one NUL byte must not hide a bug.
func (w *sweep) mayHideCode(ctx context.Context, file *change.File) bool {
	switch file.Skip {
	case selectq.Binary, selectq.TooLarge, selectq.LFS:
	case selectq.UTF16, selectq.Unreadable:
		return true
	default: // a symlink or a submodule, which hides code only by standing in for some
		return file.Before != nil
	}
	if file.Before != nil && file.Skip != selectq.LFS || w.scan.Changes && outline.Detect(file.Path, "").Source {
		return true
	}
	query := selectq.Query{Binary: true, Only: func(path string) bool { return path == file.Path }}
	for _, by := range w.selectors.greps {
		query.Patterns = append(query.Patterns, by.pattern)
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
