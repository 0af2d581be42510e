package loop

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"canvass/runtime/agent"
)

// Provider is what is fixed about a model's API.
type Provider struct {
	// URL is the provider's own endpoint, which needs a key.
	URL string

	// The variables that hold the key and another endpoint, for messages.
	KeyVariable, URLVariable string

	// Credentials names what stands in for a key, where a cloud has its own.
	Credentials string

	// Events gives the data of each server-sent event, until the stream ends
	// for whatever reason.
	Events func(*http.Response) iter.Seq[[]byte]
}

// Endpoint is one server of a provider's API.
type Endpoint struct {
	BaseURL string
	Key     string // empty for a server that needs none
	Client  *http.Client

	// Official is set for the provider's own server.
	Official bool

	provider Provider
	name     string // BaseURL without a password or a query
	reached  atomic.Bool
}

// Endpoint checks a key and a base URL. With no URL it is the provider's own.
func (p Provider) Endpoint(key, baseURL string) (*Endpoint, error) {
	key, baseURL = strings.TrimSpace(key), strings.TrimSpace(baseURL)
	if baseURL == "" {
		baseURL = p.URL
	}
	address, err := url.Parse(baseURL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s is not a URL such as %s", p.URLVariable, p.URL)
	}
	name := address.Scheme + "://" + address.Host + strings.TrimRight(address.Path, "/")
	official := name == p.URL
	if key == "" && official && p.Credentials == "" {
		return nil, fmt.Errorf("%s is not set: set it, or set %s to a server that needs no key", p.KeyVariable, p.URLVariable)
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		return nil, fmt.Errorf("%s holds a line break or another control character: set it to the key alone", p.KeyVariable)
	}
	return &Endpoint{BaseURL: baseURL, Key: key, Client: newClient(), Official: official, provider: p, name: name}, nil
}

func newClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Over HTTP/1 each agent has a connection, and by default only two are kept.
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 1024, 1024
	transport.OnProxyConnectResponse = checkTunnel
	return &http.Client{
		Transport: transport,
		// A redirect would take the key and the code somewhere that the user never named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Read takes the outcome of a request, and passes each event of its stream to
// read until that reports the last one or fails. A stream that ends before
// then is an error, however much of an answer it held.
func (e *Endpoint) Read(response *http.Response, sendErr error, read func(data []byte) (last bool, err error)) error {
	if response == nil {
		return e.unreached(sendErr)
	}
	e.reached.Store(true)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // The status alone says enough.
		failure := e.failure(response.StatusCode, body)
		failure.RetryAfter = cmp.Or(retryAfter(response.Header, time.Now()), retryDelay(body))
		return &StatusError{Status: response.StatusCode, Body: string(body), Failure: failure}
	}

	streamed := false
	for data := range e.provider.Events(response) {
		if len(bytes.TrimSpace(data)) == 0 {
			continue
		}
		streamed = true
		last, err := read(data)
		if _, isFailure := errors.AsType[*agent.Error](err); err != nil && !isFailure {
			return agent.Errorf(agent.Transient, "%s sent an event that cannot be read: %v", e.name, err)
		}
		if last || err != nil {
			drain(response.Body)
			return err
		}
	}
	if content := response.Header.Get("Content-Type"); !streamed && content != "" && !strings.Contains(content, "event-stream") {
		failure := agent.Errorf(agent.NoModel, "%s answered with %s, not with a stream of events; check %s", e.name, brief(content), e.provider.URLVariable)
		return &StatusError{Status: response.StatusCode, Failure: failure}
	}
	return agent.Errorf(agent.Transient, "the stream from %s ended before the model had finished", e.name)
}

// drain reads a finished stream to its end, without which its connection could
// not be used again, but does not wait for a server that holds it open.
func drain(body io.ReadCloser) {
	patience := time.AfterFunc(250*time.Millisecond, func() { _ = body.Close() })
	defer patience.Stop()
	_, _ = io.Copy(io.Discard, body)
}

// StatusError is the failure of a request that the server did not take up.
type StatusError struct {
	Status  int
	Body    string // as it came, so never to be shown
	Failure *agent.Error
}

func (e *StatusError) Error() string { return e.Failure.Error() }
func (e *StatusError) Unwrap() error { return e.Failure }
