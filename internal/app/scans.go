package app

// This file finds the scans and the lessons of a run.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"canvass/internal/userdir"
	"canvass/internal/words"
	"canvass/runtime/source"
	"canvass/scan/lesson"
	"canvass/scan/rules"
)

// ScanFrom is a scan's name as it is, or its file's path as seen from dir.
func ScanFrom(dir, name string) string {
	if rules.IsFile(name) {
		return Absolute(dir, name)
	}
	return name
}

// sharedScans is where the scans are that serve many repositories: the policy, or else the user's config folder.
func (l layers) sharedScans() rules.Source {
	if l.policy != nil {
		return l.policy.scans()
	}
	dir, _ := userdir.Config(scansFolder) // the config file beside it has been looked for
	return rules.Source{Read: os.ReadFile, Dir: filepath.ToSlash(dir)}
}

// sources are where a scan's name is looked up.
func (l layers) sources(repo rules.Files) rules.Sources {
	return rules.Sources{rules.InRepo(repo), l.sharedScans()}
}

// loadScans loads the scans of the strongest layer that names any. Those that the
// repository names do not take the place of a policy's, and are run besides.
func (s *scanJob) loadScans(governing *source.Tree) error {
	l := s.settings
	names, byRepo := []string{DefaultScan}, false
	switch {
	case len(l.given.Scans) > 0:
		names = l.given.Scans
	case l.policy != nil:
		return s.loadPolicyScans(governing)
	case len(l.repo.Scans) > 0:
		names, byRepo = l.repo.Scans, true
	case len(l.user.Scans) > 0:
		names = l.user.Scans
	}
	for _, name := range names {
		loaded, err := s.loadScan(name, governing, byRepo)
		if err != nil {
			return err
		}
		s.options.Scans = append(s.options.Scans, loaded)
	}
	return nil
}

func (s *scanJob) loadPolicyScans(governing *source.Tree) error {
	p := s.settings.policy
	for _, name := range p.Scans {
		loaded, err := p.load(name)
		if err != nil {
			return fmt.Errorf("in the policy %s: %w", p.dir, err)
		}
		s.warnOfOwn(name, governing)
		s.options.Scans = append(s.options.Scans, loaded)
	}
	for _, name := range s.settings.repo.Scans {
		if slices.Contains(p.Scans, name) {
			continue
		}
		loaded, err := s.loadScan(name, governing, true)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.options.Scans, func(other *rules.Scan) bool { return other.Name == loaded.Name }) {
			s.warn("the repository's scan %s is passed over, since one named %q runs already; give it a name of its own", name, loaded.Name)
		} else {
			s.options.Scans = append(s.options.Scans, loaded)
		}
	}
	return nil
}

// warnOfOwn tells of a repository's scan that would have stood in for the policy's.
func (s *scanJob) warnOfOwn(name string, governing *source.Tree) {
	for _, file := range []string{rules.Folder + "/" + name + ".yaml", rules.Folder + "/" + name + ".yml"} {
		if _, ok := governing.Lookup(file); ok {
			s.warn("%s is passed over for the policy's scan; to run it too, rename it and list it under \"scans\" in %s", file, repoConfig)
		}
	}
}

// loadScan finds a scan by name, or reads it from a file. A file that the
// repository's own settings name must be one of its files.
func (s *scanJob) loadScan(name string, governing *source.Tree, byRepo bool) (*rules.Scan, error) {
	sources, p := s.settings.sources(governing.Read), s.settings.policy
	if rules.IsFile(name) {
		if !byRepo && p != nil {
			sources = rules.Sources{{Read: os.ReadFile}, p.scans()}
		} else if !byRepo {
			sources = append(rules.Sources{{Read: os.ReadFile}}, sources...)
		}
		return parseScan(sources, name)
	}
	if p != nil && !byRepo {
		if loaded, err := p.load(name); !errors.Is(err, rules.ErrUnknownScan) {
			s.warnOfOwn(name, governing)
			return loaded, err
		}
	}
	loaded, err := sources.Load(name)
	if err != nil && s.options.Base != nil { // or the change that adds or mends it could never pass
		if !errors.Is(err, rules.ErrUnknownScan) {
			s.warn("the base's scan was passed over for the change's own: %v", err)
		}
		return s.settings.sources(s.Head.Read).Load(name)
	}
	return loaded, err
}

// parseScan reads a file of the first source.
func parseScan(sources rules.Sources, file string) (*rules.Scan, error) {
	data, err := sources[0].Read(file)
	if err != nil {
		return nil, fmt.Errorf("the scan %s cannot be read: %w", file, err)
	}
	return sources.Parse(file, data)
}

// readLessons gathers the lessons of the policy, or else the user's, and those of the repository.
func (s *scanJob) readLessons(governing *source.Tree) (err error) {
	p := s.settings.policy
	if p != nil {
		s.options.Lessons = p.lessons
	} else {
		file, _ := userdir.Config(lesson.FileName) // the config file beside it has been looked for
		if s.options.Lessons, err = lesson.Read(file, os.ReadFile); err != nil {
			return err
		}
	}
	if !p.allows(ownLessons) {
		if _, ok := s.Head.Lookup(lesson.Path); ok {
			s.warn("%s is passed over: the policy does not allow lessons", lesson.Path)
		}
		return nil
	}
	own, err := lesson.Read(lesson.Path, governing.Read)
	s.options.Lessons = slices.Concat(s.options.Lessons, own)
	if s.options.Base == nil {
		return err
	} else if err != nil { // or the change that mends it could never pass
		s.warn("the base's lessons were passed over: %v", err)
	}
	proposed, err := lesson.Read(lesson.Path, s.Head.Read)
	if added := slices.DeleteFunc(proposed, func(l lesson.Lesson) bool { return slices.ContainsFunc(own, l.Same) }); len(added) > 0 {
		s.options.Notices = append(s.options.Notices, fmt.Sprintf("This change adds %s to %s, to apply once it is merged.", words.Count(len(added), "lesson"), lesson.Path))
	}
	return err
}

func (w *Workspace) warn(format string, args ...any) {
	w.Warnings = append(w.Warnings, fmt.Sprintf(format, args...))
}
