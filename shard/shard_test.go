package shard_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"canvass/shard"
	"canvass/shard/outline"
)

// grep signals each line that holds word, as a selector would.
func grep(o *outline.Outline, word string) []shard.Signal {
	var signals []shard.Signal
	for line := 1; line <= o.Lines(); line++ {
		text := o.Text(line, line)
		if !strings.Contains(text, word) {
			continue
		}
		signal := shard.Signal{Line: line, Rule: word}
		for column := range len(text) {
			if len(text) > shard.LongLine && strings.HasPrefix(text[column:], word) {
				signal.Columns = append(signal.Columns, column)
			}
		}
		signals = append(signals, signal)
	}
	return signals
}

func sinks(path, text string) []shard.Site {
	o := outline.Parse(path, text)
	return shard.Sites(path, o, grep(o, "sink"))
}

// checkSites holds the sites to their invariants, and returns the bytes that lie in one.
func checkSites(t *testing.T, o *outline.Outline, signals []shard.Signal) []bool {
	t.Helper()
	type place struct {
		rule         string
		line, column int
	}
	places := func(s shard.Signal) (all []place) {
		for _, column := range s.Columns {
			all = append(all, place{s.Rule, s.Line, column})
		}
		if all == nil {
			return []place{{s.Rule, s.Line, 0}}
		}
		return all
	}
	want, got, ids := map[place]int{}, map[place]int{}, map[string]bool{}
	for _, signal := range signals {
		for _, p := range places(signal) {
			want[p]++
		}
	}
	text, end := o.Source(), 0
	covered := make([]bool, len(text))
	for _, site := range shard.Sites("a", o, signals) {
		start := o.Offset(site.Line) + site.Column
		where := fmt.Sprintf("the site at %d:%d, of %d bytes,", site.Line, site.Column, len(site.Text))
		switch {
		case start < end:
			t.Fatal(where, "overlaps the one before")
		case !strings.HasPrefix(text[start:], site.Text) || site.EndLine != site.Line+strings.Count(site.Text, "\n"):
			t.Fatal(where, "is not what stands there")
		case len(site.Text) > shard.MaxSiteBytes || utf8.ValidString(text) && !utf8.ValidString(site.Text):
			t.Fatal(where, "is badly cut")
		case len(site.Rules) == 0 || !slices.IsSorted(site.Rules) || ids[site.ID] || len(site.ID) != 16:
			t.Fatal(where, "has no rule, unsorted rules or a bad id")
		}
		ids[site.ID], end = true, start+len(site.Text)
		for i := start; i < end; i++ {
			covered[i] = true
		}
		for _, signal := range site.Signals {
			for _, p := range places(signal) {
				got[p]++
				if at := o.Offset(p.line) + p.column; at < start || at >= end && o.Text(p.line, p.line) != "" {
					t.Fatal(where, "does not hold", p)
				}
			}
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("the sites hold %d places of %d, or some twice", len(got), len(want))
	}
	return covered
}

func checkFile(t *testing.T, path, text string) {
	t.Helper()
	o := outline.Parse(path, text)
	found := grep(o, "sink")
	checkSites(t, o, found)
	for _, signals := range [][]shard.Signal{shard.Cover(o, "all"), slices.Concat(found, shard.Cover(o, "all"), shard.Cover(o, "files"))} {
		covered := checkSites(t, o, signals)
		for at, r := range text {
			if !covered[at] && strings.TrimSpace(string(r)) != "" {
				t.Fatalf("Cover misses byte %d, on line %d", at, o.LineAt(at))
			}
		}
	}
}

// function writes a JavaScript function of any size, at times with minified lines.
func function(random *rand.Rand, name string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "function %s(request) {\n", name)
	for range 1 << random.IntN(10) {
		switch n := random.IntN(400); {
		case n < 12:
			text.WriteString("  sink(request)\n")
		case n < 40:
			text.WriteString("\n")
		case n < 60:
			text.WriteString("  call(first,\n    second)\n")
		case n < 63:
			fmt.Fprintf(&text, "  items.forEach(item => {\n%s    sink(item)\n  })\n", strings.Repeat("    step()\n", random.IntN(90)))
		case n == 63:
			for range random.IntN(40) {
				text.WriteString(strings.Repeat("é€=1;", random.IntN(1<<random.IntN(9))) + "sink();")
			}
			text.WriteString("\n")
		default:
			fmt.Fprintf(&text, "  total += %d\n", random.IntN(1000))
		}
	}
	return text.String() + "}\n"
}

func TestInvariants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		text := function(random, "a") + "sink()\n\n// sink\n" + function(random, "b") + function(random, "b")
		checkFile(t, "a.js", text)
		checkFile(t, "a.txt", text)
		checkFile(t, "a.js", text[:random.IntN(len(text))])
	}
}

func FuzzSites(f *testing.F) {
	f.Add("function a() {\n", "sink(é)\n", uint16(900), "}")
	f.Add("", "sink €", uint16(2000), "\n\nsink")
	f.Fuzz(func(t *testing.T, head, unit string, count uint16, tail string) {
		checkFile(t, "a.js", head+strings.Repeat(unit, min(int(count), 40<<10/(len(unit)+1)))+tail)
	})
}

func TestSignalsOutsideAnyBlock(t *testing.T) {
	for _, text := range []string{"", "\n", "a\n\nb\n"} {
		sites := shard.Sites("a", outline.Parse("a", text), []shard.Signal{{Line: 2}, {Line: 0}, {Line: 99}})
		held := 0
		for _, site := range sites {
			held += len(site.Signals)
		}
		if held != 3 {
			t.Errorf("%q: the sites hold %d signals of 3", text, held)
		}
	}
}

func TestSitesOutliveEditsElsewhere(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	own := func(text string) (sites []string) {
		for _, site := range sinks("a.js", text) {
			if strings.HasPrefix(site.Name, "kept") {
				sites = append(sites, site.ID+site.Text)
			}
		}
		return sites
	}
	compared := 0
	for range 150 {
		kept := function(random, "kept")
		filler := func() string {
			return []string{"", "\n\n", "// A sink.\n", "/*\n\n*/\n", "let a = sink\n", function(random, "other")}[random.IntN(6)]
		}
		want, got := own(kept), own(filler()+filler()+kept+filler())
		if compared += len(want); !slices.Equal(got, want) {
			t.Fatalf("got %.200q, want %.200q", got, want)
		}
	}
	if compared == 0 {
		t.Fatal("no function had a site")
	}
}

func TestWindowsOfALargeBlock(t *testing.T) {
	filler := func(n int) string { return strings.Repeat("\tstep(first,\n\t\tsecond)\n", n) }
	o := outline.Parse("a.go", "func big(r *Request) {\n"+filler(120)+"\tsink(1)\n"+filler(10)+"\tsink(2)\n"+filler(400)+"\tsink(3)\n"+filler(400)+"}\n")
	sites := shard.Windows("a.go", o, grep(o, "sink"))
	if len(sites) != 2 || len(sites[0].Signals) != 2 {
		t.Fatalf("got %d sites, want one for the two near signals and one for the far", len(sites))
	}
	if !strings.HasPrefix(sites[0].Text, "func big(") {
		t.Errorf("the first window starts %.20q, not at the head", sites[0].Text)
	}
	if far := sites[1]; far.Name != "big" || !strings.HasPrefix(far.Text, "\tstep(") || !strings.HasSuffix(far.Text, "second)") {
		t.Errorf("the far window is misnamed %q, or cuts a statement:\n%s", far.Name, far.Text)
	}
}

func TestWindowsOfAMinifiedLine(t *testing.T) {
	filler := strings.Repeat("a=1;", 50_000)
	sites := sinks("a.js", filler+"sink(1);"+filler+"sink(2);"+filler)
	if len(sites) != 2 {
		t.Fatalf("got %d sites, want 2", len(sites))
	}
	for i, site := range sites {
		if len(site.Text) != shard.LongLine || strings.Index(site.Text, fmt.Sprintf("sink(%d)", i+1)) != shard.LongLine/2 {
			t.Errorf("site %d has %d bytes, or is off centre", i, len(site.Text))
		}
	}
}

func TestCoverKeepsFunctionsApart(t *testing.T) {
	o := outline.Parse("a.py", "import a\n\nB = 1\n\ndef c(): pass\ndef d(): pass\n")
	var got []string
	for _, site := range shard.Sites("a.py", o, shard.Cover(o, "all")) {
		got = append(got, site.Text)
	}
	if want := []string{"import a\n\nB = 1", "def c(): pass", "def d(): pass"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
