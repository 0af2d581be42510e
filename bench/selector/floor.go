//go:build unix

package main

import (
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// fileCalls makes the system calls for one file of an open folder, and does
// nothing with their results. A file that is missing or a link costs what it costs.
type fileCalls func(folder int, name string, buffer []byte)

func onlyLstat(folder int, name string, _ []byte) {
	var st unix.Stat_t
	_ = unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW)
}

func onlyRead(folder int, name string, buffer []byte) {
	file, err := unix.Openat(folder, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	for n := len(buffer); n == len(buffer); {
		n, _ = unix.Read(file, buffer)
	}
	_ = unix.Close(file)
}

// timeFloor times the calls for every tracked file, on all cores. It leaves out
// starting a process and finding the files, so a whole search should not match it.
func (b *bench) timeFloor(calls fileCalls) cost {
	var folders []string
	names := map[string][]string{}
	for _, file := range fields(b.output(b.git, "ls-files", "-z"), "\x00") {
		folder, name := path.Split(file)
		if names[folder] == nil {
			folders = append(folders, folder)
		}
		names[folder] = append(names[folder], name)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	start := time.Now()
	for range runtime.NumCPU() {
		workers.Go(func() {
			buffer := make([]byte, 128<<10)
			for i := next.Add(1); i <= int64(len(folders)); i = next.Add(1) {
				folder, err := unix.Open(filepath.Join(b.repo, folders[i-1]), unix.O_RDONLY, 0)
				if err != nil {
					continue
				}
				for _, name := range names[folders[i-1]] {
					calls(folder, name, buffer)
				}
				_ = unix.Close(folder)
			}
		})
	}
	workers.Wait()
	return cost{wall: time.Since(start)}
}
