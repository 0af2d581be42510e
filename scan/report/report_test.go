package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"canvass/scan/rules"
)

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, clip(got, 4000))
		}
	}
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestFormatNames(t *testing.T) {
	_, err := ParseFormat("yaml")
	if err == nil {
		t.Fatal("yaml is accepted")
	}
	for _, want := range formats() {
		wantAll(t, err.Error(), string(want))
		if got, err := ParseFormat(strings.ToUpper(string(want))); got != want || err != nil {
			t.Errorf("%s: got %q, %v", want, got, err)
		}
	}
	for file, want := range map[string]Format{
		"a.txt": Text, "out/R.JSON": JSON, "a.sarif": SARIF, "a.sarif.json": SARIF, "a.md": Markdown, "a.htm": HTML, "a.pdf": "", "json": "",
	} {
		if got := FormatOf(file); got != cmp.Or(want, Text) {
			t.Errorf("FormatOf(%q) = %q", file, got)
		}
	}
}

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{clip("ééééé", 8), "éé…"},
		{Share{Bytes: 1000, SiteBytes: 999}.percent(), "99%"}, {Share{Bytes: 1000, SiteBytes: 1}.percent(), "<1%"}, {Share{}.percent(), "0%"},
		{costText(Spending{Agents: 2, InputTokens: 5}), "unknown · 2 agents · 5 tokens in, 0 out"},
		{costText(Spending{Agents: 2, Unreported: 2, USD: new(0.0)}), "unknown · 2 agents, 2 reported no usage"},
		{costText(Spending{Agents: 2, Unreported: 1, USD: new(1.0)}), "at least $1.00 · 2 agents, 1 reported no usage"},
		{estimateText(Estimate{Agents: 1}), "price unknown · 1 agent"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestIncompleteNeverReadsAsClean(t *testing.T) {
	clean := regexp.MustCompile(`(?i)\b(no|0) (new )?finding|passed`)
	change, unexplained := keylessReport(), cleanReport()
	change.Scope.Base, unexplained.Complete = "main", false
	for _, r := range []*Report{keylessReport(), change, unexplained} {
		for _, f := range slices.DeleteFunc(formats(), func(f Format) bool { return f == JSON }) {
			out := render(t, f, r)
			wantAll(t, out, "Incomplete", "not reviewed")
			if found := clean.FindString(out); found != "" {
				t.Errorf("%s says %q", f, found)
			}
		}
	}
}

func TestAScanThatSelectsNothingSaysSo(t *testing.T) {
	r := cleanReport()
	r.Coverage = Coverage{Files: 80_000}
	wantAll(t, render(t, Text, r), "Nothing reviewed: no rule selected any code")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteLeavesTheReportAloneAndReturnsErrors(t *testing.T) {
	for _, f := range formats() {
		for _, build := range []func() *Report{fullReport, changeReport, func() *Report { return new(Report) }} {
			r := build()
			if err := Write(fullDisk{}, f, r, Style{}); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("%s: got %v", f, err)
			}
			if !reflect.DeepEqual(r, build()) {
				t.Errorf("%s changed the report", f)
			}
		}
	}
}

func TestJSONHasNoNullArray(t *testing.T) {
	var out bytes.Buffer
	for _, d := range []*DryRun{{}, {Sites: make([]Site, 1)}} {
		if err := WriteDryRun(&out, JSON, d, Style{}); err != nil {
			t.Fatal(err)
		}
	}
	one := make([]Finding, 1)
	out.WriteString(render(t, JSON, &Report{}))
	out.WriteString(render(t, JSON, &Report{Findings: one, Refuted: one, Dismissed: one, Fixed: one, Chains: make([]Chain, 1)}))
	for line := range strings.Lines(out.String()) {
		if strings.Contains(line, "null") && !strings.Contains(line, `"usd"`) {
			t.Error(line)
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[\\d;]+m")
	for _, r := range []*Report{fullReport(), reportOf(hostileText)} {
		var out bytes.Buffer
		if err := Write(&out, Text, r, Style{Color: true}); err != nil {
			t.Fatal(err)
		}
		if !colour.Match(out.Bytes()) || colour.ReplaceAllString(out.String(), "") != render(t, Text, r) {
			t.Errorf("got:\n%s", &out)
		}
	}
}

func TestTextFitsTheTerminal(t *testing.T) {
	r := changeReport()
	r.Findings[1].Detail, r.Findings[1].Suggestion = strings.Repeat("全角の 文字は ", 20), "" // code is never cut
	r.Findings[1].Title, r.Findings[1].CWE = r.Findings[1].Detail, 0
	var out bytes.Buffer
	if err := Write(&out, Text, r, Style{Width: 64}); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if cells(line) > 64 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestTextBoundsItsLists(t *testing.T) {
	r := keylessReport()
	for i := range 5000 {
		place := Place{Path: fmt.Sprint("file", i), Line: 1, Reason: fmt.Sprint("reason ", i%500)}
		r.Coverage.Unreviewed, r.Coverage.Skipped = append(r.Coverage.Unreviewed, place), append(r.Coverage.Skipped, place)
		r.Coverage.Folders = append(r.Coverage.Folders, Share{Name: place.Path, Bytes: 1})
		r.Refuted = append(r.Refuted, Finding{Title: "Title", Path: place.Path})
	}
	out := render(t, Text, r)
	wantAll(t, out, "5,002 sites", "495 more reasons", "4,940 for other reasons", "4,995 others", "4,990 more findings")
	if len(out) > 3000 {
		t.Errorf("%d bytes:\n%s", len(out), out)
	}
}

func TestFrameIsTheSameHoweverTheFileWasSaved(t *testing.T) {
	frame := func(lines ...string) []codeLine {
		return codeFrame(&Finding{Line: 2, Frame: Frame{Line: 1, Lines: lines}})
	}
	got, want := frame("\ufeffa { \r", "\t::before\r", "\r"), []codeLine{{Number: "1", Code: "a {"}, {Number: "2", Code: "    ::before", Quoted: true}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestADuplicateNeverHidesSomethingMoreUrgent(t *testing.T) {
	finding := func(id, of string, s rules.Severity, isNew bool) *Finding {
		return &Finding{ID: id, DuplicateOf: of, Severity: s, New: isNew}
	}
	var got []string
	for _, c := range byCause([]*Finding{
		finding("folded", "old", rules.High, false), finding("old", "", rules.High, false),
		finding("new", "old", rules.High, true), finding("worse", "old", rules.Critical, false),
		finding("orphan", "gone", rules.Low, true), finding("a", "b", rules.Low, true), finding("b", "a", rules.Low, true),
	}) {
		got = append(got, c.ID)
	}
	if want := []string{"old", "new", "worse", "orphan", "a", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnnotationsStartWithTheMostUrgent(t *testing.T) {
	r := largeReport(40)
	r.Scope.Base, r.Gate.Failing = "main", nil
	r.Findings[3].New = false // a critical one
	lines := slices.DeleteFunc(strings.Split(render(t, GitHub, r), "\n"), func(l string) bool { return !strings.HasPrefix(l, "::") })
	if len(lines) != 41 {
		t.Fatalf("%d annotations", len(lines))
	}
	wantAll(t, lines[0], "::notice", "has all 40")
	wantAll(t, lines[1], "::error file=shop/file7.py,", "title=critical")
	wantAll(t, lines[40], "::notice file=shop/file3.py,", "title=older")
}

func TestAnIncompleteTargetBranchCannotHideGitLabsEntry(t *testing.T) {
	target, change := keylessReport(), keylessReport()
	change.Run.Commit = "another"
	a, b := decode[[]gitlabEntry](t, render(t, GitLab, target)), decode[[]gitlabEntry](t, render(t, GitLab, change))
	if len(a) != 1 || len(b) != 1 || a[0].Fingerprint == b[0].Fingerprint || a[0].Location.Path != "a.py" {
		t.Errorf("got %+v and %+v", a, b)
	}
	if got := render(t, GitLab, cleanReport()); got != "[]\n" {
		t.Errorf("a clean scan gives %q", got)
	}
}

func TestTilesHaveTheirFoldersArea(t *testing.T) {
	var shares []Share
	var total float64
	for size := int64(40); size >= 0; size-- {
		shares, total = append(shares, Share{Bytes: size * size}), total+float64(size*size)
	}
	tiles := Coverage{Folders: shares}.Map()
	if len(tiles) != maxTiles {
		t.Fatalf("%d tiles", len(tiles))
	}
	const slack = 1e-6
	for i, a := range tiles {
		if math.Abs(a.Width*a.Height/1e4-float64(a.Bytes)/total) > slack || max(a.X+a.Width, a.Y+a.Height) > 100+slack {
			t.Errorf("misplaced: %+v", a)
		}
		for _, b := range tiles[:i] {
			if min(a.X+a.Width, b.X+b.Width)-max(a.X, b.X) > slack && min(a.Y+a.Height, b.Y+b.Height)-max(a.Y, b.Y) > slack {
				t.Errorf("%+v overlaps %+v", a.Rect, b.Rect)
			}
		}
	}
}

// The time for each finding should not grow with their number.
func BenchmarkWrite(b *testing.B) {
	for _, f := range formats() {
		for _, n := range []int{5_000, 50_000} {
			b.Run(fmt.Sprintf("%s/%d", f, n), func(b *testing.B) {
				r := largeReport(n)
				for b.Loop() {
					if err := Write(io.Discard, f, r, Style{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/finding")
			})
		}
	}
}
