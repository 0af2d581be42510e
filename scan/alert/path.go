package alert

// This file finds the snapshot's files that a run's URIs mean. It only ever looks
// paths up in the snapshot, so no URI can lead out of it.

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"canvass/runtime/source"
)

const maxBases = 10 // in a chain, which may be a cycle

var (
	scheme     = lazyRegexp(`^[A-Za-z][\w+.-]+://`)
	fileScheme = lazyRegexp(`(?i)^file:(//(localhost)?)?`)
	drive      = lazyRegexp(`^/?([A-Za-z]:/)`)
)

// paths resolves the files of one run.
type paths struct {
	run  *sarifRun
	tree *source.Tree

	// root is the repository's folder on the machine that ran the scanner, or "".
	// Rooted says that most relative paths start from there too.
	root   string
	rooted bool

	byName map[string][]string // the snapshot's paths, by their last element
	known  map[fileRef][]string
}

// newPaths takes for the root the folder here, if any path is under that, and otherwise
// the one that explains the most paths. So a dependency's util.py is not taken for the repository's.
func newPaths(run *sarifRun, tree *source.Tree, here string, byName map[string][]string) *paths {
	p := &paths{run: run, tree: tree, byName: byName, known: map[fileRef][]string{}}
	here = strings.TrimSuffix(clean(filepath.ToSlash(here)), "/") + "/"
	seen, votes, balance := map[fileRef]bool{}, map[string]int{}, 0
	for _, r := range run.Results {
		ref := r.at.file.Value()
		if seen[ref] {
			continue
		}
		seen[ref] = true
		switch name := p.name(ref); {
		case strings.HasPrefix(name, here):
			p.root = here
		case path.IsAbs(name):
			for at := range min(len(name), maxPathBytes) {
				if name[at] == '/' && p.exact(name[at+1:]) != nil {
					votes[name[:at+1]]++
				}
			}
		case p.exact(name) != nil:
			balance++
		case name != "":
			balance--
		}
	}
	for root, count := range votes {
		if p.root != here && cmp.Or(count-votes[p.root], len(p.root)-len(root), cmp.Compare(p.root, root)) > 0 {
			p.root = root
		}
	}
	p.rooted = balance > 0
	return p
}

const maxPathBytes = 4096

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

// candidates lists the files that a reference may mean. There may be several if the
// scanner ran in a subfolder, whose name it left out.
func (p *paths) candidates(ref fileRef) []string {
	files, known := p.known[ref]
	if known {
		return files
	}
	name := p.name(ref)
	switch {
	case path.IsAbs(name):
		files = p.exact(strings.TrimPrefix(name, p.root))
	case p.rooted:
		files = p.exact(name)
	default:
		files = slices.DeleteFunc(slices.Clone(p.byName[path.Base(name)]), func(file string) bool { return !strings.HasSuffix(file, "/"+name) })
		files = append(p.exact(name), files...)
	}
	if files == nil { // some tools do not encode a percent sign
		files = p.exact(ref.uri)
	}
	p.known[ref] = files
	return files
}
