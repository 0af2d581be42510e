package selectq

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"canvass/selectq/internal/gitdir"
	"canvass/selectq/internal/objects"
)

// The errors that [Repo.Resolve] and [Repo.MergeBase] wrap.
var (
	ErrUnknownRevision = objects.ErrUnknownRevision
	ErrNoMergeBase     = objects.ErrNoMergeBase
)

// history is the part of a [Repo] that answers for refs and commits.
type history struct {
	git     *gitdir.Repository
	objects *objects.DB
}

// Resolve returns the commit that a revision names, or wraps [ErrUnknownRevision].
func (h history) Resolve(rev string) (ObjectID, error) {
	id, err := h.objects.Resolve(rev)
	return ObjectID(id.Hex()), err
}

// SymbolicRef returns the full name of the ref that HEAD, or a ref such as
// refs/remotes/origin/HEAD, stands for, or "" if it stands for none.
func (h history) SymbolicRef(name string) string {
	if h.git.Config["extensions.refstorage"] == "reftable" {
		target, _ := h.git.Output("symbolic-ref", "--quiet", name) // it fails for none
		return strings.TrimSpace(target)
	}
	folder := h.git.CommonDir
	if name == "HEAD" {
		folder = h.git.GitDir
	}
	_, target, _ := strings.Cut(gitdir.ReadText(filepath.Join(folder, name)), "ref:")
	return strings.TrimSpace(target)
}

func (h history) rawID(id ObjectID) (objects.ID, error) {
	raw, ok := h.objects.ParseID(string(id))
	if !ok {
		return "", fmt.Errorf("%w %q: it is not a whole object id", ErrUnknownRevision, id)
	}
	return raw, nil
}

// Parents returns the parents that a commit names, even those that a shallow clone lacks.
func (h history) Parents(commit ObjectID) ([]ObjectID, error) {
	id, err := h.rawID(commit)
	if err != nil {
		return nil, err
	}
	parsed, err := h.objects.Commit(id)
	var parents []ObjectID
	for _, parent := range parsed.Parents {
		parents = append(parents, ObjectID(parent.Hex()))
	}
	return parents, err
}

// Committed returns the committer's time of a commit.
func (h history) Committed(commit ObjectID) (time.Time, error) {
	id, err := h.rawID(commit)
	if err != nil {
		return time.Time{}, err
	}
	parsed, err := h.objects.Commit(id)
	return time.Unix(parsed.Time, 0).UTC(), err
}

// Message returns a commit's message, as its author encoded it.
func (h history) Message(commit ObjectID) (string, error) {
	id, err := h.rawID(commit)
	if err != nil {
		return "", err
	}
	return h.objects.Message(id)
}

// MergeBase returns the best common ancestor of two commits. It wraps
// [ErrNoMergeBase] if there is none, or if a shallow clone may hide it.
func (h history) MergeBase(a, b ObjectID) (ObjectID, error) {
	first, errA := h.rawID(a)
	second, errB := h.rawID(b)
	if err := cmp.Or(errA, errB); err != nil {
		return "", err
	}
	base, err := h.objects.MergeBase(first, second)
	return ObjectID(base.Hex()), err
}
