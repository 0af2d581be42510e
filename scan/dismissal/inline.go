package dismissal

// A comment `canvass:ignore RULE reason` dismisses a finding in the code itself.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/internal/yamlfile"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
)

const marker = "canvass:ignore"

var (
	// looseMarker also matches the slips, which dismiss nothing and get a hint.
	looseMarker = lazy.Regexp(`(?i)canvass?[\s:_-]*ignore`)
	ruleList    = lazy.Regexp("^[\\s:=]+[\\[(\"'`]?([\\w.,/-]+)[\\])\"'`]?|^[\\[(]([\\w.,/ -]+)[\\])]")
	commentEnd  = lazy.Regexp(`(\*/|-->|--%>|\*@|#\}|--\}\}).*|(-?%>|\}\}|\*\)|-\}|(--)?\]\]|\?>|[#=]>|=#|"""|''')\s*$`)

	// commentStart is all that stands before the marker on a line with no code.
	commentStart = lazy.Regexp(`^[\s/*#;<!{%'"@(:=\[.?|-]*((?i:rem|dnl|php)\s[\s/*#]*)?$`)

	// plainComment starts a comment, or ends one, whatever the language.
	plainComment = lazy.Regexp(`^\s*((//|<!--|@\*|\{#|\{\{!|\{/\*|<%(#|--)|\(\*\s).*|-->|\*[/@)]\}?|#\}|--%>)\s*$`)
)

// Inline reads a line's comment `canvass:ignore RULE reason`, for that rule.
// RULE may be several, with commas between.
func Inline(line, rule string) (reason string, found bool) {
	for _, comment := range strings.Split(line, marker)[1:] {
		if reason, found = reasons(comment)[rule]; found {
			return reason, true
		}
	}
	return "", false
}

// reasons maps each rule that is named after a marker to the text that follows it.
// A word after a comma and a space may be a rule or the start of the reason, so it is both.
func reasons(comment string) map[string]string {
	byRule := map[string]string{}
	if end := commentEnd().FindStringIndex(comment); end != nil {
		comment = comment[:end[0]]
	}
	for more := true; more; {
		parts := ruleList().FindStringSubmatch(comment)
		if parts == nil {
			break
		}
		comment = comment[len(parts[0]):]
		for _, rule := range strings.FieldsFunc(parts[1]+parts[2], func(r rune) bool { return r == ',' || r == ' ' }) {
			reason := strings.TrimSpace(strings.TrimLeft(comment, " \t:,-–—"))
			byRule[rule], byRule[strings.TrimRight(rule, ".")] = reason, reason
		}
		more = strings.HasSuffix(parts[1], ",")
	}
	return byRule
}

// reasonFor reads a line's comment for a finding, under its rule or the one that its reviewer gave it.
func reasonFor(f *finding.Finding, line string) (reason string, found bool) {
	if reason, found = Inline(line, f.Rule); found || f.Claim.Rule == "" {
		return reason, found
	}
	return Inline(line, f.Claim.Rule)
}

// inline returns the dismissal that a comment gives a finding, or nil.
func (d *Decisions) inline(f *finding.Finding) *report.Dismissal {
	doc, err := d.head.Doc(f.Path)
	if err != nil || d.barred.Comments {
		return nil
	}
	for _, line := range reach(doc, f, false) {
		if reason, found := reasonFor(f, doc.Text(line, line)); found {
			// An old comment does not cover a line that the change slips in beside it.
			byChange := d.change != nil && (f.Removed || d.change.File(f.Path).Adds(min(line, f.Line), max(line, f.EndLine)))
			return &report.Dismissal{Reason: cmp.Or(reason, "no reason given"), Inline: true, ByChange: byChange}
		}
	}
	return nil
}

// reach lists the lines whose comments speak of a finding: its own, those that open
// and close the brackets around it within its statement, and the comments above any
// that opens. A neighbour in the same list is none of these.
func reach(doc *source.Doc, f *finding.Finding, overBlanks bool) (lines []int) {
	last := min(f.EndLine, doc.Lines())
	for line := f.Line; line <= last; line++ {
		lines = append(lines, line)
	}
	lines = append(lines, commentsAbove(doc, f.Line, overBlanks)...)
	for line, depth := f.Line, indent(doc, f.Line); doc.Continues(line); {
		line--
		if code := doc.Code(line); strings.TrimSpace(code) != "" && indent(doc, line) < depth {
			if depth = indent(doc, line); strings.ContainsAny(code[len(code)-1:], "([{=") {
				lines = append(lines, line)
			}
			lines = append(lines, commentsAbove(doc, line, overBlanks)...)
		}
	}
	for line, depth := last+1, indent(doc, f.Line); doc.Continues(line); line++ {
		if code := strings.TrimSpace(doc.Code(line)); code != "" && indent(doc, line) < depth {
			if depth = indent(doc, line); strings.Trim(code, ")]},; \"'`") == "" {
				lines = append(lines, line)
			}
		}
	}
	for _, def := range doc.Definitions() {
		if def.NameLine == f.Line && def.Start < f.Line { // it has decorators
			lines = append(lines, commentsAbove(doc, def.Start, overBlanks)...)
		}
	}
	return lines
}

func indent(doc *source.Doc, line int) int {
	text := doc.Text(line, line)
	return len(text) - len(strings.TrimLeft(text, " \t"))
}

// commentsAbove lists the lines with a marker among the comments right above a line.
// The outline does not know every language's comments, so a line also counts as one
// if it starts as the marker's does.
func commentsAbove(doc *source.Doc, below int, overBlanks bool) (lines []int) {
	const most = 20
	var unknown []string // the lines so far that may be code
	for line := below - 1; line >= max(1, below-most) && (overBlanks || !doc.Blank(line)); line-- {
		text := doc.Text(line, line)
		isComment := strings.TrimSpace(doc.Code(line)) == "" || plainComment().MatchString(text)
		if at := looseMarker().FindStringIndex(text); at != nil && (isComment || commentStart().MatchString(text[:at[0]])) {
			opener := strings.TrimLeft(text[:at[0]], " \t")
			if !slices.ContainsFunc(unknown, func(other string) bool { return opener == "" || !strings.HasPrefix(other, opener) }) {
				lines = append(lines, line)
			}
		} else if !isComment {
			unknown = append(unknown, strings.TrimLeft(text, " \t"))
		}
	}
	return lines
}

// Hints says what is wrong with each comment that stands at a finding and dismisses
// nothing, and which entries were passed over. Call it after [Decisions.Dismiss].
func (d *Decisions) Hints(findings []*finding.Finding) (hints []string) {
	for _, inFile := range finding.ByFile(findings) {
		doc, err := d.head.Doc(inFile[0].Path)
		if err != nil || !looseMarker().MatchString(doc.Source()) {
			continue
		}
		done := map[int]bool{} // the comments that do their work, or have their hint
		for _, f := range inFile {
			for _, line := range reach(doc, f, false) {
				_, fits := reasonFor(f, doc.Text(line, line))
				done[line] = done[line] || fits && !d.barred.Comments
			}
		}
		for _, f := range finding.Filter(inFile, func(f *finding.Finding) bool { return f.Stands() && f.Dismissal == nil }) {
			for _, line := range reach(doc, f, true) {
				if text := doc.Text(line, line); !done[line] && looseMarker().MatchString(text) {
					done[line] = true
					hints = append(hints, fmt.Sprintf("%s:%d: this comment does not dismiss the finding on line %d. %s", f.Path, line, f.Line, d.hint(f, text)))
				}
			}
		}
	}
	slices.Sort(hints)
	return slices.Concat(d.notices, hints)
}

func (d *Decisions) hint(f *finding.Finding, line string) string {
	if d.barred.Comments {
		return "The policy does not allow such comments."
	}
	if _, fits := reasonFor(f, line); fits {
		return "Take out the blank line below it."
	}
	_, comment, _ := strings.Cut(line, marker)
	for _, rule := range slices.Sorted(maps.Keys(reasons(comment))) {
		if yamlfile.Nearest(rule, []string{f.Rule}) != "" {
			return fmt.Sprintf("It names %q; did you mean %q?", rule, f.Rule)
		}
	}
	return fmt.Sprintf("Write \"%s %s\" and a reason.", marker, f.Rule)
}
