package loop

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/agent"
)

// Vendor is a program that calls a model's API itself, and passes its errors on
// in words of its own.
type Vendor struct {
	Name string

	// Keys are the variables that may hold its key, and Login is what to do without one.
	Keys  []string
	Login string
}

// Attempt has a vendor's program do a task, which to the run's limiter is one
// request. An agent that has acted, and so may have written, is never started again.
func Attempt(ctx context.Context, task agent.Task, session agent.Session, run func(context.Context) (acted bool, err error)) error {
	var final error
	err := session.Request(ctx, func(ctx context.Context) error {
		acted, err := run(ctx)
		if acted && task.Permission > agent.Read {
			final, err = err, nil
		}
		return err
	})
	return cmp.Or(err, final)
}

var statusInWords = lazy.Regexp(`(?i)\b(?:status|error|code)\W{1,3}([45]\d\d)\b`)

// Failure reads an error that the program reported. The status is 0 if it gave none.
func (v Vendor) Failure(status int, message string) *agent.Error {
	if found := statusInWords().FindStringSubmatch(message); status == 0 && found != nil {
		status, _ = strconv.Atoi(found[1])
	}
	says := saying(message)
	kind := classify(cmp.Or(status, http.StatusBadRequest), message)
	switch {
	case says("usage limit", "usage_limit", "hit your", "quota exceeded", "exceeded your current quota"):
		kind = agent.Quota
	case says("not logged in", "/login", "log in again", "sign in again", "authentication", "unauthorized", "api key is missing"):
		kind = agent.Auth
	case kind == agent.Other && says("stream disconnected", "connection", "unable to connect", "high demand"):
		kind = agent.Transient
	}

	advice := v.Login
	for _, variable := range slices.Backward(v.Keys) {
		if key := strings.TrimSpace(os.Getenv(variable)); key != "" {
			advice, message = "check the key in "+variable, hideKey(message, key)
		}
	}
	said := v.Name + ": " + cmp.Or(strings.TrimSuffix(brief(message), "."), "it gave no reason")
	switch {
	case kind == agent.Auth && (status == http.StatusUnauthorized || says("key")): // The message may quote a part of the key.
		said = v.Name + " has no key or login that is accepted; " + advice
	case kind == agent.Auth:
		said += "; " + advice
	case kind == agent.NoModel:
		said += "; check --model"
	}
	return &agent.Error{Kind: kind, Message: said}
}
