package journal

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Runs is the path of the folder that holds every run.
type Runs string

const idTime = "20060102-150405"

// New makes the folder of a new run. Ids sort by time.
func (r Runs) New() (Folder, error) {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return "", err
	}
	now := time.Now().UTC()
	id := fmt.Sprintf("%s-%03x%03x", now.Format(idTime), now.Nanosecond()>>18, rand.N(1<<12))
	folder := filepath.Join(string(r), id)
	return Folder(folder), os.Mkdir(folder, 0o700)
}

// folders lists the runs, newest first.
func (r Runs) folders() []Folder {
	entries, _ := os.ReadDir(string(r)) // no folder, no runs
	var folders []Folder
	for _, entry := range slices.Backward(entries) {
		if _, ok := startTime(entry.Name()); ok && entry.IsDir() {
			folders = append(folders, Folder(filepath.Join(string(r), entry.Name())))
		}
	}
	return folders
}

func startTime(id string) (time.Time, bool) {
	started, err := time.Parse(idTime, id[:min(len(id), len(idTime))])
	return started, err == nil
}

// List yields the runs of one work tree, or of all if repo is "", newest first.
func (r Runs) List(repo string) iter.Seq2[Folder, Summary] {
	return func(yield func(Folder, Summary) bool) {
		for _, folder := range r.folders() {
			summary, err := folder.Summary()
			if err != nil || summary.Events == 0 || repo != "" && summary.Repo != repo {
				continue
			}
			if !yield(folder, summary) {
				return
			}
		}
	}
}

// Find returns the one run whose id starts or ends with part.
func (r Runs) Find(part string) (Folder, error) {
	if _, ok := startTime(part); ok && filepath.Base(part) == part {
		if folder := filepath.Join(string(r), part); isDir(folder) {
			return Folder(folder), nil
		}
	}
	found := slices.DeleteFunc(r.folders(), func(folder Folder) bool {
		return part == "" || !strings.HasPrefix(folder.ID(), part) && !strings.HasSuffix(folder.ID(), part)
	})
	switch len(found) {
	case 0:
		return "", fmt.Errorf("there is no run %q; `canvass runs list --all` shows the ids", part)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%d runs match %q; give more of the id", len(found), part)
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Trim removes the runs that are both older than age and not among the newest
// keep, and returns how many those were. A blocked run stays until it is settled.
func (r Runs) Trim(keep int, age time.Duration) (removed int) {
	folders := r.folders()
	for _, folder := range folders[min(keep, len(folders)):] {
		if info, err := os.Stat(string(folder)); err != nil || time.Since(info.ModTime()) <= age {
			continue
		}
		if summary, _ := folder.storedSummary(); summary.Status != Blocked && folder.Delete() == nil {
			removed++
		}
	}
	return removed
}
