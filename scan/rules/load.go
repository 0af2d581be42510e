package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

// Folder is where a repository keeps its scans.
const Folder = ".canvass/scans"

// ErrUnknownScan means that a name is neither a repository's scan nor built in.
var ErrUnknownScan = errors.New("unknown scan")

// Files reads a repository's file by its slash path, and returns [fs.ErrNotExist]
// if there is none. A nil Files is a repository with no scans.
type Files func(path string) ([]byte, error)

// Load returns the repository's scan of that name, or else the built-in one.
func Load(name string, repo Files) (*Scan, error) {
	return ready(loader{repo: repo}.load(name))
}

// Parse reads a scan from YAML or JSON, validates it and resolves what it extends.
// The file's name is for errors, and names a scan that has no name of its own.
func Parse(file string, data []byte, repo Files) (*Scan, error) {
	return ready(loader{repo: repo}.parse(file, data))
}

func ready(s *Scan, err error) (*Scan, error) {
	if err != nil {
		return nil, err
	}
	s.exclusions = compileExclusions(s.Exclude)
	return s, nil
}

type loader struct {
	repo  Files
	chain []string // the scans that wait for this one, outermost first
}

func (l loader) load(name string) (*Scan, error) {
	if slices.Contains(l.chain, name) {
		return nil, fmt.Errorf("scans extend each other in a cycle: %s extends %s", strings.Join(l.chain, " extends "), name)
	}
	l.chain = append(l.chain, name)
	if l.repo == nil || !IsID(name) {
		return loadBuiltin(name)
	}
	for _, extension := range []string{".yaml", ".yml"} {
		file := Folder + "/" + name + extension
		data, err := l.repo(file)
		if err == nil {
			return l.parse(file, data)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
	}
	return loadBuiltin(name)
}

func (l loader) parse(file string, data []byte) (*Scan, error) {
	var edits scanFile
	at, err := yamlfile.Read(file, data, &edits)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	s, err := l.base(edits.Extend, stem)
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
	s.Name = cmp.Or(strings.TrimSpace(edits.Name), stem)
	if len(s.Rules) == 0 && !s.Changes {
		return nil, at.Key("rules").Errorf(`the scan would look at nothing; give it "rules", "extend: NAME" or "changes: true"`)
	}
	return s, nil
}

// base returns the scan that a file extends. A file that is named for a built-in
// scan stands in its place, so to that file the name means the built-in one.
func (l loader) base(extend, stem string) (*Scan, error) {
	switch {
	case extend == "":
		return &Scan{}, nil
	case extend == stem && slices.Contains(Builtins(), extend):
		return loadBuiltin(extend)
	}
	return l.load(extend)
}
