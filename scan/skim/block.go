package skim

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/selectq"
	"canvass/shard"
	"canvass/shard/outline"
)

// maxContextBytes bounds the comments and imports that are shown before a block.
const maxContextBytes = 600

// IsSource reports whether a file is a program's text, by its name or its first line.
func IsSource(tree *source.Tree, file selectq.File) bool {
	if file.Skip != "" {
		return false
	}
	if language := outline.Detect(file.Path, ""); language != outline.Detect("", "") || path.Ext(file.Path) != "" {
		return language.Source
	}
	content, _ := tree.Read(file.Path) // what cannot be read has no first line
	return bytes.HasPrefix(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("#!"))
}

// key names a block by its text: it is half of a SHA-256.
type key [16]byte

func (k key) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }

func (k *key) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(k)) {
		return fmt.Errorf("%q is no block's key", text)
	}
	_, err := hex.Decode(k[:], text)
	return err
}

// block is what gets one rating: a function, or a run of other statements. It does
// not hold its text, since a large repository has millions.
type block struct {
	Key           key
	Line, EndLine int32
	Offset, Bytes int32
	Context       int32 // how many of the bytes before it are shown with it
}

// blocksOf cuts a file as --all does, so that a block which is picked is a site as it stands.
func blocksOf(doc *source.Doc) []block {
	sites := shard.Sites(doc.Path, doc.Outline, cover(doc))
	blocks, end := make([]block, len(sites)), 0
	for i, s := range sites {
		sum, offset := sha256.Sum256([]byte(s.Text)), doc.Offset(s.Line)+s.Column
		blocks[i] = block{
			Key: key(sum[:]), Line: int32(s.Line), EndLine: int32(s.EndLine), Offset: int32(offset), Bytes: int32(len(s.Text)),
			Context: int32(contextIn(doc.Source()[min(end, offset):offset])),
		}
		end = offset + len(s.Text)
	}
	return blocks
}

func cover(doc *source.Doc) []shard.Signal {
	return substantial(doc, shard.Cover(doc.Outline, rules.SkimRule))
}

// substantial drops the ranges that hold only comments, imports, braces and tests.
func substantial(doc *source.Doc, ranges []shard.Signal) []shard.Signal {
	return slices.DeleteFunc(ranges, func(r shard.Signal) bool {
		return !shard.Substantial(doc.Outline, outline.Block{Start: r.Line, End: max(r.Line, r.EndLine)})
	})
}

// contextIn says how much of the end of the text between two blocks is worth showing.
func contextIn(gap string) int {
	if len(gap) > maxContextBytes {
		_, gap, _ = strings.Cut(gap[len(gap)-maxContextBytes:], "\n")
	}
	return len(strings.TrimLeft(gap, " \t\n})];,"))
}

func (b block) text(doc *source.Doc) string { return doc.Source()[b.Offset:][:b.Bytes] }

func (b block) context(doc *source.Doc) string {
	return strings.TrimSpace(doc.Source()[b.Offset-b.Context : b.Offset])
}
