package shard

import "canvass/shard/outline"

// Substantial reports whether a block is more than comments, imports, braces and inline tests.
func Substantial(o *outline.Outline, block outline.Block) bool {
	for line := block.Start; line <= block.End; line++ {
		if !o.InTest(line) && !o.Filler(line) {
			return true
		}
	}
	return false
}
