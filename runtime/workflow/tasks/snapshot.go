package tasks

import (
	"context"
	"slices"

	"canvass/runtime/source"
	"canvass/runtime/tools"
)

const listedFiles = 10

// snapshot is the work tree at one moment.
type snapshot struct {
	tree   *source.Tree
	digest string
}

// snapshots takes snapshots of a desk.
type snapshots struct{ desk *tools.Desk }

// current is as new as this run's own last write.
func (s snapshots) current(ctx context.Context) (snapshot, error) {
	box, err := s.desk.Box(ctx)
	if err != nil {
		return snapshot{}, err
	}
	return snapshot{box.Tree(), box.Tree().Digest().String()}, nil
}

// fresh also sees what others have written.
func (s snapshots) fresh(ctx context.Context) (snapshot, error) {
	s.desk.Touch()
	return s.current(ctx)
}

// changes names the files that differ in a later snapshot.
func (s snapshot) changes(later snapshot) string {
	var paths []string
	for _, file := range slices.Concat(s.tree.Files(), later.tree.Files()) {
		was, _ := s.tree.BlobID(file.Path) // a file that is not there has no id
		if is, _ := later.tree.BlobID(file.Path); was != is {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return list(slices.Compact(paths), listedFiles, ", ")
}
