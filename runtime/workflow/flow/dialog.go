package flow

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"canvass/journal"
	"canvass/runtime/workflow"
)

// dialog is the engine's side of the talk with the user.
type dialog struct {
	env   workflow.Env
	inbox *inbox

	turn    int
	said    []string // since the last reply
	problem string   // with the last reply
	request string   // the id of the approval that is open
}

func (d *dialog) say(format string, args ...any) {
	for line := range strings.SplitSeq(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n") {
		d.said = append(d.said, line)
		d.env.Logf("%s", line)
	}
}

// ask puts a question, with all that has been said since the last, and waits for a reply.
func (d *dialog) ask(ctx context.Context, q Question) (reply, error) {
	if d.request != q.ID {
		d.withdrawRequest()
		if q.Kind == Approval {
			d.request = q.ID
			d.env.Run.Logf("Request %s to %s: %s %s", q.ID, q.Role, q.Text, listActions(q.Actions))
		}
	}
	d.turn++
	q.Turn, q.Said, q.Problem = d.turn, d.said, d.problem
	d.said, d.problem = nil, ""
	d.env.Run.Emit(journal.Event{Type: journal.Asked, Message: "waiting for " + cmp.Or(q.Role, "an answer")})
	d.inbox.post(&q)
	r := reply{from: FromNobody}
	select {
	case r = <-d.inbox.replies:
	case <-ctx.Done():
	}
	switch r.from {
	case FromNobody:
		return reply{}, fmt.Errorf("%w: %s", errUnanswered, q.Text)
	case FromApprover:
		d.request = ""
	}
	d.env.Run.Emit(journal.Event{Type: journal.Phase})
	return r, nil
}

func (d *dialog) withdrawRequest() {
	if d.request != "" {
		d.say("Request %s is withdrawn, since what it rested on has changed.", d.request)
	}
	d.request = ""
}
