package verify

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/finding"
	"canvass/scan/lesson"
	"canvass/scan/site"
)

// question is about those of a check's findings that have the same lessons, so that no
// finding is judged by an agent that saw another's. Its key names all of the check's
// findings, so a lesson that takes one of them away leaves the rest their verdicts.
type question struct {
	lessons []string
	batch   runtime.Batch[Verdict]
	answers *runtime.Answers[Verdict]
}

// aside is what a verifier is shown besides its findings.
type aside struct {
	diff    string
	earlier []earlier
}

func (v *Verifier) newCheck(ctx context.Context, findings []*finding.Finding, taught lesson.List, beside aside) *Check {
	c := &Check{Verifier: v, aside: beside, Findings: slices.SortedFunc(slices.Values(findings), finding.ByID)}
	for _, f := range c.Findings {
		lessons := taught.For(f.FirstRule(), f.Path)
		at := slices.IndexFunc(c.questions, func(q question) bool { return slices.Equal(q.lessons, lessons) })
		if at < 0 {
			at, c.questions = len(c.questions), append(c.questions, question{lessons: lessons, batch: c.newBatch(lessons)})
		}
		c.questions[at].batch.IDs = append(c.questions[at].batch.IDs, f.ID)
	}
	for i, q := range c.questions {
		c.questions[i].answers = q.batch.Recall(ctx, v.run)
	}
	c.gather()
	return c
}

func (c *Check) newBatch(lessons []string) runtime.Batch[Verdict] {
	key, _ := c.call(nil, c.Findings, lessons) // with no tree it reads nothing, so it cannot fail
	return runtime.Batch[Verdict]{
		Key:     c.run.Results.Key(site.Subject(append(finding.Sites(c.Findings), waysTo(c.Findings)...)), key),
		Tools:   c.tools,
		IDField: "finding",
		Accept:  c.accept,
		Call: func(ids []string) (runtime.Call, error) {
			call, err := c.call(c.tools.Tree(), finding.Filter(c.Findings, func(f *finding.Finding) bool { return slices.Contains(ids, f.ID) }), lessons)
			if c.After != 0 {
				call.Needs = []int{c.After}
			}
			return call, err
		},
	}
}

// ask puts each question, about those of the findings that have no verdict yet.
func (c *Check) ask(ctx context.Context, findings []*finding.Finding) {
	var asking sync.WaitGroup
	for _, q := range c.questions {
		wanted := slices.DeleteFunc(finding.IDs(findings), func(id string) bool { return !slices.Contains(q.batch.IDs, id) })
		asking.Go(func() { q.batch.Complete(ctx, c.run, q.answers, wanted) })
	}
	asking.Wait()
	c.gather()
}

// gather unites the questions' answers.
func (c *Check) gather() {
	all := &runtime.Answers[Verdict]{Failures: map[string]*agent.Error{}}
	for _, q := range c.questions {
		all.Parts, all.Stale = append(all.Parts, q.answers.Parts...), append(all.Stale, q.answers.Stale...)
		all.Miss = cmp.Or(all.Miss, q.answers.Miss)
		maps.Copy(all.Failures, q.answers.Failures)
	}
	c.Answers = all
}

// lessonsOf returns what the verifier of a finding was told.
func (c *Check) lessonsOf(id string) []string {
	return c.questions[slices.IndexFunc(c.questions, func(q question) bool { return slices.Contains(q.batch.IDs, id) })].lessons
}
