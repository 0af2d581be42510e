package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/inert"
	"canvass/internal/words"
	"canvass/journal"
)

func showRun(_ context.Context, c *cli.Command, folder journal.Folder) error {
	if c.Bool("ledger") {
		return showLedger(c, folder)
	}
	view, err := folder.View()
	switch {
	case err != nil:
		return err
	case c.IsSet("call"):
		return showCall(c, folder, view)
	case c.Bool("json"):
		return printJSON(view)
	}
	err = table([][]string{
		{"Run", view.ID + ": " + whatOf(view.Summary)},
		{"Status", strings.TrimSuffix(string(view.Status)+": "+view.Message, ": ")},
		{"Repository", view.Repo},
		{"Agent", strings.TrimSpace(view.Agent + " " + view.Model)},
		{"Started", view.Started.Local().Format(time.DateTime) + ", for " + words.Duration(view.Took())},
		{"Agents", view.Calls.Ended()},
		{"Cost", costOf(view.Summary) + ", with a cap of " + view.Limit()},
		{"Folder", string(folder)},
	})
	for _, line := range view.Logs {
		say("log: %s", line)
	}
	return cmp.Or(err, showCalls("", view.Current()), showCalls("Before the last resume:\n", view.List[:view.Calls.Earlier]))
}

// showCalls lists the calls that were not reused, if there are any.
func showCalls(heading string, calls []*journal.Call) error {
	rows := [][]string{{"N", "PHASE", "STATUS", "TOOLS", "TOKENS", "TIME", "LABEL"}}
	for _, call := range calls {
		if call.Status == journal.Reused {
			continue
		}
		tokens := "-"
		if call.Usage != nil {
			tokens = strconv.FormatInt(call.Usage.Tokens(), 10)
		}
		label := strings.TrimSuffix(call.Label+": "+call.Error, ": ")
		rows = append(rows, []string{strconv.Itoa(call.Number), call.Phase, string(call.Status), strconv.Itoa(len(call.Tools)), tokens, cmp.Or(words.Took(call.Started, call.Ended), "-"), label})
	}
	if len(rows) == 1 {
		return nil
	}
	fmt.Print("\n", heading)
	return table(rows)
}

func showCall(c *cli.Command, folder journal.Folder, view *journal.View) error {
	number := c.Int("call")
	if number < 1 || number > len(view.List) {
		return fmt.Errorf("run %s has no agent %d: it has %s", view.ID, number, words.Count(len(view.List), "agent"))
	}
	call := view.List[number-1]
	system, systemErr := folder.Read(call.System)
	prompt, promptErr := folder.Read(call.Prompt)
	answer, answerErr := folder.Read(call.Answer)
	if err := cmp.Or(systemErr, promptErr, answerErr); err != nil {
		return err
	} else if c.Bool("json") {
		return printJSON(struct {
			Call   *journal.Call `json:"call"`
			System string        `json:"system"`
			Prompt string        `json:"prompt"`
			Answer string        `json:"answer"`
		}{call, system, prompt, answer})
	}
	if call.FromRun != "" {
		say("This answer was reused. `canvass runs show %s --call %d` shows the agent that gave it.", call.FromRun, call.FromCall)
		if answer == "" { // a scan's run keeps no copy
			return nil
		}
	}
	if call.Status != journal.Reused {
		fmt.Printf("──── System\n%s\n──── Prompt\n%s\n", inert.Text(system), inert.Text(prompt))
	}
	for _, tool := range call.Tools {
		say("──── Tool: %s", tool)
	}
	fmt.Printf("──── Answer\n%s\n", inert.Text(answer))
	if call.Error != "" {
		say("──── Failed (%s): %s", call.Failure, call.Error)
	}
	return nil
}

func showLedger(c *cli.Command, run journal.Folder) error {
	entries, err := app.Ledger(run)
	if err != nil {
		return err
	} else if c.Bool("json") {
		return printJSON(entries)
	}
	rows := [][]string{{"TIME", "KIND", "SNAPSHOT", "WHAT"}}
	for _, entry := range entries {
		rows = append(rows, []string{entry.Time.Local().Format(time.DateTime), string(entry.Kind), fmt.Sprintf("%.12s", cmp.Or(entry.Snapshot, "-")), entry.Title})
		for line := range strings.Lines(entry.Detail) {
			rows = append(rows, []string{"", "", "", "  " + strings.TrimRight(line, "\r\n")})
		}
	}
	return table(rows)
}
