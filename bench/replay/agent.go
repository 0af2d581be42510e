package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The scripted agent is this same program, which canvass starts with these set.
const (
	ledgerVariable = "REPLAY_LEDGER" // the file that each agent adds its [receipt] to
	peekVariable   = "REPLAY_PEEK"   // the work tree, if the agent is to read it behind canvass's back
)

const (
	definitionsPerShard = 3
	triesPerShard       = 12 // most called names are a library's, and have no definition here
	sitesPerFinding     = 16
	blocksPerPick       = 9 // about as a model did
)

// receipt is what one agent was sent.
type receipt struct {
	Role                  string
	Prompt, Code, Replies int // bytes; Code is the part of Prompt that is the sites' text
	Definitions           int

	// Sites digests the sites, and View those and the replies, line numbers aside.
	Sites, View string

	// EachSite digests each site alone, with its rules.
	EachSite []string

	IDs []string // of the sites
}

type task struct {
	Role, Prompt string
	Input        struct {
		Sites, Blocks []site
		Findings      []struct{ ID, Site, Quote string }
	}
}

type site struct {
	ID, Path, Text string
	Rules          []string
}

type object = map[string]any

// agent needs no model. Its answers are digests of all that it has seen, so one
// that is reused after any of that has changed differs from a fresh one.
type agent struct {
	receipt
	in  *json.Decoder
	out *json.Encoder
	err error

	call, lineNumber *regexp.Regexp
}

func serveAgent(ledger string) error {
	a := &agent{
		in: json.NewDecoder(os.Stdin), out: json.NewEncoder(os.Stdout),
		call:       regexp.MustCompile(`\b(def |function |func (?:\([^)]*\) )?)?([A-Za-z_]\w{2,})\(`),
		lineNumber: regexp.MustCompile(`(?m)^\d+\t|^(\[cut here; read on from line |\S.* at .*:)\d+`),
	}
	var t task
	if err := a.in.Decode(&t); err != nil {
		return err
	}
	a.Role, a.Prompt = t.Role, len(t.Prompt)
	value := map[string]func(task) object{"skim": skim, "map": a.review, "verify": a.verify, "reduce": reduce}[t.Role](t)
	file, err := os.OpenFile(ledger, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(a.err, json.NewEncoder(file).Encode(a.receipt), file.Close()); err != nil {
		return err
	}
	return a.out.Encode(object{"type": "result", "value": value})
}

// skim picks some blocks by their text, so an edit may change a block's rating either way.
func skim(t task) object {
	ratings := []object{}
	for _, b := range t.Input.Blocks {
		rating := 0
		if sha256.Sum256([]byte(b.Text))[1]%blocksPerPick == 0 {
			rating = 2
		}
		ratings = append(ratings, object{"block": b.ID, "rating": rating})
	}
	return object{"ratings": ratings}
}

func (a *agent) review(t task) object {
	a.View = a.study(t.Input.Sites, definitionsPerShard)
	verdicts := []object{}
	for _, s := range t.Input.Sites {
		a.Code, a.Sites = a.Code+len(s.Text), digest(a.Sites, s.Path, s.Text)
		a.EachSite = append(a.EachSite, digest(s.Path, s.Text, strings.Join(s.Rules, ",")))
		a.IDs = append(a.IDs, s.ID)
		findings := []object{}
		if quote := faultIn(s); quote != "" {
			findings = append(findings, object{"rule": s.Rules[0], "severity": "high", "title": "Saw " + a.View, "detail": "Scripted.", "quote": quote})
		}
		verdicts = append(verdicts, object{"site": s.ID, "findings": findings})
	}
	return object{"verdicts": verdicts}
}

// verify looks again, since canvass also hands it the findings of earlier reviews.
func (a *agent) verify(t task) object {
	verdicts := []object{}
	for _, f := range t.Input.Findings {
		s := t.Input.Sites[slices.IndexFunc(t.Input.Sites, func(s site) bool { return s.ID == f.Site })]
		verdict := object{"finding": f.ID, "verdict": "refuted", "reason": "The site has changed."}
		if faultIn(s) == strings.TrimSpace(f.Quote) {
			verdict["verdict"], verdict["reason"] = "confirmed", "Saw "+a.study([]site{s}, 1)
		}
		verdicts = append(verdicts, verdict)
	}
	return object{"verdicts": verdicts}
}

func reduce(t task) object {
	order := []string{}
	for _, f := range t.Input.Findings {
		order = append(order, f.ID)
	}
	return object{"summary": "Scripted.", "order": order}
}

// faultIn picks some sites by their text, and returns a line to quote.
func faultIn(s site) string {
	if sha256.Sum256([]byte(s.Text))[0]%sitesPerFinding != 0 {
		return ""
	}
	for line := range strings.Lines(s.Text) {
		if line = strings.TrimSpace(line); len(line) > 12 && len(line) < 200 && strings.Count(s.Text, line) == 1 {
			return line
		}
	}
	return ""
}

// study looks up names that the sites call, in the order of their digests, until
// it has that many definitions. It returns a digest of all that it saw.
func (a *agent) study(sites []site, definitions int) string {
	var seen, names []string
	for _, s := range sites {
		seen = append(seen, s.Path, s.Text, strings.Join(s.Rules, ","))
		for _, match := range a.call.FindAllStringSubmatch(s.Text, -1) {
			if defines := match[1] != ""; !defines {
				names = append(names, match[2])
			}
		}
		if root := os.Getenv(peekVariable); root != "" {
			whole, _ := os.ReadFile(filepath.Join(root, s.Path)) // a deleted file reads as empty
			seen = append(seen, string(whole))
		}
	}
	ranks := map[string]string{}
	for _, name := range names {
		ranks[name] = digest(name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
	names = slices.Compact(names)
	for _, name := range names[:min(len(names), triesPerShard)] {
		reply := a.definition(name)
		seen = append(seen, a.lineNumber.ReplaceAllString(reply, "$1"))
		if strings.HasPrefix(reply, "No definition") {
			continue
		}
		a.Definitions++
		if definitions--; definitions == 0 {
			break
		}
	}
	return digest(seen...)
}

func (a *agent) definition(name string) string {
	var reply struct{ Text, Error string }
	a.err = cmp.Or(a.err, a.out.Encode(object{"type": "call", "tool": "definition", "args": object{"name": name}}), a.in.Decode(&reply))
	if reply.Error != "" {
		a.err = fmt.Errorf("definition %s: %s", name, reply.Error)
	}
	a.Replies += len(reply.Text)
	return reply.Text
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}
