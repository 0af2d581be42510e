package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"canvass/action/internal/pull"
)

// job is the action's inputs, and the event that started it.
type job struct {
	pull.Job
	agent, label, repo                        string
	comment, threads, sarif, warnIfIncomplete bool
	event                                     event
}

// event is what is needed of the webhook's payload.
type event struct {
	Action      string
	Label       struct{ Name string }
	Sender      struct{ Login string }
	PullRequest struct {
		Number int
		User   struct{ Login string }
		Head   struct {
			SHA  string
			Repo struct {
				FullName string `json:"full_name"`
			}
		}
	} `json:"pull_request"`
	MergeGroup struct {
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
}

func input(name string) string {
	return strings.TrimSpace(os.Getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))))
}

// either reads an input that has two values.
func either(name, yes, no string) (bool, error) {
	value := strings.ToLower(input(name))
	if value != yes && value != no {
		return false, fmt.Errorf("the input %s must be %s or %s, not %q", name, yes, no, input(name))
	}
	return value == yes, nil
}

func readJob() (*job, error) {
	j := &job{agent: cmp.Or(input("agent"), "anthropic"), label: input("accept-label"), repo: os.Getenv("GITHUB_REPOSITORY")}
	j.Job = pull.Job{
		Platform: pull.GitHub{REST: os.Getenv("GITHUB_API_URL"), GraphQL: os.Getenv("GITHUB_GRAPHQL_URL"), Repo: j.repo, Token: input("token")},
		Name:     input("name"), Cache: work("results"), Warn: func(message string) { annotate("warning", message) },
	}
	var errs [5]error
	j.comment, errs[0] = either("comment", "true", "false")
	j.sarif, errs[1] = either("sarif", "true", "false")
	j.warnIfIncomplete, errs[2] = either("on-incomplete", "warn", "fail")
	j.threads, errs[3] = either("threads", "true", "false")
	errs[4] = pull.CheckName(j.Name)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	payload, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err = cmp.Or(err, json.Unmarshal(payload, &j.event)); err != nil {
		return nil, fmt.Errorf("GitHub's event cannot be read: %w", err)
	}
	j.Number, j.Head = j.pullNumber(), j.event.PullRequest.Head.SHA
	return j, nil
}

// pullNumber is the pull request under review, or 0. A merge queue's branch is
// named gh-readonly-queue/TARGET/pr-NUMBER-COMMIT.
func (j *job) pullNumber() int {
	if queued := regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`).FindStringSubmatch(j.event.MergeGroup.HeadRef); queued != nil {
		number, _ := strconv.Atoi(queued[1]) // one that is too long is no pull request's
		return number
	}
	return j.event.PullRequest.Number
}

// base is the value of --base, or "" for a full scan.
func (j *job) base() string {
	switch base := input("base"); {
	case base == "none":
		return ""
	case base == "" && (j.event.PullRequest.Number != 0 || j.event.MergeGroup.HeadRef != ""):
		return "auto"
	default:
		return base
	}
}

// provider starts the names of the agent's variables, or is "" if it has none.
func (j *job) provider() string {
	if j.agent == "anthropic" || j.agent == "openai" {
		return strings.ToUpper(j.agent)
	}
	return ""
}

// keyless reports whether the agent cannot be reached. A server of one's own may need no key.
func (j *job) keyless() bool {
	provider := j.provider()
	return provider != "" && input("api-key")+os.Getenv(provider+"_API_KEY")+os.Getenv(provider+"_BASE_URL") == ""
}

func (j *job) whyKeyless() string {
	switch request := j.event.PullRequest; {
	case request.Number != 0 && request.Head.Repo.FullName != j.repo:
		return "GitHub gives a fork's pull request no key. A maintainer can push it to a branch of this repository to have it reviewed."
	case request.User.Login == "dependabot[bot]":
		return "GitHub gives Dependabot's pull requests only Dependabot's own secrets. Add the key to those."
	}
	return "the input api-key is empty. Add the secret that the workflow names."
}
