//go:build unix

package main

import (
	"testing"

	"canvass/scan/report"
)

func TestHistoryKnowsARewordedFindingAfterTheCacheIsCleared(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		viaCallers bool
		again      telling
		state      report.State
		fixed      int
	}{
		"in its own site": {false, asRun, report.StatePersisting, 0},
		"in a helper":     {true, asRun, report.StatePersisting, 0},
		"a second bug":    {true, secondBug, report.StateNew, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRetold(t, test.viaCallers, discerning)
			r.Scan(0)
			r.Run("cache", "clear").Want(0)
			r.says = test.again
			after := r.Scan(0)
			equal(t, "the state", after.Findings[0].State, test.state)
			equal(t, "fixed", len(after.Fixed), test.fixed)
			r.agent.Take()
			r.Scan(0)
			equal(t, "agents for the next scan", len(r.agent.Take()), 0)
		})
	}
}
