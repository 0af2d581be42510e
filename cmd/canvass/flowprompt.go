package main

import (
	"context"
	"fmt"
	"os"

	"canvass/internal/app"
	"canvass/internal/inert"
	"canvass/journal"
	"canvass/runtime/workflow/flow"
)

// attend takes the place of the progress line for a flow in this process. When the
// input ends, so does the run, since nobody may know that it waits.
func attend(ctx context.Context, run journal.Folder) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			q, err := converse(ctx, run, false)
			if err != nil || q == nil || flow.FromNobody.Send(ctx, run, flow.Reply{Question: q.ID}) == nil {
				return
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// converse puts a flow's questions to whoever types on standard input, until the
// flow is over, or the input ends with a question unanswered.
func converse(ctx context.Context, run journal.Folder, tellSaid bool) (unanswered *flow.Question, err error) {
	for turn := 0; ; {
		q, err := flow.NextQuestion(ctx, run, turn)
		if q == nil {
			return nil, err
		}
		turn = q.Turn
		if tellSaid {
			for _, line := range q.Said {
				tell("%s", line)
			}
		}
		if !put(ctx, run, q) {
			return q, ctx.Err()
		}
	}
}

// put asks one question until it is answered, here or elsewhere, and reports whether it was.
func put(ctx context.Context, run journal.Folder, q *flow.Question) bool {
	open, closed := context.WithCancel(ctx)
	defer closed()
	go func() {
		_, _ = flow.NextQuestion(open, run, q.Turn) // however it ends, this question is over
		closed()
	}()
	for problem := q.Problem; ; {
		if problem != "" {
			tell("%s", problem)
		}
		showActions(q)
		for i, choice := range q.Choices {
			fmt.Fprintf(os.Stderr, "%4d) %s\n", i+1, inert.Line(choice.String()))
		}
		words, ok := readLine(open, promptOf(run, q), q.Kind == flow.Secret)
		if !ok {
			return open.Err() != nil
		}
		err := flow.FromUser.Send(ctx, run, flow.Reply{Question: q.ID, Words: words})
		if err == nil {
			return true
		}
		problem = err.Error()
	}
}

func promptOf(run journal.Folder, q *flow.Question) string {
	hint := map[flow.Kind]string{
		flow.Number: "number", flow.YesNo: "yes/no", flow.Confirmation: "yes/no", flow.Secret: "not shown", flow.Chat: "done goes on", flow.List: "one or more, with commas",
		flow.Approval: fmt.Sprintf("waits for %s: canvass flow approve %s", q.Role, run.ID()),
	}[q.Kind]
	if (q.Kind == flow.Confirmation || q.Kind == flow.Approval) && len(q.Answers) > 0 {
		hint += ", or correct it as " + q.Answers[0].Name + "=…"
	}
	if hint != "" {
		hint = " [" + hint + "]"
	}
	return q.Text + hint
}

func showActions(q *flow.Question) {
	lead := "A yes runs"
	if q.Kind == flow.Outcome {
		lead = "Cut short:"
	}
	for _, action := range q.Actions {
		fmt.Fprintf(os.Stderr, "%s %s\n%s", lead, inert.Line(action.Tool), app.ListCommands([]string{action.Command}))
		for _, input := range action.Inputs {
			fmt.Fprintf(os.Stderr, "  %s\n", inert.Line(input.Name+" = "+input.Value))
		}
	}
}
