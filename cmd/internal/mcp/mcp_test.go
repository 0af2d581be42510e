package mcp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/agent"
)

func TestToolsStaySmall(t *testing.T) {
	context := 0
	for _, tool := range tools(Options{}, "") {
		context += len(tool.Tool.Name) + len(tool.Tool.Description) + len(tool.Tool.RawInputSchema)
		if asks := strings.Contains(tool.Tool.Description, "explicitly asked"); asks != (tool.Tool.Name == "workflow") {
			t.Errorf("%s asks for an opt-in: %t", tool.Tool.Name, asks)
		}
	}
	if context > 11_000 {
		t.Errorf("names, descriptions and inputs take %d bytes of a client's context", context)
	}
}

func TestMistakesSayHowToMendThem(t *testing.T) {
	for arguments, want := range map[string]string{
		`[]`:                                   "one JSON object",
		`{"runID": "a"}`:                       `did you mean "runId"`,
		`{"runId": null}`:                      "runId is missing",
		`{"runId": "a", "tokenBudget": "10k"}`: `tokenBudget cannot be of the type string; its schema is {"type":"integer"`,
		`{"runId": "a", "without": ["one"]}`:   "without cannot be",
	} {
		if err := decode([]byte(arguments), inputSchema[repairInput](), new(repairInput)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", arguments, err, want)
		}
	}
}

func TestArgsSentAsTextAreDecodedOnce(t *testing.T) {
	for sent, want := range map[string]string{
		`{"n":12345678901234567890}`: `{"n":12345678901234567890}`,
		`" {\"a\":1}\n"`:             `{"a":1}`,
		`"[1]"`:                      `[1]`,
		`"\"[1]\""`:                  `"[1]"`,
		`"42"`:                       `"42"`,
		`"{half"`:                    `"{half"`,
		`""`:                         `""`,
	} {
		var got payload
		if err := json.Unmarshal([]byte(sent), &got); err != nil || string(got) != want {
			t.Errorf("%s: got %s, want %s: %v", sent, got, want, err)
		}
	}
}

func TestListsSentAsTextAreDecoded(t *testing.T) {
	for sent, want := range map[string]stringList{
		`["a", "b"]`:             {"a", "b"},
		`"[\"*.py\", \"*.go\"]"`: {"*.py", "*.go"},
		`["[\"key\"]"]`:          {`["key"]`},
		`"[a-z]"`:                {"[a-z]"},
		`"[1]"`:                  {"[1]"},
		`"[null]"`:               {"[null]"},
		`"null"`:                 {"null"},
		`"[]"`:                   nil,
		`""`:                     nil,
	} {
		var got stringList
		if err := json.Unmarshal([]byte(sent), &got); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q: %v", sent, got, want, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"script": "a", "args": "[1]", "tokenBudget": 1, "review": true}`))
	f.Add([]byte(`{"args": "", "name": 1}`))
	schema := inputSchema[workflowInput]()
	f.Fuzz(func(t *testing.T, arguments []byte) {
		var in workflowInput
		if decode(arguments, schema, &in) == nil && in.Args != nil && !json.Valid(in.Args) {
			t.Errorf("args came out as %q", in.Args)
		}
	})
}

func FuzzPagesJoinToTheWhole(f *testing.F) {
	f.Add("a\"é\n\x00\u2028世\xff")
	f.Fuzz(func(t *testing.T, piece string) {
		text, joined := strings.Repeat(piece, 3*pageBytes/(len(piece)+1)+1), ""
		for cursor, more := "", true; more; more = cursor != "" {
			page, next, err := pageOfText(text, cursor)
			if err != nil || len(encode(page)) > pageBytes+2 || utf8.ValidString(text) && !utf8.ValidString(page) {
				t.Fatalf("at %q, a page of %d bytes: %v", cursor, len(encode(page)), err)
			}
			joined, cursor = joined+page, next
		}
		if joined != text {
			t.Error("the pages are not the text")
		}
	})
}

func TestBadCursorsAreRefused(t *testing.T) {
	for _, cursor := range []string{"x", "-1", "4"} {
		_, _, ofList := pageOf([]int{1, 2, 3}, cursor, itself)
		_, _, ofText := pageOfText("abc", cursor)
		if _, ofTask := readOn("a.1:../request.json:" + cursor); ofList == nil || ofText == nil || ofTask == nil {
			t.Errorf("%q was taken: %v, %v, %v", cursor, ofList, ofText, ofTask)
		}
	}
}

func TestAClientsEditKeepsNothingThatTheUserGrantedTheRun(t *testing.T) {
	g := grant{given: app.Settings{Agent: "exec:./server", MaxAgents: new(9), Permission: new(agent.Edit)}, cwd: "/server"}
	stored := app.Request{Cwd: "/project", Workflow: &app.WorkflowRequest{Approved: []string{"make"}}, Settings: app.Settings{
		Agent: "exec:./other", Cache: "other", TrustRepo: true, Permission: new(agent.Shell), MaxUSD: new(500.0), MaxAgents: new(3), MaxTurns: 999,
	}}
	got, err := g.adopt(stored, choices{})
	const want = `{"agent":"exec:./server","permission":"read","maxAgents":3}`
	if err != nil || string(encode(got.Settings)) != want || got.Cwd != "/server" || got.Workflow.Approved != nil || stored.Workflow.Approved == nil {
		t.Errorf("got %s: %v", encode(got), err)
	}
}

func TestAStoredRunGoesOnWithinTheGrant(t *testing.T) {
	g := grant{given: app.Settings{MaxAgents: new(9)}, user: app.Settings{MaxUSD: new(2.0)}}
	for _, c := range []struct {
		stored   app.Settings
		approved []string
		status   journal.Status
		want     string
	}{
		{app.Settings{Agent: "claude"}, nil, journal.Stopped, `{"agent":"claude","maxAgents":9}`},
		{app.Settings{MaxUSD: new(5.0), MaxAgents: new(50), MaxTokens: new(int64(9e9))}, nil, journal.Stopped, `{"maxAgents":9}`},
		{app.Settings{MaxUSD: new(1.0), MaxAgents: new(5)}, nil, journal.Paused, `{"maxUsd":1,"maxAgents":5}`},
		{app.Settings{}, nil, journal.Paused, "higher caps"},
		{app.Settings{Permission: new(agent.Edit)}, nil, journal.Stopped, "more permission"},
		{app.Settings{}, []string{"make"}, journal.Blocked, "more permission"},
	} {
		request, err := g.carryOn(app.Request{Settings: c.stored, Workflow: &app.WorkflowRequest{Approved: c.approved}}, journal.Summary{Status: c.status})
		got := string(encode(request.Settings))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s, %s: got %s, want %s", encode(c.stored), c.status, got, c.want)
		}
	}
	if _, err := g.carryOn(app.Request{Fix: &app.FixRequest{}}, journal.Summary{Status: journal.Stopped}); err == nil {
		t.Error("a fix, which writes and runs commands, went on")
	}
}

func TestOnlyAWorkflowIsOfferedAnEdit(t *testing.T) {
	for kind, want := range map[string]bool{"script": true, "plan": true, "scan": false, "fix": false} {
		if next := nextStep(journal.Summary{Header: journal.Header{Kind: kind}, Status: journal.Failed}); strings.Contains(next, "resumeFromRunId") != want {
			t.Errorf("after a failed %s: %s", kind, next)
		}
	}
}

// FuzzCursor holds that a cursor reads a kept text, and no other file of its run.
func FuzzCursor(f *testing.F) {
	f.Setenv("CANVASS_HOME", f.TempDir())
	run, err := app.Request{}.Save("")
	if err != nil {
		f.Fatal(err)
	}
	task, first := run.ID()+".1", workOutput{}
	if err := first.show(task, strings.Repeat("x", pageBytes+3)); err != nil {
		f.Fatal(err)
	}
	if rest, err := readOn(first.Cursor); rest.Text != "xxx" {
		f.Fatalf("the second page is %+v, %v", rest, err)
	}
	f.Add(strings.TrimPrefix(first.Cursor, task))
	f.Add(":../request.json:0")
	f.Fuzz(func(t *testing.T, place string) {
		if out, _ := readOn(task + place); strings.Trim(out.Text, "x") != "" {
			t.Errorf("it read %s", out.Text)
		}
	})
}
