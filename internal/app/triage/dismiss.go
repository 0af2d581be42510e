package triage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"canvass/internal/app"
	"canvass/internal/words"
)

// Dismiss dismisses findings by their keys, and returns the files to commit. In each
// repository it dismisses all of them or none.
func (l *List) Dismiss(ctx context.Context, keys []string, decision app.Decision) (files []string, err error) {
	if len(keys) == 0 {
		return nil, errors.New("choose at least one finding")
	}
	open := map[string]*Item{}
	for _, item := range l.items {
		if item.Dismissible() {
			open[item.Key] = item
		}
	}
	idsByRoot := map[string][]string{}
	for _, key := range keys {
		item := open[key]
		if item == nil {
			return nil, fmt.Errorf("the finding %q is no longer open, so nothing was dismissed; choose again", key)
		}
		idsByRoot[item.Root] = append(idsByRoot[item.Root], item.ID)
	}
	done := 0
	for _, root := range slices.Sorted(maps.Keys(idsByRoot)) {
		from := app.Lookup{Dir: root}
		if l.Source.Run != "" {
			from.Run = l.Source.Run.ID()
		}
		dismissed, err := app.DismissFindings(ctx, from, decision, idsByRoot[root])
		if err != nil && l.Source == (Source{}) {
			return files, fmt.Errorf("%s: %w (%s of %s dismissed)", root, err, words.Number(done), words.Count(len(keys), "finding"))
		} else if err != nil {
			return files, err
		}
		for _, file := range dismissed.Files {
			if l.Source == (Source{}) {
				file = filepath.Join(root, file)
			}
			files = append(files, file)
		}
		done += len(dismissed.Entries)
	}
	return files, nil
}
