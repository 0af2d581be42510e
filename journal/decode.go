package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"canvass/internal/parallel"
)

// batchLines is how many lines are decoded together, on every core.
const batchLines = 2048

// batch is lines that wait to be folded into a view.
type batch struct {
	lines  [][]byte
	events []Event
}

// foldInto applies the lines in order, and empties the batch.
func (b *batch) foldInto(view *View) {
	const share = 64
	b.events = append(b.events[:0], make([]Event, len(b.lines))...)
	_ = parallel.Each(context.Background(), parallel.Cores(), (len(b.lines)+share-1)/share, func(n int) error { // no round fails
		for i := n * share; i < min((n+1)*share, len(b.lines)); i++ {
			previous := view.Head
			if i > 0 {
				_, previous = splitLine(b.lines[i-1])
			}
			b.events[i] = readLine(previous, b.lines[i])
		}
		return nil
	})
	for _, event := range b.events {
		if event.Type != "" {
			view.apply(event)
		}
	}
	if len(b.lines) > 0 {
		_, view.Head = splitLine(b.lines[len(b.lines)-1])
	}
	b.lines = b.lines[:0]
}

// readLine returns an event with no type for a damaged line, which is for Verify
// to name. A resume reuses what a call's task and outcome say, so those lines
// must also fit their hash, unless the line before has lost its own.
func readLine(previous string, line []byte) (event Event) {
	if decodeLine(line, &event) != nil {
		return Event{}
	}
	if previous != "" && (event.Task != nil || event.Outcome != nil) {
		if members, hash := splitLine(line); hash != link(previous, members) {
			return Event{}
		}
	}
	return event
}

// decodeLine reads what encoding/json would, in half the time. It leaves out the
// hash, and takes by itself the members that a line starts with, which for most
// lines are all that they have.
func decodeLine(line []byte, event *Event) error {
	members, hash := splitLine(line)
	rest, ok := takeHead(members, event)
	switch {
	case hash == "" || !ok:
		*event = Event{}
		return json.Unmarshal(line, event)
	case len(rest) == 0:
		return nil
	}
	return json.Unmarshal(bytes.Join([][]byte{[]byte("{"), rest[1:], []byte("}")}, nil), event)
}

// takeHead reads seq, time and type, then call and a last message if they are
// there. The rest is empty, or starts with a comma.
func takeHead(members []byte, event *Event) (rest []byte, ok bool) {
	take := func(opening string) (value []byte) {
		after, found := bytes.CutPrefix(members, []byte(opening))
		if !found {
			return nil
		}
		end := bytes.IndexByte(after, ',')
		if end < 0 {
			end = len(after)
		}
		value, members = after[:end], after[end:]
		return value
	}
	var err error
	if event.Seq, err = strconv.Atoi(string(take(`{"seq":`))); err != nil || event.Time.UnmarshalJSON(take(`,"time":`)) != nil {
		return nil, false
	}
	name, ok := unquote(take(`,"type":`))
	event.Type = Type(name)
	if call := take(`,"call":`); call != nil {
		event.Call, err = strconv.Atoi(string(call))
	}
	if quoted, found := bytes.CutPrefix(members, []byte(`,"message":`)); found {
		if message, isLast := unquote(quoted); isLast {
			event.Message, members = message, nil
		}
	}
	return members, ok && err == nil
}

// unquote reads a JSON string that Go would read alike, as nearly all are.
func unquote(quoted []byte) (string, bool) {
	text := string(quoted)
	if !strings.HasPrefix(text, `"`) || !utf8.ValidString(text) {
		return "", false
	}
	text, err := strconv.Unquote(text)
	return text, err == nil
}
