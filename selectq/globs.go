package selectq

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"canvass/selectq/internal/ignore"
)

// Globs is a set of path patterns; a path matches if any of them does.
//
// A glob follows git's :(glob): * stops at a slash, ** crosses folders, and
// the path of a folder matches all that is under it. Beyond that, a glob with
// no slash matches a file's name at any depth, and {a,b} gives alternatives.
type Globs struct {
	key    string // equal for sets that were compiled from the same globs
	shapes []shape
}

// A shape is one glob without alternatives.
type shape struct {
	glob   string // "" if text is a path, which matches itself and all that is under it
	ofName bool   // the glob is for a path's last name

	// What every match holds and ends in, which rules out most paths.
	text, suffix string
}

const (
	wildcards = `*?[]{}\`
	// maxAlternatives bounds the expansion of braces, which is exponential.
	maxAlternatives = 4096
)

// CompileGlobs compiles a set of globs.
func CompileGlobs(globs ...string) (*Globs, error) {
	g := &Globs{key: strings.Join(globs, "\x00")}
	for _, glob := range globs {
		alternatives, err := alternativesOf(glob)
		if err != nil {
			return nil, fmt.Errorf("bad glob %q: %w", glob, err)
		}
		for _, alternative := range alternatives {
			g.add(alternative)
		}
	}
	return g, nil
}

// alternativesOf also refuses what other tools give a meaning, and here would quietly match nothing.
func alternativesOf(glob string) ([]string, error) {
	switch glob = spellOutClasses(glob); {
	case glob == "" || !doublestar.ValidatePattern(glob):
		return nil, errors.New(`it is empty or has an unclosed [ or {; write \[ or \{ for the character itself`)
	case glob[0] == '!' || glob[0] == ':':
		return nil, errors.New(`there is no negation or pathspec magic; name the files that you want, or write \! or \: for the character itself`)
	case isAtOrUnder(path.Clean(glob), ".."):
		return nil, errors.New("it leaves the repository; write the path from the root")
	}
	alternatives := expandBraces(nil, glob)
	if len(alternatives) > maxAlternatives {
		return nil, fmt.Errorf("it has over %d alternatives; use * or [...]", maxAlternatives)
	}
	return alternatives, nil
}

// spellOutClasses turns [[:digit:]], which doublestar lacks, into ranges.
func spellOutClasses(glob string) string {
	var spelled []byte
	for inClass := false; glob != ""; {
		rest, named := strings.CutPrefix(glob, "[:")
		if name, rest, closed := strings.Cut(rest, ":]"); inClass && named && closed && ignore.ClassRanges(name) != "" {
			for ends := ignore.ClassRanges(name); ends != ""; ends = ends[2:] {
				spelled = append(spelled, '\\', ends[0], '-', '\\', ends[1])
			}
			glob = rest
			continue
		}
		size := 1
		switch glob[0] {
		case '\\':
			size = min(2, len(glob))
		case '[', ']':
			inClass = glob[0] == '['
		}
		spelled, glob = append(spelled, glob[:size]...), glob[size:]
	}
	return string(spelled)
}

// expandBraces appends each alternative of a valid glob to done.
func expandBraces(done []string, glob string) []string {
	var open, start, depth int
	var choices []string
	for i := 0; i < len(glob) && len(done) <= maxAlternatives; i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += max(strings.IndexByte(glob[i:], ']'), 0)
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, glob[start:i]), i+1
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				for _, choice := range append(choices, glob[start:i]) {
					done = expandBraces(done, glob[:open]+choice+glob[i+1:])
				}
				return done
			}
		}
	}
	return append(done, glob)
}

func (g *Globs) add(glob string) {
	anyDepth, isFolder := !strings.Contains(glob, "/"), strings.HasSuffix(glob, "/")
	if glob = path.Clean("/" + glob)[1:]; glob == "" || glob == "**" {
		g.shapes = append(g.shapes, shapeOf("**/*"))
		return
	}
	// As in git, a path is first taken as it stands, so app/[id] names itself.
	if !strings.ContainsAny(glob, "*?") {
		g.shapes = append(g.shapes, shape{text: glob})
		if strings.Contains(glob, `\`) {
			g.shapes = append(g.shapes, shape{text: strings.NewReplacer(`\\`, `\`, `\`, "").Replace(glob)})
		}
	}
	switch {
	case anyDepth:
		glob = "**/" + glob
	case isLiteral(glob):
		return
	case isFolder:
		glob += "/**"
	}
	g.shapes = append(g.shapes, shapeOf(glob))
}

func shapeOf(glob string) shape {
	name, anyDepth := strings.CutPrefix(glob, "**/")
	s := shape{glob: name, ofName: anyDepth && !strings.Contains(name, "/")}
	if !s.ofName {
		if strings.HasSuffix(glob, "/**") {
			glob += "/*" // doublestar would let a/** match the file a
		}
		// It would also let [!a] match a slash.
		s.glob = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[!/-/", "[^", "[^/-/").Replace(glob)
	}
	s.text, s.suffix = requiredText(s.glob), glob[strings.LastIndexAny(glob, wildcards+"/")+1:]
	return s
}

func isLiteral(glob string) bool { return !strings.ContainsAny(glob, wildcards) }

// requiredText returns the longest run of plain characters ahead of any class or escape.
func requiredText(glob string) (longest string) {
	if i := strings.IndexAny(glob, `[\`); i >= 0 {
		glob = glob[:i]
	}
	for run := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// Match reports whether a slash path from the root matches. A nil or empty
// set matches everything.
func (g *Globs) Match(path string) bool {
	if g.matchesAll() {
		return true
	}
	for i := range g.shapes {
		if s := &g.shapes[i]; strings.HasSuffix(path, s.suffix) && s.match(path) {
			return true
		}
	}
	return false
}

func (g *Globs) matchesAll() bool { return g == nil || len(g.shapes) == 0 }

func (s *shape) match(path string) bool {
	if s.glob == "" {
		return isAtOrUnder(path, s.text)
	}
	if s.ofName {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return strings.Contains(path, s.text) && doublestar.MatchUnvalidated(s.glob, path)
}

func isAtOrUnder(path, folder string) bool {
	return strings.HasPrefix(path, folder) && (len(path) == len(folder) || path[len(folder)] == '/')
}
