package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"canvass/internal/atomicfile"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/profile"
	"canvass/scan/rules"
)

// ProfileRequest makes a [ScanRequest] one for a new profile, which reviews nothing.
type ProfileRequest struct {
	Output string `json:"output,omitempty"` // "" for the file that scans read
	Force  bool   `json:"force,omitempty"`  // replace it even if it has edits that are not committed
}

// profiled says which scans get a profile where none is committed. The repository
// can only switch that off, since an agent may not know the role.
func (l layers) profiled(hasSmallModel bool) scan.Audience {
	setting := cmp.Or(l.given.Profile, l.user.Profile)
	switch {
	case l.given.Profile == "" && l.repo.Profile == Off:
	case setting == On:
		return scan.EveryScan
	case setting == "" && hasSmallModel:
		return scan.ScansThatAsk
	}
	return scan.NoScan
}

// Profile has an agent profile the repository anew, and returns the file that it wrote.
func Profile(ctx context.Context, request Request, handle Handler) (file string, err error) {
	s, err := openScan(ctx, request)
	if err != nil {
		return "", err
	}
	defer s.Close()
	asked := *request.Scan.Profile
	file = cmp.Or(asked.Output, filepath.Join(s.Repo.Root(), rules.ProfilePath))
	if !s.Run.HasAgent() {
		return "", errors.New("a profile needs an agent; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or choose one with --agent")
	}
	if !asked.Force && !s.mayReplace(ctx, file) {
		return "", fmt.Errorf("%s has content that would be lost; commit it first, or give --force to replace it", file)
	}
	if ctx, err = s.announce(ctx, handle); err != nil {
		return "", err
	}
	if err := s.start(ctx, ScanKind, "profile"); err != nil {
		return "", err
	}
	made, err := profile.Make(ctx, s.Run, s.Head, s.options.Scans)
	if made == nil {
		return "", s.Fail(err)
	} else if err != nil {
		s.events.notice(fmt.Sprintf("the profile could not be kept in the cache: %v", err))
	}
	if asked.Output == "" {
		err = writeInRepo(s.Repo.Root(), rules.ProfilePath, made.YAML())
	} else {
		err = atomicfile.Write(file, made.YAML(), 0o644)
	}
	if err != nil {
		return "", s.Fail(err)
	}
	return file, s.End(journal.Completed, "wrote the profile")
}

// mayReplace reports whether a file holds nothing but a profile that git or the cache has too.
func (s *scanJob) mayReplace(ctx context.Context, file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return true
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	same := func(other []byte) bool { // git may have converted the line endings
		return bytes.Equal(bytes.ReplaceAll(data, []byte("\r"), nil), bytes.ReplaceAll(other, []byte("\r"), nil))
	}
	if kept := profile.Kept(s.Run.Cache(), s.Head, s.Head); kept != nil && same(kept.YAML()) {
		return true
	}
	if path, _ := s.Repo.Rel(file); path != rules.ProfilePath {
		return false
	}
	head, err := s.commit(ctx, "HEAD")
	if err != nil {
		return false
	}
	committed, _ := head.Read(rules.ProfilePath) // with none, they differ
	return same(committed)
}
