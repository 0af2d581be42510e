package main

import (
	"fmt"
	"io"
	"slices"
)

// summarize prints the table, and fails if a verdict was stale.
func summarize(w io.Writer, steps []step) error {
	var files, findings, verdicts, stale, regrouped int
	for _, s := range steps {
		files, findings, verdicts, stale = files+s.files, findings+s.findings, verdicts+s.full.shards, stale+s.stale
		regrouped += s.regrouped
	}
	fmt.Fprintln(w, "| Sent for a commit | Mean bytes | Of a full scan, mean | p90 | Of changed files whole | Free commits |\n|---|---|---|---|---|---|")
	for _, row := range []struct {
		name       string
		sent, full func(step) int
	}{
		{"Rescan", func(s step) int { return s.rescan.total() }, allStages},
		{"Rescan, skim only", func(s step) int { return s.rescan.skim }, func(s step) int { return s.full.skim }},
		{"Rescan, map only", func(s step) int { return s.rescan.mapped() }, mapOnly},
		{"Rescan, map only, because a look-up changed", func(s step) int { return s.rescan.again }, mapOnly},
		{"`--base`", func(s step) int { return s.base.total() }, allStages},
		{"`--base`, map only", func(s step) int { return s.base.mapped() }, mapOnly},
		{"Changed files whole", func(s step) int { return s.files }, allStages},
	} {
		var sent, free int
		var mean float64
		var shares []float64
		for _, s := range steps {
			share := 100 * float64(row.sent(s)) / float64(max(1, row.full(s)))
			sent, mean, shares = sent+row.sent(s), mean+share/float64(len(steps)), append(shares, share)
			if row.sent(s) == 0 {
				free++
			}
		}
		slices.Sort(shares)
		fmt.Fprintf(w, "| %s | %d | %.1f%% | %.1f%% | %.2f | %d |\n",
			row.name, sent/len(steps), mean, shares[(len(shares)*9-1)/10], float64(sent)/float64(max(1, files)), free)
	}
	last := steps[len(steps)-1].full
	fmt.Fprintf(w, "\nThe last full scan: %v.\n", last)
	fmt.Fprintf(w, "Over %d commits, %d shards and %d findings were compared with a cold scan's. Stale: %d.\n", len(steps), verdicts, findings, stale)
	fmt.Fprintf(w, "Shards that were grouped differently, and compared by their sites alone: %d.\n", regrouped)
	if stale > 0 {
		return fmt.Errorf("stale verdicts: %d", stale)
	}
	return nil
}

func allStages(s step) int { return s.full.total() }
func mapOnly(s step) int   { return s.full.mapped() }

func (c cost) String() string {
	return fmt.Sprintf("%d bytes (skim %d; %d shards: prompts %d with %d of code, replies %d with %d definitions; verify %d; reduce %d)",
		c.total(), c.skim, c.shards, c.mapPrompts, c.code, c.mapReplies, c.definitions, c.verify, c.reduce)
}
