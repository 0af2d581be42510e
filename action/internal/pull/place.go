package pull

// A platform takes a thread only on a line of its own diff, and one line outside
// fails a whole review. That diff ends at the pull request's head, while the scan
// may be of a test merge, whose lines are numbered otherwise.

import (
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/report"
)

// Place is a line of the diff. Old is 0 for an added one, and New for a removed one.
type Place struct {
	Path, OldPath string
	Old, New      int

	// Lines counts the finding's own lines, if the thread is on all of them and they end here.
	Lines int

	elsewhere bool // the thread is on the way to the finding
}

type diffLine struct {
	Place
	hunk int
	text string
}

// diff has, by path, the lines that can take a thread.
type diff struct {
	lines   map[string][]diffLine
	scanned *source.Tree
	merge   *change.Change // from the pull request's head to what was scanned
}

func parseDiff(files []File) map[string][]diffLine {
	lines := map[string][]diffLine{}
	for _, file := range files {
		var hunk, before, after int
		for text := range strings.Lines(file.Patch) {
			line := diffLine{Place{Path: file.Path, OldPath: file.OldPath}, hunk, text[1:]}
			if strings.HasPrefix(text, "@@ ") {
				var oldRange, newRange string
				_, _ = fmt.Sscanf(text, "@@ -%s +%s", &oldRange, &newRange) // a start of 0 is no line
				hunk, before, after = hunk+1, rangeStart(oldRange), rangeStart(newRange)
			}
			if hunk > 0 && (text[0] == ' ' || text[0] == '-') {
				line.Old, before = before, before+1
			}
			if hunk > 0 && (text[0] == ' ' || text[0] == '+') {
				line.New, after = after, after+1
			}
			if line.Old+line.New > 0 {
				lines[file.Path] = append(lines[file.Path], line)
			}
		}
	}
	return lines
}

func rangeStart(text string) (start int) {
	_, _ = fmt.Sscanf(text, "%d", &start) // what follows is the count
	return start
}

// at finds a scanned line in the diff.
func (d diff) at(path string, line int) (diffLine, bool) {
	if file := d.merge.File(path); file != nil {
		path, line = file.OldPath, file.OldLine(line)
	}
	return d.first(path, func(l diffLine) bool { return line > 0 && l.New == line })
}

func (d diff) first(path string, suits func(diffLine) bool) (diffLine, bool) {
	if i := slices.IndexFunc(d.lines[path], suits); i >= 0 {
		return d.lines[path][i], true
	}
	return diffLine{}, false
}

// place puts a finding on its own lines, or else on its way in or its trace.
func (d diff) place(f *report.Finding) (Place, bool) {
	if place, ok := d.own(f); ok {
		return place, true
	}
	ways := slices.Clone(f.WaysIn)
	slices.SortStableFunc(ways, func(a, b report.WayIn) int { return rank(b.New) - rank(a.New) })
	for _, way := range ways {
		if line, ok := d.onWay(way, f); ok {
			return line.onTheWay(), true
		}
	}
	for _, step := range f.Trace {
		if line, ok := d.at(step.Path, step.Line); ok {
			return line.onTheWay(), true
		}
	}
	return Place{}, false
}

func rank(first bool) int {
	if first {
		return 1
	}
	return 0
}

func (l diffLine) onTheWay() Place {
	l.elsewhere = true
	return l.Place
}

func (d diff) own(f *report.Finding) (Place, bool) {
	start, found := d.at(f.Path, f.Line)
	if f.Removed {
		quote, _, _ := strings.Cut(strings.TrimSpace(f.Quote), "\n")
		if line, ok := d.first(f.Path, func(l diffLine) bool {
			return l.New == 0 && (!found || l.hunk == start.hunk) && strings.Contains(source.Squeeze(l.text), source.Squeeze(quote))
		}); ok {
			return line.Place, true
		}
		return start.Place, found
	}
	if end, ok := d.at(f.Path, f.EndLine); found && ok && end.hunk == start.hunk && end.New-start.New == f.EndLine-f.Line {
		end.Lines = end.New - start.New + 1
		return end.Place, true
	}
	for line := f.Line + 1; !found && line <= f.EndLine; line++ {
		start, found = d.at(f.Path, line)
	}
	return start.Place, found
}

// onWay picks a line in the block of a way in: one that the trace quotes, or that names
// the finding's function, or that was added, or else any.
func (d diff) onWay(way report.WayIn, f *report.Finding) (best diffLine, found bool) {
	end := way.Line
	if doc, err := d.scanned.Doc(way.Path); err == nil {
		block, _ := doc.BlockAt(way.Line)
		end = max(end, block.End)
	}
	name, most := f.Within[strings.LastIndexAny(f.Within, ".:")+1:], -1
	for n := way.Line; n <= end; n++ {
		line, ok := d.at(way.Path, n)
		traced := slices.ContainsFunc(f.Trace, func(step report.Step) bool { return step.Path == way.Path && step.Line == n })
		calls := name != "" && way.Within != f.Within && strings.Contains(line.text, name)
		if score := 4*rank(traced) + 2*rank(calls) + rank(line.Old == 0); ok && score > most {
			best, found, most = line, true, score
		}
	}
	return best, found
}
