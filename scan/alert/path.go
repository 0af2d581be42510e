package alert

// This file finds the snapshot's files that a run's URIs mean. It only ever looks
// paths up in the snapshot, so no URI can lead out of it.

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
)

const (
	maxBases     = 10 // in a chain, which may be a cycle
	maxPathBytes = 4096
)

var (
	scheme     = lazy.Regexp(`^[A-Za-z][\w+.-]+://`)
	fileScheme = lazy.Regexp(`(?i)^file:(//(localhost)?)?`)
	drive      = lazy.Regexp(`^/?([A-Za-z]:/)`)
)

// paths resolves the files of one run.
type paths struct {
	run *sarifRun
	placer

	// root is the repository's folder on the machine that ran the scanner, and from is
	// the folder of the repository that it ran in. Each ends in a slash, or is "" if it is not known.
	root, from string

	byName map[string][]string // the snapshot's paths, by their last element
	known  map[fileRef][]string
}

// newPaths takes for each folder the one that explains the most of the run's paths. So a
// dependency's util.py is not taken for the repository's. Here is the root on this machine:
// any path under it settles the root, even that of a file which git ignores.
func newPaths(run *sarifRun, tree *source.Tree, here string, byName map[string][]string) *paths {
	p := &paths{run: run, placer: placer{tree: tree}, byName: byName, known: map[fileRef][]string{}}
	here = strings.TrimSuffix(clean(filepath.ToSlash(here)), "/") + "/"
	roots, folders := map[string]int{}, map[string]int{}
	names := p.names()
	ranHere := slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, here) })
	relative := slices.DeleteFunc(names, func(name string) bool {
		for at := 0; path.IsAbs(name) && at < min(len(name), maxPathBytes); at++ {
			if name[at] == '/' && p.exact(name[at+1:]) != nil {
				roots[name[:at+1]]++
			}
		}
		return path.IsAbs(name)
	})
	p.root = here
	if !ranHere && len(roots) > 0 {
		p.root = leaders(roots)[0]
	}
	if 2*len(slices.DeleteFunc(slices.Clone(relative), func(name string) bool { return p.exact(name) == nil })) > len(relative) {
		p.from = "./"
		return p
	}
	for _, name := range relative {
		for _, file := range p.endingIn(name) {
			folders[cmp.Or(strings.TrimSuffix(file, name), "./")]++
		}
	}
	// SpotBugs gives paths from the source folder of each module, so no one may explain most.
	if best := leaders(folders); len(best) == 1 && 2*folders[best[0]] > len(relative) {
		p.from = best[0]
	}
	return p
}

// names lists the paths of the run's results and errors, each once.
func (p *paths) names() (names []string) {
	seen := map[fileRef]bool{}
	add := func(ref fileRef) {
		if !seen[ref] {
			seen[ref], names = true, append(names, p.name(ref))
		}
	}
	for _, r := range p.run.Results {
		add(r.at.file.Value())
	}
	for _, ref := range p.run.troubles() {
		add(ref)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// leaders returns the folders with the most votes, the shortest first.
func leaders(votes map[string]int) []string {
	all := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return cmp.Or(votes[b]-votes[a], len(a)-len(b), cmp.Compare(a, b)) })
	return slices.DeleteFunc(slices.Clone(all), func(folder string) bool { return votes[folder] < votes[all[0]] })
}

// name is the path that the run gives a file. A base that the
// run does not define is taken for the root.
func (p *paths) name(ref fileRef) string {
	at := artifactLocation{URI: ref.uri, URIBaseID: ref.base}
	if ref.uri == "" && ref.index >= 0 && ref.index < len(p.run.Artifacts) {
		at = p.run.Artifacts[ref.index].Location
	}
	name := clean(at.URI)
	for i := 0; i < maxBases && name != "" && !path.IsAbs(name) && !scheme().MatchString(name); i++ {
		if at = p.run.Bases[at.URIBaseID]; at.URI == "" {
			break
		}
		name = path.Join(clean(at.URI), name)
	}
	return name
}

// clean spells a URI or a path of any system with slashes, and decodes it.
func clean(uri string) string {
	if uri = fileScheme().ReplaceAllString(uri, ""); uri == "" || scheme().MatchString(uri) {
		return uri
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	return path.Clean(drive().ReplaceAllString(strings.ReplaceAll(uri, `\`, "/"), "/$1"))
}

func (p *paths) exact(name string) []string {
	if _, ok := p.tree.Lookup(name); !ok {
		return nil
	}
	return []string{name}
}

// endingIn lists the files that a relative path would mean in some folder, the root's first.
func (p *paths) endingIn(name string) []string {
	return append(p.exact(name), slices.DeleteFunc(slices.Clone(p.byName[path.Base(name)]), func(file string) bool { return !strings.HasSuffix(file, "/"+name) })...)
}

// candidates lists the files that a reference may mean. There may be several if the
// folder that the scanner ran in is not known.
func (p *paths) candidates(ref fileRef) []string {
	files, known := p.known[ref]
	if known {
		return files
	}
	name := p.name(ref)
	switch {
	case path.IsAbs(name):
		files = p.exact(strings.TrimPrefix(name, p.root))
	case p.from != "":
		files = p.exact(path.Join(p.from, name))
	default:
		files = p.endingIn(name)
	}
	if len(files) == 0 { // some tools do not encode a percent sign
		files = p.exact(ref.uri)
	}
	p.known[ref] = files
	return files
}
