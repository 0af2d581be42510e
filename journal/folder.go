package journal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"canvass/internal/atomicfile"
)

const (
	journalFile = "journal.jsonl"
	textsFile   = "texts"
	summaryFile = "summary.json"
	lockFile    = "lock"

	interruptedFile = "interrupted.json"
)

// Folder is the path of one run's folder.
type Folder string

// ID is the run's id.
func (f Folder) ID() string { return filepath.Base(string(f)) }

// Path is the path of a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Save stores a value as a JSON file of the run.
func (f Folder) Save(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.Path(name), append(data, '\n'), 0o600)
}

// Load reads what [Folder.Save] stored.
func (f Folder) Load(name string, into any) error {
	data, err := os.ReadFile(f.Path(name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", f.Path(name), err)
	}
	return nil
}

// Read returns a text that an event points to, if it is still what was written.
func (f Folder) Read(text Text) (string, error) {
	if text.Length == 0 {
		return "", nil
	}
	file, err := os.Open(f.Path(textsFile))
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, text.At, int64(text.Length)))
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) != text.SHA256 {
		err = errors.New("a prompt or an answer that it points to was changed")
	}
	return string(data), err
}

// alive reports whether a process holds the run's lock.
func (f Folder) alive() bool {
	lock := flock.New(f.Path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Delete removes a run that no process is at work on.
func (f Folder) Delete() error {
	if f.alive() {
		return fmt.Errorf("run %s is still running; stop it first", f.ID())
	}
	return os.RemoveAll(string(f))
}

func (f Folder) storedSummary() (Summary, error) {
	var summary Summary
	err := f.Load(summaryFile, &summary)
	return summary, err
}

// Summary is the run at a glance. A live run's may be a moment old.
func (f Folder) Summary() (Summary, error) {
	summary, err := f.storedSummary()
	if err == nil && summary.Version <= Version && (!summary.Status.Live() || f.alive()) {
		return summary, nil
	}
	return f.foldedSummary()
}

// foldedSummary reads the journal. That of an interrupted run is read only once,
// since what it comes to is kept for as long as the journal does not grow.
func (f Folder) foldedSummary() (Summary, error) {
	var kept struct {
		Bytes   int64
		Summary Summary
	}
	info, statErr := os.Stat(f.Path(journalFile))
	if statErr == nil && f.Load(interruptedFile, &kept) == nil && kept.Bytes == info.Size() && kept.Summary.Version <= Version {
		return kept.Summary, nil
	}
	view, err := f.View()
	if err != nil {
		return Summary{}, err
	}
	if statErr == nil && view.Status == Interrupted {
		kept.Bytes, kept.Summary = info.Size(), view.Summary
		_ = f.Save(interruptedFile, kept) // it only saves time
	}
	return view.Summary, nil
}
