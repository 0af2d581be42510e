package loop

import (
	"context"
	"fmt"
	"math/bits"
	"strings"
	"unicode"

	"canvass/runtime/agent"
)

// MoreContext says how a local server is given a larger context.
const MoreContext = "give the model a context of 32,768 tokens or more (OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp, --max-model-len for vLLM)"

const onlyATest = "Leave the task above aside, since this is only a test of the connection. Say ok, and call no tool."

// A count below this is a placeholder, since no server's context is so small.
const leastRealCount = 250

// gauge finds out from a server's counts that it has dropped a part of a
// conversation. Ollama does so without a word: first whole messages, from the
// oldest, which is the task, and then the start of what is left.
type gauge struct {
	least int64 // the fewest tokens that the conversation can have

	// first and last are the server's counts, and leastAtFirst is least at the first.
	first, last, leastAtFirst int64

	setupBytes int
	said       []string // by either side
}

func newGauge(setup Setup) *gauge {
	g := &gauge{least: leastTokens(setup.System), setupBytes: len(setup.System)}
	for _, tool := range setup.Tools {
		// Each model's template writes tools in its own way, some far shorter than JSON.
		g.least += leastTokens(tool.Description) + leastTokens(string(tool.Schema))/2
		g.setupBytes += len(tool.Description) + len(tool.Schema)
	}
	return g
}

// add counts the user's turn. The model's own are left out, since templates drop its reasoning.
func (g *gauge) add(results []Result, text string) {
	for _, result := range results {
		g.least, g.said = g.least+leastTokens(result.Text), append(g.said, result.Text)
	}
	g.least, g.said = g.least+leastTokens(text), append(g.said, text)
}

// checkWhole fails if the model did not get all of the conversation that it responded to.
// Our bound cannot show a small cut. So after a count that looks like a context's size, the
// same text is sent again with a little more, and a count that stays the same is a limit.
func (w *work) checkWhole(ctx context.Context, response Response) error {
	g, count := w.gauge, response.promptTokens()
	if err := g.check(count); err != nil {
		return err
	}
	if g.mayBeLimit(count) {
		longer := w.open()
		longer.Add(nil, strings.Join(g.said, "\n")+"\n\n"+onlyATest)
		again, err := w.request(ctx, longer)
		if again.promptTokens() == count {
			return dropped(fmt.Sprintf("it read %d tokens, and no more of a longer prompt", count))
		} else if err != nil && agent.AsError(err).Kind != agent.TooLong { // A server that objects to the length cuts nothing.
			return err
		}
	}
	g.said = append(g.said, response.Text)
	for _, call := range response.Calls {
		g.said = append(g.said, call.Args)
	}
	return nil
}

// mayBeLimit is true of a count that is round, and low for the text. A power of two, as
// the default contexts are, need be less low. Ollama cuts to one less, or to two more than half.
func (g *gauge) mayBeLimit(count int64) bool {
	bytes := int64(g.setupBytes)
	for _, text := range g.said {
		bytes += int64(len(text))
	}
	for size := max(count-2, leastRealCount); size <= count+1; size++ {
		if (size%500 == 0 || size%512 == 0) && count < bytes/4 || size >= 4096 && bits.OnesCount64(uint64(size)) == 1 && count < bytes/3 {
			return true
		}
	}
	return false
}

// check fails if the server has counted less than it was sent.
func (g *gauge) check(count int64) error {
	if count < leastRealCount {
		return nil
	}
	least := g.least
	if g.first == 0 {
		g.first, g.leastAtFirst = count, g.least
	} else if count != g.last { // The first count is a closer measure than ours, unless it never changes.
		least = max(least, min(g.first*19/20, 2*g.leastAtFirst)+g.least-g.leastAtFirst)
	}
	g.last = count
	if count >= least {
		return nil
	}
	return dropped(fmt.Sprintf("it read %d tokens of at least %d", count, least))
}

func dropped(proof string) error {
	failure := agent.Errorf(agent.TooLong, "the server dropped a part of the prompt, so its answer does not count: %s; %s", proof, MoreContext)
	failure.Overflow = true
	return failure
}

// leastTokens is a low bound on a text's tokens. Tokenizers split text into words,
// numbers and runs of marks before they merge anything, and at most join one mark
// to the word after it. A tenth is taken off for those that split less. On 351 files
// of this repository it gave 47% to 86% of o200k_base's count, and 71% at the median.
func leastTokens(text string) int64 {
	const space, letter, digit, mark = 0, 1, 2, 3
	var pieces int64
	last, run := space, 0
	for _, r := range text {
		class := mark
		switch {
		case unicode.IsSpace(r):
			class = space
		case unicode.IsLetter(r), unicode.IsMark(r):
			class = letter
		case unicode.IsDigit(r):
			class = digit
		}
		if class != last {
			if joins := class == letter && last == mark && run == 1; class != space && !joins {
				pieces++
			}
			last, run = class, 0
		}
		run++
	}
	// A gateway may only estimate, as a token for every four bytes.
	return min(pieces, int64(len(text))/4) * 9 / 10
}
