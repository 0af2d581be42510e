package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/runtime"
	"canvass/runtime/agent"
)

// settings are what the flags and variables of the command that runs have given.
var settings app.Settings

func cacheFlag() cli.Flag {
	return setting("", "cache", &settings.Cache, "keep results in `DIR`, or share them at s3://BUCKET/PREFIX (default: the user's cache folder)")
}

func permissionFlag() cli.Flag {
	return parsedSetting("Agents", "permission", setPermission, "the most that agents may do: `LEVEL` is read, edit or shell (default: read)")
}

func setPermission(text []byte) error {
	settings.Permission = new(agent.Permission)
	return settings.Permission.UnmarshalText(text)
}

// agentFlags are the flags of every command that runs agents.
func agentFlags() []cli.Flag {
	const agents, limits = "Agents", "Limits"
	s := &settings
	return []cli.Flag{
		cacheFlag(),
		settingToggle("", "cache-read-only", &s.CacheReadOnly, "take results from the shared cache, and send it none"),
		setting("", "policy", &s.Policy, "scan by the policy in `DIR`, which the repository cannot weaken"),
		setting(agents, "agent", &s.Agent, "`NAME`: anthropic, openai, claude, codex, cursor, gemini, opencode, mcode, bedrock, vertex, azure, gemini-api, acp:COMMAND, exec:COMMAND, host or none (default: the first that is there)"),
		setting(agents, "model", &s.Model, "`MODEL`: a name, or opus, sonnet or haiku; parameters go as in NAME?effort=max"),
		setting(agents, "fallback-model", &s.FallbackModel, "the `MODEL` that is asked what another has refused"),
		settingToggle(agents, "trust-repo", &s.TrustRepo, "let an agent that cannot be confined review a change"),
		countSetting(limits, "jobs", &s.Jobs, runtime.DefaultJobs, "run `N` agents at once", "j"),
		&cli.Float64Flag{Category: limits, Name: "max-usd", Action: setCap(&s.MaxUSD), Usage: "stop after spending `USD`", DefaultText: fmt.Sprint(runtime.DefaultCaps.USD), Sources: variable("max-usd")},
		&cli.Int64Flag{Category: limits, Name: "max-tokens", Action: setCap(&s.MaxTokens), Usage: "stop after `N` tokens", DefaultText: "5M where no price is known", Sources: variable("max-tokens")},
		&cli.IntFlag{Category: limits, Name: "max-agents", Action: setCap(&s.MaxAgents), Usage: "start at most `N` agents", DefaultText: "5000 where usage is not reported", Sources: variable("max-agents")},
		countSetting(limits, "max-turns", &s.MaxTurns, runtime.DefaultMaxTurns, "give one agent `N` turns"),
		parsedSetting(limits, "timeout", s.Timeout.UnmarshalText, "give one agent `TIME` to answer (default: 10m)"),
		parsedSetting(limits, "first-token-timeout", s.FirstToken.UnmarshalText, "give up on a model that is silent for `TIME` (default: 3m)"),
	}
}

// setCap is called only for a cap that is given, so that zero differs from none.
func setCap[T int | int64 | float64](into **T) func(context.Context, *cli.Command, T) error {
	return func(_ context.Context, _ *cli.Command, given T) error {
		*into = &given
		return nil
	}
}
