package flow

// An input must stay data, so the loader knows where the common shells and
// interpreters find their code.

import (
	"path/filepath"
	"slices"
	"strings"
)

const readAsCode = `would be read by a shell or an interpreter as code; pass it as a further argument, such as a script's "$1"`

// programOf gives "python" for "/usr/bin/python3.12".
func programOf(arg string) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(filepath.Base(arg)), ".exe"), "0123456789.")
}

// codeFlags are the letters of the options that hand a program code, or "" if it is no interpreter.
func codeFlags(arg string) string {
	switch programOf(arg) {
	case "sh", "ash", "bash", "dash", "zsh", "ksh", "fish", "python":
		return "c"
	case "node", "perl", "ruby":
		return "eEp"
	}
	return ""
}

// codeOf finds the argument that holds or names the code of the interpreter at run[at]: its
// first that is no option. It is len(run) if there is none. Inline is whether it is the code itself.
func codeOf(run []string, at int) (index int, inline bool) {
	for index = at + 1; index < len(run); index++ {
		switch arg := run[index]; {
		case strings.HasPrefix(arg, "--"):
			inline = inline || slices.Contains([]string{"--command", "--eval", "--print"}, arg)
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+"):
			return index, inline
		default:
			inline = inline || strings.ContainsAny(arg, codeFlags(run[at]))
			if strings.HasSuffix(arg, "o") || arg == "-W" || arg == "-X" { // the next is its value
				index++
			}
		}
	}
	return len(run), inline
}

// isCode reports whether run[i] is code, or chooses it. A name further along, as in
// `kubectl drain node`, counts as an interpreter only if it is handed code.
func isCode(run []string, i int) bool {
	for at, arg := range run[:i] {
		// These parse their whole command line.
		if name := programOf(arg); slices.Contains([]string{"cmd", "powershell", "pwsh"}, name) || slices.Contains([]string{".bat", ".cmd"}, filepath.Ext(name)) {
			return true
		}
		if code, inline := codeOf(run, at); codeFlags(arg) != "" && i <= code && (at == 0 || inline) {
			return true
		}
	}
	return false
}

// stdinIsCode reports whether a command ends in an interpreter that has been given no code.
func stdinIsCode(run []string) bool {
	for at, arg := range run {
		code, _ := codeOf(run, at)
		if options := run[at+1 : code]; codeFlags(arg) != "" && (code == len(run) || slices.Contains(options, "-") || slices.Contains(options, "-s")) {
			return true
		}
	}
	return false
}
