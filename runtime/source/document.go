package source

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"canvass/shard/outline"
)

// Doc is one text file. Its outline is of the masked text.
type Doc struct {
	Path string
	*outline.Outline

	// Unmasked has the same length and lines as the masked text. It is for
	// selectors and for comparing, and must never be shown or stored.
	Unmasked string

	countTwins sync.Once
	twins      []int32

	findBlanks sync.Once
	blanks     []bool // by line
}

// UnmaskedLine is one line of [Doc.Unmasked].
func (d *Doc) UnmaskedLine(line int) string {
	return d.Unmasked[d.Offset(line):][:len(d.Text(line, line))]
}

// Twins counts the earlier lines that have the same code, in blocks of the same
// name. That tells copies of a line apart with no line number.
func (d *Doc) Twins(line int) int {
	d.countTwins.Do(func() {
		d.twins = make([]int32, d.Lines()+1)
		seen := map[[2]string]int32{}
		for _, block := range d.Blocks() {
			for n := block.Start; n <= block.End; n++ {
				key := [2]string{block.Name, Squeeze(d.Text(n, n))}
				d.twins[n] = seen[key]
				seen[key]++
			}
		}
	})
	return int(d.twins[min(line, d.Lines())])
}

// Blank reports whether a line is only white space. Each is looked at once, since
// a long line is asked about for every site in it.
func (d *Doc) Blank(line int) bool {
	d.findBlanks.Do(func() {
		d.blanks = make([]bool, d.Lines()+1)
		for n := range d.blanks {
			d.blanks[n] = strings.TrimSpace(d.Text(n, n)) == ""
		}
	})
	return uint(line) >= uint(len(d.blanks)) || d.blanks[line]
}

// Essence is a line as it is compared with another: without white space, and
// without its comment unless that is all there is. It may hold a secret.
func (d *Doc) Essence(line int) string {
	if code := Squeeze(d.Code(line)); code != "" && d.UnmaskedLine(line) == d.Text(line, line) {
		return code
	}
	return Squeeze(d.UnmaskedLine(line))
}

// Squeeze drops the white space, which reformatting changes.
func Squeeze(code string) string {
	return string(slices.DeleteFunc([]byte(code), func(c byte) bool { return IsSpace(rune(c)) }))
}

// IsSpace reports whether [Squeeze] drops a character.
func IsSpace(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }

// Words splits text into its names and numbers.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}
