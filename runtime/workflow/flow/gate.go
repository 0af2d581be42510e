package flow

import "slices"

// bindConfirms ties each changing tool of a list of steps to the confirms that will
// show it. A confirm covers the changing tools below it, up to the first confirm that
// follows one of those.
func bindConfirms(steps []*step) error {
	var confirms []*step
	used := false
	for _, s := range steps {
		switch {
		case s.verb == "confirm" && used:
			confirms, used = []*step{s}, false
		case s.verb == "confirm":
			confirms = append(confirms, s)
		case slices.ContainsFunc(s.Steps, (*step).changes):
			confirms = nil
		case s.changes():
			used = true
			if err := cover(s, confirms); err != nil {
				return err
			}
		}
	}
	return nil
}

// cover refuses a changing step that could run with no yes, or with inputs that the yes did not see.
func cover(s *step, confirms []*step) error {
	if len(confirms) == 0 {
		return s.at.Errorf("%s changes something, and is reached with no confirm; put one above it in the same list of steps, or mark the tool readOnly", s.Do)
	}
	var conditions []*condition
	for _, confirm := range confirms {
		confirm.covers = append(confirm.covers, s)
		conditions = append(conditions, confirm.when)
	}
	first := confirms[0]
	if confirmed, err := implies(s.guards(), conditions...); err != nil {
		return s.at.Errorf("%w", err)
	} else if !confirmed {
		return s.at.Errorf("%s changes something, and is reached with no confirm when `%s` is false; add a confirm that has no `when`", s.Do, first.When)
	}
	for _, from := range slices.Concat(s.reads, s.when.sources()) {
		if from.number > first.number {
			return s.at.Errorf("%s depends on %s, which the confirm at line %d comes too early to show; it must stand below line %d", s.Do, from.name, first.at.Line(), from.at.Line())
		}
	}
	return nil
}

// markDecisive finds the values that a gate depends on: those that a `when`, a repeat
// or a check of another value reads, and those that such a value is made from.
func markDecisive(all []*step) {
	for _, s := range slices.Backward(all) { // a step reads only from above
		for _, from := range s.when.sources() {
			from.decisive = true
		}
		for _, check := range s.checks {
			for _, from := range check.reads {
				from.decisive = from.decisive || from != s || s.tool != nil
			}
		}
		for _, from := range s.reads {
			from.decisive = from.decisive || s.decisive || s.Repeat != nil
		}
	}
}
