package convert

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
)

// pieces reads a file, any number of times, in whole lines. It cuts only a line of
// over maxPiece bytes, and never between a CR and what follows. It keeps the first error.
type pieces struct {
	content *io.SectionReader
	err     error
}

const maxPiece = 4 << 20

func (p *pieces) all(yield func([]byte) bool) {
	scanner := bufio.NewScanner(io.NewSectionReader(p.content, 0, p.content.Size()))
	scanner.Buffer(make([]byte, min(p.content.Size()+1, 64<<10)), 2*maxPiece)
	scanner.Split(func(data []byte, atEnd bool) (n int, piece []byte, err error) {
		n = bytes.LastIndexByte(data, '\n') + 1
		if atEnd {
			n = len(data)
		} else if n == 0 && len(data) >= maxPiece {
			n = len(bytes.TrimSuffix(data, []byte("\r")))
		}
		if n == 0 {
			return 0, nil, nil
		}
		return n, data[:n], nil
	})
	for scanner.Scan() && yield(scanner.Bytes()) {
	}
	p.err = cmp.Or(p.err, scanner.Err())
}

func (p *pieces) startsWith(prefix string) bool {
	start := make([]byte, len(prefix))
	n, _ := p.content.ReadAt(start, 0) // a later pass tells of an error
	return string(start[:n]) == prefix
}
