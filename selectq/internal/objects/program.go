package objects

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"canvass/internal/proc"
	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/gitdir"
)

// program reads through one `git cat-file --batch`, started on first use. For
// each id that it is sent, that answers "ID missing\n", or "ID KIND SIZE\n",
// the content and a newline.
type program struct {
	repository *gitdir.Repository

	mu      sync.Mutex
	cmd     *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
	stderr  proc.Ends // the end of what git printed, which says why it died
}

func (p *program) start() error {
	cmd, err := p.repository.Command("cat-file", "--batch")
	if err != nil {
		return fmt.Errorf("this repository's format needs the git program, and %w", err)
	}
	if p.ask, err = cmd.StdinPipe(); err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.answers, p.stderr, cmd.Stderr = bufio.NewReaderSize(answers, 64<<10), proc.Ends{TailLimit: 1024}, &p.stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd = cmd
	return nil
}

func (p *program) stop() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // it may have gone already
		_ = p.cmd.Wait()
		p.cmd = nil
	}
}

func (p *program) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop()
}

func (p *program) read(id ID, limit int64) (object, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return object{}, disk.Note(err)
		}
	}
	o, err := p.exchange(id, limit)
	if err == nil || errors.Is(err, ErrMissing) {
		return o, err
	}
	p.stop() // the rest of its answer is of no use
	if errors.Is(err, ErrTooLarge) {
		return o, err
	}
	// Some versions of git die where they may not fetch what a partial clone lacks.
	return o, fmt.Errorf("%w (git says: %s)", ErrMissing, strings.TrimSpace(string(p.stderr.Kept)))
}

func (p *program) exchange(id ID, limit int64) (o object, err error) {
	if _, err := io.WriteString(p.ask, id.Hex()+"\n"); err != nil {
		return o, err
	}
	header, err := p.answers.ReadString('\n')
	if err != nil {
		return o, err
	}
	var echoed string
	var size int64
	if _, err := fmt.Sscan(header, &echoed, &o.kind, &size); err != nil {
		return o, ErrMissing
	}
	if size > limit {
		return o, ErrTooLarge
	}
	o.data = make([]byte, size+1)
	_, err = io.ReadFull(p.answers, o.data)
	o.data = o.data[:size]
	return o, err
}
