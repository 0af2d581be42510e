package secret

// The forms in which a list of names is followed by lists of values.

import (
	"strings"

	"canvass/internal/chars"
)

// column hides the generated values under a name that heads a CSV file's column,
// and reports whether it is one. It also hides those of an SQL INSERT, and of an
// assignment to several names.
func (m *masker) column(n name, after cursor) bool {
	if n.strength == generatedValue {
		return false
	}
	if header := csvHeader(m.text); after.at() <= len(header) {
		m.csvColumn(n.atMost(mixedValue), strings.Count(n.margin, ","), len(header))
		return true
	}
	line, _, _ := strings.Cut(after.rest, "\n")
	if strings.Contains(n.margin, "INSERT INTO ") || strings.Contains(n.margin, "insert into ") {
		statement, _, _ := strings.Cut(after.rest, ";")
		m.hideGenerated(assignedSecret, after.at(), statement)
	} else if strings.HasSuffix(n.margin, ", ") && (strings.HasPrefix(line, ` = "`) || strings.HasPrefix(line, " = '") || strings.HasPrefix(line, ` := "`)) {
		m.hideGenerated(assignedSecret, after.at(), line)
	}
	return false
}

// csvHeader returns a text's first line if it is names between commas.
func csvHeader(text string) string {
	text = text[:min(len(text), longestValue)]
	header := leading(text, func(c byte) bool { return chars.IsWord(c) || c == ',' || c == '"' || c == ' ' })
	if !strings.Contains(header, ",") || strings.Contains(header, ", ") || !endsLine(text[len(header):]) {
		return ""
	}
	return header
}

func (m *masker) csvColumn(n name, column, at int) {
	for row := range strings.Lines(m.text[at:]) {
		start, place := at, 0
		for field := range strings.SplitSeq(row, ",") {
			if value := strings.Trim(field, "\" \r\n"); place == column && n.holds(value) {
				m.hideLiteral(assignedSecret, start+strings.Index(field, value), value)
			}
			start, place = start+len(field)+1, place+1
		}
		at += len(row)
	}
}

// NeedsAll reports whether what gives a secret away in this text may be any distance from it.
func NeedsAll(text string) bool {
	return csvHeader(text) != "" || strings.Contains(text, "kind: Secret")
}
