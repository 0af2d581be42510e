package cache

// A document is what travels with the cache and is no agent's result, such as the
// history of findings. It lies at v1/KIND/STEM-CONTENT, so like an entry it never
// changes, and two caches merge by copying. Pruning and clearing leave documents alone.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/atomicfile"
)

// Documents are those of one kind, here and in the remote. It is safe for concurrent use.
type Documents struct {
	Names []string // sorted

	store  *Store
	kind   string
	shared map[string]bool // nil if no remote has answered
}

// DocumentFolder is where this machine keeps the documents of a kind.
func (s *Store) DocumentFolder(kind string) string {
	return (&Documents{store: s, kind: kind}).path("")
}

// Documents lists the documents of a kind whose names start with prefix.
func (s *Store) Documents(kind, prefix string) *Documents {
	d := &Documents{store: s, kind: kind}
	files, _ := os.ReadDir(d.path("")) // there may be none yet
	for _, file := range files {
		d.Names = append(d.Names, file.Name())
	}
	if s.mirror != nil {
		s.mirror.try(func(ctx context.Context) error { return d.listRemote(ctx, prefix) })
	}
	d.Names = slices.DeleteFunc(d.Names, func(name string) bool { return !strings.HasPrefix(name, prefix) || !isDocumentName(name) })
	slices.Sort(d.Names)
	d.Names = slices.Compact(d.Names)
	return d
}

func (d *Documents) listRemote(ctx context.Context, prefix string) error {
	files, err := d.store.mirror.remote.List(ctx, d.remoteName(prefix))
	if err != nil {
		return err
	}
	d.shared = map[string]bool{}
	for _, file := range files {
		name := path.Base(file.Name)
		d.Names, d.shared[name] = append(d.Names, name), file.Size > 0
	}
	return nil
}

// Open opens a document, and first copies it to whichever side lacks it. Only a copy
// is checked against its name, so that a reader may take just a part of the file.
func (d *Documents) Open(name string) (*os.File, error) {
	_, err := os.Stat(d.path(name))
	switch {
	case err != nil && d.shared[name]:
		var data []byte
		if d.store.mirror.try(func(ctx context.Context) (err error) {
			data, err = d.store.mirror.remote.Get(ctx, d.remoteName(name))
			return err
		}) && isNameOf(name, data) {
			_ = atomicfile.Write(d.path(name), data, 0o600) // or opening it fails
		}
	case err == nil && d.shared != nil && !d.shared[name]:
		if data, _ := os.ReadFile(d.path(name)); isNameOf(name, data) {
			d.store.mirror.put(d.remoteName(name), data)
		}
	}
	return os.Open(d.path(name))
}

// Put stores a document. Its stem is made of hexadecimal digits and hyphens.
func (d *Documents) Put(stem string, data []byte) error {
	name := fmt.Sprintf("%s-%x", stem, sha256.Sum256(data))
	if d.store.mirror != nil {
		d.store.mirror.put(d.remoteName(name), data)
	}
	return atomicfile.Write(d.path(name), data, 0o600)
}

// Remove takes a document out of the local folder, if it is there.
func (d *Documents) Remove(name string) { _ = os.Remove(d.path(name)) }

func (d *Documents) path(name string) string { return filepath.Join(d.store.dir, d.kind, name) }

func (d *Documents) remoteName(name string) string {
	return fmt.Sprintf("v%d/%s/%s", Version, d.kind, name)
}

func isNameOf(name string, data []byte) bool {
	return strings.HasSuffix(name, fmt.Sprintf("-%x", sha256.Sum256(data)))
}

func isDocumentName(name string) bool {
	return len(name) > 2*sha256.Size && strings.Trim(name, "0123456789abcdef-") == ""
}
