package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"canvass/cache"
	"canvass/cache/s3"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
	"canvass/shard"
)

// Check is one thing that a run depends on.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"` // what was found, or what is wrong and how to mend it
}

func check(name, detail string, err error) Check {
	if err != nil {
		detail = err.Error()
	}
	return Check{Name: name, OK: err == nil, Detail: detail}
}

// Diagnose looks at all that a run would need, and goes on past what is wrong.
// Only with call does it ask a model anything.
func Diagnose(ctx context.Context, request Request, call bool) ([]Check, error) {
	given, user, err := request.Settings.WithUserFile()
	if err != nil {
		return nil, err
	}
	settings := layers{given: given, user: user}
	checks := append([]Check{checkRepo(ctx, cmp.Or(request.Path, "."), &settings)}, checkAgent(ctx, settings)...)
	checks = append(checks, checkCache(given.Cache))
	if given.HasSharedCache() {
		checks = append(checks, checkSharedCache(ctx, given.remote))
	}
	if call {
		checks = append(checks, checkCall(ctx, request))
	}
	return checks, ctx.Err()
}

// checkRepo also reads the repository's settings.
func checkRepo(ctx context.Context, path string, settings *layers) Check {
	w, err := openWorkspace(ctx, Request{Path: path, Settings: Settings{Agent: "none", Cache: settings.given.Cache}}, nil)
	if err != nil {
		return check("repository", "", err)
	}
	defer w.Close()
	at := "no commit"
	if head, err := w.Repo.Resolve("HEAD"); err == nil {
		at = "commit " + string(head[:7])
	}
	settings.repo, err = readSettings(repoConfig, w.Head.Read)
	return check("repository", w.Repo.Root()+", "+at, err)
}

func checkAgent(ctx context.Context, settings layers) []Check {
	choice, err := ChooseAgent(settings.given.Agent)
	if choice.NotFound {
		err = fmt.Errorf("%s; set ANTHROPIC_API_KEY or OPENAI_API_KEY, install claude or codex, or name an agent with --agent", choice.Why)
	}
	checks := []Check{check("agent", choice.Name+" ("+cmp.Or(choice.Why, "named by a flag, a variable or your config file")+")", err)}
	if err != nil || choice.Backend == nil {
		return checks
	}
	if closer, ok := choice.Backend.(io.Closer); ok {
		defer closer.Close()
	}
	if program, ok := choice.Backend.(interface {
		Version(context.Context) (string, error)
	}); ok {
		version, err := program.Version(ctx)
		checks = append(checks, check("version", version, err))
	}
	settings.dropUnpricedModels(choice.Backend.Info().Models)
	model := runtime.New(settings.config(choice.Backend)).Models.For("").String()
	reads := "only through canvass's tools, so an edit reruns only the agents that read it"
	if choice.Backend.Info().UnseenReads {
		reads = "with tools of its own too, so any edit reruns every agent"
	}
	if choice.Unconfined() {
		reads += "; --base needs --trust-repo"
	}
	return append(checks, check("model", cmp.Or(model, "the agent's own"), nil), check("reads", reads, nil))
}

func checkCache(dir string) Check {
	store := cache.Open(dir)
	size, err := store.Size()
	if err = cmp.Or(store.CheckWritable(), err); err != nil {
		err = fmt.Errorf("%w; give --cache a folder that can be written to", err)
	}
	return check("cache", fmt.Sprintf("%s, results: %d", dir, size.Entries), err)
}

// checkSharedCache asks for one listing, as a scan would. It leaves nothing in the bucket.
func checkSharedCache(ctx context.Context, address string) Check {
	bucket, err := s3.Open(address)
	if err != nil {
		return check("shared cache", "", err)
	}
	if err = cache.Probe(ctx, bucket); err != nil {
		err = fmt.Errorf("%s cannot be listed: %w; check the bucket's name, AWS_ENDPOINT_URL and the AWS keys", address, err)
	}
	return check("shared cache", address+" can be listed; writing was not tried", err)
}

// checkCall is a run of one task, which takes the same path as a scan's and is as
// long as a full shard, so that a context which is too small shows.
func checkCall(ctx context.Context, request Request) Check {
	w, err := openWorkspace(ctx, request, nil)
	if err != nil {
		return check("call", "", err)
	}
	defer w.Close()
	if err = w.configure(w.Head.Read, false); err == nil {
		ctx, _ = w.announce(ctx, nil) // with no handler, nobody can refuse
		err = w.start(ctx, "doctor", "one test call")
	}
	started := time.Now()
	if err == nil {
		err = askTestCall(ctx, w.Run)
	}
	if err != nil {
		return check("call", "", w.Fail(err))
	}
	return check("call", "answered in "+time.Since(started).Round(time.Millisecond).String(), w.End(journal.Completed, "answered"))
}

// askTestCall asks for a word from the start of the prompt, since not every server's
// counts would show that the start was dropped.
func askTestCall(ctx context.Context, run *runtime.Run) error {
	const (
		word = "marigold"
		line = "total = price(item, 2) + tax(item, region)\n"

		// A shard comes with instructions, and with the tools' descriptions.
		size = shard.MaxShardBytes + 8<<10
	)
	result, err := run.Ask(ctx, runtime.Call{
		Role: agent.Workflow, Label: "doctor", System: "This is a test of the connection.",
		Prompt: "The word is " + word + ".\n\n" + strings.Repeat(line, size/len(line)) +
			"\n" + `Answer {"ok": true}, and add "word": the word that the first line gives, or "" if you see no such line.`,
		Schema: json.RawMessage(`{"type":"object","properties":{"ok":{"type":"boolean"},"word":{"type":"string"}},"required":["ok"]}`),
	})
	if seen := gjson.GetBytes(result.Value, "word"); err == nil && seen.Exists() && !strings.Contains(strings.ToLower(seen.Str), word) {
		return errors.New("the model did not see the start of a prompt as long as a shard's; " + loop.MoreContext)
	}
	return err
}
