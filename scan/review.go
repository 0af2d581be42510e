package scan

import (
	"cmp"
	"context"
	"slices"

	"canvass/cache"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// reviewer is what the shards of one scan on one side have in common.
type reviewer struct {
	run                     *runtime.Run
	scan                    *rules.Scan
	side                    *side
	notes                   *notebook
	mapSystem, verifySystem string

	atBase bool

	// oldPath gives the path that a file had before the change under review.
	oldPath func(path string) string
}

func newReviewer(run *runtime.Run, scan *rules.Scan, side *side, notes *notebook) *reviewer {
	return &reviewer{
		run: run, scan: scan, side: side, notes: notes, oldPath: func(path string) string { return path },
		mapSystem: systemPrompt(mapPrompt, scan), verifySystem: systemPrompt(verifyPrompt, scan),
	}
}

func (r *reviewer) phase(stage string) string {
	if r.atBase {
		return "Base"
	}
	return stage
}

// review is one shard on its way through map and verify.
type review struct {
	*reviewer
	sites []*site

	// wanted are the sites that must get a verdict: all, unless some are waived
	// or the shard is out of scope.
	wanted []string

	mapped *runtime.Answers[verdict]

	// checks has one check for each part of mapped, or nil for a part with no
	// findings. So finishing a shard never pays again to verify its first part.
	checks []*check

	// lost holds the sites that have a verdict but whose file is gone from under the run.
	lost map[string]error
}

func (r *reviewer) reviews(sites []*site) []*review {
	shards := split(sites)
	reviews := make([]*review, len(shards))
	for i, shard := range shards {
		reviews[i] = &review{reviewer: r, sites: shard, wanted: siteIDs(shard)}
	}
	return reviews
}

func (v *review) site(id string) *site {
	return v.sites[slices.IndexFunc(v.sites, func(s *site) bool { return s.ID == id })]
}

func (v *review) sitesWith(ids []string) []*site {
	return slices.DeleteFunc(slices.Clone(v.sites), func(s *site) bool { return !slices.Contains(ids, s.ID) })
}

func (v *review) sitesOf(findings []*finding) []*site {
	return slices.DeleteFunc(slices.Clone(v.sites), func(s *site) bool {
		return !slices.ContainsFunc(findings, func(f *finding) bool { return f.site == s })
	})
}

// recall takes from the cache whatever still holds. It asks nobody.
func (v *review) recall(ctx context.Context) {
	if v.mapped != nil {
		return
	}
	if !v.run.HasAgent() {
		v.mapped = &runtime.Answers[verdict]{Miss: runtime.NewCode}
		return
	}
	v.mapped = v.mapBatch().Recall(ctx, v.run)
	v.recallChecks(ctx)
}

func (v *review) recallChecks(ctx context.Context) {
	for _, part := range v.mapped.Parts[len(v.checks):] {
		var findings []*finding
		for _, s := range v.sites {
			for _, c := range part.Verdicts[s.ID].Findings {
				if v.notes.disowns(c) {
					continue
				}
				if f, err := v.newFinding(s, c); err == nil {
					for slices.Contains(findingIDs(findings), f.ID) { // a verifier could answer for only one of them
						f.ID = findingID(f, f.ID, 0)
					}
					findings = append(findings, f)
				} else if v.lost == nil {
					v.lost = map[string]error{s.ID: err}
				} else {
					v.lost[s.ID] = err
				}
			}
		}
		var c *check
		if len(findings) > 0 {
			c = v.newCheck(findings, "", part.Call)
			c.answers = c.batch.Recall(ctx, v.run)
			c.settle()
		}
		v.checks = append(v.checks, c)
	}
}

// unmapped lists the wanted sites that have no verdict.
func (v *review) unmapped() []string { return v.mapped.Missing(v.wanted) }

// unverified lists the findings of wanted sites that the check has no answer for.
func (v *review) unverified(c *check) []string {
	var ids []string
	if c != nil {
		for _, f := range c.findings {
			if f.Status == report.Unverified && slices.Contains(v.wanted, f.site.ID) {
				ids = append(ids, f.ID)
			}
		}
	}
	return ids
}

// done reports whether there is nothing left to ask.
func (v *review) done() bool {
	return len(v.unmapped()) == 0 && !slices.ContainsFunc(v.checks, func(c *check) bool { return len(v.unverified(c)) > 0 })
}

// complete maps and verifies what the cache could not answer.
func (v *review) complete(ctx context.Context) {
	if missing := v.unmapped(); len(missing) > 0 && v.run.HasAgent() {
		v.mapBatch().Complete(ctx, v.run, v.mapped, missing)
		v.recallChecks(ctx)
	}
	for _, c := range v.checks {
		if missing := v.unverified(c); len(missing) > 0 {
			c.batch.Complete(ctx, v.run, c.answers, missing)
			c.settle()
		}
	}
}

// noteReuse journals the answers that came from the cache.
func (v *review) noteReuse() {
	note := func(role agent.Role, stage string, origin cache.Origin) int {
		return v.run.NoteReuse(runtime.Call{Role: role, Label: label(v.sites), Phase: v.phase(stage)}, origin, nil)
	}
	for i, part := range v.mapped.Parts {
		part.Call = note(agent.Map, "Map", part.Origin)
		if c := v.checks[i]; c != nil {
			for _, verified := range c.answers.Parts {
				verified.Call = note(agent.Verify, "Verify", verified.Origin)
			}
		}
	}
}

// findings lists what the review found, refuted or not.
func (v *review) findings() []*finding {
	var all []*finding
	for _, c := range v.checks {
		if c != nil {
			all = append(all, c.findings...)
		}
	}
	return all
}

// miss is why the cache could not answer for the whole shard, or "".
func (v *review) miss() runtime.Cause {
	cause := v.mapped.Miss
	for _, c := range v.checks {
		if c != nil && c.answers.Miss == runtime.Evidence {
			cause = cmp.Or(cause, runtime.Evidence)
		} else if c != nil && c.answers.Miss != "" {
			cause = cmp.Or(cause, runtime.Unfinished)
		}
	}
	return cause
}

// hasStale reports whether the cache holds an answer for this shard that is no
// longer true, even if it also holds one that is.
func (v *review) hasStale() bool {
	return len(v.mapped.Stale) > 0 || slices.ContainsFunc(v.checks, func(c *check) bool { return c != nil && len(c.answers.Stale) > 0 })
}

// stale lists the shard's entries, of both stages, whose evidence no longer holds.
func (v *review) stale() []runtime.Stale {
	var stale []runtime.Stale
	if v.mapped.Miss != "" {
		stale = slices.Clone(v.mapped.Stale)
	}
	for _, c := range v.checks {
		if c != nil && c.answers.Miss != "" {
			stale = append(stale, c.answers.Stale...)
		}
	}
	return stale
}

// urgency orders shards so that a cap cuts off the least important: changed code
// first, what failed before last, and within those the gravest rules.
func (v *review) urgency() int {
	urgency := 0
	for _, s := range v.sites {
		risk := 0
		for _, id := range s.Asks {
			risk = max(risk, ruleOf(v.scan, id).Severity.Rank())
		}
		if s.edit != nil {
			risk += 100
		}
		urgency = max(urgency, risk)
	}
	switch v.miss() {
	case runtime.NewCode, runtime.Evidence:
		urgency += 20
	case runtime.Rule, runtime.OtherModel:
		urgency += 10
	}
	return urgency
}
