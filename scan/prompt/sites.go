package prompt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/rules"
	"canvass/scan/site"
)

const siteHeaderBytes = 100

// Site is a site as agents get it.
type Site struct {
	ID      string   `json:"id"`
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	Rules   []string `json:"rules"`
	Uses    []string `json:"uses,omitempty"`
	Why     string   `json:"why,omitempty"`
	Part    int      `json:"part,omitempty"`
	Parts   int      `json:"parts,omitempty"`
	Context string   `json:"context,omitempty"`
	Text    string   `json:"text"`
	Diff    string   `json:"diff,omitempty"`
}

// Sites writes the questions of the sites' rules and then the sites, and returns
// the same as data. With no tree it writes them as a cache key has them: with no
// number of a line or a part, and with a digest for each text, so that no file is read.
func (b *Builder) Sites(scan *rules.Scan, tree *source.Tree, sites []*site.Site) ([]Site, error) {
	b.WriteString("# Rules\n\n")
	for _, id := range site.Asks(sites) {
		rule := scan.Rule(id)
		ask := strings.TrimSpace(rule.Ask)
		if scan.Imported {
			ask = "the scanner says " + strconv.Quote(ask)
		}
		fmt.Fprintf(b, "- %s (%s): %s\n", rule.ID, rule.Severity, ask)
	}
	b.WriteString("\n# Sites\n")
	if slices.ContainsFunc(sites, func(s *site.Site) bool { return s.Edit != nil }) {
		b.WriteString("\nThis code is under review as a change. Look hardest at what it adds and what it takes away: a removed check is as much a bug as an added one.\n")
	}
	inputs := make([]Site, len(sites))
	for i, s := range sites {
		inputs[i] = Site{ID: s.ID, Path: s.Path, Rules: s.Asks, Uses: s.Uses, Why: s.Why, Context: s.ContextSum, Text: s.Sum, Diff: s.Diff()}
		if tree != nil {
			text, err := s.Text(tree)
			if err != nil {
				return nil, err
			}
			context, err := s.Context(tree)
			if err != nil {
				return nil, err
			}
			inputs[i].Line, inputs[i].Text, inputs[i].Context = s.Line, text, context
			inputs[i].Part, inputs[i].Parts = s.Part, s.Parts
		}
		b.site(s, inputs[i])
	}
	return inputs, nil
}

func (b *Builder) site(s *site.Site, input Site) {
	fmt.Fprintf(b, "\n## Site %s\n\n%s from line %d. Rules: %s.\n\n", input.ID, strconv.Quote(input.Path), input.Line, strings.Join(input.Rules, ", "))
	if len(s.Uses) > 0 {
		fmt.Fprintf(b, "It was selected for its use of %s.\n\n", strings.Join(s.Uses, ", "))
	}
	if s.Why != "" {
		fmt.Fprintf(b, "A quick read, which may be wrong and may have missed more, noted: %q\n\n", s.Why)
	}
	if s.Parts > 0 {
		fmt.Fprintf(b, "This is part %d of %d of a long function. Read the rest where a value comes from it or goes to it.\n\n", input.Part, input.Parts)
	}
	if input.Context != "" {
		b.WriteString("It stands under these lines, which are not part of the site:\n")
		b.Fenced("", input.Context)
		b.WriteString("The site:\n")
	}
	if input.Text != "" {
		b.Fenced("", input.Text)
	}
	switch {
	case s.Edit == nil:
	case s.Edit.AllNew:
		b.WriteString("The change adds all of this.\n")
	default:
		b.WriteString("The change:\n")
		b.Fenced("diff", input.Diff)
	}
}

// Call is the call whose prompt has been built around these sites.
func (b *Builder) Call(sites []*site.Site) runtime.Call {
	call := runtime.Call{Label: Label(sites), Prompt: b.String()}
	for _, s := range sites {
		if s.Bytes > 0 {
			call.Shown = append(call.Shown, tools.Passage{Path: s.Path, Start: s.Line, End: s.EndLine})
		}
	}
	return call
}

// Size is about how many bytes [Builder.Sites] writes.
func Size(scan *rules.Scan, sites []*site.Site) int {
	size := 0
	for _, id := range site.Asks(sites) {
		size += len(id) + len(scan.Rule(id).Ask)
	}
	for _, s := range sites {
		size += siteHeaderBytes + len(s.Why) + s.ContextBytes + s.Bytes
		if s.Edit != nil && !s.Edit.AllNew {
			size += len(s.Edit.Diff)
		}
	}
	return size
}

// Label names some sites for a person who watches the run.
func Label(sites []*site.Site) string {
	if len(sites) == 1 {
		return strings.TrimSpace(sites[0].Path + " " + sites[0].Name)
	}
	return fmt.Sprintf("%s and %d more", sites[0].Path, len(sites)-1)
}
