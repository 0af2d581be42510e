package fix

// Fixes land before they have been checked together. Meanwhile a file beside the
// worktrees holds the commit that they were laid on, so that the run after a kill
// knows which of the branch's commits still owe that check.

import (
	"context"
	"os"
	"slices"
	"strings"

	"canvass/internal/atomicfile"
	"canvass/runtime/worktree"
	"canvass/scan/report"
)

func (b *branch) uncheckedFile() string { return b.dir + ".unchecked" }

// wasCutShort reports whether the last run on the branch did not see its work to the end.
func (b *branch) wasCutShort() bool {
	_, err := os.Stat(b.uncheckedFile())
	return err == nil
}

// takeOver makes the fixes that a run left unchecked this run's own, and notes
// where the unchecked ones now begin.
func (b *branch) takeOver(ctx context.Context, findings []report.Finding) error {
	from, _ := os.ReadFile(b.uncheckedFile()) // as a rule there is no such file
	if len(from) > 0 && b.start == b.tip {
		if err := b.adopt(ctx, string(from), findings); err != nil {
			return err
		}
	}
	return atomicfile.Write(b.uncheckedFile(), []byte(b.start), 0o600)
}

// adopt goes back from the tip towards from, and stops at a commit that is no fix
// or that the user has merged: those are not canvass's to lay again.
func (b *branch) adopt(ctx context.Context, from string, findings []report.Finding) error {
	done, err := b.fixes(ctx)
	if err != nil || !b.isAncestor(ctx, from, b.tip) {
		return err
	}
	fixed := map[string]bool{}
	for _, commit := range done {
		fixed[commit] = true
	}
	for b.start != from && fixed[b.start] {
		shown, err := worktree.Git(ctx, b.repo, "log", "-1", "--format=%P%n%B", b.start)
		if err != nil {
			return err
		}
		parent, message, _ := strings.Cut(shown, "\n")
		closed := slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return done[f.ID] != b.start })
		b.landed = slices.Insert(b.landed, 0, fix{b.start, message, closed})
		b.start = parent
	}
	return nil
}

// settle makes the fixes that have passed together the start of any further ones.
func (b *branch) settle() { b.start, b.landed = b.tip, nil }
