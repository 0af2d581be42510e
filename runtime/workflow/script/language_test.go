package script

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"canvass/journal"
	"canvass/runtime/workflow"
)

func TestLanguage(t *testing.T) {
	const caught = "const caught = async (f) => { try { await f() } catch (e) { return e.name } }\n"
	w := newWorld(t)
	w.env.Args = json.RawMessage(`{"x":[1]}`)
	w.Write("inner.js", "export const meta = { name: 'inner', description: 'd' }\nphase('no'); log('hi'); globalThis.leak = 1; return [args, await agent('nested')]")
	w.Write("twice.js", meta+"return workflow('inner.js')")
	for _, test := range []struct{ body, want string }{
		{"", "null"},
		{"return [args.x, meta.description, budget.total, budget.spent(), String(budget.remaining())]", `[[1],"A test.",null,0,"Infinity"]`},
		{"const args = 2; let agent = 3; return args + agent", "5"},
		{"return agent('a <b> \"c\"\\n é 😀', { unknown: 1, label: 7, model: null, schema: null })", `"a <b> \"c\"\n é 😀"`},
		{"return parallel([() => 1, async () => { throw new Error('x') }, () => undefined])", "[1,null,null]"},
		{"const order = []; const p = parallel([() => order.push(1)]); order.push(0); await p; return order", "[0,1]"},
		{"return pipeline([1, null, Promise.resolve(3), 4], (v, _, i) => v === 4 ? null : v + i, (v, item) => [v, typeof item])", `[[1,"number"],null,[5,"object"],null]`},
		{"return pipeline([0, false, '', undefined], (v) => v, () => 'on')", `["on","on","on","on"]`},
		{"let later = 0; return [await pipeline([1], () => { throw 1 }, () => later++), later, await parallel([])]", "[[null],0,[]]"},
		{caught + "return Promise.all([() => parallel(1), () => parallel([Promise.resolve()]), () => pipeline([], 1), () => pipeline(Array(4097).fill(0)), () => agent(1)].map(caught))",
			`["TypeError","TypeError","TypeError","RangeError","TypeError"]`},
		{caught + "return Promise.all([Date.now, () => new Date(), () => Date(), Math.random].map(caught))", `["TypeError","TypeError","TypeError","TypeError"]`},
		{"return ['Date.now()', new Date(0), Date.UTC(1970, 0, 2), Date.parse('1970-01-01'), +new Date(1970, 0, 1)]", `["Date.now()","1970-01-01T00:00:00.000Z",86400000,0,0]`},
		{caught + "return Promise.all([() => eval('1'), () => Function('1'), () => (async () => {}).constructor('1'), () => (function* () {}).constructor('1'), () => agent.constructor.constructor('1')].map(caught))",
			`["EvalError","EvalError","EvalError","EvalError","EvalError"]`},
		{"return [typeof require, typeof process, typeof fetch, typeof host, agent instanceof Function]", `["undefined","undefined","undefined","undefined",true]`},
		{"return 1\n//# sourceMappingURL=file:///no/such/file.map", "1"},
		{"const seen = []; clearTimeout(setTimeout(() => seen.push(0))); setTimeout(() => { throw 1 }); setTimeout((x) => seen.push(x), 1, 1); await new Promise((r) => setTimeout(r, 3)); return seen", "[1]"},
		{"return 1234n.toLocaleString('en-US')", `"1,234"`},
		{"return [(1234567.891).toLocaleString('en-US'), new Intl.NumberFormat('en', { style: 'percent' }).format(0.5), ['a10', 'a2'].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))]",
			`["1,234,567.891","50%",["a2","a10"]]`},
		{"return [await workflow({ scriptPath: 'inner.js' }, { y: 1 }), await workflow({ script: `export const meta = { description: 'd' }; return typeof args` }), typeof leak]",
			`[[{"y":1},"nested"],"undefined","undefined"]`},
		{caught + "return Promise.all([() => workflow('none.js'), () => workflow({ script: '(' }), () => workflow('twice.js')].map(caught))", `["Error","SyntaxError","TypeError"]`},
	} {
		if r := w.run(test.body); r.Status != journal.Completed || string(r.Value) != test.want {
			t.Errorf("%s\nis %s: %s %s\nwant %s", test.body, r.Status, r.Value, r.Message, test.want)
		}
	}
	r := w.run("phase('One'); console.log('n', { a: 1 }); await agent('a'); await agent('b', { phase: 'Two' }); await workflow('inner.js')").logs("n {\"a\":1}\n[inner] hi")
	if got := strings.Join(r.view.Phases, " "); got != "One Two inner" {
		t.Errorf("the phases are %s", got)
	}
}

func TestBadOptionsThrow(t *testing.T) {
	w := newWorld(t)
	for options, want := range map[string]string{
		"{ schema: { type: 'nonsense' } }":                                             "the schema cannot be used",
		"{ schema: { type: 'object', required: ['a'], additionalProperties: false } }": `"a" is required`,
		"{ schema: { title: 'a'.repeat(2 ** 18) } }":                                   "limit of 256 KB",
		"{ schema: 'text' }":                                                           "must be an object",
		"{ agentType: 'Explor' }":                                                      `"Explore"`,
		"{ isolation: 'remote' }":                                                      "only be 'worktree'",
		"{ cacheMode: 'x' }":                                                           "cacheMode is",
		"{ effort: 'huge' }":                                                           "effort cannot be",
		"{ model: 4 }":                                                                 "model cannot be",
		"{ stallMs: -1 }":                                                              "cannot be negative",
		"{ dependsOn: ['x'] }":                                                         "no earlier call",
	} {
		w.run("\n await agent('a', "+options+")").ends(journal.Failed, "script.js:3:13: TypeError", want).asks()
		w.run("await parallel([() => agent('a', "+options+")])").ends(journal.Incomplete, want).asks()
	}
}

func TestWhatLeavesAScriptIsBounded(t *testing.T) {
	const nest = "const nest = (n) => Array(n).fill().reduce((inner) => [inner], '[')\n"
	w := newWorld(t)
	w.run(nest + "return nest(200)").ends(journal.Completed)
	w.run("return 'a'.repeat(16 << 20)").ends(journal.Failed, "result is over 16 MB")
	w.run(nest+"return nest(201)").ends(journal.Failed, "nested more than 200 deep")
	w.run(nest+"return agent('a', { schema: nest(10_001) })").ends(journal.Failed, "nested more than 200 deep").asks()
	const deep = "let a = []; for (let i = 0; i < 1e5; i++) a = [a]\n"
	for _, leave := range []string{"return a", "return agent('a', { schema: a })", "return shard(a)", "return workflow('inner', a)"} {
		w.run(deep+leave).ends(journal.Failed, "nested more than 200 deep").asks()
	}
	w.run(deep + "log(a)").ends(journal.Completed).logs("[object Array]")
	w.run(nest + "return Array(300).fill(nest(199))").ends(journal.Completed)
	w.run("return agent('a'.repeat(2 ** 24 + 1))").ends(journal.Failed, "limit of 16 MB").asks()
}

func TestErrorsNameTheirPlace(t *testing.T) {
	w := newWorld(t)
	w.run("const é = 'é'; null.x").ends(journal.Failed, "script.js:2:21: TypeError")
	w.run("export const meta = { description: 'd' }; throw new Error('no')").ends(journal.Failed, "script.js:1:49: Error: no")
	w.run("throw 'text'").ends(journal.Failed, "script.js: text")
	w.run("const a = {}; a.a = a; return a").ends(journal.Failed, "circular")
	w.run("await new Promise(() => {})").ends(journal.Failed, "nothing will ever settle")
	w.run("await parallel([() => missing])").ends(journal.Completed).logs("parallel[0] gave null: script.js:2:23: ReferenceError")

	for text, want := range map[string]string{
		"":                                     "f.js:1:1: a script starts with",
		"// c\nconst a = 1":                    "f.js:2:1: a script starts with",
		"export const other = {}":              "f.js:1:1: a script starts with",
		"export const meta = { name: 'n' }":    "needs a description",
		"export const meta = {\n a: b }":       "f.js:2:5: meta is read without running",
		"export const meta = { a: `${1}` }":    "meta is read without running",
		"export const meta = { ...a }":         "meta is read without running",
		"export const meta = { prototype: 1 }": "cannot have the key",
		"export const meta = { description: 'd', budget: { agent: 1 } }": `"agents"`,
		"export const meta = { description: 'd', budget: { usd: '1' } }": "must be a number",
		meta + "const a: number = 1":                                     "f.js:2:",
		meta + "let a; let a":                                            "f.js:2:12: SyntaxError",
		meta + "import x from 'y'":                                       "f.js:2:1: SyntaxError: a script cannot import",
		meta + "await import('fs')":                                      "cannot import",
		meta + "export default 1":                                        "exports only meta",
		meta + "with ({}) {}":                                            "SyntaxError",
		meta + "if (a) {":                                                "ends too soon",
		meta + "}); (function () {":                                      "a script starts with",
		meta + strings.Repeat(" ", 1<<19):                                "a script may have",
	} {
		if _, err := Open(t.Context(), workflow.Source{Text: text, File: "f.js"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100q gives %v, want %q", text, err, want)
		}
	}
}

func TestMeta(t *testing.T) {
	program := must(Open(t.Context(), workflow.Source{Text: "#!/bin/x\n/* a */ // b\rexport const meta = { 'name': `n`, description: 'd', whenToUse: 1, x: [-1, null], " +
		"phases: [{ title: 'A', detail: 'a' }, 'ill'], budget: { agents: 6, usd: 1.5 } };\nfor (;;) agent('a', { isolation: 'worktree' })"}))
	defer program.Close()
	const want = `{"name":"n","description":"d","phases":[{"title":"A","detail":"a"}],"budget":{"agents":6,"usd":1.5},"writes":true,"takesGrant":true}`
	if got := string(must(json.Marshal(program.Meta()))); got != want {
		t.Errorf("meta is %s", got)
	}
}

func TestRunawaysEndAndResume(t *testing.T) {
	for _, test := range []struct{ body, want string }{
		{"for (;;) {}", "busy"},
		{"for (;;) await 0", "busy"},
		{"for (;;) await new Promise((r) => setTimeout(r))", "has waited 10000 times"},
		{"for (;;) await new Promise((r) => setTimeout(r, 50))", "would wait for over"},
		{"for (;;) await select({ files: '*' })", "would wait for over"},
		{"await new Promise((r) => setTimeout(r, 2 ** 31))", "would wait for over"},
		{"for (;;) await scan({ unknown: 1 }).catch(() => {})", "called scan() 1000 times"},
		{"for (;;) log('again')", "busy"},
		{"try { /^(a+)+$(?=.)/.test('a'.repeat(60) + '!') } catch { return 'caught' }", "busy"},
		{"/^(a+)+$/.test('a'.repeat(60) + '!')", "busy"},
		{"new Array(2 ** 32 - 1).indexOf(1)", "busy"},
		{"const f = () => f(); try { f() } catch {}", "script.js:3:18: the script ran out of stack"},
		{"const a = []; a.push(a); a.flat(Infinity)", "out of stack"},
		{"'x'.repeat(2 ** 30)", "512 MB"},
		{"new ArrayBuffer(2 ** 32); for (;;) {}", "512 MB"},
	} {
		t.Run(test.body, func(t *testing.T) {
			w := newWorld(t)
			switch test.want {
			case "busy":
				w.busy = 300 * time.Millisecond
			case "would wait for over":
				w.idle = 120 * time.Millisecond
			}
			first := w.run("await agent('paid');\n"+test.body).ends(journal.Failed, test.want)
			w.busy = time.Minute
			w.resume(first, "return agent('paid')").ends(journal.Completed).asks()
		})
	}
}

func TestWaitingIsFreeWhileAnAgentWorks(t *testing.T) {
	w := newWorld(t)
	w.idle = time.Hour
	w.env.MadeUp = true // so that timers hurry
	w.run("for (let i = 0; i < 3; i++) { await new Promise((r) => setTimeout(r, 40 * 60_000)); await agent('a') }").ends(journal.Completed)

	released := make(chan struct{})
	w.brain = func(j job) (any, error) {
		if j.Prompt == "release" {
			close(released)
		}
		<-released
		return j.Prompt, nil
	}
	w.run("const slow = agent('slow'); for (let i = 0; i < 10_001; i++) await new Promise((r) => setTimeout(r)); await agent('release'); return slow").gives(`"slow"`)
}

func TestARejectionThatNothingAwaitsIsLogged(t *testing.T) {
	w := newWorld(t)
	w.run(";[1, 2, 3].forEach(async (n) => { await 0; await 0; throw new Error('no ' + n) }); return 1").gives("1").
		logs("a promise that nothing awaited was rejected, and 2 more after it: script.js:2:")
	w.run("await new Promise(async () => missing)").ends(journal.Failed, "nothing will ever settle").logs("ReferenceError: missing")
	w.run("await workflow({ script: `" + meta + "Promise.reject('inner')` })").logs("was rejected: inline script: inner")
	if r := w.run("const late = Promise.reject(1); await agent('a'); await late.catch(() => {})"); len(r.view.Logs) > 0 {
		t.Errorf("one that is awaited later gives %q", r.view.Logs)
	}
}
