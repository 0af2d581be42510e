package child

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// Command is a command line that a user gave.
type Command struct {
	// Words has the absolute paths of the program and its scripts, so that it can
	// be started anywhere.
	Words []string

	// Identity changes with the command, and with the content of those files.
	Identity string
}

// Parse finds a command's program. The command is split into words as a shell
// would split it, but no shell runs it. Its relative paths start in dir or, with
// none, in this process's folder.
func Parse(dir, command string) (Command, error) {
	command = strings.TrimSpace(command)
	words, err := wordsOf(dir, command)
	if err != nil {
		return Command{}, err
	}
	for _, i := range code(dir, words) {
		sum, err := digest(from(dir, words[i]))
		if err == nil {
			words[i], err = filepath.Abs(from(dir, words[i]))
		}
		if err != nil {
			return Command{}, err
		}
		command += " " + sum
	}
	return Command{Words: words, Identity: command}, nil
}

// wordsOf returns a command's words, with the program's absolute path first.
func wordsOf(dir, command string) ([]string, error) {
	words, err := split(command)
	if err == nil {
		if words[0], err = locate(dir, words[0]); err == nil {
			return words, nil
		}
	}
	// The user's shell has already taken the quotes off a path with spaces. This
	// reading comes second, or a file named like the command could stand in for it.
	if program, err := locate(dir, command); err == nil {
		return []string{program}, nil
	}
	return nil, err
}

func split(command string) ([]string, error) {
	parser := shellwords.NewParser()
	if filepath.Separator == '\\' { // On Windows a backslash escapes nothing.
		command = strings.ReplaceAll(command, `\`, `\\`)
	}
	words, err := parser.Parse(command)
	switch {
	case err != nil:
		return nil, errors.New("the command has an unclosed quote, or a parenthesis outside quotes")
	case parser.Position >= 0:
		return nil, errors.New("no shell runs the command, so it can have no pipe, redirection or second command; put those in a script")
	case len(words) == 0:
		return nil, errors.New("the command is empty; name a program after the colon")
	}
	// After "exec:" the user's shell leaves a tilde as it is.
	if home, err := os.UserHomeDir(); err == nil {
		for i, word := range words {
			if rest, ok := strings.CutPrefix(word, "~/"); ok {
				words[i] = filepath.Join(home, rest)
			}
		}
	}
	return words, nil
}

// locate finds a program as a shell would.
func locate(dir, name string) (string, error) {
	path := name
	if filepath.Base(name) != name {
		path = from(dir, name)
	}
	path, err := exec.LookPath(path)
	switch {
	case err == nil:
		return filepath.Abs(path)
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%s is not executable; run chmod +x on it, or put its interpreter first", name)
	case filepath.Base(name) == name && isFile(from(dir, name)):
		return "", fmt.Errorf("there is no program %s on PATH; for the file here, write ./%[1]s", name)
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("there is no program %s on PATH", name)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no file %s; quote a path that has spaces", name)
	}
	return "", err
}

// code returns which words are the files that decide what a command does: its program and its
// scripts. Other files among the arguments are left out, since a log that the
// agent writes would give it a new identity on every run.
func code(dir string, words []string) []int {
	interpreters := strings.Fields("sh bash dash zsh ksh fish pwsh python pypy node nodejs deno bun tsx ruby perl php lua env")
	extensions := strings.Fields(".sh .bash .ps1 .py .pyz .js .mjs .cjs .ts .mts .rb .pl .php .lua .go .java .jar .dll .exs .r .jl .awk")

	files := []int{0}
	wantsScript := false
	for i, word := range words {
		if strings.HasPrefix(word, "-") || word == "run" {
			continue
		}
		if i > 0 && (wantsScript || slices.Contains(extensions, strings.ToLower(filepath.Ext(word)))) && isFile(from(dir, word)) {
			files = append(files, i)
		}
		name := strings.TrimRight(strings.TrimSuffix(filepath.Base(word), ".exe"), "0123456789.") // python3.13.exe
		wantsScript = slices.Contains(interpreters, name) || wantsScript && strings.Contains(word, "=")
	}
	return files
}

func from(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}
