package outline

import (
	"slices"
	"sort"
	"strings"
)

// A document is a text with the places of its lines and comments.
type document struct {
	text     string
	starts   []int32 // the offset of each line, then of the line that would follow
	comments []span
}

// Source returns the whole text.
func (d *document) Source() string { return d.text }

// Lines returns the number of lines. A final newline does not start one.
func (d *document) Lines() int { return len(d.starts) - 1 }

// Offset returns the byte offset at which a line starts.
func (d *document) Offset(line int) int {
	return min(int(d.starts[max(0, min(line-1, d.Lines()))]), len(d.text))
}

// LineAt returns the line that holds a byte offset. A newline belongs to the line that it ends.
func (d *document) LineAt(offset int) int {
	line, _ := slices.BinarySearch(d.starts, int32(offset)+1)
	return max(1, min(line, d.Lines()))
}

// Text returns the lines of the range that exist, with no final newline and no copy.
func (d *document) Text(start, end int) string {
	start, end = max(start, 1), min(end, d.Lines())
	if start > end {
		return ""
	}
	return d.text[d.starts[start-1] : d.starts[end]-1]
}

// Code returns a line without its comments and trailing space. Strings are kept,
// and so are comments that have an effect, such as Go's directives.
func (d *document) Code(line int) string {
	at := d.Offset(line)
	end := at + len(d.Text(line, line))
	var code strings.Builder
	first := sort.Search(len(d.comments), func(i int) bool { return d.comments[i].end > at })
	for _, comment := range d.comments[first:] {
		if comment.start >= end {
			break
		}
		code.WriteString(d.text[at:max(at, comment.start)])
		at = min(comment.end, end)
	}
	return strings.TrimRight(code.String()+d.text[at:end], " \t\r")
}

// InComment reports whether the byte at an offset is one that Code leaves out.
func (d *document) InComment(offset int) bool {
	i := sort.Search(len(d.comments), func(i int) bool { return d.comments[i].end > offset })
	return i < len(d.comments) && d.comments[i].start <= offset
}
