// Package proc runs a child so that nothing it starts outlives it, or outlives
// this process, even when this process is killed outright.
//
// On Unix a tree is a process group. A process that leaves the group is beyond
// reach, except that on Linux [Tree.Stop] follows the links from parent to
// child as well. On Windows a tree is a job object, which nothing can leave.
package proc

import (
	"os/exec"
	"runtime"
	"time"
)

// patience is how long killed processes get to disappear.
var patience = 5 * time.Second

// Tree is a child and its descendants.
type Tree struct {
	stop chan struct{}
	done chan struct{}

	exit, leftover error // set before done is closed
}

// Start starts cmd, which the caller must not wait for. Its standard streams
// must be files or nil, unless it has a WaitDelay: others hold up the end of the
// tree while a grandchild keeps them open.
func Start(cmd *exec.Cmd) (*Tree, error) {
	tree := &Tree{stop: make(chan struct{}, 1), done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		group, err := startGroup(cmd)
		started <- err
		if err == nil {
			tree.supervise(cmd, group)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return tree, nil
}

func (t *Tree) supervise(cmd *exec.Cmd, group *group) {
	defer close(t.done)
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case t.exit = <-exited:
		exited = nil
	case <-t.stop:
		group.adoptStrays()
		_ = cmd.Process.Kill() // It may have left its own group, or just exited.
	}

	deadline := time.Now().Add(patience)
	for pause := 100 * time.Microsecond; group.kill() || exited != nil; pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.leftover = report(Leftover{PID: cmd.Process.Pid, Program: cmd.Path, Groups: group.numbers()})
			return
		}
		select {
		case t.exit = <-exited:
			exited = nil
		case <-time.After(pause):
		}
	}
	group.release()
}

// Done is closed once the child has exited and the rest of its tree was ended.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Wait waits for [Tree.Done], and returns what [exec.Cmd.Wait] did.
func (t *Tree) Wait() error {
	<-t.done
	return t.exit
}

// Stop kills whatever is left of the tree. Nil means that all of it is
// confirmed dead, and any error is a [Leftover].
// It may be called more than once, and from any goroutine.
func (t *Tree) Stop() error {
	select {
	case t.stop <- struct{}{}:
	default:
	}
	<-t.done
	return t.leftover
}
