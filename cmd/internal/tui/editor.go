package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/textfile"
	"canvass/runtime/backend/child"
)

// editorCommand opens a file, at a line if that is not 0. No shell runs it, and the
// path is made absolute, so that no name can be taken for an option or a command.
func editorCommand(path string, line int) (*exec.Cmd, error) {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	editor, err := child.Parse("", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), usual))
	if err != nil {
		return nil, fmt.Errorf("set EDITOR to your editor: %w", err)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	program := strings.ToLower(filepath.Base(editor.Words[0]))
	extension := filepath.Ext(program)
	if (extension == ".cmd" || extension == ".bat") && strings.ContainsAny(path, `&|<>^%!"()`) {
		return nil, fmt.Errorf("%s is a batch file, whose shell would read a command into the name %s", program, path)
	}
	place := []string{path}
	if line > 0 {
		switch strings.TrimSuffix(program, extension) {
		case "vi", "vim", "nvim", "gvim", "view", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "joe", "mg", "gedit":
			place = []string{"+" + strconv.Itoa(line), path}
		case "code", "codium", "cursor":
			place = []string{"--goto", path + ":" + strconv.Itoa(line)}
		case "subl", "zed":
			place = []string{path + ":" + strconv.Itoa(line)}
		}
	}
	return exec.Command(editor.Words[0], slices.Concat(editor.Words[1:], place)...), nil
}

// repoFile is the path of a plain file that lies inside the repository, links and all.
func repoFile(root, name string) (string, error) {
	repo, err := os.OpenRoot(root)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	info, err := repo.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is no plain file")
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be opened: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	return filepath.Join(root, name), nil
}

// openInEditor lends the terminal to the editor, and then calls back.
func openInEditor(path string, line int, back func(error) tea.Cmd) tea.Cmd {
	cmd, err := editorCommand(path, line)
	if err != nil {
		return back(err)
	}
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor failed: %w", err)
		}
		return then(func() tea.Cmd { return back(err) })
	})
}

// editText lets the user edit a text, as a file of that name.
func editText(name, text string, saved func(string) tea.Cmd, fail func(error) tea.Cmd) tea.Cmd {
	dir, err := os.MkdirTemp("", "canvass-")
	if err != nil {
		return fail(err)
	}
	path := filepath.Join(dir, name)
	back := func(err error) tea.Cmd {
		edited, unread := textfile.Read(path)
		if unread == nil { // or the error names the file, which has the only copy of the edit
			defer os.RemoveAll(dir)
		}
		if err = cmp.Or(err, unread); err != nil {
			return fail(err)
		}
		return saved(edited)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return back(err)
	}
	return openInEditor(path, 0, back)
}
