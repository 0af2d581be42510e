package main

import (
	"fmt"
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"canvass/internal/chars"
	"canvass/selectq"
)

func (s *selection) printHits(results iter.Seq2[selectq.FileHits, error], asJSON bool) error {
	printFile := s.printPlain
	if asJSON {
		printFile = s.printJSON
	}
	outcome := error(exitFindings)
	missing := 0
	for file, err := range results {
		if err != nil {
			return err
		}
		switch file.Skip {
		case selectq.TooLarge, selectq.Unreadable:
			warnSkipped(file.Path, file.Skip)
		case selectq.Missing:
			missing++
		}
		if len(file.Hits) > 0 {
			outcome = nil
			printFile(file)
		}
	}
	if missing > 0 {
		return fmt.Errorf("this partial clone lacks %d of the files to search, and canvass never fetches; run `git fetch --refetch --no-filter`", missing)
	}
	return outcome
}

func (s *selection) printPlain(file selectq.FileHits) {
	for _, hit := range file.Hits {
		s.print(file.Path, ':')
		s.print(strconv.Itoa(hit.Line), ':')
		s.print(hit.Text, '\n')
	}
}

func (s *selection) printJSON(file selectq.FileHits) {
	start := append(make([]byte, 0, 256), `{"file":"`...)
	start = append(appendEscaped(start, file.Path), `","line":`...)
	for _, hit := range file.Hits {
		record := strconv.AppendInt(append(s.out.AvailableBuffer(), start...), int64(hit.Line), 10)
		record = s.appendText(append(record, `,"text":"`...), hit.Text)
		separator := `","patterns":[`
		for _, pattern := range hit.Patterns {
			record, separator = strconv.AppendInt(append(record, separator...), int64(pattern), 10), ","
		}
		s.writeJSON(record)
		s.print("]}", '\n')
	}
}

// appendText returns what is yet to be written of a record and a text. It writes
// a very long one piece by piece, so as not to hold it twice.
func (s *selection) appendText(record []byte, text string) []byte {
	const pieceSize = 32 << 10
	for len(text) > pieceSize {
		end := chars.RuneStart(text, pieceSize)
		s.writeJSON(appendEscaped(record, text[:end]))
		record, text = s.out.AvailableBuffer(), text[end:]
	}
	return appendEscaped(record, text)
}

// appendEscaped appends a JSON string without its quotes. The library goes byte by byte,
// so it is handed only the stretches that may need it.
func appendEscaped(record []byte, text string) []byte {
	for {
		start := 0
		for start < len(text) && isPlainInJSON(text[start]) {
			start++
		}
		record = append(record, text[:start]...)
		if start == len(text) {
			return record
		}
		end := start
		for end < len(text) && !isPlainInJSON(text[end]) {
			end++
		}
		quoted := gjson.AppendJSONString(record, text[start:end])
		inQuotes := quoted[len(record)+1 : len(quoted)-1]
		record, text = append(quoted[:len(record)], inQuotes...), text[end:]
	}
}

func isPlainInJSON(c byte) bool { return c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' }
