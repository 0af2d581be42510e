package salvage

// A server that does not know a model's way of calling tools passes it on as text:
//
//	{"name": T, "arguments": {…}}, also with "parameters", under "function", or in a list
//	<function=T><parameter=K>V</parameter></function>, or <function=T>{…}</function>
//	<invoke name="T"><parameter name="K">V</parameter></invoke>
//	<tool_call>T<arg_key>K</arg_key><arg_value>V</arg_value></tool_call>
//	T({…}), for the submit tool
//	[TOOL_CALLS]T[ARGS]{…}
//	to=functions.T <|constrain|>json<|message|>{…}

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"canvass/internal/lazy"
)

// Call is a tool call that was written as text.
type Call struct{ Tool, Args string }

// Calls returns the calls that a message ends with.
func Calls(text string) (calls []Call) {
	m := parse(text)
	end := 0
	for _, piece := range m.pieces {
		found := callsIn(piece.value)
		if piece.broken || len(found) == 0 {
			return nil
		}
		calls, end = append(calls, found...), piece.end
	}
	if strings.TrimSpace(withoutMarkup(m.text[end:])) != "" {
		return nil
	}
	return calls
}

// Arguments returns a call's arguments without a second encoding or a stop token.
// If they are still no object, it returns them as they were.
func Arguments(args string) string {
	text := strings.TrimSpace(args)
	if inner, ok := unquote(text); ok {
		text = inner.Str
	}
	if m := parse(text); len(m.pieces) == 1 && !m.pieces[0].broken && m.pieces[0].value.IsObject() && !m.hasProse() {
		return m.pieces[0].value.Raw
	}
	return args
}

// ToolName takes off the namespace and the control tokens that some servers leave on a name.
func ToolName(name string) string {
	name, _, _ = strings.Cut(name, "<|")
	return strings.TrimPrefix(strings.TrimSpace(name), "functions.")
}

func callsIn(value gjson.Result) (calls []Call) {
	if list := value.Get("tool_calls"); value.IsObject() && list.IsArray() {
		value = list
	}
	for _, call := range value.Array() {
		if inner := call.Get("function"); inner.IsObject() {
			call = inner
		}
		args := cmp.Or(call.Get("arguments").Raw, call.Get("parameters").Raw, call.Get("args").Raw, call.Get("input").Raw)
		name := cmp.Or(call.Get("name").Str, call.Get("tool").Str)
		if !call.IsObject() || name == "" || args == "" {
			return nil
		}
		calls = append(calls, Call{ToolName(name), Arguments(args)})
	}
	return calls
}

const callStart = `<function=([\w.-]+)>|<invoke name="([\w.-]+)">|<tool_call>([\w.-]+)|\[TOOL_CALLS\]([\w.-]+)\[ARGS\]|to=(functions\.[\w-]+)[^{\n]{0,60}<\|message\|>|\b(` + Submit + `)\(\s*\{`

var (
	callName      = lazy.Regexp(callStart)
	callEnd       = lazy.Regexp(`^\s*(?:</(?:function|invoke|tool_call)>|\))`)
	callParameter = lazy.Regexp(`(?s)^\s*(?:<parameter(?:=| name=")([\w.-]+)"?[^<>]*>|<arg_key>([\w.-]+)</arg_key>\s*<arg_value>)\r?\n?(.*?)\r?\n?</(?:parameter|arg_value)>`)
)

// taggedCall reads the call that opens at text[start:end], and gives it the form
// that it would have in JSON. Tags carry no types, so every parameter is a string.
func taggedCall(text string, start, end int) piece {
	name := cmp.Or(callName().FindStringSubmatch(text[start:end])[1:]...)
	end = len(strings.TrimSuffix(text[:end], "{"))
	var args string
	var broken bool
	if body := strings.TrimLeft(text[end:], " \t\r\n"); strings.HasPrefix(body, "{") {
		inner := jsonAt(text, len(text)-len(body))
		args, end, broken = inner.value.Raw, inner.end, inner.broken
		end += len(callEnd().FindString(text[end:]))
	} else {
		var members []string
		for found := callParameter().FindStringSubmatch(text[end:]); found != nil; found = callParameter().FindStringSubmatch(text[end:]) {
			members, end = append(members, quote(found[1]+found[2])+":"+quote(found[3])), end+len(found[0])
		}
		closing := callEnd().FindString(text[end:])
		args, end, broken = "{"+strings.Join(members, ",")+"}", end+len(closing), closing == ""
		if broken { // Nothing after it can be told from its parameters.
			end = len(text)
		}
	}
	return piece{start: start, end: end, value: gjson.Parse(`{"name":` + quote(name) + `,"arguments":` + args + "}"), broken: broken}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}
