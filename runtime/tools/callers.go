package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"canvass/internal/chars"
	"canvass/internal/lazy"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

const (
	maxCalls     = 40
	maxMentions  = 12 // uses that are no calls, of which a common word has many
	maxCallLines = 8

	// indirectCalls are the methods by which a function is called, or queued as a job.
	indirectCalls = `call|apply|new|delay|apply_async|si?|perform_(?:async|later|now)`
)

var callersSpec = agent.Tool{
	Name: "callers",
	Description: "Show each call of a function, and where it is passed on, as to a router, with the function around it. Comments, imports and tests are left out. " +
		"It goes by the name, so a call on a variable may be of another type's method.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"name":{"type":"string","description":"Such as escape, or html.escape to leave out other modules' escape"},` +
		`"glob":{"type":"string","description":"Only in these files; one that picks mostly tests searches those"}},"required":["name"]}`),
}

type callersQuery struct {
	Name string `json:"name"`
	Glob string `json:"glob,omitempty"`
}

func (q *callersQuery) String() string { return fmt.Sprintf("callers %q%s", q.Name, within(q.Glob)) }

// use is a place where code names something.
type use struct {
	line, column int
	written      []string // the name, with the qualifiers before it
	called       bool
}

func (q *callersQuery) answer(ctx context.Context, tree *source.Tree, out *answer) error {
	parts, err := splitName(callersSpec.Name, q.Name)
	if err != nil {
		return err
	}
	globs, err := compileGlob(q.Glob)
	if err != nil {
		return err
	}
	if err := (selectq.Pattern{Expr: regexp.QuoteMeta(parts[len(parts)-1])}).Check(); err != nil {
		return mistake(err.Error())
	}
	r := &resolver{tree: tree, shows: out.mayShow}
	sought, err := newCallee(ctx, r, parts)
	if err != nil {
		return err
	}
	withTests := q.Glob != "" && asksForTests(tree, out, globs)
	query := selectq.Query{Patterns: sought.patterns("", globs), Only: func(path string) bool {
		language := outline.Detect(path, "")
		return out.mayShow(path) && (language.Source || language.Name == "other") && (withTests || !source.IsTestPath(path))
	}}
	list := useList{out: out}
	for file, err := range tree.Search(ctx, query) {
		if err := cmp.Or(err, sayUnsearched(file, out)); err != nil {
			return err
		} else if len(file.Hits) == 0 {
			continue
		}
		doc, err := tree.Doc(file.Path)
		if source.Unstable(err) {
			return err
		} else if err != nil || !doc.Language().Source {
			continue
		}
		for _, u := range sought.uses(doc) {
			inTest := doc.Language().Name == "rust" && doc.InTest(u.line)
			if (withTests || !inTest) && !list.add(doc, u) {
				out.say("[more calls; narrow the glob]\n")
				return r.err
			}
		}
	}
	switch {
	case list.mentions > maxMentions:
		out.say("[more uses that are no calls; narrow the glob]\n")
	case list.calls+list.mentions == 0:
		out.say("No caller was found outside tests. A framework or a name made at run time may still reach it, which grep can tell.\n")
	}
	return r.err
}

// asksForTests reports whether at least half of the code that a glob picks is tests,
// which allows for their helpers. All of a language, as in **/*.py, must be tests throughout.
func asksForTests(tree *source.Tree, out *answer, globs *selectq.Globs) bool {
	tests, others, extension, leftOut := 0, 0, "", map[string]bool{}
	for _, file := range tree.Files() {
		switch {
		case !out.mayShow(file.Path) || !outline.Detect(file.Path, "").Source:
		case !globs.Match(file.Path):
			leftOut[path.Ext(file.Path)] = true
		case source.IsTestPath(file.Path):
			tests, extension = tests+1, path.Ext(file.Path)
		default:
			others++
		}
	}
	return tests > 0 && (others == 0 || tests >= others && leftOut[extension])
}

var (
	qualifiers = lazy.Regexp(`(?:[\w$]*(?:\??\.|::|->))+$`)
	callStart  = lazy.Regexp(`^(?:(?:::)?<[^()]*>|!|\?\.|\.(?:` + indirectCalls + `))?\s*\(`)
	bodyStart  = lazy.Regexp(`(?:[=-]>|\)|\||\bfunc(?:tion)?\b.*)\s*\{$`)
	action     = lazy.Regexp(`(?:::class,\s*['"]|['"][\w\\/]+[@#])$`)
	assignment = lazy.Regexp(`^\s*(?::?=(?:[^=>]|$))|^\??:\s`)
)

// usesIn finds a name in a file's masked code, under each of its local names.
func usesIn(doc *source.Doc, name string, locals []string) (uses []use) {
	text, imports, inString := doc.Source(), doc.Imports(), doc.InString()
	defining := map[int]bool{}
	for _, def := range doc.Definitions() {
		defining[def.NameLine] = defining[def.NameLine] || def.Name == name
	}
	for _, local := range locals {
		for end := 0; strings.Contains(text[end:], local); {
			start := end + strings.Index(text[end:], local)
			end = start + len(local)
			line := doc.LineAt(start)
			const around = 200 // a minified line is long
			before, after := text[max(doc.Offset(line), start-around):start], text[end:min(doc.Offset(line+1), end+around)]
			if endsInWord(before) || endsInWord(after[:min(1, len(after))]) || doc.InComment(start) ||
				slices.ContainsFunc(imports, func(i source.Import) bool { return i.Start <= start && start < i.End }) {
				continue
			}
			if defining[line] {
				defining[line] = false // what follows on the line may be a call
				continue
			}
			u := use{line, start - doc.Offset(line), writtenAs(before, local), callStart().MatchString(after)}
			counts := u.called || !assignment().MatchString(after)
			if inString(start) { // which may hold code, or name a route's action
				counts = u.called && (strings.ContainsAny(before, "{<") || strings.Contains(before, "$(")) ||
					action().MatchString(before) && strings.IndexAny(after, `'"`) == 0
			}
			if counts {
				uses = append(uses, u)
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return a.line - b.line })
	return uses
}

// Calls returns, for each call of a name in some lines, the name with the qualifiers before it.
func Calls(doc *source.Doc, name string, first, last int) (calls [][]string) {
	for _, u := range usesIn(doc, name, []string{name}) {
		if u.called && first <= u.line && u.line <= last {
			calls = append(calls, u.written)
		}
	}
	return calls
}

// writtenAs is a name with the qualifiers before it. One that is no name, as in f().name, is "".
func writtenAs(before, name string) []string {
	return strings.Split(strings.NewReplacer("?.", ".", "::", ".", "->", ".").Replace(qualifiers().FindString(before))+name, ".")
}

func endsInWord(text string) bool {
	if text == "" {
		return false
	}
	c := text[len(text)-1]
	return chars.IsWord(c) || c == '$'
}

const topLevel = "top level"

// enclosing names the innermost definition around a line.
func enclosing(doc *source.Doc, line int) string {
	name := topLevel
	for _, def := range doc.Definitions() {
		if def.Start <= line && line <= def.End {
			name = def.Qualified
		}
	}
	return name
}

// useList shows uses by file and by function.
type useList struct {
	out             *answer
	calls, mentions int
	path, within    string
	last            int // the last line shown of that file
}

// add reports whether there was room for a call. One that spans lines is shown with its arguments.
func (l *useList) add(doc *source.Doc, u use) bool {
	switch {
	case doc.Path == l.path && u.line <= l.last:
		return true
	case u.called:
		if l.calls++; l.calls > maxCalls {
			return false
		}
	default:
		if l.mentions++; l.mentions > maxMentions {
			return true
		}
	}
	if doc.Path != l.path {
		l.out.say(doc.Path, "\n")
		l.path, l.within, l.last = doc.Path, "", 0
	}
	if within := enclosing(doc, u.line); within != l.within {
		l.out.say(" in ", within, "\n")
		l.within = within
	}
	if l.within == topLevel {
		l.sayStatement(doc, u.line)
	}
	for line, open, shown := u.line, 0, 0; line <= doc.Lines() && (shown == 0 || u.called && open > 0); line++ {
		code := strings.TrimSpace(doc.Code(line))
		if code == "" {
			continue
		} else if shown++; shown > maxCallLines || shown > 1 && bodyStart().MatchString(doc.Code(l.last)) {
			l.out.say("…\n")
			break
		}
		open += strings.Count(code, "(") - strings.Count(code, ")")
		l.say(doc, line, u.column)
	}
	l.out.placed(doc.Path, u.line, l.last)
	return true
}

// sayStatement shows how the statement around a line starts, since a function with
// no name is known by that, as in router.post("/login", () => {.
func (l *useList) sayStatement(doc *source.Doc, line int) {
	head := line
	for head > l.last && (doc.Code(head) == "" || strings.ContainsAny(doc.Code(head)[:1], " \t)]}")) {
		head--
	}
	if head == line || head <= l.last {
		return
	}
	l.say(doc, head, 0)
	if strings.HasSuffix(doc.Code(head), "(") && head+1 < line && doc.Code(head+1) != "" {
		l.say(doc, head+1, 0)
	}
	l.out.placed(doc.Path, head, l.last)
}

func (l *useList) say(doc *source.Doc, line, column int) {
	l.out.number(line)
	l.out.say("\t", source.Excerpt(strings.TrimSpace(doc.Code(line)), column, maxGrepLineBytes), "\n")
	l.last = line
}
