package loop

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"canvass/internal/inert"
	"canvass/runtime/agent"
)

func TestSchemaIsReducedInOrder(t *testing.T) {
	for schema, want := range map[string]string{
		`{"$schema":"x","type":"object","properties":{"why":{"type":"string"},"id":true,"all":{"type":["array","null"]}}}`: `{"type":"object","properties":{"why":{"type":"string"},"id":{},"all":{"type":["array","null"],"items":{}}}}`,

		`{"type":"object","additionalProperties":false,"default":{"id":1}}`: `{"type":"object","additionalProperties":false,"default":{"id":1},"properties":{}}`,

		`{"anyOf":[{"$ref":"#"},{"items":[true],"minimum":0,"exclusiveMinimum":true}]}`: `{"type":"object","properties":{"value":{"anyOf":[{"$ref":"#/properties/value"},{"items":{},"minimum":0}]}},"required":["value"]}`,
	} {
		if got := string(NewForm(json.RawMessage(schema)).Tool.Schema); got != want {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
}

func TestFailureKinds(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		want   agent.Failure
	}{
		{429, `{"error":{"type":"rate_limit_error","message":"No.","details":{"error_code":"enforced_spend_limit_reached"}}}`, agent.Quota},
		{400, `{"error":{"message":"You have reached your specified API usage limits."}}`, agent.Quota},
		{0, `{"type":"error","code":"insufficient_quota","message":"No."}`, agent.Quota},
		{429, `{"error":{"message":"Add a payment method at /billing to raise your limit.","code":"rate_limit_exceeded"}}`, agent.RateLimited},
		{429, `{"error":{"message":"Request too large for gpt-5 on tokens per min.","code":"rate_limit_exceeded"}}`, agent.TooLong},
		{529, ``, agent.RateLimited},
		{408, ``, agent.Transient},
		{409, ``, agent.Transient},
		{0, `{"code":"server_error"}`, agent.Transient},
		{0, `{"error":{"code":502,"message":"upstream"}}`, agent.Transient},
		{0, `{"error":{"type":"invalid_request_error"}}`, agent.Other},
		{0, `{"error":{"code":"context_length_exceeded"}}`, agent.TooLong},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`, agent.TooLong},
		{413, `<html>`, agent.TooLong},
		{400, `{"error":{"code":"content_filter"}}`, agent.Refusal},
		{403, `{"error":{"code":"model_not_found"}}`, agent.NoModel},
		{400, `{"error":"gemma does not support tools"}`, agent.NoModel},
		{400, `{"error":{"message":"thinking.type.disabled is not supported for this model"}}`, agent.NoModel},
		{400, `{"error":{"message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"}}`, agent.NoModel},
		{500, `{"error":{"message":"tools param requires --jinja flag"}}`, agent.NoModel},
		{503, `{"error":"server busy, please try again.  maximum pending requests exceeded"}`, agent.RateLimited},
		{403, `{"error":{"code":403,"message":"m requires moderation on OpenAI. Your input was flagged."}}`, agent.Refusal},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, agent.TooLong},
		{400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`, agent.TooLong},
		{500, `{"error":"error parsing tool call: raw='{\"title\":\"An invalid API key is accepted'"}`, agent.Transient},
		{0, `{"error":{"code":500,"message":"Context size has been exceeded."}}`, agent.RateLimited},
		{422, `{"detail":"?"}`, agent.Other},
	} {
		if got := new(Endpoint).failure(test.status, []byte(test.body)); got.Kind != test.want {
			t.Errorf("%d %s: got %v, want kind %q", test.status, test.body, got, test.want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	if got := retryDelay([]byte(`[{"error":{"details":[{"links":[]},{"retryDelay":"37s"}]}}]`)); got != 37*time.Second {
		t.Errorf("Google's wait is %s", got)
	}
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for headers, want := range map[[2]string]time.Duration{
		{"250.5", "1"}:                        250500 * time.Microsecond,
		{"", "7"}:                             7 * time.Second,
		{"", "Fri, 01 Jan 2027 00:01:00 GMT"}: time.Minute,
		{"", "Thu, 31 Dec 2026 00:00:00 GMT"}: 0,
		{"", "-1"}:                            0,
		{"", "1m"}:                            0,
		{"soon", ""}:                          0,
	} {
		if got := retryAfter(http.Header{"Retry-After-Ms": {headers[0]}, "Retry-After": {headers[1]}}, now); got != want {
			t.Errorf("%q: got %v, want %v", headers, got, want)
		}
	}
}

// trickle is a model that pauses before each of its tokens.
type trickle []time.Duration

func (trickle) Add([]Result, string) {}

func (pauses trickle) Send(ctx context.Context, progress func(int)) (Response, error) {
	for _, pause := range pauses {
		select {
		case <-time.After(pause):
			progress(0)
		case <-ctx.Done():
			return Response{}, agent.Errorf(agent.Transient, "cut")
		}
	}
	return Response{}, nil
}

// queued is a session whose limiter holds every request for an hour.
type queued struct{ agent.Session }

func (queued) Request(ctx context.Context, send func(context.Context) error) error {
	time.Sleep(time.Hour)
	return send(ctx)
}

func TestOnlySilenceStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		request := func(pauses ...time.Duration) error {
			_, err := (&work{session: queued{}, silence: 10}).request(t.Context(), trickle(pauses))
			return err
		}
		if err := request(9, 9, 9); err != nil {
			t.Errorf("a slow model: %v", err)
		}
		if err := request(9, 11); err == nil || agent.AsError(err).Kind != agent.TimedOut {
			t.Errorf("a model that stops halfway: %v", err)
		}
	})
}

func FuzzForm(f *testing.F) {
	f.Add(`{"type":"object","properties":{"a":{"type":["array"],"prefixItems":[true]}},"required":["a"]}`, "```json\n{}\n```")
	f.Add(`{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"not":{"id":1}}}}`, `{"value":[1]}`)
	f.Add(`{"$schema":"http://json-schema.org/draft-07/schema#","prefixItems":5}`, "Fine.")
	f.Fuzz(func(t *testing.T, schema, text string) {
		if !json.Valid([]byte(schema)) {
			return
		}
		form := NewForm(json.RawMessage(schema))
		if input := form.Tool.Schema; !json.Valid(input) || gjson.GetBytes(input, "type").Str != "object" {
			t.Errorf("the tool takes %s", input)
		}
		if answer := form.FromArgs([]byte(text)); string(answer) != text && !json.Valid(answer) {
			t.Errorf("the answer is %q", answer)
		}
	})
}

func FuzzFailure(f *testing.F) {
	const key = "made-up-key"
	f.Add(400, `[{"error":{"message":"no `+key+`\n","code":429,"details":{"error_code":"spend_limit"}}}]`, "1.5")
	f.Add(0, "<html>\x1b status: 503", "NaN")
	f.Fuzz(func(t *testing.T, status int, body, wait string) {
		t.Setenv("MADE_UP_KEY", key)
		for _, failure := range []*agent.Error{(&Endpoint{Key: key}).failure(status, []byte(body)), Vendor{Keys: []string{"MADE_UP_KEY"}}.Failure(status, body)} {
			if said := failure.Message; strings.Contains(said, key) || said != inert.Line(said) {
				t.Errorf("%q cannot be shown", said)
			}
		}
		if got := retryAfter(http.Header{"Retry-After": {wait}}, time.Now()); got < 0 {
			t.Errorf("the wait is %s", got)
		}
	})
}
