// Package price turns tokens into dollars. A model that is not in a table has
// no price, which is not the same as being free.
package price

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/agent"
)

// Price is in USD for a million tokens. An unset cache price is the input's.
type Price struct {
	Input      float64 `yaml:"input"`
	Output     float64 `yaml:"output"`
	CacheRead  float64 `yaml:"cacheRead"`
	CacheWrite float64 `yaml:"cacheWrite"`

	// The surcharges, which only the built-in prices have. All but long are factors.
	long, longInput, longOutput, regional float64
}

func (p Price) times(input, output float64) Price {
	p.Input, p.CacheRead, p.CacheWrite, p.Output = p.Input*input, p.CacheRead*input, p.CacheWrite*input, p.Output*output
	return p
}

// ForPrompt is the price of one request whose prompt has that many tokens, cached or not.
func (p Price) ForPrompt(tokens int64) Price {
	if p.long == 0 || float64(tokens) <= p.long {
		return p
	}
	return p.times(p.longInput, p.longOutput)
}

// InRegion is the price at an endpoint that keeps requests in one region.
func (p Price) InRegion() Price {
	factor := cmp.Or(p.regional, 1)
	p.regional = 0 // It is paid once.
	return p.times(factor, factor)
}

// Cost is the USD that the tokens come to.
func (p Price) Cost(usage agent.Charge) float64 {
	if usage.Flex {
		p = p.times(0.5, 0.5)
	}
	return (p.Input*float64(usage.Input) +
		p.Output*float64(usage.Output) +
		cmp.Or(p.CacheRead, p.Input)*float64(usage.CacheRead) +
		cmp.Or(p.CacheWrite, p.Input)*float64(usage.CacheWrite)) / 1e6
}

// Table holds prices by model name.
type Table map[string]Price

//go:embed prices.csv
var builtin string

// Builtin returns a new copy of the table in prices.csv, which gives its date and sources.
func Builtin() Table {
	reader := csv.NewReader(strings.NewReader(builtin))
	reader.Comment, reader.FieldsPerRecord = '#', 9
	rows, err := reader.ReadAll()
	if err != nil {
		panic(err)
	}
	table := Table{}
	for _, row := range rows {
		var cells [8]float64
		for i, field := range row[1:] {
			if cells[i], err = strconv.ParseFloat(cmp.Or(field, "0"), 64); err != nil {
				panic(err)
			}
		}
		table[row[0]] = Price{
			Input: cells[0], Output: cells[1], CacheRead: cells[2], CacheWrite: cells[3],
			long: cells[4], longInput: cells[5], longOutput: cells[6], regional: cells[7],
		}
	}
	return table
}

// decorated finds a model's own name between what gateways and clouds put around it:
// openai/gpt-5.5, us.anthropic.claude-opus-4-5-20251101-v1:0, claude-opus-4-5@20251101.
var decorated = lazy.Regexp(`^(?:.*/)?(?:[a-z-]+\.)*(.*?)(?:[-@]\d{4}-?\d\d-?\d\d)?(?:-v\d+(?::\d+)?)?$`)

// Lookup finds a model by its name, or else by that name without a cloud's
// prefix and a snapshot's date. It never guesses from a similar name: gpt-5-pro
// costs many times what gpt-5 does.
func (t Table) Lookup(model string) (Price, bool) {
	if price, ok := t[model]; ok {
		return price, true
	}
	match := decorated().FindStringSubmatch(strings.ToLower(model))
	if match == nil {
		return Price{}, false
	}
	family := match[1]
	if strings.HasPrefix(family, "claude-") { // OpenRouter writes claude-opus-5.5.
		family = strings.ReplaceAll(family, ".", "-")
	}
	price, ok := t[family]
	if strings.Contains(model, "anthropic.claude") && !strings.Contains(model, "global.") { // as Bedrock names its regional models
		price = price.InRegion()
	}
	return price, ok
}
