package rules

import (
	"slices"
	"strings"
	"sync"

	"canvass/selectq"
)

// Excluded reports whether the scan leaves a file out, and by which glob. The
// last glob that matches decides. Rules that apply Everywhere do not ask.
// It is safe to call from several goroutines.
func (s *Scan) Excluded(path string) (glob string, excluded bool) {
	if at := s.excludedBy(path); at >= 0 {
		return s.Exclude[at], true
	}
	return "", false
}

// Includes reports whether a file is not [Scan.Excluded].
func (s *Scan) Includes(path string) bool { return s.excludedBy(path) < 0 }

// ExcludedByGuess reports whether a file is left out by a built-in scan's guess at
// what its name means, and not by a glob that the scan's own authors wrote.
func (s *Scan) ExcludedByGuess(path string) bool {
	at := s.excludedBy(path)
	return at >= 0 && at < s.guesses
}

// ExcludesTests reports whether the scan leaves out the usual folder of tests, and so inline tests too.
func (s *Scan) ExcludesTests() bool { return !s.Includes("tests/integration.rs") }

// Including returns a copy of the scan that excludes none of the paths.
func (s *Scan) Including(paths map[string]bool) *Scan {
	wider := *s
	wider.included = paths
	return &wider
}

// excludedBy returns an index of Exclude, or -1.
func (s *Scan) excludedBy(path string) int {
	compiled := s.exclusions
	if compiled == nil {
		compiled = compileExclusions(s.Exclude)
	}
	last := compiled.lastMatch(path)
	if last < 0 || strings.HasPrefix(s.Exclude[last], "!") || s.included[path] {
		return -1
	}
	return last
}

// exclusions tests the globs of whole folders once for each folder, and the globs
// that end in an extension only on the files that have it.
type exclusions struct {
	ofFolders, ofAnyFile []exclusion
	byExtension          map[string][]exclusion
	byFolder             sync.Map // a folder's path to the last of ofFolders that matches
}

type exclusion struct {
	index int // in Scan.Exclude
	glob  *selectq.Globs
}

func compileExclusions(globs []string) *exclusions {
	e := &exclusions{byExtension: map[string][]exclusion{}}
	for i, glob := range slices.Backward(globs) {
		glob = strings.TrimPrefix(glob, "!")
		compiled, err := selectq.CompileGlobs(glob)
		switch extensions := extensionsOf(glob); {
		case err != nil: // Parse has refused it; in a scan made by hand it matches nothing
		case strings.HasSuffix(glob, "/**"):
			e.ofFolders = append(e.ofFolders, exclusion{i, compiled})
		case extensions == nil:
			e.ofAnyFile = append(e.ofAnyFile, exclusion{i, compiled})
		default:
			for _, extension := range extensions {
				e.byExtension[extension] = append(e.byExtension[extension], exclusion{i, compiled})
			}
		}
	}
	return e
}

// extensionsOf returns the extensions that end a glob of the form *….a or *….{a,b}, else nil.
func extensionsOf(glob string) []string {
	ending := afterLastDot(glob)
	if strings.HasPrefix(ending, "{") && strings.HasSuffix(ending, "}") {
		ending = ending[1 : len(ending)-1]
	}
	if !strings.HasPrefix(glob, "*") || strings.ContainsAny(ending, `*?[]{}\/`) {
		return nil
	}
	return strings.Split(ending, ",")
}

func afterLastDot(text string) string {
	return text[strings.LastIndexByte(text, '.')+1:]
}

func (e *exclusions) lastMatch(path string) int {
	folder := path[:strings.LastIndexByte(path, '/')+1]
	last, known := e.byFolder.Load(folder)
	if !known {
		last = firstMatch(e.ofFolders, path)
		e.byFolder.Store(folder, last)
	}
	return max(last.(int), firstMatch(e.ofAnyFile, path), firstMatch(e.byExtension[afterLastDot(path)], path))
}

func firstMatch(list []exclusion, path string) int {
	for _, e := range list {
		if e.glob.Match(path) {
			return e.index
		}
	}
	return -1
}
