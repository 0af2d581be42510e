package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"canvass/internal/atomicfile"
)

// keyDigits is how much of a key's digest starts the names of its files.
const keyDigits = 16

// Store is a cache folder. It is safe for use by many goroutines and processes.
type Store struct {
	dir    string
	mirror *mirror // nil if there is no remote
}

// Open returns the cache in dir, which need not exist yet.
func Open(dir string) *Store {
	return &Store{dir: filepath.Join(dir, fmt.Sprintf("v%d", Version))}
}

// CheckWritable fails if a result could not be stored, so that a run can find
// that out before it has paid for one.
func (s *Store) CheckWritable() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(s.dir, atomicfile.TempPattern)
	if err != nil {
		return err
	}
	defer os.Remove(probe.Name())
	return probe.Close()
}

// Put stores an entry. It is there, whole, for every process once Put returns.
func (s *Store) Put(entry Entry) error {
	entry.Version = Version
	data, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	name := fileName(entry.Key, data)
	err = atomicfile.Write(filepath.Join(s.folder(entry.Key.Subject), name), data, 0o600)
	if s.mirror != nil {
		s.mirror.send(entry.Key.Subject, name, data)
	}
	return err
}

// PutNew stores those of the entries whose key has none yet, and counts the rest as
// used. It lists each subject's folder once, however many of them it has.
func (s *Store) PutNew(entries []Entry) error {
	wanted := map[Digest]map[string]bool{}
	for _, entry := range entries {
		if wanted[entry.Key.Subject] == nil {
			wanted[entry.Key.Subject] = map[string]bool{}
		}
		wanted[entry.Key.Subject][keyPrefix(entry.Key)] = true
	}
	held := map[Key]bool{}
	for subject, prefixes := range wanted {
		for _, entry := range s.read(subject, prefixes) {
			held[entry.Key] = true
		}
	}
	var failure error
	for _, entry := range entries {
		if !held[entry.Key] {
			held[entry.Key], failure = true, cmp.Or(failure, s.Put(entry))
		}
	}
	return failure
}

// Get returns the entries of a key, oldest first. What cannot be read is a miss.
func (s *Store) Get(key Key) []Entry {
	return slices.DeleteFunc(s.read(key.Subject, map[string]bool{keyPrefix(key): true}), func(entry Entry) bool { return entry.Key != key })
}

// About returns every entry for a subject, whatever its question and agent.
func (s *Store) About(subject Digest) []Entry {
	return s.read(subject, nil)
}

// read returns a subject's entries whose names have one of the prefixes, or all for nil.
func (s *Store) read(subject Digest, prefixes map[string]bool) []Entry {
	folder := s.folder(subject)
	if s.mirror != nil {
		s.mirror.sync(subject, folder)
	}
	files, _ := os.ReadDir(folder) // most often there is no such folder
	var entries []Entry
	for _, file := range files {
		prefix := file.Name()[:strings.IndexByte(file.Name(), '-')+1]
		if prefixes != nil && !prefixes[prefix] || !file.Type().IsRegular() {
			continue
		}
		path := filepath.Join(folder, file.Name())
		data, err := os.ReadFile(path)
		entry, intact := decode(file.Name(), data)
		if err != nil || !intact {
			continue
		}
		if prefixes != nil {
			markUsed(path, file)
		}
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Origin.Time.Compare(b.Origin.Time) })
	return entries
}

// decode reads an entry, if the file is what its name says.
func decode(name string, data []byte) (entry Entry, intact bool) {
	intact = json.Unmarshal(data, &entry) == nil && entry.Version == Version && name == fileName(entry.Key, data)
	return entry, intact
}

// markUsed keeps an entry from being pruned. A day's precision spares most writes.
func markUsed(path string, file fs.DirEntry) {
	if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
		now := time.Now()
		_ = os.Chtimes(path, now, now) // a read-only cache is still a cache
	}
}

func (s *Store) folder(subject Digest) string {
	name := subject.String()
	return filepath.Join(s.dir, name[:2], name)
}

func keyPrefix(key Key) string {
	return Sum(key.Subject.String(), key.Question.String(), key.Agent.String()).String()[:keyDigits] + "-"
}

func fileName(key Key, content []byte) string {
	return fmt.Sprintf("%s%x.json", keyPrefix(key), sha256.Sum256(content))
}

// isFileName reports whether [fileName] could have made the name.
func isFileName(name string) bool {
	digests, ok := strings.CutSuffix(name, ".json")
	key, content, _ := strings.Cut(digests, "-")
	return ok && len(key) == keyDigits && len(content) == 2*sha256.Size && strings.Trim(key+content, "0123456789abcdef") == ""
}
