package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestReadAllGoesOnPastFilesThatAreGoneOrHaveGrown(t *testing.T) {
	root := t.TempDir()
	var files []Small
	for i := range 30 {
		path := fmt.Sprintf("f%02d", i)
		files = append(files, Small{Path: path, Size: len(path)})
		if content := []string{path, path + " and more", ""}[i%3]; content != "" {
			if err := os.WriteFile(filepath.Join(root, path), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	cursor := NewCursor(root)
	defer cursor.Close()
	cursor.ReadAll(files, make([]byte, 1<<10), true)
	for i, f := range files {
		if intact := i%3 == 0; intact && (string(f.Content) != f.Path || f.Stat.Size != 3) || !intact && f.Content != nil {
			t.Errorf("%s: read %q, of size %d", f.Path, f.Content, f.Stat.Size)
		}
	}
}
