package mcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func nested(levels int, inside string) string {
	return strings.Repeat("[", levels) + inside + strings.Repeat("]", levels)
}

func TestARequestPastALimitIsRefusedByItsID(t *testing.T) {
	t.Setenv("CANVASS_HOME", t.TempDir())
	server, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	ping := func(value string) string {
		return `{"method":"ping","params":{"id":1,"a":` + value + `},"jsonrpc":"2.0","id":"last"}`
	}
	const answered, refused = `"id":"last","result":{}`, `"id":"last","error":{"code":-32600,"message":"the request is `
	for request, want := range map[string]string{
		ping(nested(maxNesting-2, "")):                         answered,
		ping(`"\"` + strings.Repeat("{", 100_000) + `\\"`):     answered,
		ping(nested(maxNesting-1, "")):                         refused + "nested more than 256 levels",
		ping(nested(20_000, "")):                               refused + "nested more than 256 levels",
		ping(`"` + strings.Repeat("a", maxMessageBytes) + `"`): refused + "over 8 MB",
		strings.Repeat("[", 300):                               `"id":null,"error":{"code":-32600`,
	} {
		var out strings.Builder
		err := server.ServeStdio(t.Context(), strings.NewReader(request+"\n"+`{"jsonrpc":"2.0","id":2,"method":"ping"}`), &out)
		if answers := out.String(); err != nil || !strings.Contains(answers, want) || !strings.Contains(answers, `"id":2,"result"`) { // in either order
			t.Errorf("%.60s over stdio gave %s: %v", request, &out, err)
		}

		post, response := httptest.NewRequest(http.MethodPost, Path, strings.NewReader(request)), httptest.NewRecorder()
		post.Header.Set("Content-Type", "application/json")
		if server.handler().ServeHTTP(response, post); !strings.Contains(response.Body.String(), want) {
			t.Errorf("%.60s over HTTP gave %s", request, response.Body)
		}
	}
}

// FuzzEnvelope puts any value before the id, and cuts the message anywhere.
func FuzzEnvelope(f *testing.F) {
	f.Add(`{"id": ["]\\", "\"}"]}`, uint(20))
	f.Fuzz(func(t *testing.T, value string, cut uint) {
		var m message
		text := fmt.Sprintf(`{"params":%s,"id":7}`, nested(maxNesting, value))
		cut %= uint(len(text))
		_, _ = m.Write([]byte(text[:cut]))
		_, _ = m.Write([]byte(text[cut:]))
		if refusal := m.refusal(); !json.Valid(refusal) || json.Valid([]byte(value)) && !strings.Contains(string(refusal), `"id":7,`) {
			t.Errorf("the refusal is %q", refusal)
		}
	})
}
