package report

// GitHub tells alerts apart by a hash of the code at their first line:
//
//  1. The file is read as UTF-16 units, without spaces and tabs. CR and CRLF
//     become LF. One 0xFFFF ends it, and zeros follow.
//  2. The 100 units from a line's start, running on into later lines, are the
//     digits of a number in base 37, modulo 2^64.
//  3. The fingerprint is that number in hex, a colon, and how many lines so
//     far have had the same number.

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
)

// LineHashes returns GitHub's primaryLocationLineHash for each of the 1-based
// lines, or "" for a line that text lacks. It matches GitHub's own if text is
// the file byte for byte, with its byte order mark if it has one.
func LineHashes(text string, lines []int) []string {
	const window, base, endOfFile = 100, 37, 0xFFFF

	// This decoder replaces bad bytes as GitHub's does, and so cannot fail.
	text, _ = unicode.UTF8.NewDecoder().String(text)
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", " ", "", "\t", "").Replace(text)
	units := make([]uint16, 0, len(text)+window)
	starts := []int{0}
	for _, r := range text {
		units = utf16.AppendRune(units, r)
		if r == '\n' {
			starts = append(starts, len(units))
		}
	}
	units = append(append(units, endOfFile), make([]uint16, window-1)...)

	hashes, occurrences := make([]uint64, len(starts)), make([]int, len(starts))
	seen := map[uint64]int{}
	for i, start := range starts {
		for _, unit := range units[start : start+window] {
			hashes[i] = hashes[i]*base + uint64(unit)
		}
		seen[hashes[i]]++
		occurrences[i] = seen[hashes[i]]
	}

	fingerprints := make([]string, len(lines))
	for i, line := range lines {
		if line >= 1 && line <= len(starts) {
			fingerprints[i] = fmt.Sprintf("%x:%d", hashes[line-1], occurrences[line-1])
		}
	}
	return fingerprints
}
