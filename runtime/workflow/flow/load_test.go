package flow

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"canvass/runtime/workflow"
)

const bankTools = `pay:
  run: [canvass, pay, "{{amount}}"]
  stdin: "{{code}}"
  inputs: {amount: number, code: "secret?"}
quote:
  run: [canvass, quote]
  returns: {fee: number, payees: list}
  readOnly: true
`

// sourceOf puts the first step on line 3.
func sourceOf(steps, tools string) workflow.Source {
	return workflow.Source{Text: "---\nsteps:\n" + steps + "\n---\nSome prose.\n", Includes: map[string]string{toolsFile: tools}}
}

func TestLoaderRefuses(t *testing.T) {
	const ask = "- ask: {amount: How much?}\n"
	for steps, want := range map[string]string{
		ask + "- do: pay": "4: pay changes something, and is reached with no confirm",
		ask + "- {confirm: OK?, when: amount >= 10}\n- do: pay":                                       "5: pay changes something, and is reached with no confirm when `amount >= 10` is false",
		ask + "- {confirm: OK?, when: amount > 10}\n- {confirm: OK?, when: amount < 10}\n- do: pay":   "6: pay changes something",
		ask + "- confirm: OK?\n- do: pay\n- {confirm: Again?, when: amount > 9}\n- do: pay":           "7: pay changes something",
		ask + "- {do: quote, as: q}\n- confirm: OK?\n- repeat: {p: q.payees}\n  steps:\n  - do: pay":  "8: pay changes something",
		"- confirm: OK?\n" + ask + "- do: pay":                                                        "5: pay depends on amount, which the confirm at line 3 comes too early to show",
		"- say: It is {{amount}}.\n" + ask:                                                            "3: amount is read before it is asked, at line 4",
		"- {say: Hi, when: amount > 1}\n" + ask:                                                       "3: amount is read before it is asked",
		"- confirm: OK?\n- do: pay":                                                                   "4: pay needs the input amount, which nothing collects",
		"- ask: {a: A?}\n- {ask: {amount: B?}, when: a == 'x'}\n- confirm: OK?\n- do: pay":            "6: pay needs the input amount, which nothing collects unless a == 'x'",
		"- ask: {who: Who?}\n- say: Hi\n  when: who > 5":                                              "5: in the condition \"who > 5\": invalid operation: > (mismatched types text and number)",
		"- ask: {who: Who?}\n- say: Hi\n  when: who == 5":                                             "5: in the condition",
		"- ask: {who: Who?}\n- say: Hi\n  when: who in ['a', 5]":                                      "5: who is of the type text, and cannot be compared with 5",
		"- {ask: {who: Who?}, choices: [mom, gym]}\n- {say: Hi, when: who == 'mum'}":                  `4: who is never "mum"; did you mean "mom"?`,
		"- {ask: {amount: A?}, type: text}\n- confirm: OK?\n- do: pay":                                "5: pay takes amount as the type number",
		"- confirm: OK?\n  whne: true":                                                                `4: unknown key "whne"; did you mean "when"?`,
		"- confirm: OK?\n  by:":                                                                       "4: by is empty",
		"- say: Hi\n  by: legal":                                                                      "4: by does not go with say",
		"- do: paay":                                                                                  `3: there is no tool "paay"; did you mean "pay"?`,
		"- {ask: {a: A?}, type: secert}":                                                              `3: unknown type "secert"; did you mean "secret"?`,
		ask + "- {say: Hi, when: amuont > 1}":                                                         `did you mean "amount"?`,
		"- {do: quote, as: q}\n- {say: Hi, when: q.fe > 1}":                                           `4: q has no field "fe"; did you mean "fee"?`,
		"- {ask: {code: A?}, type: secret}\n- say: It is {{code}}.":                                   "4: code is a secret",
		"- {ask: {code: A?}, type: secret}\n- {say: Hi, when: code == 'x'}":                           "4: a condition cannot read the secret code",
		"- ask: {a: A?}\n- {say: Hi, when: upper(a) == 'X'}":                                          "4: a condition cannot hold upper(a)",
		"- {ask: {a: A?}, pattern: 'x)|(y'}":                                                          "3: error parsing regexp",
		"- ask: {a: A?}\n- ask: {a: B?}":                                                              "4: line 3 has taken the name a",
		"- {do: quote, as: q}\n- repeat: {p: q.payees}\n  steps: [{say: Hi}]\n- say: Bye, {{p}}.":     "6: p is known only",
		"- {ask: {ok: A?}, type: yesno}\n- say: Hi\n  when: ok in [1, 'yes']":                         "5: ok is of the type yesno",
		ask + "- confirm: Pay {{amount}?":                                                             `4: "{{amount}?" lacks a brace`,
		ask + "- say: Paid {amount}}.":                                                                `4: "{amount}}" lacks a brace`,
		"- {ask: {n: N?}, type: number, check: {n > 0: '{{n is too low'}}":                            "3: \"{{n\" lacks a brace",
		"- {say: Hi, confirm: OK?}":                                                                   "3: a step needs exactly one of",
		strings.Repeat("- say: Hi\n", maxSteps+1):                                                     "500 steps at most",
		"- {ask: {n: N?}, type: number}\n- {say: Hi, when: '" + strings.Repeat("n+", 600) + "n > 1'}": "1000 characters at most",
	} {
		if _, err := Open(sourceOf(steps, bankTools)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "SKILL.md:") {
			t.Errorf("%.200s\n got %v\nwant %s", steps, err, want)
		}
	}
	for tools, want := range map[string]string{
		`t: {run: [x, "{{a}}"], inputs: {a: secret}}`:              "anyone can list a process's arguments",
		`t: {run: [sh, -ec, "echo {{a}}"], inputs: {a: text}}`:     "would be read by a shell",
		`t: {run: ["{{a}}"], inputs: {a: text}}`:                   "cannot choose the program",
		`t: {run: [x], inputs: {a: text}}`:                         "never gets {{a}}",
		`t: {run: [x, "{{a}}", "{{a}"], inputs: {a: text}}`:        "lacks a brace",
		"t: {run: [x" + strings.Repeat(", a", maxArguments) + "]}": "256 arguments",
		`t: {run: git push}`:                                       "write it as a list",
		`t: {run: [x], readonly: true}`:                            `did you mean "readOnly"?`,
		`t: {workflow: a.js, inputs: {a: secret}}`:                 "cannot take a secret",
		`t: {run: [x], scan: security}`:                            "exactly one of",
	} {
		if _, err := Open(sourceOf("- say: Hi", tools)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "tools.yaml:1:") {
			t.Errorf("%s\n got %v\nwant %s", tools, err, want)
		}
	}
}

func TestAnInputIsNeverCode(t *testing.T) {
	for command, refused := range map[string]bool{
		`[sh, -c, --, "echo {{a}}"]`:                true,
		`[bash, -c, -eo, pipefail, "echo {{a}}"]`:   true,
		`[sudo, bash, -c, "echo {{a}}"]`:            true,
		`[python3, -W, ignore, -c, "print({{a}})"]`: true,
		`[node, "--eval={{a}}"]`:                    true,
		`[sh, "{{a}}"]`:                             true,
		`[cmd.exe, /c, echo, "{{a}}"]`:              true,
		`[sh], stdin: "echo {{a}}"`:                 true,
		`[bash, -s, x], stdin: "echo {{a}}"`:        true,

		`[sh, bank.sh, --account, "{{a}}"]`:  false,
		`[sh, -c, 'echo "$1"', sh, "{{a}}"]`: false,
		`[python3, -m, bank, -c, "{{a}}"]`:   false,
		`[kubectl, drain, node, "{{a}}"]`:    false,
		`[sh, bank.sh, -s], stdin: "{{a}}"`:  false,
	} {
		_, err := Open(sourceOf("- say: Hi", "t: {run: "+command+", inputs: {a: text}}"))
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), readAsCode) {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestOtherBracesAreText(t *testing.T) {
	for _, text := range []string{`{"a":{"b":{{a}}}}`, `{{{a}}}`, `${x:-${y}} {{ a }}`, `{a}`} {
		if err := new(template).UnmarshalText([]byte(text)); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestChoicesNeedNoBrackets(t *testing.T) {
	for choices, want := range map[string]string{"mom, landlord, gym": "mom|landlord|gym", "['Smith, J.']": "Smith, J."} {
		if got := must(Open(sourceOf("- ask: {who: Who?}\n  choices: "+choices, ""))).skills[0].Steps[0].Choices; strings.Join(got, "|") != want {
			t.Errorf("%s gives %q", choices, got)
		}
	}
}

func TestConfirmsMayShareThePathsBetweenThem(t *testing.T) {
	for _, steps := range []string{
		"- {confirm: OK?, when: amount < 10}\n- {confirm: OK?, by: legal, when: amount >= 10}\n- do: pay",
		"- {confirm: OK?, when: amount > 10}\n- {do: pay, when: amount > 20 and amount != 50}",
	} {
		if _, err := Open(sourceOf("- ask: {amount: How much?}\n"+steps, bankTools)); err != nil {
			t.Errorf("%s: %v", steps, err)
		}
	}
}

func TestEveryCommandMustBeSeen(t *testing.T) {
	meta := must(Open(sourceOf("- do: quote", bankTools))).Meta()
	if !meta.Writes || strings.Join(meta.Commands, ";") != "canvass quote" {
		t.Errorf("a read-only command gives %+v", meta)
	}
}

func TestExplainListsOnlyWaysThatExist(t *testing.T) {
	page := must(Open(sourceOf("- {do: quote, as: q}\n- {say: None, when: len(q.payees) == 0}\n- {say: Some, when: len(q.payees) > 0}", bankTools))).Explain()
	if !strings.Contains(page, "Ways through: 2.") {
		t.Error(page)
	}
}

func TestExplainWeighsEveryCase(t *testing.T) {
	var steps, terms []string
	for _, name := range strings.Split("abcdefghijkl", "") {
		steps, terms = append(steps, "- {ask: {"+name+": Yes?}, type: yesno}"), append(terms, name)
	}
	all := strings.Join(terms, " and ") // one of 4,096 cases
	steps = append(steps, "- {confirm: All?, when: "+all+"}", "- {confirm: Some?, when: a or not l}", "- {confirm: Last?, when: not (k and l)}", "- {do: pay, with: {amount: '1'}, when: "+all+"}")
	page := must(Open(sourceOf(strings.Join(steps, "\n"), bankTools))).Explain()
	for _, want := range []string{"Ways through: 5.", `  - the user said yes to "All?"`, `  - the user said yes to "Some?"`, `  - If not (k and l): the user said yes to "Last?"`} {
		if !strings.Contains(page, want) {
			t.Errorf("%s\nlacks %s", page, want)
		}
	}
}

func TestOnlyWholeValuesCountAsTyped(t *testing.T) {
	for words, want := range map[string]bool{
		"send $50.": true, "(50.00)": true, "转50给学校": true,
		"5,050": false, "50k": false, "50.5": false, "-50": false, "fifty": false, "转50万": false, "1,50": false,
	} {
		if (&step{Type: numberType}).typed("50", words) != want {
			t.Errorf("50 in %q: want %t", words, want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add("- ask: {amount: A?}\n- {do: quote, as: q}\n- {confirm: '{{q.fee}}', when: not (amount > q.fee)}\n- confirm: OK?\n- do: pay", bankTools)
	f.Add("- {ask: {a: A?}, type: list, choices: [x]}\n- repeat: {b: a}\n  steps: [{chat: '{{b}}', when: b in a}]", "s: {scan: security}")
	f.Fuzz(func(t *testing.T, steps, tools string) {
		if p, err := Open(sourceOf(steps, tools)); err == nil && (p.Explain() == "" || p.Meta().Name == "") {
			t.Error("a valid flow has nothing to say of itself")
		}
	})
}

func FuzzResult(f *testing.F) {
	f.Add(`{"fee": 1, "payees": ["a", 2, {"id": "b", "title": "B"}]}`)
	f.Add(`{"fee": "1", "payees": [{}]}`)
	quote := must(Open(sourceOf("- {do: quote, as: q}", bankTools))).skills[0].Steps[0]
	f.Fuzz(func(t *testing.T, output string) {
		value, err := newScope().decode(quote, &record{Text: output})
		if err != nil {
			return
		}
		_, isNumber := value.(object)["fee"].(float64)
		if payees, isList := value.(object)["payees"].([]string); !isNumber || !isList || slices.Contains(payees, "") {
			t.Errorf("%q gives %#v, which is not what the tool declares", output, value)
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add("pay $1,250.50, pin: 1234")
	f.Add("-007.10")
	f.Add("A, 2")
	program := must(Open(sourceOf("- {ask: {pin: PIN?}, type: secret, pattern: '[0-9]{4}'}", "")))
	f.Fuzz(func(t *testing.T, words string) {
		if number, ok := parseNumber(words); ok && !(&step{Type: numberType}).typed(show(number), words) {
			t.Errorf("%q is read as %v, which does not count as typed", words, number)
		}
		options := []Option{{Value: "a"}, {Value: "b, c"}}
		items, _ := (&step{Type: listType}).parseAnswer(words, options)
		if slices.ContainsFunc(items, func(item string) bool { return item != "a" && item != "b, c" }) {
			t.Errorf("%q chooses %q", words, items)
		}
		if redacted := program.Redact(words + " 4711 "); strings.Contains(redacted, " 4711 ") {
			t.Errorf("the secret is left in %q", redacted)
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestLineEndingsMakeNoDifference(t *testing.T) {
	clean := sourceOf("- ask: {amount: A?}\n- confirm: OK?\n- do: pay", bankTools)
	for _, ending := range []string{"\r\n", "\r", " \n"} {
		saved := clean
		if saved.Text = strings.ReplaceAll(clean.Text, "\n", ending); must(Open(saved)).Explain() != must(Open(clean)).Explain() {
			t.Errorf("%q gives another flow", ending)
		}
	}
}

func TestNestedBracesAreNoPlaceholder(t *testing.T) {
	for _, code := range []string{`{if (NF) {print}}`, `query={viewer{login}}`, `{user: {name}}`, `{a: {b: {{a}}}}`} {
		if _, err := Open(sourceOf("- ask: {a: A?}\n- do: t", "t: {run: [x, '"+code+"', '{{a}}'], inputs: {a: text}, readOnly: true}")); err != nil {
			t.Errorf("%s: %v", code, err)
		}
	}
}

func TestAFolderPassesOverProseButNoBrokenFlow(t *testing.T) {
	const flow = "---\nname: hello\nsteps:\n- say: Hi\n---\n"
	for other, want := range map[string]string{
		"Only prose.": "fits the message: hello",
		"---\ndescription: Use when: asked\nargument-hint: x\n---\nSteps:\n":   "fits the message: hello",
		"---\nname: ci\n---\nWrite:\n\n```yaml\nsteps:\n- script: make\n```\n": "fits the message: hello",
		"\n" + flow:                               "b/SKILL.md:1: a flow begins with",
		strings.TrimSuffix(flow, "---\n"):         "b/SKILL.md:1: a flow begins with",
		strings.Replace(flow, "steps", "step", 1): `did you mean "steps"?`,
	} {
		var got string
		if p, err := Open(workflow.Source{Text: "a\nb\n", Includes: map[string]string{"a/SKILL.md": flow, "b/SKILL.md": other}}); err != nil {
			got = filepath.ToSlash(err.Error())
		} else {
			got = p.Meta().Description
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hello, ") {
			t.Errorf("%q gives %q, want %q", other, got, want)
		}
	}
}
