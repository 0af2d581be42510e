package agent

import (
	"errors"
	"fmt"
	"time"
)

// Failure is why an agent gave no answer. It decides what the run does next.
type Failure string

const (
	// Auth and Quota would strike every agent alike, so they stop the run.
	Auth  Failure = "auth"
	Quota Failure = "quota"

	// NoModel stops the tasks that ask for the same model.
	NoModel Failure = "model"

	// RateLimited (429, 529) holds back every agent. Transient (5xx, a cut
	// stream) holds back one. The request is sent again after either.
	RateLimited Failure = "rate limit"
	Transient   Failure = "transient"

	// The rest end one task. A smaller one may succeed.
	Refusal  Failure = "refusal"
	Invalid  Failure = "invalid answer"
	TimedOut Failure = "time-out"
	TooLong  Failure = "too long" // out of turns, output tokens or context
	Other    Failure = "other"

	// Capped and Stopped come from the run, never from a backend.
	Capped  Failure = "cap"
	Stopped Failure = "stopped"
)

// Error is a failure with its cause in words for the user.
type Error struct {
	Kind    Failure `json:"kind"`
	Message string  `json:"message"`

	// RetryAfter is the wait that the server asked for, if any.
	RetryAfter time.Duration `json:"-"`

	// Overflow marks a [TooLong] whose request did not fit in the model's context.
	Overflow bool `json:"-"`

	// MayBeGeneral is set when a server's error leaves it open whether every request would get it.
	MayBeGeneral bool `json:"-"`
}

func (e *Error) Error() string {
	if e.Kind == Other {
		return e.Message
	}
	return string(e.Kind) + ": " + e.Message
}

// Errorf makes an [*Error].
func Errorf(kind Failure, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// AsError finds the [*Error] in a non-nil err, or wraps it as [Other].
func AsError(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	return &Error{Kind: Other, Message: err.Error()}
}
