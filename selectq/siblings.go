package selectq

import (
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/objects"
)

// siblings are the names in one folder, on disk and in the index. The value is
// reused from folder to folder.
type siblings struct {
	index     *index.Index
	tracked   []child // in the index's order
	untracked []child // on disk, and not in the index
}

type child struct {
	name       string    // a folder's ends in a slash
	start, end int32     // a folder's index entries; a file's is start, and end is 0
	kind       disk.Kind // on disk; 0 if it is not there
}

func (c *child) isFolder() bool { return c.end != 0 }

// fromIndex starts on a folder, with the files and subfolders that the index has in it.
func (s *siblings) fromIndex(task folderTask) {
	s.tracked, s.untracked = s.tracked[:0], s.untracked[:0]
	for i := task.start; i < task.end; {
		path := s.index.Entries[i].Path
		c := child{name: path[len(task.path):], start: i}
		if slash := strings.IndexByte(c.name, '/'); slash >= 0 {
			c.name = c.name[:slash+1]
			c.end = i + int32(index.CountUnder(s.index.Entries[i:task.end], path[:len(task.path)+len(c.name)]))
		}
		s.tracked, i = append(s.tracked, c), max(c.end, i+1)
	}
}

// find returns the tracked child that a name on disk stands for, or nil. A
// folder stands for a folder or a submodule, and anything else for a file.
func (s *siblings) find(name string) *child {
	if i, ok := slices.BinarySearchFunc(s.tracked, name, func(c child, name string) int { return strings.Compare(c.name, name) }); ok {
		return &s.tracked[i]
	}
	if name, isFolder := strings.CutSuffix(name, "/"); isFolder {
		if c := s.find(name); c != nil && s.index.Entries[c.start].Mode() == objects.Gitlink {
			return c
		}
	}
	return nil
}

// matchListing notes which tracked children are on disk, and which names are untracked.
func (s *siblings) matchListing(listing disk.Listing, foldCase bool) (hasGit bool) {
	next := s.tracked // both are in the same order, so the first of these is the likely one
	for name, kind := range listing.All() {
		order := 1
		for ; len(next) > 0; next = next[1:] {
			if order = strings.Compare(next[0].name, name); order >= 0 {
				break
			}
		}
		if name[0] == '.' && isGitName(strings.TrimSuffix(name, "/"), foldCase) {
			hasGit = true
		} else if order == 0 {
			next[0].kind, next = kind, next[1:]
		} else if c := s.find(name); c != nil {
			c.kind = kind
		} else {
			s.untracked = append(s.untracked, child{name: name, kind: kind})
		}
	}
	return hasGit
}

// matchOtherSpellings finds tracked names that the file system lists in another
// case or Unicode form, and takes as the same.
func (s *siblings) matchOtherSpellings(cursor *disk.Cursor, folder string, precompose bool) {
	for i := range s.untracked {
		if c := &s.untracked[i]; precompose && runtime.GOOS == "darwin" {
			c.name = norm.NFC.String(c.name)
		}
	}
	for _, missing := range s.tracked {
		if missing.kind != 0 {
			continue
		}
		name := strings.TrimSuffix(missing.name, "/")
		i := slices.IndexFunc(s.untracked, func(c child) bool { return strings.EqualFold(strings.TrimSuffix(c.name, "/"), name) })
		if i < 0 {
			continue
		}
		st, err := cursor.Lstat(folder + name)
		if st.Kind == disk.Folder {
			name += "/"
		}
		if c := s.find(name); err == nil && c != nil {
			c.kind, s.untracked = st.Kind, slices.Delete(s.untracked, i, i+1)
		}
	}
}

func isGitName(name string, foldCase bool) bool {
	return name == ".git" || foldCase && strings.EqualFold(name, ".git")
}

// hasDotFile reports whether the index or the disk has a file of that name. Such names sort early.
func (s *siblings) hasDotFile(name string) bool {
	for i := 0; i < len(s.tracked) && s.tracked[i].name < "/"; i++ {
		if s.tracked[i].name == name {
			return true
		}
	}
	return slices.ContainsFunc(s.untracked, func(c child) bool { return c.name == name })
}
