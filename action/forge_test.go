package main

// What the stand-ins for GitHub and GitLab share: pull requests over a real
// repository, people, and the limits that both platforms set.

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"canvass/internal/gittest"
)

const (
	bot      = "bot" // the token's user
	pageSize = 2     // a platform may give fewer than were asked for
	maxBody  = 65536
)

// people are in the order of their ids on GitLab, from 1.
var people = []string{bot, "maintainer", "triager", "stranger"}

type object = map[string]any

type note struct {
	id           int
	author, body string
	created      time.Time
	app          bool // its author is an app with that name
}

// talk is a thread.
type talk struct {
	id          int
	path        string
	first, last int
	removed     bool // the lines are the base's
	notes       []*note
	resolved    bool
}

type patch struct{ path, oldPath, text string }

type request struct {
	number             int
	branch, base, head string
	patches            []patch
	labels             []string
	comments           []*note
	threads, drafts    []*talk
	reviews            int
	merged             bool
	updated            time.Time
}

type forge struct {
	*gittest.Repo
	*request // the one that the test is at
	t        *testing.T

	mu       sync.Mutex
	requests []*request
	now      time.Time
	ids      int
	pushers  []string

	readOnly, mayResolve, mayNotRead bool

	// limitEvery, if not 0, turns away each so-manieth request.
	limitEvery, served int
	writes, reads      int      // reads counts those of a whole pull request
	invalid            []string // requests that the API's description forbids
	reruns             int
}

func (f *forge) tick() time.Time {
	f.now = f.now.Add(time.Hour)
	return f.now
}

func (f *forge) newNote(r *request, author, body string) *note {
	f.ids++
	r.updated = f.tick()
	return &note{id: f.ids, author: author, body: body, created: r.updated}
}

func (f *forge) newTalk(r *request, t talk, author, body string) *talk {
	t.notes = []*note{f.newNote(r, author, body)}
	t.id = t.notes[0].id
	return &t
}

func (f *forge) find(number string) *request {
	for _, r := range f.requests {
		if strconv.Itoa(r.number) == number {
			return r
		}
	}
	return nil
}

func (f *forge) mergedRequests() []*request {
	merged := slices.DeleteFunc(slices.Clone(f.requests), func(r *request) bool { return !r.merged })
	slices.SortFunc(merged, func(a, b *request) int { return b.updated.Compare(a.updated) })
	return merged
}

// open starts a pull request from the default branch.
func (f *forge) open() *request {
	number := 7 + len(f.requests)
	f.request = &request{number: number, branch: fmt.Sprint("topic", number)}
	f.requests = append(f.requests, f.request)
	f.Git("checkout", "-qb", f.branch, "main")
	return f.request
}

func (f *forge) at(r *request) {
	f.request = r
	f.Git("checkout", "-q", r.branch)
}

// pushed brings the pull request up to its branch.
func (f *forge) pushed() {
	f.head, f.base, f.patches, f.updated = f.Git("rev-parse", "HEAD"), f.Git("merge-base", "main", "HEAD"), nil, f.tick()
	for _, file := range strings.Split("\n"+f.Git("diff", "-M", f.base, f.head), "\ndiff --git a/")[1:] {
		names, _, _ := strings.Cut(file, "\n")
		oldPath, path, _ := strings.Cut(names, " b/")
		p := patch{path: path, oldPath: oldPath}
		if at := strings.Index(file, "\n@@ "); at >= 0 {
			p.text = file[at+1:]
		}
		f.patches = append(f.patches, p)
	}
}

// merge squashes, so that none of the pull request's commits is on the default branch.
func (f *forge) merge() {
	f.Git("checkout", "-q", "main")
	f.Git("merge", "-q", "--squash", f.branch)
	f.Commit("merge " + f.branch)
	f.merged, f.updated = true, f.tick()
}

func (f *forge) reply(thread int, author, body string) *note {
	n := f.newNote(f.request, author, body)
	f.threads[thread].notes = append(f.threads[thread].notes, n)
	return n
}

// click commits a thread's suggestion.
func (f *forge) click(thread int) {
	f.t.Helper()
	t := f.threads[thread]
	match := regexp.MustCompile("(?s)\n```suggestion(?::-(\\d+)\\+0)?\n(.*?)\n```\n").FindStringSubmatch(t.notes[0].body + "\n")
	if match == nil {
		f.t.Fatalf("no suggestion in\n%s", t.notes[0].body)
	}
	above, _ := strconv.Atoi(match[1])
	lines := strings.Split(read(f.t, f.Path(t.path)), "\n")
	f.Write(t.path, strings.Join(slices.Replace(lines, t.first-above-1, t.last, match[2]), "\n"))
}

// diffLine is a line of a hunk, with 0 for the side that lacks it.
type diffLine struct{ hunk, before, after int }

func (r *request) lines(path string) (lines []diffLine) {
	for _, p := range r.patches {
		var at diffLine
		for text := range strings.Lines(p.text) {
			if start := regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`).FindStringSubmatch(text); start != nil {
				at.hunk++
				at.before, _ = strconv.Atoi(start[1])
				at.after, _ = strconv.Atoi(start[2])
				continue
			}
			line := at
			switch text[0] {
			case '+':
				line.before, at.after = 0, at.after+1
			case '-':
				line.after, at.before = 0, at.before+1
			case ' ':
				at.before, at.after = at.before+1, at.after+1
			default:
				continue
			}
			if p.path == path {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// answer is a status and its JSON.
type answer struct {
	status int
	body   any
}

type handler func(w http.ResponseWriter, r *http.Request, pull *request) answer

func refuse(status int, message string) answer { return answer{status, object{"message": message}} }

func (f *forge) reject(status int, format string, args ...any) answer {
	f.invalid = append(f.invalid, fmt.Sprintf(format, args...))
	return refuse(status, f.invalid[len(f.invalid)-1])
}

// await runs a job. The test holds the forge's lock except meanwhile, since the race
// detector cannot see that a process starts after a write, or ends before a read.
func (f *forge) await(job *exec.Cmd) ([]byte, error) {
	f.mu.Unlock()
	defer f.mu.Lock()
	return job.CombinedOutput()
}

// serve routes requests, once they have passed the token's check and the rate limit.
func (f *forge) serve(mux *http.ServeMux, limited answer, routes map[string]handler) {
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.served++
			var a answer
			switch pull := f.find(r.PathValue("number")); {
			case r.Header.Get("Authorization") != "Bearer "+testToken:
				a = refuse(http.StatusUnauthorized, "Bad credentials")
			case f.limitEvery > 0 && f.served%f.limitEvery == 0:
				w.Header().Set("Retry-After", "0")
				a = limited
			case pull == nil && r.PathValue("number") != "":
				a = refuse(http.StatusNotFound, "Not Found")
			default:
				a = handle(w, r, pull)
			}
			w.WriteHeader(a.status)
			_ = json.NewEncoder(w).Encode(a.body) // a 204 has no body
		})
	}
}

// decode refuses a field that the description lacks.
func decode(r *http.Request, into any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func page[T any](w http.ResponseWriter, r *http.Request, items []T, show func(T) object) answer {
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	start, shown := min(max(number-1, 0)*pageSize, len(items)), []object{}
	for _, item := range items[start:min(start+pageSize, len(items))] {
		shown = append(shown, show(item))
	}
	if start+pageSize < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, max(number, 1)+1))
	}
	return answer{http.StatusOK, shown}
}

// shows is what a reader sees of the job's threads: "PATH:LINE STATE" for each.
func (f *forge) shows() (threads []string) {
	for _, t := range f.threads {
		if t.notes[0].author != bot {
			continue
		}
		status, _, _ := strings.Cut(t.notes[0].body, "#### ")
		state := "open"
		if bold := regexp.MustCompile(`\*\*([\w ]+)`).FindStringSubmatch(status); bold != nil {
			state = strings.ToLower(bold[1])
		}
		if t.resolved != (f.mayResolve && !strings.HasPrefix(state, "open")) {
			state += fmt.Sprint(", resolved: ", t.resolved)
		}
		if t.removed {
			state += ", on the left"
		}
		threads = append(threads, fmt.Sprintf("%s:%d %s", t.path, t.last, state))
	}
	return threads
}
