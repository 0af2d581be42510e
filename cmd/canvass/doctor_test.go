//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/app"
)

// putProgram writes a program that only says its version.
func putProgram(t *testing.T, dir, name string) {
	t.Helper()
	syscall.ForkLock.RLock() // A child forked meanwhile would hold the file open for writing.
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho "+name+" 1.2.3\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestDoctorSaysWhichAgentAndWhy(t *testing.T) {
	t.Parallel()
	w, bin := ct.NewWorld(t, ct.Project(1, nil)), t.TempDir()
	putProgram(t, w.Dir, "claude") // The repository must not supply the agent.
	putProgram(t, w.Path("lib"), "codex")
	w.Env = []string{"PATH=.::lib:" + bin, "AWS_REGION=us-east-1", "GEMINI_API_KEY=x", "AZURE_OPENAI_API_KEY=x"}
	w.Run("doctor").Want(1, "no key and no agent CLI was found", w.Dir, filepath.Join(w.State, "cache"))
	w.Run("doctor", "--agent", "claude").Want(1, "no program claude on PATH")

	w.Env = append(w.Env, "CURSOR_API_KEY=x")
	w.Run("doctor").Want(1, "--agent cursor needs the program cursor-agent")
	putProgram(t, bin, "codex")
	w.Run("doctor").Want(0, "codex (codex is on PATH)", "codex 1.2.3 at "+bin, "gpt-6.2-sol")
	putProgram(t, bin, "claude")
	w.Run("doctor", "--model", "opus").Want(0, "claude 1.2.3 at "+bin, "claude-opus-5-6")
	w.Env = append(w.Env, "OPENAI_API_KEY=x")
	w.Run("doctor").Want(0, "openai (OPENAI_API_KEY is set)")
}

func TestDoctorCallsOnlyOnRequest(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	agent := w.Connect(ct.Messages, func(*ct.Task) ct.Answer { return ct.Answer{Value: ct.Args{"ok": true}} })
	w.Run("doctor").Want(0)
	wantNoCalls(t, agent)

	var result struct {
		OK     bool
		Checks []app.Check
	}
	w.Run("doctor", "--call", "--json").Want(0).JSON(&result)
	equal(t, "calls", len(agent.Take()), 1)
	equal(t, "the last check", []any{result.OK, result.Checks[len(result.Checks)-1].Name}, []any{true, "call"})

	agent.Use(func(*ct.Task) ct.Answer { return ct.Answer{Value: ct.Args{"ok": true, "word": ""}} })
	w.Run("doctor", "--call").Want(1, "FAIL", "OLLAMA_CONTEXT_LENGTH")

	agent.Use(func(*ct.Task) ct.Answer { return ct.Answer{OutOfQuota: true} })
	w.Run("doctor", "--call").Want(1, "FAIL", "credit balance")
}

func TestAnUnconfinedAgentNeedsTrustForAChange(t *testing.T) {
	t.Parallel()
	w, bin := ct.NewWorld(t, map[string]string{".canvass/config.yaml": "trustRepo: true\n"}), t.TempDir()
	putProgram(t, bin, "cursor-agent")
	putProgram(t, bin, "claude")
	w.Env = []string{"PATH=" + bin, "CANVASS_AGENT=cursor"}
	w.Run("scan", "--base", "HEAD").Want(2, "--trust-repo")
	w.Run("scan", "--base", "HEAD", "--trust-repo").Want(0, `cannot set "trustRepo"`)
	w.Run("scan").Want(0)
	w.Run("scan", "--base", "HEAD", "--agent", "claude").Want(0)
	w.Run("scan", "--base", "HEAD", "--agent", "host").Want(0)
	w.Env = append(w.Env, "CANVASS_TRUST_REPO=true")
	w.Run("scan", "--base", "HEAD").Want(0)
}

func TestARunWaitsForItsLeftoverProcess(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	agent := w.Connect(ct.Messages, func(*ct.Task) ct.Answer { return ct.Answer{OutOfQuota: true} })
	run := w.Scan(3).Run.ID
	agent.Take()
	agent.Use(ct.Reviewer)

	stubborn := exec.Command("/bin/sh", "-c", "read line")
	stubborn.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, _ := stubborn.StdinPipe()
	if err := stubborn.Start(); err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	pid := stubborn.Process.Pid
	w.At(w.State).Write("runs/"+run+"/leftovers.json", fmt.Sprintf(`[{"pid":%d,"program":"sh","groups":[%[1]d]}]`, pid))
	w.Run("scan").Want(2, fmt.Sprint("process ", pid))
	w.Run("runs", "resume", run).Want(2, fmt.Sprint("process ", pid))
	wantNoCalls(t, agent)

	_ = input.Close()
	_ = stubborn.Wait()
	w.Scan(0)
}

func TestDoctorListsTheSharedCache(t *testing.T) {
	t.Parallel()
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, "the method", r.Method, http.MethodGet)
		if r.URL.Path != "/team/" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
	}))
	defer store.Close()
	w := ct.NewWorld(t, ct.Project(1, nil))
	w.Env = []string{"CANVASS_AGENT=none", "AWS_REGION=us-east-1", "AWS_ENDPOINT_URL=" + store.URL}
	w.Run("doctor", "--cache", "s3://team/canvass").Want(0, "s3://team/canvass can be listed")
	w.Run("doctor", "--cache", "s3://tema/canvass").Want(1, "s3://tema/canvass cannot be listed")
	w.Run("doctor", "--cache", "gs://team").Want(1, "s3://BUCKET/PREFIX")
	w.Run("cache", "clear", "--cache", "s3://team/canvass").Want(0, "the shared cache keeps its results")
}
