package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"canvass/selectq"
)

// findBase returns the commit that a change is measured from. If that cannot be
// found, the error says what to fetch: a guess could make the change look empty.
// The change ends at the scanned commit, or with "" in the work tree.
func findBase(repo *selectq.Repo, rev string, scanned selectq.ObjectID) (selectq.ObjectID, error) {
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return "", fmt.Errorf("--base needs a git repository with a commit: %w", err)
	}
	if scanned != "" {
		if parents, _ := repo.Parents(scanned); len(parents) > 0 { // a hook's commit of the index has none, and stands on HEAD
			head = scanned
		}
	}
	b := baseFinder{repo, head}
	switch {
	case strings.Contains(rev, ".."):
		return "", fmt.Errorf("--base takes one revision, not a range; the change runs from there to the work tree")
	case rev != "auto":
		return b.mergeBase(rev)
	case os.Getenv("GITHUB_EVENT_NAME") != "":
		return b.github()
	case os.Getenv("GITLAB_CI") != "" || os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA") != "":
		return b.gitlab()
	case os.Getenv("BUILDKITE") != "" || os.Getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH") != "":
		return b.buildkite()
	}
	if branch := b.ownBranchAsDefault(); branch != "" {
		return "", fmt.Errorf("--base auto would measure the change from itself, since origin/HEAD is its own branch, %q; name the base, such as --base origin/main", branch)
	}
	for _, branch := range []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"} {
		if _, err := repo.Resolve(branch); err == nil {
			return b.mergeBase(branch)
		}
	}
	return "", errors.New("--base auto found no default branch (origin/HEAD, main or master); run `git fetch origin && git remote set-head origin --auto`, or name the base")
}

type baseFinder struct {
	repo *selectq.Repo
	head selectq.ObjectID
}

// ownBranchAsDefault names the branch of origin/HEAD if that seems to be the
// change's own, as it is in a clone of a checkout. Such a base would hide all that
// was pushed.
func (b baseFinder) ownBranchAsDefault() string {
	branch := strings.TrimPrefix(b.repo.SymbolicRef("refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	if branch == "" || branch == "main" || branch == "master" {
		return ""
	}
	base, err := b.mergeBase("origin/HEAD")
	current := strings.TrimPrefix(b.repo.SymbolicRef("HEAD"), "refs/heads/")
	hasNoCommits, isUsualDefault := err == nil && base == b.head, slices.Contains([]string{"develop", "development", "dev", "trunk"}, branch)
	hasMain := slices.ContainsFunc([]string{"origin/main", "origin/master"}, func(name string) bool { _, err := b.repo.Resolve(name); return err == nil })
	if current == branch && (hasNoCommits || !isUsualDefault) || hasNoCommits && (current == "" || hasMain && !isUsualDefault) {
		return branch
	}
	return ""
}

// exactly resolves a commit that is known to be the base, however shallow the clone.
func (b baseFinder) exactly(rev string) (selectq.ObjectID, error) {
	commit, err := b.repo.Resolve(rev)
	if err != nil {
		return "", fmt.Errorf("the base %s is not in this clone; fetch it with `%s`", rev, fetchCommand(rev))
	}
	return commit, nil
}

func fetchCommand(rev string) string {
	branch := strings.TrimPrefix(rev, "origin/")
	switch {
	case regexp.MustCompile(`^[0-9a-f]{40,64}$`).MatchString(rev):
		return "git fetch origin " + rev
	case !regexp.MustCompile(`^\w[\w./+-]*$`).MatchString(rev):
		return "git fetch --unshallow origin"
	case branch != rev:
		return fmt.Sprintf("git fetch origin %s:refs/remotes/%s", branch, rev)
	}
	return fmt.Sprintf("git fetch origin %s:%s", rev, rev)
}

func (b baseFinder) mergeBase(rev string) (selectq.ObjectID, error) {
	commit, err := b.exactly(rev)
	if err != nil {
		return "", err
	}
	base, err := b.repo.MergeBase(commit, b.head)
	if errors.Is(err, selectq.ErrNoMergeBase) {
		return "", fmt.Errorf("HEAD and %s share no commit in this clone; if it is shallow, deepen it with `git fetch --unshallow origin`", rev)
	}
	return base, err
}

// branch is the merge base with a branch of the remote.
func (b baseFinder) branch(name string) (selectq.ObjectID, error) {
	if name == "" {
		return "", errors.New("--base auto cannot tell what this job's change is measured from; name the base, or leave --base out to scan everything")
	}
	if _, err := b.repo.Resolve("origin/" + name); err != nil {
		if _, err := b.repo.Resolve(name); err == nil {
			return b.mergeBase(name)
		}
	}
	return b.mergeBase("origin/" + name)
}

// testMerge returns the first parent if HEAD merges the change's tip, which may be
// unknown, into its target. That is fresher than the base which the event names.
func (b baseFinder) testMerge(tip string) (parent string, ok bool) {
	parents, err := b.repo.Parents(b.head)
	if err != nil || len(parents) != 2 || tip != "" && tip != string(parents[1]) {
		return "", false
	}
	return string(parents[0]), true
}

// push measures from where the branch stood before. A new branch has only zeros
// there, and is measured from the default branch.
func (b baseFinder) push(before, branch, defaultBranch string) (selectq.ObjectID, error) {
	if strings.Trim(before, "0") == "" {
		if branch == defaultBranch {
			defaultBranch = "" // it would be measured from itself
		}
		return b.branch(defaultBranch)
	}
	if base, err := b.mergeBase(before); err == nil {
		return base, nil
	}
	return b.exactly(before)
}

func (b baseFinder) github() (selectq.ObjectID, error) {
	event, err := readGitHubEvent()
	if err != nil {
		return "", fmt.Errorf("--base auto cannot read GitHub's event: %w", err)
	}
	name, pull := os.Getenv("GITHUB_EVENT_NAME"), event.PullRequest
	switch {
	case event.MergeGroup.BaseSHA != "":
		return b.exactly(event.MergeGroup.BaseSHA)
	case !strings.HasPrefix(name, "pull_request"):
		return b.push(event.Before, os.Getenv("GITHUB_REF_NAME"), event.Repository.DefaultBranch)
	}
	if parent, ok := b.testMerge(pull.Head.SHA); ok {
		return b.exactly(parent)
	}
	if name == "pull_request_target" && pull.Head.SHA != string(b.head) {
		return "", errors.New("this job has checked out the pull request's target, not its change; run canvass on the pull_request event")
	}
	base, err := b.branch(cmp.Or(os.Getenv("GITHUB_BASE_REF"), pull.Base.Ref))
	if err != nil && pull.Base.SHA != "" {
		if base, err := b.mergeBase(pull.Base.SHA); err == nil {
			return base, nil
		}
	}
	return base, err
}

func (b baseFinder) gitlab() (selectq.ObjectID, error) {
	if kind := os.Getenv("CI_MERGE_REQUEST_EVENT_TYPE"); kind == "merged_result" || kind == "merge_train" {
		if parent, ok := b.testMerge(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")); ok {
			return b.exactly(parent)
		}
	}
	if base := os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"); base != "" {
		return b.exactly(base)
	}
	return b.push(os.Getenv("CI_COMMIT_BEFORE_SHA"), os.Getenv("CI_COMMIT_BRANCH"), os.Getenv("CI_DEFAULT_BRANCH"))
}

func (b baseFinder) buildkite() (selectq.ObjectID, error) {
	if base := os.Getenv("BUILDKITE_MERGE_QUEUE_BASE_COMMIT"); base != "" {
		return b.exactly(base)
	}
	if target := os.Getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH"); target != "" {
		return b.branch(target)
	}
	return b.push("", os.Getenv("BUILDKITE_BRANCH"), os.Getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH"))
}
