package tasks

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/runtime/source"
	"canvass/selectq"
	"canvass/shard/outline"
)

const ignoreComment = "canvass:ignore"

// scanInputs is all that decides what a scan finds, besides the code. Were it free to
// change, a task could pass a scan's check by editing the scan or dismissing a finding.
type scanInputs struct {
	Files   map[string]selectq.ObjectID `json:"files"`
	Ignores map[string]int              `json:"ignores"` // comments, by file

	// Opaque are the source files whose content a scan passes over.
	Opaque []string `json:"opaque,omitempty"`
}

func readScanInputs(ctx context.Context, tree *source.Tree, graph *Graph) (g *scanInputs, err error) {
	g = &scanInputs{Files: map[string]selectq.ObjectID{}, Ignores: map[string]int{}}
	scans := map[string]bool{}
	for _, t := range graph.steps() {
		scans[path.Clean(filepath.ToSlash(t.Scan))] = true
	}
	for _, file := range tree.Files() {
		settings := path.Dir(file.Path) == ".canvass" && slices.Contains([]string{"config.yaml", "dismissals.yaml", "lessons.yaml"}, path.Base(file.Path))
		if settings || scans[file.Path] || strings.HasPrefix(file.Path, ".canvass/scans/") {
			g.add(tree, file.Path)
		}
	}
	for file, err := range tree.Grep(ctx, selectq.Query{Patterns: []selectq.Pattern{{Expr: ignoreComment, Fixed: true}}, CleanLines: true}) {
		if err != nil {
			return nil, err
		} else if len(file.Hits) > 0 {
			g.Ignores[file.Path] = len(file.Hits)
		} else if slices.Contains([]selectq.Reason{selectq.Binary, selectq.TooLarge}, file.Skip) && outline.Detect(file.Path, "").Source {
			g.Opaque = append(g.Opaque, file.Path)
		}
	}
	return g, nil
}

// breach says what has changed since g was taken, or is "".
func (g *scanInputs) breach(now *scanInputs) string {
	for _, file := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(g.Files)), maps.Keys(now.Files)))) {
		if g.Files[file] != now.Files[file] {
			return fmt.Sprintf("%s governs the scan, and has changed since the run began; put it back", file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(now.Ignores)) {
		if now.Ignores[file] > g.Ignores[file] {
			return fmt.Sprintf("%s has gained a %s comment since the run began; mend the code instead", file, ignoreComment)
		}
	}
	for _, file := range now.Opaque {
		if !slices.Contains(g.Opaque, file) {
			return fmt.Sprintf("%s has become binary or too large since the run began, so the scan cannot read it", file)
		}
	}
	return ""
}

// add notes a file, and any that it extends by a path.
func (g *scanInputs) add(tree *source.Tree, name string) {
	if _, noted := g.Files[name]; noted {
		return
	}
	g.Files[name], _ = tree.BlobID(name) // one that has none cannot be read by a scan either
	var keys map[string]any
	if data, err := tree.Read(name); err != nil || yamlfile.Decode(name, data, &keys) != nil {
		return
	}
	extend, _ := keys["extend"].(string)
	base := path.Join(path.Dir(name), strings.ReplaceAll(strings.TrimSpace(extend), `\`, "/"))
	if _, isFile := tree.Lookup(base); isFile {
		g.add(tree, base)
	}
}
