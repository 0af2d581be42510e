package selectq

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"canvass/selectq/internal/gitdir"
	"canvass/selectq/internal/objects"
)

// Identity is the same for the clones of one repository, shallow ones included,
// and differs between repositories. It is the host and path of the remote, such as
// "example.com/team/app", whatever the protocol and the credentials. A clone of a
// local repository has that one's identity. With no remote it is the folder, and
// the first commit, since another repository may take the same folder later.
func (r *Repo) Identity() string { return r.identity() }

// Identity is that of the snapshot's repository.
func (s *Snapshot) Identity() string { return s.repo.Identity() }

func identityOf(git *gitdir.Repository) string {
	const maxHops = 8 // local repositories may be each other's remotes
	for range maxHops {
		remote := remoteOf(git.Config)
		if remote == "" {
			break
		}
		host, path := splitRemote(remote)
		if host != "" {
			return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
		}
		dir := gitdir.Resolve(git.Root, filepath.FromSlash(path))
		origin, err := gitdir.Find(dir)
		if err != nil || origin.Root != dir && origin.GitDir != dir {
			return dir
		}
		git = origin
	}
	return cmp.Or(git.CommonDir, git.Root) + firstCommit(git)
}

// remoteOf returns the address of origin, or else of the first remote by name.
func remoteOf(config gitdir.Config) string {
	for _, name := range append([]string{"remote.origin.url"}, slices.Sorted(maps.Keys(config))...) {
		if strings.HasPrefix(name, "remote.") && strings.HasSuffix(name, ".url") && config[name] != "" {
			return config[name]
		}
	}
	return ""
}

// splitRemote reads a URL, git's [user@]host:path, or a local path, which has no host.
func splitRemote(remote string) (host, path string) {
	if parsed, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		return parsed.Hostname(), parsed.Path
	}
	host, path, found := strings.Cut(remote, ":")
	if !found || strings.Contains(host, "/") || filepath.VolumeName(remote) != "" {
		return "", remote
	}
	return host[strings.LastIndex(host, "@")+1:], path
}

// firstCommit follows HEAD's first parents to their end. It is "" if there is no
// commit, or if the repository lacks the first.
func firstCommit(git *gitdir.Repository) string {
	db := objects.Open(git)
	defer db.Close()
	id, err := db.Resolve("HEAD")
	for err == nil {
		var commit objects.Commit
		if commit, err = db.Commit(id); len(commit.Parents) > 0 {
			id = commit.Parents[0]
		} else if err == nil {
			return "@" + id.Hex()
		}
	}
	return ""
}
