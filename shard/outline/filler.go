package outline

import (
	"bytes"
	"regexp"
	"sort"
	"strings"
	"sync"
)

// This file tells code that does something from what only stands around it.

// lineRanges are sorted and disjoint. Each holds its first and its last line.
type lineRanges [][2]int

func (r lineRanges) has(line int) bool {
	i := sort.Search(len(r), func(i int) bool { return r[i][1] >= line })
	return i < len(r) && r[i][0] <= line
}

// add takes ranges in the order of their first lines, and passes over one that lies in the last.
func (r *lineRanges) add(first, last int) {
	if !r.has(first) {
		*r = append(*r, [2]int{first, last})
	}
}

// InTest reports whether a line is in a test that stands among the code that it tests.
func (o *Outline) InTest(line int) bool { return o.tests.has(line) }

// Filler reports whether a line holds only comments, imports, brackets or white space,
// or is [Outline.Aside].
func (o *Outline) Filler(line int) bool {
	if o.imports.has(line) || o.Aside(line) {
		return true
	}
	code := strings.TrimSpace(o.Code(line))
	if o.language.syntax == markupSyntax && code == "" {
		return !strings.ContainsAny(o.Text(line, line), "{%$?@") // a template runs what is in an HTML comment
	}
	word := strings.Trim(code, "{}()[];,: \t")
	switch word {
	case "", "end", "@end", "fi", "done", "esac", "<?php", "?>", "---", "public", "protected", "private", "#endif", "#else", "#pragma once":
		return true
	}
	return strings.HasPrefix(code, "//go:build ") || line == 1 && strings.HasPrefix(code, "#!/")
}

// The patterns below read the mask, where a string is a run of \x7f and a comment one of \x00.

// importForms match a whole statement that only names other code. Anything that computes a name is code.
var importForms = sync.OnceValue(func() *[syntaxCount]*regexp.Regexp {
	const names, rest = `[\w\s\x00\x7f.,:*{}\\]*`, `[\s\x00;]*$`
	dotted := `(import|package)\s` + names
	var forms [syntaxCount]*regexp.Regexp
	for id, form := range map[syntaxID]string{
		jsSyntax:     `import\b` + names + `|export\s*(type\s*)?[*{]` + names + `|(const|let|var|import)\s` + names + `=\s*require\(\x7f+\)[\w.]*|\x7f+`,
		pythonSyntax: `(import|from)\s[\w\s\x00.,*()\\]*|\x7f+`,
		goSyntax:     `package\s+\w+|import\b[\w\s\x00\x7f.()]*`,
		javaSyntax:   dotted, groovySyntax: dotted, kotlinSyntax: dotted, scalaSyntax: dotted, swiftSyntax: dotted, soliditySyntax: dotted, schemaSyntax: dotted,
		dartSyntax:   `(import|export|part|library)\s` + names,
		cSyntax:      `#\s*(include|import)\b.*|using\s+namespace\s[\w:]+`,
		csharpSyntax: `(global\s+)?using\s[\w\s.]+|namespace\s[\w.]+`,
		phpSyntax:    `use\s` + names + `|namespace\s[\w\\]+|declare\(strict_types\s*=\s*1\)`,
		rustSyntax:   `(pub(\(\w+\))?\s+)?(use\s` + names + `|mod\s+\w+|extern\s+crate\s[\w\s]+)`,
		rubySyntax:   `require(_relative)?[\s(]+\x7f+\)?`,
		luaSyntax:    `local\s+\w+\s*=\s*require[\s(]*\x7f+\)?`,
		zigSyntax:    `(pub\s+)?const\s+\w+\s*=\s*@import\(\x7f+\)[\w.]*`,
		elixirSyntax: `(import|alias|require)\s` + names,
		perlSyntax:   `(use|package)\s+[\w:.]+[\s\x7f]*`,
	} {
		forms[id] = regexp.MustCompile(`^(` + form + `)` + rest)
	}
	return &forms
})

// testForms match the decorators and the first line of a test. A name alone is
// not enough: test_connection may well be a handler.
var testForms = sync.OnceValue(func() *[syntaxCount]*regexp.Regexp {
	const annotated = `(^|\s)@(Test|ParameterizedTest)\b`
	var forms [syntaxCount]*regexp.Regexp
	for id, form := range map[syntaxID]string{
		rustSyntax:   `^(#\[.*\][\s\x00]*)*#\[(cfg\((test|all\(([^()]*,\s*)?test\s*(,.*)?\))\)\]|(\w+::)*(test|rstest|test_case|bench)[\](])`,
		zigSyntax:    `^test\b`,
		jsSyntax:     `^if\s*\(import\.meta\.vitest\)`,
		pythonSyntax: `(?m)^\s*class\s+\w+\((\w+\.)*(IsolatedAsyncio)?TestCase\)`,
		cSyntax:      `^(TEST|TEST_F|TEST_P|TEST_CASE|BOOST_AUTO_TEST_CASE)\(`,
		csharpSyntax: `(?m)^\s*\[(Test|TestCase|TestMethod|TestFixture|TestClass|Fact|Theory)[\](,]`,
		swiftSyntax:  annotated + `|:\s*XCTestCase\b`,
		javaSyntax:   annotated, kotlinSyntax: annotated, groovySyntax: annotated, scalaSyntax: annotated,
	} {
		forms[id] = regexp.MustCompile(form)
	}
	return &forms
})

// noteFiller records a statement outside any function if it is an import or a
// test. Limit is the last line of what it stands in.
func (p *parser) noteFiller(first, headLine, last, limit int, s *syntax) {
	start := p.lines[first].first
	head := p.mask[start:max(start, min(p.lines[headLine].last, start+maxHeadBytes))]
	switch form := testForms()[s.id]; {
	case s.id == rustSyntax && strings.HasPrefix(p.text[start:], "#![cfg(test)]"):
		p.tests.add(first+1, limit+1)
	case form == nil || !containsAny(head, []string{"test", "Test", "TEST", "bench", "[Fact", "[Theory"}):
	case form.Match(head) && !p.hasElse(first, last, s):
		p.tests.add(first+1, last+1)
	}
	end := max(start, p.lines[last].last)
	text := p.text[start:end]
	if p.mask[start] != stringByte && p.mask[start] != '#' && !isImportWord(firstWord(text)) {
		return
	}
	if form := importForms()[s.id]; form != nil && form.Match(p.mask[start:end]) && !strings.Contains(text, "${") && !strings.Contains(text, "#{") {
		p.imports.add(first+1, last+1)
	}
}

// hasElse reports whether a test under a condition has another branch, which is no test.
func (p *parser) hasElse(first, last int, s *syntax) bool {
	return s.id == jsSyntax && bytes.Contains(p.mask[p.lines[first].first:p.endOf(last)], []byte("else"))
}

// isImportWord spares most statements a pattern.
func isImportWord(word string) bool {
	switch word {
	case "import", "export", "from", "package", "use", "using", "global", "namespace", "declare", "pub", "mod", "extern",
		"require", "require_relative", "alias", "const", "let", "var", "local", "part", "library":
		return true
	}
	return false
}
