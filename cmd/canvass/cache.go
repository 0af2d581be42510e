package main

import (
	"context"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/cache"
	"canvass/internal/app"
	"canvass/internal/words"
)

func cacheCommand() *cli.Command {
	limits := cache.DefaultLimits
	return &cli.Command{
		Name:  "cache",
		Usage: "look after stored results",
		Commands: []*cli.Command{
			{Name: "status", Usage: "say where the cache is, and how large", Flags: []cli.Flag{cacheFlag(), jsonFlag()}, Action: withCache(cacheStatus)},
			{
				Name: "prune", Usage: "remove old results and runs now; scans do it once a day", Action: withCache(cachePrune),
				Flags: []cli.Flag{
					cacheFlag(),
					&cli.UintFlag{Name: "days", Value: uint(limits.Unused.Hours() / 24), Usage: "remove results unused for `N` days"},
					&cli.Uint64Flag{Name: "max-mb", Value: uint64(limits.Bytes >> 20), Usage: "keep at most `N` megabytes"},
				},
			},
			{Name: "clear", Usage: "remove every result; the next scan pays in full", Flags: []cli.Flag{cacheFlag()}, Action: withCache(cacheClear)},
		},
	}
}

func withCache(action func(ctx context.Context, c *cli.Command, dir string) error) cli.ActionFunc {
	return takes(0, 0, func(ctx context.Context, c *cli.Command) error {
		settings, _, err := settings.WithUserFile()
		if err != nil {
			return err
		}
		if settings.HasSharedCache() {
			tell("this is about the local folder only; the shared cache keeps its results, and scans still take them")
		}
		return action(ctx, c, settings.Cache)
	})
}

func cacheStatus(_ context.Context, c *cli.Command, dir string) error {
	size, err := cache.Open(dir).Size()
	if err != nil {
		return err
	}
	local, err := app.LocalBytes()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(struct {
			Dir     string `json:"dir"`
			Version int    `json:"version"`
			cache.Size
			LocalBytes int64 `json:"localBytes"`
		}{dir, cache.Version, size, local})
	}
	return table([][]string{{"Folder", dir}, {"Results", describeSize(size)}, {"Local", words.Size(local) + " of matches, names and sites"}})
}

func cachePrune(_ context.Context, c *cli.Command, dir string) error {
	limits := cache.Limits{Unused: time.Duration(min(c.Uint("days"), 100*365)) * 24 * time.Hour, Bytes: int64(min(c.Uint64("max-mb"), 1<<40)) << 20}
	removed, runs, err := app.Prune(dir, limits)
	if err == nil {
		say("Removed %s, and %s.", describeSize(removed), words.Count(runs, "run"))
	}
	return err
}

func cacheClear(_ context.Context, _ *cli.Command, dir string) error {
	removed, err := cache.Open(dir).Prune(cache.Limits{})
	if err != nil {
		return err
	}
	say("Removed %s.", describeSize(removed))
	return app.PruneLocal(0)
}

func describeSize(size cache.Size) string {
	return words.Count(size.Entries, "result") + " in " + words.Size(size.Bytes)
}
