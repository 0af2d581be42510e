package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// childAttributes has a parent-death signal for the moment between the start
// of the child and the watchdog's hearing of it.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func descendants(pid int) []int {
	children := map[int][]int{}
	for _, process := range processes() {
		children[process.parent] = append(children[process.parent], process.id)
	}
	found := children[pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i])
	}
	return found
}

// onlyZombies reports whether a group that can still be signalled is dead all
// the same. The first process of a container often reaps no orphans.
func onlyZombies(group int) bool {
	for _, process := range processes() {
		if process.group == group && process.state != "Z" && process.state != "X" {
			return false
		}
	}
	return true
}

type process struct {
	id, parent, group int
	state             string
}

func processes() (all []process) {
	folders, _ := os.ReadDir("/proc")
	for _, folder := range folders {
		id, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(filepath.Join("/proc", folder.Name(), "stat")) // It may just have gone.
		if p, err := parseStat(id, stat); err == nil {
			all = append(all, p)
		}
	}
	return all
}

// parseStat reads /proc/PID/stat: "PID (NAME) STATE PARENT GROUP ...", where the
// name may hold spaces and parentheses.
func parseStat(id int, stat []byte) (process, error) {
	p := process{id: id}
	_, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &p.state, &p.parent, &p.group)
	return p, err
}
