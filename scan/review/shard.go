package review

import (
	"cmp"
	"context"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/site"
	"canvass/scan/verify"
)

// Shard is one agent's share of the sites, on its way through map and verify.
type Shard struct {
	*Review
	Pass  int // from 1
	Sites []*site.Site

	// Wanted are the sites that must get a verdict: all, unless some are waived
	// or the shard is out of scope.
	Wanted []*site.Site

	// Beyond says why a site that depends on the change is out of scope all the same.
	Beyond map[*site.Site]string

	mapped *runtime.Answers[verdict]

	// There is a check for each agent's findings, so finishing a shard never pays
	// again to verify its first part.
	checks  []*verify.Check
	checked int // how many parts of mapped have theirs

	// remotes are its findings that stand outside their sites, and faults the checks of those.
	remotes []*finding.Finding
	faults  []*verify.Check

	// lost holds the sites that have a verdict but whose file is gone from under the run.
	lost map[string]error
}

func (s *Shard) wants(one *site.Site) bool {
	return slices.Contains(s.Wanted, one)
}

func (s *Shard) recall(ctx context.Context) {
	switch {
	case s.mapped != nil:
	case !s.Run.HasAgent():
		s.mapped = &runtime.Answers[verdict]{Miss: runtime.NewCode}
	default:
		s.mapped = s.recallMap(ctx)
		s.recallChecks(ctx)
	}
}

// recallChecks makes findings of the claims that have come since it last ran.
func (s *Shard) recallChecks(ctx context.Context) {
	for _, part := range s.mapped.Parts[s.checked:] {
		if findings := s.place(part); len(findings) > 0 {
			check := s.Verifier.Recall(ctx, findings)
			check.After, s.checks = part.Call, append(s.checks, check)
		}
	}
	s.checked = len(s.mapped.Parts)
}

// place returns the findings of one answer that stand in their sites, and keeps the others.
func (s *Shard) place(answer *runtime.Answer[verdict]) (findings []*finding.Finding) {
	taken := map[string]bool{}
	for _, in := range s.Sites {
		mayTie := func(c, earlier finding.Claim) bool {
			f, err := finding.New(s.Scan, s.Tools.Tree(), in, c)
			old, oldErr := finding.New(s.Scan, s.Tools.Tree(), in, earlier)
			return err == nil && oldErr == nil && s.mayPassFor(f, old)
		}
		for _, claim := range s.Notes.resolve(answer.Verdicts[in.ID].Findings, mayTie) {
			if !hasRule(s.Review, in, claim.Rule) { // it has been taken out of the scan since
				claim.Rule = in.Asks[0]
			}
			switch f, err := finding.New(s.Scan, s.Tools.Tree(), in, claim); {
			case err != nil && claim.Earlier && claim.Path != "": // no evidence holds a note's code in place
			case err != nil:
				if s.lost == nil {
					s.lost = map[string]error{}
				}
				s.lost[in.ID] = err
			case f.Site != in:
				s.remotes = append(s.remotes, f)
			default:
				for taken[f.ID] { // a verifier could answer for only one of them
					f.Identify(f.ID, 0)
				}
				taken[f.ID], findings = true, append(findings, f)
			}
		}
	}
	return findings
}

// unmapped lists the wanted sites that have no verdict.
func (s *Shard) unmapped() []*site.Site {
	return site.Filter(s.Wanted, func(one *site.Site) bool { return !s.Mapped(one) })
}

// Mapped reports whether it is known what findings a site has.
func (s *Shard) Mapped(one *site.Site) bool {
	_, from := s.mapped.Verdict(one.ID)
	return from != nil
}

// unverified lists the findings of wanted sites that the check has no answer for.
func (s *Shard) unverified(check *verify.Check) []*finding.Finding {
	return finding.Filter(check.Findings, func(f *finding.Finding) bool { return f.IsUnverified() && s.wants(f.Site) })
}

// Done reports whether there is nothing left to ask.
func (s *Shard) Done() bool {
	return len(s.unmapped()) == 0 && !slices.ContainsFunc(s.checks, func(check *verify.Check) bool { return len(s.unverified(check)) > 0 })
}

func (s *Shard) complete(ctx context.Context) {
	if missing := site.IDs(s.unmapped()); len(missing) > 0 {
		if s.trustsSmall() && s.isOrdinary() {
			s.batch(s.Run.Models.Small()).Complete(ctx, s.Run, s.mapped, missing)
		}
		s.batch(agent.Model{}).Complete(ctx, s.Run, s.mapped, missing) // only what still has no verdict
		s.recallChecks(ctx)
	}
	for _, check := range s.checks {
		check.Complete(ctx, s.unverified(check))
	}
}

func (s *Shard) noteReuse() {
	for _, part := range s.mapped.Parts {
		if !part.Reused {
			continue
		}
		part.Call = s.Run.NoteReuse(runtime.Call{Role: agent.Map, Label: prompt.Label(s.Sites), Phase: s.phase("Map")}, part.Origin, nil)
	}
	for _, check := range s.checks {
		check.NoteReuse()
	}
}

// findings lists what the shard's agents found, refuted or not.
func (s *Shard) findings() (all []*finding.Finding) {
	for _, check := range s.checks {
		all = append(all, check.Findings...)
	}
	return all
}

// Miss is why the cache could not answer for the whole shard, or "".
func (s *Shard) Miss() runtime.Cause {
	cause := s.mapped.Miss
	for _, check := range s.checks {
		if miss := check.Answers.Miss; miss == runtime.Evidence {
			cause = cmp.Or(cause, miss)
		} else if miss != "" {
			cause = cmp.Or(cause, runtime.Unfinished)
		}
	}
	return cause
}

// HasStale reports whether the cache holds an answer for this shard that is no
// longer true, even if it also holds one that is.
func (s *Shard) HasStale() bool {
	return len(s.mapped.Stale) > 0 || slices.ContainsFunc(s.checks, func(check *verify.Check) bool { return len(check.Answers.Stale) > 0 })
}

// Stale lists the entries, of both stages, that would have answered had their evidence held.
func (s *Shard) Stale() (stale []runtime.Stale) {
	if s.mapped.Miss != "" {
		stale = slices.Clone(s.mapped.Stale)
	}
	for _, check := range s.checks {
		if check.Answers.Miss != "" {
			stale = append(stale, check.Answers.Stale...)
		}
	}
	return stale
}

// Leave leaves a shard to another machine. The cache is not even asked about it.
func (s *Shard) Leave() {
	s.Wanted, s.mapped = nil, &runtime.Answers[verdict]{Miss: runtime.Unfinished}
}
