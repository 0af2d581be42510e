// Package source shows a snapshot the way that agents and reports may see it:
// as clean text, with secrets masked, cut into blocks.
package source

import (
	"bytes"
	"context"
	"path"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"canvass/cache"
	"canvass/internal/memo"
	"canvass/secret"
	"canvass/selectq"
	"canvass/shard/outline"
)

// keptBytes bounds the text that a [Tree] holds on to.
const keptBytes = 16 << 20

// MaxFileSize is the limit for a repository whose snapshots become trees. A text
// is held several times over, to be cleaned, masked, outlined and compared.
const MaxFileSize = 16 << 20

// Tree reads one snapshot. It is safe for concurrent use.
type Tree struct {
	*selectq.Snapshot

	// Live is the work tree that the snapshot was taken from or, for a commit,
	// that stood beside it. It is nil if nobody can look there.
	Live *Live

	digest   func() [32]byte
	names    func() (*nameIndex, error)
	modules  func() (*modules, error)
	imports  sync.Map // a path to its []Import
	nameMemo func() *memo.Table[[]uint32]
	harmless sync.Map // a path to whether it holds no secret

	mu    sync.Mutex
	docs  map[string]func() (*Doc, error)
	bytes int
}

// New returns the tree of a snapshot. The names that files define are kept by
// blob id in the file store of memoDir, which may be "".
func New(snapshot *selectq.Snapshot, memoDir, store string) *Tree {
	t := &Tree{Snapshot: snapshot, digest: sync.OnceValue(snapshot.Digest), docs: map[string]func() (*Doc, error){}}
	t.modules = sync.OnceValues(t.indexModules)
	t.nameMemo = sync.OnceValue(func() *memo.Table[[]uint32] { return memo.Open[[]uint32](memoDir, "names of "+store, "") })
	// The index serves every agent, so no one agent's deadline may end it.
	t.names = sync.OnceValues(func() (*nameIndex, error) { return t.indexNames(context.Background(), t.Files()) })
	return t
}

// Digest is the snapshot's, worked out once.
func (t *Tree) Digest() cache.Digest { return t.digest() }

// Doc reads a file, and keeps it for a while. A binary file, or a report, is a [*selectq.SkipError].
func (t *Tree) Doc(path string) (*Doc, error) {
	t.mu.Lock()
	load, ok := t.docs[path]
	if !ok {
		file, _ := t.Lookup(path)
		if t.bytes += max(int(file.Size), 8<<10); t.bytes > keptBytes {
			t.docs, t.bytes = map[string]func() (*Doc, error){}, 0
		}
		load = sync.OnceValues(func() (*Doc, error) { return t.Load(path) })
		t.docs[path] = load
	}
	t.mu.Unlock()
	return load()
}

// Load is [Tree.Doc] for a file that is needed only once.
func (t *Tree) Load(path string) (*Doc, error) {
	text, err := t.Unmasked(path)
	if err != nil {
		return nil, err
	}
	return &Doc{Path: path, Unmasked: text, Outline: outline.ParseMasked(path, secret.Mask(text), text)}, nil
}

// holdsNoSecret reports whether a file can be read and has nothing to mask, for
// less than it costs to load it.
func (t *Tree) holdsNoSecret(path string) bool {
	if known, ok := t.harmless.Load(path); ok {
		return known.(bool)
	}
	text, err := t.Unmasked(path)
	harmless := err == nil && secret.Mask(text) == text
	t.harmless.Store(path, harmless)
	return harmless
}

// Unmasked is the clean text of a file with its secrets, which no agent may see.
func (t *Tree) Unmasked(path string) (string, error) {
	saved, err := t.Read(path)
	if err != nil {
		return "", err
	}
	content, reason := selectq.Decode(saved)
	if reason == "" && runsUndecoded(path, saved, content) {
		reason = selectq.UTF16
	}
	if reason != "" {
		return "", &selectq.SkipError{Path: path, Reason: reason}
	}
	text := clean(unsafe.String(unsafe.SliceData(content), len(content))) // nothing writes to content
	if isReport(path, text) {
		return "", &selectq.SkipError{Path: path, Reason: OwnReport}
	}
	return text, nil
}

// runsUndecoded reports whether decoding UTF-16 may have hidden a program. A shell and
// PHP run a file's bytes whatever its mark, and two bytes of code decode to one wide character.
func runsUndecoded(name string, saved, decoded []byte) bool {
	if selectq.Sniff(saved) != selectq.UTF16 {
		return false
	}
	language := outline.Detect(name, "").Name
	return (language == "php" || language == "shell" || path.Ext(name) == "") && bytes.ContainsFunc(decoded, func(r rune) bool { return r > 0xff })
}

// Clean makes a file's bytes the same text however an editor saved them.
func Clean(content []byte) string {
	text, _ := selectq.Decode(content)
	return clean(string(text))
}

func clean(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	if utf8.ValidString(text) { // many times as quick as ToValidUTF8 is to find that out
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Excerpt cuts a long line down to about width bytes around the offset at.
func Excerpt(line string, at, width int) string {
	if len(line) <= width {
		return line
	}
	start := max(0, min(at-width/4, len(line)-width))
	excerpt := strings.ToValidUTF8(line[start:start+width], "")
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if start+width < len(line) {
		excerpt += "…"
	}
	return excerpt
}
