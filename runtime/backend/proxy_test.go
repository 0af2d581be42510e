package backend

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"canvass/internal/fakemodel"
)

// privateHost is known only to the test's proxy.
const privateHost = "model.invalid"

// TestProxyAndPrivateAuthority runs each client as a process of its own, since Go
// reads the proxy and the certificates only once.
func TestProxyAndPrivateAuthority(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reads SSL_CERT_FILE")
	}
	if args := flag.Args(); len(args) == 2 {
		t.Setenv("HTTPS_PROXY", args[0])
		t.Setenv("SSL_CERT_FILE", args[1])
		fmt.Println("outcome:", connect(t, fakemodel.Messages, key, "https://"+privateHost).Run(t.Context(), newTask(), &session{}))
		return
	}
	_, model := serve(t, fakemodel.Messages, func(context.Context, request) response { return good() })
	server := httptest.NewUnstartedServer(model)
	certificate, authority := selfSigned(t)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	defer server.Close()
	proxy := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6cmlnaHQ=" || r.Host != privateHost+":443" { // me:right
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnel(t, w, server.Listener.Addr().String())
	})
	for _, test := range []struct{ password, authority, want string }{
		{"right", authority, "outcome: <nil>"},
		{"right", "", "outcome: auth: cannot reach https://model.invalid: tls: failed to verify"},
		{"hunter2", authority, "answered 407 for model.invalid:443; check HTTPS_PROXY"},
	} {
		address := strings.Replace(proxy, "//", "//me:"+test.password+"@", 1)
		output, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", address, test.authority).CombinedOutput()
		if err != nil || !strings.Contains(string(output), test.want) || strings.Contains(string(output), "hunter2") {
			t.Errorf("%+v: %v, %s", test, err, output)
		}
	}
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	near, _, _ := w.(http.Hijacker).Hijack()
	defer near.Close()
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

// selfSigned makes a certificate for privateHost, and the file that has it trusted.
func selfSigned(t *testing.T) (certificate tls.Certificate, file string) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{privateHost}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	equal(t, "error", err, nil)
	file = filepath.Join(t.TempDir(), "authority.pem")
	equal(t, "error", os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600), nil)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, file
}
