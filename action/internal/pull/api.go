package pull

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	requestTimeout = 30 * time.Second

	// A rate limit is waited out this often, and for at most this long each time.
	maxWaits = 3
	maxWait  = 2 * time.Minute
)

// object is a request's JSON.
type object map[string]any

// refusal is an answer that a platform gave in place of the one asked for.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %.300s", r.status, http.StatusText(r.status), r.message), ": ")
}

func refusedWith(err error, status int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.status == status
}

// token sends the requests of both platforms.
type token string

// call repeats a request only if a rate limit has turned it away, since after any
// other failure a write may have been carried out.
func (t token) call(ctx context.Context, method, address string, body object, reply any) (http.Header, error) {
	for waits := 0; ; waits++ {
		header, data, err := t.send(ctx, method, address, body)
		if err == nil && reply != nil {
			err = json.Unmarshal(data, reply)
		}
		wait, limited := rateLimit(header, err)
		if !limited || waits == maxWaits || wait > maxWait {
			return header, err
		}
		select {
		case <-ctx.Done():
			return header, err
		case <-time.After(wait):
		}
	}
}

func (t token) send(ctx context.Context, method, address string, body object) (_ http.Header, data []byte, err error) {
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return nil, nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+string(t))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if data, err = io.ReadAll(response.Body); err != nil {
		return nil, nil, err
	}
	return response.Header, data, refusalIn(response.StatusCode, data)
}

// refusalIn also knows GraphQL's errors, which come with the status 200.
func refusalIn(status int, data []byte) error {
	if status >= http.StatusMultipleChoices {
		return refusal{status, strings.TrimSpace(string(data))}
	}
	var reply struct {
		Errors []struct{ Type, Message string }
	}
	if json.Unmarshal(data, &reply) != nil || len(reply.Errors) == 0 {
		return nil
	}
	statuses := map[string]int{"FORBIDDEN": http.StatusForbidden, "NOT_FOUND": http.StatusNotFound, "RATE_LIMITED": http.StatusTooManyRequests}
	return refusal{cmp.Or(statuses[reply.Errors[0].Type], http.StatusUnprocessableEntity), reply.Errors[0].Message}
}

// rateLimit says how long to wait. GitHub gives its limits the status of a missing permission too.
func rateLimit(header http.Header, err error) (wait time.Duration, limited bool) {
	r, _ := errors.AsType[refusal](err)
	if r.status != http.StatusTooManyRequests && !strings.Contains(r.message, "rate limit") {
		return 0, false
	}
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0)), true
	}
	return time.Minute, true
}

// pages yields the items of a REST list, whose address ends in ? or &. It counts the
// pages itself, so that the token follows no address from an answer.
func pages[T any](ctx context.Context, t token, address string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, more := 1, true; more; page++ {
			var items []T
			header, err := t.call(ctx, http.MethodGet, address+"per_page=100&page="+strconv.Itoa(page), nil, &items)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			more = strings.Contains(header.Get("Link"), `rel="next"`) || header.Get("X-Next-Page") != ""
		}
	}
}
