package app

import (
	"fmt"
	"strings"
	"time"

	"canvass/journal"
)

// LedgerEntry is one line of a run's ledger. Its text comes from agents and
// commands, so it must be made inert before it is shown.
type LedgerEntry struct {
	Time time.Time `json:"time"`
	journal.Entry
}

// Ledger lists, oldest first, what happened in a run of any kind, what it
// produced, and what it was found to have done.
func Ledger(run journal.Folder) ([]LedgerEntry, error) {
	entries := []LedgerEntry{}
	labels, lineOf := map[int]string{}, map[int]int{} // by call
	started := false
	err := run.Events(func(event journal.Event) {
		if event.Task != nil {
			labels[event.Call] = event.Task.Label
		}
		entry := ledgerEntry(event, labels[event.Call], started)
		started = started || event.Type == journal.RunStarted
		if entry.Title == "" {
			return
		}
		entry.Data = nil // it is for the engine
		line := LedgerEntry{event.Time, entry}
		if at, told := lineOf[event.Call]; told && event.Call != 0 {
			entries[at] = line // the workflow's own account of a call says more
			return
		}
		lineOf[event.Call], entries = len(entries), append(entries, line)
	})
	if err != nil {
		return nil, fmt.Errorf("run %s has no ledger: %w", run.ID(), err)
	}
	return entries, nil
}

// ledgerEntry has no title for an event that the ledger leaves out.
func ledgerEntry(event journal.Event, label string, started bool) journal.Entry {
	happening := func(title, detail string) journal.Entry {
		return journal.Entry{Kind: journal.Happening, Title: title, Detail: strings.TrimSpace(detail)}
	}
	switch outcome := event.Outcome; {
	case event.Entry != nil:
		return *event.Entry
	case event.Type == journal.RunDrafted:
		return happening("run drafted", "")
	case event.Type == journal.RunStarted && event.Run != nil:
		title := "run started"
		if started {
			title = "run resumed"
		}
		return happening(title, "agent "+event.Run.Agent+" "+event.Run.Model)
	case event.Type == journal.RunStatus:
		return happening("run "+string(event.Status), event.Message)
	case event.Type == journal.Phase && event.Message != "":
		return happening("phase "+event.Message, "")
	case event.Type == journal.Log:
		return happening("log", event.Message)
	case outcome != nil && outcome.Failure != "":
		return happening(label+" failed", outcome.Error)
	case outcome != nil:
		detail := fmt.Sprintf("the answer of agent %d, %d bytes", event.Call, outcome.Answer.Length)
		if outcome.FromRun != "" {
			detail += ", reused from run " + outcome.FromRun
		}
		return journal.Entry{Kind: journal.Artifact, Title: label, Detail: detail}
	}
	return journal.Entry{}
}
