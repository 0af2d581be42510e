package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/secret"
	"canvass/selectq"
)

var editSpec = agent.Tool{
	Name:        "edit",
	Description: "Replace a piece of a file. The old text must be there exactly once, unless all is set.",
	Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
		`"old":{"type":"string","description":"As it stands in the file, without line numbers"},"new":{"type":"string"},` +
		`"all":{"type":"boolean","description":"Replace every occurrence"}},"required":["path","old","new"]}`),
}

var writeSpec = agent.Tool{
	Name:        "write",
	Description: "Make a file, or replace all of one. With delete, remove it.",
	Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"},` +
		`"delete":{"type":"boolean"}},"required":["path"]}`),
}

func (d *Workdir) edit(ctx context.Context, args json.RawMessage) (string, error) {
	var input struct {
		Path, Old string
		New       *string
		All       bool
	}
	if json.Unmarshal(args, &input) != nil || input.Old == "" || input.New == nil {
		return "", errors.New(`edit takes {"path", "old", "new"}, all strings; to make a file, use write`)
	}
	return d.change(ctx, input.Path, func(shown *string) (*string, error) {
		if shown == nil {
			return nil, fmt.Errorf("%s does not exist; to make it, use write", input.Path)
		}
		switch count := strings.Count(*shown, input.Old); {
		case count == 0:
			return nil, fmt.Errorf("the old text is not in %s; read it again, and copy the text exactly", input.Path)
		case count > 1 && !input.All:
			return nil, fmt.Errorf("the old text is in %s %d times; give more of it, or set all", input.Path, count)
		}
		return new(strings.ReplaceAll(*shown, input.Old, *input.New)), nil
	})
}

func (d *Workdir) write(ctx context.Context, args json.RawMessage) (string, error) {
	var input struct {
		Path    string
		Content *string
		Delete  bool
	}
	if json.Unmarshal(args, &input) != nil || input.Delete == (input.Content != nil) {
		return "", errors.New(`write takes {"path", "content"} or {"path", "delete": true}`)
	}
	return d.change(ctx, input.Path, func(*string) (*string, error) { return input.Content, nil })
}

// change rewrites one file. The agent works on the text as the other tools show
// it, nil for no file; what they leave out of it is put back.
func (d *Workdir) change(ctx context.Context, name string, rewrite func(shown *string) (*string, error)) (string, error) {
	d.writing.Lock()
	defer d.writing.Unlock()
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	name = path.Clean(filepath.ToSlash(name))
	if err := d.checkWritable(ctx, root, name); err != nil {
		return "", err
	}
	saved, err := root.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	decoded, _ := selectq.Decode(saved)
	if !bytes.Equal(encodeLike(saved, string(decoded)), saved) {
		return "", fmt.Errorf("%s is damaged UTF-16, and cannot be changed without loss", name)
	}
	plain, hadBOM := strings.CutPrefix(string(decoded), "\uFEFF")
	crlf := strings.Contains(plain, "\r\n") && strings.Count(plain, "\r\n") == strings.Count(plain, "\n")
	if crlf {
		plain = strings.ReplaceAll(plain, "\r\n", "\n")
	}
	masked := secret.Mask(plain)
	shown := &masked
	if err != nil {
		shown, saved = nil, nil
	}
	changed, err := rewrite(shown)
	if err != nil {
		return "", err
	} else if changed == nil {
		return "Deleted " + name + ".", d.replace(ctx, root, name, saved, nil)
	}
	text, err := unmask(*changed, masked, plain)
	if err != nil {
		return "", err
	}
	if crlf {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	if hadBOM {
		text = "\uFEFF" + text
	}
	return "Wrote " + name + ".", d.replace(ctx, root, name, saved, encodeLike(saved, text))
}

// encodeLike encodes a file's new text as the file was saved. It never returns nil.
func encodeLike(saved []byte, text string) []byte {
	if selectq.Sniff(saved) == selectq.UTF16 {
		order := unicode.LittleEndian
		if saved[0] == 0xfe {
			order = unicode.BigEndian
		}
		text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // what is ill-formed is replaced
	}
	return append([]byte{}, text...)
}

// replace gives a file new content, nil for no file. It takes back a change that
// fails halfway, as on a full disk, and one that would bring an ignored file into
// the snapshot, or put a new file outside it, where no diff would show it.
func (d *Workdir) replace(ctx context.Context, root *os.Root, name string, old, content []byte) error {
	isRules := strings.EqualFold(path.Base(name), ".gitignore")
	if old != nil && !isRules {
		return putOrRestore(root, name, old, content)
	}
	d.mu.Lock() // No agent takes a snapshot meanwhile.
	defer d.mu.Unlock()
	var before *source.Tree
	var err error
	if isRules {
		if before, err = d.pin(ctx); err != nil {
			return err
		}
	}
	if err := putOrRestore(root, name, old, content); err != nil {
		return err
	}
	after, err := d.pin(ctx)
	switch {
	case err != nil:
	case content != nil && !holds(after, name):
		err = fmt.Errorf("%s would be ignored by git, and cannot be written", name)
	case isRules && slices.ContainsFunc(after.Files(), func(file selectq.File) bool { return file.Path != name && !holds(before, file.Path) }):
		err = fmt.Errorf("%s must go on ignoring the files that it ignores now", name)
	default:
		return nil
	}
	return errors.Join(err, put(root, name, old))
}

func holds(tree *source.Tree, name string) bool {
	_, ok := tree.Lookup(name)
	return ok
}

func putOrRestore(root *os.Root, name string, old, content []byte) error {
	err := put(root, name, content)
	if err != nil {
		_ = put(root, name, old) // it fails too if the file could not be touched at all
	}
	return err
}

func put(root *os.Root, name string, content []byte) error {
	if content == nil {
		return root.Remove(name)
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return root.WriteFile(name, content, 0o666)
}

// checkWritable allows the snapshot's own files, and new ones beside them. It
// follows no symlink and enters no nested repository, so neither a .git nor an
// existing ignored file can be reached by any name.
func (d *Workdir) checkWritable(ctx context.Context, root *os.Root, name string) error {
	parts := strings.Split(name, "/")
	if !filepath.IsLocal(name) || name == "." || slices.ContainsFunc(parts, IsGitName) {
		return fmt.Errorf("%q is outside the work tree; paths start at its root, and .git is not part of it", name)
	}
	for i := range parts {
		prefix := strings.Join(parts[:i+1], "/")
		info, err := root.Lstat(prefix)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := root.Lstat(prefix + "/.git"); err == nil || info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symlink or another repository, and cannot be written through", prefix)
		}
	}
	toolset, err := d.Set(ctx)
	if err != nil {
		return err
	}
	if file, ok := toolset.tree.Lookup(name); !ok || file.Skip != "" {
		return fmt.Errorf("%s is ignored by git, or is no text file, and cannot be changed", name)
	}
	return nil
}

// IsGitName knows the spellings that some file system takes for .git.
func IsGitName(part string) bool {
	part, _, _ = strings.Cut(part, ":")
	part = strings.Map(func(r rune) rune {
		if r >= 0x200c && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, strings.ToLower(strings.TrimRight(part, ". ")))
	return part == ".git" || part == "git~1"
}
