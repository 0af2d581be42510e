package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

var importLine = lazy.Regexp(`\b(import\w*|from|require\w*|include\w*|use|using|load|source|mod)\b|\bsrc=|^\s*([\w.]+ )?"[^"]+"$|^\s*\. `)

// Referred returns those of the files that some reviewed code imports, links to or,
// in the same folder, calls. Reviewed says which paths hold such code.
func Referred(ctx context.Context, head *source.Tree, files []*File, reviewed func(path string) bool) (map[*File]bool, error) {
	referred := map[*File]bool{}
	byWord := map[string][]reference{}
	var sought []string
	for _, f := range files {
		for _, ref := range referencesTo(f, reviewed) {
			byWord[ref.word], sought = append(byWord[ref.word], ref), append(sought, ref.word)
		}
	}
	for _, link := range head.Files() {
		if link.Skip != selectq.Symlink || !reviewed(link.Path) {
			continue
		}
		target := Linked(head, link.Path)
		for _, f := range files {
			referred[f] = referred[f] || strings.HasPrefix(f.Path+"/", target+"/")
		}
	}
	query := selectq.Query{CleanLines: true, Only: func(file string) bool {
		return reviewed(file) && (outline.Detect(file, "").Source || path.Ext(file) == "")
	}}
	for _, expr := range NamePatterns(sought, "") {
		query.Patterns = append(query.Patterns, selectq.Pattern{Expr: expr})
	}
	if len(sought) == 0 {
		return referred, nil
	}
	for found, err := range head.Grep(ctx, query) {
		if err != nil {
			return nil, err
		}
		for _, hit := range found.Hits {
			line, imports := source.Words(hit.Text), importLine().MatchString(hit.Text)
			for _, word := range line {
				for _, ref := range byWord[word] {
					if ref.sameFolder && path.Dir(found.Path) == path.Dir(ref.file.Path) || !ref.sameFolder && imports && containsAll(line, ref.with) {
						referred[ref.file] = true
					}
				}
			}
		}
	}
	return referred, nil
}

// Linked is the path from the root that a link leads to.
func Linked(tree *source.Tree, link string) string {
	return path.Join(path.Dir(link), tree.LinkTarget(link))
}

// reference is one way to refer to a file: by a word in an import that has some
// other words too, or by a word anywhere in the same folder.
type reference struct {
	file       *File
	word       string
	with       []string
	sameFolder bool
}

func referencesTo(f *File, reviewed func(path string) bool) (refs []reference) {
	if strings.HasSuffix(f.Path, "_test.go") {
		return nil
	}
	folder, file := path.Split(f.Path)
	stem, parent := strings.TrimSuffix(file, path.Ext(file)), source.Words(path.Base(folder))
	module := source.Words(stem)
	switch {
	case path.Ext(file) == ".go" || slices.Contains([]string{"__init__", "index", "mod"}, stem):
		module = parent // a package is imported by its folder
	case reviewed(file): // only the folder tells it from a reviewed file of that name
		module = append(parent, module...)
	}
	if len(module) > 0 {
		refs = append(refs, reference{file: f, word: module[len(module)-1], with: module})
	}
	if f.After != nil && !f.After.IsTest() {
		for _, def := range f.Touched() {
			refs = append(refs, reference{file: f, word: def.Name, sameFolder: true})
		}
	}
	return refs
}

func containsAll(line, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(line, word) })
}
