// Package objects reads a repository's refs, commits, trees and blobs. It uses
// go-git, and the git program for whatever go-git cannot read or find.
// Replacement refs and grafts are not followed, and nothing is ever fetched.
package objects

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strconv"
	"strings"

	"canvass/selectq/internal/gitdir"
)

// ID is an object's id as raw bytes: 20 for SHA-1, or 32 for SHA-256.
type ID string

// Hex returns the id as git prints it.
func (id ID) Hex() string { return hex.EncodeToString([]byte(id)) }

// NewBlobHash returns a hash that gives a blob's id once its size bytes are written.
func NewBlobHash(idSize int, size int64) hash.Hash {
	h := sha1.New()
	if idSize == sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// BlobID returns the id that git gives to content.
func BlobID(idSize int, content []byte) ID {
	h := NewBlobHash(idSize, int64(len(content)))
	h.Write(content)
	return ID(h.Sum(nil))
}

// Mode is the type of a tree's entry.
type Mode uint32

// The modes that git writes.
const (
	Folder     Mode = 0o040000
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Gitlink    Mode = 0o160000
)

// Canonical drops the permission bits that old versions of git kept.
func (m Mode) Canonical() Mode {
	switch kind := m & 0o170000; {
	case kind != 0o100000:
		return kind
	case m&0o100 != 0:
		return Executable
	}
	return Regular
}

// The errors of reading an object.
var (
	ErrMissing  = errors.New("it is not in this clone")
	ErrTooLarge = errors.New("it is too large")
)

// maxObjectSize bounds a commit, a tag, a tree or the base of a delta.
const maxObjectSize = 256 << 20

// DB is a repository's objects and refs. It is safe for concurrent use.
type DB struct {
	IDSize int

	repository *gitdir.Repository
	library    *library // nil where go-git does not know the format
	program    program
}

// Open returns the database of a repository. It reads nothing yet.
func Open(r *gitdir.Repository) *DB {
	db := &DB{IDSize: sha1.Size, repository: r, program: program{repository: r}}
	if r.Config["extensions.objectformat"] == "sha256" {
		db.IDSize = sha256.Size
	} else if r.GitDir != "" {
		db.library = newLibrary(r)
	}
	return db
}

// Close releases files and ends the git process, if there is one.
func (db *DB) Close() {
	db.program.close()
	if db.library != nil {
		db.library.close()
	}
}

// ParseID reads a whole id in hexadecimal.
func (db *DB) ParseID(text string) (ID, bool) {
	raw, err := hex.DecodeString(text)
	return ID(raw), err == nil && len(raw) == db.IDSize
}

type object struct {
	kind string
	data []byte
}

func (db *DB) read(id ID, limit int64) (o object, err error) {
	if db.repository.GitDir == "" {
		return o, ErrMissing
	}
	if db.library == nil {
		return db.program.read(id, limit)
	}
	if o, err = db.library.read(id, limit); err == nil || errors.Is(err, ErrTooLarge) {
		return o, err
	}
	if fromGit, gitErr := db.program.read(id, limit); !errors.Is(gitErr, gitdir.ErrNoGit) {
		return fromGit, gitErr
	}
	return o, err
}

func (db *DB) readKind(kind string, id ID, limit int64) ([]byte, error) {
	o, err := db.read(id, limit)
	if err == nil && o.kind != kind {
		err = fmt.Errorf("it is a %s", o.kind)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s %s: %w", kind, id.Hex(), err)
	}
	return o.data, nil
}

// Blob returns a blob's content, or ErrTooLarge if that is over limit bytes.
func (db *DB) Blob(id ID, limit int64) ([]byte, error) { return db.readKind("blob", id, limit) }

// TreeEntry is one name in a tree.
type TreeEntry struct {
	Name string
	Mode Mode
	ID   ID
}

// MaxTreeDepth is how deep folders may nest, as git's core.maxTreeDepth.
const MaxTreeDepth = 4096

// Tree returns a tree's entries. Each is stored as an octal mode, a space, a
// name, a NUL and a raw id.
func (db *DB) Tree(id ID) ([]TreeEntry, error) {
	data, err := db.readKind("tree", id, maxObjectSize)
	if err != nil {
		return nil, err
	}
	return db.parseTree(id, data)
}

func (db *DB) parseTree(id ID, data []byte) (entries []TreeEntry, err error) {
	for rest := string(data); rest != ""; rest = rest[db.IDSize:] {
		var octal, name string
		octal, rest, _ = strings.Cut(rest, " ")
		name, rest, _ = strings.Cut(rest, "\x00")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < db.IDSize {
			return nil, fmt.Errorf("tree %s is corrupt; run `git fsck`", id.Hex())
		}
		if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") || strings.Contains(name, "/") {
			return nil, fmt.Errorf("tree %s holds the name %q, which git refuses to check out", id.Hex(), name)
		}
		entries = append(entries, TreeEntry{name, Mode(mode).Canonical(), ID(rest[:db.IDSize])})
	}
	return entries, nil
}

// Commit is what history needs of a commit.
type Commit struct {
	Tree    ID
	Parents []ID
	Time    int64 // the committer's, in seconds
}

// Commit reads a commit's headers, which are lines of a key and a value up to the first blank one.
func (db *DB) Commit(id ID) (Commit, error) {
	data, err := db.readKind("commit", id, maxObjectSize)
	if err != nil {
		return Commit{}, err
	}
	return db.parseCommit(id, data)
}

// Message reads what follows a commit's headers.
func (db *DB) Message(id ID) (string, error) {
	data, err := db.readKind("commit", id, maxObjectSize)
	_, message, _ := bytes.Cut(data, []byte("\n\n"))
	return string(message), err
}

func (db *DB) parseCommit(id ID, data []byte) (c Commit, err error) {
	headers, _, _ := bytes.Cut(data, []byte("\n\n"))
	lines := strings.Split(string(headers), "\n")
	// As in git, the tree and the parents count only in their places at the top.
	var ok bool
	if c.Tree, ok = db.headerID(lines[0], "tree "); !ok {
		return c, fmt.Errorf("commit %s is corrupt; run `git fsck`", id.Hex())
	}
	for i, line := range lines[1:] {
		if parent, ok := db.headerID(line, "parent "); ok && i == len(c.Parents) {
			c.Parents = append(c.Parents, parent)
		} else if strings.HasPrefix(line, "committer ") {
			seconds, _, _ := strings.Cut(strings.TrimSpace(line[strings.LastIndexByte(line, '>')+1:]), " ")
			c.Time, _ = strconv.ParseInt(seconds, 10, 64) // git, too, takes a bad date for 0
			break
		}
	}
	return c, nil
}

func (db *DB) headerID(line, key string) (ID, bool) {
	value, hasKey := strings.CutPrefix(line, key)
	id, ok := db.ParseID(value)
	return id, ok && hasKey
}
