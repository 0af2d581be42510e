package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"canvass/scan/dismissal"
)

// Dismissals reads the work tree's dismissals file, which may be missing.
func Dismissals(root string) (*dismissal.File, error) {
	repo, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	data, err := repo.ReadFile(dismissal.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return dismissal.Parse(dismissal.Path, data)
}

// Dismiss adds findings and waived sites to the repository's dismissals file.
func Dismiss(root, reason string, findings, sites []dismissal.Entry) error {
	if reason = strings.TrimSpace(reason); reason == "" {
		return errors.New("give a --reason, for whoever reviews the dismissal")
	}
	if slices.ContainsFunc(slices.Concat(findings, sites), func(entry dismissal.Entry) bool { return entry.Code == "" }) {
		return errors.New("that has no code in the scan to tie a dismissal to; mend what the report says of it")
	}
	file, err := Dismissals(root)
	if err != nil {
		return err
	}
	for _, entry := range findings {
		entry.Reason = reason
		file.Findings = dismissal.Add(file.Findings, entry)
	}
	for _, entry := range sites {
		entry.Reason = reason
		file.Sites = dismissal.Add(file.Sites, entry)
	}
	data, err := file.Bytes()
	if err != nil {
		return err
	}
	repo, err := os.OpenRoot(root) // a symlink in the repository cannot lead the write outside
	if err != nil {
		return err
	}
	defer repo.Close()
	temp := fmt.Sprintf("%s.%d", dismissal.Path, os.Getpid())
	if err := errors.Join(repo.MkdirAll(path.Dir(temp), 0o777), repo.WriteFile(temp, data, 0o666)); err != nil {
		return errors.Join(err, repo.Remove(temp))
	}
	return repo.Rename(temp, dismissal.Path)
}
