// Package loopback keeps an HTTP server private to its machine and to whoever holds its token.
//
// Binding to loopback is not enough, because any web page that the user has open can send requests
// there. Guard refuses those, and the token keeps out the machine's other users.
package loopback

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Listen listens on HOST:PORT, where the host is a loopback address, "localhost" or empty. The last
// two mean 127.0.0.1, so no name is ever looked up. A port alone will do, and port 0 picks a free one.
func Listen(addr string) (net.Listener, error) {
	if !strings.Contains(addr, ":") && strings.Trim(addr, "0123456789") == "" {
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("%q is not an address; write it as 127.0.0.1:PORT", addr)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !isLocal(host) {
		return nil, fmt.Errorf("canvass listens on this machine only, and %s is not a loopback address; use 127.0.0.1:%s", host, port)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// Serve answers the requests that [Guard] lets through, until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: Guard(handler), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Guard refuses, with status 403, a request that names a foreign Host, as one does after DNS
// rebinding, or that comes from a page of another origin. The port in Host may be any, so that a
// forwarded port works.
func Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch origin := r.Header.Get("Origin"); {
		case !isLocal((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "This server answers only to localhost or a loopback address.", http.StatusForbidden)
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host):
			http.Error(w, "This server does not answer pages from another origin.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLocal(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// NewToken returns a secret of at least 128 random bits that is safe in a URL and in a header.
func NewToken() string { return rand.Text() }

// Same compares two tokens in constant time. An empty token matches nothing.
func Same(a, b string) bool {
	return a != "" && subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1
}
