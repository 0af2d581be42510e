package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"canvass/journal"
	"canvass/scan"
	"canvass/scan/report"
	"canvass/shard/outline"
)

// A reviewer that sends changed files whole is charged this much for its
// instructions, once for every five files.
const (
	bytesPerCall = 4096
	filesPerCall = 5
)

// cost is the bytes that a scan sent.
type cost struct {
	skim, mapPrompts, mapReplies, verify, reduce int
	code                                         int // the part of mapPrompts that is the sites' text
	again                                        int // the part of the map's that went to shards whose own code had been reviewed before
	shards, definitions                          int // counts
}

func (c cost) mapped() int { return c.mapPrompts + c.mapReplies }
func (c cost) total() int  { return c.skim + c.mapped() + c.verify + c.reduce }

// step is what one commit cost.
type step struct {
	full, rescan, base cost
	files              int // the bytes of sending its changed source files whole
	findings, stale    int
	regrouped          int // shards of the cold scan whose sites the rescan had in other company
}

// history is a scratch clone on its way through the commits.
type history struct {
	options
	scratch, clone, self string
	commits              []string // oldest first; the first only fills the cache

	// seen holds the digests in the map agents' receipts, of the full scans with a kept cache.
	seen map[string]bool
}

func openHistory(o options, scratch string) (h *history, err error) {
	h = &history{options: o, scratch: scratch, clone: filepath.Join(scratch, "repo"), seen: map[string]bool{}}
	if h.self, err = os.Executable(); err != nil {
		return nil, err
	}
	if h.canvass, err = filepath.Abs(o.canvass); err != nil {
		return nil, err
	}
	if _, err := git(".", "clone", "-q", "--no-checkout", "--", o.repo, h.clone); err != nil {
		return nil, err
	}
	listed, err := git(h.clone, "rev-list", "--first-parent", "--reverse", fmt.Sprint("-", o.commits+1), "HEAD")
	if err != nil {
		return nil, err
	}
	if h.commits = strings.Fields(listed); len(h.commits) <= o.commits {
		return nil, fmt.Errorf("%s has %d first-parent commits; give -commits a lower number", o.repo, len(h.commits))
	}
	if _, err := git(h.clone, "checkout", "-qf", h.commits[0]); err != nil {
		return nil, err
	}
	_, err = h.rescan()
	return h, err
}

func (h *history) advance(parent, commit string) (s step, err error) {
	if _, err := git(h.clone, "checkout", "-qf", commit); err != nil {
		return s, err
	}
	base, err := h.scanChange(parent)
	if err != nil {
		return s, err
	}
	warm, err := h.rescan()
	if err != nil {
		return s, err
	}
	if err := os.RemoveAll(filepath.Join(h.scratch, "cold")); err != nil {
		return s, err
	}
	cold, err := h.scan("cold")
	if err != nil {
		return s, err
	}
	s = step{full: cold.cost, rescan: warm.cost, base: base.cost, findings: len(cold.Findings)}
	stored, err := scan.Load(journal.Folder(filepath.Join(h.scratch, "warm", "runs", warm.Run.ID)))
	if err != nil {
		return s, err
	}
	stale, regrouped := h.compare(stored.Trail.Shards, cold.maps)
	s.stale, s.regrouped = stale+differences(warm.Findings, cold.Findings, regrouped), len(regrouped)
	s.files, err = h.changedFileBytes(parent, commit, cold.Coverage.Skipped)
	return s, err
}

// compare checks the clean verdicts, which do not show in a report. One is stale if no
// agent whose answer could have been kept saw what the fresh one sees.
//
// A rescan keeps a site that once held a finding, though the skim no longer picks it. The
// shards around it then differ from the cold scan's, and only their sites can be compared.
func (h *history) compare(warm []scan.ShardTrail, cold []receipt) (stale int, regrouped []string) {
	for _, r := range cold {
		isSame := func(shard scan.ShardTrail) bool {
			return slices.EqualFunc(shard.Sites, r.IDs, func(s scan.SiteTrail, id string) bool { return s.ID == id })
		}
		switch {
		case slices.ContainsFunc(r.EachSite, func(site string) bool { return !h.seen[site] }):
			stale++
		case !slices.ContainsFunc(warm, isSame):
			regrouped = append(regrouped, r.View)
		case !h.seen[r.View]:
			stale++
		}
	}
	return stale, regrouped
}

func (h *history) rescan() (outcome, error) {
	warm, err := h.scan("warm")
	for _, r := range warm.maps {
		if h.seen[r.Sites] {
			warm.cost.again += r.Prompt + r.Replies
		}
		for _, part := range append(r.EachSite, r.Sites, r.View) {
			h.seen[part] = true
		}
	}
	return warm, err
}

// scanChange scans as a pull request's job does: it reads the default branch's
// cache, and what it adds never gets back there.
func (h *history) scanChange(parent string) (outcome, error) {
	cache := filepath.Join(h.scratch, "warm", "cache")
	const entries = "v*/??/*/*.json"
	before, _ := fs.Glob(os.DirFS(cache), entries) // only a malformed pattern fails
	changed, err := h.scan("warm", "--base", parent)
	after, _ := fs.Glob(os.DirFS(cache), entries)
	for _, name := range after {
		if _, old := slices.BinarySearch(before, name); !old {
			err = errors.Join(err, os.Remove(filepath.Join(cache, name)))
		}
	}
	return changed, err
}

type outcome struct {
	report.Report
	cost cost
	maps []receipt
}

// scan runs canvass with nothing in its environment that could name another agent.
// An incomplete scan is an error.
func (h *history) scan(home string, args ...string) (o outcome, err error) {
	ledger := filepath.Join(h.scratch, "ledger")
	if err := os.WriteFile(ledger, nil, 0o600); err != nil {
		return o, err
	}
	cmd := exec.Command(h.canvass, append([]string{"scan", "--agent", "exec:'" + h.self + "'", "--format", "json", "--fail-on", "none", "--skim", h.skim}, args...)...)
	cmd.Dir, cmd.Env = h.clone, []string{"CANVASS_HOME=" + filepath.Join(h.scratch, home), ledgerVariable + "=" + ledger, "GORACE=atexit_sleep_ms=0"}
	if h.peek {
		cmd.Env = append(cmd.Env, peekVariable+"="+h.clone)
	}
	out, err := output(cmd)
	if decoding := json.Unmarshal(out, &o.Report); err != nil || decoding != nil {
		return o, fmt.Errorf("%w; unreviewed: %v", errors.Join(err, decoding), o.Coverage.Unreviewed)
	}
	receipts, err := os.ReadFile(ledger)
	for line := range bytes.Lines(receipts) {
		var r receipt
		err = errors.Join(err, json.Unmarshal(line, &r))
		switch r.Role {
		case "map":
			o.cost.mapPrompts += r.Prompt
			o.cost.mapReplies += r.Replies
			o.cost.definitions += r.Definitions
			o.cost.shards++
			o.cost.code += r.Code
			o.maps = append(o.maps, r)
		case "skim":
			o.cost.skim += r.Prompt
		case "verify":
			o.cost.verify += r.Prompt + r.Replies
		default:
			o.cost.reduce += r.Prompt
		}
	}
	return o, err
}

// differences counts the findings that are not alike in both reports. A title tells
// what the whole shard held, so it may differ where that is among the regrouped views.
func differences(warm, cold []report.Finding, regrouped []string) int {
	type verdict struct {
		title, reason string
		line          int
	}
	unmatched := map[string]verdict{}
	for _, f := range warm {
		unmatched[f.ID] = verdict{f.Title, f.Reason, f.Line}
	}
	for _, f := range cold {
		if slices.Contains(regrouped, strings.TrimPrefix(f.Title, "Saw ")) {
			f.Title = unmatched[f.ID].title
		}
		if unmatched[f.ID] == (verdict{f.Title, f.Reason, f.Line}) {
			delete(unmatched, f.ID)
		} else {
			unmatched[f.ID] = verdict{}
		}
	}
	return len(unmatched)
}

// changedFileBytes prices sending whole each source file that the commit adds or
// edits, unless the scan leaves it out.
func (h *history) changedFileBytes(parent, commit string, skipped []report.Place) (int, error) {
	listed, err := git(h.clone, "diff", "-z", "--name-only", "--diff-filter=d", parent, commit)
	if err != nil {
		return 0, err
	}
	var size, files int
	for path := range strings.SplitSeq(listed, "\x00") {
		if !outline.Detect(path, "").Source || slices.ContainsFunc(skipped, func(p report.Place) bool { return p.Path == path }) {
			continue
		}
		info, err := os.Lstat(filepath.Join(h.clone, path))
		if err != nil {
			return 0, err
		}
		size, files = size+int(info.Size()), files+1
	}
	return size + (files+filesPerCall-1)/filesPerCall*bytesPerCall, nil
}

func git(dir string, args ...string) (string, error) {
	out, err := output(exec.Command("git", append([]string{"-C", dir}, args...)...))
	return string(out), err
}

func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, failed.Stderr)
	}
	return out, err
}
