package runtime

import (
	"cmp"
	"errors"
	"fmt"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
)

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
func (r *Run) Estimate(role agent.Role, promptBytes, calls int) Cost {
	return Cost{Agents: calls, guess: r.guess(r.Model(Call{Role: role}), promptBytes, calls)}
}

// guess assumes three turns an agent: the prompt, then two rounds of look-ups, each
// of which sends the conversation again through the provider's prompt cache.
func (r *Run) guess(model agent.Model, promptBytes, calls int) journal.Usage {
	const (
		bytesPerToken = 3.5
		toolTokens    = 700  // the tools' and the answer's schemas
		lookupTokens  = 1000 // what one round of look-ups adds
		outputTokens  = 1200
	)
	n := int64(calls)
	prompt := int64(float64(promptBytes)/bytesPerToken) + n*toolTokens
	return r.price(model, agent.Charge{
		CacheWrite: prompt + 2*n*lookupTokens,
		CacheRead:  2*prompt + n*lookupTokens,
		Output:     n * outputTokens,
	})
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

// CheckPrices refuses a cap in dollars that could not count the agents of these roles.
func (r *Run) CheckPrices(roles ...agent.Role) error {
	for _, role := range roles {
		if refusal := r.unpriced(r.Model(Call{Role: role})); refusal != nil {
			return errors.New(refusal.Message)
		}
	}
	return nil
}

func (r *Run) unpriced(model agent.Model) *agent.Error {
	if !r.config.NeedsPrices || !r.HasAgent() || r.info.NoUsage || r.info.Free || r.info.OwnPrices {
		return nil
	}
	if _, priced := r.config.Prices.Lookup(model.Name); priced {
		return nil
	}
	which, first := fmt.Sprintf("the model %q", model.Name), ""
	if model.Name == "" {
		which, first = "the agent's model", "name it with --model and "
	}
	return agent.Errorf(agent.NoModel, "%s has no known price, so a cap of %s (--max-usd) cannot hold; %sgive its price in your own config file, "+
		"in dollars for a million tokens, as in `prices: {%q: {input: 2, output: 10}}`, or cap its tokens with --max-tokens",
		which, words.Dollars(r.config.Caps.USD), first, cmp.Or(model.Name, "NAME"))
}

func (r *Run) price(model agent.Model, used agent.Charge) journal.Usage {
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
