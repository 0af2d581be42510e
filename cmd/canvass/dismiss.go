package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"canvass/internal/app"
	"canvass/scan/dismissal"
)

func dismissCommand() *cli.Command {
	return &cli.Command{
		Name:        "dismiss",
		Usage:       "let a finding stand, or waive a site that a model always refuses",
		ArgsUsage:   "ID... | --site PATH:LINE...",
		Description: "It writes " + dismissal.Path + ", which is meant to be committed.\nA dismissal follows renames, and lapses when its site's code changes.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "say why, in `TEXT`; required"},
			toggle("site", "waive the review of the sites at PATH:LINE"),
			runFlag(),
		},
		Action: runDismiss,
	}
}

func runDismiss(c *cli.Context) error {
	if err := wantArgs(c, 1, math.MaxInt); err != nil {
		return err
	}
	var later laterScans
	find, verb := later.findingEntry, "Dismissed"
	if c.Bool("site") {
		find, verb = siteEntry, "Waived"
	}
	args := c.Args().Slice()
	entries := make([]dismissal.Entry, len(args))
	takeFrom := func(s app.StoredScan) (missing error) { // each entry comes from the newest scan that has it
		for i, arg := range args {
			if entries[i].Path == "" {
				entry, err := find(s, arg)
				entries[i], missing = entry, cmp.Or(missing, err)
			}
		}
		return missing
	}
	var gone error
	stored, err := app.FindScan(c.String("run"), ".", func(s app.StoredScan) bool {
		missing := takeFrom(s)
		if errors.Is(missing, errGone) {
			gone = cmp.Or(gone, missing)
		}
		later.add(s)
		return missing == nil
	})
	if err == nil {
		err = cmp.Or(gone, takeFrom(stored))
	}
	if err != nil {
		return err
	}
	findings, sites := entries, []dismissal.Entry(nil)
	if c.Bool("site") {
		findings, sites = nil, entries
	}
	if err := app.Dismiss(stored.Root, c.String("reason"), findings, sites); err != nil {
		return err
	}
	for i, entry := range entries {
		say("%s %s in %s.", verb, args[i], entry.Path)
	}
	say("Commit %s to share this.", dismissal.Path)
	return nil
}

var errGone = errors.New("it seems to be fixed")

func (l *laterScans) findingEntry(s app.StoredScan, id string) (dismissal.Entry, error) {
	switch found := s.FindingsByID(id); len(found) {
	case 0:
		return dismissal.Entry{}, fmt.Errorf("no stored scan of this repository has the finding %q; if it comes from CI, run the same scan here first", id)
	case 1:
		if run := l.lacking(found[0]); run != "" {
			return dismissal.Entry{}, fmt.Errorf("the later run %s does not have the finding %s, so %w; if it still stands, add --run %s", run, id, errGone, s.Report.Run.ID)
		}
		return s.Trail.Findings[found[0].ID], nil
	default:
		return dismissal.Entry{}, fmt.Errorf("%d findings start with %q; give the whole id", len(found), id)
	}
}

func siteEntry(s app.StoredScan, arg string) (dismissal.Entry, error) {
	at := parsePlace(arg)
	sites := s.SitesAt(at.in(s.Root), at.line)
	if len(sites) == 0 {
		return dismissal.Entry{}, fmt.Errorf("no stored scan has a site at %s; a report lists its unreviewed sites as PATH:LINE", arg)
	}
	for _, site := range sites {
		if site.Code != sites[0].Code {
			return dismissal.Entry{}, fmt.Errorf("%s holds %d sites; name one, such as %s:%d", arg, len(sites), site.Path, site.Line)
		}
	}
	return sites[0].Waiver(), nil
}
