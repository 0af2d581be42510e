package report

import (
	"slices"
	"strings"
)

// quotedLines are the lines from Line to EndLine, as far as the frame has them.
func (f *Finding) quotedLines() []string {
	start := f.Line - f.Frame.Line
	if f.Removed || start < 0 || start >= len(f.Frame.Lines) {
		return nil
	}
	return f.Frame.Lines[start:min(start+max(f.EndLine-f.Line, 0)+1, len(f.Frame.Lines))]
}

// Replacement is the suggestion, indented to fit the lines that it replaces. An
// agent may have left out the indentation of every line, or of the first alone.
func (f *Finding) Replacement() string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(f.Suggestion, " \t\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		if len(lines) > 0 || !isBlank(line) {
			lines = append(lines, line)
		}
	}
	old := slices.DeleteFunc(slices.Clone(f.quotedLines()), isBlank)
	if len(lines) == 0 || len(old) == 0 {
		return strings.Join(lines, "\n")
	}
	have, want := leadingSpace(lines[0]), leadingSpace(old[0])
	misplaced := lines
	if have == "" && laterLinesFit(lines, old) {
		misplaced = lines[:1]
	}
	for i, line := range misplaced {
		if rest, ok := strings.CutPrefix(line, have); ok && !isBlank(line) {
			misplaced[i] = want + rest
		}
	}
	return strings.Join(lines, "\n")
}

// laterLinesFit reports whether all but the first of some lines are already
// indented as they would be in place of the old ones.
func laterLinesFit(lines, old []string) bool {
	later := slices.DeleteFunc(slices.Clone(lines[1:]), isBlank)
	if len(later) == 0 || shallowest(later) < shallowest(old) {
		return false
	}
	opensBlock := strings.ContainsRune(":{([", rune(lines[0][len(strings.TrimRight(lines[0], " \t"))-1]))
	return !opensBlock || len(leadingSpace(later[0])) > len(leadingSpace(old[0]))
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func leadingSpace(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func shallowest(lines []string) int {
	least := len(lines[0])
	for _, line := range lines {
		least = min(least, len(leadingSpace(line)))
	}
	return least
}

// suggestedDiff returns the lines that a suggestion replaces, and then its own.
func suggestedDiff(f *Finding) []codeLine {
	replacement := f.Replacement()
	if replacement == "" {
		return nil
	}
	var lines []codeLine
	for _, code := range f.quotedLines() {
		lines = append(lines, codeLine{Code: showCode(code), Removed: true})
	}
	for code := range strings.SplitSeq(replacement, "\n") {
		lines = append(lines, codeLine{Code: showCode(code), Added: true})
	}
	dedent(lines)
	return lines
}
