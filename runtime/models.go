package runtime

import (
	"cmp"
	"errors"
	"fmt"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
)

// Models says which model a run gives each call, and what that model charges.
type Models struct {
	config *Config
	info   agent.Info
}

// For is the model of a role's calls, unless they name their own. With "" it is the run's usual one.
func (m *Models) For(role agent.Role) agent.Model { return m.of(Call{Role: role}) }

// Small is the skim's model, for reviews that need no more. It is the zero model if the skim
// has none of its own, or if the reviewers have.
func (m *Models) Small() agent.Model {
	small := m.For(agent.Skim)
	if m.config.RoleModels[agent.Map] != (agent.Model{}) || small.Name == m.For(agent.Map).Name {
		return agent.Model{}
	}
	return small
}

func (m *Models) of(call Call) agent.Model {
	model := m.config.Model
	for _, override := range []agent.Model{m.config.RoleModels[call.Role], call.Model} {
		if override.Name != "" {
			model = override // parameters belong to the model that they were given with
			continue
		}
		model.Effort = cmp.Or(override.Effort, model.Effort)
		model.Thinking = cmp.Or(override.Thinking, model.Thinking)
		model.Context = cmp.Or(override.Context, model.Context)
		model.Tier = cmp.Or(override.Tier, model.Tier)
	}
	return m.info.Models.Resolve(model)
}

func (m *Models) fallback() (model agent.Model, named bool) {
	return m.info.Models.Resolve(m.config.Fallback), m.config.Fallback.Name != ""
}

// CheckPrices refuses a cap in dollars that could not count the agents of these roles,
// and a tier that they cannot have.
func (m *Models) CheckPrices(roles ...agent.Role) error {
	var models []agent.Model
	for _, role := range roles {
		models = append(models, m.For(role))
	}
	if model, named := m.fallback(); named {
		models = append(models, model)
	}
	for _, model := range models {
		if refusal := m.unfit(model); refusal != nil {
			return errors.New(refusal.Message)
		}
	}
	return nil
}

// unfit is why a model would not cost what the user has asked for, if so.
func (m *Models) unfit(model agent.Model) *agent.Error {
	if model.Tier != "" && m.config.Backend != nil && !m.info.HasFlex {
		return agent.Errorf(agent.NoModel, "the agent %s has no flex tier; take tier=flex off the model, or use --agent openai", m.info.Kind)
	}
	if !m.config.NeedsPrices || m.config.Backend == nil || m.info.NoUsage || m.info.Free || m.info.OwnPrices {
		return nil
	}
	if _, priced := m.config.Prices.Lookup(model.Name); priced {
		return nil
	}
	which, first := fmt.Sprintf("the model %q", model.Name), ""
	if model.Name == "" {
		which, first = "the agent's model", "name it with --model and "
	}
	return agent.Errorf(agent.NoModel, "%s has no known price, so a cap of %s (--max-usd) cannot hold; %sgive its price in your own config file, "+
		"in dollars for a million tokens, as in `prices: {%q: {input: 2, output: 10}}`, or cap its tokens with --max-tokens",
		which, words.Dollars(m.config.Caps.USD), first, cmp.Or(model.Name, "NAME"))
}

// price is told the tokens in the prompt of one request, since a long one costs more.
func (m *Models) price(model agent.Model, used agent.Charge, prompt int64) journal.Usage {
	usage := journal.Usage{InputTokens: used.Input + used.CacheRead + used.CacheWrite, OutputTokens: used.Output}
	if rate, known := m.config.Prices.Lookup(model.Name); used.USD != nil {
		usage.USD = *used.USD
	} else if known {
		if m.info.Regional {
			rate = rate.InRegion()
		}
		usage.USD = rate.ForPrompt(prompt).Cost(used)
	} else {
		usage.Unpriced = usage.Tokens()
	}
	return usage
}
