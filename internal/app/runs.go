package app

import (
	"cmp"
	"errors"
	"iter"

	"canvass/journal"
	"canvass/scan"
	"canvass/selectq"
)

// RepoRoot is the root of the repository that holds path, as runs record it.
func RepoRoot(path string) (string, error) {
	repo, err := selectq.Open(path, selectq.Options{})
	if err != nil {
		return "", err
	}
	defer repo.Close()
	return repo.Root(), nil
}

// ListRuns yields the runs of the repository that holds dir, or of all if dir is "", newest first.
func ListRuns(dir string) (iter.Seq2[journal.Folder, journal.Summary], error) {
	runs, err := Runs()
	root := ""
	if err == nil && dir != "" {
		root, err = RepoRoot(dir)
	}
	return runs.List(root), err
}

// FindRun finds a run by its id, or by the start or the end of it. With no id, or
// with "last", it is the newest run of the repository that holds dir.
func FindRun(id, dir string) (journal.Folder, error) {
	if id != "" && id != "last" {
		runs, err := Runs()
		if err != nil {
			return "", err
		}
		return runs.Find(id)
	}
	runs, err := ListRuns(cmp.Or(dir, "."))
	if err != nil {
		return "", err
	}
	for folder := range runs {
		return folder, nil
	}
	return "", errors.New("this repository has no runs yet; `canvass runs list --all` shows every one")
}

// StoredScan is a finished scan, with the root of its repository.
type StoredScan struct {
	*scan.Stored
	Folder journal.Folder
	Root   string
}

// FindScan returns the run with that id or, with none, the newest scan of the
// repository that holds dir which suits. If none does it is the newest of all, for
// the caller to say what that one lacks.
func FindScan(id, dir string, suits func(StoredScan) bool) (StoredScan, error) {
	if id != "" {
		folder, err := FindRun(id, dir)
		if err != nil {
			return StoredScan{}, err
		}
		return loadScan(folder)
	}
	runs, err := ListRuns(cmp.Or(dir, "."))
	if err != nil {
		return StoredScan{}, err
	}
	var newest StoredScan
	for folder, summary := range runs {
		if summary.Kind != ScanKind {
			continue
		}
		stored, err := loadScan(folder)
		if err == nil && suits(stored) {
			return stored, nil
		} else if err == nil && newest.Stored == nil {
			newest = stored
		}
	}
	if newest.Stored == nil {
		return newest, errNoScan
	}
	return newest, nil
}

var errNoScan = errors.New("no scan of this repository is stored; run `canvass scan` first")

func loadScan(folder journal.Folder) (StoredScan, error) {
	summary, err := folder.Summary()
	if err != nil {
		return StoredScan{}, err
	}
	stored, err := scan.Load(folder)
	if err != nil {
		return StoredScan{}, errors.Join(errors.New("run "+folder.ID()+" has no scan report"), err)
	}
	return StoredScan{stored, folder, summary.Repo}, nil
}
