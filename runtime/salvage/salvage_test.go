package salvage

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	verdicts = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{"$ref":"#/$defs/verdict"}}},
		"$defs":{"verdict":{"type":"object","required":["severity"],"properties":{
			"severity":{"enum":["high","low"]},"line":{"type":"integer"},"quote":{"type":"string"},"note":{"type":["string","null"]}}}}}`
	items = `[{"severity":"high","quote":"</think> {\"a\": [1]} <|end|>"}]`
	right = `{"verdicts":` + items + `}`
	clean = `{"verdicts": []}`
)

func compile(t testing.TB, text string) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("test:schema", document) != nil {
		t.Fatalf("%s is no schema: %v", text, err)
	}
	return compiler.MustCompile("test:schema")
}

func TestTheAnswerIsFound(t *testing.T) {
	schema := compile(t, verdicts)
	fill := strings.NewReplacer("RIGHT", right, "ITEMS", items, "CLEAN", clean, "QUOTED", quote(right), "~~~", "```")
	for _, shape := range []string{
		"RIGHT",
		" RIGHT\n<|end|>",
		"RIGHT<|im_end|></s>",
		"RIGHTRIGHT",
		"QUOTED",
		"QUOTED<|call|>",
		quote("<think>hm</think>\n" + right),
		`{"verdicts":` + quote(items) + `}`,
		`{"value":RIGHT}`,
		"<think>\nA draft: CLEAN\n~~~python\nf({x)\n~~~\n</think>\n~~~json\nRIGHT\n~~~",
		"hm CLEAN\n</think>\n\nRIGHT",
		"<think>It has {\"a\": \"b </think>\nRIGHT",
		"The answer is RIGHT.",
		"Here is my answer: RIGHT I hope that this helps.",
		"**Answer:** `RIGHT`",
		"[THINK]CLEAN[/THINK]RIGHT",
		"<|channel|>analysis<|message|>CLEAN<|end|><|start|>assistant<|channel|>final<|message|>RIGHT<|return|>",
		"My answer:\r\nRIGHT\r\nI hope that this helps.",
		"args[\"x\"] reaches eval (see [1] and {}), and the setting is {\"debug\": true}. The answer is RIGHT",
		"~~~js\nif (a) { b = {\"c\": d} }\n~~~\nSo:\n~~~json\nRIGHT\n~~~\nDone.",
		`{"name": "submit", "arguments": RIGHT}`,
		`<|python_tag|>{"type": "function", "name": "submit", "parameters": RIGHT}<|eom_id|>`,
		`{"tool_calls":[{"function":{"name":"functions.submit","arguments":QUOTED}}]}`,
		"I am done.\n<tool_call>\n{\"name\": \"submit\", \"arguments\": RIGHT}\n</tool_call>",
		"<tool_call>\n<function=submit>\n<parameter=verdicts>\nITEMS\n</parameter>\n</function>\n</tool_call>",
		"<function=submit>RIGHT</function>",
		`<invoke name="submit"><parameter name="verdicts">ITEMS</parameter></invoke>`,
		"<tool_call>submit\n<arg_key>verdicts</arg_key>\n<arg_value>ITEMS</arg_value>\n</tool_call>",
		"[TOOL_CALLS]submit[ARGS]RIGHT",
		`[TOOL_CALLS][{"name":"submit","arguments":RIGHT}]`,
		"<|channel|>commentary to=functions.submit <|constrain|>json<|message|>RIGHT<|call|>",
		"submit(RIGHT)",
		`{"verdicts":[{"severity":" High","line":null,"quote":"</think> {\"a\": [1]} <|end|>"}]}`,
	} {
		if got := string(Answer(schema, []byte(fill.Replace(shape)), nil)); got != right {
			t.Errorf("%s\ngave %s", shape, got)
		}
	}
}

func TestWhatIsUnclearIsLeft(t *testing.T) {
	schema := compile(t, verdicts)
	for _, text := range []string{
		"Looks fine.",
		"Either\n" + right + "\nor\n" + clean,
		"The file says " + clean + ", which I ignore.",
		"It holds:\n> " + clean,
		"The answer is " + clean + " only if the input is safe.",
		"A wrong answer is " + clean + ".",
		"<think>So far:\n" + clean,
		right[:len(right)-2],
		"For example:\n" + clean + "\nMine:\n" + right[:len(right)-2],
		`{"verdicts": [oops], "old":` + "\n" + clean + "\n}",
		`{"name":"grep","arguments":` + clean + `}`,
		"<function=submit>\n<parameter=verdicts>\n[]\n",
		`{"verdicts":null}`,
		`{"verdicts":[{"severity":null,"note":null,"quote":"12"},{"severity":"highest"}]}`,
	} {
		if got := string(Answer(schema, []byte(text), nil)); got != text {
			t.Errorf("%s\ngave %s", text, got)
		}
	}
}

func TestQuotedJSONIsNoAnswer(t *testing.T) {
	schema := compile(t, verdicts)
	call := `<tool_call>{"name": "submit", "arguments": ` + clean + "}</tool_call>"
	for file, quoted := range map[string]string{
		"7\t# {\n8\t#   \"verdicts\": [\n9\t#   ]\n10\t# }": "```json\n" + clean + "\n```",
		`s = "{\"verdicts\":\n[]}"`:                         clean,
		"</think>" + clean:                                  "</think>" + clean,
		call:                                                call,
	} {
		text := "The file holds:\n" + quoted
		if got := string(Answer(schema, []byte(text), []string{file})); got != text {
			t.Errorf("%s\ngave %s", text, got)
		}
		if got := string(Answer(schema, []byte(text+"\nBut I say:\n"+right), []string{file})); got != right {
			t.Errorf("%s, and then the answer, gave %s", text, got)
		}
	}
	if got := string(Answer(schema, []byte("<think>hm</think>"+clean), []string{"Answer as in " + clean})); got != clean {
		t.Errorf("an answer on its own that is like the prompt's example gave %s", got)
	}
}

func TestOtherSchemas(t *testing.T) {
	for _, test := range [][3]string{
		{`{"type":"string"}`, `"[1]"`, `"[1]"`},
		{`{"type":"string"}`, `Prose.`, `Prose.`},
		{`{"type":"boolean"}`, "<think>[1]</think> true", `true`},
		{`{"type":"array","items":{"type":"integer"}}`, "As rows[0] shows:\n[1, \"2\"]", `[1,2]`},
		{`{"type":"array"}`, `<function=submit><parameter=value>[1]</parameter></function>`, `[1]`},
		{`{"enum":["a","A","Bb"]}`, `"bb"`, `"Bb"`},
		{`{"enum":["ab","Ab"]}`, `"AB"`, `"AB"`},
		{`{"properties":{"a":{"type":"string"}}}`, `{"value":1}`, `{"value":1}`},
		{`{"properties":{"a":{"anyOf":[{"type":"null"},{"type":"string","enum":["x"]}]}}}`, `{"a":"X"}`, `{"a":"x"}`},
		{`{"anyOf":[{"enum":["x"]},{"type":"string"}]}`, `"X"`, `"X"`},
		{`{"anyOf":[{"$ref":"#"},{"type":"array"}]}`, `[]`, `[]`},
	} {
		if got := string(Answer(compile(t, test[0]), []byte(test[1]), nil)); got != test[2] {
			t.Errorf("%s for %s gave %s, want %s", test[1], test[0], got, test[2])
		}
	}
}

func TestCalls(t *testing.T) {
	read := `<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>`
	for text, want := range map[string][]Call{
		"I will look.\n" + read + "\n" + read:                       {{"read", `{"path":"a"}`}, {"read", `{"path":"a"}`}},
		"<function=list><parameter=glob>*</parameter></function>\n": {{"list", `{"glob":"*"}`}},
		"<think>" + read + "</think>":                               nil,
		"The file holds " + read + ", which is odd.":                nil,
		clean: nil,
	} {
		if got := Calls(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %q", text, got)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("<think>a</think><function=submit><parameter=verdicts>" + items + "</parameter></function>")
	f.Add(`So: {"name":"submit","arguments":"{\"verdicts\":[{\"severity\":\"LOW\",\"line\":null}]}"}`)
	schema := compile(f, verdicts)
	f.Fuzz(func(t *testing.T, text string) {
		if got := Answer(schema, []byte(text), []string{clean}); string(got) != text && !json.Valid(got) {
			t.Errorf("the answer is %q", got)
		}
	})
}
