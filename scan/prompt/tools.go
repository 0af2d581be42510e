package prompt

import (
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
)

// TriageFiles hold what people have decided about findings. They quote code and are none.
var TriageFiles = []string{dismissal.Path, lesson.Path}

// Tools are those of a scan's agents. They do not show the [TriageFiles], which would
// steer a review and, as its evidence, have it paid for again after every decision.
func Tools(tree *source.Tree) *tools.Set {
	return tools.New(tree, tools.IgnoreLines, TriageFiles...)
}
