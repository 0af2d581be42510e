package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"canvass/action/internal/pull"
	"canvass/scan"
	"canvass/scan/report"
)

const (
	sarifFile       = "report.sarif"
	annotationsFile = "annotations.txt"
)

type outcome string

const (
	passed     outcome = "passed"
	failed     outcome = "failed"
	incomplete outcome = "incomplete"
	broken     outcome = "error"
)

// outcomeOf goes by the report, since the exit status 3 would hide failing findings.
func outcomeOf(r *report.Report) outcome {
	switch {
	case r == nil:
		return broken
	case len(r.Gate.Failing) > 0:
		return failed
	case !r.Complete:
		return incomplete
	}
	return passed
}

func awaitsApproval(r *report.Report) bool {
	return r != nil && slices.ContainsFunc(r.Dismissed, func(f report.Finding) bool { return !f.Dismissal.Holds() })
}

// work is the job's own folder. Only its "results" is ever uploaded, so runs and the
// stores that are true of this machine alone go elsewhere.
func work(name string) string { return filepath.Join(os.Getenv("RUNNER_TEMP"), "canvass", name) }

func (j *job) scan(ctx context.Context, acceptDismissals bool, pulls scan.Pulls) (pull.Result, error) {
	if err := os.MkdirAll(j.Cache, 0o700); err != nil {
		return pull.Result{}, err
	}
	dir, err := os.MkdirTemp(work(""), "report-")
	if err != nil {
		return pull.Result{}, err
	}
	args := []string{"--cache=" + j.Cache, "--format=text", "--output=sarif=" + filepath.Join(dir, sarifFile), "--output=github=" + filepath.Join(dir, annotationsFile)}
	return pull.Scan(ctx, dir, pulls, append(args, j.arguments(acceptDismissals)...), append(j.environment(), "CANVASS_HOME="+work("home")))
}

// arguments joins each value to its flag, so that no input can be a flag itself.
func (j *job) arguments(acceptDismissals bool) []string {
	var args []string
	add := func(flag, value string) {
		if value = strings.TrimSpace(value); value != "" {
			args = append(args, "--"+flag+"="+value)
		}
	}
	if j.keyless() {
		add("agent", "none")
	} else {
		add("agent", j.agent)
	}
	add("base", j.base())
	for _, flag := range []string{"model", "max-usd", "max-tokens", "fail-on", "policy", "like"} {
		add(flag, input(flag))
	}
	for _, flag := range []string{"scan", "import"} {
		for value := range strings.Lines(input(flag)) {
			add(flag, value)
		}
	}
	if acceptDismissals {
		add("accept-dismissals", "true")
	}
	return append(args, "--", cmp.Or(input("path"), "."))
}

// environment hands on the model's key, and keeps GitHub's token from the agent.
func (j *job) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "INPUT_") })
	if key := input("api-key"); key != "" && j.provider() != "" {
		env = append(env, j.provider()+"_API_KEY="+key)
	}
	return env
}
