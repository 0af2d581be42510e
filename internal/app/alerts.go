package app

import (
	"context"
	"errors"
	"io/fs"

	"canvass/scan/alert"
)

// readAlerts adds a scan for each scanner in the request's SARIF files. A run that is
// resumed has the alerts that it began with, whatever has become of the files.
func (s *scanJob) readAlerts(request ScanRequest) (err error) {
	if len(request.Imports) == 0 {
		return nil
	}
	if request.Part != "" {
		return errors.New("--part deals out sites, and so cannot share imported alerts; give each machine its own paths instead")
	}
	if s.request.Folder != "" {
		if s.options.Alerts, err = alert.Load(s.request.Folder, s.Head); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if s.options.Alerts == nil {
		if s.options.Alerts, err = alert.Read(request.Imports, s.Head, s.Repo.Root()); err != nil {
			return err
		}
	}
	s.options.Scans = append(s.options.Scans, s.options.Alerts.Scans()...)
	return nil
}

// startScan makes the run live, and keeps its alerts with it.
func (s *scanJob) startScan(ctx context.Context) error {
	if err := s.start(ctx, ScanKind, s.title()); err != nil || s.options.Alerts == nil {
		return err
	}
	return s.options.Alerts.Save(s.Run.Journal().Folder)
}
