package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
)

// grant is what the user lets clients have. Its rules are:
//
//   - A request that a client wrote, or changed in any way, has the server's agent,
//     cache and folder, and at most the server's caps.
//   - Such a request starts at once only with the permission read. One that would do
//     more becomes a draft, which no tool starts.
//   - A stored run goes on unchanged only within the server's permission and caps.
//   - A resume never renews a cap: all that the run has spent counts against it.
//   - A dismissal edits the repository, so it needs the permission edit, and is signed as an agent's.
type grant struct {
	given, user app.Settings // the server's flags and variables, and the user's file
	cwd         string
}

func (s setup) grant() (grant, error) {
	_, user, err := s.settings.WithUserFile()
	return grant{s.settings, user, s.cwd}, err
}

// agentName is an agent that a call may ask for, since it runs no command and reaches no endpoint.
type agentName string

const (
	hostAgent agentName = "host"
	noAgent   agentName = "none"
)

func (a agentName) harmless() bool { return a == hostAgent || a == noAgent }

// choices are the settings that are a client's to choose.
type choices struct {
	Model string    `json:"model,omitempty" jsonschema:"a name, or opus, sonnet or haiku"`
	Agent agentName `json:"agent,omitempty" jsonschema:"host: you answer the tasks, with work_next. Default: the server's agent"`
}

// adopt makes a request a client's own. It may be a new one, or one that is stored.
func (g grant) adopt(request app.Request, chosen choices) (app.Request, error) {
	if chosen.Agent != "" && !chosen.Agent.harmless() {
		return request, fmt.Errorf("agent can only be %q or %q; any other is the user's to choose, with `canvass serve --agent`", hostAgent, noAgent)
	}
	earlier, _ := g.bound(request.Settings)
	settings := g.given
	settings.MaxUSD, settings.MaxTokens, settings.MaxAgents = earlier.MaxUSD, earlier.MaxTokens, earlier.MaxAgents
	settings.Model = cmp.Or(chosen.Model, earlier.Model, settings.Model)
	settings.Permission = new(agent.Read)
	switch {
	case chosen.Agent != "":
		settings.Agent = string(chosen.Agent)
	case agentName(earlier.Agent).harmless():
		settings.Agent = earlier.Agent
	case g.findsNoAgent():
		settings.Agent = string(hostAgent)
	}
	if request.Workflow != nil {
		request.Workflow = new(*request.Workflow)
		request.Workflow.Approved = nil // the user allowed those commands for what has now been changed
	}
	request.Cwd, request.Path, request.Settings = g.cwd, app.Absolute(request.Cwd, request.Path), settings
	return request, nil
}

func (g grant) findsNoAgent() bool {
	if g.given.Agent != "" || g.user.Agent != "" {
		return false
	}
	choice, _ := app.ChooseAgent("") // one that cannot connect says so when the run opens
	return choice.NotFound
}

// permissionOf is the permission that a run with these settings has.
func (g grant) permissionOf(settings app.Settings) agent.Permission {
	return *cmp.Or(settings.Permission, g.user.Permission, new(agent.Read))
}

func (g grant) permission() agent.Permission { return g.permissionOf(g.given) }

func (g grant) mayDismiss() error {
	if g.permission() < agent.Edit {
		return errors.New("this server may only read, and a dismissal edits the repository. Ask the user to run `canvass dismiss ID --reason TEXT`, " +
			"or to start the server with --permission edit")
	}
	return nil
}

// weigh decides whether an adopted workflow would write or run commands. If so, it
// is given the server's permission, and must become a draft. A workflow that hides
// what it wants gains nothing, since it then keeps the permission read.
//
// One that names no permission gets no more than it had, unless it now shows that it
// needs more than read: results that were made with less could not be reused.
func (g grant) weigh(p *proposal, had agent.Permission) {
	offered := g.permission()
	if p.meta.TakesGrant && (had > agent.Read || !p.meta.Writes) {
		offered = min(offered, had)
	}
	if p.writes = p.meta.Writes || p.meta.TakesGrant && offered > agent.Read; p.writes {
		p.Settings.Permission = &offered
	}
}

// had is the permission that a stored workflow which names none was given. For any
// other request it is the server's.
func (g grant) had(ctx context.Context, request app.Request) agent.Permission {
	if request.Workflow.Text != "" {
		if meta, err := request.Workflow.Check(ctx); err == nil && meta.TakesGrant {
			return g.permissionOf(request.Settings)
		}
	}
	return g.permission()
}

// bound brings a stored run's limits within the server's, and reports whether one was beyond.
func (g grant) bound(s app.Settings) (_ app.Settings, beyond bool) {
	caps, given, user := runtime.DefaultCaps, g.given, g.user
	s.MaxUSD = boundCap(s.MaxUSD, given.MaxUSD, *cmp.Or(user.MaxUSD, &caps.USD), &beyond)
	s.MaxTokens = boundCap(s.MaxTokens, given.MaxTokens, *cmp.Or(user.MaxTokens, &caps.UnpricedTokens), &beyond)
	s.MaxAgents = boundCap(s.MaxAgents, given.MaxAgents, *cmp.Or(user.MaxAgents, &caps.UnreportedAgents), &beyond)
	s.MaxTurns = boundLimit(s.MaxTurns, given.MaxTurns, cmp.Or(user.MaxTurns, runtime.DefaultMaxTurns))
	s.Jobs = boundLimit(s.Jobs, given.Jobs, cmp.Or(user.Jobs, runtime.DefaultJobs))
	s.Timeout = boundLimit(s.Timeout, given.Timeout, cmp.Or(user.Timeout, app.Duration(runtime.DefaultTimeout)))
	return s, beyond
}

// boundCap keeps a stored cap if it is within the server's, and otherwise gives the
// server's. Nil stands for the fallback.
func boundCap[T int | int64 | float64](stored, server *T, fallback T, beyond *bool) *T {
	if *cmp.Or(stored, &fallback) > *cmp.Or(server, &fallback) {
		*beyond = true
		return server
	}
	return cmp.Or(stored, server)
}

// boundLimit is [boundCap] for a limit whose zero stands for the fallback.
func boundLimit[T int | app.Duration](stored, server, fallback T) T {
	if stored == 0 || stored > cmp.Or(server, fallback) {
		return server
	}
	return stored
}

// needs is the permission that a stored request amounts to.
func (g grant) needs(request app.Request) agent.Permission {
	switch {
	case request.Scan != nil:
		return agent.Read
	case request.Workflow != nil && len(request.Workflow.Approved) == 0:
		return g.permissionOf(request.Settings)
	}
	return agent.Shell // it runs commands, or is of a kind that may
}

// carryOn returns the request with which a client may go on with a stored run as it is.
func (g grant) carryOn(request app.Request, summary journal.Summary) (app.Request, error) {
	refuse := func(what string) error {
		return fmt.Errorf("run %s has %s than this server grants, so only the user can resume it, with `canvass runs resume %s`", summary.ID, what, summary.ID)
	}
	if g.needs(request) > g.permission() {
		return request, refuse("more permission")
	}
	var beyond bool
	if request.Settings, beyond = g.bound(request.Settings); beyond && summary.Status.Live() { // its process has read its caps
		return request, refuse("higher caps")
	}
	return request, nil
}

func errDraft(id string) error {
	return fmt.Errorf("run %s is a draft, which no tool can start. %s", id, askToStart(id))
}

func askToStart(id string) string {
	return fmt.Sprintf("Ask the user to review and start it in `canvass dashboard`, or with `canvass runs start %s`. Do not run either yourself.", id)
}
