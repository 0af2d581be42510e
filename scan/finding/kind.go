package finding

import (
	"cmp"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
)

// Kind is what a finding says of itself, apart from its line number.
type Kind struct {
	Rule  string
	CWE   int
	Title string
	Quote string // "" if the lines cannot be compared, as after an edit

	Path, Within string // if they are known
}

// Kind is the finding's kind.
func (f *Finding) Kind() Kind {
	return Kind{Rule: f.FirstRule(), CWE: f.CWE, Title: f.Title, Quote: f.Quote, Path: f.Path, Within: f.Within}
}

func (k Kind) contradicts(other Kind) bool { return k.CWE != 0 && other.CWE != 0 && k.CWE != other.CWE }

func (k Kind) sharesRuleOrCWE(other Kind) bool {
	return k.Rule == other.Rule || k.CWE != 0 && k.CWE == other.CWE
}

// SameOnLine reports whether two findings on one line tell of one fault.
func (k Kind) SameOnLine(other Kind) bool {
	return k.sharesRuleOrCWE(other) || !k.contradicts(other) && alike(k.Title, other.Title)
}

// SameNearby reports whether two findings on different lines of one function tell of one
// fault. Taking two bugs for one would hide a bug, so their words or their code must agree too.
func (k Kind) SameNearby(other Kind) bool {
	sameCWE := k.CWE != 0 && k.CWE == other.CWE
	head := unqualified(cmp.Or(k.Within, other.Within)) + "("
	isCall := func(quote string) bool { return cmp.Or(call().FindString(quote), head) != head }
	switch {
	case k.contradicts(other), !k.sharesRuleOrCWE(other):
		return false
	case strings.Contains(k.Quote, other.Quote), strings.Contains(other.Quote, k.Quote):
	case k.singlesOut(other) && other.singlesOut(k):
		return false
	case feeds(k.Quote, other.Quote), feeds(other.Quote, k.Quote):
		return sameCWE || alike(k.Title, other.Title)
	case isCall(k.Quote) && isCall(other.Quote): // each needs its own fix, unless a verifier says otherwise
		return false
	}
	return alike(k.Title, other.Title)
}

// singlesOut reports whether the title names something on its line of which the other finding has no trace.
func (k Kind) singlesOut(other Kind) bool {
	own, others := stems(k.Quote), stems(other.Title+" "+other.Quote)
	return slices.ContainsFunc(stems(k.Title), func(word string) bool { return slices.Contains(own, word) && !slices.Contains(others, word) })
}

var (
	assignment = lazy.Regexp(`^[^=(]*?(\w+)\s*[:+.]?=(?:\s|\b)`)
	call       = lazy.Regexp(`\w+\(`)
)

// feeds reports whether a line sets a name that the other line uses.
func feeds(line, other string) bool {
	set := assignment().FindStringSubmatch(line)
	return set != nil && slices.Contains(source.Words(assignment().ReplaceAllString(other, "")), set[1])
}

func unqualified(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// alike reports whether two titles have more than half of their words in common.
func alike(a, b string) bool {
	first, second := stems(a), stems(b)
	shared := 0
	for _, stem := range first {
		if slices.Contains(second, stem) {
			shared++
		}
	}
	return 2*shared > len(first)+len(second)-shared
}

// stems lists a title's words once each, less the short ones that carry no meaning.
func stems(title string) (stems []string) {
	for _, word := range source.Words(strings.ToLower(title)) {
		if !slices.Contains([]string{"a", "an", "the", "is", "are", "be", "can", "in", "of", "on", "to", "by", "for", "from", "with", "via"}, word) {
			stems = append(stems, strings.TrimSuffix(word, "s"))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}
