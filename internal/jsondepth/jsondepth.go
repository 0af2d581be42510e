// Package jsondepth measures how deeply JSON is nested without parsing it, so that
// a text can be refused before a parser spends time or memory on it.
package jsondepth

// Meter follows a text byte by byte. Its zero value is at the start of one.
type Meter struct {
	Depth, Deepest    int
	inString, escaped bool
}

// Step takes the next byte.
func (m *Meter) Step(c byte) {
	switch {
	case m.escaped:
		m.escaped = false
	case m.inString:
		m.inString, m.escaped = c != '"', c == '\\'
	case c == '"':
		m.inString = true
	case c == '{' || c == '[':
		m.Depth++
		m.Deepest = max(m.Deepest, m.Depth)
	case c == '}' || c == ']':
		m.Depth--
	}
}

// Of returns the greatest depth of a whole text.
func Of(text []byte) int {
	var m Meter
	for _, c := range text {
		m.Step(c)
	}
	return m.Deepest
}
