package pull

// A finding and its dismissal outlive the merge because later jobs read the merged pull
// requests. What they have read is kept beside the cached results, in pulls/JOB.json, so
// that each is read once. If that file is lost, they are read again.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"canvass/internal/atomicfile"
	"canvass/scan"
	"canvass/scan/dismissal"
)

const (
	ledgerVersion = 1

	// maxReads keeps one run well inside a token's 1,000 requests an hour.
	maxReads = 200

	// With no ledger, this many pull requests in a row without a comment of the job's
	// are taken to be older than the job.
	maxStrangers = 100

	// overlap allows for a list that shows an update late.
	overlap = time.Hour
)

type ledger struct {
	Version int `json:"version"`

	// Since is a time before which every update has been read.
	Since time.Time          `json:"since,omitzero"`
	Pulls map[int]mergedPull `json:"pulls"` // those with findings, or updated since
}

type mergedPull struct {
	Updated  time.Time `json:"updated"`
	Reviewed bool      `json:"reviewed,omitempty"` // by this job
	scan.Pulls
}

func (j *Job) merged(ctx context.Context) (all scan.Pulls) {
	path := filepath.Join(j.Cache, "pulls", j.Name+".json")
	var l ledger
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &l) != nil || l.Version != ledgerVersion || l.Pulls == nil {
		l = ledger{Version: ledgerVersion, Pulls: map[int]mergedPull{}}
	}
	readErr := j.catchUp(ctx, &l)
	data, err := json.Marshal(l)
	if err := errors.Join(readErr, err, atomicfile.Write(path, data, 0o600)); err != nil {
		j.Warn("Merged pull requests were not all read, so their findings may be missing, or open though dismissed: " + err.Error())
	}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(l.Pulls))) {
		all.Grants, all.Merged = append(all.Grants, l.Pulls[number].Grants...), append(all.Merged, l.Pulls[number].Merged...)
	}
	return all
}

// catchUp reads what was merged or replied to since the last run. After an error the next run goes on.
func (j *Job) catchUp(ctx context.Context, l *ledger) error {
	since, reads, strangers := l.Since, 0, 0
	for update, err := range j.Platform.Merged(ctx) {
		if err != nil {
			return err
		}
		if update.At.Before(l.Since) || l.Since.IsZero() && strangers == maxStrangers {
			break
		}
		if next := update.At.Add(-overlap); next.After(since) {
			since = next
		}
		if !l.Pulls[update.Number].Updated.Equal(update.At) {
			if reads++; reads > maxReads {
				return fmt.Errorf("one run reads %d of them, and the next goes on", maxReads)
			}
			p, err := j.readMerged(ctx, update)
			if err != nil {
				return err
			}
			l.Pulls[update.Number] = p
		}
		strangers++
		if l.Pulls[update.Number].Reviewed {
			strangers = 0
		}
	}
	l.Since = since
	maps.DeleteFunc(l.Pulls, func(_ int, p mergedPull) bool { return len(p.Grants)+len(p.Merged) == 0 && p.Updated.Before(since) })
	return nil
}

// readMerged keeps only the replies to code that was merged. Any other would let a later change bring that code in.
func (j *Job) readMerged(ctx context.Context, update Update) (mergedPull, error) {
	r, err := j.Platform.Read(ctx, update.Number)
	if err != nil {
		return mergedPull{}, err
	}
	threads := j.threads(r)
	p := mergedPull{Updated: update.At, Reviewed: len(threads) > 0 || j.summary(r).ID != ""}
	for _, t := range threads {
		if t.State == fixed {
			continue
		}
		if t.Line > 0 {
			p.Merged = append(p.Merged, t.lead())
		}
		replied, err := j.weigh(ctx, t)
		if err != nil {
			return p, err
		}
		for _, grant := range replied.each() {
			if slices.ContainsFunc(t.current().Each(), func(shown dismissal.Grant) bool { return shown.Code == grant.Code }) {
				p.Grants = append(p.Grants, grant)
			}
		}
	}
	return p, nil
}
