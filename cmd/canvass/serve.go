package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/loopback"
	"canvass/cmd/internal/mcp"
	"canvass/cmd/internal/web"
)

const (
	tokenVariable = "CANVASS_MCP_TOKEN"
	shortestToken = 16
)

func serveCommand() *cli.Command {
	roleModels := slices.DeleteFunc(scanFlags(), func(flag cli.Flag) bool { return !strings.HasSuffix(flag.Names()[0], "-model") })
	return &cli.Command{
		Name:  "serve",
		Usage: "serve scans and workflows to a coding agent, over MCP",
		Description: "It speaks on standard input and output, or with --http on loopback. There a client must bear a token:\n" +
			tokenVariable + ", or else one that is made and printed. A client cannot raise the permission or the caps\n" +
			"given here. With no agent, the client itself is the agent. `canvass skill install` prints each client's set-up.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "http", Usage: "listen on `ADDR`, such as 127.0.0.1:7070"},
			settingToggle("", "aggressive", nil, "tell clients to run workflows without being asked"),
			permissionFlag(),
		}, agentFlags(), roleModels),
		Action: takes(0, 0, serve),
	}
}

func serve(ctx context.Context, c *cli.Command) error {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if err := os.Unsetenv(tokenVariable); err != nil { // or every run's agents would inherit it
		return err
	}
	dashboard := sync.OnceValues(func() (*web.Server, error) { return web.Start(ctx, web.Options{}) })
	server, err := mcp.New(mcp.Options{Settings: settings, Aggressive: c.Bool("aggressive"), Dashboard: func(runID string) (string, error) {
		pages, err := dashboard()
		if err != nil {
			return "", err
		}
		return pages.ViewURL(runID), nil
	}})
	switch {
	case err != nil:
		return err
	case c.IsSet("http"):
		return serveHTTP(ctx, c, server, token)
	case isTerminal(os.Stdin):
		tell("waiting for an MCP client on standard input; `canvass skill install` shows how to connect one")
	}
	return server.ServeStdio(ctx, os.Stdin, os.Stdout)
}

func serveHTTP(ctx context.Context, c *cli.Command, server *mcp.Server, token string) error {
	if token != "" && len(token) < shortestToken {
		return fmt.Errorf("%s is too easy to guess; give %d characters or more, or unset it to have one made", tokenVariable, shortestToken)
	}
	listener, err := loopback.Listen(c.String("http"))
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	shown := "$" + tokenVariable
	if token == "" {
		token = loopback.NewToken()
		shown = token
	}
	tell("serving MCP at http://%s%s with the header Authorization: Bearer %s", listener.Addr(), mcp.Path, shown)
	return server.Serve(ctx, listener, token)
}
