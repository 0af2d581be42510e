// Package scaffold makes the files that `canvass init` adds to a repository.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"canvass/internal/words"
	"canvass/scan/report"
)

//go:embed github.yml gitlab.yml
var templates embed.FS

// Platform is a CI service.
type Platform string

// The platforms.
const (
	GitHub Platform = "github"
	GitLab Platform = "gitlab"
)

// Path is where the platform's jobs go.
func (p Platform) Path() string {
	if p == GitLab {
		return ".gitlab/ci/canvass.yml"
	}
	return ".github/workflows/canvass.yml"
}

// GitLabRoot is the one file that GitLab reads by itself, and GitLabInclude what
// it must hold to read ours.
const (
	GitLabRoot    = ".gitlab-ci.yml"
	GitLabInclude = "include:\n  - local: .gitlab/ci/canvass.yml\n"
)

// ReplyPath is where the workflow goes that runs GitHub's gate again after a reply.
const ReplyPath = ".github/workflows/canvass-reply.yml"

// ReplyWorkflow is the same for every repository.
//
//go:embed reply.yml
var ReplyWorkflow []byte

// Jobs are a job that gates changes, and one that keeps the cache warm.
type Jobs struct {
	Agent, Model string
	Change, Full Cap

	// Action is OWNER/REPO@REF, and Branch the default branch, for GitHub.
	// GitLab builds canvass from CloneURL at Ref. An empty address leaves a placeholder.
	Action, Branch string
	CloneURL, Ref  string
}

// KeyVariable names the secret that the jobs need.
func (j Jobs) KeyVariable() string { return strings.ToUpper(j.Agent) + "_API_KEY" }

// Cap is a flag of `canvass scan` with its value.
type Cap struct {
	Flag   string
	Amount int64
}

func (c Cap) String() string {
	if c.Flag == "max-usd" {
		return words.Dollars(float64(c.Amount))
	}
	return words.Count(c.Amount, "token")
}

// CapsFor gives a full scan twice its estimate, and a change a quarter of that.
// The floors leave a small repository room to grow.
func CapsFor(estimate report.Estimate) (change, full Cap) {
	flag, unit, units := "max-tokens", int64(500_000), float64(estimate.InputTokens+estimate.OutputTokens)/500_000
	if estimate.USD != nil {
		flag, unit, units = "max-usd", 1, *estimate.USD
	}
	return Cap{flag, unit * int64(max(2, math.Ceil(units/2)))}, Cap{flag, unit * int64(max(5, math.Ceil(units*2)))}
}

// Render writes the jobs for a platform.
func (j Jobs) Render(platform Platform) ([]byte, error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	name := string(platform) + ".yml"
	page, err := template.New(name).Delims("[[", "]]").Funcs(template.FuncMap{
		"quote":        strconv.Quote, // YAML has every escape that Go has
		"branchFilter": strings.NewReplacer("+", `\+`, "!", `\!`).Replace,
	}).ParseFS(templates, name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = page.Execute(&text, j)
	return text.Bytes(), err
}

func (j Jobs) check() error {
	if !regexp.MustCompile(`^(|[\w.-]+/[\w./-]+@[\w./+-]+|\./[\w./-]*)$`).MatchString(j.Action) {
		return fmt.Errorf("--action must be OWNER/REPO@REF, or ./FOLDER for a copy in this repository, not %q", j.Action)
	}
	// The name may come from the repository's settings, and both platforms would expand it.
	if strings.Contains(j.Model, "$") {
		return fmt.Errorf("the model %q cannot be written into a job, since it has a $; name another with --model", j.Model)
	}
	if address, err := url.Parse(j.CloneURL); err == nil {
		if password, _ := address.User.Password(); password != "" && password[0] != '$' {
			return errors.New("--clone-url holds a password, which would be committed; write a variable such as $CI_JOB_TOKEN in its place")
		}
	}
	return nil
}
