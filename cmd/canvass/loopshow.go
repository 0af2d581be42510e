package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/internal/app/loop"
	"canvass/internal/words"
)

// loopStatus is a loop as it is listed.
type loopStatus struct {
	*loop.Loop
	loop.State
	Next time.Time `json:"next,omitzero"`
}

func statusOf(c *cli.Command, l *loop.Loop) (loopStatus, error) {
	now := loopRunner(c).Now()
	state, err := l.State(now)
	return loopStatus{l, state, l.Next(state, now)}, err
}

func (s loopStatus) work() string {
	switch request := s.Request; {
	case s.Objective != "":
		return "objective: " + s.Objective
	case request.Workflow != nil:
		return request.Workflow.Kind + " " + request.Workflow.Name
	}
	return strings.TrimSpace("scan " + strings.Join(s.Request.Settings.Scans, " ") + " " + s.Request.Scan.Goal)
}

func (s loopStatus) next() string {
	switch {
	case s.Live() != nil:
		return "running"
	case !s.Next.IsZero():
		return s.Format(s.Next)
	case s.Caps().UsedUp(s.Spent):
		return "never: its budget is spent"
	}
	return "when it is fired"
}

// spending names each cap that the user gave, or that the loop has drawn on.
func (s loopStatus) spending() string {
	caps, given, spent := s.Caps(), s.Request.Settings, s.Spent
	parts := []string{words.Dollars(spent.Usage.USD) + " of " + words.Dollars(caps.USD)}
	if given.MaxTokens != nil {
		parts = append(parts, words.Number(spent.Usage.Tokens())+" of "+words.Tokens(caps.Tokens))
	} else if spent.Usage.Unpriced > 0 {
		parts = append(parts, words.Number(spent.Usage.Unpriced)+" of "+words.Tokens(caps.UnpricedTokens)+" with no price")
	}
	if given.MaxAgents != nil {
		parts = append(parts, fmt.Sprintf("%d of %d agents", spent.Agents, caps.Agents))
	} else if spent.Unreported > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d agents that report no usage", spent.Unreported, caps.UnreportedAgents))
	}
	return strings.TrimSuffix(strings.Join(parts, ", ")+" this "+string(s.Per), " this ")
}

func listLoops(_ context.Context, c *cli.Command) error {
	loops, err := chosenLoops(c)
	if err != nil {
		return err
	}
	statuses, rows := []loopStatus{}, [][]string{{"LOOP", "TRIGGER", "NEXT", "SPENT", "LAST", "WHAT"}}
	for _, l := range loops {
		s, err := statusOf(c, l)
		if err != nil {
			return err
		}
		what := s.work()
		if c.Bool("all") {
			what += " (" + l.Repo + ")"
		}
		statuses, rows = append(statuses, s), append(rows, []string{l.Name, l.Trigger.String(), s.next(), s.spending(), cmp.Or(string(s.Last().Status), "-"), what})
	}
	if c.Bool("json") {
		return printJSON(statuses)
	} else if len(loops) == 0 {
		tell("no loops yet; `canvass loop add` makes one")
		return nil
	}
	return table(rows)
}

func showLoop(_ context.Context, c *cli.Command, l *loop.Loop) error {
	s, err := statusOf(c, l)
	if err != nil {
		return err
	} else if c.Bool("json") {
		return printJSON(s)
	}
	rows := [][]string{{"Loop", l.Name + ": " + s.work()}, {"Repository", l.Repo}, {"Trigger", l.Trigger.String()}, {"Next", s.next()}, {"Spent", s.spending()}}
	if granted := l.Request.Settings.Permission; granted != nil {
		rows = append(rows, []string{"Permission", granted.String()})
	}
	if err := table(rows); err != nil || len(s.Runs) == 0 {
		return err
	}
	rows = [][]string{{}, {"RUN", "STARTED", "STATUS", "AGENTS", "OUTCOME"}}
	for _, run := range slices.Backward(s.Runs) {
		rows = append(rows, []string{run.ID, l.Format(run.Started), string(run.Status), fmt.Sprint(run.Spent.Agents), run.Message})
	}
	return table(rows)
}
