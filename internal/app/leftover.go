package app

import (
	"fmt"
	"os"
	"sync"

	"canvass/internal/inert"
	"canvass/internal/proc"
	"canvass/journal"
	"canvass/runtime"
)

const leftoversFile = "leftovers.json"

// recordLeftovers tells of each process that the run cannot confirm dead, whether
// or not its task succeeded, and keeps it in the run's folder.
func recordLeftovers(run *runtime.Run) {
	var mu sync.Mutex
	var all []proc.Leftover
	proc.OnLeftover(func(leftover proc.Leftover) {
		mu.Lock()
		defer mu.Unlock()
		all = append(all, leftover)
		message := leftover.Error()
		if err := run.Journal().Save(leftoversFile, all); err != nil {
			message += fmt.Sprintf(" (this could not be recorded: %v)", err)
		}
		run.Logf("%s", message)
		fmt.Fprintln(os.Stderr, "canvass:", inert.Line(message))
	})
}

// refuseLeftovers keeps a run from going on beside a process that may still spend
// or write. Giving a command again goes on with its run in a new folder, so the
// repository's last run counts too.
func refuseLeftovers(run journal.Folder, root string) error {
	last, _ := FindRun("last", root) // There may be none.
	for _, folder := range []journal.Folder{run, last} {
		var all []proc.Leftover
		if folder == "" || folder.Load(leftoversFile, &all) != nil { // Few runs have any.
			continue
		}
		for _, leftover := range all {
			if leftover.Running() {
				return fmt.Errorf("run %s left process %d (%s), or one that it started, running; end it first, or delete %s if that number is now another program's",
					folder.ID(), leftover.PID, leftover.Program, folder.Path(leftoversFile))
			}
		}
	}
	return nil
}
