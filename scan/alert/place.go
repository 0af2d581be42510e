package alert

// This file ties what a scanner says of a place to the code that is there now.

import (
	"errors"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/secret"
	"canvass/shard"
)

// Place is a line of the snapshot.
type Place struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"` // a byte offset, only in a line that is too long to quote

	// Code is some of the line, by which it is known again.
	Code string `json:"code,omitempty"`
	Note string `json:"note,omitempty"`
}

// Why an alert cannot be placed.
var (
	errNoPlace   = errors.New("it names no file")
	errNoFile    = errors.New("its file is not in the snapshot")
	errAmbiguous = errors.New("its path fits several files; run the scanner from the repository's root")
	errNoLine    = errors.New("its line is not in the file")
	errStale     = errors.New("its snippet no longer matches the code")
)

const (
	maxCodeBytes = 200
	tabWidth     = 8 // some tools count columns as an editor shows them
)

// placer finds places in a snapshot.
type placer struct {
	tree *source.Tree

	// The lines of the last file in which some code had moved, by their squeezed text.
	indexed string
	lines   map[string][]int
}

// place finds a spot among the files that its path may mean.
func (p *paths) place(s spot) (found Place, err error) {
	name := p.name(s.file.Value())
	said := Place{Path: strings.TrimPrefix(name, p.root), Line: max(s.line, 0)} // as --exclude would name it
	err = errNoFile
	if name == "" {
		return Place{Path: "."}, errNoPlace
	}
	candidates := p.candidates(s.file.Value())
	for _, file := range candidates {
		at, misfit := p.find(Place{Path: file, Line: s.line, Column: max(s.column, 1) - 1, Code: s.snippet.Value()}, s.offset)
		switch {
		case misfit != nil:
			err = misfit
		case file == name:
			return at, nil
		case found.Path != "":
			return said, errAmbiguous
		default:
			found = at
		}
	}
	if found.Path != "" {
		return found, nil
	}
	if len(candidates) == 1 {
		said.Path = candidates[0]
	}
	return said, err
}

// find returns the place as the snapshot has it, with masked code. If the code has left its
// line, and one other line has it, it has moved there. With no line, the offset counts.
func (p *placer) find(at Place, offset int) (Place, error) {
	if _, ok := p.tree.Lookup(at.Path); !ok {
		return at, errNoFile
	}
	doc, err := p.tree.Doc(at.Path)
	if err != nil {
		return at, errors.New("its file cannot be read as text")
	}
	if at.Line <= 0 && offset >= 0 {
		saved, _ := p.tree.Read(at.Path) // offsets count carriage returns; a file that has just failed has no line
		if offset >= len(saved) {
			return at, errNoLine
		}
		before := string(saved[:offset])
		at.Line, at.Column = 1+strings.Count(before, "\n"), offset-strings.LastIndexByte(before, '\n')-1
	}
	at.Line = max(at.Line, 1) // it is about the file as a whole
	if snippet := significant(at.Code); snippet != nil && !standsAt(doc, at.Line, snippet) {
		if at.Line, at.Column = p.onlyLine(doc, snippet), 0; at.Line == 0 {
			return at, errStale
		}
	} else if at.Line > doc.Lines() || snippet == nil && at.Column > width(doc.Text(at.Line, at.Line))+1 {
		return at, errNoLine
	}
	if at.Line = nearestCode(doc, at.Line); at.Line == 0 {
		return at, errNoLine
	}
	line := doc.Text(at.Line, at.Line)
	at.Column = min(at.Column, len(line)-1)
	if len(line) <= shard.LongLine {
		line, at.Column = strings.TrimSpace(line), 0
	}
	at.Code = strings.Clone(strings.ToValidUTF8(line[at.Column:min(len(line), at.Column+maxCodeBytes)], ""))
	return at, nil
}

func width(line string) int { return len(line) + (tabWidth-1)*strings.Count(line, "\t") }

// significant returns the first lines of a snippet that are not blank, squeezed.
func significant(snippet string) (lines []string) {
	if snippet == "REDACTED" { // what scanners for secrets write in its place
		return nil
	}
	for line := range strings.Lines(strings.TrimPrefix(snippet, "\ufeff")) {
		if line = source.Squeeze(line); line != "" && len(lines) < 5 {
			lines = append(lines, line)
		}
	}
	return lines
}

// holds reports whether a line has some squeezed code, with its secrets or without them.
func holds(doc *source.Doc, line int, code string) bool {
	if line > doc.Lines() {
		return false
	}
	masked, unmasked := doc.Text(line, line), doc.UnmaskedLine(line)
	return strings.Contains(unmasked, code) || // which spares squeezing a minified line
		strings.Contains(source.Squeeze(unmasked), code) || masked != unmasked && strings.Contains(source.Squeeze(masked), code)
}

// standsAt reports whether a line is one of a snippet's. It need not be the first, since
// some tools put the lines around it in.
func standsAt(doc *source.Doc, line int, snippet []string) bool {
	for left := len(snippet); left > 0 && line > 0 && line <= doc.Lines(); line-- {
		if startsAt(doc, line, snippet) {
			return true
		} else if !doc.Blank(line) {
			left--
		}
	}
	return false
}

func startsAt(doc *source.Doc, line int, snippet []string) bool {
	for _, code := range snippet {
		for line <= doc.Lines() && doc.Blank(line) {
			line++
		}
		if !holds(doc, line, code) {
			return false
		}
		line++
	}
	return true
}

// onlyLine returns the one line at which a snippet starts, or 0. A part of a line is too
// little to know it by, and so is a line that has been commented out.
func (p *placer) onlyLine(doc *source.Doc, snippet []string) (only int) {
	if p.indexed != doc.Path {
		p.indexed, p.lines = doc.Path, map[string][]int{}
		for line := 1; line <= doc.Lines(); line++ {
			for _, code := range slices.Compact([]string{source.Squeeze(doc.UnmaskedLine(line)), source.Squeeze(doc.Text(line, line))}) {
				p.lines[code] = append(p.lines[code], line)
			}
		}
	}
	for _, line := range p.lines[snippet[0]] {
		if !startsAt(doc, line, snippet) {
			continue
		}
		if only != 0 {
			return 0
		}
		only = line
	}
	return only
}

// nearestCode returns the first line from this one on that is not blank, else the last before it, else 0.
func nearestCode(doc *source.Doc, line int) int {
	for line < doc.Lines() && doc.Blank(line) {
		line++
	}
	for line > 0 && doc.Blank(line) {
		line--
	}
	return line
}

// unquote masks in a scanner's words the secrets of the line that they are about,
// which nothing would show to be secrets there.
func unquote(text string, tree *source.Tree, at Place) string {
	doc, err := tree.Doc(at.Path)
	if err != nil || at.Line < 1 || at.Line > doc.Lines() {
		return secret.Mask(text)
	}
	return secret.MaskWith(text, secret.Values(doc.Text(at.Line, at.Line), doc.UnmaskedLine(at.Line)))
}
