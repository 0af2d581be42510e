package loop

// A loop is a folder, REPOSITORY/NAME, in the user's state folder:
//
//	loop.json   the [Loop]
//	state.json  its [State], written only by the holder of the lock
//	lock        held by whoever decides on the loop's next run, until that has ended

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"canvass/cache"
	"canvass/internal/app"
	"canvass/internal/atomicfile"
	"canvass/internal/userdir"
	"canvass/internal/yamlfile"
	"canvass/runtime"
)

const (
	loopsFolder = "loops"

	loopFile, stateFile, lockFile = "loop.json", "state.json", "lock"

	version      = 1
	maxNameBytes = 64
)

// Loop is a loop as the user has added it.
type Loop struct {
	Version int       `json:"version"`
	Name    string    `json:"name"`
	Repo    string    `json:"repo"`
	Added   time.Time `json:"added"`
	Trigger Trigger   `json:"trigger"`

	// Request is each of its runs. Its caps are the budget, which Per renews.
	Request app.Request `json:"request"`
	Per     Period      `json:"per,omitempty"`

	// Objective is set if the request's workflow was made from one.
	Objective string `json:"objective,omitempty"`

	dir string
}

// Caps are the budget for all of the loop's runs together.
func (l *Loop) Caps() runtime.Caps { return runtime.DefaultCaps.Set(l.Request.Settings.Budget()) }

func checkName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || len(name) > maxNameBytes || name[0] == '-' || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%.70q cannot be a loop's name; use 1 to %d letters, digits, '-' or '_'", name, maxNameBytes)
	}
	return nil
}

// repoName names the folder of a repository's loops.
func repoName(repo string) string { return cache.Sum(repo).String()[:16] }

// Add stores a loop. One of the same name is replaced, and its spending is kept.
func (l *Loop) Add(now time.Time) error {
	dir, err := userdir.State(loopsFolder)
	if err != nil {
		return err
	}
	l.Version, l.Added, l.dir = version, now, filepath.Join(dir, repoName(l.Repo), l.Name)
	return save(filepath.Join(l.dir, loopFile), l)
}

// List reads the loops of one repository, or of all if repo is "".
func List(repo string) ([]*Loop, error) {
	dir, err := userdir.State(loopsFolder)
	if err != nil {
		return nil, err
	}
	pattern := "*"
	if repo != "" {
		pattern = repoName(repo)
	}
	files, err := fs.Glob(os.DirFS(dir), pattern+"/*/"+loopFile)
	loops := make([]*Loop, len(files))
	for i, file := range files {
		if loops[i], err = open(filepath.Join(dir, filepath.Dir(file))); err != nil {
			return nil, err
		}
	}
	return loops, err
}

// Find reads one of a repository's loops.
func Find(repo, name string) (*Loop, error) {
	loops, err := List(repo)
	var names []string
	for _, l := range loops {
		names = append(names, l.Name)
	}
	switch at := slices.Index(names, name); {
	case err != nil:
		return nil, err
	case at >= 0:
		return loops[at], nil
	case len(names) == 0:
		return nil, errors.New("this repository has no loops; `canvass loop add` makes one")
	}
	return nil, fmt.Errorf("this repository has no loop %q; %s", name, yamlfile.Suggest(name, names))
}

func open(dir string) (*Loop, error) {
	l := &Loop{dir: dir}
	if err := load(filepath.Join(dir, loopFile), l); err != nil {
		return nil, err
	} else if l.Version > version {
		return nil, fmt.Errorf("the loop %s was made by a newer canvass; upgrade to use it", l.Name)
	}
	return l, nil
}

// Remove forgets a loop and its spending. Its runs stay.
func (l *Loop) Remove() error {
	lock := l.lock()
	held, err := lock.TryLock()
	if err != nil {
		return err
	}
	if state, _ := l.State(time.Now()); !held || state.Live() != nil { // a damaged state must not keep it here
		err = l.errBusy()
	} else {
		err = os.Remove(filepath.Join(l.dir, loopFile))
	}
	if err = errors.Join(err, lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(l.dir)
}

func (l *Loop) lock() *flock.Flock { return flock.New(filepath.Join(l.dir, lockFile)) }

func (l *Loop) errBusy() error {
	return fmt.Errorf("a run of the loop %s is under way; `canvass loop show %[1]s` names it", l.Name)
}

func save[T any](path string, value *T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'), 0o600)
}

func load[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w; delete its folder, and add the loop again", path, err)
	}
	return nil
}
