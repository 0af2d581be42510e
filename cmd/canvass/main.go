// Command canvass answers a question about a whole repository with LLM agents,
// and on the next commit pays only for what that commit could have changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/inert"
)

func main() {
	app.ServeHelpers()
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	program := newApp()
	os.Exit(exitStatus(program.Run(ctx, shieldOperands(program, withBareCommand(os.Args)))))
}

// withBareCommand gives a bare `canvass` its command: a client starts it on a pipe
// (a socket, if the client runs on Node), and a person at a terminal.
func withBareCommand(args []string) []string {
	input, err := os.Stdin.Stat()
	switch {
	case len(args) > 1 || err != nil:
		return args
	case input.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0:
		return append(args, "serve")
	case isTerminal(os.Stdin) && isTerminal(os.Stdout):
		return append(args, "tui")
	}
	return args
}

func newApp() *cli.Command {
	program := &cli.Command{
		Name:    "canvass",
		Usage:   "review a whole repository with agents, and pay only for what changed",
		Version: app.Version(),
		Commands: []*cli.Command{
			scanCommand(),
			planCommand(),
			profileCommand(),
			findingsCommand(),
			explainCommand(),
			dismissCommand(),
			fixCommand(),
			selectCommand(),
			runCommand(),
			runsCommand(),
			tuiCommand(),
			dashboardCommand(),
			loopCommand(),
			flowCommand(),
			workCommand(),
			serveCommand(),
			skillCommand(),
			evalCommand(),
			cacheCommand(),
			doctorCommand(),
			initCommand(),
			completionCommand(),
			manualCommand(),
			executeCommand(),
		},
		Action:                 helpOrUnknown,
		OnUsageError:           func(_ context.Context, c *cli.Command, err error, _ bool) error { return usageError(c, err) },
		ExitErrHandler:         func(context.Context, *cli.Command, error) {}, // main decides the exit
		UseShortOptionHandling: true,
	}
	prepare(program.Commands)
	return program
}

// exitCode is an error that sets the status of the process.
type exitCode int

const (
	exitFindings   exitCode = 1
	exitUsage      exitCode = 2
	exitIncomplete exitCode = 3
)

// afterSpending is wrapped into an error that is no longer a matter of usage.
const afterSpending = exitIncomplete

// Error is empty, so that wrapping a status adds nothing to a message.
func (exitCode) Error() string { return "" }

// exitStatus prints what went wrong, if that is still unsaid.
func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	code, coded := errors.AsType[exitCode](err)
	if errors.Is(err, context.Canceled) {
		code, err = exitIncomplete, errors.New("interrupted")
	} else if !coded {
		code = exitUsage
	}
	if message := err.Error(); message != "" {
		fmt.Fprintln(os.Stderr, "canvass:", inert.Text(message))
	}
	return int(code)
}
