package selectq

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"canvass/internal/gittest"
)

func TestOneQuestionSeesAnIndexWrittenSinceOpen(t *testing.T) {
	r := gittest.New(t)
	r.WriteAll(map[string]string{".gitignore": "*.o\n", "late.o": "needle\n"})
	r.Commit("first")
	repo := openWith(t, r.Dir, Options{OneQuestion: true})
	repo.background.Wait()
	r.Git("add", "-f", "late.o")
	equal(t, "hits", lines(t, repo.Grep(t.Context(), needle())), []string{"late.o:1:needle"})
}

func TestOneQuestionOwnsUpToAFileOverwrittenUnderIt(t *testing.T) {
	r, storeDir := gittest.New(t), t.TempDir()
	r.Write("a", "needle\n")
	r.Commit("first")
	r.Git("update-index", "--split-index")
	settle(r)
	closeAfter := func(meanwhile func()) error {
		repo := must(Open(r.Dir, Options{StoreDir: storeDir, OneQuestion: true}))
		equal(t, "hits", lines(t, repo.Grep(t.Context(), needle())), []string{"a:1:needle"})
		meanwhile()
		return repo.Close()
	}
	check(t, closeAfter(func() {}))
	check(t, closeAfter(func() { settle(r); settle(r) })) // git's own way of writing does no harm
	matches := must(filepath.Glob(filepath.Join(storeDir, "*.matches")))[0]
	for _, name := range []string{r.Path(".git/index"), matches} {
		isMapped := false
		err := closeAfter(func() {
			maps, _ := os.ReadFile("/proc/self/maps") // there is none where nothing is mapped
			isMapped = strings.Contains(string(maps), name)
			time.Sleep(20 * time.Millisecond) // for a new timestamp
			check(t, os.WriteFile(name, must(os.ReadFile(name)), 0o600))
			if name == matches {
				check(t, os.Remove(name))
			}
		})
		if errors.Is(err, ErrOverwritten) != isMapped {
			t.Errorf("after writing into %s, mapped %t: %v", name, isMapped, err)
		}
	}
}
