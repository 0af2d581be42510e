package main

// A stand-in for GitHub's REST and GraphQL APIs.

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const forbidden = "Resource not accessible by integration"

func (f *forge) serveGitHub(mux *http.ServeMux) {
	const repo = "/repos/acme/shop"
	f.serve(mux, refuse(http.StatusForbidden, "You have exceeded a secondary rate limit."), map[string]handler{
		"POST /graphql": f.graphQL,
		"POST " + repo + "/pulls/{number}/reviews": f.githubReview,
		"GET " + repo + "/pulls/{number}/files": func(w http.ResponseWriter, r *http.Request, pull *request) answer {
			return page(w, r, pull.patches, func(p patch) object {
				file := object{"filename": p.path, "patch": p.text}
				if p.oldPath != p.path {
					file["previous_filename"] = p.oldPath
				}
				return file
			})
		},
		"GET " + repo + "/collaborators/{login}/permission": func(_ http.ResponseWriter, r *http.Request, _ *request) answer {
			if slices.Contains(f.pushers, r.PathValue("login")) {
				return answer{http.StatusOK, object{"permission": "write"}}
			}
			return answer{http.StatusOK, object{"permission": "read"}}
		},
		"GET " + repo + "/actions/workflows/canvass.yml/runs": func(_ http.ResponseWriter, r *http.Request, _ *request) answer {
			runs := []object{}
			if query := r.URL.Query(); query.Get("head_sha") == f.head && query.Get("event") == pullRequest {
				runs = append(runs, object{"id": 40329132323, "status": "completed"})
			}
			return answer{http.StatusOK, object{"workflow_runs": runs}}
		},
		"POST " + repo + "/actions/runs/40329132323/rerun": func(http.ResponseWriter, *http.Request, *request) answer {
			f.reruns++
			return answer{http.StatusCreated, object{}}
		},
	})
}

// githubReview takes all of a review's comments or none.
func (f *forge) githubReview(_ http.ResponseWriter, r *http.Request, pull *request) answer {
	var review struct {
		Commit      string `json:"commit_id"`
		Event, Body string
		Comments    []struct {
			Path, Body, Side string
			Line             int
			StartLine        int    `json:"start_line"`
			StartSide        string `json:"start_side"`
		}
	}
	if f.readOnly {
		return refuse(http.StatusForbidden, forbidden)
	}
	if err := decode(r, &review); err != nil || review.Commit != pull.head || review.Event != "COMMENT" || review.Body == "" {
		return f.reject(http.StatusUnprocessableEntity, "the review %+v: %v", review, err)
	}
	var threads []*talk
	for _, c := range review.Comments {
		hunkOf := func(side string, number int) int {
			for _, line := range pull.lines(c.Path) {
				if number > 0 && (side == "RIGHT" && line.after == number || side == "LEFT" && line.before == number) {
					return line.hunk
				}
			}
			return 0
		}
		t := talk{path: c.Path, first: c.Line, last: c.Line, removed: c.Side == "LEFT"}
		valid := hunkOf(c.Side, c.Line) != 0 && len(c.Body) <= maxBody
		if c.StartLine != 0 {
			t.first, valid = c.StartLine, valid && c.StartLine < c.Line && hunkOf(c.StartSide, c.StartLine) == hunkOf(c.Side, c.Line)
		}
		if !valid {
			return f.reject(http.StatusUnprocessableEntity, "Line could not be resolved: %s:%d", c.Path, c.Line)
		}
		threads = append(threads, f.newTalk(pull, t, bot, c.Body))
	}
	pull.threads, pull.reviews, f.writes = append(pull.threads, threads...), pull.reviews+1, f.writes+1
	return answer{http.StatusOK, object{}}
}

func graphQLError(kind, message string) answer {
	return answer{http.StatusOK, object{"data": nil, "errors": []object{{"type": kind, "message": message}}}}
}

func connection[T any](items []T, after string, show func(T) object) object {
	start, _ := strconv.Atoi(after)
	end, nodes, info := min(start+pageSize, len(items)), []object{}, object{"endCursor": nil}
	for _, item := range items[start:end] {
		nodes, info["endCursor"] = append(nodes, show(item)), strconv.Itoa(end)
	}
	info["hasNextPage"] = end < len(items)
	return object{"nodes": nodes, "pageInfo": info}
}

func githubNote(n *note) object {
	author := object{"__typename": "User", "login": n.author}
	if n.app || n.author == bot {
		author["__typename"] = "Bot"
	}
	return object{"id": "C" + strconv.Itoa(n.id), "body": n.body, "createdAt": n.created, "viewerDidAuthor": n.author == bot, "author": author}
}

func githubTalk(t *talk, after string) object {
	return object{"id": "T" + strconv.Itoa(t.id), "isResolved": t.resolved, "comments": connection(t.notes, after, githubNote)}
}

func (f *forge) graphQL(_ http.ResponseWriter, r *http.Request, _ *request) answer {
	var call struct {
		Query     string
		Variables struct {
			Owner, Name, ID, Body, After, Comments, Threads string
			Number                                          int
		}
	}
	if err := decode(r, &call); err != nil || len(call.Variables.Body) > maxBody {
		return f.reject(http.StatusBadRequest, "%s: %v", call.Query, err)
	}
	given := call.Variables
	data := func(value object) answer { return answer{http.StatusOK, object{"data": value}} }
	if mutation := regexp.MustCompile(`^mutation.*?\{ (\w+)`).FindStringSubmatch(call.Query); mutation != nil {
		if f.readOnly || strings.HasSuffix(mutation[1], "resolveReviewThread") && !f.mayResolve {
			return graphQLError("FORBIDDEN", forbidden)
		} else if !f.mutate(mutation[1], given.ID, given.Body) {
			return f.reject(http.StatusOK, "%s of %s", mutation[1], given.ID)
		}
		f.writes++
		return data(object{})
	}
	switch pull := f.find(strconv.Itoa(given.Number)); {
	case f.mayNotRead:
		return graphQLError("FORBIDDEN", forbidden)
	case strings.Contains(call.Query, "node(id:"):
		for _, pull := range f.requests {
			if at := slices.IndexFunc(pull.threads, func(t *talk) bool { return given.ID == "T"+strconv.Itoa(t.id) }); at >= 0 {
				return data(object{"node": githubTalk(pull.threads[at], given.After)})
			}
		}
	case given.Owner+"/"+given.Name != "acme/shop":
	case strings.Contains(call.Query, "pullRequests(states: MERGED, orderBy: {field: UPDATED_AT, direction: DESC}"):
		list := connection(f.mergedRequests(), given.After, func(r *request) object { return object{"number": r.number, "updatedAt": r.updated} })
		return data(object{"repository": object{"pullRequests": list}})
	case pull != nil:
		if given.Comments+given.Threads == "" {
			f.reads++
		}
		labels := []object{}
		for _, label := range pull.labels {
			labels = append(labels, object{"name": label})
		}
		return data(object{"repository": object{"pullRequest": object{
			"id": "P" + strconv.Itoa(pull.number), "headRefOid": pull.head, "updatedAt": pull.updated, "labels": object{"nodes": labels},
			"comments":      connection(pull.comments, given.Comments, githubNote),
			"reviewThreads": connection(pull.threads, given.Threads, func(t *talk) object { return githubTalk(t, "") }),
		}}})
	}
	return graphQLError("NOT_FOUND", "Could not resolve to a node")
}

// mutate, like GitHub, lets the token edit anyone's comment.
func (f *forge) mutate(name, id, body string) (found bool) {
	edit := func(notes []*note) {
		for _, n := range notes {
			if id == "C"+strconv.Itoa(n.id) {
				n.body, found = body, true
			}
		}
	}
	for _, pull := range f.requests {
		switch {
		case name == "addComment" && id == "P"+strconv.Itoa(pull.number):
			pull.comments, found = append(pull.comments, f.newNote(pull, bot, body)), true
		case name == "updateIssueComment":
			edit(pull.comments)
		}
		for _, t := range pull.threads {
			if name == "updatePullRequestReviewComment" {
				edit(t.notes)
			} else if strings.HasSuffix(name, "resolveReviewThread") && id == "T"+strconv.Itoa(t.id) {
				t.resolved, found = name == "resolveReviewThread", true
			}
		}
	}
	return found
}
