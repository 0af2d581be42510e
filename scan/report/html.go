package report

import (
	"crypto/sha256"
	_ "embed" // the page's template and style
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"canvass/internal/inert"
	"canvass/internal/words"
)

var (
	//go:embed page.html
	pageSource string

	//go:embed page.css
	pageStyle string

	pageTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{
			"count":    words.Count[int],
			"number":   words.Number[int],
			"size":     words.Size,
			"location": location,
			"percent":  Share.percent,
			"width":    func(s Share) string { return fmt.Sprintf("%.1f%%", 100*s.fraction()) },
			"oneLine":  oneLine,
			"phrases":  phrases,
		}).Parse(pageSource))
	})
)

// Findings beyond this many start folded, so that a long page opens quickly.
const maxUnfolded = 30

// page is what page.html shows.
type page struct {
	*Report
	Outcome Outcome
	Policy  string
	Style   template.CSS
	Commit  string

	Cards   []card
	Anchors map[*Finding]string // a duplicate has its original's
	Attacks []attack
	Asides  []asideCards

	Gaps   []gap
	Tiles  []Tile
	Tables []shareTable
	NoRule string
}

// card is a finding, ready to show.
type card struct {
	*Finding
	Card
	Anchor, News string
	Open         bool
}

// asideCards is an aside, ready to show.
type asideCards struct {
	aside
	Cards []card
}

type shareTable struct {
	Title  string
	Shares []Share
}

// writeHTML writes one page that runs no script and loads nothing.
func writeHTML(w io.Writer, r *Report) error {
	c := r.Coverage
	p := page{
		Report: r, Outcome: NewView(r).Outcome(), Commit: shortCommit(r.Run.Commit), Anchors: map[*Finding]string{}, Attacks: attacks(r),
		Gaps:  append(gaps(c), gap{"Skipped", "file", neutral, c.Skipped}, changedGap(c)),
		Tiles: c.Map(), Tables: []shareTable{{"Language", c.Languages}, {"Folder", folders(c)}}, NoRule: noRuleText(c),
	}
	p.addFindings()
	p.Style, p.Policy = PageStyle(tileStyle(p.Tiles))

	var document strings.Builder
	if err := pageTemplate().Execute(&document, p); err != nil {
		return err
	}
	_, err := io.WriteString(w, inert.Text(document.String()))
	return err
}

func (p *page) addFindings() {
	past := hasPast(p.Report)
	show := func(c cause, open bool) card {
		anchor := fmt.Sprintf("finding-%d", len(p.Anchors)+1)
		p.Anchors[c.Finding] = anchor
		for _, duplicate := range c.Duplicates {
			p.Anchors[duplicate] = anchor
		}
		return card{c.Finding, cardOf(c), anchor, news(c.Finding, past), open}
	}
	fresh, _ := splitByAge(p.Report)
	if past {
		slices.SortStableFunc(fresh, byNews)
	}
	for i, c := range byCause(fresh) {
		p.Cards = append(p.Cards, show(c, i < maxUnfolded))
	}
	for _, a := range asides(p.Report) {
		s := asideCards{aside: a}
		for _, f := range a.Findings {
			s.Cards = append(s.Cards, show(cause{Finding: f}, a.Urgent))
		}
		p.Asides = append(p.Asides, s)
	}
}

// phrase is a stretch of prose, or of the code that it quotes in backticks.
type phrase struct {
	Text string
	Code bool
}

func phrases(prose string) []phrase {
	parts := strings.Split(prose, "`")
	if len(parts)%2 == 0 || strings.Contains(prose, "``") {
		return []phrase{{Text: prose}}
	}
	all := make([]phrase, len(parts))
	for i, part := range parts {
		all[i] = phrase{part, i%2 == 1}
	}
	return all
}

// PageStyle is the style sheet of a report, with more rules after it, and a content security
// policy that allows that one sheet, by its hash, and nothing else.
func PageStyle(more string) (style template.CSS, policy string) {
	// A browser hashes it with LF line ends, however git checked it out.
	sheet := strings.ReplaceAll(pageStyle+more, "\r\n", "\n")
	digest := sha256.Sum256([]byte(sheet))
	return template.CSS(sheet), "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}
