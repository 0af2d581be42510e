// Command canvass-gitlab is `canvass scan` for a GitLab job: it takes the same
// arguments and exits alike, and runs the canvass beside it. Around the scan it reads
// the dismissals that people gave by reply, and writes the merge request's comments.
//
//	CANVASS_GITLAB_TOKEN  an access token with the scope api; without it, it only scans
//	CANVASS_GITLAB_NAME   keeps its comments apart from another job's; "default" by default
//	CANVASS_CACHE         the folder that is kept between jobs
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"canvass/action/internal/pull"
	"canvass/internal/inert"
	"canvass/scan"
)

const (
	tokenVariable = "CANVASS_GITLAB_TOKEN"
	wrongUsage    = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status, err := run(ctx)
	stop()
	if err != nil {
		warn(err.Error())
		status = max(status, wrongUsage)
	}
	os.Exit(status)
}

func warn(message string) { fmt.Fprintln(os.Stderr, "canvass-gitlab:", inert.Line(message)) }

func run(ctx context.Context) (status int, err error) {
	dir, err := os.MkdirTemp("", "canvass-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if os.Getenv(tokenVariable) == "" {
		warn(tokenVariable + " is not set, so there are no comments, and replies dismiss nothing.")
		result, err := pull.Scan(ctx, dir, scan.Pulls{}, os.Args[1:], os.Environ())
		return result.Status, err
	}
	j, err := readJob()
	if err = cmp.Or(err, os.Unsetenv(tokenVariable)); err != nil { // an agent must not inherit it
		return 0, err
	}
	result, err := pull.Scan(ctx, dir, j.Gather(ctx, j.Read(ctx)), os.Args[1:], os.Environ())
	if request, hints := j.Discuss(ctx, result.Report); request != nil {
		if len(hints) > 0 {
			hints = append(hints, "After a reply, run this job again.")
		}
		if err := j.Summarize(ctx, request, false, result.Page(nil, hints)); err != nil {
			warn("The comment could not be written. The token needs the scope api and the role Reporter: " + err.Error())
		}
	}
	return result.Status, err
}

func readJob() (*pull.Job, error) {
	// A fork's pipeline is in another project than its merge request.
	project := cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_ID"), os.Getenv("CI_PROJECT_ID"))
	j := &pull.Job{
		Platform: &pull.GitLab{API: os.Getenv("CI_API_V4_URL"), Project: project, Token: os.Getenv(tokenVariable)},
		Name:     cmp.Or(os.Getenv("CANVASS_GITLAB_NAME"), "default"), Cache: os.Getenv("CANVASS_CACHE"), Warn: warn,
	}
	switch {
	case project == "" || os.Getenv("CI_API_V4_URL") == "":
		return nil, errors.New("this is no GitLab job: CI_PROJECT_ID or CI_API_V4_URL is not set; elsewhere, run `canvass scan`")
	case j.Cache == "":
		return nil, errors.New("set CANVASS_CACHE to the folder that the job caches")
	}
	if number, err := strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID")); err == nil {
		// With merged results, the pipeline's own commit is the test merge.
		j.Number, j.Head = number, cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), os.Getenv("CI_COMMIT_SHA"))
	}
	return j, pull.CheckName(j.Name)
}
