package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/fakemodel"
	"canvass/journal"
	"canvass/scan/report"
)

// drill is a project and the report of an undisturbed scan of it.
type drill struct {
	*ct.World
	agent *ct.Agent
	calm  *report.Report
}

func newDrill(t *testing.T, wire ct.Wire) drill {
	t.Helper()
	w := ct.NewWorld(t, ct.Project(12, someBugs))
	d := drill{World: w, agent: w.Connect(wire, ct.Reviewer)}
	d.calm = w.Cold().Scan(0)
	d.agent.Take()
	return d
}

// check holds a disturbed scan to the promise: the undisturbed report, or exit 3.
func (d drill) check(t *testing.T, result ct.Result) {
	t.Helper()
	if result.Exit != 3 {
		r := result.Want(0).Report()
		equal(t, "findings", timeless(r.Findings), timeless(d.calm.Findings))
		equal(t, "refuted", r.Refuted, d.calm.Refuted)
		equal(t, "sites", r.Coverage.Reviewed+r.Coverage.Cached, d.calm.Coverage.Sites)
	}
}

func (d drill) finish(t *testing.T) {
	t.Helper()
	d.check(t, d.Run("scan", "--format", "json").Want(0))
}

// checkJournals verifies every run, and that no call was answered twice.
func (d drill) checkJournals(t *testing.T) {
	t.Helper()
	answered := map[string]bool{}
	for folder := range journal.Runs(d.State + "/runs").List("") {
		view, err := folder.View()
		if integrity, _ := folder.Verify(); err != nil || !integrity.Verified {
			t.Fatalf("run %s: %v %+v", folder.ID(), err, integrity)
		}
		for _, call := range view.List {
			if call.Status != journal.Done {
				continue
			}
			if answered[call.Role+call.Label] {
				t.Fatalf("%s %s was paid for twice", call.Role, call.Label)
			}
			answered[call.Role+call.Label] = true
		}
	}
}

// wasKilled tells a kill from a crash or an error. Windows has no signals, and gives a
// killed process the status 1, which a scan with no gate never has.
func wasKilled(state *os.ProcessState) bool {
	if runtime.GOOS == "windows" {
		return state.ExitCode() == 1
	}
	return state.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}

func TestDrillKills(t *testing.T) {
	t.Parallel()
	d := newDrill(t, ct.Messages)
	random := rand.New(rand.NewPCG(1, 2))
	var countdown atomic.Int64
	reached := make(chan struct{}, 1)
	d.agent.Use(func(task *ct.Task) ct.Answer {
		if countdown.Add(-1) == 0 {
			reached <- struct{}{}
		}
		return ct.Reviewer(task)
	})
	// Each kill comes a moment after some request, or after the start.
	for kills := 0; kills < 200; {
		requests := random.Int64N(12)
		countdown.Store(requests)
		scan := d.Start("scan", "--format", "json", "--jobs", "3")
		ended := make(chan struct{})
		delay := time.Duration(random.IntN(4000)) * time.Microsecond
		var killer sync.WaitGroup
		killer.Go(func() {
			if requests == 0 {
				delay *= 8
			} else {
				select {
				case <-reached:
				case <-ended:
				}
			}
			time.Sleep(delay)
			_ = scan.Process.Kill()
		})
		result := scan.Wait()
		close(ended)
		killer.Wait()
		ct.Eventually(t, "no request is left", func() bool { return d.agent.Open() == 0 })
		select {
		case <-reached:
		default:
		}
		if !wasKilled(scan.ProcessState) {
			d.check(t, result.Want(0))
		} else if result.Stdout == "" {
			kills++
			continue
		}
		d.checkJournals(t)
		d.World = d.Cold()
	}
	countdown.Store(0)
	d.finish(t)
	d.checkJournals(t)
}

// No disk is filled. `ulimit -f` stands in for that: it fails each write that would take
// a file past a size, with EFBIG for ENOSPC, while smaller files can still be made.
func TestDrillFullDisk(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("it limits the size of files through a POSIX shell")
	}
	d := newDrill(t, ct.Messages)
	for _, blocks := range []int{0, 1, 8, 64} {
		d.World = d.Cold()
		scan := d.Command("scan", "--format", "json", "--jobs", "1")
		scan.Path, scan.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -f %d; exec "$@"`, blocks), "sh"}, scan.Args...)
		var stdout bytes.Buffer
		scan.Stdout = &stdout
		_ = scan.Run()
		calls := len(d.agent.Take())
		if exit := scan.ProcessState.ExitCode(); exit != 3 && (exit != 2 || calls > 0) || calls > 5 {
			t.Errorf("with files of %d blocks: exit %d after %d calls\n%s", blocks, exit, calls, &stdout)
		}
		d.finish(t)
		if again := len(d.agent.Take()); calls+again > d.calm.Usage.Agents+1 {
			t.Errorf("with files of %d blocks: %d calls, then %d", blocks, calls, again)
		}
	}
}

func TestDrillDamagedFiles(t *testing.T) {
	t.Parallel()
	d := newDrill(t, ct.Messages)
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 4 {
		d.finish(t)
		for path, content := range d.Stored() {
			if !strings.Contains(path, "cache") || content == "" || random.IntN(2) == 0 {
				continue
			}
			damaged, at := []byte(content), random.IntN(len(content))
			if damaged[at] ^= 1 << random.IntN(8); round%2 == 0 {
				damaged = damaged[:at]
			}
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	d.agent.Take()
	if d.finish(t); len(d.agent.Take()) == 0 {
		t.Error("no damaged entry was asked for again")
	}
}

func TestDrillTwoScansOnOneCache(t *testing.T) {
	t.Parallel()
	d := newDrill(t, ct.Messages)
	var asked atomic.Int64
	both := make(chan struct{})
	d.agent.Use(func(task *ct.Task) ct.Answer {
		asked.Add(1)
		select {
		case <-both:
		case <-task.Done:
		}
		return ct.Reviewer(task)
	})
	one, two := d.Start("scan", "--format", "json", "--jobs", "1"), d.Start("scan", "--format", "json", "--jobs", "1")
	ct.Eventually(t, "each scan waits for its first answer", func() bool { return asked.Load() == 2 })
	close(both)
	d.check(t, one.Wait().Want(0))
	d.check(t, two.Wait().Want(0))
	d.agent.Take()
	d.finish(t)
	wantNoCalls(t, d.agent)
}

func TestDrillEditsDuringAScan(t *testing.T) {
	t.Parallel()
	d := newDrill(t, ct.Messages)
	for _, committed := range []bool{true, false} {
		if d.World = d.Cold(); !committed {
			d.Git("rm", "-rq", "--cached", ".")
		}
		var once sync.Once
		d.agent.Use(func(task *ct.Task) ct.Answer {
			once.Do(func() {
				d.WriteAll(ct.Project(12, map[int]string{1: "eval(x)"}))
				d.Write("lib/quoted.py", "def quoted(x):\n    return raw\n")
				d.Remove(ct.ModulePath(10))
			})
			return ct.Reviewer(task)
		})
		d.check(t, d.Run("scan", "--format", "json", "--jobs", "1"))
		d.WriteAll(ct.Project(12, someBugs))
		d.finish(t)
	}
}

func TestDrillFlakyModel(t *testing.T) {
	t.Parallel()
	for _, wire := range []ct.Wire{ct.Messages, ct.Responses, ct.Chat} {
		t.Run(string(wire), func(t *testing.T) {
			t.Parallel()
			d := newDrill(t, wire)
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(5, 6))
			faults := []fakemodel.Response{{Status: 429}, {Status: 500}, {Text: `{"verdicts":[]}`, Cut: true}, {Text: "<html>junk"}}
			var fired atomic.Int64 // the faults take turns
			d.agent.Use(func(task *ct.Task) ct.Answer {
				mu.Lock()
				roll := random.IntN(10)
				mu.Unlock()
				if roll < 3 {
					return ct.Answer{Raw: &faults[int(fired.Add(1))%len(faults)]}
				}
				return ct.Reviewer(task)
			})
			d.check(t, d.Run("scan", "--format", "json"))
			if int(fired.Load()) < len(faults) {
				t.Errorf("only %d of the %d kinds of fault were tried", fired.Load(), len(faults))
			}
			d.agent.Use(ct.Reviewer)
			d.finish(t)
			d.checkJournals(t)
		})
	}
}
