package convert

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"iter"
	"regexp"
	"slices"
	"sync"
)

// Conversion is what git does to one file. The zero value leaves it alone.
// A filter other than LFS is a program, which is never run, so a file that has
// one is taken as it stands. So is a file with a working-tree-encoding.
type Conversion struct {
	endings    endings
	ident, lfs bool
}

// endings says when CRLF becomes LF.
type endings uint8

const (
	ifText endings = iota + 1
	always
)

var expandedIdent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$Id:[^$\n]*\$`) })

// Hash returns the hash of the bytes that git would store for content, which may be of any
// size. staged returns the file's blob in the index, since git leaves CRLF alone where it
// is already stored. newHash is given the number of bytes to come.
func (c Conversion) Hash(content *io.SectionReader, staged func() []byte, newHash func(size int64) hash.Hash) ([]byte, error) {
	file := &pieces{content: content}
	stored := c.apply(file, staged)
	var size int64
	for piece := range stored {
		size += int64(len(piece))
	}
	h := newHash(size)
	for piece := range stored {
		h.Write(piece)
	}
	return h.Sum(nil), file.err
}

func (c Conversion) apply(file *pieces, staged func() []byte) iter.Seq[[]byte] {
	if size := file.content.Size(); c.lfs && size > 0 && !file.startsWith(LFSHeader) {
		h := sha256.New()
		for piece := range file.all {
			h.Write(piece)
		}
		return whole(fmt.Appendf(nil, "%s\noid sha256:%x\nsize %d\n", LFSHeader, h.Sum(nil), size))
	}
	dropCRs := c.endings == always || c.endings == ifText && isCRLFText(file.all) && !isCRLFText(whole(staged()))
	return func(yield func([]byte) bool) {
		for piece := range file.all {
			if dropCRs {
				piece = bytes.ReplaceAll(piece, []byte("\r\n"), []byte("\n"))
			}
			if c.ident {
				piece = expandedIdent().ReplaceAllLiteral(piece, []byte("$Id$"))
			}
			if !yield(piece) {
				return
			}
		}
	}
}

func whole(content []byte) iter.Seq[[]byte] { return slices.Values([][]byte{content}) }

// LFSHeader is the first line of a Git LFS pointer.
const LFSHeader = "version https://git-lfs.github.com/spec/v1"

// isCRLFText is git's guess: some CRLF, no CR alone, no NUL, and few control characters.
func isCRLFText(content iter.Seq[[]byte]) bool {
	var pairs, printable, control int
	var last byte
	for piece := range content {
		n := bytes.Count(piece, []byte("\r\n"))
		pairs += n
		if n != bytes.Count(piece, []byte("\r")) {
			return false
		}
		for _, c := range piece {
			last = c
			switch {
			case c == 0:
				return false
			case c == '\r' || c == '\n':
			case c == 0x7f || c < ' ' && c != '\b' && c != '\t' && c != '\f' && c != 0x1b:
				control++
			default:
				printable++
			}
		}
	}
	if last == 0x1a { // the end of a DOS file
		control--
	}
	return pairs > 0 && printable>>7 >= control
}
