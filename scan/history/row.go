package history

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"time"

	"canvass/internal/inert"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// Row is as much of a finding as a table shows and a filter needs. [Entries] reads the rest.
type Row struct {
	Origin *Origin

	ID       string
	State    report.State
	Severity rules.Severity
	Rule     string
	Path     string
	Line     int
	Title    string

	ways                  string // the other files that lead to it, each after a NUL
	events                string // for each, a varint for its time and a string for its state
	until                 string // the last day of its dismissal
	firstSeen, lastChange int64  // in Unix milliseconds

	// Its line of JSON is at hand, or else in a file.
	line         []byte
	file         *file
	offset, size int64
	sum          uint32
}

func rowOf(e *Entry, origin *Origin) (Row, error) {
	if e.Frame.Lines == nil {
		e.Frame.Lines = []string{}
	}
	data, err := json.Marshal(e)
	line := []byte(inert.JSON(string(data)))
	r := Row{
		Origin: origin, ID: e.ID, State: e.State, Severity: e.Severity, Rule: e.Rule, Path: e.Path, Line: e.Line, Title: e.Title,
		firstSeen: e.FirstSeen.UnixMilli(), lastChange: e.LastChange().UnixMilli(),
		line: line, size: int64(len(line)), sum: crc32.ChecksumIEEE(line),
	}
	for _, way := range e.WaysIn {
		if way.Path != e.Path && !strings.HasSuffix(r.ways, "\x00"+way.Path) {
			r.ways += "\x00" + way.Path
		}
	}
	if e.Dismissal != nil {
		r.until = e.Dismissal.Until
	}
	var events []byte
	for _, event := range e.Events {
		events = append(binary.AppendVarint(binary.AppendVarint(events, event.Time.UnixMilli()), int64(len(event.State))), event.State...)
	}
	r.events = string(events)
	return r, err
}

// FirstSeen is when a scan first had the finding.
func (r *Row) FirstSeen() time.Time { return time.UnixMilli(r.firstSeen) }

// LastChange is as in [report.Finding.LastChange].
func (r *Row) LastChange() time.Time { return time.UnixMilli(r.lastChange) }

func (r *Row) past() (events []Event) {
	for c := (cursor{data: []byte(r.events), text: r.events}); c.at < len(c.data) && !c.bad; {
		events = append(events, Event{Time: time.UnixMilli(c.number()), State: report.State(c.string())})
	}
	return events
}

// Select keeps the rows that pass a filter, in place.
func Select(rows []Row, filter report.Filter) []Row {
	if filter.IsZero() {
		return rows
	}
	return slices.DeleteFunc(rows, func(r Row) bool { return !filter.Keeps(r.Brief()) })
}

// Brief is the row as a finding that a filter can judge. Its ReopenedAt stands for any last change.
func (r *Row) Brief() report.Finding {
	f := report.Finding{ID: r.ID, State: r.State, Severity: r.Severity, Rule: r.Rule, Path: r.Path, Line: r.Line, Title: r.Title, FirstSeen: r.FirstSeen(), ReopenedAt: r.LastChange()}
	for path := range strings.FieldsFuncSeq(r.ways, func(c rune) bool { return c == 0 }) {
		f.WaysIn = append(f.WaysIn, report.WayIn{Path: path})
	}
	return f
}

// Entries reads the whole of some rows' findings.
func Entries(rows []Row) ([]*Entry, error) {
	entries := make([]*Entry, 0, len(rows))
	err := eachLine(rows, func(line []byte) error {
		e := new(Entry)
		if json.Unmarshal(line, e) != nil || len(e.Events) == 0 {
			return errDamaged
		}
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

// WriteJSON writes the rows' entries as an array, one to a line.
func WriteJSON(w io.Writer, rows []Row) error {
	out, before, end := bufio.NewWriterSize(w, 256<<10), "[\n", "[]\n"
	err := eachLine(rows, func(line []byte) error {
		_, _ = out.WriteString(before) // the next write has any error
		before, end = ",\n", "\n]\n"
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}

// edit changes the finding of a row, though not in the stored history.
func (r *Row) edit(change func(*Entry)) error {
	entries, err := Entries([]Row{*r})
	if err != nil {
		return err
	}
	change(entries[0])
	*r, err = rowOf(entries[0], r.Origin)
	return err
}
