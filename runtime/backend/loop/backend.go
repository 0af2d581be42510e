package loop

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"

	"canvass/runtime/agent"
)

// Backend is a model's API as an [agent.Backend].
type Backend struct {
	About    agent.Info
	Endpoint *Endpoint
	Open     func(Setup) Conversation
}

// Info describes the backend.
func (b *Backend) Info() agent.Info { return b.About }

// Run does a task and, if that fails, finds out whether the failure would be
// every task's. A server words a bad parameter like a bad prompt, and OpenAI has one
// code for a request that it refuses and for an account that it has suspended. So
// after such an error the same model is asked something harmless, which shows which it is.
func (b *Backend) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	task.Model = b.About.Models.Resolve(task.Model)
	err := Run(ctx, task, session, b.Open)
	failure, ok := errors.AsType[*agent.Error](err)
	if !ok || !failure.MayBeGeneral {
		return err
	}
	if failure.Kind == agent.Transient { // It could not connect, in all its tries.
		if b.Endpoint.reached.Load() {
			return err
		}
		return agent.Errorf(agent.NoModel, "%s; check that the server is up, and check %s and HTTPS_PROXY", failure.Message, b.Endpoint.provider.URLVariable)
	}
	harmless := agent.Task{Model: task.Model, System: "This is a test of the connection.", Prompt: "Say ok.", MaxTurns: 1, FirstToken: task.FirstToken}
	lent := probe{Session: session}
	if failure.Kind != agent.Refusal && task.Role == agent.Map { // A scan can do nothing with a model that rejects these.
		harmless.Schema, lent.tools = task.Schema, session.Tools()
	}
	again, ok := errors.AsType[*agent.Error](Run(ctx, harmless, lent, b.Open))
	switch {
	case !ok || !again.MayBeGeneral || again.Kind != failure.Kind:
		return err
	case failure.Kind == agent.Refusal:
		return agent.Errorf(agent.Auth, "%s. It refuses a harmless request too, so the account is blocked; ask the provider to restore it, or use another --agent", failure.Message)
	}
	return agent.Errorf(agent.NoModel, "%s. It rejects the simplest request too; check --model, its parameters and the account's settings", failure.Message)
}

// probe is a session whose requests are paced and paid for, and whose answer goes nowhere.
type probe struct {
	agent.Session
	tools []agent.Tool
}

func (p probe) Tools() []agent.Tool                    { return p.tools }
func (probe) Submit(json.RawMessage) ([]string, error) { return nil, nil }

func (probe) Call(context.Context, string, json.RawMessage) (string, error) {
	return "", errors.New("this is only a test")
}

// unreached is the failure of a request that got no response.
func (e *Endpoint) unreached(err error) *agent.Error {
	if failure, ok := errors.AsType[*agent.Error](err); ok { // such as a cloud's credentials
		return failure
	}
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err
	}
	failure := agent.Errorf(agent.Transient, "cannot reach %s: %v", e.name, err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return agent.Errorf(agent.Auth, "%s; if a private authority signed it, add that to the system's certificates or, on Linux, name its file in SSL_CERT_FILE", failure.Message)
	}
	if step, ok := errors.AsType[*net.OpError](err); ok {
		failure.MayBeGeneral = step.Op == "dial" || step.Op == "proxyconnect"
	}
	return failure
}

// checkTunnel fails for good if a proxy will not let requests through.
func checkTunnel(_ context.Context, proxy *url.URL, request *http.Request, response *http.Response) error {
	if status := response.StatusCode; status == http.StatusProxyAuthRequired || status == http.StatusForbidden {
		return agent.Errorf(agent.Auth, "the proxy %s answered %d for %s; check HTTPS_PROXY, with its user and password, and NO_PROXY", proxy.Host, status, request.Host)
	}
	return nil
}
