// Package change compares a snapshot with its base, line by line.
//
// Lines are compared as they are, and shown masked, so that a change of one
// secret for another is still a change. Nothing that it shows holds a line number.
package change

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"canvass/internal/parallel"
	"canvass/runtime/source"
	"canvass/selectq"
)

// diffPatience bounds the search for a shortest diff. Past it, the diff is still
// right, only longer.
const diffPatience = 10 * time.Second

// Change is everything that differs between two snapshots.
type Change struct {
	Files             []*File // sorted
	byPath, byOldPath map[string]*File
}

// File is one file that differs.
type File struct {
	selectq.Change

	// Before and After are nil on a side where the file is absent or is no text,
	// and OldSkip and Skip say why for a file that is there.
	Before, After *source.Doc
	OldSkip, Skip selectq.Reason

	// Facts say, a line each, how its name, mode or link target changed.
	Facts       []string
	SameContent bool

	// oldLine and newLine map each line to its number on the other side, or to 0.
	oldLine, newLine []int

	findValues    sync.Once
	touchedValues map[string]bool
}

// Between finds what head changes of base, following renames.
func Between(ctx context.Context, base, head *source.Tree) (*Change, error) {
	changes, err := selectq.Changes(ctx, base.Snapshot, head.Snapshot)
	if err != nil {
		return nil, err
	}
	c := &Change{Files: make([]*File, len(changes)), byPath: map[string]*File{}, byOldPath: map[string]*File{}}
	for i, change := range changes {
		c.Files[i] = &File{Change: change}
		c.byPath[c.Files[i].Name()], c.byOldPath[change.OldPath] = c.Files[i], c.Files[i]
	}
	return c, parallel.Each(ctx, parallel.Cores(), len(changes), func(i int) (err error) {
		f := c.Files[i]
		if f.Before, f.OldSkip, err = load(base, f.OldPath); err != nil {
			return err
		}
		if f.After, f.Skip, err = load(head, f.Path); err != nil {
			return err
		}
		f.align()
		f.describe(base, head)
		return nil
	})
}

func load(tree *source.Tree, path string) (*source.Doc, selectq.Reason, error) {
	doc, err := tree.Load(path)
	if skip, ok := errors.AsType[*selectq.SkipError](err); ok {
		return nil, skip.Reason, nil
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	return doc, "", err
}

// File returns the changed file of that [File.Name], or nil.
func (c *Change) File(path string) *File { return c.byPath[path] }

// FileAtBase returns the changed file that had that path at the base, or nil.
func (c *Change) FileAtBase(path string) *File { return c.byOldPath[path] }

// OldPath is the path that a file had at the base, or "" if it is new.
func (c *Change) OldPath(path string) string {
	if f := c.byPath[path]; f != nil {
		return f.OldPath
	}
	return path
}

// Name is the file's path, or the one it had if it was deleted.
func (f *File) Name() string { return cmp.Or(f.Path, f.OldPath) }

func (f *File) align() {
	f.newLine, f.oldLine = make([]int, lines(f.Before)+1), make([]int, lines(f.After)+1)
	if f.Before == nil || f.After == nil {
		return
	}
	before, after := 1, 1
	for _, part := range diff.DoWithTimeout(terminated(f.Before), terminated(f.After), diffPatience) {
		for range strings.Count(part.Text, "\n") {
			if part.Type == diffmatchpatch.DiffEqual {
				f.newLine[before], f.oldLine[after] = after, before
			}
			if part.Type != diffmatchpatch.DiffInsert {
				before++
			}
			if part.Type != diffmatchpatch.DiffDelete {
				after++
			}
		}
	}
}

func lines(doc *source.Doc) int {
	if doc == nil {
		return 0
	}
	return doc.Lines()
}

// terminated keeps a missing last line break from counting as a change.
func terminated(doc *source.Doc) string {
	if doc.Unmasked == "" || strings.HasSuffix(doc.Unmasked, "\n") {
		return doc.Unmasked
	}
	return doc.Unmasked + "\n"
}

// OldLine is the number that a line had at the base, or 0 if the change adds it.
// A nil file is one that did not change.
func (f *File) OldLine(line int) int {
	if f == nil {
		return line
	}
	if line >= len(f.oldLine) {
		return 0
	}
	return f.oldLine[line]
}

// Adds reports whether the change adds code anywhere in a range of lines.
// Blank lines only move code, so they are no change.
func (f *File) Adds(start, end int) bool {
	for line := start; f != nil && line <= min(end, lines(f.After)); line++ {
		if f.oldLine[line] == 0 && !f.After.Blank(line) {
			return true
		}
	}
	return false
}

// Writes is [File.Adds], but passes over a line that differs from one which it replaces only in spaces and kinds of quote.
func (f *File) Writes(start, end int) bool {
	plain := func(doc *source.Doc, line int) string { return strings.ReplaceAll(doc.Essence(line), "'", `"`) }
	for line := start; line <= end; line++ {
		if !f.Adds(line, line) {
			continue
		}
		old, last := f.Replaced(line, line)
		for old <= last && plain(f.Before, old) != plain(f.After, line) {
			old++
		}
		if old > last {
			return true
		}
	}
	return false
}

// Touches reports whether the change adds code in a range of lines, or takes
// some out from between them.
func (f *File) Touches(start, end int) bool {
	return f != nil && (f.Adds(start, end) || f.Removes(f.OldLine(start)+1, f.OldLine(end)-1))
}

// Borders is [File.Touches], but also counts code taken out from right above or below the lines.
func (f *File) Borders(start, end int) bool {
	return f != nil && (f.Adds(start, end) || f.Removes(f.Replaced(start, end)))
}

// Replaced returns the base's lines between the nearest that the change keeps above a range of lines and below it.
func (f *File) Replaced(start, end int) (first, last int) {
	above, below := start-1, end+1
	for above > 0 && f.OldLine(above) == 0 {
		above--
	}
	for below <= lines(f.After) && f.OldLine(below) == 0 {
		below++
	}
	return f.OldLine(above) + 1, cmp.Or(f.OldLine(below), lines(f.Before)+1) - 1
}

// Removes reports whether the change removes code anywhere in a range of the base's lines.
func (f *File) Removes(start, end int) bool {
	for line := start; f != nil && line <= min(end, lines(f.Before)); line++ {
		if f.newLine[line] == 0 && !f.Before.Blank(line) {
			return true
		}
	}
	return false
}
