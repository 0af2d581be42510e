package outline_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"canvass/shard/outline"
)

// checkInvariants holds an outline to what is promised of any text.
func checkInvariants(t *testing.T, path, text string) {
	t.Helper()
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s %.2000q: "+format, append([]any{path, text}, args...)...)
	}
	o := outline.Parse(path, text)
	if o.Text(1, o.Lines()) != strings.TrimSuffix(text, "\n") {
		fail("the lines do not add up to the text")
	}
	blank := func(line int) bool { return strings.TrimSpace(o.Text(line, line)) == "" }
	previous := 0
	for _, b := range o.Blocks() {
		if b.Start <= previous || b.End < b.Start || b.End > o.Lines() || blank(b.Start) || blank(b.End) {
			fail("bad block %+v after line %d", b, previous)
		}
		previous = b.End
	}
	for line := 1; line <= o.Lines(); line++ {
		if _, ok := o.BlockAt(line); !ok && !blank(line) {
			fail("line %d is in no block", line)
		}
		if len(o.Code(line)) > len(o.Text(line, line)) {
			fail("line %d has more code than text", line)
		}
	}
	var names []string
	previous = 0
	for _, d := range o.Definitions() {
		if d.Name == "" || utf8.ValidString(text) && !utf8.ValidString(d.Name) || d.Start < previous || !slices.IsSorted([]int{1, d.Doc, d.Start, d.NameLine, d.End, o.Lines()}) {
			fail("bad definition %+v", d)
		}
		names, previous = append(names, d.Name), d.Start
	}
	if got := outline.Names(path, text); !slices.Equal(got, names) {
		fail("Names gives %q, and Definitions %q", got, names)
	}
}

var troublemakers = strings.Split("{ } ( ) [ ] \" ' ` \\ / /* # <<A <script> </script> ${ \n \n\n \t @ : ; = \u00a0 \xff \x00 \x7f ?> \"\"\"", " ")

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := fixtures(t)
	for _, f := range all {
		for cut := range len(f.text) + 1 {
			checkInvariants(t, f.path, f.text[:cut])
		}
		for range 150 {
			text := f.text
			if random.IntN(4) == 0 {
				text = all[random.IntN(len(all))].text // the wrong language
			}
			for range 1 + random.IntN(4) {
				at := random.IntN(len(text) + 1)
				text = text[:at] + troublemakers[random.IntN(len(troublemakers))] + text[min(len(text), at+random.IntN(3)):]
			}
			checkInvariants(t, f.path, text)
		}
	}
}

var soupWords = strings.Fields(`a B A_B 1 . , * & - -> => :: := < > << <<< ! ? | % ~ $ $$ r R s q @end @interface #if #else #endif #define #[ <?php
	def func function fn class struct enum typedef type const var impl for operator get new return exports module create table if end else
	extern static namespace object init extension macro_rules resource define name: --- [[ ]] -- =begin __END__ TEST <!-- --> #! () {} pub export default`)

func TestWordSoup(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	paths := strings.Fields("js go java groovy kt scala swift c cs php rs zig dart sol pl ps1 py rb lua ex sh sql proto tf yml dockerfile mk html css json ini txt")
	words := slices.Concat(soupWords, troublemakers, []string{"\n", "\n  ", "\n    "})
	for range 1000 {
		text := ""
		for range 1 + random.IntN(12) {
			text += words[random.IntN(len(words))] + []string{"", " ", " ", "\n"}[random.IntN(4)]
		}
		for _, extension := range paths {
			checkInvariants(t, "a."+extension, text)
		}
	}
}

func TestOneStrayMarkSparesOtherFunctions(t *testing.T) {
	for path, function := range map[string]string{
		"a.js":   "function NAME(a) {\n  if (a) {\n    run(\"x\", 'y')HERE\n  }\n}\n\n",
		"a.go":   "func NAME(a int) {\n\trun(\"x\", `y`)HERE\n}\n\n",
		"a.c":    "int NAME(int a)\n{\n\trun(\"x\", 'y');HERE\n}\n\n",
		"a.rs":   "fn NAME(a: u8) {\n    run(\"x\", 'y');HERE\n}\n\n",
		"a.php":  "function NAME($a) {\n    run(\"x\", 'y');HERE\n}\n\n",
		"a.py":   "def NAME(a):\n    run(\"x\", 'y')HERE\n    pass\n\n",
		"a.rb":   "def NAME(a)\n  run(\"x\", 'y')HERE\nend\n\n",
		"a.bash": "NAME() {\n  run \"x\" 'y' HERE\n}\n\n",
	} {
		for _, stray := range []string{"{", "}", "(", ")", "[", `"`, "'", "`", " /*"} {
			text := strings.NewReplacer("NAME", "one", "HERE", "").Replace(function) +
				strings.NewReplacer("NAME", "two", "HERE", stray).Replace(function) +
				strings.NewReplacer("NAME", "three", "HERE", "").Replace(function)
			if got := blockNames(outline.Parse(path, text)); !slices.Equal(got, []string{"one", "two", "three"}) {
				t.Errorf("%s with a stray %s: blocks %q", path, stray, got)
			}
		}
	}
}

// hostile returns texts of about the given size that invite quadratic work.
func hostile(size int) map[string]string {
	texts := map[string]string{}
	for _, unit := range []string{
		"{", "(", "{\n", "f(\n", "a", " ", "\n", `\'`, `\"`, "`${", `"#{`, `"$(`, "/*", "(/[", "<<A ", "<<A\n", "<!--", "<script>", "@a(\n", "@a\n", "[",
		"#if\n{\n#else\n", "#", "a = ", "class A {\n", "%w(", "s{", "$a$b ", "a: |\n", "// ?><?php ", "f()\n", "a;\n", "a.", "<a", "=a\n", "@interface A\n", "q/", "a'", "a<\n ", "a: {\n", "}, a: {\n",
	} {
		texts[unit] = strings.Repeat(unit, size/len(unit))
	}
	texts["nested"] = strings.Repeat("function f() {\n", size/30) + strings.Repeat("}\n", size/30)
	texts["decorators"] = strings.Repeat("@a(\n", size/8) + strings.Repeat(")\n", size/8)
	return texts
}

func TestHostileText(t *testing.T) {
	for _, text := range hostile(1 << 10) {
		for _, f := range fixtures(t) {
			checkInvariants(t, f.path, text)
		}
	}
}

// A name goes into patterns, which must be valid UTF-8.
func TestALongNameIsNotCutInALetter(t *testing.T) {
	checkInvariants(t, "a.c", "typedef int (*a"+strings.Repeat("é", 150)+")(void);\n")
}

func FuzzParse(f *testing.F) {
	all := fixtures(f)
	for i, fixture := range all {
		f.Add(uint8(i), fixture.text)
	}
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		checkInvariants(t, all[int(language)%len(all)].path, text)
	})
}

// BenchmarkHostile shows a quadratic case as a rate far below the others.
func BenchmarkHostile(b *testing.B) {
	all := fixtures(b)
	for name, text := range hostile(256 << 10) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text) * len(all)))
			for b.Loop() {
				for _, f := range all {
					firstLine, _, _ := strings.Cut(f.text, "\n") // it may name the language
					outline.Parse(f.path, firstLine+"\n"+text)
				}
			}
		})
	}
}

func BenchmarkNames(b *testing.B) {
	for _, f := range fixtures(b)[:5] {
		text := strings.Repeat(f.text, 50)
		b.Run(f.path, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				outline.Names(f.path, text)
			}
		})
	}
}
