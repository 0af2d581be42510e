//go:build linux && (amd64 || arm64)

package main

import (
	"errors"
	"math"
	"path"
	"path/filepath"
	"runtime"
	"slices"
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

// onlyRead opens files in bursts and closes them in runs, as canvass does.
func onlyRead(folder uintptr, names []*byte, buffer []byte) {
	const flags, burst = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOATIME, 24
	for names := range slices.Chunk(names, burst) {
		fds := make([]uintptr, 0, burst)
		for _, name := range names {
			fd, _, errno := syscall.RawSyscall(unix.SYS_OPENAT, folder, uintptr(unsafe.Pointer(name)), flags)
			if errno == unix.EPERM { // it is somebody else's
				fd, _, errno = syscall.RawSyscall(unix.SYS_OPENAT, folder, uintptr(unsafe.Pointer(name)), flags&^unix.O_NOATIME)
			}
			if errno == 0 {
				fds = append(fds, fd)
			}
		}
		for _, fd := range fds {
			for offset, n := uintptr(0), uintptr(len(buffer)); n == uintptr(len(buffer)); offset += n {
				n, _, _ = syscall.RawSyscall6(unix.SYS_PREAD64, fd, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), offset, 0, 0)
			}
		}
		for first, i := 0, 0; i < len(fds); i++ {
			if i+1 == len(fds) || fds[i+1] != fds[i]+1 {
				unix.RawSyscallNoError(unix.SYS_CLOSE_RANGE, fds[first], fds[i], 0)
				first = i + 1
			}
		}
	}
}

// The first thread never ends, so no worker may take it.
func init() { runtime.LockOSThread() }

// takeOwnThread gives the goroutine a thread that ends with it, with its own descriptors and credentials.
func takeOwnThread() error {
	runtime.LockOSThread()
	return errors.Join(unix.Prctl(unix.PR_SET_KEEPCAPS, 0, 0, 0, 0), unix.CloseRange(math.MaxUint32, math.MaxUint32, unix.CLOSE_RANGE_UNSHARE))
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
	errs := make([]error, runtime.NumCPU())
	start := time.Now()
	for worker := range errs {
		workers.Go(func() {
			if errs[worker] = takeOwnThread(); errs[worker] != nil {
				return
			}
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
	b.fail(errors.Join(errs...))
	return cost{wall: time.Since(start)}
}
