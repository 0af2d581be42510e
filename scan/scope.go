package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/prompt"
	"canvass/scan/report"
	"canvass/selectq"
)

func (o *Options) scope() report.Scope {
	return report.Scope{Path: o.Path, Paths: o.Paths, Rules: o.Rules, Exclude: o.Exclude, Rev: string(o.Rev), Base: string(o.BaseCommit), Part: o.Part.String()}
}

// governing is the tree that says how to review, so that a change cannot steer its own.
func (o *Options) governing() *source.Tree { return cmp.Or(o.Base, o.Head) }

// bounds are the files that a scan was asked to look at.
type bounds struct {
	paths    []string
	excluded *selectq.Globs // nil for none
}

func boundsOf(scope report.Scope) (b bounds, err error) {
	if b.paths = scope.Paths; len(b.paths) == 0 {
		b.paths = []string{scope.Path}
	}
	if len(scope.Exclude) > 0 {
		b.excluded, err = selectq.CompileGlobs(scope.Exclude...)
	}
	return b, err
}

// whyOutside is "" for a path within the bounds.
func (b bounds) whyOutside(path string) string {
	switch {
	case !slices.ContainsFunc(b.paths, func(folder string) bool { return report.IsUnder(path, folder) }):
		return "outside the path that was scanned"
	case b.excluded != nil && b.excluded.Match(path):
		return "excluded by --exclude"
	}
	return ""
}

// findFiles lists the files in play. A path that holds none is a mistake, unless a change has deleted them.
func (s *subject) findFiles() (err error) {
	if s.bounds, err = boundsOf(s.scope()); err != nil {
		return fmt.Errorf("--exclude: %w", err)
	}
	s.files = s.bounds.filter(s.Head.Files())
	for _, glob := range s.Exclude {
		one, _ := selectq.CompileGlobs(glob) // they all compiled
		matches := func(file selectq.File) bool { return one.Match(file.Path) }
		if !slices.ContainsFunc(s.Head.Files(), matches) && !slices.ContainsFunc(s.governing().Files(), matches) {
			s.remarks = append(s.remarks, fmt.Sprintf("--exclude %q matches no file. Write a glob from the repository's root, such as docs/** or *.js.", glob))
		}
	}
	if s.Base != nil {
		return nil
	}
	for _, path := range s.bounds.paths {
		if path != "" && !slices.ContainsFunc(s.Head.Files(), func(file selectq.File) bool { return report.IsUnder(file.Path, path) }) {
			return fmt.Errorf("there is nothing to scan in %s: it is empty, or git ignores it", path)
		}
	}
	if len(s.files) == 0 && len(s.Exclude) > 0 {
		return fmt.Errorf("there is nothing to scan: --exclude %s leaves no file", strings.Join(s.Exclude, ", "))
	}
	return nil
}

// inPlay reports whether a file may hold sites.
func (b bounds) inPlay(path string) bool {
	return b.whyOutside(path) == "" && !slices.Contains(prompt.TriageFiles, path)
}

func (b bounds) filter(files []selectq.File) []selectq.File {
	outOfPlay := func(file selectq.File) bool { return !b.inPlay(file.Path) }
	if !slices.ContainsFunc(files, outOfPlay) {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), outOfPlay)
}
