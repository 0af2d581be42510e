package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"

	ct "canvass/cmd/internal/canvasstest"
)

func TestManPageHasEveryCommandInFull(t *testing.T) {
	t.Parallel()
	source := ct.NewWorld(t, ct.Project(1, nil)).Run("manual").Want(0, ".SH EXIT STATUS", "CANVASS_HOME").Stdout
	for _, line := range regexp.MustCompile(`(?m)^.*$`).FindAllString(source, -1) {
		if !regexp.MustCompile(`^(\\&|\.(TH|SH) |\.(nh|ad l|SS|PP|TP|B)$|$)`).MatchString(line) {
			t.Errorf("this is neither text nor a known request: %s", line)
		}
	}
	page := strings.NewReplacer(`\&`, "", `\e`, `\`, `\-`, "-", `\(aq`, "'", `\(ga`, "`", "\n.PP\n", "\n\n").Replace(source)
	sections := map[string]string{}
	for _, section := range strings.Split(page, ".SS\n")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		if sections[heading] != "" {
			t.Errorf("%s is there twice", heading)
		}
		sections[heading] = text
	}
	var check func(path string, commands []*cli.Command)
	check = func(path string, commands []*cli.Command) {
		for _, command := range commands {
			heading, wanted := strings.TrimSpace(path+command.Name+" "+command.ArgsUsage), []string{command.Usage, command.Description}
			for _, flag := range command.VisibleFlags() {
				wanted = append(append(wanted, "-"+flag.Names()[0]), flag.(cli.DocGenerationFlag).GetEnvVars()...)
			}
			for _, text := range wanted {
				if !strings.Contains(sections[heading], text) {
					t.Errorf("%s lacks %q", heading, text)
				}
			}
			check(path+command.Name+" ", command.VisibleCommands())
		}
	}
	check("canvass ", newApp().VisibleCommands())
	equal(t, "mentions of --help", strings.Count(page, "--help, -h"), 1)
	if section := sections["canvass runs show [RUN]"]; !strings.Contains(section, "--json") {
		t.Errorf("the flag of its group is missing from %s", section)
	}
}
