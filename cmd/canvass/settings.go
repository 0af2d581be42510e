package main

import (
	"cmp"
	"context"
	"encoding"
	"fmt"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/runtime"
	"canvass/runtime/agent"
)

func cacheFlag() cli.Flag {
	return setting("", "cache", "keep results in `DIR`, or share them at s3://BUCKET/PREFIX (default: the user's cache folder)")
}

func permissionFlag() cli.Flag {
	return setting("Agents", "permission", "the most that agents may do: `LEVEL` is read, edit or shell (default: read)")
}

// agentFlags are the flags of every command that runs agents.
func agentFlags() []cli.Flag {
	const agents, limits = "Agents", "Limits"
	return []cli.Flag{
		cacheFlag(),
		settingToggle("", "cache-read-only", "take results from the shared cache, and send it none"),
		setting("", "policy", "scan by the policy in `DIR`, which the repository cannot weaken"),
		setting(agents, "agent", "`NAME`: anthropic, openai, claude, codex, cursor, gemini, opencode, mcode, bedrock, vertex, azure, gemini-api, acp:COMMAND, exec:COMMAND, host or none (default: the first that is there)"),
		setting(agents, "model", "`MODEL`: a name, or opus, sonnet or haiku; parameters go as in NAME?effort=max"),
		setting(agents, "fallback-model", "the `MODEL` that is asked what another has refused"),
		settingToggle(agents, "trust-repo", "let an agent that cannot be confined review a change"),
		&cli.IntFlag{Category: limits, Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` agents at once", DefaultText: fmt.Sprint(runtime.DefaultJobs), Sources: variable("jobs")},
		&cli.Float64Flag{Category: limits, Name: "max-usd", Usage: "stop after spending `USD`", DefaultText: fmt.Sprint(runtime.DefaultCaps.USD), Sources: variable("max-usd")},
		&cli.Int64Flag{Category: limits, Name: "max-tokens", Usage: "stop after `N` tokens", DefaultText: "5M where no price is known", Sources: variable("max-tokens")},
		&cli.IntFlag{Category: limits, Name: "max-agents", Usage: "start at most `N` agents", DefaultText: "5000 where usage is not reported", Sources: variable("max-agents")},
		&cli.IntFlag{Category: limits, Name: "max-turns", Usage: "give one agent `N` turns", DefaultText: fmt.Sprint(runtime.DefaultMaxTurns), Sources: variable("max-turns")},
		setting(limits, "timeout", "give one agent `TIME` to answer (default: 10m)"),
		setting(limits, "first-token-timeout", "give up on a model that is silent for `TIME` (default: 3m)"),
	}
}

// settingsFrom reads the settings that flags and variables give.
func settingsFrom(c *cli.Command) (app.Settings, error) {
	settings := app.Settings{
		Agent: c.String("agent"), Cache: c.String("cache"), CacheReadOnly: c.Bool("cache-read-only") || c.Bool("dry-run"), FailOn: c.String("fail-on"), Scans: c.StringSlice("scan"),
		Model: c.String("model"), MapModel: c.String("map-model"), VerifyModel: c.String("verify-model"), ReduceModel: c.String("reduce-model"),
		Policy: c.String("policy"), SkimModel: c.String("skim-model"), Passes: c.Int("passes"),
		FallbackModel: c.String("fallback-model"), TrustRepo: c.Bool("trust-repo"), Jobs: c.Int("jobs"), MaxTurns: c.Int("max-turns"),
		MaxUSD: ifSet(c, "max-usd", c.Float64), MaxTokens: ifSet(c, "max-tokens", c.Int64), MaxAgents: ifSet(c, "max-agents", c.Int),
	}
	if c.String("permission") != "" {
		settings.Permission = new(agent.Permission)
	}
	err := cmp.Or(parseFlag(c, "timeout", &settings.Timeout), parseFlag(c, "first-token-timeout", &settings.FirstToken),
		parseFlag(c, "skim", &settings.Skim), parseFlag(c, "profile", &settings.Profile), parseFlag(c, "permission", settings.Permission))
	if err != nil {
		return settings, err
	}
	for _, name := range []string{"jobs", "max-turns", "passes"} { // in the settings, zero stands for the default
		if c.IsSet(name) && c.Int(name) < 1 {
			return settings, fmt.Errorf("--%s must be 1 or more", name)
		}
	}
	return settings, nil
}

// parseFlag leaves into as it is if the flag has no text.
func parseFlag(c *cli.Command, name string, into encoding.TextUnmarshaler) error {
	if text := c.String(name); text == "" {
		return nil
	} else if err := into.UnmarshalText([]byte(text)); err != nil {
		return fmt.Errorf("--%s: %w", name, err)
	}
	return nil
}

// withSettings is an action that starts from the settings.
func withSettings(action func(context.Context, *cli.Command, app.Settings) error) cli.ActionFunc {
	return func(ctx context.Context, c *cli.Command) error {
		settings, err := settingsFrom(c)
		if err != nil {
			return err
		}
		return action(ctx, c, settings)
	}
}

func ifSet[T int | int64 | float64](c *cli.Command, name string, get func(string) T) *T {
	if !c.IsSet(name) {
		return nil
	}
	return new(get(name))
}
