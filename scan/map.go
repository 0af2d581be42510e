package scan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/secret"
)

const (
	maxTitleBytes = 200
	maxProseBytes = 4000
)

const mapSchema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
"type":"object","required":["site","findings"],"properties":{"site":{"type":"string"},"findings":{"type":"array","items":{
"type":"object","required":["rule","severity","title","detail","quote"],"properties":{
"rule":{"type":"string"},"severity":{"type":"string","enum":["low","medium","high","critical"]},
"title":{"type":"string"},"detail":{"type":"string"},"quote":{"type":"string"},
"occurrence":{"type":"integer","description":"Which copy of the quoted line in the site, from 1; only if there are several"}}}}}}}}}`

// verdict is an agent's answer for one site.
type verdict struct {
	Findings []claim `json:"findings"`
}

// claim is a finding as an agent gives it and as the cache keeps it: tied to its
// site by a quote, with no line number.
type claim struct {
	Rule     string         `json:"rule"`
	Severity rules.Severity `json:"severity"`
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Quote    string         `json:"quote"`

	// Occurrence says which copy of the quote is meant, from 1.
	Occurrence int `json:"occurrence,omitempty"`

	// Removed marks a quote from the lines that the site's diff removes, and
	// Earlier a finding that was carried over rather than made again.
	Removed bool `json:"removed,omitempty"`
	Earlier bool `json:"earlier,omitempty"`

	// NotedIn stands for the repository from whose notes it was carried over.
	NotedIn cache.Digest `json:"notedIn,omitzero"`
}

// in returns the text that the claim quotes from.
func (c claim) in(s *site, siteText string) string {
	if c.Removed && s.edit != nil {
		return s.edit.RemovedText()
	}
	return siteText
}

// place finds the claim in the text that it quotes from.
func (c claim) place(text string) (span, bool) {
	copies := copiesOf(text, c.Quote)
	if c.Occurrence < 1 || c.Occurrence > len(copies) {
		return span{}, false
	}
	return copies[c.Occurrence-1], true
}

// mapBatch asks for a verdict on each of the review's sites.
func (v *review) mapBatch() runtime.Batch[verdict] {
	keyCall, _, _ := v.mapCall(v.sites, keyed) // keyed reads nothing, so it cannot fail
	return runtime.Batch[verdict]{
		Key:     v.run.Key(subjectOf(v.sites), keyCall),
		Tools:   v.side.tools,
		IDs:     siteIDs(v.sites),
		IDField: "site",
		Accept:  v.acceptVerdict,
		Call: func(ids []string) (runtime.Call, error) {
			call, inputs, err := v.mapCall(v.sitesWith(ids), v.side.input)
			if err == nil {
				call.Input, err = json.Marshal(map[string][]siteInput{"sites": inputs})
			}
			return call, err
		},
	}
}

func (v *review) mapCall(sites []*site, describe func(*site) (siteInput, error)) (runtime.Call, []siteInput, error) {
	var p prompt
	p.rules(v.scan, sites)
	inputs, err := p.sites(sites, describe)
	return runtime.Call{
		Role: agent.Map, Label: label(sites), Phase: v.phase("Map"),
		System: v.mapSystem, Prompt: p.String(), Schema: json.RawMessage(mapSchema), Shown: passagesOf(sites),
	}, inputs, err
}

// label names some sites for a person who watches the run.
func label(sites []*site) string {
	if len(sites) == 1 {
		return strings.TrimSpace(sites[0].Path + " " + sites[0].Name)
	}
	return fmt.Sprintf("%s and %d more", sites[0].Path, len(sites)-1)
}

// acceptVerdict anchors each claim in the site's code. Claims of one rule on one
// line are one finding.
func (v *review) acceptVerdict(id string, given verdict) (kept verdict, problems []string) {
	s := v.site(id)
	text, err := v.side.text(s)
	if err != nil {
		return kept, []string{err.Error()}
	}
	for _, c := range given.Findings {
		c.Title, c.Detail = prose(c.Title, maxTitleBytes), prose(c.Detail, maxProseBytes)
		c.Quote, c.Removed, c.Earlier, c.NotedIn = secret.Mask(c.Quote), false, false, cache.Digest{}
		if !slices.Contains(s.Asks, c.Rule) {
			problems = append(problems, fmt.Sprintf("%.60q is not one of its rules; use %s", c.Rule, strings.Join(s.Asks, " or ")))
			continue
		}
		if !anchor(&c, s, text, kept.Findings) {
			problems = append(problems, fmt.Sprintf("the quote %.200q is not in its text; copy the faulty line exactly, from this site", c.Quote))
			continue
		}
		c.Title = cmp.Or(c.Title, ruleOf(v.scan, c.Rule).Title, c.Rule)
		if twin := slices.IndexFunc(kept.Findings, c.sameAs); twin < 0 {
			kept.Findings = append(kept.Findings, c)
		} else if c.Severity.Rank() > kept.Findings[twin].Severity.Rank() {
			kept.Findings[twin] = c
		}
	}
	if !v.atBase { // a note may come from the change, whose effect is what is in question
		kept.Findings = v.notes.carryOver(v.scan.Name, []string{s.Path, v.oldPath(s.Path)}, s, text, kept.Findings)
	}
	return kept, problems
}

func (c claim) sameAs(other claim) bool {
	return c.Rule == other.Rule && c.Removed == other.Removed && c.Occurrence == other.Occurrence && sameCode(c.Quote, other.Quote)
}

// anchor rewrites a claim's quote as the source has it, and settles which copy is
// meant: the one that the agent named, or else the first that no earlier claim
// has taken, lines that the change adds first.
func anchor(c *claim, s *site, siteText string, earlier []claim) bool {
	places := findQuote(siteText, c.Quote)
	if s.edit != nil {
		// A removed line is often part of the line that replaces it, or the reverse.
		if removed := s.edit.RemovedText(); len(places) == 0 || len(copiesOf(siteText, c.Quote)) == 0 && len(copiesOf(removed, c.Quote)) > 0 {
			places, c.Removed = findQuote(removed, c.Quote), true
		}
	}
	if len(places) == 0 {
		return false
	}
	text := c.in(s, siteText)
	switch {
	case c.Occurrence >= 1 && c.Occurrence <= len(places):
		places = places[c.Occurrence-1 : c.Occurrence]
	case s.edit != nil && !c.Removed:
		isOld := func(place span) bool { return !s.edit.Adds(s.Line + strings.Count(text[:place.start], "\n")) }
		places = slices.Concat(slices.DeleteFunc(slices.Clone(places), isOld), places)
	}
	// A place that holds the quote whole is preferred even when it is taken.
	whole := slices.DeleteFunc(slices.Clone(places), func(place span) bool { return !sameCode(place.of(text), c.Quote) })
	if len(whole) > 0 {
		places = whole
	}
	for _, place := range places {
		c.Quote = strings.Clone(place.of(text))
		c.Occurrence = 1 + max(0, slices.Index(copiesOf(text, c.Quote), place))
		if !slices.ContainsFunc(earlier, c.sameAs) {
			break
		}
	}
	return true
}

// prose tidies a model's text for keeping.
func prose(text string, limit int) string {
	return source.Excerpt(secret.Mask(strings.TrimSpace(text)), 0, limit)
}
