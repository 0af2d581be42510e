package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"canvass/runtime/agent"
	"canvass/scan/planner"
)

// readGoal finds the kept plan of a request's goal or fix, or else leaves it to be planned.
func (s *scanJob) readGoal(ctx context.Context, request ScanRequest) error {
	asked, what, command := planner.Request{Goal: strings.TrimSpace(request.Goal)}, "goal", "`canvass plan GOAL`"
	if request.Like != "" {
		var err error
		if asked.Like, err = planner.ReadFix(ctx, s.Repo, request.Like, s.commit); err != nil {
			return fmt.Errorf("--like %s: %w", request.Like, err)
		}
		if err := s.pinLike(asked.Like.Rev); err != nil {
			return err
		}
		skims, _ := s.settings.skims(s.Run.Agent().HasSmallModel)
		asked.Skim = request.judgesFix || skims && s.Run.HasAgent() && s.Run.Models.CheckPrices(agent.Skim) == nil
		what, command = "fix", "`canvass plan --like COMMIT`"
	}
	kept, ok := planner.Kept(s.Run.Cache(), s.Head, asked)
	switch {
	case ok && !request.PlanOnly:
		s.options.Scans = append(s.options.Scans, kept)
	case request.Part != "":
		return s.noPlan(fmt.Errorf("parts that each planned this %s would not agree; run %s once, and give the parts its file or its cache", what, command))
	case !s.Run.HasAgent():
		return s.noPlan(errors.New("a " + what + " needs an agent to plan its scan; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or choose one with --agent"))
	case len(request.Rules) > 0:
		return s.noPlan(fmt.Errorf("this %s has no plan yet, and so no rules to choose from; run %s first", what, command))
	default:
		s.options.Goal, s.options.Like = asked.Goal, asked.Like
	}
	return nil
}

// pinLike has the stored request name the fix by its ids, so that a resume, or a fix
// of a finding, means the same commit after HEAD has moved.
func (s *scanJob) pinLike(rev string) (err error) {
	if s.request.Scan.Like == rev {
		return nil
	}
	s.request.Scan = new(*s.request.Scan)
	s.request.Scan.Like = rev
	if s.request.Folder != "" {
		_, err = s.request.Save(s.request.Folder)
	}
	return err
}
