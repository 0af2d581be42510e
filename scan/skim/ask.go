package skim

import (
	"context"
	_ "embed" // the prompt
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/rules"
	"canvass/scan/site"
)

//go:embed skim.md
var instructions string

const (
	phase       = "Skim"
	maxWhyBytes = 200
)

const schema = `{"type":"object","required":["ratings"],"properties":{"ratings":{"type":"array","items":{
"type":"object","required":["block","rating"],"properties":{"block":{"type":"string"},"rating":{"type":"integer","description":"0, 1, 2 or 3"},"why":{"type":"string"}}}}}}`

// system leaves out the scan's context, which a new profile changes: that would cost every rating.
func system(scan *rules.Scan) string {
	return fmt.Sprintf("%s\n## The goal\n\n%s\n\n## What deserves a review\n\n%s\n", instructions, strings.TrimSpace(scan.Goal), strings.TrimSpace(scan.Skim))
}

// id names an item in few tokens, since the answer repeats it. Its last digits come from
// the block's text, so a model whose prompt was cut cannot rate a block that it never saw.
func (p *piece) id(index int) string {
	return fmt.Sprintf("b%02d%05d", index+1, binary.BigEndian.Uint16(p.items[index].Key[:]))
}

// ask has a piece rated, and reports whether all of it was.
func (s *Source) ask(ctx context.Context, in site.Input, p *piece) bool {
	if s.Portion.RanOut() || in.Run.Queue.SkimStopped() != nil {
		return false
	}
	ids := make([]string, len(p.items))
	for i := range ids {
		ids[i] = p.id(i)
	}
	var answers runtime.Answers[rating]
	runtime.Batch[rating]{
		IDs: ids, List: "ratings", IDField: "block", Accept: accept,
		Call: func(asked []string) (runtime.Call, error) { return s.call(in.Tree, p, asked) },
		Keep: func(given map[string]rating, result runtime.Result) error { return s.keep(p, given, result) },
	}.Complete(ctx, in.Run, &answers, ids)
	p.failures = map[string]string{}
	for id, failure := range answers.Failures {
		p.failures[id] = failure.Error()
	}
	return len(p.failures) == 0
}

func accept(_ string, given rating, _ *runtime.Offer) (rating, []string) {
	switch {
	case given.Rating < 0 || given.Rating > site.MaxRating:
		return given, []string{"its rating must be 0, 1, 2 or 3"}
	case given.Rating < minPicked:
		return rating{Rating: given.Rating}, nil
	}
	return rating{given.Rating, finding.Prose(given.Why, maxWhyBytes)}, nil
}

// call words the question for some of a piece's blocks.
func (s *Source) call(tree *source.Tree, p *piece, asked []string) (call runtime.Call, err error) {
	type input struct {
		ID   string `json:"id"`
		Path string `json:"path"`
		Text string `json:"text"`
	}
	var b prompt.Builder
	var inputs []input
	var doc *source.Doc
	for i, it := range p.items {
		id := p.id(i)
		if !slices.Contains(asked, id) {
			continue
		}
		if doc == nil || doc.Path != it.file.Path {
			if doc, err = tree.Doc(it.file.Path); err != nil {
				return call, err
			}
			fmt.Fprintf(&b, "# File %q\n\n", doc.Path)
		}
		if context := it.context(doc); context != "" {
			b.WriteString("Context:\n")
			b.Fenced("", context)
		}
		fmt.Fprintf(&b, "## Block %s\n", id)
		b.Fenced("", it.text(doc))
		b.WriteString("\n")
		inputs = append(inputs, input{id, doc.Path, it.text(doc)})
	}
	fmt.Fprintf(&b, "Rate each of these %d blocks, by its id.\n", len(asked))
	call = runtime.Call{
		Role: agent.Skim, Phase: phase, Label: inputs[0].Path, System: s.ratings.system, Prompt: b.String(), Schema: json.RawMessage(schema),
		Spare: true, Portion: s.Portion,
	}
	if len(inputs) > 1 {
		call.Label += fmt.Sprintf(" and %d more", len(inputs)-1)
	}
	call.Input, err = json.Marshal(map[string][]input{"blocks": inputs})
	return call, err
}

// keep stores one agent's ratings, folder by folder.
func (s *Source) keep(p *piece, given map[string]rating, result runtime.Result) (err error) {
	byFolder := map[string]map[key]rating{}
	for i, it := range p.items {
		r, ok := given[p.id(i)]
		if !ok {
			continue
		}
		folder := path.Dir(it.file.Path)
		if byFolder[folder] == nil {
			byFolder[folder] = map[key]rating{}
		}
		byFolder[folder][it.Key] = r
	}
	for folder, inFolder := range byFolder {
		err = errors.Join(err, s.ratings.store(folder, inFolder, result))
		result.Usage = nil // it was paid once
	}
	return err
}
