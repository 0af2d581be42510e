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
	printHit := s.printPlain
	if asJSON {
		printHit = newJSONPrinter(s).printHit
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
		for _, hit := range file.Hits {
			outcome = nil
			printHit(file.Path, hit)
		}
	}
	if missing > 0 {
		return fmt.Errorf("this partial clone lacks %d of the files to search, and canvass never fetches; run `git fetch --refetch --no-filter`", missing)
	}
	return outcome
}

func (s *selection) printPlain(path string, hit selectq.Hit) {
	s.print(path, ':')
	s.print(strconv.Itoa(hit.Line), ':')
	s.print(hit.Text, '\n')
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

func (p *jsonPrinter) printHit(path string, hit selectq.Hit) {
	p.write(`{"file":"`)
	p.printEscaped(path)
	p.write(`","line":` + strconv.Itoa(hit.Line) + `,"text":"`)
	p.printEscaped(hit.Text)
	separator := `","patterns":[`
	for _, pattern := range hit.Patterns {
		p.write(separator)
		p.write(strconv.Itoa(pattern))
		separator = ","
	}
	p.print("]}", '\n')
}

func (p *jsonPrinter) printEscaped(text string) {
	const pieceSize = 64 << 10
	for text != "" {
		end := len(text)
		if end > pieceSize {
			end = chars.RuneStart(text, pieceSize)
		}
		p.piece, text = text[:end], text[end:]
		p.encoded.Reset()
		_ = p.encoder.Encode(&p.piece) // a string and a buffer cannot fail
		p.write(string(p.encoded.Bytes()[len(`"`) : p.encoded.Len()-len("\"\n")]))
	}
}
