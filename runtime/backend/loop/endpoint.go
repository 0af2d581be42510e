package loop

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"unicode"
)

// Provider is what is fixed about a model's API.
type Provider struct {
	// URL is the provider's own endpoint, which needs a key.
	URL string

	// The variables that hold the key and another endpoint, for messages.
	KeyVariable, URLVariable string

	// Credentials names what stands in for a key, where a cloud has its own.
	Credentials string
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
