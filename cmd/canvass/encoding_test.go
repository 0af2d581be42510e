package main

import (
	"encoding/binary"
	"testing"
	"unicode/utf16"

	ct "canvass/cmd/internal/canvasstest"
)

// wide is text as Windows PowerShell saves it.
func wide(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+text)))
	return string(data)
}

func TestAUsersFileIsReadAsSavedOrRefused(t *testing.T) {
	t.Parallel()
	const meta = "export const meta = {name: 'echo', description: 'Echo'}\n"
	w := ct.NewWorld(t, map[string]string{
		scanFile: ct.EvalScan, "café.py": bug,
		"echo.js": meta + "return args", "typed.js": meta + "return agent('Hi', {agentType: args})",

		"wide.json": wide("\"café\"\r\n"), "latin.json": "\"caf\xe9\"",
		"wide.csv": wide("path,line\r\ncafé.py,2\r\n"), "latin.csv": "path,line\ncaf\xe9.py,2\n",
		"wide.txt": wide("return eval\r\n"),

		".canvass/agents/wide.md": wide("---\r\nname: wide\r\n---\r\nSay café."), ".canvass/agents/a.md": "---\nname: latin\n---\nSay caf\xe9.",
	})
	wantValue(t, w.Run("run", "echo.js", "--args", "@wide.json").Want(0), `"café"`)
	w.Run("run", "echo.js", "--args", "@latin.json").Want(2, "latin.json:1: this text is in another encoding")
	w.Run("eval", "wide.csv", "--dry-run").Want(0, "100")
	w.Run("eval", "latin.csv", "--dry-run").Want(2, "latin.csv:2: the path", "is in another encoding")
	w.Run("select", "grep", "-f", "wide.txt").Want(0, "café.py:2:")
	w.Run("run", "typed.js", "--demo", "--args", `"wide"`).Want(0)
	w.Run("run", "typed.js", "--demo", "--args", `"latin"`).Want(1, "a.md:4: this text is in another encoding")
	w.Stdin = "caf\xe9"
	w.Run("work", "submit", "run.1").Want(2, "standard input:1: this text is in another encoding")
}
