package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"

	"canvass/internal/words"
)

// hostileReports have the fixed hostile text, then random ones.
func hostileReports(n int) []*Report {
	parts := []string{
		"`", "``", "```", strings.Repeat("`", 300), "~~~", `\`, " ", "    ", "\t", "\u00a0", "\n", "\n\n", "\r", "a", "é", "1", ".", "-", "=", "*", "_", "|", ":", "::", "#", "##",
		"[", "]", "(", ")", "!", "<", ">", "&", "@", "@everyone", "#1", "error::", "<b>", "&#64;", "http://", "www.", "evil.example", "/merge", "\x1b", "\u200d", "\xff",
	}
	reports := []*Report{reportOf(hostileText)}
	random := rand.New(rand.NewPCG(3, 4))
	for range n {
		var s string
		for range 1 + random.IntN(12) {
			s += parts[random.IntN(len(parts))]
		}
		reports = append(reports, reportOf(s))
	}
	return reports
}

func TestEveryFormatIsInertInALog(t *testing.T) {
	live := regexp.MustCompile(`(?im)^[\s\pZ]*::.*|##(vso|teamcity)?\[|[\x00-\x08\x0b-\x1f\x7f-\x9f\x{2028}-\x{202e}]`)
	annotation := regexp.MustCompile(`(?m)^::(error|warning|notice) (file=[^:,\n]+,line=\d+,endLine=\d+,)?title=[^:,\n]+::`)
	check := func(name, out string) {
		t.Helper()
		if found := live.FindString(out); found != "" || !utf8.ValidString(out) {
			t.Fatalf("%s has %q:\n%s", name, found, out)
		}
	}
	for _, r := range hostileReports(8) {
		for _, f := range formats() {
			out := render(t, f, r)
			if f == GitHub {
				if n := len(annotation.FindAllString(out, -1)); n != 6 {
					t.Fatalf("%d annotations, want four findings, a new way in and one warning:\n%s", n, out)
				}
				out = annotation.ReplaceAllString(out, "annotation ")
			}
			check(string(f), out)
		}

		// Wrapping must not bring a command to a line's start.
		r.Summary = strings.Repeat("word ::error::x ", 20)
		d := &DryRun{Sites: []Site{{Path: r.Scope.Path, Rules: r.Notices}}, Coverage: r.Coverage, Rules: r.Rules, Notices: r.Notices}
		var out bytes.Buffer
		if Write(&out, Text, r, Style{Width: 50}) != nil || Write(&out, Text, r, Style{Width: 20, Full: true}) != nil ||
			WriteDryRun(&out, Text, d, Style{}) != nil || WriteDryRun(&out, JSON, d, Style{}) != nil {
			t.Fatal("a write failed")
		}
		check("a narrow text or a dry run", out.String())
	}
}

func TestJSONDecodesUnchanged(t *testing.T) {
	r := reportOf(strings.ToValidUTF8(hostileText, ""))
	if got := decode[*Report](t, render(t, JSON, r)); !reflect.DeepEqual(got, r) {
		t.Errorf("got %+v", got)
	}
}

// structure lists a comment's blocks, and fails on anything live in it.
func structure(t *testing.T, comment string) []string {
	t.Helper()
	ownHTML := regexp.MustCompile(`^(<!-- canvass -->|<details( open)?><summary>[^<>@#]+</summary>|</details>)\n$`)
	source := []byte(comment)
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	var blocks []string
	_ = ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := n.Kind().String(); {
		case !entering, slices.Contains([]string{"Document", "Paragraph", "TextBlock", "Text", "CodeSpan", "Emphasis"}, kind):
		case kind == "HTMLBlock" && ownHTML.Match(n.Lines().Value(source)),
			slices.Contains([]string{"Heading", "FencedCodeBlock", "Blockquote", "List", "ThematicBreak"}, kind):
			blocks = append(blocks, kind)
		case kind != "ListItem":
			t.Fatalf("a %s in:\n%s", kind, comment)
		}
		return ast.WalkContinue, nil
	})

	// GitHub looks for mentions and references in the rendered text.
	var page bytes.Buffer
	if err := markdown.Convert(source, &page); err != nil {
		t.Fatal(err)
	}
	live := regexp.MustCompile(`@|#\d|GH-\d|://|www\.`)
	for n := range parseHTML(t, page.String()).Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "code" && live.MatchString(n.Data) {
			t.Fatalf("%q is live in:\n%s", n.Data, comment)
		}
	}
	if strings.Contains(comment, "\n/") {
		t.Fatalf("a slash command in:\n%s", comment)
	}
	return blocks
}

func TestMarkdownKeepsItsStructure(t *testing.T) {
	want := structure(t, render(t, Markdown, reportOf("harmless")))
	for _, r := range hostileReports(60) {
		comment := render(t, Markdown, r)
		if got := structure(t, comment); !slices.Equal(got, want) {
			t.Fatalf("%q gives the blocks\n%v, want\n%v in:\n%s", r.Summary, got, want, comment)
		}
	}
}

func FuzzMarkdownLine(f *testing.F) {
	f.Add(hostileText)
	f.Add("1. `a``@b` #1, www.c")
	f.Fuzz(func(t *testing.T, s string) {
		if line := MarkdownLine(s); len(structure(t, line)) > 0 {
			t.Errorf("%q opens a block: %s", s, line)
		}
	})
}

func TestMarkdownFitsInAComment(t *testing.T) {
	// Long texts fill each part with a few entries, and short ones fill it to the brim.
	for _, s := range []string{"short", strings.Repeat("<\x00", 2000), strings.Repeat("`@é ", 200)} {
		r := reportOf(s)
		accepted := r.Dismissed[1]
		accepted.Dismissal = &Dismissal{Reason: s, ByChange: true, Accepted: true}
		const n = 300
		r.Findings, r.Dismissed = slices.Repeat(r.Findings, n), slices.Repeat(append(r.Dismissed, accepted), n)
		r.Refuted, r.Fixed, r.Chains, r.Notices = slices.Repeat(r.Refuted, n), slices.Repeat(r.Fixed, n), slices.Repeat(r.Chains, n), slices.Repeat(r.Notices, n)
		r.Intended = slices.Repeat(r.Intended, n)
		r.Findings[1].Trace, r.Findings[1].WaysIn = slices.Repeat(r.Findings[1].Trace, n), slices.Repeat(r.Findings[1].WaysIn, n)
		for i := range n {
			r.Coverage.Unreviewed = append(r.Coverage.Unreviewed, Place{Path: s, Line: 1, Reason: words.Number(i) + s})
		}
		r.Coverage.Waived, r.Coverage.Skipped = r.Coverage.Unreviewed, r.Coverage.Unreviewed
		comment := render(t, Markdown, r)
		if len(comment) > 65_536 || !strings.HasPrefix(comment, "<!-- canvass -->\n") {
			t.Errorf("%d bytes, from %q", len(comment), comment[:20])
		}
		wantAll(t, comment, "600 new findings", "more findings;", "**Gate:** failed")
		structure(t, comment)
	}
}

func TestMarkdownInFullLeavesNothingOut(t *testing.T) {
	r := fullReport()
	r.Findings, r.Refuted = slices.Repeat(r.Findings[:1], 400), slices.Repeat(r.Refuted[:1], 400)
	for i := range r.Findings {
		r.Findings[i].Detail, r.Refuted[i].Title = strings.Repeat("long ", 400)+"ending", "doubted"
	}
	var file strings.Builder
	if err := Write(&file, Markdown, r, Style{Full: true}); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"long ending": 400, "doubted": 400, "no room": 0} {
		if got := strings.Count(file.String(), text); got != want {
			t.Errorf("%q stands there %d times, want %d", text, got, want)
		}
	}
}

func parseHTML(t *testing.T, page string) *html.Node {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestHTMLRunsAndLoadsNothing(t *testing.T) {
	// shape lists a page's elements with their attributes' names.
	shape := func(r *Report) (elements []string) {
		page := render(t, HTML, r)
		for n := range parseHTML(t, page).Descendants() {
			if n.Type != html.ElementNode || n.Data == "code" || n.Data == "pre" || n.Data == "i" {
				continue // these follow the text's lines and backticks
			}
			elements = append(elements, n.Data)
			for _, a := range n.Attr {
				elements = append(elements, a.Key+"=")
				if a.Key == "href" && !strings.Contains(page, `id="`+strings.TrimPrefix(a.Val, "#")+`"`) {
					t.Errorf("a link leads to %q", a.Val)
				}
			}
			if n.Data == "style" {
				digest := sha256.Sum256([]byte(n.FirstChild.Data))
				wantAll(t, html.UnescapeString(page), "default-src 'none'", "style-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"'\"")
			}
		}
		return elements
	}
	want := shape(reportOf("harmless"))
	for _, banned := range []string{"script", "link", "img", "src=", "style="} {
		if slices.Contains(want, banned) {
			t.Errorf("the page has %s", banned)
		}
	}
	if got := shape(reportOf(hostileText)); !slices.Equal(got, want) {
		t.Errorf("got\n%v, want\n%v", got, want)
	}
}
