package secret

// What tells generated text from words, and a real token from a sample of one.

import (
	"strings"

	"canvass/internal/chars"
)

// A texture counts what generated text has much of, and names have little of.
type texture struct {
	moves   int // between digits, small letters and capitals. A capital that starts a word does not count
	numbers int // runs of digits
	symbols int // that no name or path has
	letters int
	vowels  int
	inWords int // letters in runs that could be words
}

func textureOf(s string) (t texture) {
	run, vowels, consonants, clotted := 0, 0, 0, false
	endRun := func() {
		if run >= 3 && vowels*5 >= run && !clotted {
			t.inWords += run
		}
		run, vowels, consonants, clotted = 0, 0, 0, false
	}
	previous := byte(0)
	for _, c := range []byte(s) {
		if chars.IsAlnum(previous) && chars.IsAlnum(c) && (chars.IsDigit(previous) != chars.IsDigit(c) || chars.IsLower(previous) && chars.IsUpper(c)) {
			t.moves++
			endRun()
		}
		switch {
		case chars.IsLetter(c):
			run, t.letters = run+1, t.letters+1
			if strings.IndexByte("aeiou", c|' ') >= 0 {
				vowels, t.vowels, consonants = vowels+1, t.vowels+1, 0
			} else if c|' ' == 'y' {
				vowels, consonants = vowels+1, 0
			} else {
				consonants++
			}
			clotted = clotted || consonants > 4
		case chars.IsDigit(c):
			if !chars.IsDigit(previous) {
				t.numbers++
			}
		default:
			endRun()
			if strings.IndexByte("!@#$%^&*+~?", c) >= 0 && c != previous {
				t.symbols++
			}
		}
		previous = c
	}
	endRun()
	return t
}

// looksRandom tells long generated text from words.
func looksRandom(s string) bool { return len(s) >= 16 && textureOf(s).moves*5 >= len(s) }

// looksGenerated is stricter than looksRandom, for text that could be an
// identifier, such as testP256PrivateKey: it wants digits in several places.
func looksGenerated(s string) bool {
	numbers := textureOf(s).numbers
	return looksRandom(s) && (numbers >= 3 || len(s) >= 40 && numbers >= 1)
}

// looksScrambled reports whether s is a generated password or key, which may be
// short and have symbols, and not a name that anyone would choose.
func looksScrambled(s string) bool {
	if len(s) < 8 || has(s, func(c byte) bool { return c <= ' ' || c > '~' || isQuote(c) }) || strings.HasPrefix(s, "0x") && len(s) < 32 {
		return false
	}
	t := textureOf(s)
	switch mixing := t.moves + t.symbols; {
	case t.inWords*5 >= len(s)*3:
		return t.numbers >= 4 && mixing*4 >= len(s)
	case len(s) < 16:
		return t.numbers+min(t.symbols, 1) >= 2 && t.numbers > 0 && mixing*3 >= len(s) && mixing >= 4
	default:
		return mixing*5 >= len(s) && (t.numbers >= 2 || t.inWords*5 < len(s)*2) || len(s) >= 24 && t.numbers >= 3 && mixing*8 >= len(s) && t.inWords*3 < len(s)
	}
}

// looksOpaque reports whether s is too long and too unlike words to be a variable
// or a constant's name, though it may be short of digits or have nothing else.
func looksOpaque(s string) bool {
	if len(s) < 14 || skip(s, func(c byte) bool { return isTokenByte(c) || c == ':' }) != "" || strings.HasPrefix(s, "0x") {
		return false
	}
	t := textureOf(s)
	longest := 0
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return !chars.IsAlnum(byte(r)) }) {
		if !has(part, chars.IsUpper) || !has(part, chars.IsLower) {
			longest = max(longest, len(part))
		}
	}
	return t.inWords*3 < len(s) && t.moves >= 3 || longest >= 16 && (t.numbers > 0 || t.inWords*2 < len(s)) || longest >= 12 && t.inWords*3 < len(s) || len(s) >= 32 && t.moves*6 >= len(s) && t.numbers >= 2
}

// isWords reports whether what follows a token's prefix is plain words, as in sk-admin-sidebar-icon.
func isWords(body string) bool {
	body = strings.TrimPrefix(body, leading(body, chars.IsDigit)+"-") // a version
	t := textureOf(body)
	if t.moves == 0 && strings.Count(body, "-")+strings.Count(body, "_") >= 2 && t.letters*2 > len(body) && t.vowels*4 >= t.letters {
		return true
	}
	return t.moves*5 < len(body) && t.numbers == 0 && t.inWords*5 >= len(body)*4 && t.vowels*3 >= t.letters
}

// isSample reports whether a token's body is one that documentation shows: it says so, repeats one character or counts up.
func isSample(body string) bool {
	small := strings.ToLower(body)
	for _, word := range [...]string{"example", "sample", "placeholder", "redacted", "replace", "changeme", "dummy", "xxxxxx", "yourtoken", "yourkey", "yourapi", "your_", "your-"} {
		if strings.Contains(small, word) {
			return true
		}
	}
	foreseen := 0
	for i := 1; i < len(small); i++ {
		if small[i] == small[i-1] || small[i] == small[i-1]+1 {
			foreseen++
		}
	}
	return foreseen*5 >= len(body)*3 || strings.HasSuffix(small, "here")
}
