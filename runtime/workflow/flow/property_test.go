//go:build unix

package flow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// randomFlow may well be invalid. Each changing step has a tool of its own, so a call
// names its step. Gates says, for each tool, which roles stand before it from what amount up.
func randomFlow(r *rand.Rand) (steps, tools string, gates map[string]map[string]float64) {
	steps, tools = "- {ask: {a: A?}, type: number}\n- {do: look, as: q}\n", "look: {run: [canvass, look], returns: {n: number}, readOnly: true}\n"
	gates = map[string]map[string]float64{}
	inputs, roles, spent := []string{"a", "q.n"}, map[string]float64{}, false
	for n := range 3 + r.IntN(7) {
		floor, when := 0.0, ""
		if r.IntN(3) == 0 {
			floor = float64(10 * (1 + r.IntN(3)))
			when = fmt.Sprintf(", when: a >= %g", floor)
		}
		switch name := "s" + strconv.Itoa(n); r.IntN(10) {
		case 0:
			steps, inputs = steps+fmt.Sprintf("- {ask: {%s: N?}, type: number}\n", name), append(inputs, name)
		case 1:
			steps, inputs = steps+fmt.Sprintf("- {do: look, as: %s}\n", name), append(inputs, name+".n")
		case 2:
			steps += fmt.Sprintf("- {ask: {%s: Code?}, type: secret%s}\n", name, when)
		case 3, 4, 5, 6:
			role := ""
			if r.IntN(3) == 0 {
				role, when = name, when+", by: "+name
			}
			if spent {
				roles, spent = map[string]float64{}, false
			}
			steps, roles[role] = steps+fmt.Sprintf("- {confirm: OK?%s}\n", when), floor
			delete(roles, "")
		default:
			steps += fmt.Sprintf("- {do: %s, with: {x: '{{%s}}'}%s}\n", name, inputs[r.IntN(len(inputs))], when)
			tools += fmt.Sprintf("%s: {run: [canvass, %[1]s, '{{a}}', '{{x}}'], inputs: {a: number, x: number}}\n", name)
			gates[name], spent = roles, true
		}
	}
	return steps, tools, gates
}

// The judge here knows nothing of the engine: only what each question showed, who
// said what to it, and which commands were run.
func TestNoChangingToolRunsWithoutAMatchingYes(t *testing.T) {
	dir, flows, ran, approved := t.TempDir(), 0, 0, 0
	for seed := uint64(0); flows < 100; seed++ {
		r := rand.New(rand.NewPCG(seed, 0))
		steps, tools, gates := randomFlow(r)
		if _, err := Open(sourceOf(steps, tools)); err != nil || len(gates) == 0 {
			continue
		}
		flows++
		number := func() string { return strconv.Itoa(5 * r.IntN(9)) }
		s := newStage(dir, sourceOf(steps, tools))
		s.model = func(string) any {
			return object{"a": json.Number(number()), "s0": json.Number(number()), "s1": json.Number(number()), "confirm": "yes"}
		}
		yeses, started := map[string][]string{}, map[string]bool{} // by command: who said yes to it
		s.tool = func(args []string) string {
			if args[0] == "look" {
				return `echo '{"n": ` + number() + `}'`
			}
			who, amount := yeses[strings.Join(args, " ")], must(strconv.ParseFloat(args[1], 64))
			wrong := len(who) == 0 || started[args[0]]
			for role, floor := range gates[args[0]] {
				if amount >= floor {
					wrong, approved = wrong || !slices.Contains(who, role), approved+1
				}
			}
			if wrong {
				t.Errorf("seed %d: %q ran after %q, with yeses from %q, in:\n%s", seed, args, s.calls, who, steps)
			}
			started[args[0]], ran = true, ran+1
			return []string{":", ":", ":", ":", "exit 1", "kill -9 $$"}[r.IntN(6)]
		}
		s.start()
		for range 40 {
			if s.q == nil || r.IntN(6) == 0 {
				if s.start(); s.q == nil {
					break
				}
			}
			from := []Sender{FromUser, FromUser, FromAgent, FromApprover}[r.IntN(4)]
			words := []string{"yes", "yes", "yes", "yes", "done", number(), number(), "a=" + number(), "s0=" + number(), "approve it, for " + number(), "no"}[r.IntN(11)]
			if r.IntN(2) == 0 { // half of the replies help, or few flows would get anywhere
				from = map[bool]Sender{true: FromApprover, false: FromUser}[s.q.Kind == Approval]
				words = cmp.Or(map[Kind]string{Confirmation: "yes", Approval: "yes", Outcome: "done"}[s.q.Kind], number())
			}
			if words == "yes" && (from == FromUser && s.q.Kind == Confirmation || from == FromApprover && s.q.Kind == Approval) {
				for _, action := range s.q.Actions {
					command := action.Tool + " " + action.Inputs[0].Value + " " + action.Inputs[1].Value
					yeses[command] = append(yeses[command], s.q.Role)
				}
			}
			_ = s.reply(from, words) // many are refused
		}
		s.stop()
	}
	if t.Logf("%d flows ran %d changing tools, with %d approvals", flows, ran, approved); ran < 100 || approved < 20 {
		t.Error("that is too few to show anything")
	}
}
