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

// plan makes or prices the plan, if one is needed.
func (w *work) plan(ctx context.Context) error {
	if !w.NeedsPlan() {
		return nil
	}
	if w.leave < askPlanner {
		w.unplanned = planner.Cost(w.run, w.planRequest())
		return nil
	}
	planned, err := w.given.Plan(ctx, w.run)
	if err != nil {
		return err
	}
	if w.Like != nil {
		w.remarks = append(w.remarks, fmt.Sprintf("The plan reports the code before %s, and passes it after. Its goal is %q", w.Like, planned.Goal))
	}
	w.Scans = append([]*rules.Scan{planned}, w.Scans...)
	return CheckNames(w.Scans)
}
