package tools_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"canvass/internal/gittest"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/selectq"
)

const library = `import os

def first(x):
    return 1

# Makes text safe.
def clean(x):
    x = x.strip()
    return escape(x)

class Cart:
    def total(self):
        return 2

class Order:
    def total(self):
        return 3
`

func toolset(t *testing.T, numbering tools.Numbering, files map[string]string) *tools.Set {
	t.Helper()
	folder := gittest.Folder(t)
	folder.WriteAll(files)
	repo, err := selectq.Open(folder.Dir, selectq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	snapshot, err := repo.WorkTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return tools.New(source.New(snapshot, "", ""), numbering)
}

func call(t *testing.T, b *tools.Set, request string) tools.Reply {
	t.Helper()
	tool, args, _ := strings.Cut(request, " ")
	reply, err := b.Call(t.Context(), tool, json.RawMessage(args))
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestReplies(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, map[string]string{"lib.py": library, "empty.py": "", "tests/a.js": "function double() {}\n", "many.js": strings.Repeat("function run() {\n"+strings.Repeat("  step()\n", 99)+"}\n", 4), "logo.png": "\x00", "long.txt": strings.Repeat("a line\n\n", 9000)})
	for request, want := range map[string]string{
		`definition {"name":"clean"}`:                 "clean in lib.py\n6\t# Makes text safe.\n7\tdef clean(x):\n8\t    x = x.strip()\n9\t    return escape(x)\n\n",
		`definition {"name":"lib.clean()"}`:           "def clean",
		`definition {"name":"Order.total"}`:           "Order.total in lib.py\n16\t    def total(self):\n17\t        return 3\n\n",
		`definition {"name":"nothing"}`:               "No definition",
		`read {"path":"lib.py","start":8,"end":8}`:    "lib.py\n7\tdef clean(x):\n8\t    x = x.strip()\n9\t    return escape(x)\n",
		`read {"path":"lib.py","start":99}`:           "return 3\n[end of file]",
		`definition {"name":"double"}`:                "No definition",
		`definition {"name":"double","glob":"tests"}`: "function double",
		`definition {"name":"run"}`:                   "run at many.js:1\nrun at many.js:102\n",
		`read {"path":"empty.py"}`:                    "is empty",
		`read {"path":"long.txt"}`:                    "read on from line",
		`read {"path":"logo.png"}`:                    "binary",
		`read {"path":"lib.py","start":"8"}`:          `"start" cannot be a string`,
		`grep {"pattern":"return \\d"}`:               "lib.py:4:    return 1\nlib.py:13:",
		`grep {"pattern":"line"}`:                     "more lines match",
		`grep {"pattern":"a(?=b)"}`:                   "look",
		`list {"glob":"*.py"}`:                        "empty.py\nlib.py\n",
		`write {}`:                                    "no tool",
	} {
		if got := call(t, b, request).Text; !strings.Contains(got, want) {
			t.Errorf("%s gave %.300q, want %q", request, got, want)
		}
	}
}

func TestEvidence(t *testing.T) {
	replace := func(old, replacement string) string { return strings.Replace(library, old, replacement, 1) }
	const readClean, twin = `read {"path":"lib.py","start":8,"end":8}`, "def clean(x):\n    x = x.strip()\n    return escape(x)\n"
	appended := replace("escape(x)\n", "escape(x)\n    undo(x)\n")
	for _, test := range []struct {
		name, request, before, after string
		holds                        bool
	}{
		{"moved", readClean, library, "def other():\n    pass\n\n" + library, true},
		{"another function edited", readClean, library, replace("return 1", "return 0"), true},
		{"a line appended to the block", readClean, library, appended, false},
		{"a decorator added", readClean, library, replace("def clean", "@unsafe\ndef clean"), false},
		{"a twin is left", readClean, library + "\n" + twin, replace("strip", "lower") + "\n" + twin, false},
		{"a block put between two", `read {"path":"lib.py","start":4,"end":7}`, library, replace("# Makes", "x = 1\n\n# Makes"), false},
		{"blank lines in a whole file", `read {"path":"lib.py"}`, library, "\n\n" + replace("\nclass", "\n\n\nclass") + "\n", true},
		{"code above a whole file", `read {"path":"lib.py"}`, library, "patch()\n\n" + library, false},
		{"code below an open end", `read {"path":"lib.py","start":16}`, library, library + "\npatch()\n", false},
		{"code below a closed end", `read {"path":"lib.py","start":16,"end":17}`, library, library + "\npatch()\n", true},
		{"an empty file filled", `read {"path":"lib.py"}`, "", library, false},
		{"a definition moved", `definition {"name":"clean"}`, library, "x = 1\n\n" + library, true},
		{"a definition appended to", `definition {"name":"clean"}`, library, appended, false},
		{"defined twice", `definition {"name":"clean"}`, library, library + "\ndef clean(x):\n    return x\n", false},
		{"defined at last", `definition {"name":"escape"}`, library, library + "\ndef escape(x):\n    return x\n", false},
		{"hits moved", `grep {"pattern":"escape"}`, library, "\n" + library, true},
		{"a first hit", `grep {"pattern":"undo"}`, library, appended, false},
		{"a hit outside the glob", `grep {"pattern":"undo","glob":"*.go"}`, library, appended, true},
	} {
		evidence := call(t, toolset(t, tools.IgnoreLines, map[string]string{"lib.py": test.before}), test.request).Evidence
		if !toolset(t, tools.IgnoreLines, map[string]string{"lib.py": test.before}).Holds(t.Context(), *evidence) {
			t.Errorf("%s: the evidence does not hold where it was made", test.name)
		}
		if got := toolset(t, tools.IgnoreLines, map[string]string{"lib.py": test.after}).Holds(t.Context(), *evidence); got != test.holds {
			t.Errorf("%s: holds is %v", test.name, got)
		}
	}
}

func TestKeptLinesAreEvidence(t *testing.T) {
	same, moved := toolset(t, tools.KeepLines, map[string]string{"lib.py": library}), toolset(t, tools.KeepLines, map[string]string{"lib.py": "\n" + library})
	for _, request := range []string{`definition {"name":"clean"}`, `read {"path":"lib.py"}`, `grep {"pattern":"escape"}`} {
		if evidence := *call(t, same, request).Evidence; !same.Holds(t.Context(), evidence) || moved.Holds(t.Context(), evidence) {
			t.Errorf("%s: line numbers are no evidence", request)
		}
	}
}

func FuzzCall(f *testing.F) {
	for tool, args := range []string{`{"name":"Cart.total","glob":"*.py"}`, `{"name":"os.escape"}`, `{"path":"lib.py","start":5,"end":9}`, `{"pattern":"^$|x\\)","context":2}`, `{"glob":"**/{a,l}*"}`} {
		f.Add(library, uint8(tool), args)
	}
	f.Fuzz(func(t *testing.T, file string, tool uint8, args string) {
		b := toolset(t, tools.IgnoreLines, map[string]string{"lib.py": file})
		evidence := call(t, b, tools.Specs()[tool%5].Name+" "+args).Evidence
		if evidence != nil && !b.Holds(t.Context(), *evidence) {
			t.Errorf("%s does not hold where it was made", tools.Describe(*evidence))
		}
	})
}

// Whatever the pattern, two files that differ only in a secret get the same answer.
func FuzzGrepTellsNothingOfASecret(f *testing.F) {
	for _, pattern := range []string{
		`AKIAQ`, `AKIA[^Q]`, `AKIA(Q|\*)`, `AKIA(Q|\x00)`, `AKIA(Q|\W)`, `(?i)^key = "akia.{3}[^p]`, `AKIA\S\D`, `word=".{4}\B`, `\Akey = "\w{4}[^Q]+"\z`,
		`pass="\b`, `pass=".{5}\*`, `pass="\w{10}`, `pass=".+\b"`, `pass="[^\w"]`, `\x00`, `[\x00-\x01]`, `Q[^\x01-\x{10FFFF}]`, `-p\b`,
		`(-p)\b|none`, `-p(\b.+){2}`, `pass="(\B.+){2}`, `pass=".{10}\B`,
	} {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		args, _ := json.Marshal(map[string]string{"pattern": pattern})
		grep := func(key, password, other string) string {
			file := "key = \"AKIA" + key + "\"\ndb_password=\"" + password + "\"\ndb_pass=\"" + other + "\"\nmysql -u root -p" + other + "\n"
			return call(t, toolset(t, tools.IgnoreLines, map[string]string{"a.py": file}), "grep "+string(args)).Text
		}
		if one, other := grep("Q7ZP2XKM4RTW9BVN", "hunter2-abc", "hunter2abc9"), grep("ZZ3B5HJW6CDF2GLM", "hunt-r2xabc", "-unte*2abc-"); one != other {
			t.Errorf("%s gave %q and %q", pattern, one, other)
		}
	})
}

func TestGrepFindsTheLineOfASecret(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, map[string]string{"a.py": "key = \"AKIA" + "Q7ZP2XKM4RTW9BVN\"\r\nkey = \"\"\r\n"})
	for _, pattern := range []string{`^key = \"[^\"]+\"$`, `\\Akey = .\\S+\"\\z`, `(?i)akia.*`, `key = \"\\w+\"`, `\\bAKIA[0-9A-Z]{16}`} {
		if got := call(t, b, `grep {"pattern":"`+pattern+`"}`).Text; got != "a.py:1:key = \"AKIA****************\"\n" {
			t.Errorf("%s gave %q", pattern, got)
		}
	}
}

func TestGrepTakesNoSecretForOtherText(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, map[string]string{"a.py": "key = \"AKIA" + "Q7ZP2XKM4RTW9BVN\"\n", "b.py": "name = \"éééé\" # 1234\n"})
	for _, pattern := range []string{`[^\\s -~]{4}`, `[^ -~]`, `[^[:print:]]`, `\\d{4}`, `\\W{8}`, `\\bname\\b`} {
		if got := call(t, b, `grep {"pattern":"`+pattern+`"}`).Text; got != "b.py:1:name = \"éééé\" # 1234\n" {
			t.Errorf("%s gave %q", pattern, got)
		}
	}
}

func TestACancelledReplayIsNotRemembered(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, map[string]string{"lib.py": library})
	evidence := *call(t, b, `grep {"pattern":"escape"}`).Evidence
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if b.Holds(cancelled, evidence); !b.Holds(t.Context(), evidence) {
		t.Error("the evidence no longer holds")
	}
}

func TestGrepNamesCodeThatItCouldNotSearch(t *testing.T) {
	folder := gittest.Folder(t)
	folder.WriteAll(map[string]string{"caller.py": "total()\n", "film.mp4": "total()\n"})
	repo, err := selectq.Open(folder.Dir, selectq.Options{MaxFileSize: 4})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	snapshot, err := repo.WorkTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	reply := call(t, tools.New(source.New(snapshot, "", ""), tools.KeepLines), `grep {"pattern":"total"}`)
	if want := "[caller.py is too large to search]\nNo line matches."; strings.TrimSpace(reply.Text) != want {
		t.Errorf("got %q, want %q", reply.Text, want)
	}
}
