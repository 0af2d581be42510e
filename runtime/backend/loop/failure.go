package loop

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"canvass/internal/inert"
	"canvass/runtime/agent"
)

// failure reads an error's body, which is one of these, or else plain text:
//
//	{"error": {"type", "code", "message", "details": {"error_code"}}}
//	{"type", "code", "message"}
//	{"error": "message"}
//
// The status is 0 inside a stream, where a gateway may give one as the code.
func (e *Endpoint) failure(status int, body []byte) *agent.Error {
	message, codes := string(body), ""
	if gjson.ValidBytes(body) {
		fields := gjson.ParseBytes(body)
		if fields.IsArray() { // as Google sends it
			fields = fields.Get("0")
		}
		if inner := fields.Get("error"); inner.Type != gjson.Null {
			fields = inner
		}
		message = cmp.Or(fields.Get("message").Str, fields.Str, message)
		if upstream := fields.Get("metadata.raw").Str; upstream != "" && status == http.StatusBadRequest { // OpenRouter's own message says only that a provider failed.
			message += ": " + upstream
		}
		codes = fields.Get("type").Str + " " + fields.Get("code").Str + " " + fields.Get("details.error_code").Str
		if code := int(fields.Get("code").Int()); status == 0 && code >= 400 && code < 600 {
			status = code
		}
	}
	kind := classify(status, codes+" "+message)
	said := e.name + " reported an error"
	if status != 0 {
		said = fmt.Sprintf("%s answered %d", e.name, status)
	}
	// A 401 says nothing more, and may quote a part of the key.
	if message = brief(hideKey(message, e.Key)); message != "" && status != http.StatusUnauthorized {
		said += ": " + strings.TrimSuffix(message, ".")
	}
	switch says := saying(message); {
	case says("anthropic-workspace-id", "scoped to a workspace"), status == http.StatusNotFound && says("workspace `"):
		kind = agent.Auth
		said += "; set ANTHROPIC_WORKSPACE_ID to the id of a workspace that the key may use"
	case status == http.StatusProxyAuthRequired:
		kind = agent.Auth
		said += "; check the user and password in HTTP_PROXY"
	case kind == agent.Auth && e.provider.Credentials != "":
		said += "; check " + e.provider.Credentials
	case kind == agent.Auth && e.Key == "":
		said += "; set " + e.provider.KeyVariable
	case kind == agent.Auth:
		said += "; check the key in " + e.provider.KeyVariable
	case kind == agent.TooLong && !e.Official && saying(message)("context", "model length"):
		said += "; " + MoreContext
	case kind == agent.NoModel && e.Official:
		said += "; check --model"
	case kind == agent.NoModel:
		said += "; check --model and " + e.provider.URLVariable
	}
	return &agent.Error{Kind: kind, Message: said, MayBeGeneral: kind == agent.Other || kind == agent.Refusal, Overflow: kind == agent.TooLong}
}

// hideKey leaves a placeholder such as "x", which is no secret, and whose masking
// would garble the message.
func hideKey(message, key string) string {
	if len(key) < 8 {
		return message
	}
	return strings.ReplaceAll(message, key, "[key]")
}

// saying returns a test of whether a message holds any of some lower-case phrases.
func saying(message string) func(phrases ...string) bool {
	message = strings.ToLower(message)
	return func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
}

// classify goes by an error's words before its status, since providers report
// an empty account as 400, 402 or 429, and a stream's errors have no status.
func classify(status int, message string) agent.Failure {
	switch says := saying(message); {
	case says("error parsing tool call", "failed to parse tool call", "failed to parse input"):
		// Ollama and llama.cpp go on to quote the model, whose words say nothing of the server.
		return agent.Transient
	case says("context size has been exceeded"): // llama.cpp's requests share one context, and fewer would fit.
		return agent.RateLimited
	case status == http.StatusUnauthorized, says("valid api key", "api key not valid", "api key expired", "incorrect api key"):
		return agent.Auth
	case status == http.StatusPaymentRequired,
		says("insufficient_quota", "credit balance", "spend_limit", "spend limit", "billing_error", "billing_hard_limit", "api usage limits", "budget_exceeded"):
		return agent.Quota
	case status == http.StatusRequestEntityTooLarge,
		says("context_length", "context length", "context window", "context size", "context limit", "prompt is too long", "request too large",
			"maximum model length", "maximum number of tokens allowed"):
		return agent.TooLong
	case says("content_filter", "content_policy", "cyber_policy", "bio_policy", "policy_violation", "invalid_prompt"):
		return agent.Refusal
	case says("input was flagged"): // OpenRouter's moderation, with a 403
		return agent.Refusal
	case says("--enable-auto-tool-choice", "requires --jinja"): // vLLM and llama.cpp, if started without tools
		return agent.NoModel
	case says("requires more system memory", "error loading model", "unable to load model", "failed to load model"): // Ollama and llama.cpp, with a 500
		return agent.NoModel
	case says("server busy", "loading model"): // Ollama and llama.cpp, with a 503
		return agent.RateLimited
	case status == http.StatusNotFound, status/100 == 3, says("model_not_found", "not_found_error"):
		return agent.NoModel
	case status == http.StatusForbidden, says("authentication_error", "permission_error", "invalid_api_key", "organization_on_hold"):
		return agent.Auth
	case status == http.StatusTooManyRequests, status == 529, says("overloaded", "rate_limit", "slow_down", "throttlingexception"):
		return agent.RateLimited
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500, status == 0 && !says("invalid_request"):
		return agent.Transient
	case says("not a valid model", "invalid model", "model identifier is invalid"), says("model", "tools") && says("not support", "unsupported"):
		// The model lacks tools or a parameter, and no smaller task would fare better.
		return agent.NoModel
	}
	return agent.Other
}

// retryAfter is the wait that a response asks for, or zero.
func retryAfter(header http.Header, now time.Time) time.Duration {
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return seconds(milliseconds / 1000)
	}
	if count, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return seconds(count)
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(when.Sub(now), 0)
	}
	return 0
}

// retryDelay is the wait that Google asks for in an error's body, or zero.
func retryDelay(body []byte) time.Duration {
	delay, _ := time.ParseDuration(gjson.GetBytes(body, "0.error.details.#.retryDelay|0").Str)
	return max(delay, 0)
}

// seconds keeps a wild count within what a duration can hold.
func seconds(count float64) time.Duration {
	return max(time.Duration(min(count, 1e9)*1e9), 0)
}

// brief makes a server's or a model's text one short, printable line.
func brief(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	if short := fmt.Sprintf("%.400s", line); short != line {
		line = short + "…"
	}
	return inert.Line(line)
}
