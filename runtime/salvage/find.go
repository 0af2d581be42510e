// Package salvage reads the answer that a model meant from what it wrote. Small
// models put it behind their reasoning or in prose, write a tool call as text,
// encode it twice, or miss the schema by a capital letter.
//
// It never guesses. Broken JSON is not completed, since a cut list of findings
// would pass for a whole one. What has two readings is left as it is, for the
// schema's check to send back.
package salvage

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"canvass/internal/chars"
	"canvass/internal/lazy"
)

// Submit is the name of the tool that takes an answer.
const Submit = "submit"

// Answer returns the answer in a message, or else the message. Shown is the
// material that the model was given: JSON that it quotes from there is no answer.
func Answer(schema *jsonschema.Schema, message []byte, shown []string) []byte {
	text := strings.TrimSpace(string(message))
	if inner, ok := unquote(text); ok && !admits(schema, inner) {
		text = inner.Str
	} else if json.Valid(message) {
		return []byte(fit(schema, unwrap(schema, gjson.Parse(text)), 0))
	}
	if found, ok := find(schema, text, shown); ok {
		return []byte(fit(schema, found, 0))
	}
	return message
}

// unquote returns the JSON string that a text is, but for a stop token.
func unquote(text string) (gjson.Result, bool) {
	value := gjson.Parse(text)
	rest, starts := strings.CutPrefix(text, value.Raw)
	return value, starts && value.Type == gjson.String && json.Valid([]byte(value.Raw)) && strings.TrimSpace(withoutMarkup(rest)) == ""
}

// find returns the only answer in a text.
func find(schema *jsonschema.Schema, text string, shown []string) (answer gjson.Result, ok bool) {
	m := parse(text)
	// The end of a thought can be quoted too, to make what follows look like an answer.
	doubted := m.closer != "" && slices.ContainsFunc(shown, func(text string) bool { return strings.Contains(text, m.closer) })
	if len(m.pieces) == 0 && !doubted {
		bare := strings.TrimSpace(withoutMarkup(m.text))
		return gjson.Parse(bare), json.Valid([]byte(bare)) && admits(schema, gjson.Parse(bare))
	}
	alone := len(m.pieces) == 1 && !doubted && !m.hasProse()
	material := sync.OnceValue(func() string { return skeleton(strings.Join(shown, "\n")) })
	for _, piece := range m.pieces {
		value := unwrap(schema, piece.value)
		if alone {
			return value, !piece.broken
		}
		if !resembles(schema, value) || !piece.broken && strings.Contains(material(), skeleton(m.text[piece.start:piece.end])) {
			continue
		}
		if piece.broken || answer.Exists() && value.Get("@ugly").Raw != answer.Get("@ugly").Raw {
			return answer, false
		}
		answer, ok = value, ok || m.standsOut(piece)
	}
	return answer, ok
}

// unwrap takes an answer out of a call of the submit tool, and out of the
// "value" argument that holds an answer which is no plain object.
func unwrap(schema *jsonschema.Schema, value gjson.Result) gjson.Result {
	if calls := callsIn(value); len(calls) == 1 && calls[0].Tool == Submit && schema.Properties["arguments"] == nil {
		value = gjson.Parse(calls[0].Args)
	}
	if inner := value.Get("value"); value.IsObject() && inner.Exists() && len(value.Map()) == 1 && (!admits(schema, value) || len(schema.Required) > 0 && !resembles(schema, value)) {
		return inner
	}
	return value
}

var skeletonNoise = lazy.Regexp(`(?m)^[ \t]*\d+[ \t:|]|\\[nrt]|[^\pL\pN{}\[\],]`)

// skeleton is what stays the same when JSON is copied from numbered lines, a
// comment or a string.
func skeleton(text string) string { return skeletonNoise().ReplaceAllString(text, "") }

// message is what a model wrote after its reasoning.
type message struct {
	text   string
	closer string // what ended the reasoning, if anything
	pieces []piece
}

// piece is a JSON object or array in a message, or a call that is written in tags.
type piece struct {
	start, end int
	value      gjson.Result
	broken     bool // it starts as JSON, and value is that start
}

const (
	opener = `<(?:think|thinking|thought|reasoning|seed:think)>|\[THINK\]`
	closer = `</(?:think|thinking|thought|reasoning|seed:think)>|\[/THINK\]|<\|channel\|>final|<channel\|>`
)

var (
	startsThinking = lazy.Regexp(`^\s*(?:` + opener + `)`)
	endOfThought   = lazy.Regexp(closer)
	landmark       = lazy.Regexp(`(` + closer + `)|(` + callStart + `)|[{\[]`)

	// What stands on either side of an answer that is given within a line.
	announces    = lazy.Regexp(`(?i)(?:^|\b(?:my|the|final) )answer(?: is:?|:)$`)
	endsSentence = lazy.Regexp("^[`*]*(?:\\.(?:\\s|$)|\\s*$|\\s+\\p{Lu})")

	// markup is a fence, a control token, or what surrounds a call.
	markup = lazy.Regexp("```\\w*|\uFEFF|" + `<[|｜][^<>\s]{1,40}[|｜]>|</?(?:s|eos|end_of_turn|tool_calls?|tools|function|function_calls?|answer|json)>|\[TOOL_CALLS\]`)
)

func withoutMarkup(text string) string { return markup().ReplaceAllString(text, "") }

// WithoutReasoning returns an answer in plain text without the thought that it starts with.
func WithoutReasoning(text string) string {
	if !startsThinking().MatchString(text) {
		return text
	}
	if end := endOfThought().FindStringIndex(text); end != nil {
		return strings.TrimSpace(text[end[1]:])
	}
	return text
}

// parse reads from left to right, so that a tag inside a JSON string is only text.
func parse(text string) message {
	m := message{text: text}
	for at := 0; ; {
		found := landmark().FindStringSubmatchIndex(m.text[at:])
		if found == nil {
			break
		}
		start, end := at+found[0], at+found[1]
		if found[2] >= 0 {
			m, at = message{text: m.text[end:], closer: m.text[start:end]}, 0
			continue
		}
		var next piece
		if found[4] >= 0 {
			next = taggedCall(m.text, start, end)
		} else {
			next = jsonAt(m.text, start)
		}
		at = max(next.end, end)
		if next.broken && m.closer == "" && startsThinking().MatchString(text) { // A quote left open in a thought must not hide its end.
			if inside := endOfThought().FindStringIndex(m.text[end:at]); inside != nil {
				at = end + inside[0]
			}
		}
		// An index, as in args["x"], and a bracket in prose are no JSON.
		isIndex := m.text[start] == '[' && found[4] < 0 && start > 0 && isNamePart(m.text[start-1]) && !strings.HasSuffix(m.text[:start], "[TOOL_CALLS]")
		if !isIndex && (!next.broken || strings.ContainsAny(m.text[start:next.end], `",=`)) {
			m.pieces = append(m.pieces, next)
		}
	}
	if m.closer == "" && startsThinking().MatchString(text) { // a draft in an unfinished thought
		return message{}
	}
	return m
}

func isNamePart(b byte) bool {
	return chars.IsWord(b) || b == ']' || b == ')'
}

func jsonAt(text string, start int) piece {
	decoder := json.NewDecoder(strings.NewReader(text[start:]))
	err := decoder.Decode(new(json.RawMessage))
	end := start + int(decoder.InputOffset())
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = start + int(syntax.Offset) - 1
	} else if err != nil {
		end = len(text)
	}
	return piece{start: start, end: end, value: gjson.Parse(text[start:end]), broken: err != nil}
}

func (m message) hasProse() bool {
	return strings.TrimSpace(withoutMarkup(m.text[:m.pieces[0].start]+m.text[m.pieces[0].end:])) != ""
}

// standsOut tells a piece that is put forward from one that a sentence speaks of.
func (m message) standsOut(p piece) bool {
	before := strings.Trim(withoutMarkup(m.text[strings.LastIndexByte(m.text[:p.start], '\n')+1:p.start]), " \t\r`*")
	rest := withoutMarkup(m.text[p.end:])
	if announces().MatchString(before) && !strings.HasPrefix(before, ">") && endsSentence().MatchString(rest) {
		return true
	}
	after, _, _ := strings.Cut(rest, "\n")
	if strings.TrimSpace(after) != "" || strings.HasPrefix(before, ">") {
		return false
	}
	return before == "" || strings.HasSuffix(before, ":") || strings.TrimSpace(rest) == ""
}
