//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/words"
)

// slowModel finds nothing, and takes its time over it.
func slowModel(delay time.Duration) ct.Brain {
	return func(task *ct.Task) ct.Answer {
		time.Sleep(delay)
		if task.Role == "skim" {
			return ct.Reviewer(task)
		}
		verdicts := []ct.Args{}
		for _, site := range task.Sites {
			verdicts = append(verdicts, ct.Args{"site": site.ID, "findings": []ct.Args{}})
		}
		return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
	}
}

// waitAndWeigh waits for a command that must succeed, and returns its peak memory
// in MB. The kernel's own figure at exit would include this process's.
func waitAndWeigh(p *ct.Process) (ct.Result, int) {
	peak := make(chan int)
	go func() {
		for kilobytes := 0; ; time.Sleep(2 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
			_, figure, alive := strings.Cut(string(status), "VmHWM:")
			if !alive {
				peak <- kilobytes >> 10
				return
			}
			_, _ = fmt.Sscan(figure, &kilobytes)
		}
	}()
	result := p.Wait()
	megabytes := <-peak
	return result.Want(0), megabytes
}

// BenchmarkFanOut is a whole cold scan of 2,000 shards and their skim, against the time
// that its rounds of agents alone would need.
func BenchmarkFanOut(b *testing.B) {
	const shards, jobs, delay = 2000, 64, 200 * time.Millisecond
	files := ct.Project(shards, nil)
	files[".canvass/scans/security.yaml"] += "skim: Code that runs text.\n"
	for _, wire := range []ct.Wire{ct.Messages, ct.Responses, ct.Chat} {
		b.Run(string(wire), func(b *testing.B) {
			w := ct.NewWorld(b, files)
			agent := w.Connect(wire, slowModel(delay))
			ct.Binary(b)
			var peak, rounds int
			for b.Loop() {
				scan := w.Cold().Start("scan", "--skim", "on", "--jobs", fmt.Sprint(jobs), "--max-usd", "1000", "--max-tokens", "100000000")
				_, megabytes := waitAndWeigh(scan)
				peak = max(peak, megabytes)
				tasks := agent.Take()
				skims, reviews := len(tasks.Of("skim")), len(tasks.Of("map"))
				if skims == 0 || reviews != shards {
					b.Fatalf("%d skims and %d reviews", skims, reviews)
				}
				rounds += (skims+jobs-1)/jobs + (reviews+jobs-1)/jobs
			}
			b.ReportMetric(b.Elapsed().Seconds()/delay.Seconds()/float64(rounds), "x-ideal")
			b.ReportMetric(float64(peak), "peak-MB")
		})
	}
}

// BenchmarkParts is how much sooner four machines and the scan over their shared
// cache end than one machine does.
func BenchmarkParts(b *testing.B) {
	w := ct.NewWorld(b, ct.Project(256, nil))
	w.Connect(ct.Messages, slowModel(500*time.Millisecond))
	ct.Binary(b)
	scan := func(parts int) time.Duration {
		start, args := time.Now(), []string{"scan", "--jobs", "4", "--cache", b.TempDir()}
		var machines []*ct.Process
		for i := 1; i <= parts; i++ {
			machines = append(machines, w.Cold().Start(append(args, "--part", fmt.Sprintf("%d/%d", i, parts))...))
		}
		for _, machine := range machines {
			machine.Wait().Want(0)
		}
		w.Cold().Run(args...).Want(0)
		return time.Since(start)
	}
	for b.Loop() {
		b.ReportMetric(scan(0).Seconds()/scan(4).Seconds(), "speed-up")
	}
}

// BenchmarkImport plans alerts that have flows of twelve steps, in a file of about 5 KB an alert.
func BenchmarkImport(b *testing.B) {
	const perFile = 25
	for _, alerts := range []int{6250, 12500, 25000} {
		b.Run(fmt.Sprint(alerts), func(b *testing.B) {
			files, results := map[string]string{}, make([]string, alerts)
			for i := range alerts {
				path, line := ct.ModulePath(i/perFile), 13*(i%perFile)+1
				files[path] += fmt.Sprintf("def handler%d(request):\n%s    return eval(value)\n", i, strings.Repeat(fmt.Sprintf("    value = request.args[%d]\n", i), 11))
				place := func(line int) string {
					return fmt.Sprintf(`{"physicalLocation": {"artifactLocation": {"uri": "file:///ci/work/%s"}, "region": {"startLine": %d, "startColumn": 5}}, "message": {"text": "ControlFlowNode for value %d"}}`, path, line, i)
				}
				steps := make([]string, 12)
				for step := range steps {
					steps[step] = strings.Repeat(" ", 180) + `{"location": ` + place(line+1+step) + "}"
				}
				results[i] = fmt.Sprintf(`{"ruleId": "rule%d", "message": {"text": "Value %d is run."}, "locations": [%s], "codeFlows": [{"threadFlows": [{"locations": [%s]}]}]}`, i%200, i, place(line+12), strings.Join(steps, ","))
			}
			w := ct.NewWorld(b, files)
			log := `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [` + strings.Join(results, ",") + "]}]}"
			w.Write("lint.sarif", log)
			ct.Binary(b)
			for b.Loop() {
				scan := w.Cold().Start("scan", "--import", "lint.sarif", "--dry-run")
				result, megabytes := waitAndWeigh(scan)
				result.Want(0, words.Number(alerts)+" imported", words.Count(alerts, "agent"))
				b.ReportMetric(float64(megabytes), "peak-MB")
				b.ReportMetric((scan.ProcessState.UserTime() + scan.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
			b.ReportMetric(float64(len(log)>>20), "file-MB")
		})
	}
}
