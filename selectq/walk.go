package selectq

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"canvass/internal/parallel"
	"canvass/selectq/internal/convert"
	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/gitdir"
	"canvass/selectq/internal/ignore"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/store"
)

// A walk lays each folder's listing beside its part of the index. A name in
// both is a tracked file; only the others meet the ignore rules.
type walk struct {
	*Snapshot // files[i] is the file of index entry i, or has no path

	foldCase, precompose, fileModes, symlinks bool // git's settings

	mayUseStore func(path string) bool
	listings    *store.Memo
	handOver    chan folderTask // holds one ready for each worker, so that none sleeps
	pending     sync.WaitGroup

	mu         sync.Mutex
	untracked  []File
	attributes []string // folders with a .gitattributes
	rootErr    error
}

type folderTask struct {
	path       string // "", or ends in a slash
	start, end int32  // the index entries under it
	outer      *ignore.Folder
}

// walk lists the work tree. For fromWorkTree it also compares each file with
// the index, and leaves an open pin on those that differ. For fromListing it
// compares only those that mayUseStore chooses, if that is not nil.
func (r *Repo) walk(ctx context.Context, from source, mayUseStore func(path string) bool) (*Snapshot, error) {
	if r.git.Bare {
		return r.Commit(ctx, "HEAD")
	}
	listings := r.openListings()
	x, err := r.staging.read(ctx)
	if err != nil {
		return nil, err
	}
	return r.walkWith(ctx, x, listings, from, mayUseStore)
}

// openListings starts to read the folders' stored listings, which can go on while the index is read.
func (r *Repo) openListings() *store.Memo { return store.OpenMemo(r.storeDir, r.Root(), "listings") }

func (r *Repo) walkWith(ctx context.Context, x *index.Index, listings *store.Memo, from source, mayUseStore func(string) bool) (*Snapshot, error) {
	config, shortage := r.git.Config, disk.Watch()
	w := &walk{
		Snapshot:    &Snapshot{repo: r, source: from, index: x, files: disk.Table[File](len(x.Entries))},
		foldCase:    config.Bool("core.ignorecase", false),
		precompose:  config.Bool("core.precomposeunicode", false),
		fileModes:   config.Bool("core.filemode", true),
		symlinks:    config.Bool("core.symlinks", true),
		mayUseStore: mayUseStore,
		listings:    listings,
		handOver:    make(chan folderTask, parallel.Cores()),
	}
	for range parallel.Cores() {
		worker := &walker{walk: w, cursor: disk.NewCursor(r.Root()), here: siblings{index: x}}
		go worker.work(ctx)
	}
	excludes := func() string {
		return r.git.UserFile("core.excludesfile", "ignore") + "\n" + strings.TrimPrefix(r.git.InfoFile("exclude"), "\ufeff")
	}
	w.pending.Add(1)
	w.handOver <- folderTask{end: int32(len(x.Entries)), outer: ignore.Outer(excludes, w.foldCase)}
	w.pending.Wait()
	close(w.handOver)
	if err := cmp.Or(ctx.Err(), shortage()); err != nil {
		return nil, err
	}
	if w.rootErr != nil {
		return nil, fmt.Errorf("cannot list %s: %w", r.Root(), w.rootErr)
	}
	r.save(w.listings)
	w.gather()
	s, folders := w.Snapshot, w.attributes
	s.conversions = sync.OnceValue(func() *convert.Rules { return s.readConversions(folders) })
	return s, nil
}

// gather closes the gaps that deleted files left, and merges in the untracked ones.
func (w *walk) gather() {
	kept := 0
	for i := range w.files {
		if w.files[i].Path == "" {
			e := &w.index.Entries[i]
			if !e.SkipWorktree() {
				continue
			}
			w.files[i] = File{Path: e.Path, Skip: Sparse, Tracked: true, mode: e.Mode(), entry: e}
		}
		if kept != i {
			w.files[kept] = w.files[i]
		}
		kept++
	}
	slices.SortFunc(w.untracked, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	w.files = append(w.files[:kept], w.untracked...)
	for rest := w.untracked; len(rest) > 0; {
		last, place := len(rest)-1, kept+len(rest)-1
		if kept > 0 && w.files[kept-1].Path > rest[last].Path {
			kept--
			w.files[place] = w.files[kept]
		} else {
			w.files[place], rest = rest[last], rest[:last]
		}
	}
}

func (s *Snapshot) readConversions(folders []string) *convert.Rules {
	git := s.repo.git
	sources := []convert.Source{{Content: git.UserFile("core.attributesfile", "attributes")}}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		sources = append(sources, convert.Source{Folder: folder, Content: s.readRules(folder + ".gitattributes")})
	}
	sources = append(sources, convert.Source{Content: git.InfoFile("attributes")})
	return convert.NewRules(sources, git.Config.Bool("core.autocrlf", false), git.Config.Bool("core.ignorecase", false))
}

// readRules returns a .gitignore or a .gitattributes as git finds it: not
// through a symlink, and from the index if a sparse checkout leaves it out.
func (s *Snapshot) readRules(path string) string {
	r := s.newReader()
	defer r.close()
	content, _, err := r.cursor.ReadFile(path, gitdir.MaxTextSize)
	if e := s.index.Find(path); err != nil && e != nil && e.SkipWorktree() {
		content = r.staged(e)
	}
	return string(content)
}
