package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"canvass/scan/report"
	"canvass/scan/selector"
	"canvass/shard/outline"
)

// shares adds up the source that was in play, by language and by top folder.
type shares struct {
	work               *work
	languages, folders report.Tally
	skipped            []report.Place  // in path order
	hasRule            map[string]bool // by language

	// A file's sites come one after another, so its shares are looked up once.
	lastPath string
	last     []*report.Share
}

// newShares counts the source files that were not skipped.
func newShares(w *work, skipped []report.Place) *shares {
	s := &shares{work: w, languages: report.Tally{}, folders: report.Tally{}, skipped: skipped, hasRule: map[string]bool{}}
	tried := map[[2]string]bool{} // a file of each extension speaks for the rest
	for _, file := range w.files {
		for len(skipped) > 0 && skipped[0].Path < file.Path {
			skipped = skipped[1:]
		}
		language := outline.Detect(file.Path, "")
		if !language.Source || len(skipped) > 0 && skipped[0].Path == file.Path {
			continue
		}
		file.Size = w.Head.Size(file)
		s.languages.AddFile(language.Name, file.Size)
		s.folders.AddFile(s.folderOf(file.Path), file.Size)
		if kind := [2]string{language.Name, path.Ext(file.Path)}; !s.hasRule[language.Name] && !tried[kind] {
			tried[kind], s.hasRule[language.Name] = true, s.hasRuleFor(file.Path)
		}
	}
	return s
}

func (s *shares) folderOf(path string) string {
	folder, _, nested := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, s.work.Path), "/"), "/")
	if !nested {
		return "."
	}
	return folder
}

// of returns the two shares that a file counts towards, or none.
func (s *shares) of(path string) []*report.Share {
	if path == s.lastPath {
		return s.last
	}
	s.lastPath, s.last = path, nil
	_, exists := s.work.Head.Lookup(path)
	_, skipped := slices.BinarySearchFunc(s.skipped, path, func(place report.Place, path string) int { return cmp.Compare(place.Path, path) })
	if language := outline.Detect(path, ""); exists && s.work.bounds.inPlay(path) && !skipped && language.Source {
		s.last = []*report.Share{s.languages[language.Name], s.folders[s.folderOf(path)]}
		// A glob may name a folder that the file which spoke for this one is not in.
		s.hasRule[language.Name] = s.hasRule[language.Name] || s.hasRuleFor(path)
	}
	return s.last
}

// lists returns the shares, largest first.
func (s *shares) lists() (languages, folders []report.Share) {
	for name, share := range s.languages {
		share.NoRule = !s.hasRule[name]
	}
	for _, tally := range []report.Tally{s.languages, s.folders} {
		for _, share := range tally {
			share.SiteBytes = min(share.SiteBytes, share.Bytes) // two scans may select the same code
		}
	}
	return s.languages.LargestFirst(), s.folders.LargestFirst()
}

func (s *shares) hasRuleFor(path string) bool {
	return slices.ContainsFunc(s.work.selectors, func(set *selector.Set) bool { return set.HasRuleFor(path) })
}
