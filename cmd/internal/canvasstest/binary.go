// Package canvasstest drives the built canvass binary as a user would, in an
// empty environment, against agents and models that the test scripts.
package canvasstest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
)

var buildDir string

// Main runs a package's tests, and removes what they built. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "canvass-test-"); err != nil {
		panic(err)
	}
	// Much of a test's time is spent waiting; a -parallel flag still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0)))
	status := m.Run()
	_ = os.RemoveAll(buildDir) // scratch files
	os.Exit(status)
}

// Binary returns the path of canvass, built from this checkout. Under the race
// detector, the binary has it too.
func Binary(t testing.TB) string {
	t.Helper()
	return program(t, "canvass")
}

func program(t testing.TB, name string) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(buildDir, name)
}

var build = sync.OnceValue(func() error {
	if buildDir == "" {
		return errors.New("TestMain must call canvasstest.Main")
	}
	out, err := exec.Command("go", "build", fmt.Sprintf("-race=%t", raceEnabled), "-o", buildDir+string(filepath.Separator),
		"canvass/cmd/canvass", "canvass/cmd/internal/canvasstest/relay").CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})
