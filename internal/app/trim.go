package app

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"canvass/cache"
	"canvass/internal/atomicfile"
	"canvass/internal/userdir"
	"canvass/scan/history"
)

// A run is kept for a month, and the newest for longer.
const (
	keptRuns   = 200
	keptRunAge = 30 * 24 * time.Hour
	keptLocal  = 30 * 24 * time.Hour
)

// trim prunes the cache and the runs, at most once a day. Failing to is harmless.
func trim(cacheDir string) {
	stamp := filepath.Join(cacheDir, "trimmed")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return
	}
	if atomicfile.Write(stamp, nil, 0o600) == nil {
		_, _, _ = Prune(cacheDir, cache.DefaultLimits)
	}
}

// Prune removes the cache entries past the limits, old runs, the histories of old
// branches, and what this machine has kept about repositories that it no longer scans.
func Prune(cacheDir string, limits cache.Limits) (entries cache.Size, runs int, err error) {
	if entries, err = cache.Open(cacheDir).Prune(limits); err != nil {
		return entries, 0, err
	}
	history.Prune(cache.Open(cacheDir), time.Now())
	all, err := Runs()
	if err != nil {
		return entries, 0, err
	}
	return entries, all.Trim(keptRuns, keptRunAge), PruneLocal(keptLocal)
}

// PruneLocal removes the matches, names and sites that have not been written for that long.
func PruneLocal(age time.Duration) error {
	return eachLocalFile(func(path string, info fs.FileInfo) error {
		if time.Since(info.ModTime()) < age {
			return nil
		}
		return os.Remove(path)
	})
}

// LocalBytes measures what [PruneLocal] looks after.
func LocalBytes() (bytes int64, err error) {
	err = eachLocalFile(func(_ string, info fs.FileInfo) error {
		bytes += info.Size()
		return nil
	})
	return bytes, err
}

func eachLocalFile(visit func(path string, info fs.FileInfo) error) error {
	dir, err := userdir.Local()
	if err != nil {
		return err
	}
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() { // there may be no such folder yet
			return nil
		}
		return visit(path, info)
	})
}
