package runtime

import (
	"fmt"
	"math"
	"strings"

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

// Spent is what the run has used of its caps, with what it started from.
func (r *Run) Spent() Spent {
	r.queue.mu.Lock()
	defer r.queue.mu.Unlock()
	return r.queue.spent
}

// OutputTokens is how many the run's agents have written since this start, and
// the budget for them, if any.
func (r *Run) OutputTokens() (spent, budget int64) {
	r.queue.mu.Lock()
	defer r.queue.mu.Unlock()
	return r.queue.output, r.config.OutputTokens
}

// Budget is the caps that someone asks for. A nil field asks for nothing.
type Budget struct {
	USD    *float64
	Tokens *int64
	Agents *int
}

// After turns a budget for one run into caps that also count what was spent before it.
func (b Budget) After(spent Spent) Budget {
	return Budget{raise(b.USD, spent.Usage.USD), raise(b.Tokens, spent.Usage.Tokens()), raise(b.Agents, spent.Agents)}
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
		return capped(dollars(c.USD), "--max-usd")
	case spent.Tokens() >= c.Tokens:
		return capped(tokens(c.Tokens), "--max-tokens")
	case spent.Unpriced >= c.UnpricedTokens:
		return capped(tokens(c.UnpricedTokens), "--max-tokens")
	}
	return nil
}

// agentsReached is [Caps.reached] for the number of agents.
func (c Caps) agentsReached(started, unreported int) *agent.Error {
	switch {
	case started >= c.Agents:
		return capped(fmt.Sprintf("%d agents", c.Agents), "--max-agents")
	case unreported >= c.UnreportedAgents:
		return capped(fmt.Sprintf("%d agents that report no usage", c.UnreportedAgents), "--max-agents")
	}
	return nil
}

func capped(amount, flag string) *agent.Error {
	return agent.Errorf(agent.Capped, "the run reached its cap of %s; run it again to go on, or raise %s", amount, flag)
}

func dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%g", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

func tokens(n int64) string {
	if n > 0 && n%1_000_000 == 0 {
		return fmt.Sprintf("%dM tokens", n/1_000_000)
	}
	return fmt.Sprintf("%d tokens", n)
}

// Cap puts in words the caps that bind this run.
func (r *Run) Cap() string {
	caps := r.config.Caps
	if r.info.NoUsage {
		return fmt.Sprintf("%d agents", min(caps.Agents, caps.UnreportedAgents))
	}
	var words []string
	if _, priced := r.config.Prices.Lookup(r.Model(Call{}).Name); !priced {
		words = append(words, tokens(caps.UnpricedTokens))
	} else if words = append(words, dollars(caps.USD)); caps.Tokens != DefaultCaps.Tokens {
		words = append(words, tokens(caps.Tokens))
	}
	if caps.Agents != DefaultCaps.Agents {
		words = append(words, fmt.Sprintf("%d agents", caps.Agents))
	}
	return strings.Join(words, " or ")
}

// Cost is what some calls are likely to use.
type Cost struct {
	Agents int
	guess  journal.Usage
}

// Usage is the likely tokens and their price.
func (c Cost) Usage() journal.Usage { return c.guess }

// Plus adds two costs.
func (c Cost) Plus(other Cost) Cost {
	c.Agents += other.Agents
	c.guess.Add(other.guess)
	return c
}

// Estimate guesses the cost of calls whose prompts have that many bytes in all.
// It assumes three turns an agent: the prompt, then two rounds of look-ups, each
// of which sends the conversation again through the provider's prompt cache.
func (r *Run) Estimate(role agent.Role, promptBytes, calls int) Cost {
	const (
		bytesPerToken = 3.5
		toolTokens    = 700  // the tools' and the answer's schemas
		lookupTokens  = 1000 // what one round of look-ups adds
		outputTokens  = 1200
	)
	n := int64(calls)
	prompt := int64(float64(promptBytes)/bytesPerToken) + n*toolTokens
	return Cost{Agents: calls, guess: r.price(r.Model(Call{Role: role}), agent.Usage{
		CacheWrite: prompt + 2*n*lookupTokens,
		CacheRead:  2*prompt + n*lookupTokens,
		Output:     n * outputTokens,
	})}
}

// OverCap reports whether the run's caps are likely to stop it short of cost.
func (r *Run) OverCap(cost Cost) bool {
	caps := r.config.Caps
	counted, unreported := cost.guess, 0
	if r.info.NoUsage {
		counted, unreported = journal.Usage{}, cost.Agents-1
	}
	return cost.Agents > 0 && (caps.reached(counted) != nil || caps.agentsReached(cost.Agents-1, unreported) != nil)
}

func (r *Run) price(model agent.Model, used agent.Usage) journal.Usage {
	usage := journal.Usage{InputTokens: used.Input + used.CacheRead + used.CacheWrite, OutputTokens: used.Output}
	if rate, known := r.config.Prices.Lookup(model.Name); used.USD != nil {
		usage.USD = *used.USD
	} else if known {
		usage.USD = rate.Cost(used)
	} else {
		usage.Unpriced = usage.Tokens()
	}
	return usage
}
