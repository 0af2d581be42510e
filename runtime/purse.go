package runtime

import (
	"slices"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
)

const (
	// maxAtRisk is the share of a run's allowance that agents at risk may hold
	// between them, and so what is lost if none of them can be paid to its end.
	maxAtRisk = 0.06

	// If more than maxLost of the spending would be lost at a cap after all, agents go
	// on finishing one by one, until the allowance is overdrawn to this.
	maxLost, overdrawn = 0.09, 1.25

	// An agent may surprise by passing the dearest so far by this many times the gap
	// between that one and the average, or by making this many requests.
	surpriseGaps, surpriseRequests = 3, 12

	whole = 1 + 1e-9 // an allowance, with room for rounding
)

// purse shares out what the caps leave to a run, so that the agents which start can
// finish. Its amounts are shares of that allowance, whether in dollars or in tokens.
//
// The oldest agent at work leads, if what is left is likely to finish it. It may then
// finish whatever that costs, so a run always advances. Any other sends a request only
// while the rest of the allowance covers it and all who are older, and waits otherwise.
//
// `go test ./runtime -v -run 'Money|FarCap'` simulates light, heavy and uneven agents at
// 1 to 64 jobs. At least 90% of the money ends in answers, and a cap of twenty times a
// run's cost does not slow it.
type purse struct {
	caps    Caps
	before  journal.Usage // what counted against the caps at the start
	working []*account    // oldest first
	records map[job]*record

	oneRequest bool // see [agent.Info]
}

// job is what makes agents alike in cost.
type job struct {
	role  agent.Role
	model string
}

// record is what the agents of one job have cost.
type record struct {
	dearest, dearestRequest float64

	// Of those that gave an answer.
	finished               int
	total, dearestFinished float64
}

// account is one agent's spending.
type account struct {
	*record
	guess, spent float64
	leads        bool
	cleared      bool // to send its next request
	atRisk       bool // of running out of money before its end
}

// share is the greatest part of the allowance that some usage is, in any capped measure.
func (p *purse) share(used journal.Usage) float64 {
	return max(
		part(used.USD, p.caps.USD-p.before.USD),
		part(used.Tokens(), p.caps.Tokens-p.before.Tokens()),
		part(used.Unpriced, p.caps.UnpricedTokens-p.before.Unpriced))
}

func part[T int64 | float64](used, of T) float64 {
	if of <= 0 {
		return 0 // the cap is reached, which is checked apart
	}
	return float64(used) / float64(of)
}

// used is the share that the run has spent, given all that counts against its caps.
func (p *purse) used(spent journal.Usage) float64 {
	return p.share(journal.Usage{USD: spent.USD - p.before.USD, InputTokens: spent.Tokens() - p.before.Tokens(), Unpriced: spent.Unpriced - p.before.Unpriced})
}

func (p *purse) open(job job, guess journal.Usage) *account {
	if p.records[job] == nil {
		p.records[job] = &record{}
	}
	return &account{record: p.records[job], guess: p.share(guess)}
}

func (p *purse) charge(a *account, used journal.Usage) {
	cost := p.share(used)
	a.spent, a.cleared = a.spent+cost, false
	a.dearest, a.dearestRequest = max(a.dearest, a.spent), max(a.dearestRequest, cost)
}

func (p *purse) close(a *account, answered bool) {
	p.working = slices.DeleteFunc(p.working, func(other *account) bool { return other == a })
	if answered {
		a.finished++
		a.total += a.spent
		a.dearestFinished = max(a.dearestFinished, a.spent)
	}
}

// nextRequest is the most that the agent's next request is likely to cost.
func (a *account) nextRequest() float64 {
	if a.dearestRequest == 0 && a.finished == 0 {
		return a.guess
	}
	return a.dearestRequest
}

// needs is the most that the agent is likely to spend from now on.
func (a *account) needs() float64 {
	return max(max(a.guess, a.dearest)-a.spent, a.nextRequest())
}

func (r *record) average() float64 { return r.total / float64(max(1, r.finished)) }

// assess marks the agents that are at risk, and returns what they have spent or are
// cleared to. An agent is safe if enough like it have finished, it has not outspent
// them, and what is left covers it and all who are older even if they surprise.
func (p *purse) assess(accounts []*account, used float64) (risked float64) {
	for place, a := range accounts {
		used += max(a.needs()+surpriseGaps*(a.dearest-a.average()), surpriseRequests*a.nextRequest()-a.spent)
		safe := place <= a.finished && a.spent < a.dearestFinished && used <= whole
		if p.oneRequest {
			safe = a.finished > 0 // Its work cannot be lost, so only its cost must be known.
		}
		a.atRisk = place > 0 && !safe
		if !a.atRisk {
			continue
		}
		risked += a.spent
		if a.cleared {
			risked += a.nextRequest()
		}
	}
	return risked
}

// allot clears the working agents that may send a request, and reports whether next,
// which may be nil, could work beside them.
func (p *purse) allot(spent journal.Usage, next *account) (room bool) {
	if len(p.working) == 0 {
		return true
	}
	if oldest := p.working[0]; !oldest.leads {
		oldest.leads = p.refusal(spent, oldest) == nil || p.tooMuchToLose(spent)
	}
	if p.caps.reached(spent) != nil {
		return false
	}
	accounts, promised := p.working, p.used(spent)
	if next != nil {
		accounts = append(slices.Clip(accounts), next)
	}
	risked := p.assess(accounts, promised)
	affords := func(a *account) bool {
		promised += a.needs()
		switch {
		case a.leads, a.cleared:
			return true
		case promised > whole:
			return false
		case !a.atRisk, a.spent > 0 && a.spent < a.average(): // which is likely to end soon, and lessen the risk
			return true
		case risked+a.nextRequest() > maxAtRisk:
			return false
		}
		risked += a.nextRequest()
		return true
	}
	room = next != nil
	for _, a := range p.working {
		a.cleared = affords(a)
		room = room && a.cleared
	}
	return room && affords(next)
}

func (p *purse) tooMuchToLose(spent journal.Usage) bool {
	unfinished := 0.0
	for _, a := range p.working {
		unfinished += a.spent
	}
	return unfinished > maxLost*p.used(spent) && p.used(spent) < overdrawn
}

// refusal is why an agent may not start or lead: a cap is reached, or what is left would
// not see an average one to its end. Only the first of a job can tell what that takes.
func (p *purse) refusal(spent journal.Usage, a *account) *agent.Error {
	if reached := p.caps.reached(spent); reached != nil || p.used(spent)+a.average()-a.spent <= whole {
		return reached
	}
	if p.used(spent) == part(spent.USD-p.before.USD, p.caps.USD-p.before.USD) {
		return capped(words.Dollars(p.caps.USD), "--max-usd")
	}
	return capped(words.Tokens(min(p.caps.Tokens, p.caps.UnpricedTokens)), "--max-tokens")
}
