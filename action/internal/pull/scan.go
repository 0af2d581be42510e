package pull

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"canvass/scan"
	"canvass/scan/report"
)

// ReportFile is the name of the JSON report.
const ReportFile = "report.json"

// Result is what a scan left. With no report, it did not get that far.
type Result struct {
	Report *report.Report
	Dir    string // which has its files
	Status int    // as canvass exited

	markdown string
}

// Scan runs the canvass that lies beside this program, and has it write into dir.
func Scan(ctx context.Context, dir string, pulls scan.Pulls, args, env []string) (r Result, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	r.Dir = dir
	jsonFile, markdownFile, pullsFile := filepath.Join(dir, ReportFile), filepath.Join(dir, "report.md"), filepath.Join(dir, "pulls.json")
	data, err := json.Marshal(pulls)
	if err = cmp.Or(err, os.WriteFile(pullsFile, data, 0o600)); err != nil {
		return r, err
	}
	own := []string{"scan", "--pulls=" + pullsFile, "--output=json=" + jsonFile, "--output=markdown=" + markdownFile}
	cmd := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "canvass"), append(own, args...)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // it then reports what it has
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, env
	exit := cmd.Run()
	r.Status = cmd.ProcessState.ExitCode()

	var decoded report.Report
	data, jsonErr := os.ReadFile(jsonFile)
	markdown, markdownErr := os.ReadFile(markdownFile)
	if err := cmp.Or(jsonErr, markdownErr, json.Unmarshal(data, &decoded)); err != nil {
		return r, fmt.Errorf("not reviewed: canvass wrote no report (%w); the log says why", cmp.Or(exit, err))
	}
	r.Report, r.markdown = &decoded, string(markdown)
	return r, nil
}

// Page is the summary, under warnings and above hints. A scan that broke has one too,
// so that an earlier push's "no new findings" does not stand for this one.
func (r Result) Page(warnings, hints []string) string {
	var page strings.Builder
	for _, warning := range warnings {
		fmt.Fprintf(&page, "> [!IMPORTANT]\n> %s\n\n", warning)
	}
	page.WriteString(cmp.Or(strings.TrimPrefix(r.markdown, marker), "### canvass · Not reviewed\n\nThe scan could not run. The job's log says why.\n"))
	if len(hints) > 0 {
		fmt.Fprintf(&page, "\n%s\n", strings.Join(hints, " "))
	}
	return page.String()
}
