package acp

import (
	"context"
	"path"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"canvass/runtime/agent"
)

// configure sets the task's model and its parameters, among the options that the
// session offers. A model decides which parameters there are, so it goes first.
func (c *conversation) configure(options []sdk.SessionConfigOption) error {
	model := c.task.Model
	for _, setting := range []struct {
		name, value string
		category    sdk.SessionConfigOptionCategory
	}{
		{"model", model.Name, sdk.SessionConfigOptionCategoryModel},
		{"effort", model.Effort, sdk.SessionConfigOptionCategoryThoughtLevel},
		{"thinking", model.Thinking, ""},
		{"context", model.Context, ""},
	} {
		if setting.value == "" {
			continue
		}
		option := findOption(options, setting.name, setting.category)
		offered := valuesOf(option)
		value := setting.value
		if sizeWords(value) != nil && !slices.Contains(offered, value) {
			if value = ofSize(value, offered, string(option.CurrentValue)); value == "" {
				continue // The agent has one size, as far as can be told.
			}
		}
		if !slices.Contains(offered, value) {
			return agent.Errorf(agent.NoModel, "%s does not offer %s %q; it offers %.600q; check --model", c.Name, setting.name, value, strings.Join(offered, ", "))
		}
		response, err := sdk.SendRequest[sdk.SetSessionConfigOptionResponse](c.conn, context.Background(), sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionRequest{
			ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: c.id, ConfigId: option.Id, Value: sdk.SessionConfigValueId(value)},
		})
		if err != nil {
			return c.failure(err)
		}
		options = response.ConfigOptions
	}
	return nil
}

// findOption returns an option with no values if there is none.
func findOption(options []sdk.SessionConfigOption, id string, category sdk.SessionConfigOptionCategory) (found sdk.SessionConfigOptionSelect) {
	for _, option := range options {
		switch choice := option.Select; {
		case choice == nil:
		case string(choice.Id) == id:
			return *choice
		case choice.Category != nil && *choice.Category == category:
			found = *choice
		}
	}
	return found
}

func valuesOf(option sdk.SessionConfigOptionSelect) (values []string) {
	var all []sdk.SessionConfigSelectOption
	if option.Options.Ungrouped != nil {
		all = *option.Options.Ungrouped
	}
	if option.Options.Grouped != nil {
		for _, group := range *option.Options.Grouped {
			all = append(all, group.Options...)
		}
	}
	for _, one := range all {
		values = append(values, string(one.Value))
	}
	return values
}

// sizeWords are what vendors call their models of a size, the surest first.
func sizeWords(size string) []string {
	return map[string][]string{
		"opus":   {"opus", "astra", "pro"},
		"sonnet": {"sonnet", "sol", "flash"},
		"haiku":  {"haiku", "luna", "lite", "mini"},
	}[size]
}

// ofSize picks the last, by name, of the models of a size. It keeps to the
// provider of the user's own model, so that code goes nowhere new.
func ofSize(size string, offered []string, current string) string {
	named := func(model, word string) bool {
		return slices.Contains(strings.FieldsFunc(strings.ToLower(path.Base(model)), func(r rune) bool { return r < 'a' || r > 'z' }), word)
	}
	for _, word := range sizeWords(size) {
		fitting := slices.DeleteFunc(slices.Clone(offered), func(model string) bool {
			return path.Dir(model) != path.Dir(current) || !named(model, word) || word == "flash" && named(model, "lite")
		})
		if len(fitting) > 0 {
			return slices.Max(fitting)
		}
	}
	return ""
}
