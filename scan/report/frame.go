package report

import (
	"slices"
	"strconv"
	"strings"

	"canvass/internal/inert"
)

// codeLine is a line of a code frame, ready to show.
type codeLine struct {
	Number  string `json:"number,omitempty"` // empty for a removed line
	Code    string `json:"code"`             // inert, provided that something visible precedes it
	Quoted  bool   `json:"quoted,omitempty"`
	Removed bool   `json:"removed,omitempty"`
	Added   bool   `json:"added,omitempty"` // by a suggestion
}

func (l codeLine) marker() string {
	switch {
	case l.Removed:
		return "-"
	case l.Added:
		return "+"
	case l.Quoted:
		return ">"
	}
	return " "
}

// codeFrame returns a finding's code without the indentation that all its lines
// share. A removed quote is put back where it stood.
func codeFrame(f *Finding) []codeLine {
	var quote []string
	if f.Quote != "" {
		quote = strings.Split(strings.TrimRight(f.Quote, "\r\n"), "\n")
	}
	frame := f.Frame
	if len(frame.Lines) == 0 && !f.Removed {
		frame = Frame{Line: f.Line, Lines: quote}
	}
	lines := make([]codeLine, len(frame.Lines))
	for i, code := range frame.Lines {
		n := frame.Line + i
		quoted := !f.Removed && n >= f.Line && n <= max(f.Line, f.EndLine)
		lines[i] = codeLine{Number: strconv.Itoa(n), Code: showCode(code), Quoted: quoted}
	}
	dedent(lines)
	if f.Removed {
		removed := make([]codeLine, len(quote))
		for i, code := range quote {
			removed[i] = codeLine{Code: showCode(code), Quoted: true, Removed: true}
		}
		at := min(max(f.Line-frame.Line, 0), len(lines))
		// A quote may have lost its indentation, so it takes its neighbour's.
		dedent(removed)
		if at < len(lines) {
			for i := range removed {
				removed[i].Code = strings.Repeat(" ", indentation(lines[at].Code)) + removed[i].Code
			}
		}
		lines = slices.Insert(lines, at, removed...)
	}
	blank := func(l codeLine) bool { return l.Code == "" && !l.Quoted }
	for len(lines) > 0 && blank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && blank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// showCode makes code inert for its place after a gutter, where a leading "::"
// is harmless and stays as it is.
func showCode(code string) string {
	const gutter = "|"
	code = strings.TrimRight(strings.TrimPrefix(code, "\ufeff"), " \t\r")
	return strings.ReplaceAll(inert.Line(gutter + code)[len(gutter):], "\t", "    ")
}

func indentation(code string) int {
	return len(code) - len(strings.TrimLeft(code, " "))
}

func dedent(lines []codeLine) {
	shared := -1
	for _, line := range lines {
		if n := indentation(line.Code); line.Code != "" && (shared < 0 || n < shared) {
			shared = n
		}
	}
	for i, line := range lines {
		if line.Code != "" {
			lines[i].Code = line.Code[shared:]
		}
	}
}

// gutterWidth is the width of the widest line number.
func gutterWidth(lines []codeLine) int {
	width := 0
	for _, line := range lines {
		width = max(width, len(line.Number))
	}
	return width
}
