package report

// Untrusted text in a comment. Escaping is not enough there: GitHub and GitLab
// look for mentions, references and addresses after they have parsed the
// Markdown, everywhere but in code. So such words are set as code.

import (
	"strings"
	"sync"
	"unicode"

	"canvass/internal/inert"
	"canvass/internal/lazy"
)

var (
	// The pieces of a line: its own code spans, words, and what is left.
	pieces = lazy.Regexp("`[^`]+`|[^ `]+|.")

	// Mentions and mail, references (#1 !1 %1 &1 ~label $1 GH-1), addresses,
	// commits, and :emoji:. Dollar signs also open mathematics.
	liveWord = lazy.Regexp(`(?i)[@$]|[#!%&~][\w"]|gh-\d|://|www\.|[0-9a-f]{7}|:[\w+-]+:`)

	markup = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", `\`, `\\`, "`", "&#96;",
			"*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "#", `\#`)
	})
)

// mdLine is [MarkdownLine] in at most limit bytes.
func mdLine(s string, limit int) string {
	return fit(s, limit, MarkdownLine)
}

// mdText is like mdLine, but each line becomes a paragraph.
func mdText(s string, limit int) string {
	return fit(s, limit, func(s string) string {
		var paragraphs []string
		for line := range strings.Lines(s) {
			paragraphs = append(paragraphs, MarkdownLine(line))
		}
		return join("\n\n", paragraphs...)
	})
}

// MarkdownLine returns s as one line of inert Markdown. Its own code spans stay code.
func MarkdownLine(s string) string {
	var out strings.Builder
	code := "" // gathered, since two code spans side by side would read as one broken span
	text := func(s string) {
		if s != "" {
			out.WriteString(codeSpan(code) + markup().Replace(s))
			code = ""
		}
	}
	for _, piece := range pieces().FindAllString(inert.Line(oneLine(s)), -1) {
		switch {
		case len(piece) > 2 && piece[0] == '`':
			code += piece[1 : len(piece)-1]
		case liveWord().MatchString(piece):
			word := strings.TrimRight(piece, ".,;")
			code += word
			text(piece[len(word):])
		default:
			text(piece)
		}
	}
	return escapeOpening(out.String() + codeSpan(code))
}

// escapeOpening keeps a line from opening a list, a rule or a table, or from
// being a command such as GitLab's /merge.
func escapeOpening(line string) string {
	rest := strings.TrimLeftFunc(line, unicode.IsDigit)
	digits, openers := line[:len(line)-len(rest)], "-+=:/"
	if digits != "" {
		openers = ".)"
	}
	if rest != "" && strings.IndexByte(openers, rest[0]) >= 0 {
		return digits + `\` + rest
	}
	return line
}

// mdCode returns s as a code span of at most limit bytes.
func mdCode(s string, limit int) string {
	return fit(s, limit, codeSpan)
}

func codeSpan(s string) string {
	if s == "" {
		return ""
	}
	s, ticks := delimit(inert.Line(s), 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// MarkdownCode returns s as a block of code that nothing in it can close.
func MarkdownCode(s string) string { return fence("", []string{inert.Text(s)}) }

// fence returns inert lines as a code block that none of them can close.
func fence(language string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	code, ticks := delimit(strings.Join(lines, "\n"), 3)
	return ticks + language + "\n" + code + "\n" + ticks
}

// delimit returns a run of backticks longer than any in code. Parsers limit a
// delimiter's length, so a very long run in code is broken with spaces.
func delimit(code string, atLeast int) (shown, ticks string) {
	long := strings.Repeat("`", 16)
	shown, ticks = strings.ReplaceAll(code, long, long+" "), long[:atLeast]
	for strings.Contains(shown, ticks) {
		ticks += "`"
	}
	return shown, ticks
}
