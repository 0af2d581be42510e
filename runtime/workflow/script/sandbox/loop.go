package sandbox

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"canvass/internal/jsondepth"
	"canvass/runtime/agent"
)

// Command is the hidden command that makes a process a script's child.
const Command = "_script"

// Serve makes this process a script's child. It ends the process when the script ends.
func Serve() error {
	signal.Ignore(os.Interrupt, syscall.SIGHUP) // a terminal's signals are for the parent to act on
	time.Local = time.UTC                       // so that a date reads the same on every machine
	l := &loop{out: bufio.NewWriterSize(os.Stdout, 64<<10), replies: make(chan Reply, 256), awaited: map[int]func(Reply) error{}}
	l.finish(l.serve(json.NewDecoder(os.Stdin)))
	return nil
}

// loop owns every realm of the process, and gives them one event at a time.
type loop struct {
	start Start
	guard *guard

	writing sync.Mutex
	out     *bufio.Writer

	replies chan Reply
	awaited map[int]func(Reply) error
	ready   []func() error // what one realm has left for another
	timers  []*timer       // the soonest first
	skipped time.Duration  // of timers' waits

	atWork  int // agents and scans
	idle    idleness
	maxIdle time.Duration

	unheard []rejection // that nothing has awaited so far

	lastID, lastJoin, calls, notes int
	spent                          int64
}

// maxResultBytes bounds what a script returns, which is stored, printed and shown whole.
const maxResultBytes = 16 << 20

// serve returns the child's last message.
func (l *loop) serve(in *json.Decoder) (last Message) {
	defer func() {
		if fault := recover(); fault != nil {
			last = failure(fmt.Errorf("the JavaScript engine failed on this script: %v", fault))
		}
	}()
	var opening Opening
	if err := in.Decode(&opening); err != nil {
		return failure(err)
	}
	l.maxIdle = opening.Idle
	l.guard = newGuard(opening.Busy, func(why string) { l.finish(Message{Op: Failed, Text: why}) })
	l.guard.busy()
	main, err := compile(opening.Source)
	if err != nil {
		return failure(err)
	}
	l.send(Message{Op: Ready, Meta: &main.meta})
	l.flush()
	top, err := l.newRealm(main, &branch{}, nil) // while the parent starts the run
	l.guard.idle()
	if err = cmp.Or(err, in.Decode(&l.start)); err != nil {
		return failure(err)
	}
	go l.receive(in)
	l.guard.busy()
	err = top.run(l.start.Args, func(value json.RawMessage, thrown *Thrown) {
		last = Message{Op: Returned, Input: value}
		if thrown != nil {
			last = Message{Op: Failed, Name: thrown.Name, Text: thrown.Message}
		} else if len(value) > maxResultBytes {
			last = failure(fmt.Errorf("the script's result is over %d MB as JSON; return less, and resume the run to reuse its agents' answers", maxResultBytes>>20))
		}
	})
	for err == nil && last.Op == "" {
		err = l.step()
	}
	l.logUnheard()
	if err != nil {
		return failure(err)
	}
	return last
}

func failure(err error) Message { return Message{Op: Failed, Text: err.Error()} }

func (l *loop) receive(in *json.Decoder) {
	for {
		var reply Reply
		if in.Decode(&reply) != nil {
			os.Exit(0) // the parent has gone
		}
		l.replies <- reply
	}
}

// ask sends a message that the parent will answer.
func (l *loop) ask(message Message, deliver func(Reply) error) {
	l.lastID++
	message.ID, l.awaited[l.lastID] = l.lastID, deliver
	if message.Op == Agent || message.Op == Scan {
		l.atWork++
		l.awaited[message.ID] = func(reply Reply) error {
			l.atWork--
			return deliver(reply)
		}
	}
	l.send(message)
}

// askAgent is ask for a call that a branch makes.
func (l *loop) askAgent(b *branch, prompt, phase string, options json.RawMessage, permission agent.Permission, deliver func(Reply) error) {
	l.calls++
	b.begin()
	lineage := Lineage{Chain: b.chain, Written: b.written}
	if needs := b.needs; needs != nil {
		if needs.join == 0 {
			lineage.Needs = needs.calls
			if len(needs.calls) > WideJoin {
				l.lastJoin++
				needs.join = l.lastJoin
			}
		}
		lineage.Join = needs.join
	}
	l.ask(Message{Op: Agent, Text: prompt, Input: options, Phase: phase, Permission: permission, Lineage: lineage}, func(reply Reply) error {
		if reply.Call == 0 {
			b.end(reply.Chain, reply.Written)
		} else {
			b.end(reply.Chain, reply.Written, reply.Call)
			l.guard.forgive()
			l.idle = idleness{}
		}
		return deliver(reply)
	})
}

// maxNotes bounds the lines that a script can add to its run's journal.
const maxNotes = 20_000

// note sends a log line or a phase at once, so that a crash cannot lose it.
func (l *loop) note(op Op, text string) {
	l.notes++
	switch {
	case l.notes < maxNotes:
		l.send(Message{Op: op, Text: text})
	case l.notes == maxNotes:
		l.send(Message{Op: Log, Text: fmt.Sprintf("the script has logged %d lines; the rest are dropped", maxNotes)})
	}
	l.flush()
}

// A write fails only if the parent has gone, which ends the child's input too.
func (l *loop) send(message Message) {
	if jsondepth.Of(message.Input) > maxNesting {
		l.refuseNesting()
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	encoder := json.NewEncoder(l.out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message)
}

func (l *loop) refuseNesting() {
	l.finish(failure(fmt.Errorf("the script's result, or what it gives to a call, is nested more than %d deep", maxNesting)))
}

func (l *loop) flush() {
	l.writing.Lock()
	defer l.writing.Unlock()
	_ = l.out.Flush()
}

func (l *loop) finish(last Message) {
	l.send(last)
	l.flush()
	os.Exit(0)
}
