package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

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
	return Cost{Agents: calls, guess: r.guess(role, r.Model(Call{Role: role}), role != agent.Skim, promptBytes, calls)}
}

// LikelyVerifies is the number of verifiers that so many shards are likely to need, and
// the bytes of their prompts, if the run's history can tell.
func LikelyVerifies(r *Run, maps int) (calls, promptBytes int, known bool) {
	past := r.config.History.past()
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
func (r *Run) guess(role agent.Role, model agent.Model, hasTools bool, promptBytes, calls int) journal.Usage {
	if calls == 0 {
		return journal.Usage{}
	}
	past := r.config.History.past().Tallies
	usual := past[r.historyKey(role, model)]
	if usual.Calls == 0 && hasTools && role != agent.Workflow {
		usual = past[r.historyKey(agent.Map, model)]
	}
	if usual.Calls == 0 {
		usual = firstGuess(model, hasTools)
	}
	likely := usual.resized(float64(promptBytes), float64(calls))
	used, before := likely.charge(), usual.charge()
	used.Flex = model.Tier == "flex"
	usage := r.price(model, used, int64(likely.FirstPrompts)/int64(calls))
	if usual.USD > 0 { // The backend's own figures beat the table, which still gives the proportion.
		then := r.price(model, before, 0)
		share := float64(usage.Tokens()) / float64(max(1, then.Tokens()))
		if then.USD > 0 {
			share = r.price(model, likely.charge(), 0).USD / then.USD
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
		return tally{Calls: 1, Bytes: bytes, Requests: 1, FirstPrompts: prompt, CacheWrite: prompt, Output: 600}
	}
	return tally{Calls: 1, Bytes: bytes, Requests: 3, FirstPrompts: prompt, CacheWrite: prompt + 2*lookupTokens, CacheRead: 2*prompt + lookupTokens, Output: 2000}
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

// CheckPrices refuses a cap in dollars that could not count the agents of these roles,
// and a tier that they cannot have.
func (r *Run) CheckPrices(roles ...agent.Role) error {
	var models []agent.Model
	for _, role := range roles {
		models = append(models, r.Model(Call{Role: role}))
	}
	if model, named := r.fallback(); named {
		models = append(models, model)
	}
	for _, model := range models {
		if refusal := r.unfit(model); refusal != nil {
			return errors.New(refusal.Message)
		}
	}
	return nil
}

// unfit is why a model would not cost what the user has asked for, if so.
func (r *Run) unfit(model agent.Model) *agent.Error {
	if model.Tier != "" && r.HasAgent() && !r.info.HasFlex {
		return agent.Errorf(agent.NoModel, "the agent %s has no flex tier; take tier=flex off the model, or use --agent openai", r.info.Kind)
	}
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

// price is told the tokens in the prompt of one request, since a long one costs more.
func (r *Run) price(model agent.Model, used agent.Charge, prompt int64) journal.Usage {
	usage := journal.Usage{InputTokens: used.Input + used.CacheRead + used.CacheWrite, OutputTokens: used.Output}
	if rate, known := r.config.Prices.Lookup(model.Name); used.USD != nil {
		usage.USD = *used.USD
	} else if known {
		if r.info.Regional {
			rate = rate.InRegion()
		}
		usage.USD = rate.ForPrompt(prompt).Cost(used)
	} else {
		usage.Unpriced = usage.Tokens()
	}
	return usage
}
