//go:build unix

package main

import (
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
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

func TestASecondBugThatTheVerifierTakesForTheFirstIsStillShown(t *testing.T) {
	t.Parallel()
	r := newRetold(t, false, credulous)
	r.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		answer := r.answer(task)
		if task.Role == "map" {
			verdict := answer.Value.(ct.Args)["verdicts"].([]ct.Args)[0]
			verdict["findings"] = append(verdict["findings"].([]ct.Args), ct.Args{"rule": "input", "severity": "high", "title": secondBug.title, "detail": "d", "quote": secondBug.quote})
		}
		return answer
	})
	equal(t, "findings", len(r.Scan(0).Findings), 1)
	r.Edit("store.py", "return rows", "return rows[:9]")
	r.Commit("Return fewer")
	for _, format := range []string{"text", "markdown", "html", "json", "sarif"} {
		for _, args := range [][]string{{"scan", "--format", format}, {"scan", "--format", format, "--base", "HEAD~1"}} {
			if shown := r.Run(args...).Want(0).Stdout; !strings.Contains(shown, asBuilt.title) || !strings.Contains(shown, secondBug.title) {
				t.Errorf("%s lacks one of the two:\n%s", args, shown)
			}
		}
	}
}
