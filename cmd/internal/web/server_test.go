package web_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"canvass/journal"
	"canvass/scan"
	"canvass/scan/report"
)

// ask sends a request as the page at an address would.
func ask(t testing.TB, address, method, path, body string, change ...func(*http.Request)) *http.Response {
	t.Helper()
	origin, _, _ := strings.Cut(address, "/#")
	request, err := http.NewRequestWithContext(context.WithoutCancel(t.Context()), method, origin+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+tokenOf(address))
	for _, change := range change {
		change(request)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func wantAnswer(t *testing.T, response *http.Response, status int, text string) {
	t.Helper()
	if response.StatusCode != status {
		t.Errorf("%s %s: status %d, want %d", response.Request.Method, response.Request.URL.Path, response.StatusCode, status)
	} else if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), text) {
		t.Errorf("%s %s: %q lacks %q", response.Request.Method, response.Request.URL.Path, body, text)
	}
}

func TestTokensAndOrigins(t *testing.T) {
	server, store := newServer(t)
	run := "/api/runs/" + store.add(t, 3, journal.Stopped).ID()
	full, view := server.URL(""), server.ViewURL("")
	none, _, _ := strings.Cut(full, "?")

	for _, path := range []string{"/api/session", "/api/runs", run, run + "/agents/1", run + "/integrity", run + "/report/html"} {
		for _, address := range []string{none, none + "?token=wrong"} {
			wantAnswer(t, ask(t, address, "GET", path, ""), 401, "canvass dashboard")
		}
		for _, address := range []string{full, view} {
			if response := ask(t, address, "GET", path, ""); response.StatusCode != 200 || len(response.Cookies()) > 0 {
				t.Errorf("GET %s: status %d, cookies %v", path, response.StatusCode, response.Cookies())
			}
		}
	}
	for action, method := range map[string]string{"draft": "PUT", "start": "POST", "repair": "POST", "pause": "POST", "resume": "POST", "stop": "POST", "salvage": "POST", "retry": "POST", "accept": "POST"} {
		wantAnswer(t, ask(t, none, method, run+"/"+action, "{}"), 401, "")
		wantAnswer(t, ask(t, view, method, run+"/"+action, "{}"), 403, "canvass dashboard")
		if action != "draft" {
			wantAnswer(t, ask(t, view, "GET", run+"/"+action, ""), 405, "")
		}
	}
	wantAnswer(t, ask(t, view, "DELETE", run+"/draft", ""), 403, "canvass dashboard")
	wantAnswer(t, ask(t, full, "DELETE", run+"/draft", ""), 409, "is no draft")
	wantAnswer(t, ask(t, full, "POST", run+"/start", "{}"), 409, "is no draft")
	wantAnswer(t, ask(t, full, "GET", "/api/session", "", func(r *http.Request) { r.Host = "example.test" }), 403, "")
	wantAnswer(t, ask(t, full, "GET", "/api/session", "", func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") }), 403, "")

	page := ask(t, none, "GET", "/", "")
	if wantAnswer(t, page, 200, "app.js"); !strings.Contains(page.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("the page has the headers %v", page.Header)
	}
}

func TestAMarkdownDownloadHasEveryFinding(t *testing.T) {
	server, store := newServer(t)
	findings := slices.Repeat([]report.Finding{{Title: "Input reaches eval", Severity: "high", Path: "app.py", New: true}}, 1000)
	run := store.write(t, journal.Header{Kind: "scan"}, journal.Completed, func(log *journal.Writer) {
		if err := log.Save(scan.ReportFile, report.Report{Findings: findings}); err != nil {
			t.Fatal(err)
		}
	})
	file, _ := io.ReadAll(ask(t, server.URL(""), "GET", "/api/runs/"+run.ID()+"/report/markdown", "").Body)
	if n := strings.Count(string(file), "Input reaches eval"); n != len(findings) {
		t.Errorf("the file has %d findings", n)
	}
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	server, store := newServer(t)
	folder := store.add(t, 3, journal.Stopped)
	full, run := server.URL(""), "/api/runs/"+folder.ID()
	wantAnswer(t, ask(t, full, "GET", "/api/runs/..%2F..%2Fruns", ""), 404, "there is no run")
	wantAnswer(t, ask(t, full, "GET", run+"/agents/4", ""), 409, "has no agent 4")
	wantAnswer(t, ask(t, full, "GET", run+"/report/pdf", ""), 409, "is no format")
	wantAnswer(t, ask(t, full, "GET", run+"/report/sarif", ""), 409, "has no scan report")
	wantAnswer(t, ask(t, full, "PUT", run+"/draft", `{"agent": "exec:other"}`), 409, `unknown field "agent"`)
	wantAnswer(t, ask(t, full, "PUT", run+"/draft", `{"permission": "root"}`), 409, "is no permission")

	if err := os.WriteFile(folder.Path("texts"), []byte("something else"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantAnswer(t, ask(t, full, "GET", run+"/agents/1", ""), 200, "was changed")
}

func next[T any](t testing.TB, stream *json.Decoder) (value T) {
	t.Helper()
	if err := stream.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

type update struct {
	Summary journal.Summary
	Early   bool
	Agents  []struct{ Label, Status string }
}

func TestARunIsSentOnceAndThenOnlyItsChanges(t *testing.T) {
	server, store := newServer(t)
	log := store.begin(t, journal.Header{Kind: "script"})
	for _, label := range []string{"a", "b"} {
		log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Label: label}})
	}
	stream := json.NewDecoder(ask(t, server.URL(""), "GET", "/api/runs/"+log.ID(), "").Body)
	if early, whole := next[update](t, stream), next[update](t, stream); !early.Early || len(whole.Agents) != 2 {
		t.Errorf("the first updates are %+v and %+v", early, whole)
	}
	log.Append(journal.Event{Type: journal.CallStarted, Call: 2})
	if u := next[update](t, stream); len(u.Agents) != 1 || u.Agents[0].Label != "b" || u.Agents[0].Status != "running" {
		t.Errorf("after one agent started, the update is %+v", u)
	}
	if err := log.Release(); err != nil { // as if its process were killed
		t.Fatal(err)
	}
	if u := next[update](t, stream); u.Summary.Status != journal.Interrupted || len(u.Agents) != 2 {
		t.Errorf("after the run's process ended, the update is %+v", u)
	}
}

func TestTheListKeepsOpenRunsInSight(t *testing.T) {
	server, store := newServer(t)
	store.add(t, 0, "waiting")
	store.write(t, journal.Header{Title: "Other", Repo: "/other"}, journal.Completed, func(*journal.Writer) {})
	for range 52 {
		store.add(t, 0, journal.Completed)
	}
	for query, want := range map[string][3]int{"": {1, 50, 2}, "limit=100": {1, 52, 0}, "all&limit=100": {1, 53, 0}, "all&search=other": {0, 1, 0}} {
		list := next[struct {
			Open, Ended []journal.Summary
			More        int
		}](t, json.NewDecoder(ask(t, server.URL(""), "GET", "/api/runs?"+query, "").Body))
		if got := [3]int{len(list.Open), len(list.Ended), list.More}; got != want {
			t.Errorf("%q lists %v open, ended and more runs, want %v", query, got, want)
		}
	}
}
