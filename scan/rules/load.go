package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

// Folder is where a repository keeps its scans.
const Folder = ".canvass/scans"

// maxChain ends a cycle whose files have ever new paths, through a symlink.
const maxChain = 32

// ErrUnknownScan means that a name is neither in a source nor built in.
var ErrUnknownScan = errors.New("unknown scan")

// Files reads a repository's file by its slash path, and returns [fs.ErrNotExist]
// if there is none. A nil Files is a repository with no scans.
type Files func(path string) ([]byte, error)

// Source is a place that holds scans by name.
type Source struct {
	Read Files
	Dir  string // the folder of its scans, as a path for Read

	// Confined keeps its scans from extending a file that is not below Read's own folder.
	Confined bool
}

// InRepo is a repository as a source.
func InRepo(repo Files) Source { return Source{Read: repo, Dir: Folder, Confined: true} }

// Sources are searched in order, and then the built-in scans. A scan can extend only
// what is in its own source or a later one, so an earlier one cannot alter it.
type Sources []Source

// Load returns the first scan of that name.
func (s Sources) Load(name string) (*Scan, error) { return ready(loader{sources: s}.load(name)) }

// Parse reads a scan from YAML or JSON, validates it and resolves what it extends. The
// file is a path of the first source, and names a scan that has no name of its own.
func (s Sources) Parse(file string, data []byte) (*Scan, error) {
	return ready(loader{sources: s, chain: []string{file}}.parse(file, data))
}

// Load is [Sources.Load] for a repository alone.
func Load(name string, repo Files) (*Scan, error) { return Sources{InRepo(repo)}.Load(name) }

// Parse is [Sources.Parse] for a repository alone.
func Parse(file string, data []byte, repo Files) (*Scan, error) {
	return Sources{InRepo(repo)}.Parse(file, data)
}

// IsFile reports whether a scan is named by the path of its file.
func IsFile(name string) bool {
	return strings.ContainsAny(name, `/\`) || slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

func ready(s *Scan, err error) (*Scan, error) {
	if err != nil {
		return nil, err
	}
	s.exclusions = compileExclusions(s.Exclude)
	return s, nil
}

type loader struct {
	sources Sources
	chain   []string // the files that wait for this one, outermost first
}

func (l loader) load(name string) (*Scan, error) {
	for ; len(l.sources) > 0 && IsID(name); l.sources = l.sources[1:] {
		for _, extension := range []string{".yaml", ".yml"} {
			if from := l.sources[0]; from.Dir != "" {
				if s, err := l.open(path.Join(from.Dir, name+extension)); !errors.Is(err, fs.ErrNotExist) {
					return s, err
				}
			}
		}
	}
	return loadBuiltin(name)
}

// open loads a file of the first source.
func (l loader) open(file string) (*Scan, error) {
	if l.sources[0].Read == nil {
		return nil, fmt.Errorf("read %s: %w", file, fs.ErrNotExist)
	}
	data, err := l.sources[0].Read(file)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	if slices.Contains(l.chain, file) || len(l.chain) > maxChain {
		var names []string
		for _, link := range append(l.chain, file) {
			names = append(names, stemOf(link))
		}
		return nil, fmt.Errorf("scans extend each other in a cycle: %s", strings.Join(names, " extends "))
	}
	l.chain = append(l.chain, file)
	return l.parse(file, data)
}

func stemOf(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

func (l loader) parse(file string, data []byte) (*Scan, error) {
	var edits scanFile
	at, err := yamlfile.Read(file, data, &edits)
	if err != nil {
		return nil, err
	}
	s, err := l.base(strings.TrimSpace(edits.Extend), file)
	if _, located := errors.AsType[*yamlfile.Error](err); located {
		return nil, err
	} else if err != nil {
		// Not wrapped: ErrUnknownScan is about the name that the caller asked for.
		return nil, at.Key("extend").Errorf("%s", err.Error())
	}
	if err := edits.check(at, s); err != nil {
		return nil, err
	}
	edits.apply(s)
	s.Name = cmp.Or(strings.TrimSpace(edits.Name), stemOf(file))
	if len(s.Rules) == 0 && !s.Changes {
		return nil, at.Key("rules").Errorf(`the scan would look at nothing; give it "rules", "extend: NAME" or "changes: true"`)
	}
	return s, nil
}

// base returns the scan that a file extends. A file stands in for any later scan of
// its own name, so to that file the name means the later one.
func (l loader) base(extend, file string) (*Scan, error) {
	own := l.sources[0]
	switch extend = strings.ReplaceAll(extend, `\`, "/"); {
	case extend == "":
		return &Scan{}, nil
	case IsFile(extend):
		if !filepath.IsAbs(extend) {
			extend = path.Join(path.Dir(filepath.ToSlash(file)), extend)
		}
		if own.Confined && !filepath.IsLocal(extend) {
			return nil, fmt.Errorf("%s is outside the repository or the policy that holds this scan; extend a shared scan by its name, with its folder as --policy", extend)
		}
		return l.open(extend)
	case extend == stemOf(file) && own.Dir == "" && slices.Contains(Builtins(), extend): // it may be the repository's file
		return loadBuiltin(extend)
	case extend == stemOf(file) && own.Dir != "":
		later := loader{sources: l.sources[1:]}
		if s, err := later.load(extend); !errors.Is(err, ErrUnknownScan) {
			return s, err
		}
	}
	return l.load(extend)
}
