// Command action is the step of action.yml that scans. It runs the canvass beside
// it, writes the job's summary and the pull request's comments, and decides the job.
//
// Its inputs are INPUT_* variables. It sets these outputs for the later steps:
//
//	save         true, once there may be results to keep
//	outcome      passed, failed, incomplete or error
//	report       the JSON report's path
//	annotations  a file of workflow commands
//	sarif        the SARIF file's path, only if the report is whole
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"canvass/action/internal/pull"
	"canvass/internal/inert"
	"canvass/scan"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		annotate("error", err.Error())
		os.Exit(1)
	}
}

// run returns an error if the job is to fail.
func run(ctx context.Context) error {
	j, err := readJob()
	if err != nil {
		return errors.Join(err, setOutput("outcome", string(broken)))
	}
	request := j.Read(ctx)
	accepted, why := j.acceptsDismissals(ctx, request)
	var pulls scan.Pulls
	if j.threads {
		pulls = j.Gather(ctx, request)
	}

	if err := setOutput("save", "true"); err != nil {
		return err
	}
	result, scanErr := j.scan(ctx, accepted, pulls)
	var hints []string
	if request != nil && j.threads {
		request, hints = j.Discuss(ctx, result.Report)
	} else if request != nil {
		request = j.ReadIfCurrent(ctx)
	}
	page := result.Page(j.notes(result, why), hints)
	if request != nil && j.comment {
		if err := j.Summarize(ctx, request, accepted, page); err != nil {
			annotate("warning", "The comment could not be written, so the report is in the job's summary only. It needs `pull-requests: write`, which a fork's pull request never has: "+err.Error())
		}
	}
	return errors.Join(scanErr, appendTo("GITHUB_STEP_SUMMARY", page), j.publish(result), j.decide(result))
}

// notes are what the job knows and the report does not.
func (j *job) notes(r pull.Result, whyNotAccepted string) (notes []string) {
	if j.keyless() {
		notes = append(notes, "**Not reviewed by a model:** "+j.whyKeyless()+" Only the exact rules ran.")
	}
	if awaitsApproval(r.Report) && j.label != "" {
		notes = append(notes, strings.TrimSpace(fmt.Sprintf("A maintainer accepts this change's dismissals by adding the label `%s`. %s", j.label, whyNotAccepted)))
	}
	return notes
}

func (j *job) publish(r pull.Result) error {
	err := setOutput("outcome", string(outcomeOf(r.Report)))
	if r.Report == nil {
		return err
	}
	// GitHub closes every alert that an upload lacks.
	if r.Report.Whole && j.sarif {
		err = errors.Join(err, setOutput("sarif", filepath.Join(r.Dir, sarifFile)))
	}
	return errors.Join(err, setOutput("report", filepath.Join(r.Dir, pull.ReportFile)), setOutput("annotations", filepath.Join(r.Dir, annotationsFile)))
}

func (j *job) decide(r pull.Result) error {
	switch outcomeOf(r.Report) {
	case failed:
		return errors.New("findings fail the gate; see the job's summary")
	case incomplete:
		message := "some code was not reviewed; see the job's summary"
		if j.keyless() {
			message = "not reviewed: " + j.whyKeyless()
		}
		if !j.warnIfIncomplete {
			return errors.New(message)
		}
		annotate("warning", message)
	}
	return nil
}

func annotate(level, message string) {
	fmt.Printf("::%s title=canvass::%s\n", level, strings.ReplaceAll(inert.Line(message), "%", "%25"))
}

func setOutput(name, value string) error {
	return appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
}

// appendTo adds to one of the files that the runner names in a variable.
func appendTo(variable, text string) error {
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
