package planner

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/shard/outline"
)

const maxFolders = 40

// Survey is what an agent is told of a repository before it looks. Each list has the largest first.
type Survey struct {
	Languages []report.Share `json:"languages"`
	Folders   []report.Share `json:"folders"`
}

// SurveyOf adds up a tree's source.
func SurveyOf(tree *source.Tree) Survey {
	languages, folders := report.Tally{}, report.Tally{}
	for _, file := range tree.Files() {
		language := outline.Detect(file.Path, "")
		if !language.Source || strings.HasPrefix(file.Path, path.Dir(rules.Folder)+"/") { // canvass's own files add no language
			continue
		}
		parts := strings.Split(file.Path, "/")
		languages.AddFile(language.Name, file.Size)
		folders.AddFile(cmp.Or(strings.Join(parts[:min(2, len(parts)-1)], "/"), "."), file.Size)
	}
	return Survey{languages.LargestFirst(), folders.LargestFirst()[:min(len(folders), maxFolders)]}
}

func names(shares []report.Share) (list []string) {
	for _, s := range shares {
		list = append(list, s.Name)
	}
	return list
}

func (s Survey) String() string {
	var text strings.Builder
	list := func(title string, shares []report.Share) {
		fmt.Fprintf(&text, "# %s\n\n", title)
		for _, item := range shares {
			fmt.Fprintf(&text, "- %q: %d files, %d KB\n", item.Name, item.Files, (item.Bytes+1023)/1024)
		}
		text.WriteString("\n")
	}
	list("Languages", s.Languages)
	list("The largest folders of source", s.Folders)
	return text.String()
}
