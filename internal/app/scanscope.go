package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/selectq"
)

// anchored gives a request a Path that is on the disk, since that finds the
// repository. Only a commit may have a path that the work tree lacks.
func (r Request) anchored() Request {
	if _, err := os.Stat(cmp.Or(r.Path, ".")); err == nil || r.Scan.Rev == "" {
		return r
	}
	absent, _ := filepath.Abs(r.Path) // with no current folder, opening fails
	asked := *r.Scan
	asked.Paths, r.Scan = asked.places(absent), &asked
	for r.Path = absent; r.Path != filepath.Dir(r.Path); r.Path = filepath.Dir(r.Path) {
		if _, err := os.Stat(r.Path); err == nil {
			break
		}
	}
	return r
}

// AroundPaths moves Path up to the folder that holds all the paths, where there is
// no git to say what the root is. It goes no higher than top; "" is the current folder.
func (r Request) AroundPaths(top string) Request {
	if len(r.Scan.Paths) < 2 {
		return r
	}
	repo, err := selectq.Open(cmp.Or(r.Path, "."), selectq.Options{})
	if err != nil {
		return r // opening the workspace says why
	}
	defer repo.Close()
	here, err := os.Getwd()
	if err != nil || repo.GitDir() != "" {
		return r
	}
	within := func(folder, path string) bool {
		rel, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(rel)
	}
	asked, folder := *r.Scan, Absolute(here, r.Path)
	asked.Paths = asked.places(folder)
	for ; within(Absolute(here, top), folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if !slices.ContainsFunc(asked.Paths, func(path string) bool { return !within(folder, path) }) {
			r.Path, r.Scan = folder, &asked
			break
		}
	}
	return r
}

// places are the folders and files to scan, given the request's Path.
func (r ScanRequest) places(from string) []string {
	if len(r.Paths) == 0 {
		return []string{from}
	}
	places := make([]string, len(r.Paths))
	for i, path := range r.Paths {
		places[i] = Absolute(from, path)
	}
	return places
}

// narrow reads the paths, rules and globs into one spelling, so that the same
// scan has the same scope however it was typed.
func (s *scanJob) narrow(request ScanRequest) error {
	var paths []string
	for _, place := range request.places(s.request.Path) {
		path, err := s.Repo.Rel(place)
		if err != nil {
			return err
		}
		holds := func(tree *source.Tree) bool {
			return tree != nil && slices.ContainsFunc(tree.Files(), func(file selectq.File) bool { return report.IsUnder(file.Path, path) })
		}
		if _, err := os.Stat(cmp.Or(place, ".")); err != nil && !holds(s.Head) && !holds(s.options.Base) {
			return fmt.Errorf("there is nothing at %s", place)
		}
		paths = append(paths, path)
	}
	paths = sortedSet(paths)
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(folder string) bool { return folder != path && report.IsUnder(path, folder) })
	})
	if len(paths) == 1 {
		s.options.Path = paths[0]
	} else {
		s.options.Paths = paths
	}
	s.options.Rules, s.options.Exclude = sortedSet(request.Rules), sortedSet(request.Exclude)
	if _, err := selectq.CompileGlobs(request.Exclude...); err != nil {
		return fmt.Errorf("--exclude: %w", err)
	}
	return nil
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
