package review_test

import (
	"fmt"
	"strings"
	"testing"

	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/scan/finding"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/rules"
)

const views = "def one(x):\n    return eval(x)\n\ndef two():\n    return eval('1')\n"

// reviewed says how each site ended, and what was found.
func reviewed(t *testing.T, repo *scantest.Repo, snapshot *tools.Set, model *scantest.Agent) string {
	scan, run := scantest.Scan(t, scantest.Evals), repo.Run(model)
	r := review.New(review.Config{Run: run, Scan: scan, Tools: snapshot, Notes: review.NewNotes(run.Cache(), repo.Repo)})
	r.AddSites(scantest.Sites(t, scan, snapshot.Tree()))
	review.Recall(t.Context(), run, r)
	if left := review.Estimate(run, 0, r); (left.Map.Agents+left.Verifies == 0) != r.Shards[0].Done() {
		t.Errorf("the estimate is %+v", left)
	}
	review.Complete(t.Context(), run, r)
	r.Remember()
	var said []string
	for s := range review.Outcomes([]*review.Review{r}) {
		said = append(said, s.Name+" "+string(s.Fate))
	}
	for _, f := range r.Findings() {
		said = append(said, fmt.Sprint(f.Status, " on ", f.Line))
	}
	return strings.Join(said, ", ")
}

func TestReviewsOfOneFileOverTime(t *testing.T) {
	repo := scantest.NewRepo(t)
	for _, step := range []struct{ name, code, flag, want string }{
		{"first", views, "eval(x)", "one reviewed, two reviewed, confirmed on 2"},
		{"moved down", "\n" + views, "", "one cached, two cached, confirmed on 3"},
		{"a model overlooks the old bug", strings.Replace(views, "'1'", "'2'", 1), "", "one reviewed, two reviewed, confirmed on 2"},
		{"mended", strings.Replace(views, "eval(x)", "eval('0')", 1), "", "one reviewed, two reviewed"},
	} {
		if got := reviewed(t, repo, repo.Commit(map[string]string{"a.py": step.code}), &scantest.Agent{Flag: step.flag}); got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}

func TestOnlyTheSiteWithNoVerdictIsUnreviewed(t *testing.T) {
	repo := scantest.NewRepo(t)
	model := &scantest.Agent{Answer: func(task agent.Task) string {
		if strings.Contains(task.Prompt, "def two") {
			return `{"verdicts": []}`
		}
		return ""
	}}
	if got := reviewed(t, repo, repo.Commit(map[string]string{"a.py": views}), model); got != "one reviewed, two unreviewed" {
		t.Errorf("got %q", got)
	}
}

func TestAGivenFindingIsVerifiedAndIsNoSite(t *testing.T) {
	repo, scan := scantest.NewRepo(t), scantest.Scan(t, `{goal: g, rules: [{id: eval, exact: No., select: [{grep: never}]}]}`)
	snapshot, run := repo.Commit(map[string]string{"a.py": views}), repo.Run(&scantest.Agent{})
	r := review.New(review.Config{Run: run, Scan: scan, Tools: snapshot})
	r.Given = append(r.Given, finding.OnLine(scan, scantest.Must(snapshot.Tree().Doc("a.py"))(t), 2, finding.Claim{Rule: "eval", Severity: rules.High}))
	review.Recall(t.Context(), run, r)
	if left := review.Estimate(run, 0, r); left.Verifies != 1 || len(r.Sites) > 0 {
		t.Errorf("with %d sites, the estimate is %+v", len(r.Sites), left)
	}
	review.Complete(t.Context(), run, r)
	if found := r.Findings(); len(found) != 1 || found[0].Status != report.Confirmed {
		t.Errorf("the findings are %+v", found)
	}
}
