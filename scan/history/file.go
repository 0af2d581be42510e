package history

// A branch's history is one of the cache's documents, which each scan that changes it
// writes anew:
//
//	v1/history/REPOSITORY-BRANCH-TIME-CONTENT
//
// The first two are digests. The file has three parts:
//
//	a line of JSON, the header
//	the index: for each finding, the fields of a [Row], as varints and as strings after their lengths
//	for each finding, a line of JSON: its [Entry], as `canvass findings --json` prints it
//
// So a listing decodes no JSON. A table reads only the index, and --json copies lines.
// The index and each line have a CRC-32, and a file that fails one is passed over.
//
// The header names the files that this one replaces. Two that do not replace each other
// were written by different machines, and are merged when they are read.

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"

	"canvass/scan/report"
	"canvass/scan/rules"
)

// Version is the version of a history's file.
const Version = 1

var (
	errDamaged = errors.New("a file of the history is damaged; the next scan replaces it")
	errNewer   = errors.New("the history of findings was written by a newer canvass; upgrade to read it")
)

// Origin says whose history it is, and which scan changed it last.
type Origin struct {
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
	Default    string `json:"default,omitempty"` // the repository's default branch
	Root       string `json:"root"`              // on the machine that scanned
	Revision
	Time time.Time `json:"time"`

	NoDismissals bool `json:"noDismissals,omitempty"` // as in that scan's report
}

type header struct {
	Version int `json:"version"`
	Origin
	Replaces   []string `json:"replaces,omitempty"` // each by [shortName]
	Rows       int      `json:"rows"`
	IndexBytes int      `json:"indexBytes"`
	IndexSum   uint32   `json:"indexSum"`
}

// file is a history whose index has been read.
type file struct {
	header
	rows []Row

	open  func() (*os.File, error)
	lines [2]int64 // where they start and end
}

// encode writes a history. It sorts the entries.
func encode(h header, entries []*Entry) ([]byte, error) {
	slices.SortFunc(entries, byUrgency)
	var index, lines []byte
	for _, e := range entries {
		r, err := rowOf(e, nil)
		if err != nil {
			return nil, err
		}
		index, lines = r.appendTo(index), append(append(lines, r.line...), '\n')
	}
	h.Version, h.Rows, h.IndexBytes, h.IndexSum = Version, len(entries), len(index), crc32.ChecksumIEEE(index)
	head, err := json.Marshal(h)
	return slices.Concat(head, []byte("\n"), index, lines), err
}

func (r Row) appendTo(index []byte) []byte {
	for _, text := range []string{r.ID, string(r.State), string(r.Severity), r.Rule, r.Path, r.Title, r.ways, r.events, r.until} {
		index = append(binary.AppendVarint(index, int64(len(text))), text...)
	}
	for _, number := range []int64{int64(r.Line), r.firstSeen, r.lastChange, r.size, int64(r.sum)} {
		index = binary.AppendVarint(index, number)
	}
	return index
}

// cursor reads an index. The strings that it returns share one allocation.
type cursor struct {
	data []byte
	text string
	at   int
	bad  bool
}

func (c *cursor) number() int64 {
	number, size := binary.Varint(c.data[c.at:])
	c.at, c.bad = c.at+max(size, 0), c.bad || size <= 0
	return number
}

func (c *cursor) string() string {
	size := c.number()
	if size < 0 || size > int64(len(c.data)-c.at) {
		c.bad = true
		return ""
	}
	c.at += int(size)
	return c.text[c.at-int(size) : c.at]
}

func (c *cursor) row() Row {
	return Row{
		ID: c.string(), State: report.State(c.string()), Severity: rules.Severity(c.string()), Rule: c.string(), Path: c.string(), Title: c.string(),
		ways: c.string(), events: c.string(), until: c.string(),
		Line: int(c.number()), firstSeen: c.number(), lastChange: c.number(), size: c.number(), sum: uint32(c.number()),
	}
}

// readFile reads a history's header and index.
func readFile(open func() (*os.File, error)) (*file, error) {
	opened, err := open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	f, in := &file{open: open}, bufio.NewReader(opened)
	head, _ := in.ReadBytes('\n') // one that is cut short does not parse
	err = json.Unmarshal(head, &f.header)
	if f.Version > Version {
		return nil, errNewer
	} else if err != nil || f.Rows < 0 || f.Rows > f.IndexBytes || int64(f.IndexBytes) > info.Size() {
		return nil, errDamaged
	}
	index := make([]byte, f.IndexBytes)
	if _, err := io.ReadFull(in, index); err != nil || crc32.ChecksumIEEE(index) != f.IndexSum {
		return nil, errDamaged
	}
	c, offset := cursor{data: index, text: string(index)}, int64(0)
	f.rows, f.lines = make([]Row, f.Rows), [2]int64{int64(len(head) + len(index)), info.Size()}
	for i := range f.rows {
		r := c.row()
		r.Origin, r.file, r.offset = &f.Origin, f, offset
		f.rows[i], offset, c.bad = r, offset+r.size+1, c.bad || r.size < 0 || r.size > info.Size()
	}
	if c.bad || f.lines[0]+offset != f.lines[1] {
		return nil, errDamaged
	}
	return f, nil
}

// eachLine visits the rows' lines of JSON. A line is valid only during its visit.
func eachLine(rows []Row, visit func(line []byte) error) error {
	var buffer []byte
	for len(rows) > 0 {
		from, n := rows[0].file, 1
		for n < len(rows) && rows[n].file == from && rows[n].offset >= rows[n-1].offset {
			n++
		}
		start, end := rows[0].offset, rows[n-1].offset+rows[n-1].size
		if from != nil {
			buffer = slices.Grow(buffer[:0], int(end-start))[:end-start]
			if err := from.readAt(buffer, start); err != nil {
				return err
			}
		}
		for _, r := range rows[:n] {
			line := r.line
			if line == nil {
				line = buffer[r.offset-start:][:r.size]
			}
			if crc32.ChecksumIEEE(line) != r.sum {
				return errDamaged
			}
			if err := visit(line); err != nil {
				return err
			}
		}
		rows = rows[n:]
	}
	return nil
}

func (f *file) readAt(buffer []byte, offset int64) error {
	opened, err := f.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	_, err = opened.ReadAt(buffer, f.lines[0]+offset)
	return err
}

// shortName tells one branch's files apart.
func shortName(name string) string { return name[len(name)-12:] }
