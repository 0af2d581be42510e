package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"canvass/journal"
	"canvass/runtime/workflow"
)

// Result is the value of a flow that reached its end.
type Result struct {
	Flow   string         `json:"flow"`
	Values map[string]any `json:"values"`         // by name, without secrets and skipped steps
	Ran    []Action       `json:"ran"`            // the changing tools
	Said   []string       `json:"said,omitempty"` // since the last reply
}

var (
	// ErrEdited refuses to go on with other steps than those that the run's yeses were given to.
	ErrEdited = errors.New("a flow cannot be edited once it has begun; resume it as it was, or start a new run")

	// errReplay ends a replay that has taken a reply or changed the history behind it.
	errReplay = errors.New("replay")

	// A resume may get past an error that wraps one of these.
	errUnanswered = errors.New("the flow waits for an answer to")
	errIncomplete = errors.New("it is incomplete")
)

// engine is one process's work on a run.
type engine struct {
	program *Program
	skill   *skill // nil until one is chosen
	history *history
	scope   *scope           // made anew by each replay
	offers  map[string]offer // by key: answers that a replay has yet to check
	deeds   []*deed          // of the run that this one repairs

	secrets *secrets
	user    *dialog
	model   *model
	tools   *runner
}

// Run carries the flow out, and lives for as long as it waits.
func (p *Program) Run(ctx context.Context, env workflow.Env) workflow.Outcome {
	defer p.inbox.post(nil)
	deeds, err := deedsOf(env.Reuse)
	if err != nil {
		return workflow.Outcome{Status: journal.Failed, Message: err.Error()}
	}
	result, err := p.run(ctx, env, deeds)
	switch {
	case err == nil:
		return workflow.Outcome{Status: journal.Completed, Value: json.RawMessage(encode(result)), Fates: fatesOf(deeds, env.Reuse)}
	case ctx.Err() != nil:
		return workflow.Outcome{Status: journal.Stopped, Message: strings.Replace(err.Error(), context.Canceled.Error(), "the run was interrupted", 1)}
	case errors.Is(err, errUnanswered), errors.Is(err, errIncomplete):
		return workflow.Outcome{Status: journal.Incomplete, Message: err.Error()}
	}
	return workflow.Outcome{Status: journal.Failed, Message: err.Error()}
}

func (p *Program) run(ctx context.Context, env workflow.Env, deeds []*deed) (Result, error) {
	user := &dialog{env: env, inbox: p.inbox}
	if env.MadeUp { // a demo or a rehearsal can ask nobody and run nothing
		for _, sk := range p.skills {
			for _, s := range sk.all {
				user.say("%s, step %d: %s", sk.Name, s.number, s.describe())
			}
		}
		return newScope().result(p.Meta().Name, user.said), nil
	}
	history, err := readHistory(env)
	if err != nil {
		return Result{}, err
	}
	secrets := newSecrets(p.steps)
	e := &engine{
		program: p, history: history, scope: newScope(), offers: map[string]offer{}, deeds: deeds, secrets: secrets, user: user,
		model: &model{env: env, user: user, secrets: secrets},
		tools: &runner{env, p.host, history, secrets},
	}
	e.inherit()
	if err := e.begin(ctx, env.Args); err != nil {
		return Result{}, err
	}
	for {
		e.scope = newScope()
		err := e.steps(ctx, e.skill.Steps, "")
		if err == nil {
			user.withdrawRequest()
			return e.scope.result(e.skill.Name, user.said), nil
		} else if !errors.Is(err, errReplay) {
			return Result{}, err
		} else if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
	}
}

func (sc *scope) result(flow string, said []string) Result {
	values := object{}
	for name, from := range sc.sources {
		if !from.isSecret() {
			values[name] = sc.values[name]
		}
	}
	return Result{flow, values, sc.ran, said}
}

// begin settles which skill runs and, in a new run, hears the user's opening message.
func (e *engine) begin(ctx context.Context, args json.RawMessage) error {
	files := Digest(e.program.source)
	if choice := e.history.get(chose, ""); choice != nil {
		if choice.Digest != files {
			return ErrEdited
		}
		e.skill = e.program.skill(choice.Text)
		return nil
	}
	message, err := ParseArgs(args)
	if err != nil {
		return err
	} else if len(message) > MaxWordsBytes {
		return fmt.Errorf("a message can have %d KB at most", MaxWordsBytes>>10)
	}
	by := ""
	if !e.program.isFolder() {
		e.skill = e.program.skills[0]
	}
	for e.skill == nil {
		message, by, err = e.choose(ctx, message)
		if err != nil {
			return err
		}
	}
	e.history.add(record{Kind: chose, Text: e.skill.Name, Digest: files}, "flow "+e.skill.Name, by)
	if message != "" {
		e.interpret(ctx, message, visit{})
	}
	return nil
}

// choose has a model pick one of a folder's skills, or else asks the user. If the reply
// is none of the choices, it picks nothing, and the reply is the latest message.
func (e *engine) choose(ctx context.Context, message string) (latest, by string, err error) {
	q := Question{Kind: Choice, Text: "Which of these do you want?"}
	for _, sk := range e.program.skills {
		q.Choices = append(q.Choices, Option{sk.Name, sk.Description})
	}
	if message != "" {
		e.skill = e.program.skill(e.model.pickSkill(ctx, q.Choices, message))
		if e.skill != nil {
			e.user.say("Skill: %s", e.skill.Name)
			return message, "chosen by a model", nil
		}
		e.user.problem = "No skill was found for that. Give one of the choices, or its number."
	}
	r, err := e.wait(ctx, q)
	name, ok := pick(q.Choices, r.words)
	if err != nil || !ok {
		return r.words, "", err
	}
	e.skill = e.program.skill(name)
	return message, "chosen by " + r.from.who(), nil
}

// steps takes a list of steps in order, at one item of their repeat.
func (e *engine) steps(ctx context.Context, steps []*step, item string) error {
	for _, s := range steps {
		if taken, err := s.when.holds(e.scope.values); err != nil {
			return err
		} else if !taken {
			e.scope.unset(s)
		} else if err := e.step(ctx, s.visit(item)); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) step(ctx context.Context, at visit) error {
	e.scope.path = append(e.scope.path, at)
	switch at.verb {
	case "ask":
		return e.ask(ctx, at)
	case "confirm":
		return e.confirm(ctx, at)
	case "do":
		return e.do(ctx, at)
	case "chat":
		return e.chat(ctx, at)
	case "repeat":
		for _, item := range e.scope.get(at.From).([]string) {
			e.scope.set(at, item)
			if err := e.steps(ctx, at.Steps, item); err != nil {
				return err
			}
			for _, inner := range append([]*step{at.step}, at.Steps...) {
				e.scope.unset(inner)
			}
		}
	case "say":
		text := e.scope.fill(at.text)
		if earlier := e.history.get(said, at.key); earlier == nil || earlier.Text != text {
			e.history.add(record{Kind: said, Key: at.key, Text: text}, "", "")
			e.user.say("%s", text)
		}
	}
	return nil
}

// chat lets the user talk with a model until they are done.
func (e *engine) chat(ctx context.Context, at visit) error {
	if e.history.get(answered, at.key) != nil || e.history.locked[at.key] {
		return nil
	}
	q := Question{Kind: Chat, Text: e.scope.fill(at.text)}
	for {
		r, err := e.wait(ctx, q)
		if err != nil {
			return err
		} else if r.words == "" || strings.EqualFold(r.words, "done") {
			e.model.transcript = nil
			e.history.add(record{Kind: answered, Key: at.key, Items: []string{"done"}}, "", "")
			return nil
		}
		e.model.chat(ctx, e.skill, e.scope, q.Text, r.words)
	}
}
