package change

import (
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/secret"
	"canvass/selectq"
	"canvass/shard/outline"
)

// describe finds what the change does to a file besides editing its text.
func (f *File) describe(base, head *source.Tree) {
	before, existed := base.Lookup(f.OldPath)
	after, exists := head.Lookup(f.Path)
	oldID, _ := before.BlobID()
	newID, _ := after.BlobID()
	f.SameContent = oldID != "" && oldID == newID
	note := func(format string, args ...any) {
		f.Facts = append(f.Facts, secret.Mask(fmt.Sprintf("%q ", f.Name())+fmt.Sprintf(format, args...)))
	}
	if f.Renamed() {
		note("was renamed from %q", f.OldPath)
	}
	switch {
	case !existed || !exists || before.Executable() == after.Executable():
	case after.Executable():
		note("was made executable (mode 100644 to 100755)")
	default:
		note("is no longer executable (mode 100755 to 100644)")
	}
	switch wasLink, isLink := before.Skip == selectq.Symlink, after.Skip == selectq.Symlink; {
	case wasLink && isLink:
		note("is a link to %q, and was one to %q", head.LinkTarget(f.Path), base.LinkTarget(f.OldPath))
	case isLink:
		note("is a new link to %q", head.LinkTarget(f.Path))
	case wasLink:
		note("is no longer a link to %q", base.LinkTarget(f.OldPath))
	}
}

// Renamed reports whether the file is on both sides, under different paths.
func (f *File) Renamed() bool { return f.Path != "" && f.OldPath != "" && f.Path != f.OldPath }

// Added is the change that would add a file whole.
func Added(doc *source.Doc) *File {
	f := &File{Change: selectq.Change{Path: doc.Path}, After: doc}
	f.align()
	return f
}

// Deleted is the change that would delete a file whole.
func Deleted(doc *source.Doc) *File {
	f := &File{Change: selectq.Change{OldPath: doc.Path}, Before: doc}
	f.align()
	return f
}

// TakesEffect reports whether a file's name marks it as code or configuration, as
// against prose or something like a backup.
func TakesEffect(doc *source.Doc) bool {
	return doc != nil && doc.Language() != outline.Detect("", "") && doc.Language().Name != "text"
}

const factsHeading = "# These files changed in name, mode or link target, which can switch code or a guard on or off. " +
	"A plain move is no fault. Read a file if in doubt, and to report one, quote its line below.\n"

// FactEdits shows the files' facts, as many to an edit as fit, so that moving a
// folder costs little. Each fact is one of its edit's Removed lines, to be quoted.
func FactEdits(files []*File) (edits []*Edit) {
	var facts []Removal
	for _, f := range files {
		for _, fact := range f.Facts {
			facts = append(facts, Removal{Text: source.Excerpt(fact, 0, maxLineBytes), Near: 1, Path: f.Name()})
		}
	}
	for len(facts) > 0 {
		edit := &Edit{}
		edit.Removed, facts = Fit(facts)
		edit.Diff = factsHeading + edit.RemovedText()
		edits = append(edits, edit)
	}
	return edits
}

const maskedNote = " The change edits a masked value in the line above."

// maskedIn returns the bytes of a line that masking hides.
func maskedIn(doc *source.Doc, line int) string {
	shown, real := doc.Text(line, line), doc.UnmaskedLine(line)
	if shown == real {
		return ""
	}
	var hidden strings.Builder
	for i := range len(real) {
		if shown[i] != real[i] {
			hidden.WriteByte(real[i])
		}
	}
	return hidden.String()
}

// editsMasked reports whether an added line has another masked value than the
// removed ones had. The two may look the same in a diff.
func (f *File) editsMasked(line int, removed []Removal) bool {
	if !slices.ContainsFunc(removed, func(r Removal) bool { return r.masked != "" }) {
		return false
	}
	now, shown := maskedIn(f.After, line), f.After.Text(line, line)
	lookalike := slices.IndexFunc(removed, func(r Removal) bool { return r.Text == shown })
	if lookalike >= 0 { // two settings may have swapped their values
		removed = removed[lookalike : lookalike+1]
	}
	return now != "" && !slices.ContainsFunc(removed, func(r Removal) bool { return r.masked == now })
}
