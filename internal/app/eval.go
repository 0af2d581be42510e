package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"canvass/scan"
	"canvass/scan/eval"
	"canvass/selectq"
)

// EvalRequest says what to measure a scan against.
type EvalRequest struct {
	Labels string // the table's file
	Repos  string // the folder of the labelled trees; "" is that of Labels
	DryRun bool   // measure the selectors only
}

// Eval scans each labelled tree, under one cap for them all, and scores it.
func Eval(ctx context.Context, request Request, asked EvalRequest, handle Handler) ([]eval.Score, error) {
	request.Settings.CacheReadOnly = request.Settings.CacheReadOnly || asked.DryRun
	file, err := os.Open(asked.Labels)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trees, err := eval.ReadLabels(asked.Labels, file)
	if err != nil {
		return nil, err
	}
	dirs, revs := make([]string, len(trees)), make([]string, len(trees))
	for i, tree := range trees { // all are found before anything is spent
		if dirs[i], revs[i], err = findTree(cmp.Or(asked.Repos, filepath.Dir(asked.Labels)), tree); err != nil {
			return nil, err
		} else if err := checkCommit(dirs[i], revs[i]); err != nil {
			return nil, err
		}
	}
	scores := make([]eval.Score, len(trees))
	for i, tree := range trees {
		request.Path, request.Scan.Rev = dirs[i], revs[i]
		if scores[i], err = scoreTree(ctx, &request, tree, asked.DryRun, handle); err != nil {
			return nil, fmt.Errorf("%s: %w", request.Path, err)
		}
	}
	return scores, nil
}

// findTree returns the folder of a labelled tree, and its commit if the folder is
// a repository rather than an export of that commit.
func findTree(repos string, tree eval.Tree) (dir, rev string, err error) {
	if tree.Repo == "" {
		return ".", tree.Commit, nil
	}
	dir = filepath.Join(repos, tree.Repo)
	if _, err := os.Stat(filepath.Join(dir, tree.Commit)); err == nil {
		return filepath.Join(dir, tree.Commit), "", nil
	} else if _, err := os.Stat(dir); err != nil {
		return "", "", fmt.Errorf("%s is not at %s; clone it there, or give --repos", tree.Repo, dir)
	}
	for _, marker := range []string{".git", "HEAD"} {
		if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
			rev = tree.Commit
		}
	}
	return dir, rev, nil
}

// checkCommit fails if a clone lacks a labelled commit, as a shallow one does.
func checkCommit(dir, rev string) error {
	if rev == "" {
		return nil
	}
	repo, err := selectq.Open(dir, selectq.Options{})
	if err != nil {
		return err
	}
	defer repo.Close()
	if _, err := repo.Resolve(rev); err != nil {
		return fmt.Errorf("%s: %w; fetch that commit, or correct the table", dir, err)
	}
	return nil
}

// scoreTree adds what it spends to the request.
func scoreTree(ctx context.Context, request *Request, tree eval.Tree, dryRun bool, handle Handler) (score eval.Score, err error) {
	s, err := openScan(ctx, *request)
	if err != nil {
		return score, err
	}
	defer s.Close()
	if ctx, err = s.announce(ctx, handle); err != nil {
		return score, err
	}
	s.options.NoNotes = true // a model gets no credit for what another found
	for i, label := range tree.Labels {
		tree.Labels[i].Path = path.Join(s.options.Path, label.Path)
		if _, ok := s.Head.Lookup(tree.Labels[i].Path); !ok {
			s.events.notice(fmt.Sprintf("%s has no file %s, so its label counts as missed", request.Path, label.Path))
		}
	}
	dry, err := scan.DryRun(ctx, s.Run, s.options)
	if err != nil {
		return score, err
	}
	score = eval.Selection(tree.Labels, dry)
	score.Repo, score.Commit = cmp.Or(tree.Repo, "."), tree.Commit
	if dryRun || !s.Run.HasAgent() {
		return score, nil
	}
	r, err := s.run(ctx, time.Now())
	if err != nil {
		return score, err
	}
	score.Review, request.Spent = eval.Findings(tree.Labels, r), s.Run.Queue.Spent()
	return score, nil
}
