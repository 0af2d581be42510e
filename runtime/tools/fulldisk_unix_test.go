//go:build unix

package tools_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"canvass/runtime/agent"
)

func TestAWriteThatFailsLeavesTheFileAsItWas(t *testing.T) {
	w := newWorkplace(t, map[string]string{"a.py": "unsaved = 1\n"})
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit) }()
	for _, name := range []string{"a.py", "new.py"} {
		w.want(agent.Edit, `write {"path":"`+name+`","content":"`+strings.Repeat("x", 2<<20)+`"}`, true, "too large")
	}
	if got, _ := os.ReadFile(w.Path("a.py")); string(got) != "unsaved = 1\n" {
		t.Errorf("the file holds %.20q", got)
	}
	if _, err := os.Stat(w.Path("new.py")); err == nil {
		t.Error("a part of the new file is left")
	}
}
