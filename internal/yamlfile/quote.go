package yamlfile

import (
	"strconv"
	"strings"

	"canvass/internal/chars"
)

// Quote writes text as a value on one line, in the plainest form that is read back
// as it was. The library's encoder is not used because it doubles every backslash
// of a pattern, drops tabs, and writes some text so that it cannot be read at all.
func Quote(text string) string {
	switch {
	case isPlain(text):
		return text
	case IsPrintable(text):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; !chars.IsAlnum(c) && (i == 0 || !strings.ContainsRune("_-./", rune(c))) {
			return false
		}
	}
	return text != "" && !strings.EqualFold(text, "null")
}

// IsPrintable reports whether text can stand in a line with no escapes.
func IsPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
