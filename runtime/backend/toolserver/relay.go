package toolserver

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
)

// RelayCommand is the command of this program that calls [Relay].
const RelayCommand = "relay-tools"

// The variables that tell a relay where its server is.
const (
	URLVariable   = "CANVASS_TOOLS_URL"
	TokenVariable = "CANVASS_TOOLS_TOKEN"
)

// Relay passes MCP between standard streams and a task's server, for an agent
// that cannot speak it over HTTP. The server answers a request with one JSON
// value, and never speaks first, so a line in is at most a line out.
func Relay(ctx context.Context, in io.Reader, out io.Writer) error {
	client := &http.Client{Transport: &http.Transport{}} // with no proxy
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRequestBytes)
	for lines.Scan() {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv(URLVariable), bytes.NewReader(lines.Bytes()))
		if err != nil {
			return err
		}
		request.Header = http.Header{
			"Authorization": {"Bearer " + os.Getenv(TokenVariable)},
			"Content-Type":  {"application/json"},
			"Accept":        {"application/json, text/event-stream"},
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil {
			return err
		}
		if body = bytes.TrimSpace(body); len(body) > 0 {
			fmt.Fprintf(out, "%s\n", body)
		}
	}
	return lines.Err()
}
