//go:build linux && (amd64 || arm64)

package main

import (
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fileCalls makes the system calls for the files of an open folder, past the scheduler,
// and does nothing with their results. A file that is missing or a link costs what it costs.
type fileCalls func(folder uintptr, names []*byte, buffer []byte)

func onlyLstat(folder uintptr, names []*byte, buffer []byte) {
	for _, name := range names {
		_, _, _ = syscall.RawSyscall6(unix.SYS_NEWFSTATAT, folder, uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(&buffer[0])), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
	}
}

func onlyRead(folder uintptr, names []*byte, buffer []byte) {
	const flags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOATIME
	for _, name := range names {
		fd, _, errno := syscall.RawSyscall(unix.SYS_OPENAT, folder, uintptr(unsafe.Pointer(name)), flags)
		if errno == unix.EPERM { // it is somebody else's
			fd, _, errno = syscall.RawSyscall(unix.SYS_OPENAT, folder, uintptr(unsafe.Pointer(name)), flags&^unix.O_NOATIME)
		}
		if errno != 0 {
			continue
		}
		for offset, n := uintptr(0), uintptr(len(buffer)); n == uintptr(len(buffer)); offset += n {
			n, _, _ = syscall.RawSyscall6(unix.SYS_PREAD64, fd, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), offset, 0, 0)
		}
		unix.RawSyscallNoError(unix.SYS_CLOSE, fd, 0, 0)
	}
}

// timeFloor times the calls for every tracked file, on all cores. It leaves out
// starting a process and finding the files, so a whole search should not match it.
func (b *bench) timeFloor(calls fileCalls) cost {
	var folders []string
	names := map[string][]*byte{} // each ends in NUL
	for _, tracked := range fields(b.output(b.git, "ls-files", "-z"), "\x00") {
		folder, name := path.Split(tracked)
		if names[folder] == nil {
			folders = append(folders, folder)
		}
		names[folder] = append(names[folder], unsafe.StringData(name+"\x00"))
	}
	runtime.GC() // so that none runs meanwhile
	var next atomic.Int64
	var workers sync.WaitGroup
	start := time.Now()
	for range runtime.NumCPU() {
		workers.Go(func() {
			buffer := make([]byte, 128<<10)
			for i := next.Add(1); i <= int64(len(folders)); i = next.Add(1) {
				if folder, err := unix.Open(filepath.Join(b.repo, folders[i-1]), unix.O_PATH, 0); err == nil {
					calls(uintptr(folder), names[folders[i-1]], buffer)
					_ = unix.Close(folder)
				}
			}
		})
	}
	workers.Wait()
	return cost{wall: time.Since(start)}
}
