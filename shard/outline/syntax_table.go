package outline

import "strings"

const allBrackets = "()[]{}"

func addBraceSyntaxes(all *[syntaxCount]syntax) {
	slashes, stars := lineComment("//"), blockComment("/*", "*/")
	double, single, triple := quote(`"`), quote("'"), quote(`"""`).long()
	backquote := quote("`").raw()
	for id, s := range map[syntaxID]syntax{
		jsSyntax: {
			delimiters: []delimiter{slashes, stars, double, single, quote("`").long().holding("${")},
			hook:       jsHook, hookBytes: "/'", decorator: "@", bodyAfter: ":=,",
			read: readJS, wordBytes: "#", keywords: defining("function", "class interface enum namespace module type", "const let var"),
			lambdas: []string{"=>", "function"}, nested: []string{"{", "=>"},
		},
		goSyntax: {
			delimiters: []delimiter{slashes, stars, double, single, backquote.long()},
			bodyAfter:  ":",
			read:       readGo, keywords: defining("func", "type", "const var"),
			lambdas: []string{"func("}, nested: []string{"func(", "type "},
		},
		javaSyntax: {
			delimiters: []delimiter{slashes, stars, triple, double, single},
			terminated: true, decorator: "@",
			read: readDeclaration, keywords: defining("", "class interface enum record", ""),
			lambdas: []string{"->"}, nested: []string{"{"},
		},
		groovySyntax: {
			delimiters: []delimiter{slashes, stars, triple, quote("'''").long(), double.holding("${"), single},
			decorator:  "@",
			read:       readDeclaration, keywords: defining("", "class interface enum trait", ""), nested: []string{"{"},
		},
		kotlinSyntax: {
			delimiters: []delimiter{slashes, stars.nesting(), triple.raw().holding("${"), double.holding("${"), single, backquote},
			decorator:  "@",
			read:       readKeyword, keywords: defining("fun constructor init", "class interface object", "val var typealias"),
			lambdas: []string{"{"}, nested: []string{"{", "fun ", "class "},
		},
		scalaSyntax: {
			delimiters: []delimiter{slashes, stars.nesting(), triple.raw(), double.holding("${")},
			hook:       characterHook, hookBytes: "'", decorator: "@", bodyAfter: ":=", closers: strings.Fields("end"),
			read: readKeyword, keywords: defining("def", "class trait object enum", "val var type given"),
			lambdas: []string{"=>"}, nested: []string{"{", "def "},
		},
		swiftSyntax: {
			delimiters: []delimiter{slashes, stars.nesting(), {open: `#"`, close: `"#`, multiline: true}, triple, double.holding(`\(`), backquote},
			decorator:  "@", closers: strings.Fields("where"),
			read: readKeyword, keywords: defining("func init deinit subscript", "class struct enum protocol extension actor", "let var typealias"),
			lambdas: []string{"{"}, nested: []string{"{"},
		},
		cSyntax: {
			delimiters: []delimiter{slashes, stars, double, single},
			hook:       cHook, hookBytes: `#"'`, terminated: true,
			read: readC, keywords: defining("", "struct union enum class", ""), nested: []string{"#", "struct ", "class "},
		},
		csharpSyntax: {
			delimiters: []delimiter{slashes, stars, triple.raw(), double, single},
			hook:       csharpHook, hookBytes: `#"`, terminated: true, decorator: "[",
			read: readDeclaration, keywords: defining("", "class interface enum struct record", ""),
			lambdas: []string{"=>"}, nested: []string{"{", "=>"},
		},
		phpSyntax: {
			delimiters: []delimiter{stars, double.long().holding("{$"), single.long()},
			hook:       phpHook, hookBytes: "?<#/", terminated: true, decorator: "#[",
			read: readKeyword, keywords: defining("function", "class interface trait enum", "const"), bare: true,
			lambdas: []string{"function", "fn(", "fn ("}, nested: []string{"function", "fn", "class "},
		},
		rustSyntax: {
			delimiters: []delimiter{slashes, stars.nesting(), double.long()},
			hook:       rustHook, hookBytes: `"'`, terminated: true, decorator: "#[",
			read: readRust, keywords: defining("fn", "struct enum union trait mod", "const static type let"),
			nested: []string{"fn ", "|", "struct ", "enum "},
		},
		zigSyntax: {
			delimiters: []delimiter{slashes, {open: `\\`}, double, single}, terminated: true,
			read: readKeyword, keywords: defining("fn", "", "const var"), nested: []string{"fn "},
		},
		dartSyntax: {
			delimiters: []delimiter{slashes, stars.nesting(), triple, quote("'''").long(), double.holding("${"), single.holding("${")},
			hook:       dartHook, hookBytes: `"'`, terminated: true, decorator: "@",
			read: readDeclaration, keywords: defining("", "class mixin enum extension", ""),
			lambdas: []string{"=>", ") {", "async {"}, nested: []string{"{"},
		},
		soliditySyntax: {
			delimiters: []delimiter{slashes, stars, double, single}, terminated: true,
			read: readKeyword, keywords: defining("function modifier constructor fallback receive", "contract library interface struct enum", ""),
		},
		perlSyntax: {
			delimiters: []delimiter{lineComment("#"), double.long(), single.long(), quote("`").long()},
			hook:       perlHook, hookBytes: "$/<=_qsmty", terminated: true,
			read: readKeyword, keywords: defining("sub", "package", "my our"),
			lambdas: []string{"sub "}, nested: []string{"sub "},
		},
		powershellSyntax: {
			delimiters: []delimiter{
				blockComment("<#", "#>"), lineComment("#"), single.long().raw(),
				{open: `@"`, close: "\n\"@", multiline: true}, {open: "@'", close: "\n'@", multiline: true},
				{open: `"`, close: `"`, multiline: true, escape: '`', hole: "$("},
			},
			hook: escapeHook, hookBytes: "`",
			read: readKeyword, wordBytes: "-", keywords: defining("function Function FUNCTION filter Filter", "class enum", ""), bare: true,
			nested: []string{"unction "},
		},
	} {
		s.brackets = allBrackets
		s.closers = append(s.closers, strings.Fields("else elsif elseif catch finally")...)
		all[id] = s
	}
}

// Languages that close a block with a word are read by their indentation, which
// a modifier such as Ruby's trailing "if" cannot mislead.
func addIndentedSyntaxes(all *[syntaxCount]syntax) {
	hash, double, single := lineComment("#"), quote(`"`), quote("'")
	triples := []delimiter{hash, quote(`"""`).long(), quote("'''").long()}
	for id, s := range map[syntaxID]syntax{
		pythonSyntax: {
			delimiters: append(triples, double, single), brackets: allBrackets,
			closers: strings.Fields("elif else except finally"), decorator: "@",
			read: readKeyword, keywords: defining("def", "class", "type"), bare: true, nested: []string{"def ", "class ", "lambda"},
		},
		rubySyntax: {
			delimiters: []delimiter{hash, double.long().holding("#{"), single.long(), quote("`").holding("#{")}, brackets: allBrackets,
			hook: rubyHook, hookBytes: "$/<=_%?", closers: strings.Fields("end else elsif when in rescue ensure"),
			read: readKeyword, wordBytes: "?!", keywords: defining("def", "class module", ""), bare: true,
			lambdas: []string{" do", "{ |"}, nested: []string{"def ", "class ", "module ", " do", "->", "lambda", "proc"},
		},
		luaSyntax: {
			delimiters: []delimiter{lineComment("--"), double, single}, brackets: allBrackets,
			hook: luaHook, hookBytes: "-[", closers: strings.Fields("end else elseif until then"),
			read: readKeyword, keywords: defining("function", "", "local"), bare: true,
			lambdas: []string{"function"}, nested: []string{"function"},
		},
		elixirSyntax: {
			delimiters: append(triples, double.long().holding("#{"), single), brackets: allBrackets,
			hook: elixirHook, hookBytes: "~?", closers: strings.Fields("end else rescue catch after"),
			read: readKeyword, wordBytes: "?!",
			keywords: defining("def defp defmacro defmacrop defguard defguardp defdelegate", "defmodule defprotocol defimpl", ""),
			lambdas:  []string{" do"}, nested: []string{" do", "fn"},
		},
		shellSyntax: {
			delimiters: []delimiter{double.long().holding("$("), single.long().raw(), quote("`")},
			brackets:   "{}", // a case pattern closes a parenthesis that it never opened
			hook:       shellHook, hookBytes: `#<\$`, closers: strings.Fields("then else elif fi do done esac"),
			read: readShell, wordBytes: "-:.", keywords: defining("function", "", ""), bare: true, nested: []string{"()", "function "},
		},
		sqlSyntax: {
			delimiters: []delimiter{lineComment("--"), blockComment("/*", "*/"), single.long().raw(), double.raw(), quote("`").raw()},
			brackets:   "()", hook: sqlHook, hookBytes: "$", terminated: true, closers: strings.Fields("END end EXCEPTION exception"),
			read: readSQL,
		},
	} {
		s.indented = true
		all[id] = s
	}
}

func addSettingsSyntaxes(all *[syntaxCount]syntax) {
	slashes, stars, hash, double := lineComment("//"), blockComment("/*", "*/"), lineComment("#"), quote(`"`)
	for id, s := range map[syntaxID]syntax{
		plainSyntax:  {sections: []string{"# ", "## "}},
		configSyntax: {hook: wordCommentHook, hookBytes: "#", delimiters: []delimiter{double}, closers: strings.Fields("end"), sections: []string{"["}},
		jsonSyntax:   {delimiters: []delimiter{slashes, stars, double}, brackets: allBrackets},
		cssSyntax:    {delimiters: []delimiter{stars, double, quote("'")}, brackets: "{}"},
		markupSyntax: {hook: markupHook, hookBytes: "<"},
		yamlSyntax:   {hook: yamlHook, hookBytes: `#"'|>`, read: readYAML, sections: []string{"---"}},
		dockerSyntax: {hook: dockerHook, hookBytes: "#<", sections: []string{"FROM ", "from "}},
		makeSyntax:   {hook: wordCommentHook, hookBytes: "#", closers: strings.Fields("else endif endef"), read: readMake, wordBytes: "-./%"},
		hclSyntax: {
			delimiters: []delimiter{hash, slashes, stars, double.holding("${")}, brackets: allBrackets,
			hook: heredocHook, hookBytes: "<", read: readHCL, wordBytes: "-",
		},
		schemaSyntax: {
			delimiters: []delimiter{hash, slashes, stars, quote(`"""`).long(), double}, brackets: allBrackets,
			read: readKeyword, keywords: defining("", "message service enum type input interface", ""),
		},
	} {
		s.indented, s.settings = true, true
		all[id] = s
	}
}
