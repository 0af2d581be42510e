package runtime

import (
	"math"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
)

// Caps bound what a run may spend. Every run has one that binds, whatever is
// known of its cost.
type Caps struct {
	USD    float64
	Tokens int64
	Agents int

	// UnpricedTokens caps the tokens that have no price, and UnreportedAgents the
	// agents that do not say what they used.
	UnpricedTokens   int64
	UnreportedAgents int
}

// DefaultCaps are the caps of a run that is given none.
var DefaultCaps = Caps{USD: 10, Tokens: math.MaxInt64, Agents: math.MaxInt, UnpricedTokens: 5_000_000, UnreportedAgents: 5_000}

// Spent is what has been used of some caps.
type Spent struct {
	Usage      journal.Usage `json:"usage"`
	Agents     int           `json:"agents"`
	Unreported int           `json:"unreported,omitempty"` // agents that have not said what they used
}

// SpentBy is what a run has used, in all its attempts.
func SpentBy(run journal.Summary) Spent {
	return Spent{Usage: run.Usage, Agents: run.Calls.Started, Unreported: run.Calls.Unreported}
}

// Plus adds what two runs have used.
func (s Spent) Plus(other Spent) Spent {
	s.Usage.Add(other.Usage)
	s.Agents += other.Agents
	s.Unreported += other.Unreported
	return s
}

// Budget is the caps that someone asks for. A nil field asks for nothing.
type Budget struct {
	Agents *int     `json:"agents,omitempty"`
	Tokens *int64   `json:"tokens,omitempty"`
	USD    *float64 `json:"usd,omitempty"`
}

// After turns a budget for one run into caps that also count what was spent before it.
func (b Budget) After(spent Spent) Budget {
	return Budget{raise(b.Agents, spent.Agents), raise(b.Tokens, spent.Usage.Tokens()), raise(b.USD, spent.Usage.USD)}
}

func raise[T int | int64 | float64](limit *T, by T) *T {
	if limit == nil {
		return nil
	}
	return new(max(*limit, *limit+by)) // the sum may overflow
}

// UsedUp reports whether what was spent leaves no room for another agent.
func (c Caps) UsedUp(spent Spent) bool {
	return c.reached(spent.Usage) != nil || c.agentsReached(spent.Agents, spent.Unreported) != nil
}

// Set grants a budget, whether that raises the caps or lowers them.
func (c Caps) Set(budget Budget) Caps {
	if budget.USD != nil {
		c.USD = *budget.USD
	}
	if budget.Tokens != nil {
		c.Tokens, c.UnpricedTokens = *budget.Tokens, *budget.Tokens
	}
	if budget.Agents != nil {
		c.Agents, c.UnreportedAgents = *budget.Agents, *budget.Agents
	}
	return c
}

// Lower grants a budget only as far as it lowers the caps.
func (c Caps) Lower(budget Budget) Caps {
	asked := c.Set(budget)
	return Caps{
		USD: min(c.USD, asked.USD), Tokens: min(c.Tokens, asked.Tokens), Agents: min(c.Agents, asked.Agents),
		UnpricedTokens: min(c.UnpricedTokens, asked.UnpricedTokens), UnreportedAgents: min(c.UnreportedAgents, asked.UnreportedAgents),
	}
}

// reached names the cap that spending has reached, or returns nil.
func (c Caps) reached(spent journal.Usage) *agent.Error {
	switch {
	case spent.USD >= c.USD:
		return capped(words.Dollars(c.USD), "--max-usd")
	case spent.Tokens() >= c.Tokens:
		return capped(words.Tokens(c.Tokens), "--max-tokens")
	case spent.Unpriced >= c.UnpricedTokens:
		return capped(words.Tokens(c.UnpricedTokens), "--max-tokens")
	}
	return nil
}

// agentsReached is [Caps.reached] for the number of agents.
func (c Caps) agentsReached(started, unreported int) *agent.Error {
	switch {
	case started >= c.Agents:
		return capped(words.Count(c.Agents, "agent"), "--max-agents")
	case unreported >= c.UnreportedAgents:
		return capped(words.Number(c.UnreportedAgents)+" agents that report no usage", "--max-agents")
	}
	return nil
}

func capped(amount, flag string) *agent.Error {
	return agent.Errorf(agent.Capped, "the run's cap of %s leaves no room for another agent; run it again to go on, or raise %s", amount, flag)
}

// unreportedAgents is how many agents a run starts if none says what it used.
func (c Caps) unreportedAgents() int { return min(c.Agents, c.UnreportedAgents) }
