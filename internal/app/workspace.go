package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"canvass/cache"
	"canvass/cache/s3"
	"canvass/internal/userdir"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/control"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/selectq"
)

// workspace is a repository, opened for a run.
type workspace struct {
	Repo  *selectq.Repo
	Head  *source.Tree
	Agent Choice
	Run   *runtime.Run

	// Warnings are about settings that were passed over.
	Warnings []string

	// Control is the run's socket, once it has started.
	Control *control.Server

	request  Request
	settings layers
	ceiling  runtime.Budget // what a workflow asks for, which can only lower the caps
	caps     runtime.Caps
	history  *runtime.History
	checkout *checkout

	endTurn            func() // among the runs of a loop
	events             *events
	ended, agentClosed bool
}

// OpenRepo opens the repository that holds path as a run sees it.
func OpenRepo(path string) (*selectq.Repo, error) {
	store, err := userdir.Matches()
	if err != nil {
		return nil, err
	}
	return selectq.Open(path, selectq.Options{StoreDir: store, MaxFileSize: source.MaxFileSize})
}

// openWorkspace pins the work tree, less what the run itself writes.
func openWorkspace(ctx context.Context, request Request, outputs []string) (*workspace, error) {
	w, err := openUnpinned(request)
	if err != nil {
		return nil, err
	}
	if w.Head, err = w.checkout.pin(ctx, w.settings.given, outputs); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// openUnpinned opens a workspace that has no Head yet.
func openUnpinned(request Request) (*workspace, error) {
	w := &workspace{request: request, history: &runtime.History{}, events: &events{stop: func() {}}, endTurn: func() {}}
	path := cmp.Or(request.Path, ".")
	_, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("there is nothing at %s: %w", path, errors.Unwrap(err))
	}
	if w.settings.given, w.settings.user, err = request.Settings.WithUserFile(); err != nil {
		return nil, err
	}
	if dir := w.settings.given.Policy; dir != "" {
		if w.settings.policy, err = readPolicy(dir); err != nil {
			return nil, err
		}
	}
	if w.Agent, err = chooseAgentIn(request.Cwd, w.settings.given.Agent); err != nil {
		return nil, err
	}
	if w.Repo, err = OpenRepo(path); err != nil {
		return nil, err
	}
	w.checkout = &checkout{repo: w.Repo, project: w.Repo.Root()}
	if err := w.Agent.refusePlanted(w.Repo); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// configure reads the repository's settings, and builds the run. A base whose file
// is broken must not keep out the change that mends it.
func (w *workspace) configure(read rules.Files, isBase bool) (err error) {
	w.settings.repoFile = repoConfig
	if w.settings.repo, err = readSettings(repoConfig, read); err != nil && isBase {
		w.settings.repo = Settings{}
		w.warn("the base's settings were passed over: %v", err)
	} else if err != nil {
		return err
	}
	if w.settings.policy != nil {
		w.Warnings = append(w.Warnings, w.settings.obeyPolicy()...)
	}
	w.Warnings = append(w.Warnings, w.settings.ignored()...)
	return w.buildRun()
}

// buildRun makes the run anew, for the agent and the settings as they now are.
func (w *workspace) buildRun() (err error) {
	if w.Agent.Backend != nil {
		w.Warnings = append(w.Warnings, w.settings.dropUnpricedModels(w.Agent.Backend.Info().Models)...)
	}
	config := w.settings.config(w.Agent.Backend)
	config.Spent = w.request.Spent.Plus(w.request.carried)
	config.Caps = config.Caps.Lower(w.ceiling.After(w.request.Spent))
	if flow := w.request.Workflow; flow != nil {
		config.OutputTokens = flow.OutputTokens
	}
	if config.Cache, err = w.settings.given.openCache(); err != nil {
		return err
	}
	if dir, err := userdir.State("usage"); err == nil {
		w.history.Path = filepath.Join(dir, cache.Sum(w.Repo.Root()).String()[:32]+".json")
	}
	config.History = w.history
	w.Run, w.caps = runtime.New(config), config.Caps
	if w.request.Workflow != nil {
		return w.Run.Models.CheckPrices(agent.Workflow)
	}
	return w.Run.Models.CheckPrices(agent.Map, agent.Verify, agent.Reduce)
}

// openCache is for settings that have been through [Settings.WithUserFile].
func (s Settings) openCache() (*cache.Store, error) {
	store := cache.Open(s.Cache)
	if !s.HasSharedCache() {
		return store, nil
	}
	bucket, err := s3.Open(s.remote)
	if err != nil {
		return nil, err
	}
	store.Behind(bucket, s.CacheReadOnly)
	return store, nil
}

// closeAgent ends whatever a backend keeps running between tasks.
func (w *workspace) closeAgent() {
	if closer, ok := w.Agent.Backend.(io.Closer); ok && !w.agentClosed {
		w.agentClosed = true
		if err := closer.Close(); err != nil && w.Run != nil {
			w.Run.Logf("%v", err)
		}
	}
}

// Close lets go of the agent and the repository, and ends a run that is still live.
func (w *workspace) Close() {
	_ = w.End(journal.Stopped, "")
	w.events.stop()
	w.endTurn()
	w.closeAgent()
	_ = w.Repo.Close() // it only flushes a store that saves time
}

func (w *workspace) warn(format string, args ...any) {
	w.Warnings = append(w.Warnings, fmt.Sprintf(format, args...))
}
