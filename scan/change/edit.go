package change

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/runtime/source"
	"canvass/shard"
)

const (
	contextLines = 2
	maxLineBytes = 1000
)

// Removal is a line that the change removes.
type Removal struct {
	Text string

	// Before is the line that it would stand before now, and Near the nearest
	// line that is left.
	Before, Near int

	// Owner is a line of what is left of its function or block, or of what
	// replaces it. It is 0 if nothing is.
	Owner int

	// Path is set for one of [File.Facts], whose edit may span files.
	Path string

	masked string // what Text hides
}

// Removals lists the lines of code that the change removes, in order.
func (f *File) Removals() []Removal {
	var removals []Removal
	next := 1 // the line that follows the last one kept
	owners := map[int]int{}
	for old := 1; old <= lines(f.Before); old++ {
		if kept := f.newLine[old]; kept != 0 {
			next = kept + 1
			continue
		}
		if f.Before.Blank(old) {
			continue
		}
		removal := Removal{Text: source.Excerpt(f.Before.Text(old, old), 0, maxLineBytes), Before: next, Near: f.nearest(next), masked: maskedIn(f.Before, old)}
		block, _ := f.Before.BlockAt(old)
		owner, known := owners[block.Start]
		if previous := len(removals) - 1; !known || removals[previous].Before != next {
			owner = f.owner(old, block.Start, block.End, next)
			owners[block.Start] = owner
		}
		removal.Owner = owner
		removals = append(removals, removal)
	}
	return removals
}

// owner looks for the nearest line of the old block that is left, and then for
// code that the change puts in the block's place.
func (f *File) owner(old, start, end, next int) int {
	for distance := 1; old-distance >= start || old+distance <= end; distance++ {
		for _, line := range []int{old + distance, old - distance} {
			if line >= start && line <= end && f.newLine[line] != 0 && !f.Before.Blank(line) {
				return f.newLine[line]
			}
		}
	}
	for line := next; line <= lines(f.After) && f.oldLine[line] == 0; line++ {
		if !f.After.Blank(line) {
			return line
		}
	}
	return 0
}

func (f *File) nearest(line int) int {
	for next := line; next <= lines(f.After); next++ {
		if !f.After.Blank(next) {
			return next
		}
	}
	line = min(line, lines(f.After))
	for line > 1 && f.After.Blank(line) {
		line--
	}
	return max(line, 1)
}

// Edit is what a change did to one site.
type Edit struct {
	Diff    string
	AllNew  bool // the diff is the site's text, with every line added
	Removed []Removal
	file    *File
}

// Adds reports whether the change adds that line.
func (e *Edit) Adds(line int) bool { return e.AddsAny(line, line) }

// AddsAny reports whether it adds any of a range of lines. A nil edit adds none.
func (e *Edit) AddsAny(start, end int) bool { return e != nil && e.file.Adds(start, end) }

// RemovedText is the removed lines, one after another.
func (e *Edit) RemovedText() string {
	texts := make([]string, len(e.Removed))
	for i, removal := range e.Removed {
		texts[i] = removal.Text
	}
	return strings.Join(texts, "\n")
}

// Fit splits removals into as many as one site may show, and the rest.
func Fit(removals []Removal) (fitting, rest []Removal) {
	size := 0
	for i, removal := range removals {
		if size += len(removal.Text) + 1; size > shard.MaxWindowBytes {
			return removals[:i], removals[i:]
		}
	}
	return removals, nil
}

// Edit describes the change to a site whose text starts at line, given the
// removed lines that belong to it. It is nil if the site is untouched.
func (f *File) Edit(line int, text string, removed []Removal) *Edit {
	type row struct {
		mark byte
		text string
	}
	var rows []row
	rest := removed
	for code := range strings.Lines(text) {
		for ; len(rest) > 0 && rest[0].Before <= line; rest = rest[1:] {
			rows = append(rows, row{'-', rest[0].Text})
		}
		code = strings.TrimSuffix(code, "\n")
		if f.Adds(line, line) {
			rows = append(rows, row{'+', code})
			if f.editsMasked(line, removed) {
				rows = append(rows, row{'\\', maskedNote})
			}
		} else if strings.TrimSpace(code) != "" {
			rows = append(rows, row{' ', code})
		}
		line++
	}
	for _, removal := range rest {
		rows = append(rows, row{'-', removal.Text})
	}
	var shown []string
	for i, r := range rows {
		near := rows[max(0, i-contextLines):min(len(rows), i+contextLines+1)]
		if slices.ContainsFunc(near, func(r row) bool { return r.mark != ' ' }) {
			shown = append(shown, string(r.mark)+r.text)
		} else if len(shown) > 0 && shown[len(shown)-1] != "@@" {
			shown = append(shown, "@@")
		}
	}
	if len(shown) == 0 {
		return nil
	}
	allNew := !slices.ContainsFunc(rows, func(r row) bool { return r.mark != '+' })
	return &Edit{Diff: strings.TrimSuffix(strings.Join(shown, "\n"), "\n@@"), AllNew: allNew, Removed: removed, file: f}
}

// Diff shows the change in about limit bytes, the files named in first at the top.
func (c *Change) Diff(first []string, limit int) string {
	isFirst := func(f *File) bool { return slices.Contains(first, f.Path) || slices.Contains(first, f.OldPath) }
	files := slices.Concat(
		slices.DeleteFunc(slices.Clone(c.Files), func(f *File) bool { return !isFirst(f) }),
		slices.DeleteFunc(slices.Clone(c.Files), isFirst))
	var out strings.Builder
	for i, f := range files {
		if out.Len() >= limit {
			fmt.Fprintf(&out, "[%d more files changed]\n", len(files)-i)
			break
		}
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", strconv.Quote(f.OldPath), strconv.Quote(f.Path))
		for _, fact := range f.Facts {
			out.WriteString(fact + "\n")
		}
		text := ""
		if f.After != nil {
			text = f.After.Source()
		}
		if edit := f.Edit(1, text, f.Removals()); edit != nil {
			out.WriteString(source.Excerpt(edit.Diff, 0, max(limit-out.Len(), maxLineBytes)) + "\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}
