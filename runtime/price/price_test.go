package price

import (
	"math"
	"testing"

	"canvass/runtime/agent"
)

func TestCost(t *testing.T) {
	usage := agent.Charge{Input: 1e6, Output: 2e5, CacheRead: 3e6, CacheWrite: 4e5}
	for price, want := range map[Price]float64{
		{Input: 2, Output: 10, CacheRead: 0.1, CacheWrite: 2.5}: 2 + 2 + 0.3 + 1,
		{Input: 2, Output: 10}: 2 + 2 + 6 + 0.8,
	} {
		if got := price.Cost(usage); math.Abs(got-want) > 1e-9 {
			t.Errorf("%+v costs %v, want %v", price, got, want)
		}
	}
}

func TestLookup(t *testing.T) {
	table := Builtin()
	table["llama3.3:70b"] = Price{Input: 0.5}
	table["azure/gpt-5"] = Price{Input: 7}
	for model, family := range map[string]string{
		"claude-sonnet-5-5":                              "claude-sonnet-5-5",
		"claude-haiku-4-5-20251001":                      "claude-haiku-4-5",
		"claude-opus-4-5@20251101":                       "claude-opus-4-5",
		"global.anthropic.claude-opus-4-5-20251101-v1:0": "claude-opus-4-5",
		"global.anthropic.claude-opus-5-5":               "claude-opus-5-5",
		"anthropic/claude-opus-5.5":                      "claude-opus-5-5",
		"openai/GPT-6.2-sol":                             "gpt-6.2-sol",
		"gpt-5.4-mini-2026-03-17":                        "gpt-5.4-mini",
		"llama3.3:70b":                                   "llama3.3:70b",
		"azure/gpt-5":                                    "azure/gpt-5",
		"gpt-5-pro":                                      "",
		"claude-opus-5-9":                                "",
		"":                                               "",
		"two\nlines":                                     "",
	} {
		if got, ok := table.Lookup(model); ok != (family != "") || got != table[family] {
			t.Errorf("Lookup(%q) = %+v, %t; want the price of %q", model, got, ok, family)
		}
	}
}

func TestBuiltinColumnsAreInOrder(t *testing.T) {
	for model, p := range Builtin() {
		if p.CacheRead <= 0 || p.CacheRead >= p.Input || p.Input >= p.Output || p.CacheWrite != 0 && (p.CacheWrite < p.Input || p.CacheWrite >= p.Output) {
			t.Errorf("%s: implausible price %+v", model, p)
		}
	}
}

func TestSurchargesAndFlex(t *testing.T) {
	table := Builtin()
	table["own"] = Price{Input: 1, Output: 1}
	for _, test := range []struct {
		model          string
		prompt         int64
		regional, flex bool
		want           float64 // for a million tokens each of input, cache reads and output
	}{
		{model: "gpt-6.3-astra", prompt: 272_000, want: 8 + 0.4 + 40},
		{model: "gpt-6.3-astra", prompt: 272_001, want: 16 + 0.8 + 60},
		{model: "gpt-6.3-astra", prompt: 272_001, regional: true, flex: true, want: (16 + 0.8 + 60) * 1.1 / 2},
		{model: "gpt-5", prompt: 300_000, regional: true, want: 1.25 + 0.125 + 10},
		{model: "claude-haiku-5-5", prompt: 100_001, want: 0.5 + 0.05 + 2.5},
		{model: "claude-opus-5-6", prompt: 900_000, want: 24.2},
		{model: "us.anthropic.claude-opus-5-6", want: 24.2 * 1.1},
		{model: "eu.anthropic.claude-opus-5-6", regional: true, want: 24.2 * 1.1},
		{model: "own", prompt: 900_000, regional: true, want: 3},
	} {
		price, _ := table.Lookup(test.model)
		if test.regional {
			price = price.InRegion()
		}
		if got := price.ForPrompt(test.prompt).Cost(agent.Charge{Input: 1e6, CacheRead: 1e6, Output: 1e6, Flex: test.flex}); math.Abs(got-test.want) > 1e-9 {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
