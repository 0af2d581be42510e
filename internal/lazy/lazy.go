// Package lazy puts work off until its first use, so that no package does any as it loads.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern, which must be valid, when it is first asked for.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
