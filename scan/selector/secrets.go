package selector

// A `secret` selector picks what masking finds, so that one piece of code decides
// both what is hidden and what is reviewed.

import (
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/secret"
	"canvass/shard"
)

func (p *pendingFile) suspect(by *selector) {
	if !slices.Contains(p.secrets, by) {
		p.secrets = append(p.secrets, by)
	}
}

func (p *pendingFile) secretSignals(tree *source.Tree) (signals []shard.Signal, err error) {
	if len(p.secrets) == 0 || p.selection.Skip != "" {
		return nil, nil
	}
	text, err := tree.Unmasked(p.file.Path)
	if err != nil {
		return nil, err
	}
	found := secret.Find(text)
	for _, by := range p.secrets {
		signals = append(signals, by.signalsOf(text, found)...)
	}
	return signals, nil
}

// signalsOf places the secrets of the selector's kind.
func (by *selector) signalsOf(text string, found []secret.Found) (signals []shard.Signal) {
	number, start, line := 0, 0, ""
	for _, f := range found {
		if f.Kind != by.secret {
			continue
		}
		for start+len(line) <= f.Start {
			number, start = number+1, start+len(line)
			if line = text[start:]; strings.Contains(line, "\n") {
				line = line[:strings.IndexByte(line, '\n')+1]
			}
		}
		seen, column := strings.TrimSuffix(line, "\n"), f.Start-start
		long := len(seen) > shard.LongLine
		if long {
			seen = source.Excerpt(seen, column, near)
		}
		if by.unless != nil && by.unless().MatchString(seen) {
			continue
		}
		if len(signals) == 0 || signals[len(signals)-1].Line != number {
			signals = append(signals, shard.Signal{Line: number, Rule: by.rule.ID})
		}
		if last := &signals[len(signals)-1]; long {
			last.Columns = append(last.Columns, column)
		}
	}
	return signals
}
