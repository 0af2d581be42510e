package match

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

type lineHit struct {
	line, start, end int
	patterns         []int
}

func scanAll(sc *Scanner, text []byte) (hits []lineHit) {
	sc.Scan(text, func(line, start, end int, patterns []int) {
		hits = append(hits, lineHit{line, start, end, slices.Clone(patterns)})
	})
	return hits
}

func reference(p Pattern) (*regexp.Regexp, error) {
	expr := p.Expr
	if p.Fixed {
		expr = regexp.QuoteMeta(expr)
	}
	if p.IgnoreCase {
		expr = "(?i)" + expr
	}
	return regexp.Compile(expr)
}

// scanSlowly is the definition of Scan.
func scanSlowly(t testing.TB, patterns []Pattern, text []byte) (hits []lineHit) {
	var compiled []*regexp.Regexp
	for _, p := range patterns {
		re, err := reference(p)
		if err != nil {
			t.Fatal(err)
		}
		compiled = append(compiled, re)
	}
	number, start := 1, 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimSuffix(line, []byte("\n"))
		h := lineHit{line: number, start: start, end: start + len(content)}
		for i, re := range compiled {
			if re.Match(content) {
				h.patterns = append(h.patterns, i)
			}
		}
		if h.patterns != nil {
			hits = append(hits, h)
		}
		number, start = number+1, start+len(line)
	}
	return hits
}

// withEachKernel runs f on the portable kernels, and on the assembly if it can run here.
func withEachKernel(f func()) {
	defer func() { useVectors = hasVectors }()
	for _, useVectors = range slices.Compact([]bool{false, hasVectors}) {
		f()
	}
}

func mustCompile(t testing.TB, patterns []Pattern) *Set {
	t.Helper()
	set, err := Compile(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func checkAgainstRegexp(t testing.TB, patterns []Pattern, texts ...[]byte) {
	t.Helper()
	sc := mustCompile(t, patterns).NewScanner()
	for _, text := range texts {
		want := scanSlowly(t, patterns, text)
		withEachKernel(func() {
			if diff := firstDifference(scanAll(sc, text), want, text); diff != "" {
				t.Fatalf("vectors %v, patterns %#v: %s", useVectors, patterns, diff)
			}
		})
	}
}

func firstDifference(got, want []lineHit, text []byte) string {
	describe := func(hits []lineHit, i int) string {
		if i >= len(hits) {
			return "nothing"
		}
		return fmt.Sprintf("%v %.200q", hits[i], text[hits[i].start:hits[i].end])
	}
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i].line != want[i].line || got[i].start != want[i].start ||
			got[i].end != want[i].end || !slices.Equal(got[i].patterns, want[i].patterns) {
			return fmt.Sprintf("got %s, want %s", describe(got, i), describe(want, i))
		}
	}
	return ""
}

func exprs(list ...string) (patterns []Pattern) {
	for _, expr := range list {
		patterns = append(patterns, Pattern{Expr: expr})
	}
	return patterns
}

var edgePatterns = []string{
	``, `^`, `$`, `^$`, `\A\z`, `(?m)^a$`, `\b`, `\B`, `a*`, `^\s*$`, `\s+$`, `.`, `(?s)a.b`, `^.$`, `^..$`,
	`\n`, `a\nb`, `a\n?`, `[^a]`, `\s`, `x[^\x00-\x{10FFFF}]`, `needle`, `^needle$`, `\bneedle\b`, `\Bneedle`,
	`(?i)kelvins`, `(?i)\bk\b`, `(?i)ſ`, `\x{212A}`, `(?i)[a-z]{7}$`, `(?i)été`, `(?i)ǅungla`, `\pL{3}`, `[^\w.]eval\(`,
	`\x{FFFD}`, `ab\x{FFFD}cd`, `ab\x{FFFD}{2}cd`, `ab.cd`, `\xff`, `[\x{D800}]`, `needle\r?$`, `\x00`,
}

var edgeTexts = []string{
	"", "\n", "\n\n", "a", "a\n", "a\nb", "a\n\nb\n", " \t\n", "needle", "needle\n", "xneedle\nneedle_\nneedle\r\n",
	"\u212Aelvin\u017F\nKELVINS\n\u212A\nk\nS", "ÉTÉ\nété\nǆUNGLA", "éeval(\n.eval(\neval(\n\xffeval(",
	"ab\xffcd\nab\uFFFDcd\nab\xe2\x84cd\nab\xed\xa0\x80cd\nÿ\n\xff\n\xc5\n\x00",
}

func TestEdgeCases(t *testing.T) {
	var texts [][]byte
	for _, text := range edgeTexts {
		texts = append(texts, []byte(text))
	}
	for _, expr := range edgePatterns {
		checkAgainstRegexp(t, exprs(expr), texts...)
		checkAgainstRegexp(t, []Pattern{{Expr: expr, IgnoreCase: true}, {Expr: expr, Fixed: true}}, append(texts, []byte(expr))...)
	}
	checkAgainstRegexp(t, exprs(edgePatterns...), texts...)
	checkAgainstRegexp(t, nil, texts...)
}

func TestRandomPatternsEqualRegexp(t *testing.T) {
	for seed := range uint64(1000) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		patterns := make([]Pattern, pick(g, 1, 1, 1, 2, 5, 20))
		for i := range patterns {
			patterns[i] = g.pattern()
		}
		checkAgainstRegexp(t, patterns, g.text(patterns, 3), g.text(patterns, 30))
	}
}

func TestThousandsOfLiterals(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(2, 2))}
	patterns := make([]Pattern, 300)
	for i := range patterns {
		words := make([]string, 10)
		for j := range words {
			for range 3 + g.IntN(12) {
				words[j] += string(rune('a' + g.IntN(26)))
			}
		}
		patterns[i] = Pattern{Expr: `\b(` + strings.Join(words, "|") + `)\s*\(`, IgnoreCase: i%3 == 0}
	}
	checkAgainstRegexp(t, patterns, g.text(patterns, 300))
}

// Each filter must find a match wherever it lies in a window or a segment.
func TestMatchAtEveryEdge(t *testing.T) {
	const needle = "needle_in_haystack 42"
	for _, patterns := range [][]Pattern{
		exprs(`\bneedle_in_haystack\b`),
		exprs(`\bnee`, `k 42$`, `needle_in_haystack`, `^needle`, `(?i)IN_HAY`, `absent`),
		exprs(`\b\w{18}\s+\d\d$`),
	} {
		sc := mustCompile(t, patterns).NewScanner()
		for _, filler := range []string{".", "....\n"} {
			for _, edge := range []int{80, windowSize, maxSegment} {
				for at := edge - 80; at < edge+10; at++ {
					text := []byte(strings.Repeat(filler, at)[:at] + needle + pick(generator{rand.New(rand.NewPCG(uint64(at), 0))}, "", "\n", "\n."))
					start := bytes.LastIndexByte(text[:at], '\n') + 1
					want := scanSlowly(t, patterns, text[max(start, at-1):])[:1]
					want[0].line, want[0].start, want[0].end = 1+bytes.Count(text[:at], []byte("\n")), start, at+len(needle)
					withEachKernel(func() {
						if diff := firstDifference(scanAll(sc, text), want, text); diff != "" {
							t.Fatalf("%v at %d: %s", patterns, at, diff)
						}
					})
				}
			}
		}
	}
}

func TestManySegments(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 3))}
	patterns := exprs(`^$`, `needle`, `\w{3}\s+\w{3}`, `(?i)kelvins`)
	checkAgainstRegexp(t, patterns, g.text(patterns, 30_000), bytes.Repeat([]byte("\n"), maxSegment+2))
}

// Confirming once for each candidate would take hours here.
func TestLongLineOfCandidates(t *testing.T) {
	text := append(bytes.Repeat([]byte("needle( "), 500_000), "end\nneedle"...)
	want := []lineHit{{1, 0, len(text) - len("\nneedle"), []int{1}}}
	for _, patterns := range [][]Pattern{
		exprs(`needle\(.*\d`, `needle\(.*d$`),
		exprs(`(needle|thread|pin|thimble|button)\(.*\d`, `needle\(.*d$`),
		exprs(`\w+\W+\d`, `\W\w{3}$`),
	} {
		if diff := firstDifference(scanAll(mustCompile(t, patterns).NewScanner(), text), want, text); diff != "" {
			t.Errorf("%v: %s", patterns, diff)
		}
	}
}

func TestStateBlowUpStaysWithinMemory(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(4, 4))}
	text := make([]byte, 7000)
	for i := range text {
		text[i] = pick[byte](g, 'a', 'b')
	}
	text[len(text)/2] = '\n'
	var patterns []Pattern
	for n := range 32 {
		patterns = append(patterns, Pattern{Expr: fmt.Sprintf(`^[ab]*a[ab]{%d}$`, 20+n)})
	}
	sc := mustCompile(t, patterns).NewScanner()
	if diff := firstDifference(scanAll(sc, text), scanSlowly(t, patterns, text), text); diff != "" {
		t.Error(diff)
	}
	total := 0
	for _, d := range sc.dfas.dfas {
		if d == nil {
			continue
		}
		size := 4*len(d.next) + len(strings.Join(d.keys, ""))
		if total += size; size > maxDFASize || total > maxCacheSize {
			t.Fatalf("a DFA holds %d bytes, and %d with those before it", size, total)
		}
	}
}

func TestPatternsWithVeryManyPaths(t *testing.T) {
	checkAgainstRegexp(t, exprs(`(a?b?|c*){300}d`, `(\b|\B|){500}x`, `((a|bc)(d|ef)?){200}`, strings.Repeat(`(\w\d|\s)`, 100)),
		[]byte("abcd\nx\n"+strings.Repeat("ad", 200)+"\n"+strings.Repeat("a1 ", 50)+"\n"+strings.Repeat("a1 ", 49)))
}

func TestScannersShareASet(t *testing.T) {
	patterns, text := exprs(edgePatterns...), []byte(strings.Join(edgeTexts, "\n"))
	set, want := mustCompile(t, patterns), scanSlowly(t, patterns, text)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if diff := firstDifference(scanAll(set.NewScanner(), text), want, text); diff != "" {
				t.Error(diff)
			}
		})
	}
	wg.Wait()
}

// FuzzScan takes one pattern from each line of its first argument.
func FuzzScan(f *testing.F) {
	for i, expr := range edgePatterns {
		f.Add(expr, []byte(edgeTexts[i%len(edgeTexts)]), uint64(i))
	}
	f.Add(strings.Join(edgePatterns[20:], "\n"), []byte(strings.Join(edgeTexts, "\n")), uint64(0))
	f.Fuzz(func(t *testing.T, list string, text []byte, seed uint64) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		var patterns []Pattern
		for expr := range strings.SplitSeq(list[:min(len(list), 300)], "\n") {
			p := Pattern{Expr: expr, IgnoreCase: g.IntN(4) == 0, Fixed: g.IntN(8) == 0}
			if Check(p) == nil {
				patterns = append(patterns, p)
			}
		}
		patterns = append(patterns, g.pattern())
		checkAgainstRegexp(t, patterns, text, g.text(patterns, 10))
	})
}

// In a long line the DFA starts near each candidate and stops soon after it.
func TestRandomPatternsOnLongLines(t *testing.T) {
	for seed := range uint64(150) {
		g := generator{rand.New(rand.NewPCG(seed, 7))}
		var patterns []Pattern
		for range pick(g, 1, 3) {
			patterns = append(patterns, Pattern{Expr: g.sequence(1) + pick(g, "needle", "(pin|thread)") + g.sequence(1)})
		}
		var text []byte
		for range 8 {
			for range pick(g, 2, 10, 600) {
				text = append(text, pick(g, "needle", "pin", "thread", "needle", g.noise(), g.word())...)
				if g.IntN(40) == 0 {
					text = append(text, g.text(patterns, 1)...)
				}
			}
			text = append(text, g.text(patterns, 1)...)
			text = append(text, '\r')
		}
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\n"), nil), []byte("\r"), []byte("\n"))
		checkAgainstRegexp(t, patterns, text)
	}
}

// So many short literals need more than one trigram filter.
func TestCrowdedFilters(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(8, 8))}
	patterns := make([]Pattern, 400)
	for i := range patterns {
		patterns[i].Expr = fmt.Sprintf(`%c%c%c`, 'a'+g.IntN(26), 'a'+g.IntN(26), 'a'+g.IntN(26))
	}
	if n := len(mustCompile(t, patterns).prefilter().literalFilters); n < 2 {
		t.Errorf("got %d filter", n)
	}
	checkAgainstRegexp(t, patterns, g.text(patterns, 1000))
}
