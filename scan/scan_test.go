package scan

import (
	"errors"
	"fmt"
	"testing"

	"canvass/runtime/agent"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const view = "def show(x):\n    return eval(x)\n"

func TestAStageBeforeSelectionIsPricedAndApproved(t *testing.T) {
	repo := scantest.NewRepo(t)
	head := repo.Commit(map[string]string{"a.py": view}).Tree()
	model := &scantest.Agent{Flag: "eval(", Answer: func(task agent.Task) string {
		if task.Role == agent.Plan {
			return `{"rules": [{"id": "eval", "ask": "?", "select": [{"grep": "eval"}]}]}`
		}
		return ""
	}}
	options := Options{Repo: repo.Repo, Head: head, Goal: "Find eval."}
	if dry := scantest.Must(DryRun(t.Context(), repo.Run(model), options))(t); dry.Estimate.Agents != 1 || dry.Estimate.InputTokens == 0 {
		t.Errorf("the dry run's estimate is %+v", dry.Estimate)
	}
	tooDear := errors.New("too dear")
	options.Approve = func(report.Estimate) error { return tooDear }
	if _, err := Run(t.Context(), repo.Run(model), options); !errors.Is(err, tooDear) || len(model.Asked(agent.Plan)) > 0 {
		t.Fatalf("a refused scan asked %d planners, and ended with %v", len(model.Asked(agent.Plan)), err)
	}
	clash := Options{Repo: repo.Repo, Head: head, Goal: "Find eval.", Scans: []*rules.Scan{{Name: "planned"}}}
	if _, err := Run(t.Context(), repo.Run(model), clash); err == nil {
		t.Error("a planned scan took the name, and so the threshold, of another")
	}
	var agents []int
	options.Approve = func(estimate report.Estimate) error {
		agents = append(agents, estimate.Agents)
		return nil
	}
	r := scantest.Must(Run(t.Context(), repo.Run(model), options))(t)
	if fmt.Sprint(agents) != "[1 3]" || len(r.Findings) != 1 || !r.Whole {
		t.Errorf("after estimates of %v agents, the report is %+v", agents, r)
	}
}

func TestGate(t *testing.T) {
	const ignored = "def show(x):\n    return eval(x)  # canvass:ignore eval it is a calculator\n"
	for name, test := range map[string]struct {
		before, after string
		accept        bool
		failing       int
	}{
		"a new bug":                  {"x = 1\n", view, false, 1},
		"an old bug":                 {view, "# shown\n" + view, false, 0},
		"the change's own dismissal": {"x = 1\n", ignored, false, 1},
		"the same, accepted":         {"x = 1\n", ignored, true, 0},
	} {
		repo := scantest.NewRepo(t)
		base := repo.Commit(map[string]string{"a.py": test.before}).Tree()
		head := repo.Commit(map[string]string{"a.py": test.after}).Tree()
		options := Options{Repo: repo.Repo, Head: head, Base: base, AcceptDismissals: test.accept, Scans: []*rules.Scan{scantest.Scan(t, scantest.Evals)}}
		r := scantest.Must(Run(t.Context(), repo.Run(&scantest.Agent{Flag: "eval("}), options))(t)
		if len(r.Gate.Failing) != test.failing || !r.Complete {
			t.Errorf("%s: the gate is %+v, and complete is %t", name, r.Gate, r.Complete)
		}
	}
}
