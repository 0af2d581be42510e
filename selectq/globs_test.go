package selectq

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// FuzzGlobs checks the short cuts against doublestar.
func FuzzGlobs(f *testing.F) {
	for _, glob := range []string{"*.{js,ts}", "**/test/**", "a/**", "**/Makefile", "a/*/[[:upper:]]?.js", `a\*`} {
		f.Add(glob, "a/test/Ab.js")
	}
	f.Fuzz(func(t *testing.T, glob, path string) {
		g, err := CompileGlobs(glob)
		if err != nil || !fs.ValidPath(path) || path == "." || strings.Count(glob, "*") > 8 {
			return
		}
		got := g.Match(path)
		// Classes, escapes, folders and ** within a name are where git and doublestar differ.
		names := strings.Split(glob, "/")
		odd := slices.ContainsFunc(names, func(name string) bool { return name != "**" && strings.Contains(name, "**") })
		if !odd && len(names) > 1 && fs.ValidPath(glob) && !isLiteral(glob) && !strings.ContainsAny(glob, `[]{}\`) {
			if strings.HasSuffix(glob, "/**") {
				glob += "/*"
			}
			if got != doublestar.MatchUnvalidated(glob, path) {
				t.Fatalf("Match is %v", got)
			}
		}
	})
}
