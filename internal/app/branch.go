package app

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"canvass/scan/history"
	"canvass/selectq"
)

// findBranch says whose history a scan belongs to. Rev and base are as the user gave them, or "".
func findBranch(repo *selectq.Repo, rev, base string) history.Branch {
	job := currentJob()
	b := history.Branch{Default: cmp.Or(job.defaultBranch, DefaultBranch(repo))}
	head, _ := repo.Resolve("HEAD") // there may be no commit yet
	own := strings.TrimPrefix(repo.SymbolicRef("HEAD"), "refs/heads/")
	b.Commit = head
	if rev != "" {
		b.Commit, _ = repo.Resolve(rev) // the scan has resolved it
	}
	isTip := func(branch string) bool {
		return branch != "" && slices.ContainsFunc([]string{"refs/heads/", "refs/remotes/origin/"}, func(prefix string) bool {
			tip, err := repo.Resolve(prefix + branch)
			return err == nil && tip == b.Commit
		})
	}
	named, told := strings.TrimPrefix(rev, "origin/"), strings.TrimSpace(os.Getenv("CANVASS_BRANCH"))
	switch {
	case isTip(named) && named != "HEAD":
		b.Name = named
	case b.Commit != head: // no branch is known to be there
		b.Name, b.ReadOnly = cmp.Or(told, own, b.Default), true
	case told != "":
		b.Name = told
	case job.pull != "": // its own branch may be a fork's "main"
		b.Name = "pull/" + job.pull
	case own != "" || repo.GitDir() == "":
		b.Name, b.MayRewind = own, job.branch == ""
	case job.branch != "" && cmp.Or(job.commit, string(head)) == string(head):
		b.Name = job.branch
	default:
		b.Name, b.ReadOnly = b.Default, !isTip(b.Default)
	}
	b.Bases = slices.DeleteFunc([]string{strings.TrimPrefix(base, "origin/"), job.target, b.Default}, func(name string) bool {
		return name == "" || name == "auto" || name == b.Name || b.Name == b.Default
	})
	return b
}

// DefaultBranch is "" if the clone does not show which it is.
func DefaultBranch(repo *selectq.Repo) string {
	if branch := repo.SymbolicRef("refs/remotes/origin/HEAD"); branch != "" {
		return strings.TrimPrefix(branch, "refs/remotes/origin/")
	}
	for _, ref := range []string{"refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master"} {
		if _, err := repo.Resolve(ref); err == nil {
			return ref[strings.LastIndexByte(ref, '/')+1:]
		}
	}
	return ""
}

// ciJob is what a CI platform says of the code that it has checked out.
type ciJob struct{ branch, commit, pull, target, defaultBranch string }

func currentJob() ciJob {
	env := os.Getenv
	job := ciJob{
		branch:        cmp.Or(env("CI_COMMIT_BRANCH"), env("BUILDKITE_BRANCH"), env("BRANCH_NAME")),
		commit:        cmp.Or(env("GITHUB_SHA"), env("CI_COMMIT_SHA")),
		pull:          cmp.Or(env("CI_MERGE_REQUEST_IID"), strings.TrimSuffix(env("BUILDKITE_PULL_REQUEST"), "false"), env("CHANGE_ID")),
		target:        cmp.Or(env("GITHUB_BASE_REF"), env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), env("BUILDKITE_PULL_REQUEST_BASE_BRANCH"), env("CHANGE_TARGET")),
		defaultBranch: cmp.Or(env("CI_DEFAULT_BRANCH"), env("BUILDKITE_PIPELINE_DEFAULT_BRANCH")),
	}
	if branch, ok := strings.CutPrefix(env("GITHUB_REF"), "refs/heads/"); ok {
		job.branch = branch
	} else if rest, ok := strings.CutPrefix(env("GITHUB_REF"), "refs/pull/"); ok {
		job.pull, _, _ = strings.Cut(rest, "/")
	}
	if event, err := readGitHubEvent(); err == nil {
		job.pull = cmp.Or(job.pull, event.PullRequest.Number.String(), event.Issue.Number.String())
		job.defaultBranch = cmp.Or(job.defaultBranch, event.Repository.DefaultBranch)
	}
	return job
}

type gitHubEvent struct {
	Before      string
	PullRequest struct {
		Number     json.Number
		Head, Base struct{ SHA, Ref string }
	} `json:"pull_request"`
	Issue      struct{ Number json.Number } // a comment's, which may be a pull request
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
}

// readGitHubEvent gives an empty event outside GitHub.
func readGitHubEvent() (event gitHubEvent, err error) {
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return event, nil
	}
	data, err := os.ReadFile(path)
	err = cmp.Or(err, json.Unmarshal(data, &event))
	return event, err
}
