package review

import (
	_ "embed" // the prompt
	"encoding/json"
	"fmt"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/site"
)

//go:embed map.md
var instructions string

const schema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
"type":"object","required":["site","findings"],"properties":{"site":{"type":"string"},"findings":{"type":"array","items":{
"type":"object","required":["rule","severity","title","detail","quote"],"properties":{
"rule":{"type":"string"},"severity":{"type":"string","enum":["low","medium","high","critical"]},
"title":{"type":"string"},"detail":{"type":"string"},"quote":{"type":"string"},
"path":{"type":"string"},"cwe":{"type":["integer","string"]},"suggestion":{"type":"string"},
"trace":{"type":"array","items":{"type":"object","required":["quote"],"properties":{"path":{"type":"string"},"quote":{"type":"string"},"note":{"type":"string"}}}},
"occurrence":{"type":"integer","description":"Which copy of the quoted line in the site, from 1; only if there are several"}}}}}}}}}`

// verdict is an agent's answer for one site.
type verdict struct {
	Findings []finding.Claim `json:"findings"`
}

// batch asks for a verdict on each of a shard's sites. The model is the skim's, or zero for the usual one.
func (s *Shard) batch(model agent.Model) runtime.Batch[verdict] {
	r, sites := s.Review, s.Sites
	key, _ := mapCall(r, model, nil, sites) // with no tree it reads nothing, so it cannot fail
	if s.Pass > 1 {                         // it has a key of its own, and leaves earlier findings to the first
		key.Prompt += fmt.Sprint("\nPass ", s.Pass)
		r = new(*r)
		r.Notes = nil
	}
	ids := site.IDs(sites)
	return runtime.Batch[verdict]{
		Key:     r.Run.Results.Key(site.Subject(sites), key),
		Tools:   r.Tools,
		IDs:     ids,
		IDField: "site",
		Once:    key.Spare,
		Accept: func(id string, given verdict, offer *runtime.Offer) (verdict, []string) {
			return accept(r, sites[slices.Index(ids, id)], given, offer)
		},
		Call: func(asked []string) (runtime.Call, error) {
			return mapCall(r, model, r.Tools.Tree(), site.Filter(sites, func(one *site.Site) bool { return slices.Contains(asked, one.ID) }))
		},
	}
}

func mapCall(r *Review, model agent.Model, tree *source.Tree, sites []*site.Site) (runtime.Call, error) {
	var b prompt.Builder
	inputs, err := b.Sites(r.Scan, tree, sites)
	call := b.Call(sites)
	call.Role, call.Phase, call.System, call.Schema = agent.Map, r.phase("Map"), r.system, json.RawMessage(schema)
	call.Model, call.Spare = model, model != agent.Model{}
	if err == nil && tree != nil {
		// The list is no part of the key, or a new rule would have every shard reviewed
		// again. It only labels findings, and the verifier, whose key has it, relabels them.
		call.System += prompt.RuleList(r.Scan)
		call.Input, err = json.Marshal(map[string][]prompt.Site{"sites": inputs})
	}
	return call, err
}
