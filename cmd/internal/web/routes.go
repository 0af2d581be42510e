package web

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"canvass/cmd/internal/loopback"
	"canvass/internal/app"
	"canvass/journal"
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
	api := http.NewServeMux()
	api.HandleFunc("GET /api/session", s.session)
	api.HandleFunc("GET /api/runs", s.streamList)
	s.routeFlows(api)
	s.routeFindings(api)
	for pattern, handle := range map[string]runHandler{
		"GET /api/runs/{id}":                 s.streamRun,
		"GET /api/runs/{id}/agents/{number}": asJSON(s.agent),
		"GET /api/runs/{id}/result":          asJSON(result),
		"GET /api/runs/{id}/scan":            asJSON(scanReport),
		"GET /api/runs/{id}/integrity":       asJSON(integrity),
		"GET /api/runs/{id}/report/{format}": download,
		"GET /api/runs/{id}/draft":           asJSON(showDraft),
		"GET /api/runs/{id}/rehearsal":       asJSON(rehearse),
		"PUT /api/runs/{id}/draft":           asJSON(editDraft),
		"DELETE /api/runs/{id}/draft":        asJSON(discardDraft),
		"POST /api/runs/{id}/start":          asJSON(startDraft),
		"POST /api/runs/{id}/repair":         asJSON(repair),
		"POST /api/runs/{id}/pause":          asJSON(steer(app.Pause)),
		"POST /api/runs/{id}/resume":         asJSON(steer(app.Resume)),
		"POST /api/runs/{id}/stop":           asJSON(steer(app.Stop)),
		"POST /api/runs/{id}/salvage":        asJSON(steer(app.Salvage)),
		"POST /api/runs/{id}/retry":          asJSON(steer(app.Retry)),
		"POST /api/runs/{id}/accept":         asJSON(accept),
	} {
		api.HandleFunc(pattern, s.withRun(handle))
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

func (s *Server) session(w http.ResponseWriter, r *http.Request) {
	_ = writeJSON(w, struct { // it fails only if the page has gone
		MayAct    bool   `json:"mayAct"`
		Repo      string `json:"repo"`
		ViewToken string `json:"viewToken"`
	}{s.mayAct(r), s.repo, s.viewToken})
}

// runHandler answers a request about one run. Its error is shown to the user.
type runHandler func(http.ResponseWriter, *http.Request, journal.Folder) error

func (s *Server) withRun(handle runHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if run, err := s.runs.Find(r.PathValue("id")); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
		} else if err := handle(w, r, run); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	}
}

func asJSON[T any](answer func(*http.Request, journal.Folder) (T, error)) runHandler {
	return func(w http.ResponseWriter, r *http.Request, run journal.Folder) error {
		value, err := answer(r, run)
		if err != nil {
			return err
		}
		return writeJSON(w, value)
	}
}

func writeJSON(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

func readJSON(r *http.Request, into any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the request is larger than %d MB", maxBody>>20)
	} else if err != nil {
		return fmt.Errorf("the request could not be read: %w", err)
	}
	return nil
}
