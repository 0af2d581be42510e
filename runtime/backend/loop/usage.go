package loop

import (
	"cmp"

	"canvass/runtime/agent"
)

// Tokens estimates the tokens in that many bytes of text, at four bytes each. It
// stands in for the counts of a server that sends none.
func Tokens(bytes int64) int64 { return (bytes + 3) / 4 }

// billed is what a response is likely to be billed as. A stream that breaks off is
// paid for though its counts never come, and some servers send none or zeros, so
// what is missing is estimated from the bytes that were sent and streamed.
func billed(response Response, streamed int64, err error) agent.Charge {
	used := *cmp.Or(response.Usage, &agent.Charge{})
	cut := err != nil && agent.AsError(err).Kind == agent.Transient
	if err != nil && !cut && streamed == 0 {
		return used
	}
	if response.promptTokens() <= 0 {
		used.Input = Tokens(response.Taken)
	}
	if written := Tokens(streamed); written > used.Output && (cut || used.Output <= 1) { // Messages starts its count at 1.
		used.Output = written
		if cut {
			used.USD = nil
		}
	}
	return used
}
