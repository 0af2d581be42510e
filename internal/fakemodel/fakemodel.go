// Package fakemodel serves a scripted model over the wire formats of the real
// APIs, on loopback, for tests and benchmarks. It rejects what those APIs
// reject, and shares no code with the backends or their SDKs, so that a mistake
// cannot agree with itself.
package fakemodel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Wire is a wire format.
type Wire string

// Anthropic's format, and OpenAI's two.
const (
	Messages  Wire = "messages"
	Responses Wire = "responses"
	Chat      Wire = "chat"
)

// Request is a valid request, with the wire format taken off.
type Request struct {
	Model, System, Prompt string
	Tools                 []string

	// Turns are the earlier exchanges of this conversation.
	Turns []Turn

	// Bytes is the size of the body.
	Bytes int

	// Body and Header are the request as it came.
	Body   json.RawMessage
	Header http.Header
}

// Turn is what the model said, and what came back.
type Turn struct {
	Calls   []Call
	Results []Result // in the order of Calls

	// Text is the model's, and Reply the user's text that followed.
	Text, Reply string
}

// Call is a request for a tool. Its Args are sent as they are, JSON or not.
type Call struct {
	Tool string
	Args json.RawMessage
}

// Result answers a call. OpenAI's formats have no field for IsError, so there
// it stands for a leading "Error: ", which is taken off.
type Result struct {
	Text    string
	IsError bool
}

// Response is what the model does. Before any text or call it always reasons,
// and the next request must bring that reasoning back unchanged.
type Response struct {
	Text  string
	Calls []Call

	Pings int // that many keep-alives come in the middle of its reasoning

	Refuse     bool
	Stall      bool // the stream starts, and then has only keep-alives
	Cut        bool // the stream has all the text and calls, but not its end
	Overloaded bool // the stream starts, and then reports an error
	Truncate   bool // the model runs out of output tokens
	Pause      bool // the model asks to go on; only Messages can say so

	// Category makes Messages refuse for that reason before any output.
	Category string

	// OutOfQuota or a Status makes the response an error, with Text as its message.
	Code       string // OpenAI's, such as cyber_policy
	OutOfQuota bool
	Status     int
	RetryAfter time.Duration
}

// SpanningKey is an Anthropic key that spans workspaces, and so must name Workspace.
const SpanningKey, Workspace = "test-key-that-spans-workspaces", "wrkspc_01"

// Server is a running model.
type Server struct {
	// URL is the value for ANTHROPIC_BASE_URL or OPENAI_BASE_URL.
	URL string

	format format
	key    string
	model  func(context.Context, Request) Response
	http   *httptest.Server
	stop   context.CancelFunc

	slot          chan struct{} // see Local
	contextTokens int
	fillsContext  bool

	open, connections, serial atomic.Int64
	cached                    sync.Map // the prefixes that the prompt cache has seen

	mutex    sync.Mutex
	rejected []string
}

// format is one wire format.
type format interface {
	path() string

	// key returns the credential that a request presents.
	key(http.Header) string

	// parse checks a request, and fills in the exchange from it.
	parse(*exchange) error

	// outOfQuota is the provider's status, code and words for an empty account.
	outOfQuota() (status int, code, message string)
	errorBody(status int, code, message string) object
	stream(*exchange, Response)
}

// Start serves a model, which is called from many goroutines, with a context
// that ends when the client goes away. With an empty key, none is checked.
func Start(wire Wire, key string, model func(context.Context, Request) Response) *Server {
	formats := map[Wire]format{Messages: messagesFormat{}, Responses: responsesFormat{}, Chat: chatFormat{}}
	s := &Server{format: formats[wire], key: key, model: model}
	if s.format == nil {
		panic(fmt.Sprintf("fakemodel: unknown wire format %q", wire))
	}
	lifetime, stop := context.WithCancel(context.Background())
	s.stop, s.http = stop, httptest.NewUnstartedServer(s)
	s.http.Config.BaseContext = func(net.Listener) context.Context { return lifetime }
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.http.Start()
	s.URL = s.http.URL
	if wire != Messages {
		s.URL += "/v1"
	}
	return s
}

// Close ends the requests in flight, and waits for them.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

// Open counts the requests in flight.
func (s *Server) Open() int { return int(s.open.Load()) }

// Connections counts the connections accepted so far.
func (s *Server) Connections() int { return int(s.connections.Load()) }

// Rejected says why each bad request was refused. Asking for a route that the
// server lacks is not one.
func (s *Server) Rejected() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.rejected)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.open.Add(1)
	defer s.open.Add(-1)
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	if r.Method != http.MethodPost || r.URL.Path != s.format.path() {
		http.NotFound(w, r)
		return
	}
	if key := s.format.key(r.Header); s.key != "" && key != s.key {
		s.reject(w, http.StatusUnauthorized, "Incorrect API key provided: "+key)
		return
	}
	x := &exchange{Request: Request{Bytes: len(body), Body: body, Header: r.Header}, server: s, writer: w, done: r.Context().Done()}
	if err := s.format.parse(x); err != nil {
		s.reject(w, http.StatusBadRequest, err.Error())
		return
	}

	release := s.awaitSlot(r.Context())
	defer release()
	response := s.model(r.Context(), x.seen())
	if wait := response.RetryAfter; wait > 0 {
		w.Header().Set("Retry-After", strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10))
		w.Header().Set("Retry-After-Ms", strconv.FormatInt(wait.Milliseconds(), 10))
	}
	switch {
	case r.Context().Err() != nil:
		panic(http.ErrAbortHandler)
	case response.OutOfQuota:
		status, code, message := s.format.outOfQuota()
		s.fail(w, status, code, message)
	case response.Status != 0 && response.Status != http.StatusOK:
		s.fail(w, response.Status, response.Code, response.Text)
	default:
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		s.format.stream(x, response)
	}
}

func (s *Server) reject(w http.ResponseWriter, status int, reason string) {
	s.mutex.Lock()
	s.rejected = append(s.rejected, reason)
	s.mutex.Unlock()
	s.fail(w, status, "", reason)
}

func (s *Server) fail(w http.ResponseWriter, status int, code, message string) {
	if message == "" {
		message = http.StatusText(status)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(s.format.errorBody(status, code, message)) // The client may have gone.
}
