package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"canvass/internal/userdir"
	"canvass/internal/words"
	"canvass/runtime/source"
	"canvass/scan/lesson"
	"canvass/scan/profile"
	"canvass/scan/rules"
)

// scanFiles finds the scans, the lessons and the profile of a run.
type scanFiles struct {
	settings layers
	warn     func(format string, args ...any)

	// With a base, what governs the review is read there, so that a change cannot
	// switch off its own. Otherwise the two are the same tree.
	governing, head *source.Tree
}

func (s scanFiles) fromBase() bool { return s.governing != s.head }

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
func (s scanFiles) loadScans() (scans []*rules.Scan, _ error) {
	l := s.settings
	names, byRepo := []string{DefaultScan}, false
	switch {
	case len(l.given.Scans) > 0:
		names = l.given.Scans
	case l.policy != nil:
		return s.loadPolicyScans()
	case len(l.repo.Scans) > 0:
		names, byRepo = l.repo.Scans, true
	case len(l.user.Scans) > 0:
		names = l.user.Scans
	}
	for _, name := range names {
		loaded, err := s.loadScan(name, byRepo)
		if err != nil {
			return nil, err
		}
		scans = append(scans, loaded)
	}
	return scans, nil
}

func (s scanFiles) loadPolicyScans() (scans []*rules.Scan, _ error) {
	p := s.settings.policy
	for _, name := range p.Scans {
		loaded, err := p.load(name)
		if err != nil {
			return nil, fmt.Errorf("in the policy %s: %w", p.dir, err)
		}
		s.warnOfOwn(name)
		scans = append(scans, loaded)
	}
	for _, name := range s.settings.repo.Scans {
		if slices.Contains(p.Scans, name) {
			continue
		}
		loaded, err := s.loadScan(name, true)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(scans, func(other *rules.Scan) bool { return other.Name == loaded.Name }) {
			s.warn("the repository's scan %s is passed over, since one named %q runs already; give it a name of its own", name, loaded.Name)
		} else {
			scans = append(scans, loaded)
		}
	}
	return scans, nil
}

// warnOfOwn tells of a repository's scan that would have stood in for the policy's.
func (s scanFiles) warnOfOwn(name string) {
	for _, file := range []string{rules.Folder + "/" + name + ".yaml", rules.Folder + "/" + name + ".yml"} {
		if _, ok := s.governing.Lookup(file); ok {
			s.warn("%s is passed over for the policy's scan; to run it too, rename it and list it under \"scans\" in %s", file, repoConfig)
		}
	}
}

// loadScan finds a scan by name, or reads it from a file. A file that the
// repository's own settings name must be one of its files.
func (s scanFiles) loadScan(name string, byRepo bool) (*rules.Scan, error) {
	sources, p := s.settings.sources(s.governing.Read), s.settings.policy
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
			s.warnOfOwn(name)
			return loaded, err
		}
	}
	loaded, err := sources.Load(name)
	if err != nil && s.fromBase() { // or the change that adds or mends it could never pass
		if !errors.Is(err, rules.ErrUnknownScan) {
			s.warn("the base's scan was passed over for the change's own: %v", err)
		}
		return s.settings.sources(s.head.Read).Load(name)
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
func (s scanFiles) readLessons() (lessons lesson.List, notices []string, err error) {
	p := s.settings.policy
	if p != nil {
		lessons = p.lessons
	} else {
		file, _ := userdir.Config(lesson.FileName) // the config file beside it has been looked for
		if lessons, err = lesson.Read(file, os.ReadFile); err != nil {
			return nil, nil, err
		}
	}
	if !p.allows(ownLessons) {
		if _, ok := s.head.Lookup(lesson.Path); ok {
			s.warn("%s is passed over: the policy does not allow lessons", lesson.Path)
		}
		return lessons, nil, nil
	}
	own, err := lesson.Read(lesson.Path, s.governing.Read)
	lessons = slices.Concat(lessons, own)
	if !s.fromBase() {
		return lessons, nil, err
	} else if err != nil { // or the change that mends it could never pass
		s.warn("the base's lessons were passed over: %v", err)
	}
	proposed, err := lesson.Read(lesson.Path, s.head.Read)
	if added := slices.DeleteFunc(proposed, func(l lesson.Lesson) bool { return slices.ContainsFunc(own, l.Same) }); len(added) > 0 {
		notices = append(notices, fmt.Sprintf("This change adds %s to %s, to apply once it is merged.", words.Count(len(added), "lesson"), lesson.Path))
	}
	return lessons, notices, err
}

// readProfile returns the committed profile, or nil.
func (s scanFiles) readProfile() (committed *profile.Profile, err error) {
	data, err := s.governing.Read(rules.ProfilePath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if !s.settings.policy.allows(ownProfile) {
		s.warn("%s is passed over: the policy does not allow a committed profile", rules.ProfilePath)
		return nil, nil
	} else if err == nil {
		committed, err = profile.Parse(rules.ProfilePath, data)
	}
	if err != nil && s.fromBase() { // or the change that mends it could never pass
		s.warn("the base's profile was passed over: %v", err)
		return nil, nil
	}
	return committed, err
}
