package sandbox

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

var (
	//go:embed globals.js
	globalsText string
	//go:embed locale.js
	localeText string

	globalsProgram = sync.OnceValue(func() *goja.Program { return goja.MustCompile("<canvass>", globalsText, true) })
	localeProgram  = sync.OnceValue(func() *goja.Program { return goja.MustCompile("<canvass>", localeText, true) })
)

const maxNoteBytes = 8 << 10

// realm is one script with globals of its own. Values leave and enter it as JSON.
type realm struct {
	loop    *loop
	script  *script
	vm      *goja.Runtime
	uncover func()

	begin, failure, explain goja.Callable // from globals.js

	outer      *realm // nil at the top
	permission agent.Permission
	phase      string

	root, current *branch
}

// The realm is its runtime's [goja.AsyncContextTracker], which carries the
// current branch through await and then.
func (r *realm) Grab() any     { return r.current }
func (r *realm) Resumed(b any) { r.current = b.(*branch) }
func (r *realm) Exited()       { r.current = r.root }

func (l *loop) newRealm(s *script, root *branch, outer *realm) (*realm, error) {
	r := &realm{loop: l, script: s, vm: goja.New(), outer: outer, permission: s.permission, root: root, current: root}
	if outer != nil {
		r.permission, r.phase = min(s.permission, outer.permission), s.title()
	}
	r.uncover = l.guard.cover(r.vm)
	r.vm.SetAsyncContextTracker(r)
	r.vm.SetPromiseRejectionTracker(r.trackRejection)
	r.vm.SetParserOptions(parser.WithDisableSourceMaps)
	r.vm.SetTimeSource(func() time.Time {
		panic(r.vm.NewTypeError("a script cannot read the clock, or it could not be resumed; pass the time in args"))
	})
	r.vm.SetRandSource(func() float64 {
		panic(r.vm.NewTypeError("a script has no Math.random(), or it could not be resumed; vary prompts by their index"))
	})
	function, err := r.vm.RunProgram(globalsProgram())
	if err != nil {
		return nil, r.fault(err)
	}
	install, _ := goja.AssertFunction(function)
	exported, err := install(nil, r.vm.ToValue(r.host()))
	if err != nil {
		return nil, r.fault(err)
	}
	r.begin, _ = goja.AssertFunction(exported.ToObject(r.vm).Get("begin"))
	r.failure, _ = goja.AssertFunction(exported.ToObject(r.vm).Get("failure"))
	r.explain, _ = goja.AssertFunction(exported.ToObject(r.vm).Get("explain"))
	return r, nil
}

// host is what globals.js builds on. A script cannot reach it.
func (r *realm) host() map[string]any {
	l := r.loop
	return map[string]any{
		"agent": r.agent, "ask": r.ask, "workflow": r.workflow, "setTimer": r.setTimer, "clearTimer": l.clearTimer,
		"log": r.log, "phase": r.setPhase, "describe": r.describe,
		"watchDepth": watchDepth, "refuseNesting": l.refuseNesting,
		"total":    func() int64 { return l.start.OutputTokens },
		"spent":    func() int64 { return l.spent },
		"maxCalls": func() int { return l.start.MaxCalls },
		"calls":    func() int { return l.calls },
		"fork":     func() *fan { return r.current.fork() },
		"join":     (*fan).join,
		"branch": func(f *fan, work goja.Callable) (goja.Value, error) {
			defer r.Resumed(r.current)
			r.current = f.add()
			return work(nil)
		},
		"locale": func() (goja.Value, error) { return r.vm.RunProgram(localeProgram()) },
	}
}

// watchDepth returns a replacer for JSON.stringify that changes nothing, and calls
// tooDeep past maxNesting. The engine's time grows with the square of the depth, so
// a check of the finished text would come too late.
func watchDepth(tooDeep func()) func(goja.FunctionCall) goja.Value {
	var open []goja.Value // the objects around the value in hand
	return func(call goja.FunctionCall) goja.Value {
		for len(open) > 0 && open[len(open)-1] != call.This {
			open = open[:len(open)-1]
		}
		if len(open) > maxNesting {
			tooDeep()
		}
		value := call.Argument(1)
		if _, isObject := value.(*goja.Object); isObject {
			open = append(open, value)
		}
		return value
	}
}

// run starts the script, and calls done once it has returned or thrown.
func (r *realm) run(args json.RawMessage, done func(json.RawMessage, *Thrown)) error {
	main, err := r.vm.RunProgram(r.script.program)
	if err == nil {
		returned := func(value string) { done(json.RawMessage(value), nil) }
		threw := func(name, text, stack string) { done(nil, &Thrown{name, r.describe(text, stack)}) }
		_, err = r.begin(nil, main, r.vm.ToValue(string(args)), r.vm.ToValue(returned), r.vm.ToValue(threw))
	}
	return r.fault(err)
}

func (r *realm) describe(text, stack string) string { return r.script.placeIn(stack) + ": " + text }

// fault puts in words an error that no script can catch.
func (r *realm) fault(err error) error {
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		return errors.New(r.describe(fmt.Sprint(interrupted.Value()), "\n"+trace(interrupted.Stack())))
	}
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return errors.New(r.describe(TooDeep, trace(overflow.Stack())))
	}
	return err
}

func trace(frames []goja.StackFrame) string {
	var text strings.Builder
	for _, frame := range frames[:min(len(frames), 10)] {
		at := frame.Position()
		fmt.Fprintf(&text, "\tat %s:%d:%d\n", at.Filename, at.Line, at.Column)
	}
	return text.String()
}

// promise returns a promise of a reply's value as JSON text, and what settles it.
// An error points at where the script stands now.
func (r *realm) promise() (*goja.Promise, func(Reply) error) {
	promise, resolve, reject := r.vm.NewPromise()
	frames := r.vm.CaptureCallStack(6, nil)
	return promise, func(reply Reply) error {
		if reply.Throw == nil {
			return r.fault(resolve(string(reply.Value)))
		}
		thrown, err := r.failure(nil, r.vm.ToValue(reply.Throw.Name), r.vm.ToValue(reply.Throw.Message), r.vm.ToValue(trace(frames)))
		if err == nil {
			err = reject(thrown)
		}
		return r.fault(err)
	}
}

func (r *realm) agent(prompt, options string) *goja.Promise {
	promise, settle := r.promise()
	r.loop.askAgent(r.current, prompt, r.phase, json.RawMessage(options), r.permission, settle)
	return promise
}

func (r *realm) ask(op, input string) *goja.Promise {
	promise, settle := r.promise()
	over := r.current.wait()
	r.loop.ask(Message{Op: Op(op), Input: json.RawMessage(input)}, func(reply Reply) error {
		over()
		return settle(reply)
	})
	return promise
}

// workflow runs another script, given by its text or else by a name or a path, as one branch.
func (r *realm) workflow(ref, text, args string) *goja.Promise {
	if r.outer != nil {
		panic(r.vm.NewTypeError("workflow() nests only one level deep"))
	}
	promise, settle := r.promise()
	l, f := r.loop, r.current.fork()
	done := func(value json.RawMessage, thrown *Thrown) {
		l.ready = append(l.ready, func() error {
			f.join()
			return settle(Reply{Value: value, Throw: thrown})
		})
	}
	start := func(source workflow.Source) error {
		compiled, err := compile(source)
		if err != nil {
			done(nil, &Thrown{"SyntaxError", err.Error()})
			return nil
		}
		inner, err := l.newRealm(compiled, f.add(), r)
		if err != nil {
			return err
		}
		return inner.run(json.RawMessage(args), func(value json.RawMessage, thrown *Thrown) {
			inner.uncover()
			done(value, thrown)
		})
	}
	if text != "" {
		l.ready = append(l.ready, func() error { return start(workflow.Source{Text: text, File: "inline script"}) })
		return promise
	}
	l.ask(Message{Op: Find, Text: ref}, func(reply Reply) error {
		var source workflow.Source
		if reply.Throw != nil {
			done(nil, reply.Throw)
			return nil
		} else if err := json.Unmarshal(reply.Value, &source); err != nil {
			return err
		}
		return start(source)
	})
	return promise
}

func (r *realm) setTimer(fire goja.Callable, milliseconds int64) int {
	b := r.current
	return r.loop.setTimer(time.Duration(milliseconds)*time.Millisecond, b.wait(), func() error {
		defer r.Exited()
		r.current = b
		_, err := fire(nil)
		return r.fault(err)
	})
}

func (r *realm) log(text string) {
	if len(text) > maxNoteBytes {
		text = strings.ToValidUTF8(text[:maxNoteBytes], "") + "…"
	}
	if r.outer != nil {
		text = "[" + r.script.title() + "] " + text
	}
	r.loop.note(Log, text)
}

// setPhase does nothing in a nested workflow, whose agents form one group.
func (r *realm) setPhase(title string) {
	if r.outer == nil {
		r.phase = fmt.Sprintf("%.200s", title)
		r.loop.note(Phase, r.phase)
	}
}
