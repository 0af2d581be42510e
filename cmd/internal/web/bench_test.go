//go:build browser

package web_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
)

// stopwatch defines painted(selector), the time since navigation at which a match has been drawn.
const stopwatch = `
	const painted = (selector) => new Promise((done) => {
		const look = () => document.querySelector(selector) && (watcher.disconnect(), requestAnimationFrame(() => setTimeout(() => done(performance.now()))))
		const watcher = new MutationObserver(look)
		watcher.observe(document, { childList: true, subtree: true })
	})
	const times = { list: painted('a.run'), heading: painted('.stat'), graph: painted('canvas') }`

// BenchmarkDashboard has 1,000 runs stored, one with 10,000 agents. Each round has a new server,
// which has read nothing yet. Times run from the start of the navigation to the painted frame.
func BenchmarkDashboard(b *testing.B) {
	w := ct.NewWorld(b, map[string]string{"a.txt": ""})
	runs := store{journal.Runs(filepath.Join(w.State, "runs")), w.Dir}
	for range 999 {
		runs.add(b, 2, journal.Completed)
	}
	large := runs.add(b, 10_000, journal.Completed).ID()
	browser := newTab(b)
	_, err := chromedp.Call(browser.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: stopwatch})
	browser.check(err)
	browser.open(serve(w)) // the browser's own start is not timed
	browser.see("a.run")

	measure := func(name string, round func() map[string]float64) {
		b.Run(name, func(b *testing.B) {
			sums := map[string]float64{"ns/op": 0}
			for b.Loop() {
				for unit, value := range round() {
					sums[unit] += value
				}
			}
			for unit, sum := range sums {
				b.ReportMetric(sum/float64(b.N), unit)
			}
		})
	}
	measure("list", func() map[string]float64 {
		browser.open(serve(w))
		return map[string]float64{"ms": evaluate[float64](browser, "times.list")}
	})
	measure("run", func() map[string]float64 {
		browser.open(serve(w, large))
		return map[string]float64{"heading-ms": evaluate[float64](browser, "times.heading"), "graph-ms": evaluate[float64](browser, "times.graph")}
	})
	browser.open(serve(w, large))
	browser.see("canvas")
	measure("key", func() map[string]float64 {
		return map[string]float64{"ms": evaluate[float64](browser, `(async () => {
			const start = performance.now(), shown = painted('.agent .body')
			document.querySelector('canvas').dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }))
			return await shown - start
		})()`)}
	})
	for name, args := range map[string][]string{"idle-list": nil, "idle-run": {large}} {
		measure(name, func() map[string]float64 {
			const spell = 10 * time.Second
			address, pid := serveAs(w, args...)
			browser.open(address)
			browser.see("a.run, canvas")
			time.Sleep(2 * time.Second)
			server, tab := processTime(b, pid), browser.busyTime()
			time.Sleep(spell)
			return map[string]float64{"server-%core": 100 * (processTime(b, pid) - server) / spell.Seconds(), "page-%core": 100 * (browser.busyTime() - tab) / spell.Seconds()}
		})
	}
}

// BenchmarkFindingsFilter has 20,000 findings, of one scan. Times run from the key or the
// choice to the painted list, over five kinds of filter, each set and cleared.
func BenchmarkFindingsFilter(b *testing.B) {
	w := ct.NewWorld(b, oldCalls(20_000))
	scan := w.Scan(0, "--agent", "none")
	browser := newTab(b)
	address, pid := serveAs(w)
	for name, place := range map[string]string{"run": "/runs/" + scan.Run.ID, "repository": "/findings", "all": "/findings/all"} {
		b.Run(name, func(b *testing.B) {
			browser.open(at(address, place))
			browser.lists("20,000 findings")
			browser.see(".finding h3")
			var times []float64
			server, tab := processTime(b, pid), browser.busyTime()
			for b.Loop() {
				for _, filter := range [][2]string{{"search", "built m1"}, {"path", "pkg7"}, {"rule", "hash"}, {"sort", "path"}, {"state", "any"}} {
					for _, value := range []string{filter[1], ""} {
						times = append(times, evaluate[float64](browser, `new Promise((done) => {
							const start = performance.now(), field = document.querySelector('[name=%q]'), rows = document.querySelector('.rows')
							const watcher = new MutationObserver(() => (watcher.disconnect(), requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))))
							watcher.observe(rows, { childList: true })
							Object.assign(field, { value: %q }).dispatchEvent(new Event(field.matches('select') ? 'change' : 'input'))
						})`, filter[0], value))
					}
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2], "median-ms")
			b.ReportMetric(times[len(times)-1], "worst-ms")
			b.ReportMetric(1000*(processTime(b, pid)-server)/float64(len(times)), "server-cpu-ms")
			b.ReportMetric(1000*(browser.busyTime()-tab)/float64(len(times)), "page-cpu-ms")
		})
	}
}

// processTime is the seconds that a process's threads have run for, on Linux.
func processTime(b *testing.B, pid int) (seconds float64) {
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/schedstat")
	if len(threads) == 0 {
		b.Fatal("the idle cost is read from /proc")
	}
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(stat), " ")
		nanos, _ := strconv.ParseFloat(first, 64)
		seconds += nanos / 1e9
	}
	return seconds
}

// busyTime is the seconds that the page's process has run for.
func (b *tab) busyTime() float64 {
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{})
	b.check(err)
	result, err := chromedp.Call(b.ctx, performance.GetMetrics, struct{}{})
	b.check(err)
	for _, metric := range result.Metrics {
		if metric.Name == "ProcessTime" {
			return metric.Value
		}
	}
	b.t.Fatal("the browser reports no ProcessTime")
	return 0
}
