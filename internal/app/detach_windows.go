package app

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives a process no console, out of reach of Ctrl+C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
