package agent

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Model is a model's name with its parameters, written NAME?effort=max.
// An empty field leaves the choice to the backend.
type Model struct {
	Name     string
	Effort   string // low, medium, high, xhigh or max
	Thinking string // true or false
	Context  string // 1m
	Tier     string // flex
}

// ParseModel reads NAME?effort=max&thinking=true&context=1m&tier=flex.
func ParseModel(text string) (Model, error) {
	name, query, _ := strings.Cut(strings.TrimSpace(text), "?")
	model := Model{Name: strings.TrimSpace(name)}
	if size := strings.ToLower(model.Name); slices.Contains([]string{"opus", "sonnet", "haiku"}, size) {
		model.Name = size // any other name is a provider's, whose case may count
	}
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		key, value, _ := strings.Cut(strings.ToLower(pair), "=")
		var field *string
		var allowed []string
		switch key {
		case "effort":
			field, allowed = &model.Effort, []string{"low", "medium", "high", "xhigh", "max"}
		case "thinking":
			field, allowed = &model.Thinking, []string{"true", "false"}
		case "context":
			field, allowed = &model.Context, []string{"1m"}
		case "tier":
			field, allowed = &model.Tier, []string{"flex"}
		default:
			return Model{}, fmt.Errorf("model %q: unknown parameter %q; use effort, thinking, context or tier", text, key)
		}
		if !slices.Contains(allowed, value) {
			return Model{}, fmt.Errorf("model %q: %s cannot be %q; use %s", text, key, value, strings.Join(allowed, ", "))
		}
		*field = value
	}
	return model, nil
}

// String gives the one spelling that equal models share.
func (m Model) String() string {
	query := url.Values{}
	for key, value := range map[string]string{"effort": m.Effort, "thinking": m.Thinking, "context": m.Context, "tier": m.Tier} {
		if value != "" {
			query.Set(key, value)
		}
	}
	if len(query) == 0 {
		return m.Name
	}
	return m.Name + "?" + query.Encode()
}

// Identity is what decides a model's answers, for cache keys. The tier decides only
// their price and speed.
func (m Model) Identity() string {
	m.Tier = ""
	return m.String()
}

// Models names a backend's model of each size. An empty name leaves the choice
// to the agent itself.
type Models struct {
	Default, Large, Middle, Small string
}

// Resolve replaces no name, or one of opus, sonnet and haiku, by the backend's own.
func (m Models) Resolve(model Model) Model {
	switch model.Name {
	case "":
		model.Name = m.Default
	case "opus":
		model.Name = cmp.Or(m.Large, model.Name)
	case "sonnet":
		model.Name = cmp.Or(m.Middle, model.Name)
	case "haiku":
		model.Name = cmp.Or(m.Small, model.Name)
	}
	return model
}
