package tools_test

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"testing"

	"canvass/internal/gittest"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/selectq"
)

type workplace struct {
	*gittest.Repo
	t       *testing.T
	workdir *tools.Workdir
}

func newWorkplace(t *testing.T, files map[string]string) workplace {
	t.Helper()
	git := gittest.New(t)
	git.WriteAll(files)
	repo, err := selectq.Open(git.Dir, selectq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	return workplace{git, t, tools.NewWorkdir(git.Dir, func(ctx context.Context) (*source.Tree, error) {
		snapshot, err := repo.WorkTree(ctx)
		return source.New(snapshot, "", ""), err
	})}
}

func (w workplace) want(permission agent.Permission, request string, failed bool, text string) {
	w.t.Helper()
	tool, args, _ := strings.Cut(request, " ")
	reply, err := w.workdir.Call(w.t.Context(), permission, tool, json.RawMessage(args))
	if err != nil || reply.Failed != failed || !strings.Contains(reply.Text, text) {
		w.t.Errorf("%s gave %+v, %v; want %q", request, reply, err, text)
	}
}

func (w workplace) holds(name, want string) {
	w.t.Helper()
	if got, _ := os.ReadFile(w.Path(name)); string(got) != want {
		w.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestAgentSeesItsOwnEdits(t *testing.T) {
	w := newWorkplace(t, map[string]string{"a.py": "\uFEFFx = 1\r\ny = 1\r\n# caf\xe9\r\n"})
	w.want(agent.Read, `write {"path":"b.py","content":""}`, true, "no tool")
	w.want(agent.Edit, `shell {"command":"true"}`, true, "no tool")
	w.want(agent.Edit, `edit {"path":"a.py","old":"= 1","new":"= 2"}`, true, "2 times")
	w.want(agent.Edit, `edit {"path":"a.py","old":"x = 1\ny","new":"x = 2\nz"}`, false, "Wrote")
	w.holds("a.py", "\uFEFFx = 2\r\nz = 1\r\n# caf\xe9\r\n")
	w.want(agent.Edit, `write {"path":"new/b.py","content":"def fresh(): pass\n"}`, false, "Wrote")
	w.want(agent.Edit, `definition {"name":"fresh"}`, false, "new/b.py")
	w.want(agent.Edit, `write {"path":"new/b.py","delete":true}`, false, "Deleted")
	w.want(agent.Edit, `read {"path":"new/b.py"}`, true, "not a file")
}

func TestWritesStayInTheWorkTree(t *testing.T) {
	w := newWorkplace(t, map[string]string{".gitignore": ".env\n", ".env": "KEY=1\n"})
	w.Symlink(".git", "meta")
	w.Symlink(t.TempDir(), "out")
	w.Write("nested/.git/HEAD", "ref: refs/heads/main\n")
	for _, path := range []string{"../x", "/tmp/x", ".git/hooks/pre-commit", ".GIT/config", "a/../.git/x", "meta/hooks/x", "out/x", "out", ".env", "nested/x", "."} {
		w.want(agent.Edit, `write {"path":"`+path+`","content":"x"}`, true, "")
	}
	w.holds(".env", "KEY=1\n")
}

func TestWritesLeaveIgnoredFilesOutOfReach(t *testing.T) {
	const rules = ".env\nvenv/\n"
	w := newWorkplace(t, map[string]string{".gitignore": rules, ".env": "A=1\n", "app/.env": "B=1\n", "empty.py": ""})
	for _, request := range []string{
		`edit {"path":".gitignore","old":".env","new":""}`, `write {"path":".gitignore","delete":true}`, `write {"path":"app/.gitignore","content":"!.env"}`,
	} {
		w.want(agent.Edit, request, true, "go on ignoring")
	}
	w.holds(".gitignore", rules)
	w.want(agent.Edit, `read {"path":"app/.env"}`, true, "not a file")
	w.want(agent.Edit, `write {"path":"venv/site.py","content":"x"}`, true, "would be ignored")
	w.holds("venv/site.py", "")
	w.want(agent.Edit, `edit {"path":".gitignore","old":"venv/","new":"dist/"}`, false, "Wrote")
	w.want(agent.Edit, `write {"path":"empty.py","content":""}`, false, "Wrote")
	w.want(agent.Edit, `write {"path":"empty.py","delete":true}`, false, "Deleted")
}

func TestWritesCannotUnmaskASecret(t *testing.T) {
	const file = "[db]\npassword = swordfish\n"
	w := newWorkplace(t, map[string]string{"a.ini": file})
	w.want(agent.Edit, `read {"path":"a.ini"}`, false, "password = *********")
	w.want(agent.Edit, `edit {"path":"a.ini","old":"[db]","new":""}`, true, "no longer be masked")
	w.holds("a.ini", file)
}

func TestWritesKeepSecrets(t *testing.T) {
	const key, stars = "AKIA" + "Q7ZP2XKM4RTW9BVN", "AKIA****************"
	w := newWorkplace(t, map[string]string{"a.py": "key = '" + key + "'\nx = 1\n"})
	w.want(agent.Edit, `edit {"path":"a.py","old":"AKIAQ","new":"x"}`, true, "is not in")
	w.want(agent.Edit, `write {"path":"a.py","content":"if x:\n    key = '`+stars+`'\n"}`, false, "Wrote")
	w.holds("a.py", "if x:\n    key = '"+key+"'\n")
	w.want(agent.Edit, `edit {"path":"a.py","old":"key =","new":"other ="}`, true, "masked secret")
	w.want(agent.Edit, `edit {"path":"a.py","old":"'`+stars+`'","new":"env('KEY')"}`, false, "Wrote")
	w.holds("a.py", "if x:\n    key = env('KEY')\n")
}

func TestShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are a POSIX shell's")
	}
	w := newWorkplace(t, nil)
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	t.Setenv("PATH", "")
	w.want(agent.Shell, `shell {"command":"echo [$ANTHROPIC_API_KEY] > made.txt; echo oops >&2; exit 4"}`, false, "oops\n[exit status 4]")
	w.want(agent.Shell, `read {"path":"made.txt"}`, false, "[]")
	w.want(agent.Shell, `shell {"command":"while :; do echo again; done & wait","seconds":1}`, false, "bytes are left out]")
}
