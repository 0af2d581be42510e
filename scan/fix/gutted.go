package fix

// Code that is gone has no findings. This file tells a change that removes what the
// code was for from one that mends it, by the words that are left outside comments.

import (
	"maps"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/shard/outline"
)

// edit is one file before and after a change. A side is nil if it has no such text file.
type edit struct{ before, after *source.Doc }

// gutted says what a change destroyed rather than fixed, or returns "".
func gutted(edits []edit, findings []report.Finding) string {
	left, added := map[string]bool{}, map[string]bool{}
	for _, e := range edits {
		old := routinesOf(e.before)
		maps.Copy(left, allWords(e.after))
		for name, now := range routinesOf(e.after) {
			if _, existed := old[name]; !existed {
				maps.Copy(added, now.body)
			}
		}
	}
	for _, e := range edits {
		if e.before == nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Path != e.before.Path })
		if slices.ContainsFunc(own, isFile) {
			continue
		}
		if len(own) > 0 && e.emptiesFile(own, left) {
			return e.before.Path
		}
		if name := e.gutsRoutine(own, added); name != "" {
			return name + " in " + e.before.Path
		}
	}
	return ""
}

// withWaysIn adds a stand-in for each way in from another file, which quotes its
// function's name. Deleting that function would hide the finding from a rescan too.
func withWaysIn(findings []report.Finding) []report.Finding {
	all := slices.Clone(findings)
	for _, f := range findings {
		for _, way := range f.WaysIn {
			if way.Path != f.Path {
				all = append(all, report.Finding{Path: way.Path, Quote: way.Within[strings.LastIndexByte(way.Within, '.')+1:]})
			}
		}
	}
	return all
}

// emptiesFile reports whether a file does nothing any more, or the changed files
// have next to nothing left of what stood around its findings.
func (e edit) emptiesFile(findings []report.Finding, left map[string]bool) bool {
	const enoughToTell = 8
	if len(allWords(e.after)) == 0 {
		return e.after == nil || len(allWords(e.before)) > 0 || strings.TrimSpace(codeOf(e.after, 1, e.after.Lines())) == ""
	}
	around := allWords(e.before)
	for _, f := range findings {
		for word := range wordsOf(f.Quote) {
			delete(around, word)
		}
	}
	return len(around) >= enoughToTell && 4*shared(around, left) < len(around)
}

// gutsRoutine returns the first routine that has become a stub or, in a file with
// findings, is gone. One may go if its body is among the added words, under another
// name or in another file, or if it has no finding and only served the code that had.
func (e edit) gutsRoutine(findings []report.Finding, added map[string]bool) (first string) {
	now := routinesOf(e.after)
	for name, old := range routinesOf(e.before) {
		var lost bool
		if kept, ok := now[name]; ok {
			ignoresInput := shared(old.header, old.body) > 0 && shared(old.header, kept.body)+shared(old.body, kept.body) == 0
			lost = len(kept.body) == 0 || ignoresInput
		} else if old.name != "" && len(findings) > 0 && 2*shared(old.body, added) < len(old.body) {
			elsewhere := codeOf(e.before, 1, old.start-1) + codeOf(e.before, old.end+1, e.before.Lines())
			faulty := slices.ContainsFunc(findings, func(f report.Finding) bool { return strings.Contains(e.before.Text(old.start, old.end), f.Quote) })
			lost = faulty || !wordsOf(elsewhere)[old.name]
		}
		if lost && len(old.body) > 0 && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// routine is a function, or a block that opens with a line of its own, as a handler does.
type routine struct {
	name         string // "" for such a block
	start, end   int
	header, body map[string]bool // their words
}

// routinesOf returns a file's routines by their qualified name or their opening line.
// Overloads count as one.
func routinesOf(doc *source.Doc) map[string]routine {
	routines := map[string]routine{}
	if doc == nil {
		return routines
	}
	defines := map[int]bool{}
	for _, def := range doc.Definitions() {
		if def.Kind == outline.Function {
			defines[def.Start] = true
			header, body := cutHeader(codeOf(doc, def.NameLine, def.End))
			r := routine{def.Name, def.Start, def.End, wordsOf(header), wordsOf(body)}
			maps.Copy(r.body, routines[def.Qualified].body)
			routines[def.Qualified] = r
		}
	}
	for _, block := range doc.Blocks() {
		opening := strings.TrimSpace(doc.Code(block.Start))
		if !defines[block.Start] && blockOpening().MatchString(opening) {
			routines["`"+opening+"`"] = routine{"", block.Start, block.End, wordsOf(opening), wordsOf(codeOf(doc, block.Start+1, block.End))}
		}
	}
	return routines
}

// cutHeader ends a function's header at the first brace or line break outside brackets,
// or with its parameters if it is all on one line.
func cutHeader(code string) (header, body string) {
	if strings.Count(code, "\n") == 1 && !strings.Contains(code, "{") {
		header, body, _ = strings.Cut(code, ")")
		return header, body
	}
	depth := 0
	for i, c := range code {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth <= 0 && (c == '{' || c == '\n'):
			return code[:i], code[i:]
		}
	}
	return code, ""
}

func codeOf(doc *source.Doc, start, end int) string {
	var code strings.Builder
	for line := start; line <= end; line++ {
		code.WriteString(doc.Code(line) + "\n")
	}
	return code.String()
}

func allWords(doc *source.Doc) map[string]bool {
	if doc == nil {
		return nil
	}
	return wordsOf(codeOf(doc, 1, doc.Lines()))
}

var (
	blockOpening = lazy.Regexp(`(=>|\bfunction\b.*) *\{$|\bdo( \|.*\|)?$`)

	// A string is one token, unless it may interpolate code.
	token = lazy.Regexp(`"""[^{]*?"""|"[^"\n{$]*"|'[^'\n{$]*'|[\pL\pN_]+`)

	// filler is what a stub is made of.
	filler = lazy.Regexp(`(?i)^(["'\d]|(pass|return|end|nil|none|null|nullptr|undefined|void|true|false|ok|new|raise|throw|panic|todo|unimplemented|exit|php|\w*(error|exception))$)`)
)

// wordsOf returns the words of some code that do something.
func wordsOf(code string) map[string]bool {
	words := map[string]bool{}
	for _, word := range token().FindAllString(code, -1) {
		if !filler().MatchString(word) {
			words[word] = true
		}
	}
	return words
}

func shared(words, others map[string]bool) (count int) {
	for word := range words {
		if others[word] {
			count++
		}
	}
	return count
}
