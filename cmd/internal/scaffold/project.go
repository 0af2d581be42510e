package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"canvass/internal/atomicfile"
)

// Project is a repository's work tree, and its git folder.
type Project struct{ Root, GitDir string }

func (p Project) path(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Has reports whether anything has that name, even a broken symlink.
func (p Project) Has(name string) bool {
	_, err := os.Lstat(p.path(name))
	return err == nil
}

// Mentions reports whether a file holds the text.
func (p Project) Mentions(name, text string) bool {
	data, _ := fs.ReadFile(os.DirFS(p.Root), name) // what cannot be read mentions nothing
	return bytes.Contains(data, []byte(text))
}

// Platform goes by the host of the remote origin, and then by the files that are there.
func (p Project) Platform() Platform {
	settings := config.New()
	data, _ := os.ReadFile(filepath.Join(p.GitDir, "config"))
	_ = config.NewDecoder(bytes.NewReader(data)).Decode(settings) // without it, the files can still tell
	address := strings.ToLower(settings.Section("remote").Subsection("origin").Option("url"))
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	if strings.Contains(host, "gitlab") || !strings.Contains(host, "github") && p.Has(GitLabRoot) {
		return GitLab
	}
	return GitHub
}

// Write adds a file, whole. It replaces different content only if forced, and
// never follows a symlink, which the repository may have pointed anywhere.
func (p Project) Write(name string, content []byte, force bool) error {
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := os.Lstat(p.path(part)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symlink, and nothing is written through one; remove it first", part)
		}
	}
	switch old, err := os.ReadFile(p.path(name)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !force && !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), content):
		return fmt.Errorf("%s is already there; --force replaces it", name)
	}
	return atomicfile.Write(p.path(name), content, 0o644)
}
