package scan

import (
	"context"
	"fmt"

	"canvass/runtime"
	"canvass/scan/planner"
	"canvass/scan/rules"
)

// NeedsPlan reports whether a scan is yet to be planned.
func (o *Options) NeedsPlan() bool { return o.Goal != "" || o.Like != nil }

func (o *Options) planRequest() planner.Request {
	return planner.Request{Goal: o.Goal, Like: o.Like, Skim: o.Skim}
}

// Plan turns the goal or the fix into a scan, which takes their place as the first of the scans.
func (o *Options) Plan(ctx context.Context, run *runtime.Run) (*rules.Scan, error) {
	planned, err := planner.Plan(ctx, run, o.Head, o.planRequest())
	if err != nil {
		return nil, err
	}
	o.Goal, o.Like, o.Scans = "", nil, append([]*rules.Scan{planned}, o.Scans...)
	return planned, nil
}

// planned is what the stages before selection leave, besides the scans.
type planned struct {
	// What they would spend, had they been allowed to ask.
	unplanned, unprofiled runtime.Cost

	forgoesProfile bool // see [subject.forgoProfile]
}

// planning runs the stages that settle a subject's scans.
type planning struct {
	*subject
	planned
	mayAsk bool
}

// planAll plans, profiles and narrows the subject's scans. A plan that it has paid for is kept in given.
func planAll(ctx context.Context, in *subject, given *Options, leave leave) (_ planned, err error) {
	p := &planning{subject: in, mayAsk: leave >= askPlanner}
	if err := p.plan(ctx, given); err != nil {
		return planned{}, err
	}
	if err := p.profile(ctx); err != nil {
		return planned{}, err
	}
	in.Scans, err = rules.Only(in.Scans, in.Rules) // the profile is for all the rules
	return p.planned, err
}

// plan makes or prices the plan, if one is needed.
func (p *planning) plan(ctx context.Context, given *Options) error {
	if !p.NeedsPlan() {
		return nil
	}
	if !p.mayAsk {
		p.unplanned = planner.Cost(p.run, p.planRequest())
		return nil
	}
	scan, err := given.Plan(ctx, p.run)
	if err != nil {
		return err
	}
	if p.Like != nil {
		p.remarks = append(p.remarks, fmt.Sprintf("The plan reports the code before %s, and passes it after. Its goal is %q", p.Like, scan.Goal))
	}
	p.Scans = append([]*rules.Scan{scan}, p.Scans...)
	return CheckNames(p.Scans)
}
