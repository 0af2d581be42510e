package review

import (
	"cmp"
	_ "embed" // the prompt
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/site"
	"canvass/secret"
)

//go:embed map.md
var instructions string

const schema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
"type":"object","required":["site","findings"],"properties":{"site":{"type":"string"},"findings":{"type":"array","items":{
"type":"object","required":["rule","severity","title","detail","quote"],"properties":{
"rule":{"type":"string"},"severity":{"type":"string","enum":["low","medium","high","critical"]},
"title":{"type":"string"},"detail":{"type":"string"},"quote":{"type":"string"},
"occurrence":{"type":"integer","description":"Which copy of the quoted line in the site, from 1; only if there are several"}}}}}}}}}`

// verdict is an agent's answer for one site.
type verdict struct {
	Findings []finding.Claim `json:"findings"`
}

// mapBatch asks for a verdict on each of a shard's sites.
func mapBatch(r *Review, sites []*site.Site) runtime.Batch[verdict] {
	key, _ := mapCall(r, nil, sites) // with no tree it reads nothing, so it cannot fail
	ids := site.IDs(sites)
	return runtime.Batch[verdict]{
		Key:     r.Run.Key(site.Subject(sites), key),
		Tools:   r.Tools,
		IDs:     ids,
		IDField: "site",
		Accept: func(id string, given verdict, _ *runtime.Offer) (verdict, []string) {
			return accept(r, sites[slices.Index(ids, id)], given)
		},
		Call: func(asked []string) (runtime.Call, error) {
			return mapCall(r, r.Tools.Tree(), site.Filter(sites, func(s *site.Site) bool { return slices.Contains(asked, s.ID) }))
		},
	}
}

func mapCall(r *Review, tree *source.Tree, sites []*site.Site) (runtime.Call, error) {
	var b prompt.Builder
	inputs, err := b.Sites(r.Scan, tree, sites)
	call := b.Call(sites)
	call.Role, call.Phase, call.System, call.Schema = agent.Map, r.phase("Map"), r.system, json.RawMessage(schema)
	if err == nil && tree != nil {
		call.Input, err = json.Marshal(map[string][]prompt.Site{"sites": inputs})
	}
	return call, err
}

// accept anchors each claim in the site's code. Claims of one rule on one line are one finding.
func accept(r *Review, s *site.Site, given verdict) (kept verdict, problems []string) {
	text, err := s.Text(r.Tools.Tree())
	if err != nil {
		return kept, []string{err.Error()}
	}
	for _, said := range given.Findings {
		c := finding.Claim{
			Rule: said.Rule, Severity: said.Severity, Quote: secret.Mask(said.Quote), Occurrence: said.Occurrence,
			Title: finding.Prose(said.Title, finding.MaxTitleBytes), Detail: finding.Prose(said.Detail, finding.MaxProseBytes),
		}
		if !slices.Contains(s.Asks, c.Rule) {
			problems = append(problems, fmt.Sprintf("%.60q is not one of its rules; use %s", c.Rule, strings.Join(s.Asks, " or ")))
			continue
		}
		if !finding.Anchor(&c, s, text, kept.Findings) {
			problems = append(problems, fmt.Sprintf("the quote %.200q is not in its text; copy the faulty line exactly, from this site", c.Quote))
			continue
		}
		c.Title = cmp.Or(c.Title, r.Scan.Rule(c.Rule).Title, c.Rule)
		if same := slices.IndexFunc(kept.Findings, c.Same); same < 0 {
			kept.Findings = append(kept.Findings, c)
		} else if c.Severity.Rank() > kept.Findings[same].Severity.Rank() {
			kept.Findings[same] = c
		}
	}
	if !r.AtBase { // a note may come from the change, whose effect is what is in question
		paths := []string{s.Path}
		if r.OldPath != nil {
			paths = append(paths, r.OldPath(s.Path))
		}
		kept.Findings = r.Notes.carryOver(r.Scan.Name, paths, s, text, kept.Findings)
	}
	return kept, problems
}
