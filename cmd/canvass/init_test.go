package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/words"
	"canvass/scan/report"
)

const (
	githubJobs = ".github/workflows/canvass.yml"
	gitlabJobs = ".gitlab/ci/canvass.yml"
)

func decodeJobs(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
}

func TestInitPinsTheModelAndCaps(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(150, nil))
	w.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/c++")
	inputs := func() (change, full map[string]string) {
		var workflow struct {
			On   struct{ Push struct{ Branches []string } }
			Jobs map[string]struct {
				Steps []struct{ With map[string]string }
			}
		}
		decodeJobs(t, w.Read(githubJobs), &workflow)
		equal(t, "branches", workflow.On.Push.Branches, []string{`c\+\+`})
		return workflow.Jobs["change"].Steps[1].With, workflow.Jobs["default-branch"].Steps[1].With
	}
	printed := w.Run("init").Want(0, "placeholder OWNER/REPO@REF", "ANTHROPIC_API_KEY")
	change, full := inputs()

	keyed := w.Cold()
	agent := keyed.Connect(ct.Messages, ct.Reviewer)
	var dry report.DryRun
	keyed.Run("scan", "--dry-run", "--format", "json").Want(0).JSON(&dry)
	printed.Want(0, "for about "+words.Dollars(*dry.Estimate.USD))
	equal(t, "models", []string{change["model"], full["model"]}, []string{dry.Estimate.Model, dry.Estimate.Model})
	equal(t, "the full scan's cap", full["max-usd"], fmt.Sprint(int(2**dry.Estimate.USD)+1))

	keyed.Run("init", "--force", "github", "--model", "house-model", "--action", "acme/canvass@v1").Want(0, "at a price that is not known")
	if change, _ = inputs(); change["max-tokens"] == "" || change["max-usd"] != "" || strings.Contains(w.Read(githubJobs), "OWNER") {
		t.Errorf("an unpriced model needs a cap in tokens:\n%s", w.Read(githubJobs))
	}
	wantNoCalls(t, agent)

	w.Env = []string{"OPENAI_API_KEY=test-key"}
	w.Run("init", "--force", "--model", "haiku").Want(0, "OPENAI_API_KEY")
	if change, _ = inputs(); change["agent"] != "openai" || !strings.HasPrefix(change["model"], "gpt-") {
		t.Errorf("inputs: %v", change)
	}
}

func TestInitPicksThePlatform(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ remote, file, want string }{
		{"git@gitlab.example.com:acme/github.git", "a.txt", gitlabJobs},
		{"https://github.example.com/acme/gitlab", ".gitlab-ci.yml", githubJobs},
		{"https://git.example.com/acme/shop", ".gitlab-ci.yml", gitlabJobs},
		{"https://git.example.com/gitlab/shop", "a.txt", githubJobs},
	} {
		w := ct.NewWorld(t, map[string]string{c.file: "# mine\n"})
		w.Git("remote", "add", "origin", c.remote)
		w.Run("init", "--force").Want(0, "Wrote "+c.want)
		equal(t, "the user's file", w.Read(c.file), "# mine\n")
	}
}

func TestInitLosesNothing(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{githubJobs: "mine\n", ".gitlab-ci.yml": "mine\n"})
	w.Run("init", "github").Want(2, "--force")
	w.Run("init", "github", "--force", "--action", "a/b@v1\nrun: x").Want(2, "OWNER/REPO@REF")
	w.Run("init", "github", "--force", "--model", "${{ secrets.X }}").Want(2, "has a $")
	w.Run("init", "gitlab", "--clone-url", "https://me:hunter2@example.com/canvass").Want(2, "password")
	w.Run("init", "githib").Want(2, `did you mean "github"`)
	equal(t, "changes", w.Git("status", "--porcelain"), "")
	w.Run("init", "gitlab").Want(0, "under `include:`")
	w.Run("init", "gitlab").Want(0)

	outside := t.TempDir()
	for link, target := range map[string]string{githubJobs: filepath.Join(outside, "file"), ".github": outside} {
		w.Remove(".github")
		w.Symlink(target, link)
		w.Run("init", "github", "--force").Want(2, link+" is a symlink")
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("written through a symlink: %v", left)
	}
}

func TestGooglesCredentialsAreNoPartOfTheWorkTree(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	files := func() int {
		var dry report.DryRun
		w.Run("scan", "--dry-run", "--format", "json").Want(0).JSON(&dry)
		return dry.Coverage.Files
	}
	before := files()
	w.Write("gha-creds-1.json", `{"type":"external_account"}`)
	w.Env = []string{"GOOGLE_APPLICATION_CREDENTIALS=" + w.Path("gha-creds-1.json")}
	equal(t, "files", files(), before)
	w.Commit("by mistake")
	equal(t, "files, once it is committed", files(), before+1)
}
