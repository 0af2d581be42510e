package outline

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// A Language is a kind of file. There is one value for each, so pointers compare.
type Language struct {
	Name   string
	Source bool // code, templates or infrastructure config; false for prose and plain data

	syntax syntaxID
}

// languageTable lists each language with its files: ".ext" is an extension,
// "!name" the interpreter of a #! line, and anything else a file's name, which
// may have an ending of its own, as Makefile.am has.
var languageTable = [...]struct {
	Language
	files string
}{
	{Language{"other", false, plainSyntax}, ""},
	{Language{"javascript", true, jsSyntax}, ".js .jsx .mjs .cjs .es6 .gs Jakefile !node !nodejs !bun !zx"},
	{Language{"typescript", true, jsSyntax}, ".ts .tsx .mts .cts !deno !ts-node !tsx"},
	{Language{"python", true, pythonSyntax}, ".py .pyi .pyw .pyx .wsgi SConstruct SConscript !python !pypy !uv"},
	{Language{"starlark", true, pythonSyntax}, ".bzl .bazel .star Tiltfile"},
	{Language{"go", true, goSyntax}, ".go"},
	{Language{"java", true, javaSyntax}, ".java"},
	{Language{"groovy", true, groovySyntax}, ".groovy .gradle Jenkinsfile !groovy"},
	{Language{"kotlin", true, kotlinSyntax}, ".kt .kts"},
	{Language{"scala", true, scalaSyntax}, ".scala .sc .sbt"},
	{Language{"swift", true, swiftSyntax}, ".swift"},
	{Language{"c", true, cSyntax}, ".c .h"},
	{Language{"c++", true, cSyntax}, ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tcc .cu .cuh .ino"},
	{Language{"objective-c", true, cSyntax}, ".m .mm"},
	{Language{"c#", true, csharpSyntax}, ".cs .csx"},
	{Language{"php", true, phpSyntax}, ".php .phtml .php3 .php4 .php5 .php7 .ctp !php"},
	{Language{"rust", true, rustSyntax}, ".rs"},
	{Language{"zig", true, zigSyntax}, ".zig"},
	{Language{"dart", true, dartSyntax}, ".dart"},
	{Language{"solidity", true, soliditySyntax}, ".sol"},
	{Language{"ruby", true, rubySyntax}, ".rb .rake .gemspec .ru .jbuilder .podspec Gemfile Rakefile Vagrantfile Podfile Fastfile !ruby"},
	{Language{"lua", true, luaSyntax}, ".lua !lua !luajit"},
	{Language{"elixir", true, elixirSyntax}, ".ex .exs !elixir"},
	{Language{"perl", true, perlSyntax}, ".pl .pm .psgi !perl"},
	{Language{"shell", true, shellSyntax}, ".sh .bash .zsh .ksh .bats .bashrc .zshrc .profile !sh !bash !zsh !ksh !dash !ash"},
	{Language{"powershell", true, powershellSyntax}, ".ps1 .psm1 .psd1 !pwsh"},
	{Language{"batch", true, plainSyntax}, ".bat .cmd"},
	{Language{"assembly", true, plainSyntax}, ".S .asm"},
	{Language{"haskell", true, plainSyntax}, ".hs"},
	{Language{"ocaml", true, plainSyntax}, ".ml .mli"},
	{Language{"f#", true, plainSyntax}, ".fs .fsx"},
	{Language{"erlang", true, plainSyntax}, ".erl .hrl"},
	{Language{"clojure", true, plainSyntax}, ".clj .cljs .cljc"},
	{Language{"visual basic", true, plainSyntax}, ".vb .vbs"},
	{Language{"coffeescript", true, plainSyntax}, ".coffee"},
	{Language{"r", true, configSyntax}, ".R !rscript"},
	{Language{"julia", true, configSyntax}, ".jl !julia"},
	{Language{"jupyter", true, jsonSyntax}, ".ipynb"},
	{Language{"sql", true, sqlSyntax}, ".sql .psql .pgsql .ddl"},
	{Language{"protobuf", true, schemaSyntax}, ".proto"},
	{Language{"graphql", true, schemaSyntax}, ".graphql .gql"},
	{Language{"hcl", true, hclSyntax}, ".tf .tfvars .hcl .nomad"},
	{Language{"yaml", true, yamlSyntax}, ".yml .yaml"},
	{Language{"dockerfile", true, dockerSyntax}, ".Dockerfile Dockerfile Containerfile"},
	{Language{"make", true, makeSyntax}, ".mk .mak Makefile GNUmakefile Kbuild !make"},
	{Language{"cmake", true, configSyntax}, ".cmake CMakeLists.txt"},
	{Language{"html", true, markupSyntax}, ".html .htm .xhtml"},
	{Language{"vue", true, markupSyntax}, ".vue"},
	{Language{"svelte", true, markupSyntax}, ".svelte"},
	{Language{"template", true, markupSyntax}, ".erb .ejs .hbs .handlebars .mustache .jinja .jinja2 .j2 .twig .liquid .njk .tmpl .tpl .gohtml " +
		".jsp .jspx .asp .aspx .ascx .cshtml .razor .ftl .vm .eex .heex .pug .jade .haml .slim .astro .mako"},
	{Language{"xml", false, markupSyntax}, ".xml .xsd .xsl .xslt .svg .plist .csproj .config"},
	{Language{"css", false, cssSyntax}, ".css .scss .less"},
	{Language{"json", false, jsonSyntax}, ".json .jsonc .json5"},
	{Language{"config", false, configSyntax}, ".toml .ini .cfg .conf .properties .env .htaccess Kconfig"},
	{Language{"text", false, plainSyntax}, ".md .markdown .mdx .rst .adoc .txt .csv .tsv"},
}

var languagesByFile = sync.OnceValue(func() map[string]*Language {
	byFile := map[string]*Language{}
	for i := range languageTable {
		for file := range strings.FieldsSeq(strings.ToLower(languageTable[i].files)) {
			byFile[file] = &languageTable[i].Language
		}
	}
	return byFile
})

// LanguageNames lists the languages that [Globs] knows, sorted.
func LanguageNames() []string {
	var names []string
	for _, language := range languageTable[1:] {
		names = append(names, language.Name)
	}
	slices.Sort(names)
	return names
}

// Globs match the names of a language's files, as they are usually spelled and
// in lower case. An unknown language has none.
func Globs(language string) (globs []string) {
	for i := range languageTable {
		if languageTable[i].Name != language {
			continue
		}
		for usual := range strings.FieldsSeq(languageTable[i].files) {
			for _, file := range slices.Compact([]string{usual, strings.ToLower(usual)}) {
				if file[0] == '.' {
					globs = append(globs, "*"+file)
				} else if file[0] != '!' {
					globs = append(globs, file+"{,.*}")
				}
			}
		}
	}
	return globs
}

// Detect returns the language of a file, by its name or else by the #! line in
// head, which may be empty. An unknown language has the name "other".
func Detect(file, head string) *Language {
	byFile := languagesByFile()
	name := strings.ToLower(path.Base(file))
	stem, _, _ := strings.Cut(name, ".") // Dockerfile.dev, Makefile.am
	for _, key := range [...]string{name, path.Ext(name), stem} {
		if language := byFile[key]; language != nil && key[0] != '!' {
			return language
		}
	}
	if command, ok := strings.CutPrefix(head[:min(len(head), 256)], "#!"); ok {
		command, _, _ = strings.Cut(command, "\n")
		for word := range strings.FieldsSeq(strings.ToLower(command)) {
			if language := byFile["!"+strings.TrimRight(path.Base(word), "0123456789.")]; language != nil {
				return language
			}
		}
	}
	if strings.HasPrefix(head, "<?php") {
		return byFile[".php"]
	}
	return &languageTable[0].Language
}
