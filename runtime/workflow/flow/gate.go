package flow

import "slices"

// bindGates ties each changing tool of a list of steps to the confirms that will show
// it, and refuses one that could run unconfirmed. A confirm covers the changing tools
// below it, up to the first confirm that follows one of those.
func bindGates(steps []*step) error {
	var gates []*step
	spent := false
	for _, s := range steps {
		switch {
		case s.verb == "confirm" && spent:
			gates, spent = []*step{s}, false
		case s.verb == "confirm":
			gates = append(gates, s)
		case slices.ContainsFunc(s.Steps, (*step).changes):
			gates = nil
		case s.changes():
			s.gates, spent = slices.Clone(gates), true
			if err := checkGates(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkGates(s *step) error {
	if len(s.gates) == 0 {
		return s.at.Errorf("%s changes something, and is reached with no confirm; put one above it in the same list of steps, or mark the tool readOnly", s.Do)
	}
	var conditions []*condition
	for _, gate := range s.gates {
		gate.covers, conditions = append(gate.covers, s), append(conditions, gate.when)
	}
	if open, err := possible(s.guards(), conditions); err != nil {
		return s.at.Errorf("%w", err)
	} else if open {
		return s.at.Errorf("%s changes something, and is reached with no confirm when `%s` is false; add a confirm that has no `when`", s.Do, s.gates[0].When)
	}
	for _, from := range slices.Concat(s.reads, s.when.sources()) {
		if first := s.gates[0]; from.number > first.number {
			return s.at.Errorf("%s depends on %s, which the confirm at line %d comes too early to show; it must stand below line %d", s.Do, from.name, first.at.Line(), from.at.Line())
		}
	}
	return nil
}

// markDecisive finds the values that a gate depends on: those that a `when`, a repeat
// or a check of another value reads, and those that such a value is made from.
func markDecisive(all []*step) {
	for _, s := range slices.Backward(all) { // a step reads only from above
		deciding := slices.Clone(s.when.sources())
		for _, check := range s.checks {
			for _, from := range check.reads {
				if from != s || s.tool != nil {
					deciding = append(deciding, from)
				}
			}
		}
		for _, from := range deciding {
			from.decisive = true
		}
		for _, from := range s.reads {
			from.decisive = from.decisive || s.decisive || s.Repeat != nil
		}
	}
}
