package main

import (
	"bytes"
	"unsafe"

	"canvass/internal/chars"
	"canvass/secret"
	"canvass/selectq"
)

// How far from a secret the text can lie that tells secret.Mask of it, apart
// from a key's BEGIN line. Masking whole files would slow a first search too much.
const secretContextBefore, secretContextAfter = 1280, 640

// holdsNoSecret reports whether some lines of a file may be written to the disk.
// That takes no secret in or near them, and nothing in them that could be a token
// of a kind that canvass does not know, since that may be what the search is for.
func holdsNoSecret(content []byte, lines []selectq.Span) bool {
	text, before := unsafe.String(unsafe.SliceData(content), len(content)), secretContextBefore // nothing keeps text
	if bytes.Contains(content[:lines[len(lines)-1].End], []byte("BEGIN ")) {
		before = len(content)
	}
	if secret.NeedsAll(text) && secret.Mask(text) != text {
		return false
	}
	for len(lines) > 0 {
		start := max(0, lines[0].Start-before)
		end := start
		for ; len(lines) > 0 && lines[0].Start-before <= end; lines = lines[1:] {
			if mayHoldToken(content[lines[0].Start:lines[0].End]) {
				return false
			}
			end = min(len(content), lines[0].End+secretContextAfter)
		}
		if stretch := text[start:end]; secret.Mask(stretch) != stretch {
			return false
		}
	}
	return true
}

// mayHoldToken looks for a long run of letters and digits with a digit in it.
func mayHoldToken(line []byte) bool {
	const shortestToken = 16
	run, hasDigit := 0, false
	for _, c := range line {
		if !chars.IsAlnum(c) {
			run, hasDigit = 0, false
		} else if run, hasDigit = run+1, hasDigit || chars.IsDigit(c); run >= shortestToken && hasDigit {
			return true
		}
	}
	return false
}
