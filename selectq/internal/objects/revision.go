package objects

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/gitdir"
)

// ErrUnknownRevision is the error for a revision that names no commit of this clone.
var ErrUnknownRevision = errors.New("unknown revision")

// Resolve returns the commit that a revision names. Refs and ids, with ~N and
// ^N after them, are resolved here; git resolves the rest, such as @{upstream}.
func (db *DB) Resolve(rev string) (ID, error) {
	shortage := disk.Watch()
	id, err := db.resolve(rev)
	if err = cmp.Or(shortage(), err); err != nil {
		return "", err
	}
	return id, nil
}

func (db *DB) resolve(rev string) (ID, error) {
	unknown := fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	switch {
	case db.repository.GitDir == "":
		return "", fmt.Errorf("%w: %s is not a git repository", unknown, db.repository.Root)
	case rev == "" || rev[0] == '-' || strings.ContainsAny(rev, "\x00\n"):
		return "", unknown
	}
	storage := db.repository.Config["extensions.refstorage"]
	plain := db.library != nil && (storage == "" || storage == "files") && isPlain(rev)
	if plain {
		if id, ok := db.resolvePlain(rev); ok {
			return id, nil
		}
	}
	out, err := db.repository.Output("rev-parse", "--verify", "--quiet", rev)
	if errors.Is(disk.Note(err), gitdir.ErrNoGit) && !plain {
		return "", fmt.Errorf("%w: it takes the git program to resolve it here, and %w", unknown, err)
	}
	if id, ok := db.ParseID(strings.TrimSpace(out)); ok && err == nil {
		if id, ok = db.peel(id); ok {
			return id, nil
		}
	}
	return "", unknown
}

func withoutPeeling(rev string) string {
	return strings.TrimSuffix(strings.TrimSuffix(rev, "^{commit}"), "^{}")
}

func isPlain(rev string) bool { return !strings.ContainsAny(withoutPeeling(rev), ":{") }

func (db *DB) resolvePlain(rev string) (ID, bool) {
	rev = withoutPeeling(rev)
	end := strings.IndexAny(rev+"~", "~^")
	id, ok := db.lookUp(rev[:end])
	if ok {
		id, ok = db.peel(id)
	}
	for steps := rev[end:]; ok && steps != ""; {
		rest := strings.TrimLeft(steps[1:], "0123456789")
		n := 1
		if digits := steps[1 : len(steps)-len(rest)]; digits != "" {
			n, _ = strconv.Atoi(digits) // an overflow gives the largest int, which no history has
		}
		switch steps[0] {
		case '~':
			for ; ok && n > 0; n-- {
				id, ok = db.parent(id, 1)
			}
		case '^':
			id, ok = db.parent(id, n)
		default:
			ok = false
		}
		steps = rest
	}
	if !ok {
		return "", false
	}
	return db.peel(id) // a shallow clone names parents that it lacks
}

// parent returns a commit's nth parent; the 0th is the commit itself.
func (db *DB) parent(id ID, n int) (ID, bool) {
	commit, err := db.Commit(id)
	if err != nil || n > len(commit.Parents) {
		return "", false
	}
	return append([]ID{id}, commit.Parents...)[n], true
}

// lookUp tries a name in git's order: a whole id, the refs, then a short id.
func (db *DB) lookUp(name string) (ID, bool) {
	if id, ok := db.ParseID(name); ok {
		return id, true
	}
	if name == "@" {
		name = "HEAD"
	}
	if name == "" || strings.Contains(name, "..") || strings.Contains(name, `\`) {
		return "", false
	}
	candidates := []string{name, "refs/" + name, "refs/tags/" + name, "refs/heads/" + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"}
	if !strings.HasPrefix(name, "refs/") && !strings.HasSuffix(name, "HEAD") {
		candidates = candidates[1:] // files such as .git/config are no refs
	}
	for _, candidate := range candidates {
		if id, ok := db.library.ref(candidate); ok {
			return id, true
		}
	}
	const minShortID = 4
	wholeBytes, err := hex.DecodeString(name[:len(name)&^1])
	if err != nil || len(name) < minShortID {
		return "", false
	}
	id, err := db.library.expand(strings.ToLower(name), wholeBytes)
	return id, err == nil
}

// peel follows tags to a commit.
func (db *DB) peel(id ID) (ID, bool) {
	const maxTags = 64
	for range maxTags {
		o, err := db.read(id, maxObjectSize)
		if err != nil || o.kind != "tag" {
			return id, err == nil && o.kind == "commit"
		}
		first, _, _ := strings.Cut(string(o.data), "\n")
		var ok bool
		if id, ok = db.headerID(first, "object "); !ok {
			break
		}
	}
	return "", false
}

// Head returns the id that HEAD names, if possible without reading an object.
func (db *DB) Head() (ID, error) {
	if db.library != nil {
		if id, ok := db.library.ref("HEAD"); ok {
			return id, nil
		}
	}
	return db.Resolve("HEAD")
}
