package journal

import (
	"errors"
	"os"
	"testing"
)

// On Windows the summary cannot be replaced while a reader has it open. Here a folder is in its way.
func TestARunOutlivesASummaryThatCannotBeReplaced(t *testing.T) {
	folder := Folder(t.TempDir())
	w, err := folder.Start(Header{})
	if err != nil {
		t.Fatal(err)
	}
	path := folder.Path(summaryFile)
	if err := errors.Join(os.Rename(path, path+".held"), os.Mkdir(path, 0o700)); err != nil {
		t.Fatal(err)
	}
	w.Append(Event{Type: RunStatus, Status: Paused})
	if err := errors.Join(w.End(Completed, ""), os.Remove(path), os.Rename(path+".held", path)); err != nil {
		t.Fatal(err)
	}
	if summary, err := folder.Summary(); err != nil || summary.Status != Completed {
		t.Errorf("the run is %q, %v", summary.Status, err)
	}
}
