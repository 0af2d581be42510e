package planner

import (
	"cmp"
	"fmt"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/shard/outline"
)

const maxFolders = 40

// survey is what a planner is told of a repository before it looks.
type survey struct {
	languages, folders []report.Share // largest first
}

func surveyOf(tree *source.Tree) survey {
	languages, folders := report.Tally{}, report.Tally{}
	for _, file := range tree.Files() {
		language := outline.Detect(file.Path, "")
		if !language.Source || strings.HasPrefix(file.Path, rules.Folder) {
			continue
		}
		parts := strings.Split(file.Path, "/")
		languages.AddFile(language.Name, file.Size)
		folders.AddFile(cmp.Or(strings.Join(parts[:min(2, len(parts)-1)], "/"), "."), file.Size)
	}
	return survey{languages.LargestFirst(), folders.LargestFirst()[:min(len(folders), maxFolders)]}
}

func names(shares []report.Share) (list []string) {
	for _, s := range shares {
		list = append(list, s.Name)
	}
	return list
}

func (s survey) String() string {
	var text strings.Builder
	list := func(title string, shares []report.Share) {
		fmt.Fprintf(&text, "# %s\n\n", title)
		for _, item := range shares {
			fmt.Fprintf(&text, "- %q: %d files, %d KB\n", item.Name, item.Files, (item.Bytes+1023)/1024)
		}
		text.WriteString("\n")
	}
	list("Languages", s.languages)
	list("The largest folders of source", s.folders)
	return text.String()
}
