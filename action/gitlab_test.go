package main

// A stand-in for GitLab's REST API.

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type gitlabPosition struct {
	Type    string `json:"position_type"`
	Base    string `json:"base_sha"`
	Start   string `json:"start_sha"`
	Head    string `json:"head_sha"`
	OldPath string `json:"old_path"`
	Path    string `json:"new_path"`
	Old     int    `json:"old_line"`
	New     int    `json:"new_line"`
}

type gitlabCall struct {
	Body, Note string
	Resolved   *bool
	Position   gitlabPosition
}

func (f *forge) serveGitLab(mux *http.ServeMux) {
	const project, merge = " /api/v4/projects/5", " /api/v4/projects/5/merge_requests/{number}"
	f.serve(mux, answer{http.StatusTooManyRequests, "Retry later"}, map[string]handler{
		"GET /api/v4/user": func(http.ResponseWriter, *http.Request, *request) answer {
			return answer{http.StatusOK, gitlabUser(bot)}
		},
		"GET" + project + "/members/all/{id}": f.gitlabMember,
		"GET" + project + "/merge_requests": func(w http.ResponseWriter, r *http.Request, _ *request) answer {
			if query := r.URL.Query(); f.mayNotRead {
				return refuse(http.StatusForbidden, "403 Forbidden")
			} else if query.Get("state")+query.Get("order_by")+query.Get("sort") != "merged"+"updated_at"+"desc" {
				return f.reject(http.StatusBadRequest, "%s", r.URL)
			}
			return page(w, r, f.mergedRequests(), func(r *request) object { return object{"iid": r.number, "updated_at": r.updated} })
		},
		"GET" + merge: func(_ http.ResponseWriter, _ *http.Request, pull *request) answer {
			f.reads++
			return answer{http.StatusOK, object{"updated_at": pull.updated, "diff_refs": object{"base_sha": pull.base, "start_sha": "start" + pull.base, "head_sha": pull.head}}}
		},
		"GET" + merge + "/diffs": func(w http.ResponseWriter, r *http.Request, pull *request) answer {
			return page(w, r, pull.patches, func(p patch) object { return object{"new_path": p.path, "old_path": p.oldPath, "diff": p.text} })
		},
		"GET" + merge + "/discussions": func(w http.ResponseWriter, r *http.Request, pull *request) answer {
			all := slices.Clone(pull.threads)
			for _, n := range pull.comments {
				all = append(all, &talk{id: n.id, notes: []*note{n}})
			}
			return page(w, r, all, gitlabTalk)
		},
		"GET" + merge + "/draft_notes": func(w http.ResponseWriter, r *http.Request, pull *request) answer {
			return page(w, r, pull.drafts, func(t *talk) object { return object{"id": t.id, "note": t.notes[0].body} })
		},
		"POST" + merge + "/notes": f.gitlabWrite(func(_ *http.Request, pull *request, call gitlabCall) bool {
			pull.comments = append(pull.comments, f.newNote(pull, bot, call.Body))
			return call.Body != ""
		}),
		"PUT" + merge + "/notes/{note}": f.gitlabWrite(func(r *http.Request, pull *request, call gitlabCall) bool {
			return editOwn(pull.comments, r.PathValue("note"), call.Body)
		}),
		"POST" + merge + "/discussions": f.gitlabWrite(func(_ *http.Request, pull *request, call gitlabCall) bool {
			return f.gitlabStart(&pull.threads, pull, call.Position, call.Body)
		}),
		"POST" + merge + "/draft_notes": f.gitlabWrite(func(_ *http.Request, pull *request, call gitlabCall) bool {
			return f.gitlabStart(&pull.drafts, pull, call.Position, call.Note)
		}),
		"DELETE" + merge + "/draft_notes/{talk}": f.gitlabWrite(func(r *http.Request, pull *request, _ gitlabCall) bool {
			draft := talkIn(pull.drafts, r)
			pull.drafts = slices.DeleteFunc(pull.drafts, func(t *talk) bool { return t == draft })
			return draft != nil
		}),
		"POST" + merge + "/draft_notes/bulk_publish": f.gitlabWrite(func(_ *http.Request, pull *request, _ gitlabCall) bool {
			pull.threads, pull.drafts, pull.reviews = append(pull.threads, pull.drafts...), nil, pull.reviews+1
			return true
		}),
		"PUT" + merge + "/discussions/{talk}/notes/{note}": f.gitlabWrite(func(r *http.Request, pull *request, call gitlabCall) bool {
			t := talkIn(pull.threads, r)
			return t != nil && editOwn(t.notes, r.PathValue("note"), call.Body)
		}),
		"PUT" + merge + "/discussions/{talk}": f.gitlabWrite(func(r *http.Request, pull *request, call gitlabCall) bool {
			t := talkIn(pull.threads, r)
			if t != nil && call.Resolved != nil {
				t.resolved = *call.Resolved
			}
			return t != nil && call.Resolved != nil
		}),
	})
}

// gitlabWrite also rejects a line that GitLab would carry out as a quick action.
func (f *forge) gitlabWrite(write func(*http.Request, *request, gitlabCall) bool) handler {
	return func(_ http.ResponseWriter, r *http.Request, pull *request) answer {
		var call gitlabCall
		if r.ContentLength > 0 {
			if err := decode(r, &call); err != nil {
				return f.reject(http.StatusBadRequest, "%s: %v", r.URL, err)
			}
		}
		if f.readOnly || call.Resolved != nil && !f.mayResolve {
			return refuse(http.StatusForbidden, "403 Forbidden")
		}
		call.Body, call.Note = strings.TrimSpace(call.Body), strings.TrimSpace(call.Note)
		if regexp.MustCompile(`(?m)^/\w`).MatchString(call.Body+call.Note) || !write(r, pull, call) {
			return f.reject(http.StatusBadRequest, "%s %s: %+v", r.Method, r.URL, call)
		}
		if f.writes++; r.Method == http.MethodDelete || strings.HasSuffix(r.URL.Path, "publish") {
			return answer{status: http.StatusNoContent}
		} else if r.Method == http.MethodPost {
			return answer{http.StatusCreated, object{}}
		}
		return answer{http.StatusOK, object{}}
	}
}

// gitlabStart wants both paths, and both numbers of a line that is unchanged.
func (f *forge) gitlabStart(list *[]*talk, pull *request, p gitlabPosition, body string) bool {
	valid := p.Type == "text" && p.Base == pull.base && p.Start == "start"+pull.base && p.Head == pull.head && body != "" &&
		slices.ContainsFunc(pull.patches, func(file patch) bool { return file.path == p.Path && file.oldPath == p.OldPath }) &&
		slices.ContainsFunc(pull.lines(p.Path), func(line diffLine) bool { return line.before == p.Old && line.after == p.New })
	t := talk{path: p.Path, first: p.New, last: p.New}
	if p.New == 0 {
		t.last, t.removed = p.Old, true
	}
	if valid {
		*list = append(*list, f.newTalk(pull, t, bot, body))
	}
	return valid
}

func (f *forge) gitlabMember(_ http.ResponseWriter, r *http.Request, _ *request) answer {
	id, _ := strconv.Atoi(r.PathValue("id"))
	switch name := people[id-1]; {
	case slices.Contains(f.pushers, name):
		return answer{http.StatusOK, object{"access_level": 30}}
	case name == "triager":
		return answer{http.StatusOK, object{"access_level": 20}}
	}
	return refuse(http.StatusNotFound, "404 Not found")
}

func talkIn(threads []*talk, r *http.Request) *talk {
	if at := slices.IndexFunc(threads, func(t *talk) bool { return strconv.Itoa(t.id) == r.PathValue("talk") }); at >= 0 {
		return threads[at]
	}
	return nil
}

func editOwn(notes []*note, id, body string) bool {
	at := slices.IndexFunc(notes, func(n *note) bool { return strconv.Itoa(n.id) == id && n.author == bot })
	if at >= 0 {
		notes[at].body = body
	}
	return at >= 0 && body != ""
}

func gitlabUser(name string) object {
	return object{"id": slices.Index(people, name) + 1, "username": name}
}

func gitlabTalk(t *talk) object {
	var notes []object
	for _, n := range t.notes {
		shown := object{"id": n.id, "body": n.body, "author": gitlabUser(n.author), "created_at": n.created, "system": n.app, "resolved": t.resolved}
		if t.path != "" {
			shown["position"] = object{"new_path": t.path}
		}
		notes = append(notes, shown)
	}
	return object{"id": strconv.Itoa(t.id), "notes": notes}
}
