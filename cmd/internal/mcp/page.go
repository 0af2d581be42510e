package mcp

import (
	"cmp"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// pageBytes is the room for a list or a text in one answer, which with the rest of
// the answer makes about 8 KB. Some clients cut an answer at 10 KB.
const pageBytes = 7 << 10

// page collects items until it is full. It takes at least one.
type page[T any] struct {
	items []T
	bytes int
	full  bool
}

func (p *page[T]) add(item T) (added bool) {
	p.bytes += len(encode(item)) + 1
	if p.full = p.full || p.bytes > pageBytes && len(p.items) > 0; !p.full {
		p.items = append(p.items, item)
	}
	return !p.full
}

// pageOf shows the items from the cursor on, and gives the next page's cursor, or "" at the end.
func pageOf[T, Shown any](all []T, cursor string, show func(T) Shown) ([]Shown, string, error) {
	start, err := offset(cursor, len(all))
	if err != nil {
		return nil, "", err
	}
	p := page[Shown]{items: []Shown{}}
	for at := start; at < len(all); at++ {
		if !p.add(show(all[at])) {
			return p.items, strconv.Itoa(at), nil
		}
	}
	return p.items, "", nil
}

// pageOfText is [pageOf] for a text. Its pages join to the whole.
func pageOfText(text, cursor string) (string, string, error) {
	start, err := offset(cursor, len(text))
	if err != nil {
		return "", "", err
	}
	end := start + fitting(text[start:], pageBytes)
	if end == len(text) {
		return text[start:], "", nil
	}
	return text[start:end], strconv.Itoa(end), nil
}

// offset reads a cursor, which may point anywhere up to end.
func offset(cursor string, end int) (int, error) {
	at, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || at < 0 || at > end {
		return 0, errCursor(cursor)
	}
	return at, nil
}

func errCursor(cursor string) error {
	return fmt.Errorf("%.80q is no cursor of this call; repeat the call that gave it with the cursor as it came, or leave it out to start again", cursor)
}

// fitting is the length of the longest start of text that takes at most room bytes in JSON.
func fitting(text string, room int) int {
	for at, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
			room -= 2
		case r < ' ' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError:
			room -= len(`\u0000`)
		default:
			room -= utf8.RuneLen(r)
		}
		if room < 0 {
			return at
		}
	}
	return len(text)
}

// clip cuts a text short, and shows that it did.
func clip(text string, room int) string {
	if end := fitting(text, room); end < len(text) {
		return text[:end] + "…"
	}
	return text
}

// briefly clips the first few of some texts, and counts the rest.
func briefly(texts []string) (shown []string) {
	const most = 5
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, clip(text, 300))
	}
	if len(texts) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(texts)-most))
	}
	return shown
}

func itself[T any](value T) T { return value }
