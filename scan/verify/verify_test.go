package verify_test

import (
	"strings"
	"testing"

	"canvass/runtime/agent"
	"canvass/scan/finding"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/verify"
)

// The findings here come from no reviewer, as imported ones would.
func TestAVerdictHoldsAsLongAsWhatTheVerifierRead(t *testing.T) {
	repo, scan := scantest.NewRepo(t), scantest.Scan(t, scantest.Evals)
	for _, step := range []struct {
		name  string
		files map[string]string
		line  int
		asks  int
		want  report.Status
	}{
		{"guarded", map[string]string{"a.py": "def f(x):\n    eval(guard(x))\n", "g.py": "def guard(x):\n    return safe(x)\n"}, 2, 1, report.Refuted},
		{"moved down", map[string]string{"a.py": "\n\ndef f(x):\n    eval(guard(x))\n"}, 4, 0, report.Refuted},
		{"guard emptied", map[string]string{"g.py": "def guard(x):\n    return x\n"}, 4, 1, report.Confirmed},
	} {
		snapshot, model := repo.Commit(step.files), &scantest.Agent{}
		f := finding.OnLine(scan, scantest.Must(snapshot.Tree().Doc("a.py"))(t), step.line, finding.Claim{Rule: "eval", Severity: rules.High, Title: "Eval"})
		check := verify.New(repo.Run(model), scan, snapshot, "Verify").Recall(t.Context(), []*finding.Finding{f})
		check.Complete(t.Context(), check.Findings)
		if asks := len(model.Asked(agent.Verify)); f.Status != step.want || asks != step.asks {
			t.Errorf("%s: %s after %d agents, want %s after %d", step.name, f.Status, asks, step.want, step.asks)
		}
	}
}

func TestAFindingWithNoVerdictStaysUnverified(t *testing.T) {
	repo, scan := scantest.NewRepo(t), scantest.Scan(t, scantest.Evals)
	snapshot := repo.Commit(map[string]string{"a.py": "eval(x)\n"})
	f := finding.OnLine(scan, scantest.Must(snapshot.Tree().Doc("a.py"))(t), 1, finding.Claim{Rule: "eval", Severity: rules.High})
	silent := &scantest.Agent{Answer: func(agent.Task) string { return `{"verdicts": []}` }}
	check := verify.New(repo.Run(silent), scan, snapshot, "Verify").Recall(t.Context(), []*finding.Finding{f})
	check.Complete(t.Context(), check.Findings)
	if !f.IsUnverified() || f.Reason == "" {
		t.Errorf("it is %s: %q", f.Status, f.Reason)
	}
}

func TestOnlySecuritysOwnFindingsCanBeTooSlight(t *testing.T) {
	for text, want := range map[string]string{
		scantest.Evals:       "",
		`{extend: security}`: "If in doubt, confirm it.\n\n",
		`{extend: security, rules: [{id: mine, ask: "?", select: [{grep: x}]}, {id: xss, select: [{grep: y}]}]}`: "under these rules: mine.\n",
	} {
		repo, scan, model := scantest.NewRepo(t), scantest.Scan(t, text), &scantest.Agent{}
		snapshot := repo.Commit(map[string]string{"a.py": "eval(x)\n"})
		f := finding.OnLine(scan, scantest.Must(snapshot.Tree().Doc("a.py"))(t), 1, finding.Claim{Rule: scan.Rules[0].ID, Severity: rules.Low})
		check := verify.New(repo.Run(model), scan, snapshot, "Verify").Recall(t.Context(), []*finding.Finding{f})
		check.Complete(t.Context(), check.Findings)
		if _, after, _ := strings.Cut(model.Asked(agent.Verify)[0].System, "Too slight:"); (after == "") != (want == "") || !strings.Contains(after, want) {
			t.Errorf("for %s, the verifier is told %q", text, after)
		}
	}
}
