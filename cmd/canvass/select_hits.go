package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"

	"canvass/internal/chars"
	"canvass/selectq"
)

func (s *selection) printHits(results iter.Seq2[selectq.FileHits, error], asJSON bool) error {
	printFile := s.printPlain
	if asJSON {
		printFile = newJSONPrinter(s).printFile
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

// A jsonPrinter prints a hit's text piece by piece, where encoding a whole
// record would hold a very long line three times.
type jsonPrinter struct {
	*selection
	encoder *json.Encoder
	encoded bytes.Buffer
	piece   string // a field, so that passing it to the encoder allocates nothing
}

func newJSONPrinter(s *selection) *jsonPrinter {
	p := &jsonPrinter{selection: s}
	p.encoder = json.NewEncoder(&p.encoded)
	p.encoder.SetEscapeHTML(false)
	return p
}

func (p *jsonPrinter) printFile(file selectq.FileHits) {
	start := `{"file":"` + string(p.escape(file.Path)) + `","line":`
	for _, hit := range file.Hits {
		p.write(start)
		p.write(strconv.Itoa(hit.Line))
		p.write(`,"text":"`)
		p.printEscaped(hit.Text)
		separator := `","patterns":[`
		for _, pattern := range hit.Patterns {
			p.write(separator)
			p.write(strconv.Itoa(pattern))
			separator = ","
		}
		p.print("]}", '\n')
	}
}

func (p *jsonPrinter) printEscaped(text string) {
	const pieceSize = 64 << 10
	for text != "" {
		end := len(text)
		if end > pieceSize {
			end = chars.RuneStart(text, pieceSize)
		}
		p.write(string(p.escape(text[:end])))
		text = text[end:]
	}
}

// escape returns a JSON string without its quotes, which lasts until the next call.
func (p *jsonPrinter) escape(text string) []byte {
	p.piece = text
	p.encoded.Reset()
	_ = p.encoder.Encode(&p.piece) // a string and a buffer cannot fail
	return p.encoded.Bytes()[len(`"`) : p.encoded.Len()-len("\"\n")]
}
