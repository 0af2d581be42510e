package web

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"canvass/cmd/internal/loopback"
	"canvass/internal/app"
	"canvass/runtime/workflow/flow"
)

//go:embed page
var page embed.FS

// policy lets the page load its own files and reach its own server. Trusted Types makes the
// browser itself refuse to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// maxBody is the most that a request may send.
const maxBody = 8 << 20

func (s *Server) routes() http.Handler {
	routes := map[string]handler{
		"GET /api/session":                   s.session,
		"GET /api/runs":                      s.streamList,
		"GET /api/runs/{id}":                 s.streamRun,
		"GET /api/runs/{id}/agents/{number}": s.agent,
		"GET /api/runs/{id}/result":          result,
		"GET /api/runs/{id}/scan":            scanReport,
		"GET /api/runs/{id}/integrity":       integrity,
		"GET /api/runs/{id}/report/{format}": download,
		"GET /api/runs/{id}/draft":           showDraft,
		"GET /api/runs/{id}/rehearsal":       rehearse,
		"PUT /api/runs/{id}/draft":           withBody(editDraft),
		"DELETE /api/runs/{id}/draft":        discardDraft,
		"POST /api/runs/{id}/start":          withBody(startDraft),
		"POST /api/runs/{id}/repair":         repair,
		"POST /api/runs/{id}/pause":          steer(app.Pause),
		"POST /api/runs/{id}/resume":         steer(app.Resume),
		"POST /api/runs/{id}/stop":           steer(app.Stop),
		"POST /api/runs/{id}/salvage":        steer(app.Salvage),
		"POST /api/runs/{id}/retry":          steer(app.Retry),
		"POST /api/runs/{id}/accept":         withBody(accept),

		"GET /api/approvals":          s.fullOnly(s.streamApprovals),
		"GET /api/runs/{id}/question": s.fullOnly(streamQuestion),
		"POST /api/runs/{id}/answer":  s.fullOnly(replyAs(flow.FromUser)),
		"POST /api/runs/{id}/approve": s.fullOnly(replyAs(flow.FromApprover)),
	}
	for _, findings := range []string{"/api/runs/{id}/findings", "/api/findings/here", "/api/findings/all"} {
		routes["GET "+findings] = s.selected(listFindings)
		routes["GET "+findings+"/keys"] = s.selected(dismissibleKeys)
		routes["GET "+findings+"/trend"] = s.selected(trend)
		routes["GET "+findings+"/one"] = s.showFinding
		routes["GET "+findings+"/news"] = s.streamNews
		routes["POST "+findings+"/dismiss"] = withBody(s.dismiss)
	}
	api := http.NewServeMux()
	for pattern, handle := range routes {
		api.HandleFunc(pattern, s.serve(handle))
	}

	files, _ := fs.Sub(page, "page") // the name is valid
	all := http.NewServeMux()
	all.Handle("/api/", s.authorized(api))
	all.Handle("/", http.FileServerFS(files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		all.ServeHTTP(w, r)
	})
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (s *Server) mayAct(r *http.Request) bool { return loopback.Same(bearer(r), s.fullToken) }

// authorized decides by the method, so that no route which changes anything can forget to ask.
func (s *Server) authorized(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch mayRead := loopback.Same(bearer(r), s.viewToken); {
		case s.mayAct(r), mayRead && r.Method == http.MethodGet:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		case mayRead:
			http.Error(w, "this address can only read; run `canvass dashboard` for one that can act", http.StatusForbidden)
		default:
			http.Error(w, "this needs the token in the address that `canvass dashboard` prints", http.StatusUnauthorized)
		}
	})
}

// fullOnly is for a flow's questions, which the other token may not even read: that is handed to agents.
func (s *Server) fullOnly(handle handler) handler {
	return func(r request) (any, error) {
		if !s.mayAct(r.Request) {
			http.Error(r.w, "this address cannot answer a flow; run `canvass dashboard` for one that can", http.StatusForbidden)
			return nil, nil
		}
		return handle(r)
	}
}

func (s *Server) session(r request) (any, error) {
	return struct {
		MayAct    bool   `json:"mayAct"`
		Repo      string `json:"repo"`
		ViewToken string `json:"viewToken"`
	}{s.mayAct(r.Request), s.repo, s.viewToken}, nil
}
