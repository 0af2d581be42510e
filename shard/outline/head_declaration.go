package outline

import "strings"

// A declarationReader reads the heads of C and its heirs, in which a function is a name
// with a parameter list and a body, and a variable is a name after a type.
type declarationReader struct{ *head }

func readC(tokens *head) reading {
	h := declarationReader{tokens}
	switch first := h.word(0); {
	case h.kind(0) == '#':
		return h.macro()
	case h.place == inFunction && !h.isLocalClass():
		return h.plain()
	case h.kind(0) == '@' && h.multiline:
		return reading{name: h.name(2), kind: Type, inside: inType}
	case isAny(h.kind(0), "+-") && h.kind(1) == '(' && h.end() == '}':
		return reading{name: h.name(2), kind: Function, inside: inFunction}
	case first == "extern" && h.kind(1) == stringToken && h.kind(2) == '{':
		return reading{inside: inFile}
	case first == "typedef":
		return h.typedef()
	case first == "using" && h.kind(2) == '=':
		return reading{name: h.name(1), kind: Value, inside: unread}
	}
	r := readDeclaration(tokens)
	if r.inside == inLiteral {
		r.inside = unread
	}
	return r
}

// isLocalClass reports whether a statement in a function defines a type that has methods.
func (h declarationReader) isLocalClass() bool {
	_, isType := h.typeDeclaration()
	return isType && containsAny(h.mask[h.whole.start:], []string{") {", ") const", ") override", ")\n"})
}

func (h declarationReader) macro() reading {
	if h.word(1) != "define" || h.kind(2) != wordToken {
		return reading{inside: unread}
	}
	r := reading{name: h.name(2), kind: Value, inside: unread}
	if h.kind(3) == '(' && h.tokens[3].start == h.tokens[2].end {
		r.kind = Function
	}
	return r
}

func (h declarationReader) typedef() reading {
	if last := len(h.tokens) - 1; h.kind(last) != '{' {
		r := reading{kind: Value, inside: unread}
		for i := 1; i <= last; i++ {
			if h.kind(i) == '(' && h.kind(i+1) == '(' { // (*name)(parameters)
				r.name = h.wordIn(i)
			}
			if h.kind(i) == '(' {
				break
			}
			if h.kind(i) == wordToken {
				r.name = h.name(i)
			}
		}
		return r
	}
	r, _ := h.typeDeclaration()
	r.kind = Type
	tail := h.whole.end
	for tail > h.whole.start && h.mask[tail-1] != '}' {
		tail--
	}
	for tail < h.whole.end {
		name := word{firstWord(h.text[tail:h.whole.end]), tail}
		tail += max(1, len(name.text))
		if !isWord(h.mask[name.at]) || isAttribute(name.text) || name.text == r.name.text {
			continue
		}
		if r.name.text == "" {
			r.name = name
		} else {
			r.aliases = append(r.aliases, name)
		}
		if tail < h.whole.end && h.mask[tail] != ',' {
			break
		}
	}
	return r
}

// isAttribute knows the words that decorate a C declaration after its name.
func isAttribute(word string) bool {
	switch word {
	case "final", "noexcept", "throw", "requires", "decltype", "alignas", "asm", "__asm__", "__attribute__", "__attribute", "__declspec",
		"__packed", "__aligned", "__maybe_unused", "__always_unused", "__used", "__section", "__read_mostly", "__ro_after_init", "__percpu":
		return true
	}
	return strings.HasPrefix(word, "__") && (strings.Contains(word, "init") && !strings.Contains(word[2:], "_") || strings.Contains(word, "cacheline_aligned"))
}

func readDeclaration(tokens *head) reading {
	h := declarationReader{tokens}
	first := h.word(0)
	switch {
	case h.kind(0) == '#':
		return reading{inside: unread}
	case first == "namespace" || h.word(1) == "namespace" && first != "using":
		return reading{inside: inFile}
	case h.place == inEnum && first != "" && (h.kind(1) == noToken || isAny(h.kind(1), ",;={") || h.kind(1) == '(' && (isMacroName(first) || h.end() != '}')):
		return h.enumerators()
	case h.isControl() || first == "import" || first == "package" || first == "friend" || first == "export" || first == "part":
		return h.plain()
	}
	if r, ok := h.typeDeclaration(); ok {
		return r
	}
	if r, ok := h.signature(); ok {
		return r
	}
	if r, ok := h.variable(); ok && h.place.holdsValues() {
		return r
	}
	return h.call()
}

func (h declarationReader) enumerators() reading {
	r := reading{name: h.name(0), kind: Value, inside: inLiteral}
	for i := 2; i < len(h.tokens); i++ {
		if name := h.name(i); h.kind(i-1) == ',' && name.text != "" {
			r.aliases = append(r.aliases, name)
		}
	}
	return r
}

func (h declarationReader) typeDeclaration() (reading, bool) {
	isC := h.syntax.id == cSyntax
	keyword := 0
	for ; ; keyword++ {
		if _, ok := h.syntax.keywords[h.word(keyword)]; ok {
			break
		}
		if h.kind(keyword) != wordToken && h.kind(keyword) != '@' && (!isC || h.kind(keyword) != '(') {
			return reading{inside: unread}, false
		}
	}
	r := reading{kind: Type, inside: inType}
	if h.word(keyword) == "enum" {
		r.inside = inEnum
	}
	if _, twice := h.syntax.keywords[h.word(keyword+1)]; twice { // enum class, record struct
		keyword++
	}
	if !isC {
		r.name = h.name(keyword + 1)
		return r, r.name.text != ""
	}
	for i := keyword + 1; h.kind(i) != '{' && h.kind(i) != ':'; i++ {
		switch {
		case h.kind(i) == wordToken && !isAttribute(h.word(i)):
			r.name = h.name(i)
		case h.kind(i) == wordToken, h.kind(i) == scopeToken:
		case h.kind(i) == '(' && (isAttribute(h.word(i-1)) || i == keyword+2 && h.kind(i+1) == wordToken):
		default:
			return reading{inside: unread}, false // a function or a variable of that type
		}
	}
	return r, h.kind(len(h.tokens)-1) == '{'
}

// signature reads a function's definition.
func (h declarationReader) signature() (reading, bool) {
	best, hasBody := -1, h.end() == '}'
scan:
	for i := range h.tokens {
		switch word := h.word(i); {
		case word == "operator":
			if list := h.find(i+2, '('); list > 0 && (hasBody || h.kind(list+1) == arrowToken) {
				name := h.name(i)
				name.text = strings.Join(strings.Fields(h.text[name.at:h.tokens[list].start]), "")
				return reading{name: name, owner: h.ownerOf(i), kind: Function, inside: inFunction}, true
			}
		case word == "new" && h.syntax.id != cSyntax && h.kind(i+2) == '(' && (i == 0 || h.kind(i-1) != wordToken), word == "return", word == "throw" && i == 0, h.kind(i) == '=':
			return reading{}, false
		case word == "get" && h.syntax.id == dartSyntax && h.kind(i+1) == wordToken:
			best = i + 1
		case h.kind(i) == arrowToken:
			hasBody = true
			break scan
		case best >= 0 && (h.kind(i) == ':' || h.kind(i) == thinToken || word == "throws" || word == "where"):
			hasBody = hasBody || h.find(i, arrowToken) >= 0
			break scan
		case h.syntax.id == csharpSyntax && isCSharpModifier(word): // before a tuple's type, or a lambda's parameters
		case h.syntax.id == javaSyntax && h.place == inType && h.kind(i+1) == '{' && best < 0 && word != "" && !isModifier(word) && (i == 0 || isModifier(h.word(i-1))):
			best = i // a record's compact constructor
		case word != "" && h.kind(i+1) == '(' && !isAttribute(word) && h.outranks(i, best):
			best = i
		}
	}
	if best < 0 || !hasBody {
		return reading{}, false
	}
	if !h.place.holdsValues() && (h.kind(best-1) != wordToken && !isAny(h.kind(best-1), "[?") && (h.kind(best-1) != '(' || h.syntax.id != csharpSyntax) || h.word(best-1) == "await" || h.word(best-1) == "new") {
		return reading{}, false // among statements, only a return type tells it from a call with a block
	}
	if h.kind(best-1) == '.' && h.syntax.id == groovySyntax || best == 0 && h.syntax.id == groovySyntax && h.place == inFile {
		return reading{}, false
	}
	r := reading{name: h.name(best), owner: h.ownerOf(best), kind: Function, inside: inFunction}
	switch {
	case h.kind(best-1) == '~':
		r.name.text, r.owner = "~"+r.name.text, h.ownerOf(best-1)
	case h.kind(best+2) == '(' && h.syntax.id == cSyntax && !isMacroName(r.name.text): // int (*name(…))(…)
		r.name = h.wordIn(best + 1)
	case h.syntax.id == cSyntax && h.place == inFile && r.owner == "" && isMacroName(r.name.text) && (best == 0 || h.word(best-1) == "static"):
		first := h.wordIn(best + 1) // SYSCALL_DEFINE3(open, …), or TEST(Suite, Case)
		if first.text == "" {
			break
		}
		second := h.wordFrom(first.at+len(first.text), h.tokens[best+1].end)
		if strings.Contains(r.name.text, "TEST") && second.text != "" {
			r.owner, first = first.text, second
		}
		r.name = first
	}
	return r, true
}

func isCSharpModifier(word string) bool {
	switch word {
	case "public", "private", "protected", "internal", "static", "async", "override", "virtual", "sealed", "unsafe", "readonly", "partial":
		return true
	}
	return false
}

// outranks reports whether the word at i is more likely a function's name than
// the one at best. Macros with arguments may stand before and after the name.
func (h declarationReader) outranks(i, best int) bool {
	if best < 0 {
		return true
	}
	if h.kind(i-1) != '(' && h.word(i-1) != "const" && h.word(i-1) != "override" && h.word(i-1) != "noexcept" {
		return true
	}
	name, earlier := h.word(i), h.word(best)
	return !isMacroName(name) && (isMacroName(earlier) || !strings.HasPrefix(name, "__") && strings.HasPrefix(earlier, "__"))
}

// ownerOf returns the class that is written before token i, as in A::name.
func (h declarationReader) ownerOf(i int) string {
	if h.kind(i-1) != scopeToken {
		return ""
	}
	return h.word(i - 2)
}

// variable reads the definition of a variable, a field or a property.
func (h declarationReader) variable() (reading, bool) {
	name, i := -1, 0
	for ; i < len(h.tokens) && !isAny(h.kind(i), "=;,{") && h.kind(i) != arrowToken; i++ {
		if word := h.word(i); word != "" && !isAttribute(word) {
			name = i
		} else if h.kind(i) == '(' && !isAttribute(h.word(i-1)) && h.word(i-1) != "Function" {
			return h.macroVariable(i)
		}
	}
	if name <= 0 || h.word(0) == "extern" || h.word(0) == "return" || h.word(name) == "operator" || h.kind(name-1) == '.' {
		return reading{}, false
	}
	if _, isTag := h.syntax.keywords[h.word(name-1)]; isTag || h.syntax.id == cSyntax && h.place != inFile && h.kind(i) != '=' {
		return reading{}, false // a forward declaration, or a struct's field
	}
	r := reading{name: h.name(name), owner: h.ownerOf(name), kind: Value, inside: inLiteral}
	if h.kind(i) == '{' && h.multiline && h.syntax.id == csharpSyntax || h.holdsLambda() {
		r.callback, r.inside = true, inFunction
	}
	return r, true
}

// macroVariable reads a C variable such as DEFINE_MUTEX(name) or (*name)(…), whose group is token i.
func (h declarationReader) macroVariable(i int) (reading, bool) {
	if h.syntax.id != cSyntax || h.place != inFile || h.word(0) == "extern" {
		return reading{}, false
	}
	group := h.text[h.tokens[i].start:h.tokens[i].end]
	defines := isMacroName(h.word(i-1)) && (strings.HasPrefix(h.word(i-1), "DEFINE_") || h.word(0) == "static") && !strings.Contains(group, ",")
	return reading{name: h.wordIn(i), kind: Value, inside: unread}, defines || strings.HasPrefix(group, "(*") && h.kind(i+1) == '('
}
