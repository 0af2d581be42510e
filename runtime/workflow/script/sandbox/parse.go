package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// A script is `export const meta = {…}` and then the body of an async function,
// in strict mode. The function's head shares the first line, so that every line
// keeps its number.
const (
	head = `(async function () { "use strict"; `
	tail = "\n})"

	maxScriptBytes = 512 << 10
)

// script is a compiled source.
type script struct {
	name, text string
	program    *goja.Program
	meta       workflow.Meta
	permission agent.Permission
}

func compile(source workflow.Source) (*script, error) {
	s := &script{name: "script.js", text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)} // as JavaScript reads them
	if source.File != "" {
		s.name = filepath.Base(source.File)
	}
	if len(s.text) > maxScriptBytes {
		return nil, fmt.Errorf("%s has %d bytes, and a script may have %d; pass data in args", s.name, len(s.text), maxScriptBytes)
	}
	body := s.text
	if strings.HasPrefix(body, "#!") {
		body = "//" + body[2:]
	}
	at := len(body) - len(skipComments(body))
	const export = "export"
	if strings.HasPrefix(body[at:], "import") {
		return nil, s.errorAt(file.Idx(1+len(head)+at), noImports)
	} else if !strings.HasPrefix(body[at:], export) {
		return nil, s.errorAt(file.Idx(1+len(head)+at), wantMeta)
	}
	body = body[:at] + strings.Repeat(" ", len(export)) + body[at+len(export):]
	tree, err := goja.Parse(s.name, head+body+tail, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, s.syntaxError(err)
	}
	if err := s.readMeta(tree, file.Idx(1+len(head)+at)); err != nil {
		return nil, err
	}
	if s.program, err = goja.CompileAST(tree, true); err != nil {
		return nil, s.syntaxError(err)
	}
	return s, nil
}

const (
	wantMeta  = "a script starts with `export const meta = { description: '…' }`"
	noImports = "a script cannot import; all that it needs is global"
)

func skipComments(text string) string {
	for {
		switch text = strings.TrimLeftFunc(text, unicode.IsSpace); {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return text
		}
	}
}

// statements are the script's own, or nil if it closes the function that it is put in.
func statements(tree *ast.Program) []ast.Statement {
	if whole, ok := tree.Body[0].(*ast.ExpressionStatement); ok && len(tree.Body) == 1 {
		if function, ok := whole.Expression.(*ast.FunctionLiteral); ok {
			return function.Body.List[1:]
		}
	}
	return nil
}

func (s *script) syntaxError(err error) error {
	wrong, ok := errors.AsType[*goja.CompilerSyntaxError](err)
	if !ok || wrong.File == nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	at, message := wrong.File.Position(wrong.Offset), wrong.Message
	switch _, after := s.around(at.Line, at.Column); {
	case at.Line > strings.Count(s.text, "\n")+1:
		message = "the script ends too soon, or its brackets do not match"
	case strings.HasPrefix(after, "import"):
		message = noImports
	case strings.HasPrefix(after, "export"):
		message = "a script exports only meta, and gives its result with `return`"
	}
	return fmt.Errorf("%s: SyntaxError: %s", s.place(at.Line, at.Column), message)
}

func (s *script) errorAt(index file.Idx, format string, args ...any) error {
	at := file.NewFile(s.name, head+s.text, 1).Position(int(index) - 1)
	return fmt.Errorf("%s: %s", s.place(at.Line, at.Column), fmt.Sprintf(format, args...))
}

// around cuts a line of the script at one of the engine's columns, which count bytes.
func (s *script) around(line, column int) (before, after string) {
	lines := strings.Split(s.text, "\n")
	if line == 1 {
		column -= len(head)
	} else if line < 1 || line > len(lines) {
		return lines[len(lines)-1], ""
	}
	text := lines[line-1]
	at := min(max(column-1, 0), len(text))
	return text[:at], text[at:]
}

// place names a position as an editor does.
func (s *script) place(line, column int) string {
	before, _ := s.around(line, column)
	return fmt.Sprintf("%s:%d:%d", s.name, min(line, strings.Count(s.text, "\n")+1), utf8.RuneCountInString(before)+1)
}

// placeIn finds the script's innermost frame in a stack trace.
func (s *script) placeIn(stack string) string {
	frame := regexp.MustCompile(`(?m)^\s*at (?:.* \()?` + regexp.QuoteMeta(strings.ToValidUTF8(s.name, "")) + `:(\d+):(\d+)`).FindStringSubmatch(stack)
	if frame == nil {
		return s.name
	}
	line, _ := strconv.Atoi(frame[1])
	column, _ := strconv.Atoi(frame[2])
	return s.place(line, column)
}

func (s *script) title() string { return cmp.Or(s.meta.Name, s.name) }
