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
	byRoot := map[string][]*Item{}
	for _, key := range keys {
		item := open[key]
		if item == nil {
			return nil, fmt.Errorf("the finding %q is no longer open, so nothing was dismissed; choose again", key)
		}
		byRoot[item.Root] = append(byRoot[item.Root], item)
	}
	done := 0
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		dismissed, err := l.dismissIn(ctx, root, byRoot[root], decision)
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

func (l *List) dismissIn(ctx context.Context, root string, items []*Item, decision app.Decision) (app.Dismissed, error) {
	from, ids := app.Lookup{Dir: root}, make([]string, len(items))
	for i, item := range items {
		ids[i] = item.ID
		if l.Source.Run != "" {
			from.Run = l.Source.Run.ID()
			continue
		}
		whole, err := item.Read()
		if err != nil {
			return app.Dismissed{}, err
		}
		from.Among = append(from.Among, *whole.Finding)
	}
	return app.DismissFindings(ctx, from, decision, ids)
}
