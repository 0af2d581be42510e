package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	hashOpen   = `,"hash":"`
	hashClose  = "\"}\n"
	hashLength = len(hashOpen) + 2*sha256.Size + len(hashClose)
)

// link hashes a line's members, which are its JSON less the closing brace.
func link(previous string, members []byte) string {
	hash := sha256.New()
	hash.Write([]byte(previous))
	hash.Write(members)
	return hex.EncodeToString(hash.Sum(nil))
}

func encodeLine(previous string, event Event) (line []byte, hash string, err error) {
	object, err := json.Marshal(event)
	if err != nil {
		return nil, "", err
	}
	members := object[:len(object)-1]
	hash = link(previous, members)
	return append(members, hashOpen+hash+hashClose...), hash, nil
}

func splitLine(line []byte) (members []byte, hash string) {
	at := len(line) - hashLength
	if at < 0 || !bytes.HasPrefix(line[at:], []byte(hashOpen)) || !bytes.HasSuffix(line, []byte(hashClose)) {
		return line, ""
	}
	return line[:at], string(line[at+len(hashOpen) : len(line)-len(hashClose)])
}

// eachLine visits the whole lines from offset on, and returns the offset after them.
func eachLine(path string, offset int64, visit func(line []byte)) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	for lines := bufio.NewReaderSize(file, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		} else if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		visit(line)
	}
}

// Integrity is the outcome of checking a journal.
type Integrity struct {
	Verified bool   `json:"verified"`
	Events   int    `json:"events"`
	Line     int    `json:"line,omitempty"` // the first that is wrong
	Problem  string `json:"problem,omitempty"`
}

// Verify recomputes the chain, and names the first line that was edited, dropped
// or moved. The hashes lie beside what they cover, so this catches accidents and
// careless edits, not someone who rewrites the whole folder.
func (f Folder) Verify() (Integrity, error) {
	summary, summaryErr := f.storedSummary() // first: a live run's journal only grows
	var result Integrity
	fault := func(line int, problem string) {
		if result.Line == 0 {
			result.Line, result.Problem = line, problem
		}
	}
	previous, missing := f.ID(), 0
	_, err := eachLine(f.Path(journalFile), 0, func(line []byte) {
		result.Events++
		members, hash := splitLine(line)
		var event Event
		readable := json.Unmarshal(line, &event) == nil
		switch {
		case missing != 0 && event.Seq == missing:
			result.Problem = fmt.Sprintf("event %d was moved to line %d", missing, result.Events)
		case result.Line != 0:
		case hash == link(previous, members):
			if result.Events == summary.Events && hash != summary.Head {
				fault(result.Events, "the chain up to this line was rewritten")
			} else if err := f.checkTexts(event); err != nil {
				fault(result.Events, err.Error())
			}
		case readable && event.Seq > result.Events:
			missing = result.Events
			fault(missing, fmt.Sprintf("event %d was dropped", missing))
		default:
			fault(result.Events, "the line was edited")
		}
		previous = hash
	})
	if first := result.Events + 1; summaryErr == nil && first == summary.Events {
		fault(first, fmt.Sprintf("event %d was dropped", first))
	} else if summaryErr == nil && first < summary.Events {
		fault(first, fmt.Sprintf("events %d to %d were dropped", first, summary.Events))
	}
	result.Verified = result.Line == 0
	return result, err
}

func (f Folder) checkTexts(event Event) error {
	var texts []Text
	if event.Task != nil {
		texts = append(texts, event.Task.System, event.Task.Prompt)
	}
	if event.Outcome != nil {
		texts = append(texts, event.Outcome.Answer)
	}
	for _, text := range texts {
		if _, err := f.Read(text); err != nil {
			return err
		}
	}
	return nil
}
