package ignore

import "strings"

// Pattern is a path pattern as .gitignore and .gitattributes files write it.
// Matching takes time in proportion to the pattern's length times the path's.
type Pattern struct {
	segments   []segment // nil if the pattern is malformed, and so matches nothing
	suffix     string    // what every match ends in, which rules out most paths
	anchored   bool      // it has a slash, so it matches the path and not only the name
	folderOnly bool
	foldCase   bool
}

// A segment matches one name of a path; a nil one is ** and matches any number.
type segment []token

// A token matches a run of bytes (star), one of a set, or else the byte char.
type token struct {
	set  *byteSet
	char byte
	star bool
}

type byteSet [256]bool

// NewPattern compiles a pattern. With foldCase, ASCII letters match in either case.
func NewPattern(text string, foldCase bool) Pattern {
	p := Pattern{foldCase: foldCase}
	text, p.folderOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(text, "/")
	text = strings.TrimPrefix(text, "/")
	current := segment{}
	endSegment := func(last bool) {
		if p.anchored && len(current) > 1 && allStars(current) {
			p.segments = append(p.segments, nil)
			if !last {
				return
			}
			// A last ** stands for one name or more.
		}
		p.segments = append(p.segments, current)
	}
	for i := 0; i < len(text); i++ {
		t := token{char: text[i]}
		switch t.char {
		case '*':
			t.star = true
		case '?':
			t.set = &byteSet{}
			t.set.invert()
		case '[':
			var length int
			if t.set, length = parseClass(text[i:], foldCase); t.set == nil {
				return Pattern{}
			}
			i += length - 1
		case '\\':
			if i++; i == len(text) {
				return Pattern{}
			}
			t.char = text[i]
		}
		if t.char == '/' {
			endSegment(false)
			current = segment{}
			continue
		}
		t.char = p.fold(t.char)
		current = append(current, t)
	}
	endSegment(true)
	if !foldCase {
		p.suffix = text[strings.LastIndexAny(text, `*?]\/`)+1:]
	}
	return p
}

func allStars(s segment) bool {
	for _, t := range s {
		if !t.star {
			return false
		}
	}
	return true
}

func (s *byteSet) invert() {
	for c := range s {
		s[c] = !s[c]
	}
}

func (s *byteSet) add(first, last byte) {
	for c := int(first); c <= int(last); c++ {
		s[c] = true
	}
}

// parseClass reads [...] from the start of text. The set is nil if it is malformed.
func parseClass(text string, foldCase bool) (set *byteSet, length int) {
	set = &byteSet{}
	i := 1
	negated := i < len(text) && (text[i] == '!' || text[i] == '^')
	if negated {
		i++
	}
	previous := -1 // the byte that a range could start from
	for first := i; i < len(text) && (text[i] != ']' || i == first); i++ {
		isRange := text[i] == '-' && previous >= 0 && i+1 < len(text) && text[i+1] != ']'
		if isRange {
			i++
		} else if name, ok := className(text[i:]); ok {
			ranges := ClassRanges(name)
			if ranges == "" {
				return nil, 0
			}
			for ; ranges != ""; ranges = ranges[2:] {
				set.add(ranges[0], ranges[1])
			}
			i, previous = i+len("[::")+len(name), -1
			continue
		}
		if text[i] == '\\' {
			if i++; i == len(text) {
				return nil, 0
			}
		}
		if isRange {
			set.add(byte(previous), text[i])
			previous = -1
		} else {
			set[text[i]], previous = true, int(text[i])
		}
	}
	if i >= len(text) {
		return nil, 0
	}
	for c := 'a'; foldCase && c <= 'z'; c++ {
		set[c] = set[c] || set[c-'a'+'A']
	}
	if negated {
		set.invert()
	}
	return set, i + 1
}

// className reads [:name:] from the start of text.
func className(text string) (name string, ok bool) {
	if text, ok = strings.CutPrefix(text, "[:"); ok {
		text, _, ok = strings.Cut(text, "]")
	}
	name, closed := strings.CutSuffix(text, ":")
	return name, ok && closed
}

// ClassRanges returns the pairs of first and last bytes of a POSIX class such as "digit", or "".
func ClassRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
		"space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}

func (p *Pattern) fold(c byte) byte {
	if p.foldCase && 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}

// Match reports whether a slash path, from the folder of the pattern's file, matches.
func (p *Pattern) Match(path string, isFolder bool) bool {
	if !strings.HasSuffix(path, p.suffix) || p.folderOnly && !isFolder || p.segments == nil {
		return false
	}
	if !p.anchored {
		return p.matchName(p.segments[0], path[strings.LastIndexByte(path, '/')+1:])
	}
	// After a mismatch only the latest ** need take one more name, since whatever
	// an earlier one could take, the latest can take instead. So too for * below.
	retrySegment, retryAt := -1, 0
	for next, at := 0, 0; ; {
		if at > len(path) {
			return next == len(p.segments)
		}
		if next < len(p.segments) && p.segments[next] == nil {
			next++
			retrySegment, retryAt = next, at
			continue
		}
		if name, _, _ := strings.Cut(path[at:], "/"); next < len(p.segments) && p.matchName(p.segments[next], name) {
			next, at = next+1, at+len(name)+1
			continue
		}
		if retrySegment < 0 {
			return false
		}
		skipped, _, _ := strings.Cut(path[retryAt:], "/")
		retryAt += len(skipped) + 1
		next, at = retrySegment, retryAt
	}
}

func (p *Pattern) matchName(tokens segment, name string) bool {
	next, retryToken, retryAt := 0, -1, 0
	for at := 0; at < len(name); {
		switch c := p.fold(name[at]); {
		case next < len(tokens) && tokens[next].star:
			next++
			retryToken, retryAt = next, at
		case next < len(tokens) && tokens[next].accepts(c):
			next, at = next+1, at+1
		case retryToken < 0:
			return false
		default:
			retryAt++
			next, at = retryToken, retryAt
		}
	}
	return allStars(tokens[next:])
}

func (t token) accepts(c byte) bool {
	if t.set != nil {
		return t.set[c]
	}
	return t.char == c
}
