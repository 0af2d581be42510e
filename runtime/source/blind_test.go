package source

import "testing"

// A looser search finds far more files, which every replay of the call would read.
func TestAWholeWordNeedsNoLooserSearch(t *testing.T) {
	for _, pattern := range []string{`\bid\b`, `\b(get|set)\b\(`, `\bos\b|\bio\b`} {
		if p, err := compileBlind(pattern); err != nil || p.loose != "" {
			t.Errorf("%s is also searched for as %q: %v", pattern, p.loose, err)
		}
	}
}
