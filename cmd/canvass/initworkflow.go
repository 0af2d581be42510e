package main

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/scaffold"
	"canvass/internal/app"
	"canvass/runtime/workflow/script/starter"
)

const workflowsDir = ".canvass/workflows"

func initWorkflowCommand() *cli.Command {
	return &cli.Command{Name: "workflow", Usage: "write a commented script to " + workflowsDir, ArgsUsage: "NAME", Action: takes(1, 1, initWorkflow)}
}

func initWorkflow(_ context.Context, c *cli.Command) error {
	name := strings.TrimSuffix(c.Args().First(), ".js")
	if !regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`).MatchString(name) {
		return fmt.Errorf("%q cannot name a workflow; use letters, digits, - and _", name)
	}
	root, err := app.RepoRoot(".")
	if err != nil {
		return err
	}
	project, script, types := scaffold.Project{Root: root}, path.Join(workflowsDir, name+".js"), path.Join(workflowsDir, starter.TypesFile)
	if project.Has(script) {
		return fmt.Errorf("%s is there already; choose another name", script)
	}
	if err := project.Write(script, []byte(starter.Script(name)), false); err != nil {
		return err
	}
	if !project.Has(types) {
		if err := project.Write(types, []byte(starter.Types), false); err != nil {
			return err
		}
	}
	say("Wrote %s. Try it for free with `canvass run %s --demo`.", script, name)
	return nil
}
