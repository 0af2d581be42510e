package planner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"canvass/internal/words"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/change"
	"canvass/scan/finding"
	"canvass/secret"
	"canvass/selectq"
	"canvass/shard/outline"
)

const (
	maxFixFiles     = 300
	maxDiffBytes    = 48 << 10
	maxMessages     = 20
	maxMessageBytes = 4 << 10
)

// Fix is a commit, or a range of them, that mended a mistake.
type Fix struct {
	// Rev names it by whole ids, so it means the same once a branch has moved.
	Rev string

	shown         shownFix
	before, after fixSide
}

// shownFix is what the planner is told of a fix, with secrets masked.
type shownFix struct {
	Message string `json:"message"`
	Diff    string `json:"diff"`
}

// fixSide is the code before a fix or after it, as a change from the other side.
type fixSide struct {
	tree   *source.Tree
	change *change.Change
}

// OpenTree returns the tree of a commit.
type OpenTree func(ctx context.Context, rev string) (*source.Tree, error)

// ReadFix reads the fix that rev names. A merge is what it brought to its first
// parent, and a range A..B is what B has added since it left A.
func ReadFix(ctx context.Context, repo *selectq.Repo, rev string, open OpenTree) (*Fix, error) {
	from, to, err := endsOf(repo, rev)
	if err != nil {
		return nil, err
	}
	f := &Fix{Rev: string(to)}
	if strings.Contains(rev, "..") {
		f.Rev = string(from + ".." + to)
	}
	if f.before.tree, err = open(ctx, string(from)); err != nil {
		return nil, err
	}
	if f.after.tree, err = open(ctx, string(to)); err != nil {
		return nil, err
	}
	if err := f.compare(ctx); err != nil {
		return nil, err
	}
	f.shown.Message, err = messages(repo, from, to, secretsIn(f.after.change))
	return f, err
}

// endsOf finds the commits before and after a fix.
func endsOf(repo *selectq.Repo, rev string) (from, to selectq.ObjectID, err error) {
	resolve := func(rev string) (selectq.ObjectID, error) {
		id, err := repo.Resolve(cmp.Or(rev, "HEAD"))
		if err != nil {
			return "", fmt.Errorf("%w; name a commit of this clone, or fetch the rest of a shallow one with `git fetch --unshallow`", err)
		}
		return id, nil
	}
	if first, last, isRange := strings.Cut(rev, ".."); isRange {
		if from, err = resolve(first); err != nil {
			return "", "", err
		}
		if to, err = resolve(strings.TrimPrefix(last, ".")); err != nil {
			return "", "", err
		}
		if from, err = repo.MergeBase(from, to); err != nil {
			return "", "", fmt.Errorf("%w; if the clone is shallow, deepen it with `git fetch --unshallow`", err)
		} else if from == to {
			return "", "", errors.New("the range holds no commit; write the older end first")
		}
		return from, to, nil
	}
	if to, err = resolve(rev); err != nil {
		return "", "", err
	}
	parents, err := repo.Parents(to)
	if err != nil {
		return "", "", err
	} else if len(parents) == 0 {
		return "", "", errors.New("it is a first commit, so there was no code for it to fix")
	}
	if from, err = repo.Resolve(string(parents[0])); err != nil {
		return "", "", fmt.Errorf("this shallow clone lacks the code before it; fetch that with `git fetch --depth 2 origin %s`", to)
	}
	return from, to, nil
}

// compare works out the diff, and refuses one that cannot be a fix.
func (f *Fix) compare(ctx context.Context) error {
	changed, err := selectq.Changes(ctx, f.before.tree.Snapshot, f.after.tree.Snapshot)
	if err != nil {
		return err
	} else if len(changed) > maxFixFiles {
		return fmt.Errorf("it changes %s, and a fix may change %d; name the commit in it that made the fix", words.Count(len(changed), "file"), maxFixFiles)
	}
	if f.after.change, err = change.Between(ctx, f.before.tree, f.after.tree); err != nil {
		return err
	}
	if !slices.ContainsFunc(f.after.change.Files, isEdited) {
		return errors.New("it changes no line of a file that was there before, so it shows no mistake; describe the mistake as a goal instead")
	}
	f.shown.Diff = diffOf(f.after.change)
	f.before.change, err = change.Between(ctx, f.after.tree, f.before.tree)
	return err
}

func isEdited(f *change.File) bool {
	return f.Before != nil && (f.Removes(1, f.Before.Lines()) || f.After != nil && f.Adds(1, f.After.Lines()))
}

// diffOf shows source before the rest and short edits before long ones, so that what
// is cut from a long diff is a lock file or generated code rather than the fix.
func diffOf(c *change.Change) string {
	rank := map[*change.File]int{}
	for _, f := range c.Files {
		rank[f] = len((&change.Change{Files: []*change.File{f}}).Diff(nil, maxDiffBytes))
		if !outline.Detect(f.Name(), "").Source || cmp.Or(f.After, f.Before).IsTest() {
			rank[f] += 2 * maxDiffBytes
		}
	}
	files := slices.SortedStableFunc(slices.Values(c.Files), func(a, b *change.File) int { return rank[a] - rank[b] })
	return (&change.Change{Files: files}).Diff(nil, maxDiffBytes)
}

// secretsIn lists the masked values of a change's files, on both sides.
func secretsIn(c *change.Change) (values []string) {
	for _, f := range c.Files {
		for _, doc := range []*source.Doc{f.Before, f.After} {
			if doc != nil {
				values = append(values, secret.Values(doc.Source(), doc.Unmasked)...)
			}
		}
	}
	return values
}

// messages joins those of the newest commits that lead to one commit and not to the other.
func messages(repo *selectq.Repo, from, to selectq.ObjectID, secrets []string) (string, error) {
	var all []string
	commits := []selectq.ObjectID{to}
	for i := 0; i < min(len(commits), maxMessages); i++ {
		message, err := repo.Message(commits[i])
		if err != nil {
			return "", err
		}
		all = append(all, finding.Prose(secret.MaskWith(source.Clean([]byte(message)), secrets), maxMessageBytes))
		parents, _ := repo.Parents(commits[i]) // the commit has just been read
		for _, parent := range parents {
			if base, err := repo.MergeBase(parent, from); err == nil && base != parent && !slices.Contains(commits, parent) {
				commits = append(commits, parent)
			}
		}
	}
	return strings.Join(all, "\n\n"), nil
}

// String is [Fix.Rev] with short ids.
func (f *Fix) String() string {
	ids := strings.Split(f.Rev, "..")
	for i, id := range ids {
		ids[i] = id[:7]
	}
	return strings.Join(ids, "..")
}

// readTool is the tool read, on the code before the fix.
func (f *Fix) readTool() runtime.Tool {
	const read = "read"
	specs, before := tools.Specs(), tools.New(f.before.tree, tools.IgnoreLines)
	tool := runtime.Tool{Run: func(ctx context.Context, args json.RawMessage) (string, error) {
		reply, err := before.Call(ctx, read, args)
		if reply.Failed {
			return "", errors.New(reply.Text)
		}
		return reply.Text, err
	}}
	tool.Tool = specs[slices.IndexFunc(specs, func(spec agent.Tool) bool { return spec.Name == read })]
	tool.Name, tool.Description = "read_before_fix", "Show lines of a file as it stood before the fix."
	return tool
}
