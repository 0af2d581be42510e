package proc

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// helpers holds the commands that this program has offered to serve.
var helpers sync.Map

// ServeHelper lets the program start a copy of itself with command as its only argument.
// In such a copy it runs serve and exits; anywhere else it returns at once.
// It belongs at the top of main, or of TestMain.
func ServeHelper(command string, serve func() error) {
	helpers.Store(command, true)
	if len(os.Args) != 2 || os.Args[1] != command {
		return
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "canvass:", err)
		os.Exit(2)
	}
	os.Exit(0)
}

// HelperProgram returns the program to start with a command of [ServeHelper]. It fails if
// this program does not serve that command, since a copy would then run its main all over again.
func HelperProgram(command string) (string, error) {
	if _, served := helpers.Load(command); !served {
		return "", errors.New("this program cannot start the helper process that the run needs; call canvass.Init at the top of main, or of TestMain")
	}
	return os.Executable()
}
