package outline

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"sort"
	"strings"
)

// A Jupyter notebook is JSON, and its outline is of that text, so lines and quotes are
// the file's own. But its blocks and definitions are those of the code in its cells.

// A Cell is one code cell of a notebook.
type Cell struct {
	Like  string   // the name of a source file in its language
	Lines [][2]int // the offsets around each line of code, as JSON spells it

	// Packed is set unless each line of code has a line of the file to itself.
	Packed bool
	Filler bool // it has only comments and imports
}

// Span returns the offsets around the cell's code.
func (c Cell) Span() (start, end int) { return c.Lines[0][0], c.Lines[len(c.Lines)-1][1] }

// Code returns the cell's code, given the notebook's text.
func (c Cell) Code(text string) string {
	var code strings.Builder
	for _, line := range c.Lines {
		code.WriteString(unescape(text[line[0]:line[1]]) + "\n")
	}
	return code.String()
}

// unescape reads one line from inside a JSON string. One that a mask has spoiled stays as it is.
func unescape(line string) string {
	if strings.Contains(line, `\`) {
		_ = json.Unmarshal([]byte(`"`+line+`"`), &line)
	}
	return strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\n", " ")
}

// IsNotebook reports whether the language is that of Jupyter's notebooks.
func (l *Language) IsNotebook() bool { return l.Name == "jupyter" }

// Cells returns a notebook's code cells that are not empty, in order.
func (o *Outline) Cells() []Cell { return o.cells }

// CellAt returns the cell whose code holds an offset.
func (o *Outline) CellAt(offset int) (Cell, bool) {
	i := sort.Search(len(o.cells), func(i int) bool { _, end := o.cells[i].Span(); return end > offset })
	if i == len(o.cells) || o.cells[i].Lines[0][0] > offset {
		return Cell{}, false
	}
	return o.cells[i], true
}

// Aside reports whether a line of a notebook is anything but one line of code:
// an output, prose, metadata, or the JSON around a packed cell.
func (o *Outline) Aside(line int) bool { return o.asides.has(line) }

// readCells replaces the outline of a notebook's JSON. Valid is that JSON before
// any masking. If it cannot be read, as after a conflict, all of it is one cell.
func (o *Outline) readCells(valid string) {
	reader := cellReader{json.NewDecoder(strings.NewReader(valid)), valid, nil, ""}
	if err := reader.notebook(); err != nil {
		whole := Cell{Like: "cell.py"}
		for line := 1; line <= o.Lines(); line++ {
			whole.Lines = append(whole.Lines, [2]int{o.Offset(line), o.Offset(line) + len(o.Text(line, line))})
		}
		if whole.Lines != nil {
			o.cells = []Cell{whole}
		}
		return
	}
	o.cells, o.blocks, o.comments = reader.cells, nil, nil
	clear(o.continues)
	next := 1
	for i := range o.cells {
		cell := &o.cells[i]
		source := cell.Code(o.text)
		cell.Like = cmp.Or(magicFile(source), reader.like, "cell.py")
		code, first := parseAs(Detect(cell.Like, ""), source), o.LineAt(cell.Lines[0][0])
		cell.Filler = true
		for n, line := range cell.Lines {
			cell.Filler = cell.Filler && code.Filler(n+1)
			// Beside the code, its line holds only two quotes and perhaps a comma.
			own := strings.TrimSuffix(strings.TrimSpace(o.Text(first+n, first+n)), ",")
			cell.Packed = cell.Packed || o.LineAt(line[0]) != first+n || len(own) != line[1]-line[0]+2
		}
		if !cell.Packed {
			o.setAside(next, first-1)
			o.graft(code, first-1)
			next = first + code.Lines()
		}
	}
	o.setAside(next, o.Lines())
}

func (o *Outline) setAside(first, last int) {
	first, last = trimBlankLines(first, last, func(line int) bool { return strings.TrimSpace(o.Text(line, line)) == "" })
	if first <= last {
		o.asides.add(first, last)
		o.blocks = append(o.blocks, Block{Start: first, End: last})
	}
}

// graft adds the outline of a cell that follows a line. Its blocks get no
// names, since cells define the same names again and again.
func (o *Outline) graft(code *Outline, after int) {
	for line := 1; line <= code.Lines(); line++ {
		o.continues[after+line-1] = code.Continues(line)
		if code.Filler(line) {
			o.imports.add(after+line, after+line)
		}
		if code.InTest(line) {
			o.tests.add(after+line, after+line)
		}
		if block, ok := code.BlockAt(line); !ok || block.Start == line { // an empty line of code is not blank here
			o.blocks = append(o.blocks, Block{Start: after + line, End: after + max(line, block.End), Function: block.Function})
		}
	}
	for _, d := range code.definitions {
		d.Doc, d.Start, d.NameLine, d.End = d.Doc+after, d.Start+after, d.NameLine+after, d.End+after
		o.definitions = append(o.definitions, d)
	}
	earlier := len(o.scopes)
	for _, s := range code.scopes {
		s.Start, s.NameLine, s.HeadEnd, s.End = s.Start+after, s.NameLine+after, s.HeadEnd+after, s.End+after
		if s.outer >= 0 {
			s.outer += earlier
		}
		o.scopes = append(o.scopes, s)
	}
}

// magicFile reads a first line such as %%bash, which gives a cell a language of its own.
func magicFile(source string) string {
	if magic, ok := strings.CutPrefix(source, "%%"); ok {
		return fileIn(firstWord(magic))
	}
	return ""
}

// fileIn makes up the name of a file in a language that is given by its name or its extension, or returns "".
func fileIn(language string) string {
	language = strings.ToLower(language)
	for _, known := range languageTable {
		files := strings.Fields(known.files)
		if known.Source && !known.IsNotebook() && (known.Name == language || slices.Contains(files, "."+language)) {
			return "cell" + files[0]
		}
	}
	return ""
}

// A cellReader finds the code in a notebook of format 3 or 4.
type cellReader struct {
	*json.Decoder
	text  string
	cells []Cell
	like  string
}

func (r *cellReader) notebook() error {
	return r.each('{', func(key string) error {
		switch key {
		case "worksheets":
			return r.each('[', func(string) error { return r.notebook() })
		case "cells":
			return r.each('[', func(string) error { return r.cell() })
		case "metadata":
			var metadata struct {
				Kernelspec struct{ Language string }
				Info       struct{ Name string } `json:"language_info"`
			}
			err := r.Decode(&metadata)
			r.like = cmp.Or(fileIn(metadata.Info.Name), fileIn(metadata.Kernelspec.Language), r.like)
			return err
		}
		return r.Decode(new(json.RawMessage))
	})
}

func (r *cellReader) cell() error {
	var cell Cell
	isCode := false
	err := r.each('{', func(key string) error {
		var value json.RawMessage
		if err := r.Decode(&value); err != nil {
			return err
		}
		switch end := int(r.InputOffset()); key {
		case "cell_type":
			isCode = string(value) == `"code"`
		case "source", "input":
			cell.Lines = codeLines(r.text[:end], end-len(value))
		}
		return nil
	})
	if isCode && cell.Lines != nil {
		r.cells = append(r.cells, cell)
	}
	return err
}

// each reads an object or an array. Visit reads one value, and is given its key if it has one.
func (r *cellReader) each(opener json.Delim, visit func(key string) error) error {
	if token, err := r.Token(); err != nil || token != opener {
		return errors.New("not a notebook")
	}
	for r.More() {
		key := ""
		if opener == '{' {
			token, err := r.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err := r.Token()
	return err
}

// codeLines splits the JSON strings from an offset to the end of text into lines.
func codeLines(text string, at int) (lines [][2]int) {
	for start := -1; at < len(text); at++ {
		switch {
		case text[at] == '"' && start < 0:
			start = at + 1
		case text[at] == '"':
			if start < at || text[at-1] == '"' {
				lines = append(lines, [2]int{start, at})
			}
			start = -1
		case text[at] == '\\':
			if at++; text[at] == 'n' {
				lines, start = append(lines, [2]int{start, at + 1}), at+1
			}
		}
	}
	return lines
}
