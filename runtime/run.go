// Package runtime is the one door to agents. Scans and workflows say what to
// ask; a [Run] decides when it may be asked, checks the answer, accounts for the
// cost, reuses what the cache still holds true, and journals all of it.
package runtime

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/price"
)

// The defaults of [Config].
const (
	DefaultJobs       = 16 // agents wait on the network, not on cores
	DefaultTimeout    = 10 * time.Minute
	DefaultFirstToken = 3 * time.Minute
	DefaultMaxTurns   = 30
)

// Config is what a run is given. Zero values take the defaults.
type Config struct {
	// Backend is nil for a run that may ask no agent.
	Backend agent.Backend
	Model   agent.Model

	// RoleModels overrides Model for some stages.
	RoleModels map[agent.Role]agent.Model

	// Fallback, if it has a name, is asked what another model has refused.
	Fallback agent.Model

	// Permission is the most that the user grants any agent.
	Permission agent.Permission

	Caps  Caps
	Spent Spent // counts against Caps from the start

	// NeedsPrices is set when someone asked for a cap in dollars and for none in tokens,
	// so that a model with no price would be bound by nothing that they asked for.
	NeedsPrices bool

	// OutputTokens is a budget within the caps, which Spent does not count
	// against: no agent starts once it is used up. Zero is none.
	OutputTokens int64

	Jobs       int
	Timeout    time.Duration // for one agent, from start to answer
	FirstToken time.Duration // of silence from a model
	MaxTurns   int
	Prices     price.Table
	Cache      *cache.Store

	// History is what estimates go by, and what the run's agents add to.
	History *History
}

// Run is one execution of a scan or a workflow. It is safe for concurrent use.
type Run struct {
	Models  *Models
	Costs   *Costs
	Results *Results
	Queue   *Queue

	config   Config
	journal  *journal.Writer
	began    time.Time
	info     agent.Info
	limiter  *limiter
	contexts contexts
	schemas  schemas

	showWarning                                  func(string)
	uncounted, overflowed, fellBack, lackedModel sync.Once
}

// New returns a run that can look into the cache and estimate, and can ask agents
// once it has been started.
func New(config Config) *Run {
	config.Caps = cmp.Or(config.Caps, DefaultCaps)
	config.History = cmp.Or(config.History, &History{})
	config.Jobs = cmp.Or(config.Jobs, DefaultJobs)
	config.MaxTurns = cmp.Or(config.MaxTurns, DefaultMaxTurns)
	r := &Run{config: config, info: agent.Info{Kind: "none"}, Queue: newQueue(config), limiter: newLimiter(config.Jobs), showWarning: func(string) {}}
	if config.Backend != nil {
		r.info = config.Backend.Info()
	}
	r.Queue.scouted, r.Queue.purse.oneRequest = r.info.Attended, r.info.OneRequest
	r.Models = &Models{config: &r.config, info: r.info}
	r.Costs = &Costs{models: r.Models, history: config.History, caps: config.Caps, outputBudget: config.OutputTokens}
	r.Results = &Results{store: config.Cache, models: r.Models, warnOfUncached: sync.OnceFunc(func() {
		r.Warn("the work tree has changed under the run, and this agent reads it with tools of its own, so its answers are not cached")
	})}
	return r
}

// Start gives the run its journal. Call it once, before any other goroutine has the run.
func (r *Run) Start(log *journal.Writer) { r.journal, r.began = log, time.Now().UTC() }

// Jobs is how many agents may work at once.
func (r *Run) Jobs() int { return r.config.Jobs }

// HasAgent reports whether there is anyone to ask.
func (r *Run) HasAgent() bool { return r.config.Backend != nil }

// Agent describes the backend.
func (r *Run) Agent() agent.Info { return r.info }

// Cache is the run's cache.
func (r *Run) Cache() *cache.Store { return r.config.Cache }

// Journal is the run's journal, or nil until it is started.
func (r *Run) Journal() *journal.Writer { return r.journal }

// Emit journals an event, and returns its call's number.
func (r *Run) Emit(event journal.Event) int {
	if r.journal == nil {
		return 0
	}
	return r.journal.Append(event)
}

// Logf journals a line for the user.
func (r *Run) Logf(format string, args ...any) {
	r.Emit(journal.Event{Type: journal.Log, Message: fmt.Sprintf(format, args...)})
}

// OnWarning names the function that shows what the user should not have to find
// in the journal. Call it before any agent is asked.
func (r *Run) OnWarning(show func(line string)) { r.showWarning = show }

// Permission is the most that any agent of the run may do.
func (r *Run) Permission() agent.Permission { return r.config.Permission }

// SetPaused holds back the agents that have yet to start, or lets them go. Those at work go on.
func (r *Run) SetPaused(paused bool) {
	status := journal.Running
	if paused {
		status = journal.Paused
	}
	r.Queue.update(func() {
		if r.Queue.paused != paused {
			r.Queue.paused = paused
			r.Emit(journal.Event{Type: journal.RunStatus, Status: status})
		}
	})
}

// Warn journals a line, and shows it to the user.
func (r *Run) Warn(warning string) {
	r.Logf("%s", warning)
	r.showWarning(warning)
}
