//go:build (amd64 || arm64) && !portable

package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A handle makes its system calls directly, with names on the stack, because
// a search makes several for each file and the wrappers' own cost shows.
type handle struct {
	fd uintptr
	// On a local disk a call ends soon, so the scheduler need not hear of it.
	local bool
	// O_NOATIME if the root is the user's own, and so likely are its files. That spares the kernel a clock and a write.
	noAtime uint32
}

type folder struct{ handle }

// File is an open file.
type File struct{ handle }

// call passes the descriptor, p, q or else a, and b.
func (h handle) call(trap uintptr, p, q unsafe.Pointer, a, b uintptr) (result uintptr, err error) {
	for errno := unix.EINTR; errno == unix.EINTR; {
		switch {
		case h.local && q != nil:
			result, _, errno = syscall.RawSyscall6(trap, h.fd, uintptr(p), uintptr(q), b, 0, 0)
		case h.local:
			result, _, errno = syscall.RawSyscall6(trap, h.fd, uintptr(p), a, b, 0, 0)
		case q != nil:
			result, _, errno = syscall.Syscall6(trap, h.fd, uintptr(p), uintptr(q), b, 0, 0)
		default:
			result, _, errno = syscall.Syscall6(trap, h.fd, uintptr(p), a, b, 0, 0)
		}
		if errno != 0 && errno != unix.EINTR {
			return 0, errno
		}
	}
	return result, nil
}

// close is never tried twice: the descriptor is gone whatever it returns.
func (h handle) close() {
	if h.local {
		unix.RawSyscallNoError(unix.SYS_CLOSE, h.fd, 0, 0)
	} else {
		unix.SyscallNoError(unix.SYS_CLOSE, h.fd, 0, 0)
	}
}

func openRoot(path string) (folder, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != unix.EINTR {
			var fs unix.Statfs_t
			local := err == nil && unix.Fstatfs(fd, &fs) == nil && (keepsCtime(&fs) || fs.Type == unix.OVERLAYFS_SUPER_MAGIC)
			root := folder{handle{fd: uintptr(fd), local: local}}
			var st unix.Stat_t
			if local && unix.Fstat(fd, &st) == nil && int(st.Uid) == unix.Geteuid() {
				root.noAtime = unix.O_NOATIME
			}
			return root, err
		}
	}
}

// A cPath has room for two names, a slash and a NUL.
type cPath [2 * (unix.NAME_MAX + 1)]byte

func (f folder) callOn(name string, trap uintptr, q unsafe.Pointer, a, b uintptr) (uintptr, error) {
	var withNUL cPath
	if copy(withNUL[:], name) == len(withNUL) {
		return 0, unix.ENAMETOOLONG
	}
	return f.call(trap, unsafe.Pointer(&withNUL), q, a, b)
}

const (
	anyFlags  = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	fileFlags = anyFlags | unix.O_NONBLOCK | unix.O_NOCTTY
)

func (f folder) openat(name string, flags uintptr) (handle, error) {
	fd, err := f.callOn(name, unix.SYS_OPENAT, nil, flags|uintptr(f.noAtime), 0)
	if errors.Is(err, unix.EPERM) { // it is somebody else's
		fd, err = f.callOn(name, unix.SYS_OPENAT, nil, flags, 0)
	}
	return handle{fd, f.local, f.noAtime}, err
}

func (f folder) openFolder(name string) (folder, error) {
	h, err := f.openat(name, anyFlags|unix.O_DIRECTORY|unix.O_PATH)
	return folder{h}, err
}

func (f folder) open(name string) (File, error) {
	h, err := f.openat(name, fileFlags)
	return File{h}, err
}

func (f folder) lstat(name string) (stat Stat, err error) {
	var st unix.Stat_t
	_, err = f.callOn(name, unix.SYS_NEWFSTATAT, unsafe.Pointer(&st), 0, unix.AT_SYMLINK_NOFOLLOW)
	stat.set(&st)
	return stat, err
}

// set writes each field in its place: to build a Stat and copy it would stall on its narrow ones.
func (s *Stat) set(st *unix.Stat_t) {
	s.Size, s.Mtime, s.Ctime, s.Inode, s.Device = st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino, st.Dev
	s.Kind, s.Executable = kindOf(byte(st.Mode>>12)), st.Mode&0o100 != 0
}

func kindOf(direntType byte) Kind {
	switch direntType {
	case unix.DT_REG:
		return Regular
	case unix.DT_DIR:
		return Folder
	case unix.DT_LNK:
		return Link
	}
	return Special
}

func (f folder) readlink(name string) (string, error) {
	target := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(f.fd), name, target)
	return string(target[:max(n, 0)]), err
}

// list reads getdents64 records: an inode and an offset of 8 bytes each, the
// record's length in 2, a type in 1, and a name that ends in NUL.
func (f folder) list(name string, into *lister) error {
	h, err := f.openat(name, anyFlags|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer h.close()
	if into.records == nil {
		into.records = make([]byte, 32<<10)
	}
	for {
		n, err := h.call(unix.SYS_GETDENTS64, unsafe.Pointer(&into.records[0]), nil, uintptr(len(into.records)), 0)
		if n == 0 {
			return err
		}
		for rest := into.records[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[16:]):] {
			name := rest[19 : 19+bytes.IndexByte(rest[19:], 0)]
			if string(name) == "." || string(name) == ".." {
				continue
			}
			kind := kindOf(rest[18])
			if rest[18] == unix.DT_UNKNOWN {
				st, err := folder{h}.lstat(string(name))
				if IsGone(err) {
					continue
				} else if err != nil {
					return err
				}
				kind = st.Kind
			}
			into.add(name, kind)
		}
	}
}

// ReadSome reads from offset with one system call. It returns 0 at the end.
func (f File) ReadSome(p []byte, offset int64) (int, error) {
	n, err := f.call(unix.SYS_PREAD64, unsafe.Pointer(unsafe.SliceData(p)), nil, uintptr(len(p)), uintptr(offset))
	return int(n), err
}

// Stat describes the file as it is now.
func (f File) Stat() (stat Stat, err error) {
	var st unix.Stat_t
	_, err = f.call(unix.SYS_FSTAT, unsafe.Pointer(&st), nil, 0, 0)
	stat.set(&st)
	return stat, err
}

// Close closes the file.
func (f File) Close() { f.close() }

// LocalDevice returns the device of the folder at path, if its file system is
// known to move the ctime of a file or folder at every change to it.
func LocalDevice(path string) (device uint64, ok bool) {
	var fs unix.Statfs_t
	var st unix.Stat_t
	ok = unix.Statfs(path, &fs) == nil && keepsCtime(&fs) && unix.Stat(path, &st) == nil
	return st.Dev, ok
}

// keepsCtime names the file systems on which folder listings are kept between runs.
func keepsCtime(fs *unix.Statfs_t) bool {
	switch fs.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	}
	return false
}

// Table makes a slice that is about to be filled. A large one asks for huge
// pages, since faulting in small ones would take longer than filling them.
func Table[T any](length int) []T {
	const hugePage = 2 << 20
	table := make([]T, length)
	if size := uintptr(length) * unsafe.Sizeof(*new(T)); size >= hugePage {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), unix.MADV_HUGEPAGE) // it is only advice
	}
	return table
}
