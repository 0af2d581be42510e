package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"canvass/cache"
	"canvass/cache/s3"
	"canvass/internal/userdir"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/control"
	"canvass/runtime/source"
	"canvass/selectq"
)

// Workspace is a repository, opened for a run.
type Workspace struct {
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
	omitted  []string // what the run itself writes in the work tree

	turn               *flock.Flock // among the runs of a loop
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
func openWorkspace(ctx context.Context, request Request, outputs []string) (*Workspace, error) {
	w, err := openUnpinned(request)
	if err != nil {
		return nil, err
	}
	if err := w.pin(ctx, outputs); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// openUnpinned opens a workspace that has no Head yet.
func openUnpinned(request Request) (*Workspace, error) {
	w, path := &Workspace{request: request, history: &runtime.History{}, events: &events{stop: func() {}}}, cmp.Or(request.Path, ".")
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
	if err := w.refusePlantedAgent(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// configure reads the repository's settings from a tree, and builds the run.
// A base whose file is broken must not keep out the change that mends it.
func (w *Workspace) configure(from *source.Tree) error {
	if _, err := readSettings(repoConfig, from.Read); err != nil && from != w.Head {
		w.Warnings = append(w.Warnings, fmt.Sprintf("the base's settings were passed over: %v", err))
		return w.configureFrom(func(string) ([]byte, error) { return nil, os.ErrNotExist })
	}
	return w.configureFrom(from.Read)
}

func (w *Workspace) configureFrom(read func(string) ([]byte, error)) (err error) {
	if w.settings.repo, err = readSettings(repoConfig, read); err != nil {
		return err
	}
	if w.settings.repoFile = repoConfig; w.settings.policy != nil {
		w.Warnings = append(w.Warnings, w.settings.obeyPolicy()...)
	}
	w.Warnings = append(w.Warnings, w.settings.ignored()...)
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
func (w *Workspace) closeAgent() {
	if closer, ok := w.Agent.Backend.(io.Closer); ok && !w.agentClosed {
		w.agentClosed = true
		if err := closer.Close(); err != nil && w.Run != nil {
			w.Run.Logf("%v", err)
		}
	}
}

// Close lets go of the agent and the repository, and ends a run that is still live.
func (w *Workspace) Close() {
	_ = w.End(journal.Stopped, "")
	w.events.stop()
	w.endTurn()
	w.closeAgent()
	_ = w.Repo.Close() // it only flushes a store that saves time
}
