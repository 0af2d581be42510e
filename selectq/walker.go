package selectq

import (
	"context"
	"strings"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/gitdir"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/objects"
)

// A walker is one goroutine of a walk.
type walker struct {
	*walk
	cursor *disk.Cursor
	stack  []folderTask
	here   siblings
	onDisk disk.Neighbours // in the folder at hand, if its files are to be looked at
}

func (w *walker) work(ctx context.Context) {
	for task := range w.handOver {
		for w.stack = append(w.stack, task); len(w.stack) > 0 && ctx.Err() == nil; {
			w.share()
			last := len(w.stack) - 1
			task, w.stack = w.stack[last], w.stack[:last]
			w.visit(task)
		}
		w.cursor.Close()
		w.pending.Done()
	}
}

// share gives the shallowest folder, which likely holds the most, to the next worker that is idle.
func (w *walker) share() {
	if len(w.stack) < 2 {
		return
	}
	w.pending.Add(1)
	select {
	case w.handOver <- w.stack[0]:
		w.stack = w.stack[1:]
	default:
		w.pending.Done()
	}
}

func (w *walker) list(task folderTask) (disk.Listing, error) {
	if w.listings == nil || task.path == "" {
		return w.cursor.List(task.path)
	}
	st, err := w.cursor.Lstat(strings.TrimSuffix(task.path, "/"))
	if err != nil || st.Kind != disk.Folder {
		return w.cursor.List(task.path)
	}
	if known, ok := w.listings.Get(st); ok {
		return disk.Listing(known), nil
	}
	listing, err := w.cursor.List(task.path)
	if err == nil {
		w.listings.Put(st, string(listing))
	}
	return listing, err
}

func (w *walker) visit(task folderTask) {
	listing, err := w.list(task)
	if err != nil {
		if listing = w.cannotList(task, err); listing == "" {
			return
		}
	}
	w.here.fromIndex(task)
	if hasGit := w.here.matchListing(listing, w.foldCase); hasGit && task.path != "" && task.start == task.end && gitdir.IsRoot(w.repo.osPath(task.path)) {
		f := File{Path: strings.TrimSuffix(task.path, "/"), Skip: Submodule, mode: objects.Gitlink, pin: &pin{}}
		if e := w.index.Find(f.Path); e != nil && !e.SkipWorktree() { // it has taken a file's place
			f.Tracked, f.entry = true, e
		}
		w.addUntracked(f)
		return
	}
	if w.foldCase || w.precompose {
		w.here.matchOtherSpellings(w.cursor, task.path, w.precompose)
	}

	var readIgnore func() string
	if s, folder := w.Snapshot, task.path; w.here.hasDotFile(".gitignore") {
		readIgnore = func() string { return s.readRules(folder + ".gitignore") }
	}
	rules := task.outer.Enter(task.path, readIgnore)
	if w.here.hasDotFile(".gitattributes") {
		w.mu.Lock()
		w.attributes = append(w.attributes, task.path)
		w.mu.Unlock()
	}

	if w.source == fromWorkTree || w.mayUseStore != nil {
		w.onDisk = w.cursor.In(task.path, len(w.here.tracked)+len(w.here.untracked))
	}
	for _, c := range w.here.tracked {
		switch e := &w.index.Entries[c.start]; {
		case c.kind == 0:
		case c.isFolder():
			w.stack = append(w.stack, folderTask{path: e.Path[:len(task.path)+len(c.name)], start: c.start, end: c.end, outer: rules})
		default:
			w.describe(&w.files[c.start], e.Path, e, c.kind)
		}
	}
	for _, c := range w.here.untracked {
		switch path := task.path + c.name; {
		case c.kind == disk.Special || rules.Ignores(strings.TrimSuffix(path, "/"), c.kind == disk.Folder):
		case c.kind == disk.Folder:
			w.stack = append(w.stack, folderTask{path: path, outer: rules})
		default:
			var f File
			if w.describe(&f, path, nil, c.kind) {
				w.addUntracked(f)
			}
		}
	}
}

func (w *walker) addUntracked(f File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.untracked = append(w.untracked, f)
}

// cannotList notes a folder that may hide untracked files. It returns a listing of
// what the index has there, since that can be reached with no right to list it.
func (w *walker) cannotList(task folderTask, err error) (tracked disk.Listing) {
	switch {
	case task.path == "":
		w.rootErr = err
	case !disk.IsGone(err):
		w.addUntracked(File{Path: strings.TrimSuffix(task.path, "/"), Skip: Unreadable, mode: objects.Folder})
		w.here.fromIndex(task)
		var names []string
		for _, c := range w.here.tracked {
			names = append(names, c.name)
		}
		return w.cursor.ListOnly(task.path, names)
	}
	return ""
}

// describe fills in f, unless it has gone since it was listed as of that kind. e is nil if it is untracked.
func (w *walker) describe(f *File, path string, e *index.Entry, kind disk.Kind) (isThere bool) {
	st := disk.Stat{Kind: kind}
	switch {
	case w.source == fromWorkTree:
		if st = w.onDisk.Lstat(path); st.Kind == 0 {
			return false
		}
		if st.Kind == disk.Folder || e == nil || !w.index.IsUpToDate(e, st) {
			f.pin = &pin{stat: st}
		}
	case e != nil && w.mayUseStore != nil && w.mayUseStore(path):
		now := w.onDisk.Lstat(path)
		f.upToDate = now.Kind == disk.Regular && w.index.IsUpToDate(e, now)
	}
	f.Path, f.Tracked, f.entry = path, e != nil, e
	f.mode = objects.Regular
	switch st.Kind {
	case disk.Link:
		f.mode, f.Skip = objects.Symlink, Symlink
	case disk.Folder:
		f.mode, f.Skip = objects.Gitlink, Submodule
	case disk.Special:
		f.Skip = Unreadable
	case disk.Regular:
		if f.Size = st.Size; f.Size > w.repo.maxFileSize {
			f.Skip = TooLarge
		}
		// Where the file system cannot show a mode, the index's stands.
		if e != nil && (!w.symlinks && e.Mode() == objects.Symlink || !w.fileModes && e.Mode() == objects.Executable) {
			f.mode = e.Mode()
		} else if w.fileModes && st.Executable {
			f.mode = objects.Executable
		}
	}
	return true
}
