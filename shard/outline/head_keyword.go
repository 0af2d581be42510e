package outline

import "strings"

// A keywordReader reads the heads of languages in which a keyword such as def or fn
// introduces a definition, or in which a name is bound to a closure or a value.
type keywordReader struct{ *head }

func isModifier(word string) bool {
	switch word {
	case "public", "private", "protected", "internal", "fileprivate", "pub", "export", "default", "declare", "extern",
		"static", "final", "abstract", "override", "open", "sealed", "async", "suspend", "unsafe", "inline", "readonly",
		"data", "enum", "annotation", "inner", "value", "companion", "operator", "infix", "tailrec", "external", "lateinit",
		"const", "expect", "actual", "case", "implicit", "lazy", "mutating", "nonisolated", "convenience", "required",
		"indirect", "weak", "dynamic", "local", "private_class_method", "module_function", "get", "set", "extend", "mut":
		return true
	}
	return false
}

// skipModifiers returns the index of the first token that is not a modifier.
// A keyword is a modifier only before another keyword, as in "const fn".
func (h keywordReader) skipModifiers() int {
	for i := 0; ; {
		word, next := h.word(i), i+1
		if word == "pub" && h.kind(next) == '(' || word == "private" && isAny(h.kind(next), "([") || word == "extern" && h.kind(next) == stringToken {
			next++
		}
		if h.kind(next) != wordToken && (h.kind(next) != '*' || word != "async" && word != "static") {
			return i
		}
		if kind, isKeyword := h.syntax.keywords[word]; isKeyword {
			following, ok := h.syntax.keywords[h.word(next)]
			if !ok && h.word(next) != "unsafe" || following == kind && word != "enum" || h.kind(next+1) != wordToken {
				return i
			}
		} else if !isModifier(word) || word == "case" && h.syntax.id != scalaSyntax || h.syntax.id == pythonSyntax && word != "async" {
			return i
		}
		i = next
	}
}

func readKeyword(tokens *head) reading {
	h := keywordReader{tokens}
	return h.keyword(h.skipModifiers())
}

// keyword reads a head whose modifiers end at token i.
func (h keywordReader) keyword(i int) reading {
	keyword := h.word(i)
	kind, ok := h.syntax.keywords[keyword]
	switch {
	case keyword == "namespace" && h.syntax.id == phpSyntax:
		return reading{inside: inFile}
	case !ok:
		return h.binding(i, keyword == "local" || i > 0 && h.place == inType)
	case kind == Value && h.kind(i+1) == wordToken:
		if h.word(i+1) == "mut" {
			i++
		}
		return h.binding(i+1, true)
	case kind == Value:
		return h.binding(i, false)
	case kind == Type:
		return h.typeDefinition(i)
	}
	return h.functionDefinition(i)
}

func (h keywordReader) typeDefinition(i int) reading {
	keyword := h.word(i)
	if h.kind(i+1) == scopeToken {
		i++
	}
	owner, name, next := h.path(i + 1)
	if keyword == "extension" && h.kind(i+1) == '[' {
		name = h.wordIn(i + 1)
	}
	switch {
	case keyword == "object" && isAny(h.kind(i+1), "{:"), keyword == "class" && h.kind(i+1) == '<', keyword == "class" && h.kind(i+1) == '{', name.text == "extends":
		return reading{inside: inType} // companion object, class << self, an anonymous class
	case name.text == "" || h.syntax.id == jsSyntax && keyword == "type" && h.kind(next) != '=':
		return h.binding(i, false)
	case keyword == "mod" && h.kind(next) == ';':
		return reading{inside: unread}
	}
	r := reading{name: name, owner: owner, kind: Type, inside: inType}
	switch {
	case h.syntax.id == jsSyntax && (keyword == "namespace" || keyword == "module"), keyword == "mod":
		r.inside = inFile
	case h.syntax.id == jsSyntax && keyword != "class", h.syntax.id == rustSyntax && keyword != "trait", h.syntax.settings:
		r.inside = unread
	}
	return r
}

func (h keywordReader) functionDefinition(i int) reading {
	keyword, at := h.word(i), i+1
	if isAny(h.kind(at), "*&") && h.kind(at+1) == wordToken {
		at++
	}
	if h.kind(at) == '?' && keyword == "init" {
		at++
	}
	owner, name, next := h.path(at)
	if h.kind(next) == '?' && h.kind(next+1) == '.' { // Kotlin's Receiver?.name
		owner, name, next = qualify(owner, name.text), h.name(next+2), next+3
	}
	switch keyword {
	case "constructor", "init", "deinit", "subscript", "fallback", "receive":
		owner, name = "", h.name(i)
		if !isAny(h.kind(at), "({") || h.place != inType {
			return h.call()
		}
	case "def", "func":
		if h.syntax.id == rubySyntax && h.kind(next) == '.' { // def self.[]
			name, at = word{}, next+1
		}
		if name.text == "" && h.syntax.id != pythonSyntax && h.kind(at) != noToken && h.kind(at) != '(' { // an operator
			start := h.tokens[at].start
			rest := h.text[start:min(h.whole.end, start+len("[]= "))]
			name = word{rest[:len(rest)-len(strings.TrimLeft(rest, "+-*/%<>=!~^&|[]@"))], start}
		} else if h.syntax.id == rubySyntax && name.text != "" && h.kind(next) == '=' && h.tokens[next].start == name.at+len(name.text) {
			name.text = h.text[name.at:h.tokens[next].end] // a setter
		}
	}
	switch {
	case name.text == "" && h.kind(at) == '(':
		r := reading{callback: true, inside: inFunction}
		if h.word(i-1) == "default" || h.word(i-2) == "default" {
			r.label = "default"
		}
		return r
	case name.text == "":
		return h.binding(i, false)
	case h.endsWithSemicolon() && h.end() != '}' && !h.syntax.indented && h.find(next, '=') < 0:
		return reading{inside: unread} // a prototype
	}
	return reading{name: name, owner: owner, kind: Function, inside: inFunction}
}

// binding reads "name = value", with the name at token i. A declared name
// came after a keyword such as const, and needs no value.
func (h keywordReader) binding(i int, declared bool) reading {
	if h.syntax.id == phpSyntax && declared && h.kind(i) == wordToken && h.kind(i+1) == wordToken {
		i++ // a typed property
	}
	owner, name, next := h.path(i)
	if name.text == "" || h.isControl() && h.syntax.id != jsSyntax && !declared || name.text == "_" {
		return h.call()
	}
	equals := next
	if isAny(h.kind(next), "?!") && h.kind(next+1) == ':' {
		next++
	}
	property := h.kind(next) == ':' && h.syntax.id == jsSyntax && !declared && h.place != inType
	if h.kind(next) == ':' && !property || declared && h.syntax.id == goSyntax { // a type
		if equals = h.find(next, '='); equals < 0 {
			declared = declared || h.place == inType && h.syntax.id != rubySyntax
		}
	}
	if !declared && h.kind(equals) != '=' && (!property || h.inList) {
		return h.call()
	}
	r := reading{name: name, owner: owner, kind: Value, inside: h.plain().inside}
	value := len(h.tokens)
	if h.kind(equals) == '=' || property {
		value = equals + 1
	}
	for _, _, after := h.path(value); h.kind(value) == wordToken && h.kind(after) == '='; _, _, after = h.path(value) {
		value = after + 1 // a = b = value
	}
	exported := h.word(i) == "exports" || h.word(i) == "module"
	switch {
	case h.word(value) == "require" || h.word(value) == "import" || h.word(value+1) == "import":
		return h.plain()
	case h.isClosure(value):
		r.kind, r.inside = Function, inFunction
	case h.word(value) == "class" || h.word(value) == "struct" && h.syntax.id == zigSyntax:
		r.kind, r.inside = Type, inType
	case h.kind(value) != '{' && h.kind(value) != '[' && h.holdsLambda() || h.multiline && h.syntax.id == swiftSyntax && equals < 0:
		r.callback, r.inside = true, inFunction
	}
	if name.text == "exports" { // module.exports = function name() {…} is known by the inner name, if any
		if h.word(value) == "async" {
			value++
		}
		r.name, r.label, r.callback = word{}, "module.exports", r.inside == inFunction
		if r.kind != Value && h.kind(value+1) == wordToken && h.word(value+1) != "extends" {
			r.name, r.label = h.name(value+1), ""
		}
	} else if r.kind == Value && (property || !declared && !exported && (next > i+1 && h.syntax.id != luaSyntax || !h.syntax.bare && h.place != inType)) {
		r.name = (word{})
		if r.callback || !property { // it sets something that is defined elsewhere
			r.label = qualify(owner, name.text)
		}
	}
	return r
}

// isClosure reports whether the value that starts at token i is a function.
func (h keywordReader) isClosure(i int) bool {
	if word := h.word(i); (word == "async" || word == "static" || word == "move") && h.kind(i+1) != arrowToken {
		i++
	}
	switch id, word := h.syntax.id, h.word(i); {
	case word == "lambda":
		return id == pythonSyntax || id == rubySyntax
	case word == "proc" || h.kind(i) == thinToken:
		return id == rubySyntax
	case word == "fn":
		return id == phpSyntax || id == elixirSyntax
	case h.kind(i) == '|':
		return id == rustSyntax
	case h.syntax.keywords.isFunction(word):
		return h.end() == '}' || h.syntax.indented // not if it is called at once
	case id != jsSyntax:
		return false
	case h.kind(i) == '(' && h.kind(i+1) == ':': // a return type
		return h.find(i, arrowToken) >= 0 || h.find(i, '{') >= 0
	}
	return h.kind(i+1) == arrowToken && (h.kind(i) == '(' || h.kind(i) == wordToken) && (h.word(i+2) != "void" || h.kind(i+3) == wordToken)
}

func (k keywords) isFunction(word string) bool {
	kind, ok := k[word]
	return ok && kind == Function
}

func readJS(tokens *head) reading {
	h := keywordReader{tokens}
	i := h.skipModifiers()
	if h.kind(i) == '*' {
		i++
	}
	if h.word(0) == "export" && h.word(i) == "default" && h.kind(i+1) == '{' {
		return reading{inside: inLiteral}
	}
	name := h.name(i)
	isMethod := name.text != "" && h.kind(i+1) == '(' && isAny(h.kind(i+2), "{:") && h.end() == '}' && name.text != "function"
	switch name.text {
	case "if", "for", "while", "switch", "catch", "with", "return", "async", "case":
		isMethod = isMethod && (h.place == inType || !h.inList && h.followsComma())
	}
	if h.place == inFile && h.kind(1) == '=' && h.followsComma() { // var a = 1, b = 2
		return h.binding(0, true)
	}
	if h.place != inType && h.endsWithSemicolon() && (h.kind(i+1) == ':' && h.isClosure(i+2) || isMethod && h.kind(i+2) == ':') {
		return h.plain() // a member of an object's type
	}
	if isMethod && h.place != inFile {
		return reading{name: name, kind: Function, inside: inFunction}
	}
	if name.text == "return" && h.word(i+1) == "function" {
		i++
	}
	return h.keyword(i)
}

func readGo(tokens *head) reading {
	h := keywordReader{tokens}
	keyword := h.word(0)
	switch {
	case keyword == "func" && h.place == inFile:
		if h.kind(1) != '(' {
			return reading{name: h.name(1), kind: Function, inside: inFunction}
		}
		receiver, _, _ := strings.Cut(h.text[h.tokens[1].start:h.tokens[1].end], "[")
		receiver = strings.TrimRight(receiver, ") ,\n")
		return reading{name: h.name(2), owner: receiver[strings.LastIndexAny(receiver, "( *\t")+1:], kind: Function, inside: inFunction}
	case keyword == "type" && h.kind(1) == '(':
		return reading{inside: inTypeGroup}
	case keyword == "type":
		return reading{name: h.name(1), kind: Type, inside: unread}
	case h.place == inTypeGroup:
		return reading{name: h.name(0), kind: Type, inside: unread}
	case (keyword == "var" || keyword == "const") && h.kind(1) == '(' && h.place == inFile:
		return reading{inside: inValueGroup}
	case keyword == "var" || keyword == "const":
		return h.goValues(1)
	case h.place == inValueGroup:
		return h.goValues(0)
	case keyword == "import" && h.place == inFile:
		return reading{inside: unread}
	}
	return h.binding(0, false)
}

func (h keywordReader) goValues(i int) reading {
	r := h.binding(i, true)
	for ; h.kind(i+1) == ','; i += 2 {
		if name := h.name(i + 2); name.text != "_" && name.text != "" && r.name.text == "" {
			r.name, r.kind = name, Value
		} else if name.text != "_" && name.text != "" {
			r.aliases = append(r.aliases, name)
		}
	}
	return r
}

func readRust(tokens *head) reading {
	h := keywordReader{tokens}
	i := h.skipModifiers()
	switch keyword := h.word(i); {
	case keyword == "macro_rules":
		return reading{name: h.name(i + 2), kind: Function, inside: unread}
	case keyword == "impl" || keyword == "unsafe" && h.word(i+1) == "impl":
		r := reading{kind: Type, inside: inType}
		for i++; i < len(h.tokens) && h.word(i) != "where"; i++ {
			if h.kind(i) == wordToken {
				r.name = h.name(i)
			} else if isAny(h.kind(i), "[(") {
				r.name = h.wordIn(i)
			}
		}
		return r
	case h.place <= inType && (keyword == "extern" || h.kind(i+1) == '!' && h.kind(i+2) == '{'):
		return reading{inside: h.place} // items inside a macro such as cfg_if!
	}
	return h.keyword(i)
}

func readShell(h *head) reading {
	if h.kind(0) == wordToken && h.kind(1) == '(' && strings.Trim(h.text[h.tokens[1].start:h.tokens[1].end], "( )") == "" {
		return reading{name: h.name(0), kind: Function, inside: inFunction}
	}
	return readKeyword(h)
}
