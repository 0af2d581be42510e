package pull

// The tests in the folder action run whole jobs against stand-ins. These need more
// pull requests, or more time, than those could afford.

import (
	"context"
	"iter"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"canvass/scan/dismissal"
)

var day = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// storedThread has a reply to each of the two forms that its finding has had.
func storedThread(t *testing.T) Thread {
	t.Helper()
	body, err := os.ReadFile("../../../testdata/stored/threads/v1.md")
	if err != nil {
		t.Fatal(err)
	}
	return Thread{Comments: []Comment{
		{ID: "C1", Body: strings.ReplaceAll(strings.ReplaceAll(string(body), "\r", ""), "\n", "\r\n"), Own: true, Created: day},
		{ID: "C2", Body: command + " old", Author: User{Name: "left"}, Created: day.Add(time.Hour)},
		{ID: "C3", Body: command + " new", Author: User{ID: "1", Name: "maintainer"}, Created: day.Add(6 * time.Hour)},
	}}
}

// archive has merged pull requests, one a day, numbered from 1.
type archive struct {
	Platform
	last, reads int
	request     func(number int) *Request
}

func (a *archive) CanPush(context.Context, User) (bool, error) { return true, nil }

func (a *archive) Read(_ context.Context, number int) (*Request, error) {
	a.reads++
	return a.request(number), nil
}

func (a *archive) Merged(context.Context) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		for number := a.last; number > 0 && yield(Update{number, day.AddDate(0, 0, number)}, nil); number-- {
		}
	}
}

func TestAStoredThreadOpens(t *testing.T) {
	j := &Job{Name: "default", Platform: &archive{}, Cache: t.TempDir()}
	r := &Request{Threads: []Thread{storedThread(t)}}
	var got []string
	for _, g := range j.Gather(t.Context(), r).Grants {
		got = append(got, strings.Join([]string{g.Reason, g.Author, g.Path, g.Code[:2], string(g.Severity), strconv.Itoa(len(g.Ways))}, " "))
	}
	if want := []string{"new maintainer a.py 2e high 0", "old left a.py 1f high 1"}; !slices.Equal(got, want) {
		t.Errorf("grants: %q, want %q", got, want)
	}
	if body := j.body(j.threads(r)[0]); body != r.Threads[0].Comments[0].text() {
		t.Errorf("it would be rewritten as\n%s", body)
	}
	if j.Name = "other"; len(j.threads(r)) > 0 {
		t.Error("another job takes it for its own")
	}
}

func TestALongHistoryIsReadOnce(t *testing.T) {
	const first, last = 700, 1000 // the job came with the first
	var warnings []string
	j := &Job{Name: "default", Cache: t.TempDir(), Warn: func(message string) { warnings = append(warnings, message) }}
	a := &archive{last: last, request: func(number int) *Request {
		switch {
		case number == first:
			return &Request{Threads: []Thread{storedThread(t)}}
		case number > first && number%20 == 0:
			return &Request{Comments: []Comment{{ID: "1", Own: true, Body: j.heading()}}}
		}
		return &Request{}
	}}
	j.Platform = a
	var grants []dismissal.Grant
	for i, want := range []struct{ reads, grants, warnings int }{{maxReads, 0, 1}, {maxReads, 1, 1}, {1, 1, 0}, {0, 1, 0}} {
		a.reads, warnings = 0, nil
		if grants = j.Gather(t.Context(), nil).Grants; a.reads != want.reads || len(grants) != want.grants || len(warnings) != want.warnings {
			t.Fatalf("run %d: %d reads, %d grants and the warnings %q; want %+v", i, a.reads, len(grants), warnings, want)
		}
	}
	if grants[0].Reason != "new" {
		t.Errorf("a reply to code that was never merged is kept: %+v", grants)
	}
}

func TestRateLimits(t *testing.T) {
	const secondary = `{"message":"You have exceeded a secondary rate limit."}`
	spent := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)}}
	for _, c := range []struct {
		status int
		body   string
		header http.Header
		want   time.Duration // 0 for no limit
	}{
		{http.StatusForbidden, secondary, http.Header{"Retry-After": {"120"}}, 2 * time.Minute},
		{http.StatusForbidden, secondary, nil, time.Minute},
		{http.StatusTooManyRequests, "Retry later", nil, time.Minute},
		{http.StatusOK, `{"errors":[{"type":"RATE_LIMITED","message":"Too many."}]}`, spent, time.Hour},
		{http.StatusForbidden, `{"message":"Resource not accessible by integration"}`, spent, 0},
		{http.StatusBadGateway, "", http.Header{"Retry-After": {"60"}}, 0},
	} {
		wait, limited := rateLimit(c.header, refusalIn(c.status, []byte(c.body)))
		if limited != (c.want > 0) || wait.Round(10*time.Minute) != c.want && wait != c.want {
			t.Errorf("%d %s: waits %s, want %s", c.status, c.body, wait, c.want)
		}
	}
}

func TestAReplyDismissesAllThatItsThreadShowed(t *testing.T) {
	j := &Job{Name: "default", Platform: &archive{}, Cache: t.TempDir()}
	r := &Request{Threads: []Thread{storedThread(t)}}
	shown := j.threads(r)[0]
	shown.Shown[len(shown.Shown)-1].SameCause = []dismissal.Grant{{Entry: dismissal.Entry{Path: "caller.py", Code: "c0de"}}}
	r.Threads[0].Comments[0].Body = j.body(shown)
	if grants := j.Gather(t.Context(), r).Grants; len(grants) != 3 || grants[1].Path != "caller.py" || grants[1].Reason != "new" {
		t.Errorf("the grants are %+v", grants)
	}
}

func TestParseReply(t *testing.T) {
	for text, want := range map[string]string{
		"/canvass dismiss fine":                        "|fine",
		"/canvass dismiss: see: the docs":              "|see: the docs",
		"/canvass dismiss\r\n\r\nTest code: a\r\nb":    "test-code|a b",
		"/canvass dismiss false-positive":              "|false-positive",
		"/canvass dismiss accepted-risk:":              "accepted-risk|",
		"/canvass dismiss":                             "|",
		"/canvass dismissal is wrong here":             "",
		"Do not /canvass dismiss this":                 "",
		"`/canvass dismiss REASON` is how one does it": "",
	} {
		if kind, reason, ok := parseReply(text); ok != (want != "") || ok && string(kind)+"|"+reason != want {
			t.Errorf("%q gives %q, %q, %t", text, kind, reason, ok)
		}
	}
}
