package app

// This file writes a decision into the repository's files.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"canvass/internal/yamlfile"
	"canvass/runtime/worktree"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
	"canvass/scan/rules"
)

// deciding keeps a server's requests from writing over each other.
var deciding sync.Mutex

// Dismissals reads the work tree's dismissals file, which may be missing.
func Dismissals(root string) (*dismissal.File, error) {
	data, err := filesIn(root)(dismissal.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return dismissal.Parse(dismissal.Path, data)
}

// record adds entries to one list of the dismissals file, and their lessons to the lessons file.
func (d Decision) record(ctx context.Context, root string, entries, folded []dismissal.Entry, listOf func(*dismissal.File) *[]dismissal.Entry) (done Dismissed, err error) {
	all := slices.Concat(entries, folded)
	if err := d.sign(ctx, root, all); err != nil {
		return done, err
	}
	done = Dismissed{Entries: all[:len(entries):len(entries)], Folded: all[len(entries):], Files: []string{dismissal.Path}}
	if done.Lessons, err = d.lessons(done.Entries); err != nil {
		return done, err
	}
	deciding.Lock()
	defer deciding.Unlock()
	file, err := Dismissals(root)
	if err != nil {
		return done, err
	}
	list := listOf(file)
	for _, entry := range all {
		*list = dismissal.Add(*list, entry)
	}
	dismissals, err := file.Bytes()
	if err != nil {
		return done, err
	}
	if len(done.Lessons) > 0 {
		lessons, err := lesson.Add(filesIn(root), done.Lessons)
		if err != nil {
			return done, err
		}
		if err := writeInRepo(root, lesson.Path, lessons); err != nil {
			return done, err
		}
		done.Files = append(done.Files, lesson.Path)
	}
	return done, writeInRepo(root, dismissal.Path, dismissals)
}

// sign checks the decision, and fills it in on each entry.
func (d Decision) sign(ctx context.Context, root string, entries []dismissal.Entry) error {
	signed := dismissal.Entry{Reason: strings.TrimSpace(d.Reason), Author: cmp.Or(d.Author, gitAuthor(ctx, root)), Date: yamlfile.Today()}
	if d.ByAgent {
		signed.Author = strings.TrimSuffix("an agent of "+signed.Author, " of ")
	}
	if signed.Reason == "" {
		return errors.New("give a --reason, for whoever reviews the dismissal")
	}
	if err := cmp.Or(signed.Kind.UnmarshalText([]byte(d.Kind)), signed.Until.UnmarshalText([]byte(d.Until))); err != nil {
		return err
	}
	if signed.Until.Passed() {
		return fmt.Errorf("%s is over, so the dismissal would never hold; give a later day", signed.Until)
	}
	for i := range entries {
		e := &entries[i]
		if e.Code == "" {
			return errors.New("that has no code in the scan to tie a dismissal to; mend what the report says of it")
		}
		e.Reason, e.Kind, e.Author, e.Date, e.Until = signed.Reason, signed.Kind, signed.Author, signed.Date, signed.Until
	}
	return nil
}

// gitAuthor is who git would say made a commit here, or "" if nobody has told it.
func gitAuthor(ctx context.Context, root string) string {
	ident, _ := worktree.Git(ctx, root, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	return ident[:strings.LastIndexByte(ident, '>')+1]
}

// lessons gives one lesson for each rule among signed entries. It expires with them.
func (d Decision) lessons(entries []dismissal.Entry) (lessons lesson.List, err error) {
	if d.Lesson == "" && d.Glob != "" {
		return nil, errors.New("--glob says which files a lesson is for; give a --lesson too")
	} else if d.Lesson == "" {
		return nil, nil
	}
	for _, e := range entries {
		l := lesson.Lesson{Text: d.Lesson, Rule: e.Rule, Until: e.Until, Author: e.Author, Date: e.Date}
		if d.Glob != "" {
			l.Glob = []string{d.Glob}
		}
		if l, err = l.Checked(); err != nil {
			return nil, err
		}
		if !l.Covers(e.Rule, e.Path) {
			return nil, fmt.Errorf("the glob %q does not match %s, where the finding %s is; write it from the repository's root", d.Glob, e.Path, e.ID)
		}
		if !slices.ContainsFunc(lessons, l.Same) {
			lessons = append(lessons, l)
		}
	}
	return lessons, nil
}

// filesIn reads a folder's files. A symlink in it cannot lead outside.
func filesIn(dir string) rules.Files {
	return func(name string) ([]byte, error) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		return root.ReadFile(name)
	}
}

// writeInRepo replaces a file whole. A symlink in the repository cannot lead the write outside.
func writeInRepo(root, name string, data []byte) error {
	repo, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer repo.Close()
	temp := fmt.Sprintf("%s.%d", name, os.Getpid())
	if err := errors.Join(repo.MkdirAll(path.Dir(temp), 0o777), repo.WriteFile(temp, data, 0o666)); err != nil {
		return errors.Join(err, repo.Remove(temp))
	}
	return repo.Rename(temp, name)
}
