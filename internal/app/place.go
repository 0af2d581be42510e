package app

import (
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// place is a file or a folder of a repository, and perhaps a line, as a user types it.
type place struct {
	typed string
	line  int
}

func parsePlace(text string) place {
	if at := strings.LastIndexByte(text, ':'); at > 0 {
		if line, err := strconv.Atoi(text[at+1:]); err == nil {
			return place{text[:at], line}
		}
	}
	return place{typed: text}
}

// repo is a path in the repository that the place, as seen from dir, is meant to be in.
func (p place) repo(dir string) string {
	if _, err := os.Stat(Absolute(dir, p.typed)); err == nil {
		return Absolute(dir, p.typed)
	}
	return dir
}

// in gives the path from a repository's root. One that does not exist from dir is
// taken as reports print it, from the root.
func (p place) in(root, dir string) string {
	if resolved, err := filepath.EvalSymlinks(Absolute(dir, p.typed)); err == nil {
		absolute, _ := filepath.Abs(resolved)
		if absolute, err = filepath.EvalSymlinks(absolute); err == nil {
			if rel, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(rel) {
				return strings.TrimPrefix(path.Clean("/"+filepath.ToSlash(rel)), "/")
			}
		}
	}
	return path.Clean(filepath.ToSlash(p.typed))
}
