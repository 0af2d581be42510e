package runtime

import (
	"cmp"
	"math"
	"strings"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
)

// Cost is what some calls are likely to use.
type Cost struct {
	Agents int
	Model  agent.Model // of the first calls, in a sum
	guess  journal.Usage
}

// Usage is the likely tokens and their price.
func (c Cost) Usage() journal.Usage { return c.guess }

// Plus adds two costs.
func (c Cost) Plus(other Cost) Cost {
	c.Agents, c.Model = c.Agents+other.Agents, cmp.Or(c.Model, other.Model)
	c.guess.Add(other.guess)
	return c
}

// Costs says, before anything is spent, what calls are likely to cost and which caps bind them.
type Costs struct {
	models  *Models
	history *History
	caps    Caps

	outputBudget int64
}

// Estimate guesses the cost of calls whose prompts have that many bytes in all.
func (c *Costs) Estimate(role agent.Role, promptBytes, calls int) Cost {
	return Cost{Agents: calls, Model: c.models.For(role), guess: c.guess(role, c.models.For(role), role != agent.Skim, promptBytes, calls)}
}

// EstimateSmall is [Costs.Estimate] for reviews by [Models.Small].
func (c *Costs) EstimateSmall(promptBytes, calls int) Cost {
	return Cost{Agents: calls, Model: c.models.Small(), guess: c.guess(agent.Map, c.models.Small(), true, promptBytes, calls)}
}

// LikelyVerifies is the number of verifiers that so many shards are likely to need, and
// the bytes of their prompts, if the run's history can tell.
func (c *Costs) LikelyVerifies(maps int) (calls, promptBytes int, known bool) {
	past := c.history.past()
	if past.Maps == 0 {
		return 0, 0, false
	}
	calls = int(math.Round(float64(maps) * past.Verifies / past.Maps))
	if calls > 0 {
		promptBytes = int(float64(calls) * past.VerifyBytes / past.Verifies)
	}
	return calls, promptBytes, true
}

// guess goes by what the model has used in this role or, failing that, as a reviewer.
func (c *Costs) guess(role agent.Role, model agent.Model, hasTools bool, promptBytes, calls int) journal.Usage {
	if calls == 0 {
		return journal.Usage{}
	}
	past := c.history.past().Tallies
	usual := past[historyKey(c.models.info, role, model)]
	if usual.Calls == 0 && hasTools && role != agent.Workflow {
		usual = past[historyKey(c.models.info, agent.Map, model)]
	}
	if usual.Calls == 0 {
		usual = firstGuess(model, hasTools)
	}
	likely := usual.resized(float64(promptBytes), float64(calls))
	used, before := likely.charge(), usual.charge()
	used.Flex = model.Tier == "flex"
	usage := c.models.price(model, used, int64(likely.FirstPrompts)/int64(calls))
	if usual.USD > 0 { // The backend's own figures beat the table, which still gives the proportion.
		then := c.models.price(model, before, 0)
		share := float64(usage.Tokens()) / float64(max(1, then.Tokens()))
		if then.USD > 0 {
			share = c.models.price(model, likely.charge(), 0).USD / then.USD
		}
		usage.USD, usage.Unpriced = usual.USD*share, 0
	}
	return usage
}

// firstGuess is one call to a model that has no history here. With tools it takes three
// turns: the prompt, then two rounds of look-ups, each of which sends the conversation
// again through the provider's prompt cache.
func firstGuess(model agent.Model, hasTools bool) tally {
	const bytes, lookupTokens = 10_000, 1000
	bytesPerToken := 3.5
	if strings.Contains(model.Name, "claude") {
		bytesPerToken = 2.5
	}
	prompt := (bytes + schemaBytes) / bytesPerToken
	if !hasTools {
		return tally{Calls: 1, Bytes: bytes, Requests: 1, FirstPrompts: prompt, Input: prompt, Output: 600}
	}
	return tally{Calls: 1, Bytes: bytes, Requests: 3, FirstPrompts: prompt, CacheWrite: prompt + 2*lookupTokens, CacheRead: 2*prompt + lookupTokens, Output: 2000}
}

// OverCap reports whether the run's caps are likely to stop it short of cost.
func (c *Costs) OverCap(cost Cost) bool {
	caps := c.caps
	counted, unreported := cost.guess, 0
	if c.models.info.NoUsage {
		counted, unreported = journal.Usage{}, cost.Agents-1
	}
	return cost.Agents > 0 && (caps.reached(counted) != nil || caps.agentsReached(cost.Agents-1, unreported) != nil)
}

// Cap puts in words the caps that bind this run.
func (c *Costs) Cap() string {
	caps := c.caps
	if c.models.info.NoUsage {
		return words.Count(caps.unreportedAgents(), "agent")
	}
	var parts []string
	if _, priced := c.models.config.Prices.Lookup(c.models.For("").Name); !priced {
		parts = append(parts, words.Tokens(caps.UnpricedTokens))
	} else {
		parts = append(parts, words.Dollars(caps.USD))
		if caps.Tokens != DefaultCaps.Tokens {
			parts = append(parts, words.Tokens(caps.Tokens))
		}
	}
	if caps.Agents != DefaultCaps.Agents {
		parts = append(parts, words.Count(caps.Agents, "agent"))
	}
	if budget := c.outputBudget; budget > 0 {
		parts = append(parts, words.Short(budget)+" output tokens")
	}
	return strings.Join(parts, " or ")
}
