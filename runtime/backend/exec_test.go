package backend

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"canvass/runtime/agent"
	"canvass/runtime/backend/exec"
)

// act is the test binary as an agent.
func act(part string) {
	input := bufio.NewReader(os.Stdin)
	hear := func() string {
		line, _ := input.ReadString('\n')
		return strings.TrimSpace(line)
	}
	say := func(line string) string {
		fmt.Println(line)
		return hear()
	}
	switch part {
	case "echo": // Its answer is everything that it heard.
		heard := []string{
			hear(),
			say(`{"type":"call","tool":"read","args":{"path":"empty"}}`),
			say("\ufeff\r\n" + `{"type":"call","tool":"read","args":{"path":"missing"}}` + "\r"),
			say(`{"type":"result","value":"wrong","usage":{"inputTokens":10,"outputTokens":2.0}}`),
		}
		fmt.Printf(`{"type":"result","value":[%s]}`, strings.Join(heard, ","))
	case "deaf":
		fmt.Println(`{"type":"call","tool":"read"}` + "\n" + `{"type":"result","value":1,"usage":{"input_tokens":9}}`)
		time.Sleep(time.Hour)
	case "silent":
		time.Sleep(time.Hour)
	case "crash":
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 100_000), "KeyError: \x1b[2Jsites\n")
		os.Exit(7)
	case "flood":
		fmt.Print(strings.Repeat("x", 17<<20))
	default:
		fmt.Println(part)
	}
}

func actor(t *testing.T, part string) agent.Backend {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	backend, err := exec.New("", fmt.Sprintf(`"%s" act '%s'`, self, part))
	if err != nil {
		t.Fatal(err)
	}
	return backend
}

func TestExecProtocol(t *testing.T) {
	s, task := &session{}, newTask()
	task.Input, task.Model = json.RawMessage("{\n\"sites\": []}"), agent.Model{Name: "opus", Effort: "max"}
	if err := actor(t, "echo").Run(t.Context(), task, s); err != nil {
		t.Fatal(err)
	}
	equal(t, "heard", s.submitted[1], `[{"type":"task","role":"map",`+
		`"prompt":"You review code for what could go amiss.\n\nReview Ávila/pay me.py: a < b && c","schema":`+string(task.Schema)+
		`,"input":{"sites":[]},"model":"opus?effort=max","tools":[{"name":"read","description":"Read a file.","schema":`+string(s.Tools()[0].Schema)+`}]},`+
		`{"type":"reply","text":""},{"type":"reply","error":"no such file"},{"type":"retry","errors":["that is not it"]}]`)
	equal(t, "spent", s.spent, []agent.Charge{{Input: 10, Output: 2}})
	equal(t, "requests", s.requests, 1)
}

func TestExecFailures(t *testing.T) {
	for _, test := range []struct {
		part  string
		kind  agent.Failure
		words string
	}{
		{"crash", agent.Other, "exit status 7"},
		{"crash", agent.Other, `noise KeyError: \x1b[2Jsites`},
		{" ", agent.Other, "no result, and ended with exit status 0"},
		{"Thinking...", agent.Invalid, `"Thinking..."`},
		{`{"type":"log"}`, agent.Invalid, "no call, result or error"},
		{"flood", agent.Invalid, "more than 16 MiB"},
		{`{"type":"result","value":"wrong"}`, agent.Invalid, "that is not it"},
		{`{"type":"error","kind":"Quota","message":"spent"}`, agent.Quota, "spent"},
		{`{"type":"error","kind":"auth"}`, agent.Auth, "no reason"},
		{`{"type":"error","kind":"cap","message":"mine"}`, agent.Other, "mine"},
	} {
		t.Run(test.part, func(t *testing.T) {
			t.Parallel()
			wantFailure(t, actor(t, test.part).Run(t.Context(), newTask(), &session{}), test.kind, test.words)
		})
	}
}

func TestExecCannotHangARun(t *testing.T) {
	t.Parallel()
	task, silent := newTask(), actor(t, "silent")
	task.Prompt = strings.Repeat("more than a pipe holds ", 50_000)
	s := &session{}
	equal(t, "one that never reads or exits", actor(t, "deaf").Run(t.Context(), task, s), nil)
	equal(t, "spent", s.spent, nil)

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if err := silent.Run(ctx, task, s); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past its deadline: got %v", err)
	}
	capped := agent.Errorf(agent.Capped, "spent")
	equal(t, "capped", silent.Run(t.Context(), task, &session{refusal: capped}), error(capped))

	task.FirstToken = 30 * time.Millisecond
	wantFailure(t, silent.Run(t.Context(), task, s), agent.TimedOut, "silent for 30ms")
}

// inFolder makes a working directory that holds the files, all executable.
func inFolder(t *testing.T, files ...string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs executable files without an extension")
	}
	t.Chdir(t.TempDir())
	for _, file := range files {
		write(t, file, "#!/no/such/interpreter\n", 0o755)
	}
}

func write(t *testing.T, file, text string, mode os.FileMode) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), mode)); err != nil {
		t.Fatal(err)
	}
}

func TestExecCommands(t *testing.T) {
	inFolder(t, "agent", "my tools (new)/it's here")
	write(t, "plain.py", "", 0o644)
	t.Setenv("HOME", os.Getenv("PWD"))
	for command, want := range map[string]string{
		`./agent --flag "a b"`:          "",
		`~/agent`:                       "",
		`my tools (new)/it's here`:      "",
		`"my tools (new)/it's here" -v`: "",
		` `:                             "empty",
		`agent`:                         "write ./agent",
		`python9 agent.py`:              "no program python9 on PATH",
		`./nothing`:                     "no file ./nothing",
		`./plain.py`:                    "chmod +x",
		`./agent "a`:                    "unclosed quote",
		`./agent | tee log`:             "no shell",
	} {
		backend, err := exec.New("", command)
		if want == "" && err == nil {
			wantFailure(t, backend.Run(t.Context(), newTask(), &session{}), agent.Other, "the interpreter on its first line")
		} else if want == "" || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got error %v, want %q", command, err, want)
		}
	}
}

func TestExecIdentityFollowsCodeAlone(t *testing.T) {
	files := []string{"python3.13", "env", "uv", "agent", "agent.py", "log"}
	inFolder(t, files...)
	for command, want := range map[string]string{
		"./agent log":                            "agent",
		"./python3.13 -u agent log":              "python3.13 agent",
		"./python3.13 -X dev agent.py --log log": "python3.13 agent.py",
		"./python3.13 -m module log":             "python3.13",
		"./env A=1 ./python3.13 agent log":       "python3.13 env agent",
		"./uv run --with x agent.py log":         "uv agent.py",
	} {
		identity := func() string {
			backend, err := exec.New("", command)
			if err != nil {
				t.Fatal(err)
			}
			return backend.Info().Identity
		}
		var matter []string
		for _, file := range files {
			before := identity()
			if write(t, file, command, 0o755); identity() != before {
				matter = append(matter, file)
			}
		}
		equal(t, command, strings.Join(matter, " "), want)
	}
}
