package control

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"

	"canvass/journal"
)

func TestAClientThatDoesNotReadCannotHoldARun(t *testing.T) {
	server, err := Listen(journal.Folder(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	Op[Nothing, string]("long").Handle(server, func(context.Context, Nothing) (string, error) { return strings.Repeat("x", 8<<20), nil })
	conn, err := net.Dial("unix", server.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintln(conn, `{"op":"long","input":{}}`)
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	server.Close() // The test fails by never ending.
}
